"""What is counted at a threshold. The summary, show, export and the report all count with these."""

from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from knowitall.results.text import counted
from knowitall.selection import ACCEPTED, REJECTED, UNJUDGED


def has_verdict(rows: pa.Table, verdict: str) -> pa.Array:
    if "verdict" not in rows.column_names:
        return pa.repeat(verdict == UNJUDGED, len(rows))
    return pc.equal(pc.fill_null(rows["verdict"], UNJUDGED), verdict)


def reaches(rows: pa.Table, threshold: float) -> pa.Array:
    """What a person accepted reaches every threshold."""
    return pc.or_(pc.greater_equal(rows["probability"], threshold), has_verdict(rows, ACCEPTED))


def counts_at(rows: pa.Table, threshold: float) -> pa.Array:
    """What a person rejected counts at none."""
    return pc.and_not(reaches(rows, threshold), has_verdict(rows, REJECTED))


def count_facts(facts: pa.Table, threshold: float = 0.0) -> int:
    return how_many(counts_at(facts, threshold))


class RecordCount(NamedTuple):
    records: int = 0
    lone_values: int = 0
    """Rows of records.parquet that hold one value which joined no record."""

    def __str__(self) -> str:
        rest = f", and {counted(self.lone_values, 'value')} standing alone" if self.lone_values else ""
        return counted(self.records, "record") + rest

    @classmethod
    def of(cls, standalone: pa.Array) -> "RecordCount":
        return cls(len(standalone) - how_many(standalone), how_many(standalone))


def count_records(records: pa.Table, threshold: float = 0.0) -> RecordCount:
    return RecordCount.of(records["standalone"].filter(counts_at(records, threshold)))


def how_many(mask: pa.Array) -> int:
    return int(pc.sum(mask).as_py() or 0)


def shown_probability(probability: float) -> str:
    """To three places, but never rounded up to a threshold, such as 0.9, that it does not reach."""
    text = f"{probability:.3f}"
    return f"{float(text) - 0.001:.3f}" if text.endswith("0") and float(text) > probability else text
