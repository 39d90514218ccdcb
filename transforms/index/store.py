"""Stored documents, in shards by ranges of their ids' hash. Copies of a text therefore meet in one shard."""

import math
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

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

_Source = tuple[str, str, str, str]
"""Of copies, the one with the least stays."""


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
                # Release 0.1.0 told copies apart by the first two alone.
                source = [row["url"], row["title"], row["site"], row.get("row_id") or ""]
                if not (kept := copies[row["id"]]) or kept != source[: len(kept)]:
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


class Outranking(NamedTuple):
    """A new copy of an earlier shard's text, which a run over both would have kept in its place."""

    url: str


def drop_copies(
    shard: Shard, earlier: Sequence[Shard], compare: bool = False
) -> Iterator[Document | Reject | Outranking]:
    """Give each text that is new, then a Reject for each copy, and record which of them the shard keeps.

    With `compare`, the copies that `earlier` shards keep are looked up.
    """
    others = [other for other in earlier if shard.overlaps(other)]
    known = {id_ for other in others for id_ in other.ids()}
    sources: dict[str, list[_Source]] = {}
    for document in shard.store.read(shard.number):
        if document.id not in sources and document.id not in known:
            yield document
        sources.setdefault(document.id, []).append(_source(document))
    again = known & sources.keys() if compare else set()
    before = {d.id: _source(d) for other in others if again for d in other.documents(again) if d.origin}
    copies: dict[str, _Source | None] = {}
    for id_, found in sorted(sources.items()):
        if id_ in known or len(found) > 1:
            found.sort()
            copies[id_] = None if id_ in known else found.pop(0)
            kept = copies[id_] or before.get(id_)
            if kept and found[0] < kept:
                yield Outranking(found[0][0])
            detail = f"the same text as {kept[0] if kept else 'a document that the run already has'}"
            yield from (Reject(url, "index", REPEATED, detail) for url, *_ in found)
    files.write_json(files.join(shard.folder, "copies.json"), copies)
    ids = np.array(sorted(int(id_, 16) for id_ in sources.keys() - known), "<u8")
    files.write_bytes(files.join(shard.folder, "ids"), ids.tobytes())


def _source(document: Document) -> _Source:
    return document.url, document.title, document.site, document.row_id or ""
