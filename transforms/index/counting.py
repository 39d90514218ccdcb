"""Counting in shards. A request is joined to the shards that have its key, so the work is linear."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import orjson
from numpy.typing import NDArray

from schemas.search import CountRequest, HitCounts
from transforms.index.keys import KEY, NO_KEY, best_keys
from transforms.index.phrases import PhraseIndex, certain_words, keys_path
from transforms.index.store import Shard
from transforms.storage import files
from transforms.storage.dataset import Dataset

_BATCH = 2_000

Sparse = tuple[NDArray[np.int64], NDArray[np.int64]]
"""The places and values of a bucket's counts that are not zero."""


@dataclass(frozen=True, slots=True)
class KeyedRequest:
    key: int
    request: CountRequest


@dataclass(frozen=True, slots=True)
class KeyRange:
    """Where a shard's keys of one bucket are. A shard of the first release has none, and so no path."""

    shard: int
    path: str | None = None
    start: int = 0
    end: int = 0


@dataclass(frozen=True, slots=True)
class Routed:
    """Requests of one bucket on their way to one shard."""

    shard: int
    bucket: int
    requests: bytes
    """JSON: for each, where its counts begin among those of the bucket, its names and its phrases."""


def with_keys(requests: Sequence[CountRequest]) -> Iterator[KeyedRequest]:
    keys = best_keys([[certain_words(name) for name in request.names] for request in requests])
    return map(KeyedRequest, keys, requests)


def bucket_of(keyed: KeyedRequest, buckets: int) -> int | str:
    """Buckets are ranges of keys. A request with no key may be in any."""
    return keyed.request.key if keyed.key == NO_KEY else keyed.key * buckets >> 32


def key_ranges(number: int, shard: Shard, buckets: int) -> Iterator[tuple[int, KeyRange]]:
    path = keys_path(shard)
    keys = np.frombuffer(files.read_bytes(path) if path else b"", KEY)
    edges = np.searchsorted(keys.astype(np.int64) * buckets >> 32, np.arange(buckets + 1)) * KEY.itemsize
    for bucket in range(buckets):
        yield bucket, KeyRange(number, path, int(edges[bucket]), int(edges[bucket + 1]))


def route(asked: Dataset[KeyedRequest], bucket: int, ranges: Iterable[KeyRange]) -> Iterator[Routed]:
    keyed = _in_order(asked, bucket)
    keys = np.array([each.key for each in keyed], np.int64)
    places = np.cumsum([0, *(1 + len(each.request.phrases) for each in keyed)]).tolist()
    rows = [
        orjson.dumps([at, k.request.names, k.request.phrases]) for at, k in zip(places, keyed, strict=False)
    ]
    for held in ranges if keyed else ():
        chosen = [rows[index] for index in _requests_for(held, keys)]
        for start in range(0, len(chosen), _BATCH):
            yield Routed(held.shard, bucket, b"[%b]" % b",".join(chosen[start : start + _BATCH]))


def _requests_for(held: KeyRange, keys: NDArray[np.int64]) -> Iterable[int]:
    if held.path is None:
        return range(len(keys))
    data = files.read_range(held.path, held.start, held.end - held.start) if held.end > held.start else b""
    # Both are in order, so the shard's keys find their requests without a pass over all requests.
    present = np.concatenate([[NO_KEY], np.frombuffer(data, KEY)])
    first, end = np.searchsorted(keys, present), np.searchsorted(keys, present, "right")
    spans = np.stack([first, end], axis=1)[first < end].tolist()
    return (index for span in spans for index in range(*span))


def count_in(index: PhraseIndex, requests: Sequence[tuple[int, list[str], list[str]]]) -> Sparse:
    places = [place for place, _, _ in requests]
    counts = index.count_each([names for _, names, _ in requests])
    phrases: list[tuple[str]] = []
    for (place, _, own), hits in zip(requests, counts, strict=True):
        if hits:
            places += range(place + 1, place + 1 + len(own))
            phrases += ((phrase,) for phrase in own)
    values = np.array(counts + index.count_each(phrases), np.int64)
    return np.array(places, np.int64)[values > 0], values[values > 0]


def add_up(asked: Dataset[KeyedRequest], bucket: int, counts: Iterable[Sparse]) -> Iterator[HitCounts]:
    requests = [each.request for each in _in_order(asked, bucket)]
    totals = np.zeros(sum(1 + len(request.phrases) for request in requests), np.int64)
    for places, values in counts:
        totals[places] += values
    numbers = iter(totals.tolist())
    for request in requests:
        yield HitCounts(request.key, next(numbers), {phrase: next(numbers) for phrase in request.phrases})


def _in_order(asked: Dataset[KeyedRequest], bucket: int) -> list[KeyedRequest]:
    return sorted(
        asked.read(bucket), key=lambda k: (k.key, k.request.key, k.request.names, k.request.phrases)
    )
