"""Stored documents, in shards by ranges of their ids' hash. Copies of a text therefore meet in one shard."""

import math
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from schemas.codec import from_row
from schemas.corpus import Document, Reject
from transforms.storage import files
from transforms.storage.dataset import Dataset

REPEATED = "repeated document"

# A common name is looked up in every shard, so they are large; a small corpus still fills a few cores.
SHARD_BYTES = 128 * 2**20
_SMALL_SHARD_BYTES = 8 * 2**20
_FEWEST_LARGE_SHARDS = 4


@dataclass(frozen=True)
class Shard:
    store: Dataset[Document]
    number: int

    @property
    def folder(self) -> str:
        return f"{self.store.folder}-shard-{self.number:05}"

    def documents(self, ids: Container[str] | None = None) -> Iterator[Document]:
        """Each distinct text once, in no fixed order."""
        copies: dict[str, list[str] | None] = files.read_json(files.join(self.folder, "copies.json"))
        for row in self.store.rows(self.number):
            if row["id"] in copies:
                if copies[row["id"]] != [row["url"], row["title"]]:
                    continue
                copies[row["id"]] = None
            if ids is None or row["id"] in ids:
                yield from_row(Document, row)

    def ids(self) -> set[str]:
        stored = np.frombuffer(files.read_bytes(files.join(self.folder, "ids")), "<u8")
        return {f"{number:016x}" for number in stored.tolist()}

    def overlaps(self, other: "Shard") -> bool:
        mine, theirs = self.store.partitions, other.store.partitions
        return (
            self.number * theirs < (other.number + 1) * mine
            and other.number * mine < (self.number + 1) * theirs
        )


def shard_count(text_bytes: int) -> int:
    small = min(_FEWEST_LARGE_SHARDS, math.ceil(text_bytes / _SMALL_SHARD_BYTES))
    return max(1, small, math.ceil(text_bytes / SHARD_BYTES))


def shards_in(step_folder: str, count: int) -> list[Shard]:
    store = Dataset(files.join(step_folder, "documents"), Document, count)
    return [Shard(store, number) for number in range(count)]


def drop_copies(shard: Shard, earlier: Sequence[Shard]) -> Iterator[Document | Reject]:
    """Give each text that is new, then a Reject for each copy, and record which of them the shard keeps."""
    known = {id_ for other in earlier if shard.overlaps(other) for id_ in other.ids()}
    sources: dict[str, list[tuple[str, str]]] = {}
    for document in shard.store.read(shard.number):
        if document.id not in sources and document.id not in known:
            yield document
        sources.setdefault(document.id, []).append((document.url, document.title))
    copies: dict[str, tuple[str, str] | None] = {}
    for id_, found in sorted(sources.items()):
        if id_ in known or len(found) > 1:
            found.sort()
            kept = copies[id_] = None if id_ in known else found.pop(0)
            detail = f"the same text as {kept[0] if kept else 'a document that the run already has'}"
            yield from (Reject(url, "index", REPEATED, detail) for url, _ in found)
    files.write_json(files.join(shard.folder, "copies.json"), copies)
    ids = np.array(sorted(int(id_, 16) for id_ in sources.keys() - known), "<u8")
    files.write_bytes(files.join(shard.folder, "ids"), ids.tobytes())
