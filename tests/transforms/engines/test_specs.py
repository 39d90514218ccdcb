"""Engines as users name them, and engines that other packages add."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from beam_pipelines.sources.engines import check_engine_settings
from schemas.engines import EngineSettings, parse_spec
from schemas.errors import InputError
from schemas.search import Query
from transforms.engines.registry import make_engine
from transforms.engines.syntax import query_string
from transforms.fetch.retry import RequestFailed


def test_a_spec_is_read_as_people_type_it():
    spec = parse_spec(" OpenSearch = http://127.0.0.1:9200/news,mail/ , Text=body,rate=30/min, ")
    assert spec.identity == "opensearch=http://127.0.0.1:9200/news,mail,text=body"
    assert make_engine(spec, None).limits.rate == 0.5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "NAME"),
        ("wikipdia", "wikipedia"),
        ("wikipedia", "--contact"),
        ("rate=2", "in quotes"),
        ("infini-gram", "--counter"),
        ("opensearch=localhost:9200/documents", "http://"),
        ("opensearch=http://127.0.0.1:9200", "name of an index"),
        ("opensearch=http://127.0.0.1:port/documents", "host or port"),
        ("opensearch=http://127.0.0.1/documents,user=me", "needs a password"),
        ("mediawiki=http://127.0.0.1/wiki/Main_Page", "api.php"),
        ("brave,rat=2", "rate"),
        ("brave,rate=0", "per unit of time"),
        ("brave,rate=1,rate=2", "twice"),
        ("brave,page=100", "at most 20"),
        ("brave,timeout=soon", "seconds"),
        ("brave,retries=-1", "whole number"),
        ("brave," + "x" * 2000, "at most 2,000"),
    ],
)
def test_a_wrong_spec_says_what_to_write(text, message):
    with pytest.raises(InputError, match=message):
        check_engine_settings(EngineSettings((text,)))


@pytest.mark.parametrize(
    "text",
    [
        "brave,key=hunter2",
        "brave=hunter2",
        "brave:hunter2",
        "brave,hunter2",
        "brave=hunter2,rat=2",
        "brave=hunter2,rate=0",
        "wikipedia=hunter2",
        "opensearch=http://me:hunter2@127.0.0.1/documents",
        "searxng=http://127.0.0.1/?token=hunter2",
    ],
)
def test_a_secret_in_a_spec_is_refused_and_not_repeated(text):
    with pytest.raises(InputError) as raised:
        check_engine_settings(EngineSettings((text,)))
    assert "hunter2" not in str(raised.value)


@given(st.text("opensarch=,:/ []@htp.127ky²"))
def test_any_spec_is_read_or_refused_clearly(text):
    for whole in (text, f"opensearch=http://{text}", f"brave,page={text}"):
        try:
            engine = make_engine(parse_spec(whole), None)
        except InputError:
            continue
        assert parse_spec(engine.spec.identity).identity == engine.spec.identity


@given(st.text() | st.text('ab "-*?\\!:~“”＂'))
def test_a_phrase_stays_inside_one_pair_of_quotes(phrase):
    try:
        text = query_string(Query((phrase,)))
    except RequestFailed:
        return
    assert text[0] == text[-1] == '"' and not set(text[1:-1]) & set('"*?\\!:~“”\n')
    assert not any(word.startswith(("-", "+")) for word in text[1:-1].split())


def test_a_run_may_be_resumed_with_another_rate_or_key_but_not_another_index():
    def identity(text):
        return EngineSettings((f"opensearch=http://127.0.0.1/{text}",)).identity()

    assert identity("a") == identity("a,rate=2,key=env:OTHER") != identity("b")


def test_wikipedia_needs_only_a_contact():
    engines = [make_engine(parse_spec(it), "me@example.org") for it in ("wikipedia", "wikipedia=simple")]
    assert [it._url for it in engines] == [f"https://{it}.wikipedia.org/w/api.php" for it in ("en", "simple")]


PLUGIN = """
from knowitall.engines import Hit, Results, Searcher

class Intranet(Searcher):
    options = ("section",)

    def search(self, query, page, after):
        return Results((Hit(f"{self.spec.options['section']}/{query.phrases[0]}"),), more=False)
"""


def test_another_package_adds_an_engine_through_an_entry_point(tmp_path, monkeypatch, connect):
    (tmp_path / "intranet_engine.py").write_text(PLUGIN)
    (about := tmp_path / "intranet_engine-1.0.dist-info").mkdir()
    (about / "METADATA").write_text("Name: intranet-engine\nVersion: 1.0\n")
    points = "[knowitall.engines]\nintranet = intranet_engine:Intranet\nbroken = intranet_engine:Missing\n"
    (about / "entry_points.txt").write_text(points)
    monkeypatch.syspath_prepend(tmp_path)
    (hit,) = connect("intranet,section=news,rate=none").search(Query(("Lyon",)), 0, "").hits
    assert hit.url == "news/Lyon"
    with pytest.raises(InputError, match="intranet_engine:Missing cannot be loaded"):
        connect("broken")
