"""CountRequests answered by an outside engine, with no request for what is known to be zero."""

from collections.abc import Iterable, Iterator

from schemas.corpus import Reject
from schemas.search import CountRequest, HitCounts, Query
from transforms.engines.session import Session, batched
from transforms.engines.syntax import describe_query
from transforms.fetch.retry import RequestFailed

STAGE = "count"
_REQUESTS_AT_ONCE = 1000


def answer_counts(session: Session, requests: Iterable[CountRequest]) -> Iterator[HitCounts | Reject]:
    ordered = sorted(requests, key=lambda request: (request.names, request.phrases, request.key))
    for batch in batched(ordered, _REQUESTS_AT_ONCE):
        counts: dict[tuple[str, ...], int | None] = {}
        yield from _count(session, (request.names for request in batch), counts)
        phrases = ((phrase,) for request in batch if counts[request.names] != 0 for phrase in request.phrases)
        yield from _count(session, phrases, counts)
        for request in batch:
            hits = counts[request.names]
            yield HitCounts(
                request.key, hits, {it: 0 if hits == 0 else counts[it,] for it in request.phrases}
            )


def _count(
    session: Session, wanted: Iterable[tuple[str, ...]], counts: dict[tuple[str, ...], int | None]
) -> Iterator[Reject]:
    queries = [Query(phrases) for phrases in dict.fromkeys(wanted) if phrases not in counts]
    for query, count in zip(queries, session.count(queries), strict=True):
        counts[query.phrases] = None if isinstance(count, RequestFailed) else count
        if isinstance(count, RequestFailed):
            yield Reject(
                f"{session.engine.spec.label}: {describe_query(query)}", STAGE, count.reason, count.detail
            )
