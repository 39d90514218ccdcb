"""Amounts with a unit: with fractions, in several units, or as ISO 8601 durations."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from functools import cache, lru_cache
from typing import Any

from transforms.values.pages import FRACTION, NUMBER, read_amount

UNIT = r"[°µ]?[^\W\d½-¾⅐-⅞]{1,25}(?:(?:\^|\*\*)?[23](?!\d))?(?: ?/ ?[^\W\d]{1,25}(?:(?:\^|\*\*)?[23])?)?"

_AMOUNT = re.compile(rf"(?<![\w.,/]){FRACTION}|{NUMBER.pattern}")
_UNIT_AFTER = re.compile(rf"[ -]?((?:sq|cu|fl|square|cubic|fluid)\.? [a-z]{{1,12}}|{UNIT}|''|[^\w\s])")
# A page may print a unit twice, once for screen readers.
_NEXT_PART = re.compile(
    rf"(?:\.? [a-z]{{1,4}}(?= \d))?(?:\.?,? ?| and )({FRACTION}|\d{{1,4}}(?:\.\d{{1,3}})?)"
)
_RANGE_START = re.compile(r"\d ?(?:[-–—]|to|or) ?\Z")
_UNIT_IN_WORDS = re.compile(r"[A-Za-z] ([a-z]{3,10}) and \Z")
_ISO_PART = r"(?:(\d{1,9}(?:[.,]\d{1,6})?)%s)?"
_ISO_DAYS, _ISO_TIME = ("".join(_ISO_PART % letter for letter in letters) for letters in ("YMWD", "HMS"))
_ISO_DURATION = re.compile(rf"P(?=.*\d){_ISO_DAYS}(?:T{_ISO_TIME})?", re.IGNORECASE)
_ISO_UNITS = ("year", "month", "week", "day", "hour", "minute", "second")
_CLOCK = re.compile(r"(\d{1,3}):([0-5]\d):([0-5]\d)")
# Second readings, for when the first measures something else than was asked for.
_ALSO = {
    "m": "minute",
    "'": "foot",
    "′": "foot",
    "’": "foot",
    '"': "inch",
    "''": "inch",
    "″": "inch",
    "”": "inch",
}
_ALSO |= {
    "yrs": "year",
    "mo": "month",
    "mos": "month",
    "wk": "week",
    "wks": "week",
    "st": "stone",
}
_ALSO |= {"°": "degree", "F": "degF", "C": "degC", "oz": "floz", "%": "percent"}
_SPELT = {
    "sq": "{}**2",
    "square": "{}**2",
    "cu": "{}**3",
    "cubic": "{}**3",
    "fl": "fluid_{}",
    "fluid": "fluid_{}",
}
# With any other, "5 pm" is a length.
_PREFIXES = ("", "nano", "micro", "milli", "centi", "deci", "hecto", "kilo", "mega", "giga", "tera")


class Quantities:
    """Reads amounts in one unit."""

    def __init__(self, unit: str, names: Mapping[str, str], separator: str | None) -> None:
        self._unit, self._names, self._separator = unit, names, separator

    def find(self, text: str) -> Iterator[tuple[int, int]]:
        taken = 0
        for amount in _AMOUNT.finditer(text):
            if amount.start() >= taken and (found := self._at(text, amount)):
                taken = found[1]
                if not self._is_a_part(text, amount.start()):
                    yield amount.start(), taken

    def read(self, text: str) -> float | None:
        """A bare number is taken to be in the unit."""
        if written := _ISO_DURATION.fullmatch(text) or _CLOCK.fullmatch(text):
            numbers = written.groups()
            pairs = zip(numbers, _ISO_UNITS[-len(numbers) :], strict=True)
            parts = [convert(float(n.replace(",", ".")), unit, self._unit) for n, unit in pairs if n]
            return None if None in parts else sum(filter(None, parts))
        amount = _AMOUNT.search(text)
        if amount and (found := self._at(text, amount)):
            goes_on = re.match(r" ?(?:[-–—x×]|to)? ?\d", text[found[1] :])
            return None if goes_on or self._is_a_part(text, amount.start()) else found[0]
        bare = read_amount(text, self._separator, False)
        return float(bare[1]) if bare and not bare[2] else None

    def _is_a_part(self, text: str, start: int) -> bool:
        """The end of a range, or the rest of an amount in words, as in "an hour and 10 minutes"."""
        before = text[max(start - 25, 0) : start]
        larger = _UNIT_IN_WORDS.search(before)
        return bool(_RANGE_START.search(before) or (larger and self._in_unit(1, larger[1])))

    def _at(self, text: str, amount: re.Match[str]) -> tuple[float, int] | None:
        """The quantity that begins with this number, and its end. Each further part has a smaller unit."""
        unit, number = _UNIT_AFTER.match(text, amount.end()), None
        if unit and (size := self._in_unit(1, unit[1])) is not None:
            number = read_amount(amount[0], self._separator, False)
        if not unit or not number or (total := self._in_unit(float(number[1]), unit[1])) is None:
            return None
        end, has_zero = unit.end(), self._in_unit(0, unit[1]) == 0
        while has_zero and size and (part := _NEXT_PART.match(text, end)):
            after = _UNIT_AFTER.match(text, part.end())
            smaller = self._in_unit(1, after[1]) if after else None
            stop = after.end() if after and smaller else part.end()
            if not smaller and unit[1] in "h'′’" and text[end].isdigit():  # As in 1h30 and 5'11.
                smaller = self._in_unit(1, "minute" if unit[1] == "h" else "inch")
            more = read_amount(part[1], ".", False)
            # In "1 kg 2.2 lb" the second part says the same again.
            if not smaller or not more or smaller >= size or float(more[1]) * smaller >= size * 0.99:
                break
            if not round(size / smaller, 6).is_integer():
                break
            total, size, end = total + float(more[1]) * smaller, smaller, stop
        return total, end

    def _in_unit(self, amount: float, name: str) -> float | None:
        if stated := self._names.get(name) or self._names.get(name.lower()):
            return convert(amount, stated, self._unit)
        first, _, rest = name.replace(". ", " ").partition(" ")
        if rest and first in _SPELT:
            name = _SPELT[first].format("ounce" if rest == "oz" else rest)
        spellings = (
            s for s in (name, name.lower(), _ALSO.get(name, _ALSO.get(name.lower()))) if s and _is_usual(s)
        )
        return next((x for s in spellings if (x := convert(amount, s, self._unit)) is not None), None)


def as_decimal(amount: float) -> Decimal:
    """Six digits where a conversion does not come out even."""
    exact = Decimal(f"{amount:.13g}").normalize()
    return (
        exact
        if len(exact.as_tuple().digits) < 11
        else Decimal(f"{amount:.{6 if abs(amount) < 1e6 else 10}g}")
    )


@cache
def _units() -> Any:
    import pint

    return pint.UnitRegistry()


@lru_cache(maxsize=20_000)
def _reading(word: str) -> tuple[str, str] | None:
    """A prefix and a unit. Asked to choose, Pint warns that "mins" could be thousandths of an inch."""
    return min(((prefix, unit) for prefix, unit, _ in _units().parse_unit_name(word)), default=None)


def _is_usual(name: str) -> bool:
    reading = _reading(name)
    return name not in ("a", "at", "as") and (
        not reading or reading[0] in _PREFIXES or reading[0].endswith("bi")
    )


@lru_cache(maxsize=20_000)
def convert(amount: float, source: str, target: str) -> float | None:
    # Pint evaluates arithmetic in a unit, so powers are held to one digit.
    if not all(re.fullmatch(UNIT, unit) for unit in (source, target)):
        return None
    source, target = (re.sub(r"^sq([a-z]{1,2})$", r"\g<1>2", unit) for unit in (source, target))
    source, target = (re.sub(r"(?<=[a-z])(?=[23])", "**", unit) for unit in (source, target))
    source, target = (
        re.sub(r"(?<![°\w])[^\W\d²³]+", lambda word: "".join(_reading(word[0]) or word[0]), unit)
        for unit in (source, target)
    )
    try:
        return float(_units().Quantity(amount, source).to(target).magnitude)
    except Exception:  # Pint's parser raises errors of many unrelated types.
        return None
