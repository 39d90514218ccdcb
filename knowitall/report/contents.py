"""The data in a report: an index that is unpacked at once, and details that are unpacked when asked for."""

import base64
import gzip
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from tempfile import TemporaryFile

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc

from schemas.codec import Row

MAX_ROWS = 250_000
_DETAILS_A_BLOCK = 500
_SORTED_TYPES = ("date", "time", "price", "number", "integer", "quantity")
_DATE = re.compile(r"(\d+|-)(?:-(\d\d))?(?:-(\d\d))?")


class Blocks:
    """Text by name. It waits on disk, since a large report has hundreds of megabytes."""

    def __init__(self) -> None:
        self._file = TemporaryFile("w+", encoding="utf-8")  # noqa: SIM115

    def __setitem__(self, name: str, line: str) -> None:
        self._file.write(f"{name} {line}\n")

    def items(self) -> Iterator[list[str]]:
        """Can be read once."""
        with self._file as file:
            file.seek(0)
            yield from (line.split() for line in file)


@dataclass
class Contents:
    index: Row = field(default_factory=dict)
    """Lists with an item for each row, and the `groups`: the classes and relations that they belong to."""
    verdicts: dict[str, Row] = field(default_factory=dict)
    """All that the run has, by the id of the fact or record."""
    blocks: Blocks = field(default_factory=Blocks)
    """Packed JSON by element id: `index`, `details-N` and `page-N`."""
    notes: list[str] = field(default_factory=list)

    def begin_index(self, rows: pa.Table, group_column: str, groups: Sequence[Row]) -> None:
        names = pa.array([group["name"] for group in groups], pa.string())
        self.index = {
            "detailsABlock": _DETAILS_A_BLOCK,
            "groups": groups,
            "group": pc.index_in(rows[group_column], names).to_pylist(),
            "probability": rows["probability"].to_pylist(),
        }

    def add_details(self, details: Iterator[Row]) -> None:
        blocks = iter(lambda: list(islice(details, _DETAILS_A_BLOCK)), [])
        for number, block in enumerate(blocks):
            self.blocks[f"details-{number}"] = pack(block)


def most_probable(pieces: Iterable[pa.Table]) -> tuple[pa.Table, bool]:
    """As many rows as a report takes, and whether there were more."""
    kept: list[pa.Table] = []
    total = 0
    for piece in pieces:
        kept.append(piece)
        total += len(piece)
        if sum(map(len, kept)) > 1.25 * MAX_ROWS:
            _keep_best(kept)
    _keep_best(kept)
    pa.default_memory_pool().release_unused()
    return pa.concat_tables(kept), total > MAX_ROWS


def _keep_best(pieces: list[pa.Table]) -> None:
    """In place and a piece at a time, since taking rows from the whole would copy it twice."""
    probabilities = np.concatenate([piece["probability"].to_numpy() for piece in pieces])
    stays = np.zeros(len(probabilities), bool)
    stays[np.argsort(-probabilities, kind="stable")[:MAX_ROWS]] = True
    for number, piece in enumerate(pieces):
        own, stays = stays[: len(piece)], stays[len(piece) :]
        pieces[number] = piece if own.all() else piece.filter(own)


def column(name: str, kind: str | None) -> Row:
    """A typed one is sorted by `sort_key`, and any other by its text."""
    return {"name": name, "typed": kind in _SORTED_TYPES}


def sort_key(kind: str | None, normal: str | None) -> float | None:
    """A year comes before its months, and a day with no year before all years."""
    if normal is None or kind not in _SORTED_TYPES:
        return None
    try:
        if kind == "date" and (date := _DATE.match(normal)):
            year, month, day = (int(part.strip("-") or 0) for part in date.groups("0"))
            return year * 10_000 + month * 100 + day
        if kind == "time":
            return sum(int(part) / 60**place for place, part in enumerate(normal.split(":")))
        return float(normal)
    except ValueError:
        return None


def pack(value: object) -> str:
    """Base 64 has no character that could end the element that holds it."""
    return base64.b64encode(gzip.compress(orjson.dumps(value), 6, mtime=0)).decode()
