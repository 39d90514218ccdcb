"""Dates, prices and numbers in running English. What could be read in two ways is left out."""

from collections.abc import Iterator
from dataclasses import dataclass

from transforms.values.places import DIGITS, FigureReading, Place
from transforms.values.prose_amounts import amount_at, is_in_word, price_at
from transforms.values.prose_dates import date_at
from transforms.values.years import is_like_year

KINDS = ("date", "price", "number")
_CONTEXT = 32


@dataclass(frozen=True, slots=True)
class FoundValue:
    start: int
    end: int
    normal: str
    """A plain decimal, or ISO 8601 without the parts that are not printed."""
    unit: str | None
    """For a price: the ISO code, or the sign or word itself where currencies share it."""


def find_values(text: str, kind: str) -> list[FoundValue]:
    """In order. No value overlaps another, of this kind or any other."""
    return list(_values(text, kind, years=True))


def read_value(text: str, kind: str) -> FoundValue | None:
    """The whole text, but for spaces around it, as one value. "1998" is a date or a number, as asked."""
    whole = text.strip()
    if kind == "date" and is_like_year(whole):
        return FoundValue(text.index(whole), text.index(whole) + len(whole), whole, None)
    found = next(_values(text, kind, years=False), None)
    return found if found and text[found.start : found.end] == whole else None


def _values(text: str, kind: str, years: bool) -> Iterator[FoundValue]:
    if kind not in KINDS:
        raise ValueError(f"{kind!r} is none of {', '.join(KINDS)}")
    # Every value has digits, and they are quick to find. Each run is read once, whatever kind is wanted.
    taken, previous = 0, None
    for digits in DIGITS.finditer(text):
        start, end = digits.span()
        if start < taken:
            continue
        before = text[max(taken, start - _CONTEXT) : start]
        previous = _read(Place(text, start, end, before, before.rsplit(None, 2)), previous, years)
        if previous.kind == kind and previous.normal is not None and previous.start >= taken:
            yield FoundValue(previous.start, previous.end, previous.normal, previous.unit)
        taken = previous.end


def _read(place: Place, previous: FigureReading | None, years: bool) -> FigureReading:
    return (
        price_at(place)
        or (None if is_in_word(place) else date_at(place))
        or amount_at(place, previous, years)
    )
