"""Which engine a query goes to. It stays there, sub-queries and all, until that has no more for it."""

from collections.abc import Iterable, Iterator
from dataclasses import astuple, dataclass, replace

import orjson

from schemas.codec import from_row, to_row
from schemas.corpus import Reject
from schemas.identity import hash64
from schemas.search import QueryProgress, QuerySlice, SearchHit
from transforms.engines.engine import PageStore, Searcher
from transforms.engines.expansion import Branch, Expansion
from transforms.engines.session import Session
from transforms.engines.syntax import describe_query
from transforms.fetch.retry import RequestFailed, TransientFailure

STAGE = "search"
MAX_FAILED_SLICES = 3


@dataclass(frozen=True, slots=True)
class Cursor:
    engines: tuple[int, ...]
    """The engines that have more for the query, the present one first."""
    stack: tuple[Branch, ...] = (Branch(),)
    failures: int = 0
    format: int = 1

    def __str__(self) -> str:
        return orjson.dumps(to_row(self)).decode()


def read_cursor(text: str) -> Cursor:
    return from_row(Cursor, orjson.loads(text))


def deal(slices: Iterable[QuerySlice], engines: int) -> Iterator[tuple[int, QuerySlice]]:
    """Each slice with its engine. New queries take the engines in turn, in an order that a rerun repeats."""
    turn: int | None = None
    for piece in sorted(slices, key=lambda piece: (astuple(piece.query), piece.predicate)):
        if not piece.cursor:
            turn = hash64(*piece.query.phrases) if turn is None else turn + 1
            order = tuple((turn + later) % engines for later in range(engines))
            piece = replace(piece, cursor=str(Cursor(order)))
        yield (read_cursor(piece.cursor).engines or (0,))[0], piece


def take_slice(session: Session, piece: QuerySlice) -> Iterator[SearchHit | QueryProgress | Reject]:
    """The slice's hits, what could not be had, and where the next slice begins."""
    engine, cursor = session.engine, read_cursor(piece.cursor)
    assert isinstance(engine, Searcher)
    walk = Expansion(
        piece.query, engine.limits, session.search, engine.fits, session.texts, list(cursor.stack)
    )
    failures = 0
    try:
        walk.take(piece.limit)
    except RequestFailed as failure:
        walk.losses.append((walk.stack[-1].query(piece.query), failure))
        failures = cursor.failures + 1
        if failures >= MAX_FAILED_SLICES or not isinstance(failure, TransientFailure):
            walk.stack.pop()
            failures = 0
    for hit in walk.hits.values():
        locator = f"{cursor.engines[0]}:{hit.locator}" if isinstance(engine, PageStore) else ""
        yield SearchHit(hit.url, piece.predicate, locator)
    for query, loss in walk.losses:
        yield Reject(f"{engine.spec.label}: {describe_query(query)}", STAGE, loss.reason, loss.detail)
    if walk.stack:
        cursor = Cursor(cursor.engines, tuple(walk.stack), failures)
    else:
        cursor = Cursor(cursor.engines[1:], (Branch(),) if cursor.engines[1:] else ())
    yield QueryProgress(piece.query, piece.predicate, str(cursor), exhausted=not cursor.engines)
