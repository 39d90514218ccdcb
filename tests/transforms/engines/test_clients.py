"""Each client against a loopback server that follows its service's published replies."""

import json

import pytest

from schemas.corpus import Reject
from schemas.engines import parse_spec
from schemas.errors import InputError, RunError
from schemas.fetch import FetchSettings
from schemas.search import Query
from tests.engine_servers import (
    KEY,
    WIKI_TIMEOUT,
    Brave,
    InfiniGram,
    Reply,
    Searxng,
    Server,
    ServerlessElastic,
    Wiki,
    brave_error,
    wiki_error,
)
from transforms.engines.engine import Hit
from transforms.engines.loading import create_index
from transforms.engines.session import EngineSource
from transforms.fetch.retry import RequestFailed

TEXTS = [f"Cities such as Town{n} are {'old' if n % 2 else 'new'}." for n in range(25)]
CITIES = Query(("cities such as",))


def counted(session, *phrases):
    (count,) = session.count([Query(phrases)])
    return count.reason if isinstance(count, RequestFailed) else count


@pytest.mark.parametrize(("kind", "size"), [(Brave, 20), (Searxng, 10), (Wiki, 20)])
def test_results_come_a_page_at_a_time(serve, connect, kind, size):
    session = connect(serve(kind(TEXTS)).spec(f"rate=none,page={size}"))
    pages = [session.search(CITIES, number, "") for number in range(4)]
    assert pages[0].more and len(pages[0].hits) == size
    assert not pages[3].more
    assert len({hit.url for page in pages for hit in page.hits}) == 25


@pytest.mark.parametrize("kind", [Brave, Searxng, Wiki])
def test_words_can_be_required_and_excluded(serve, connect, kind):
    session = connect(serve(kind(TEXTS[:9])).spec())
    assert len(session.search(Query(("such as", "old")), 0, "").hits) == 4
    assert len(session.search(Query(("such as",), ("old",)), 0, "").hits) == 5
    assert session.search(Query(("rivers such as",)), 0, "").hits == ()


@pytest.mark.parametrize("kind", [Brave, Searxng, Wiki])
@pytest.mark.parametrize("name", ['old" OR "new', "-new", "o*", "ol?", "!ddg old", "site:old", 'old\\" -"x'])
def test_a_name_never_acts_as_an_operator(serve, connect, kind, name):
    server = serve(kind([f"Bands such as {name} play.", "Bands such as these are old and new."]))
    hits = connect(server.spec()).search(Query((f"such as {name}",)), 0, "").hits
    assert [hit.url[-1] for hit in hits] == ["0"]


@pytest.mark.parametrize("kind", [Brave, Searxng, Wiki])
def test_a_query_that_is_too_long_is_not_sent(serve, connect, kind):
    server = serve(kind())
    with pytest.raises(RequestFailed, match="query too long"):
        connect(server.spec()).search(Query(("word " * 90,)), 0, "")
    assert server.log == []


def test_brave_is_told_not_to_correct_spelling(serve, connect):
    server = serve(Brave(TEXTS))
    connect(server.spec("rate=none,country=GB")).search(CITIES, 0, "")
    assert server.log[0].parameters.items() >= {"spellcheck": "false", "country": "GB"}.items()


@pytest.mark.parametrize("refusal", [(422, "SUBSCRIPTION_TOKEN_INVALID"), (400, "OPTION_NOT_IN_PLAN")])
def test_a_key_that_brave_refuses_stops_the_run_at_once(serve, connect, refusal):
    server = serve(Brave())
    server.script.append(brave_error(*refusal))
    with pytest.raises(RunError, match="does not accept the key"):
        connect(server.spec()).inspect()
    assert len(server.log) == 1


def test_braves_spent_monthly_quota_stops_the_run_and_its_burst_limit_does_not(serve, connect):
    def limited(limits):
        headers = {"X-RateLimit-Limit": limits, "X-RateLimit-Remaining": "0, 0"}
        return brave_error(429, "RATE_LIMITED", {**headers, "X-RateLimit-Reset": "0, 1419704"})

    server = serve(Brave(TEXTS))
    server.script.extend([limited("1, 0"), None, limited("1, 2000")])
    session = connect(server.spec())
    assert session.search(CITIES, 0, "").hits
    with pytest.raises(RunError, match="wait of 1,419,704 s"):
        session.search(CITIES, 1, "")


def test_searxng_without_json_says_which_setting_to_change(serve, connect):
    server = serve(Searxng())
    server.script.append(Reply("Forbidden", 403))
    with pytest.raises(RunError, match=r"search\.formats"):
        connect(server.spec()).inspect()


@pytest.mark.parametrize("options", ["rate=none", "rate=none,engines=brave, duckduckgo"])
def test_searxng_has_no_results_if_an_engine_that_works_has_none(serve, connect, options):
    session = connect(serve(Searxng(TEXTS, down=["brave"])).spec(options))
    assert session.search(Query(("rivers such as",)), 0, "").hits == ()


@pytest.mark.parametrize(
    ("down", "options"), [(["brave", "duckduckgo"], "rate=none"), (["brave"], "rate=none,engines=brave")]
)
def test_searxng_with_every_engine_down_is_not_taken_to_have_no_results(serve, connect, down, options):
    with pytest.raises(RunError, match="brave: Suspended"):
        connect(serve(Searxng(TEXTS, down=down)).spec(options)).search(CITIES, 0, "")


def test_searxngs_limiter_accepts_the_headers_and_its_quota_is_explained(serve, connect):
    session = connect(serve(Searxng(TEXTS, limiter=True)).spec())
    assert [len(session.search(CITIES, page, "").hits) for page in range(4)] == [10, 10, 5, 0]
    with pytest.raises(RunError, match=r"429.*pass_ip"):
        session.search(CITIES, 4, "")


def test_a_misspelt_engine_of_searxngs_is_refused(serve, connect):
    server = serve(Searxng(TEXTS))
    assert connect(server.spec("rate=none,engines=brave,google images")).inspect() == {}
    with pytest.raises(InputError, match=r"no engine 'duckduckg'.*duckduckgo"):
        connect(server.spec("rate=none,engines=brave,duckduckg")).inspect()


def test_an_index_is_made_and_found_again_on_elastics_serverless_service(serve, tmp_path):
    server = serve(ServerlessElastic())
    source = EngineSource(
        parse_spec(f"elasticsearch={server.url}/documents"), FetchSettings(cache=str(tmp_path))
    )
    for _ in range(2):
        create_index(source)
    assert server.index["mappings"]["properties"]["sentences"]["analyzer"] == "words"


def test_a_wiki_is_told_who_asks_and_gives_counts_and_pages(serve, connect):
    server = serve(Wiki(["{{Infobox|a=b}} '''Lyon''' is a [[City|city]].<ref>Note</ref>", "Lyon again."]))
    session = connect(server.spec(), contact="me@example.org")
    first, _ = session.search(Query(("Lyon",)), 0, "").hits
    gone = Hit("gone", "99")
    assert first.url == f"{server.url}/wiki/Page_0"
    assert counted(session, "Lyon") == 2
    assert counted(session, "Lyon", "again") == 1
    assert [it and it.reason for _, it in session.download([first, gone])] == [None, "page is gone"]
    assert session.document(first).text == "Lyon is a city."
    assert isinstance(session.document(gone), Reject)
    assert all("(me@example.org)" in request.headers["User-Agent"] for request in server.log)


def test_pages_that_a_full_reply_left_out_are_asked_for_again(serve, connect):
    server = serve(Wiki(["One.", "Two."]))
    server.script.append(Reply({"query": {"pages": [server._page(1), {"pageid": 2, "title": "Page 1"}]}}))
    assert [it for _, it in connect(server.spec()).download([Hit("a", "1"), Hit("b", "2")])] == [None, None]
    assert [request.parameters["pageids"] for request in server.log] == ["1|2", "2"]


def test_a_wikis_floor_is_not_a_count(serve, connect):
    server = serve(Wiki())
    summary = {"totalhits": 10_000, "approximate_totalhits": True}
    server.script.append(Reply({"query": {"searchinfo": summary, "search": [{}]}}))
    assert counted(connect(server.spec()), "water") == "inexact count"


@pytest.mark.parametrize(
    ("reply", "reason"),
    [(WIKI_TIMEOUT, "partial result"), (wiki_error("cirrussearch-too-busy-error"), "error in the reply")],
)
def test_a_wikis_failure_inside_a_200_is_not_a_zero(serve, connect, reply, reason):
    server = serve(Wiki(TEXTS))
    server.script.extend([reply] * 3)
    assert counted(connect(server.spec()), "such as") == reason


def test_a_private_wiki_stops_the_run(serve, connect):
    server = serve(Wiki())
    server.script.append(wiki_error("readapidenied"))
    with pytest.raises(RunError, match="token in key="):
        connect(server.spec()).inspect()


def test_infini_gram_counts_occurrences_and_takes_its_operators_as_words(serve, connect):
    session = connect(serve(InfiniGram(["Now or Never, Now or Never", "Now", "Never"])).spec())
    assert counted(session, "Now") == 3
    assert counted(session, "Now", "Never") == 2
    assert counted(session, "Now OR Never") == 2
    assert counted(session, " ") == "phrase has no words"


def test_infini_grams_sampled_zero_is_not_a_zero(serve, connect):
    server = serve(InfiniGram())
    server.script.append(Reply({"count": 0, "approx": True}))
    assert counted(connect(server.spec()), "birds", "oil") == "inexact count"


def test_an_index_that_infini_gram_lacks_stops_the_run(serve, connect):
    with pytest.raises(RunError, match="no index v4_nothing"):
        connect(serve(InfiniGram()).spec("rate=none,index=v4_nothing")).inspect()


def found(value=7, relation="eq", **changes):
    shards = {"total": 2, "successful": 2, "failed": 0}
    hits = {"total": {"value": value, "relation": relation}, "hits": []}
    return {"timed_out": False, "_shards": shards, "hits": hits, **changes}


@pytest.mark.parametrize(
    "partial",
    [
        found(0, timed_out=True),
        found(0, _shards={"total": 2, "successful": 1, "failed": 1}),
        {"error": {"type": "rejected_execution_exception"}, "status": 429},
    ],
)
def test_opensearch_is_asked_again_for_only_the_counts_that_failed(serve, connect, partial):
    server = serve(Server())
    server.script.extend([Reply({"responses": [found(3), partial]}), Reply({"responses": [found(5)]})])
    session = connect(f"opensearch={server.url}/documents")
    assert list(session.count([Query(("a",)), Query(('b" OR *',))])) == [3, 5]
    _, again = map(json.loads, server.log[1].body.splitlines())
    assert again["query"]["bool"]["must"] == [{"match_phrase": {"text": 'b" OR *'}}]


def test_opensearchs_floor_is_not_a_count(serve, connect):
    server = serve(Server())
    server.script.append(Reply({"responses": [found(10_000, "gte")]}))
    assert counted(connect(f"opensearch={server.url}/documents"), "a") == "inexact count"


@pytest.mark.parametrize(
    ("spec", "header"),
    [
        ("elasticsearch={}/documents,key=env:SECRET", "ApiKey pass"),
        ("opensearch={}/documents,key=env:SECRET", "Bearer pass"),
        ("opensearch={}/documents,user=me,key=env:SECRET", "Basic bWU6cGFzcw=="),
    ],
)
def test_each_kind_of_credential_has_its_header(serve, connect, monkeypatch, spec, header):
    monkeypatch.setenv("SECRET", "pass")
    server = serve(Server())
    server.script.append(Reply({"error": "no"}, 401))
    with pytest.raises(RunError, match="Check the key"):
        connect(spec.format(server.url)).inspect()
    assert server.log[0].headers["Authorization"] == header


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_key_file_is_read_as_editors_save_it(serve, connect, tmp_path, encoding):
    (tmp_path / "key").write_text(f"{KEY}\r\n", encoding)
    session = connect(serve(Brave(TEXTS)).spec(f"rate=none,key=file:{tmp_path}/key"))
    assert session.search(CITIES, 0, "").hits


@pytest.mark.parametrize(
    ("reference", "message"),
    [("env:UNSET_KEY", "no key at env:UNSET_KEY"), ("file:/no/key", "cannot be read")],
)
def test_a_missing_key_is_named_before_any_request(serve, connect, reference, message):
    server = serve(Brave())
    with pytest.raises(InputError, match=message):
        connect(server.spec(f"key={reference}")).inspect()
    assert server.log == []
