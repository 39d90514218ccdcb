"""Queries over several engines, and from one cycle to the next."""

from collections import Counter
from dataclasses import replace

import pytest

from schemas.corpus import Reject
from schemas.search import Query, QuerySlice, SearchHit
from tests.engine_servers import Brave, Reply, Searxng, Wiki
from transforms.engines.turns import MAX_FAILED_SLICES, deal, take_slice

COLOURS, KINDS = ("red", "green", "blue"), ("old", "new", "big", "small")
TEXTS = [f"Cities such as Town{n} are {COLOURS[n % 3]} and {KINDS[n % 4]}." for n in range(120)]
CITIES = QuerySlice(Query(("cities such as",)), "City")


def cycle(sessions, piece):
    """The URLs, the rejects, and the next slice if there is one."""
    ((engine, dealt),) = deal([piece], len(sessions))
    *found, progress = take_slice(sessions[engine], dealt)
    urls = [it.url for it in found if isinstance(it, SearchHit)]
    following = None if progress.exhausted else replace(piece, cursor=progress.cursor)
    return urls, [it for it in found if isinstance(it, Reject)], following


def test_new_queries_take_the_engines_in_turn_whatever_their_order():
    slices = [QuerySlice(Query((f"phrase {n}",))) for n in range(9)]
    assert Counter(engine for engine, _ in deal(slices, 3)) == {0: 3, 1: 3, 2: 3}
    assert list(deal(slices, 3)) == list(deal(slices[::-1], 3))


@pytest.mark.parametrize("kind", [Brave, Searxng, Wiki])
def test_each_client_reaches_past_its_window(serve, connect, kind):
    session = connect(serve(kind(TEXTS)).spec("rate=none,page=10,window=30"))
    urls, rejects, following = cycle([session], CITIES)
    assert (len(set(urls)), rejects, following) == (120, [], None)


def test_sub_queries_stay_on_their_engine_until_it_has_no_more(serve, connect):
    servers = [serve(Wiki(TEXTS)), serve(Wiki(TEXTS))]
    sessions = [connect(server.spec("rate=none,page=10,window=30")) for server in servers]
    piece, found = replace(CITIES, limit=45), set()
    while piece:
        urls, _, piece = cycle(sessions, piece)
        found.update(urls)
    first, second = sorted(servers, key=lambda server: server.log[0].time)
    assert len(found) == 240 and first.log[-1].time < second.log[0].time


@pytest.mark.parametrize("shows_config", [True, False])
def test_a_suspended_engine_of_searxngs_costs_none_of_the_others_results(serve, connect, shows_config):
    server = serve(Searxng(TEXTS[:30], down=["brave"], shows_config=shows_config))
    urls, rejects, following = cycle([connect(server.spec())], replace(CITIES, limit=300))
    assert (len(urls), rejects, following) == (30, [], None)


def test_a_failed_search_is_a_reject_and_the_next_cycle_asks_again(serve, connect):
    server = serve(Searxng(TEXTS[:25]))
    server.script.extend([None, Reply(status=502)])
    session = connect(server.spec("rate=none,retries=0"))
    urls, (reject,), following = cycle([session], replace(CITIES, limit=50))
    assert len(urls) == 10
    assert reject == Reject(f'searxng={server.url}: "cities such as"', "search", "HTTP status 502")
    rest, rejects, following = cycle([session], following)
    assert (len({*urls, *rest}), rejects, following) == (25, [], None)


def test_a_query_that_always_fails_is_given_up(serve, connect):
    server = serve(Searxng(TEXTS))
    server.script.extend([Reply(status=502), None] * 10)
    session, piece, rejects = connect(server.spec("rate=none,retries=0")), CITIES, []
    while piece:
        _, failed, piece = cycle([session], piece)
        rejects += failed
    assert len(rejects) == MAX_FAILED_SLICES
