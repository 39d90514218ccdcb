"""verdicts.json: what a person accepted, rejected or corrected, and what was drawn at random for it."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from schemas.codec import from_row, to_row
from schemas.errors import InputError
from schemas.facts import Verdict
from schemas.identity import name_key

VERDICTS = "verdicts.json"
VERDICTS_FORMAT = 2
"""Format 1 had no verdicts on records."""

VerdictKey = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Stratum:
    """The facts drawn from one band of probability. It is stored because rescoring moves judged facts.

    For records, `predicate` is the class, and each of `drawn` has only the record's id.
    """

    generation: int
    predicate: str
    low: float
    high: float
    population: int
    drawn: tuple[tuple[str, ...], ...]


@dataclass(frozen=True, slots=True)
class RecordValue:
    """An attribute's value, with the fields of the same names in records.parquet."""

    name: str
    value: str | None
    """Null for a correction that cannot be read as the attribute's type."""
    unit: str | None
    text: str
    start: int | None = None
    """Null for a value from markup, and for a correction that has no single place in the page's text."""
    end: int | None = None


@dataclass(frozen=True, slots=True)
class RecordVerdict:
    """A person's judgement of a record or a lone value. It is whole without the run's tables."""

    record_id: str
    url: str
    class_: str
    found: tuple[RecordValue, ...]
    """What extract had. Empty for a record that it missed."""
    right: tuple[RecordValue, ...]
    """What the record really has: the same if it was accepted, and nothing if it was rejected."""

    @property
    def accepted(self) -> bool:
        """Whether extract had it right as it stood."""
        return self.right == self.found


@dataclass(frozen=True, slots=True)
class Reviews:
    verdicts: tuple[Verdict, ...] = ()
    strata: tuple[Stratum, ...] = ()
    records: tuple[RecordVerdict, ...] = ()
    revision: int = 0
    """Counts the changes, so that a report can tell whether the run's verdict or a browser's is newer."""


def verdict_key(predicate: str, arguments: Sequence[str]) -> VerdictKey:
    return (predicate, *map(name_key, arguments))


def standing(verdicts: Iterable[Verdict]) -> dict[VerdictKey, Verdict]:
    """The last verdict on each predicate and normalised spelling."""
    return {verdict_key(verdict.predicate, verdict.arguments): verdict for verdict in verdicts}


def parse_reviews(data: bytes) -> Reviews:
    try:
        row = json.loads(data)
        if row["format"] <= VERDICTS_FORMAT:
            reviews = from_row(Reviews, row)
            return replace(reviews, verdicts=tuple(standing(reviews.verdicts).values()))
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"{VERDICTS}: the file is damaged. Restore it, or remove it to start anew."
        ) from error
    raise InputError(f"{VERDICTS}: it has format {row['format']}, from a later release. Upgrade knowitall.")


def parse_verdicts(data: bytes) -> list[Verdict]:
    return list(parse_reviews(data).verdicts)


def dump_reviews(reviews: Reviews) -> bytes:
    return json.dumps({"format": VERDICTS_FORMAT, **to_row(reviews)}, ensure_ascii=False).encode() + b"\n"
