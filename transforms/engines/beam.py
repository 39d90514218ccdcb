"""Outside engines as a PageFinder and a PhraseCounter.

Requests are grouped into lanes, each of which one worker runs, a request at a time. An engine
with a rate has one lane, which is how the rate holds however many workers there are.
"""

from collections.abc import Iterable, Iterator, Sequence

import apache_beam as beam

from schemas.corpus import Document, Reject
from schemas.fetch import FetchSettings
from schemas.identity import hash64
from schemas.search import CountRequest, HitCounts, QueryProgress, QuerySlice, SearchHit
from transforms.corpus.beam import ConvertToDocuments
from transforms.engines.counting import answer_counts
from transforms.engines.engine import Hit, PageStore
from transforms.engines.session import EngineSource, batched
from transforms.engines.turns import deal, take_slice
from transforms.fetch.beam import FetchPages
from transforms.search.interfaces import Searched
from transforms.storage.beam import Outcome, SplitRejects

# Not the number of workers: the requests, and so the cache's keys, must not depend on that.
LANES_WITHOUT_A_RATE = 8
_PAGES_A_TASK = 50

Lane = tuple[int, int]
"""An engine's number, and a lane's within it."""
_Readable = Reject | tuple[int, Sequence[Hit]]


def lanes_of(source: EngineSource) -> int:
    return 1 if source.engine().limits.rate else LANES_WITHOUT_A_RATE


class RemoteFinder:
    def __init__(self, sources: Sequence[EngineSource], settings: FetchSettings) -> None:
        self._sources, self._settings = tuple(sources), settings
        self._lanes = tuple(map(lanes_of, sources))
        engines = [source.engine() for source in sources]
        self._needs_fetching = not all(isinstance(engine, PageStore) for engine in engines)
        self.is_local = all(engine.limits.default_pages is None for engine in engines)

    def search(self, slices: beam.PCollection, scratch: str) -> Searched:
        mixed = (
            slices
            | "Gather" >> beam.Map(lambda piece: (0, piece)).with_output_types(tuple[int, QuerySlice])
            | "Together" >> beam.GroupByKey()
            | "Deal" >> beam.FlatMap(_deal, self._lanes)
            | "Lanes" >> beam.GroupByKey()
            | "Search" >> beam.FlatMap(_search, self._sources)
        )
        return Searched(*(mixed | beam.Partition(_kind_of_search_output, 3)))

    def load(self, hits: beam.PCollection, scratch: str) -> Outcome:
        elsewhere, stored = hits | "ByKeeper" >> beam.Partition(lambda hit, _: int(bool(hit.locator)), 2)
        from_engines: Outcome = (
            stored
            | "Route" >> beam.Map(_route_hit, self._lanes)
            | "Lanes" >> beam.GroupByKey()
            | "Download" >> beam.FlatMap(_download, self._sources)
            # Only the requests must stay in their lane. Reading the pages, and what follows, need not.
            | beam.Reshuffle()
            | "Read" >> beam.FlatMap(_read, self._sources)
            | SplitRejects()
        )
        if not self._needs_fetching:
            return from_engines
        fetched = elsewhere | "Urls" >> beam.Map(lambda hit: hit.url) | FetchPages(self._settings, scratch)
        converted = fetched.results | ConvertToDocuments()
        return Outcome(
            (from_engines.results, converted.results) | "Documents" >> beam.Flatten(),
            (from_engines.rejects, fetched.rejects, converted.rejects) | "Rejects" >> beam.Flatten(),
        )


def _deal(group: tuple[int, Iterable[QuerySlice]], lanes: Sequence[int]) -> Iterator[tuple[Lane, QuerySlice]]:
    for engine, piece in deal(group[1], len(lanes)):
        yield (engine, hash64(*piece.query.phrases) % lanes[engine]), piece


def _search(
    group: tuple[Lane, Iterable[QuerySlice]], sources: Sequence[EngineSource]
) -> Iterator[SearchHit | QueryProgress | Reject]:
    (engine, _), slices = group
    with sources[engine].open() as session:
        for piece in slices:
            yield from take_slice(session, piece)


def _kind_of_search_output(element: SearchHit | QueryProgress | Reject, _: int) -> int:
    return (SearchHit, QueryProgress, Reject).index(type(element))


def _route_hit(hit: SearchHit, lanes: Sequence[int]) -> tuple[Lane, tuple[str, str]]:
    engine, _, locator = hit.locator.partition(":")
    return (int(engine), hash64(hit.url) % lanes[int(engine)]), (hit.url, locator)


def _download(
    group: tuple[Lane, Iterable[tuple[str, str]]], sources: Sequence[EngineSource]
) -> Iterator[_Readable]:
    (engine, _), hits = group
    cached = []
    with sources[engine].open() as session:
        for hit, failure in session.download([Hit(*fields) for fields in sorted(set(hits))]):
            if failure:
                yield Reject(hit.url, "fetch", failure.reason, failure.detail)
            else:
                cached.append(hit)
    yield from ((engine, batch) for batch in batched(cached, _PAGES_A_TASK))


def _read(task: _Readable, sources: Sequence[EngineSource]) -> Iterator[Document | Reject]:
    if isinstance(task, Reject):
        yield task
        return
    engine, hits = task
    with sources[engine].open() as session:
        yield from map(session.document, hits)


class RemoteCounter:
    def __init__(self, source: EngineSource) -> None:
        self._source, self._lanes = source, lanes_of(source)
        self.is_local = source.engine().limits.default_counts is None

    def count(self, requests: beam.PCollection, scratch: str) -> Outcome:
        outcome: Outcome = (
            requests
            | "Route" >> beam.Map(_route_count, self._lanes)
            | "Lanes" >> beam.GroupByKey()
            | "Count" >> beam.FlatMap(_count, self._source)
            | SplitRejects()
        )
        return outcome


def _route_count(request: CountRequest, lanes: int) -> tuple[int, CountRequest]:
    return hash64(*request.names) % lanes, request


def _count(group: tuple[int, Iterable[CountRequest]], source: EngineSource) -> Iterator[HitCounts | Reject]:
    with source.open() as session:
        yield from answer_counts(session, group[1])
