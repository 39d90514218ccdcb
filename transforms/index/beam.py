"""The embedded engine: shards that Beam workers build, search and count in."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import islice

import apache_beam as beam
from apache_beam.metrics import Metrics

from schemas.corpus import Document, Reject
from schemas.search import CountRequest, QueryProgress, QuerySlice, SearchHit
from transforms.index import counting
from transforms.index.counting import KeyedRequest, Routed, Sparse
from transforms.index.phrases import PhraseIndex, write_index
from transforms.index.store import Outranking, Shard, drop_copies
from transforms.search.interfaces import Searched
from transforms.storage import files
from transforms.storage.beam import (
    MAX_FAN_OUT,
    Composite,
    InTurn,
    Outcome,
    SplitRejects,
    Spread,
    WriteDataset,
)
from transforms.storage.dataset import SCRATCH, Dataset
from transforms.storage.summary import Summary

METRICS = "counting"
"""The counters' namespace: requests, routed (those that shards got), lookups, and found (with hits)."""

_SHARDS_A_BUCKET = 16
"""Every bucket of requests meets every shard, so buckets are few: as few as a worker's memory allows."""

_Answer = tuple[QuerySlice, list[tuple[str, int]]]


class BuildShards(Composite):
    """Stores Documents in `shards`, less those that `earlier` shards have. Gives Summaries and Rejects."""

    def __init__(
        self, shards: Sequence[Shard], earlier: Sequence[Shard] = (), searchable: bool = True
    ) -> None:
        super().__init__()
        self._store, self._earlier, self._searchable = shards[0].store, tuple(earlier), searchable

    def expand(self, documents: beam.PCollection | tuple[beam.PCollection, ...]) -> Outcome:
        store, earlier, searchable = self._store, self._earlier, self._searchable
        outcome: Outcome = (
            documents
            | WriteDataset(store, lambda document: document.id)
            # Here and below, a lambda keeps Dataset[...] from Beam's type check, which cannot match it.
            | "Build" >> beam.FlatMap(lambda number: _build(number, store, earlier, searchable))
            | SplitRejects()
        )
        return outcome


def _build(
    number: int, store: Dataset[Document], earlier: Sequence[Shard], searchable: bool
) -> Iterator[Summary | Reject]:
    shard, summary = Shard(store, number), Summary()
    with write_index(shard) if searchable else nullcontext(lambda _: None) as add:
        for item in drop_copies(shard, earlier, compare=searchable):
            if isinstance(item, Reject):
                yield item
            elif isinstance(item, Outranking):
                summary.totals["outranking"] += 1
            else:
                add(item)
                summary.totals.update(documents=1, characters=len(item.text))
    yield summary


@dataclass(frozen=True)
class EmbeddedEngine:
    """A PageFinder and a PhraseCounter. A hit's `url` is a document's id, and its `locator` a shard."""

    shards: tuple[Shard, ...]
    workers: int = 1
    """How many can be kept busy loading, if that is more than the shards."""
    is_local: bool = True

    def search(self, slices: beam.PCollection, scratch: str) -> Searched:
        numbers = slices.pipeline | Spread(range(len(self.shards)))
        found = numbers | beam.FlatMap(_search_shard, self.shards, beam.pvalue.AsList(slices))
        direct, limited = found | "ByLimit" >> beam.Partition(lambda item, _: int(isinstance(item, tuple)), 2)
        taken = (
            limited
            | beam.Map(lambda item: (repr(item[0]), item)).with_output_types(tuple[str, _Answer])
            | beam.GroupByKey()
            | beam.FlatMap(_take_slice)
        )
        hits, progress = taken | "ByKind" >> beam.Partition(lambda x, _: int(isinstance(x, QueryProgress)), 2)
        return Searched((direct, hits) | beam.Flatten(), progress, _no_rejects(slices))

    def load(self, hits: beam.PCollection, scratch: str) -> Outcome:
        splits = math.ceil(self.workers / len(self.shards))
        wanted = Dataset(files.join(scratch, SCRATCH, "wanted"), SearchHit, splits * len(self.shards))
        written = hits | WriteDataset(
            wanted, lambda hit: int(hit.locator) * splits + int(hit.url, 16) % splits
        )
        documents = written | "Load" >> beam.FlatMap(lambda number: _load(number, wanted, self.shards))
        return Outcome(documents, _no_rejects(hits))

    def count(self, requests: beam.PCollection, scratch: str) -> Outcome:
        counts = requests | _CountInShards(self.shards, files.join(scratch, SCRATCH), self.workers)
        return Outcome(counts, _no_rejects(requests))


class _CountInShards(beam.PTransform):
    """Requests and keys stay in files. Their addresses, and the counts that are not zero, are shuffled."""

    def __init__(self, shards: Sequence[Shard], scratch: str, workers: int) -> None:
        super().__init__()
        buckets = min(max(len(shards) // _SHARDS_A_BUCKET, workers), MAX_FAN_OUT)
        self._shards = shards
        self._asked = Dataset(files.join(scratch, "asked"), KeyedRequest, buckets)
        self._routed = Dataset(files.join(scratch, "routed"), Routed, len(shards))

    def expand(self, requests: beam.PCollection) -> beam.PCollection:
        shards, asked, routed = self._shards, self._asked, self._routed
        numbered = tuple[int, object]
        buckets = (
            requests
            | beam.BatchElements(1_000, 1_000)
            | "Key" >> beam.FlatMap(_with_keys)
            | "WriteAsked" >> WriteDataset(asked, lambda keyed: counting.bucket_of(keyed, asked.partitions))
            | beam.Map(lambda bucket: (bucket, None)).with_output_types(numbered)
        )
        ranges = (
            requests.pipeline
            | Spread(enumerate(shards))
            | "KeyRanges"
            >> beam.FlatMap(
                lambda shard: counting.key_ranges(shard[0], shard[1], asked.partitions)
            ).with_output_types(numbered)
        )
        counts = (
            (buckets, ranges)
            | "JoinKeys" >> beam.CoGroupByKey()
            | InTurn()
            | "Route" >> beam.FlatMapTuple(lambda bucket, both: counting.route(asked, bucket, both[1]))
            | "WriteRouted" >> WriteDataset(routed, lambda batch: batch.shard)
            | "Count"
            >> beam.FlatMap(lambda number: _count_in_shard(number, routed, shards)).with_output_types(
                numbered
            )
        )
        return (
            (buckets, counts)
            | "JoinCounts" >> beam.CoGroupByKey()
            | "AddUp" >> beam.FlatMapTuple(lambda bucket, both: counting.add_up(asked, bucket, both[1]))
        )


def _no_rejects(collection: beam.PCollection) -> beam.PCollection:
    return collection | "NoRejects" >> beam.FlatMap(lambda _: ())


def _search_shard(
    number: int, shards: Sequence[Shard], slices: Iterable[QuerySlice]
) -> Iterator[SearchHit | _Answer]:
    """Hits. A slice with a limit gives the shard's first ones, for `_take_slice` to choose from."""
    index = PhraseIndex(shards[number])
    given: set[str] = set()
    for piece in sorted(slices, key=lambda piece: (piece.predicate, repr(piece))):
        ids = (id_ for id_ in index.find(piece.query) if id_ > piece.cursor)
        if piece.limit is not None:
            yield piece, [(id_, number) for id_ in islice(ids, piece.limit + 1)]
            continue
        new = set(ids) - given
        given |= new
        yield from (SearchHit(id_, piece.predicate, str(number)) for id_ in new)
        yield piece, []


def _take_slice(group: tuple[str, Iterable[_Answer]]) -> Iterator[SearchHit | QueryProgress]:
    answers = list(group[1])
    piece, found = answers[0][0], sorted(hit for _, hits in answers for hit in hits)
    taken = found[: piece.limit]
    yield from (SearchHit(id_, piece.predicate, str(number)) for id_, number in taken)
    cursor = taken[-1][0] if taken else piece.cursor
    yield QueryProgress(piece.query, piece.predicate, cursor, exhausted=len(taken) == len(found))


def _load(number: int, wanted: Dataset[SearchHit], shards: Sequence[Shard]) -> Iterable[Document]:
    ids = {row["url"] for row in wanted.rows(number)}
    shard = shards[number * len(shards) // wanted.partitions]
    return shard.documents(ids) if ids else ()


def _with_keys(requests: Sequence[CountRequest]) -> Iterator[KeyedRequest]:
    Metrics.counter(METRICS, "requests").inc(len(requests))
    return counting.with_keys(requests)


def _count_in_shard(
    number: int, routed: Dataset[Routed], shards: Sequence[Shard]
) -> Iterator[tuple[int, Sparse]]:
    index = None
    for batch in routed.read(number):
        index = index or PhraseIndex(shards[number])
        before, counts = index.lookups, counting.count_in(index, batch)
        Metrics.counter(METRICS, "routed").inc(counting.requests_in(batch))
        Metrics.counter(METRICS, "lookups").inc(index.lookups - before)
        Metrics.counter(METRICS, "found").inc(len(counts[0]))
        yield batch.bucket, counts
