"""The public transforms for searching and counting."""

from collections.abc import Iterable

import apache_beam as beam

from schemas.identity import hash64
from schemas.search import SearchHit
from transforms.search.interfaces import PageFinder, PhraseCounter, Searched
from transforms.storage.beam import Composite, Outcome
from transforms.storage.grouping import Join, Spill


class FanOutQueries(Composite):
    """Sends QuerySlices to a finder's shards or engines. `scratch` is a folder that workers share."""

    def __init__(self, finder: PageFinder, scratch: str) -> None:
        super().__init__()
        self._finder, self._scratch = finder, scratch

    def expand(self, slices: beam.PCollection) -> Searched:
        return self._finder.search(slices, self._scratch)


class DropVisited(Composite):
    """Takes new SearchHits and earlier ones. Gives one for each page that is new."""

    def __init__(self, spill: Spill | None) -> None:
        super().__init__()
        self._spill = spill

    def expand(self, both: tuple[beam.PCollection, beam.PCollection]) -> beam.PCollection:
        new = both[0] | "KeyNew" >> beam.Map(lambda hit: (hit.url, (hit.predicate, hit.locator)))
        earlier = both[1] | "KeyEarlier" >> beam.Map(lambda hit: (hit.url, None))
        return (new, earlier) | Join(self._spill) | beam.FlatMapTuple(_unvisited)


def _unvisited(url: str, group: tuple[Iterable[tuple[str, str]], Iterable[None]]) -> list[SearchHit]:
    # A page that several predicates found is charged to one of them, at random.
    found = sorted(group[0], key=lambda hit: (hash64(url, hit[0]), hit[1]))
    return [] if list(group[1]) else [SearchHit(url, *hit) for hit in found[:1]]


class LoadDocuments(Composite):
    """Turns the SearchHits of a finder into Documents."""

    def __init__(self, finder: PageFinder, scratch: str) -> None:
        super().__init__()
        self._finder, self._scratch = finder, scratch

    def expand(self, hits: beam.PCollection) -> Outcome:
        return self._finder.load(hits, self._scratch)


class LookUpHitCounts(Composite):
    """Answers each CountRequest with HitCounts. `scratch` is a folder that workers share."""

    def __init__(self, counter: PhraseCounter, scratch: str) -> None:
        super().__init__()
        self._counter, self._scratch = counter, scratch

    def expand(self, requests: beam.PCollection) -> Outcome:
        return self._counter.count(requests, self._scratch)
