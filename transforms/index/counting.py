"""Counting in shards. A request is joined to the shards that have its key.

The larger the corpus, the more of each shard's names are asked about. So all that can be done once for a
request is done before it is routed, and a shard does little but the lookups that have hits.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, compress, pairwise

import numpy as np
import orjson
from numpy.typing import NDArray

from schemas.search import CountRequest, HitCounts
from transforms.index.keys import KEY, NO_KEY, best_keys, grams_of, ruled_out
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
    phrases: bytes
    """A line of JSON for each count: a request's names, and then each of its phrases."""
    places: bytes
    """A row for each line: its place among the bucket's counts, and that of its request's names."""
    grams: bytes
    """Rows of `grams_of`, labelled with those places."""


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
    packed = _packed([each.request for each in keyed])
    for held in ranges if keyed else ():
        chosen = _requests_for(held, keys)
        for batch in (chosen[start : start + _BATCH] for start in range(0, len(chosen), _BATCH)):
            yield Routed(held.shard, bucket, *(b"".join([part[index] for index in batch]) for part in packed))


def _packed(requests: Sequence[CountRequest]) -> tuple[list[bytes], list[bytes], list[bytes]]:
    """Each request's share of the three fields of Routed."""
    counted = [[request.names, *((phrase,) for phrase in request.phrases)] for request in requests]
    edges = np.cumsum([0, *map(len, counted)])
    places = np.stack([np.arange(edges[-1]), edges[:-1].repeat(np.diff(edges))], axis=1).astype(KEY)
    labelled = [(place, text) for place, texts in enumerate(chain(*counted)) for text in texts]
    grams = grams_of([certain_words(text) for _, text in labelled], [place for place, _ in labelled])
    return (
        [b"".join([orjson.dumps(texts) + b"\n" for texts in own]) for own in counted],
        [places[start:end].tobytes() for start, end in pairwise(edges)],
        [grams[start:end].tobytes() for start, end in pairwise(np.searchsorted(grams[:, 0], edges))],
    )


def _requests_for(held: KeyRange, keys: NDArray[np.int64]) -> Sequence[int]:
    if held.path is None:
        return range(len(keys))
    data = files.read_range(held.path, held.start, held.end - held.start) if held.end > held.start else b""
    # Both are in order, so the shard's keys find their requests without a pass over all requests.
    present = np.concatenate([[NO_KEY], np.frombuffer(data, KEY)])
    first = np.searchsorted(keys, present)
    asked = keys.take(first, mode="clip") == present
    spans = np.stack([first[asked], np.searchsorted(keys, present[asked], "right")], axis=1).tolist()
    return [index for span in spans for index in range(*span)]


def count_in(index: PhraseIndex, batch: Routed) -> Sparse:
    places, grams = _rows(batch.places), _rows(batch.grams)
    possible = np.isin(places[:, 0], ruled_out(index.grams, grams), invert=True)
    lines = compress(batch.phrases.splitlines(), possible.tobytes())
    counts: dict[int, int] = {}
    for line, place, of_names in zip(lines, *places[possible].T.tolist(), strict=True):
        if (place == of_names or of_names in counts) and (hits := index.count(orjson.loads(line))):
            counts[place] = hits
    return np.fromiter(counts, np.int64), np.fromiter(counts.values(), np.int64)


def requests_in(batch: Routed) -> int:
    return int(np.equal(*_rows(batch.places).T).sum())


def _rows(pairs: bytes) -> NDArray[np.uint32]:
    return np.frombuffer(pairs, KEY).reshape(-1, 2)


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
