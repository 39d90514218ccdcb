"""The stored documents, cut so that every worker has some."""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

from schemas.corpus import Document
from schemas.identity import hash64
from schemas.search import SearchHit
from transforms.index.store import Shard
from transforms.storage.dataset import Dataset


@dataclass(frozen=True)
class Portion:
    """One of several equal parts of a shard."""

    shard: Shard
    number: int
    of: int
    visited: Sequence[Dataset[SearchHit]] = ()
    """Under a budget, the pages that the cycles read; no others may be."""

    def documents(self, wanted: Collection[str] | None = None) -> Iterator[Document]:
        ids = {id_ for id_ in self.shard.ids() if int(id_, 16) % self.of == self.number}
        if self.visited:
            ids &= {hit.url for hits in self.visited for hit in hits}
        return self.shard.documents(ids if wanted is None else ids.intersection(wanted))

    @staticmethod
    def router(portions: Sequence["Portion"]) -> Callable[[str], list[int]]:
        """From a document's id to the numbers of the portions that may have it: one for each store."""
        numbers = {(p.shard.store, p.shard.number, p.number): n for n, p in enumerate(portions)}
        stores = list({portion.shard.store: portion.of for portion in portions}.items())
        return lambda id_: [
            numbers[store, hash64(id_) * store.partitions >> 64, int(id_, 16) % of] for store, of in stores
        ]


def portions_of(
    shards: Sequence[Shard], workers: int, visited: Sequence[Dataset[SearchHit]] = ()
) -> list[Portion]:
    splits = math.ceil(workers / max(1, len(shards)))
    return [Portion(shard, number, splits, tuple(visited)) for shard in shards for number in range(splits)]
