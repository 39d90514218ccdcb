"""Dates as web pages print them: in digits, with a month's name in several languages, or in words."""

import re
from collections.abc import Iterator
from datetime import datetime
from functools import cache

from dateutil import parser as dates

from transforms.values.dates import MONTH, MONTHS, iso_date

_LANGUAGES = ("de", "es", "fr", "it", "nl", "pt")
_UNITS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
_TEENS = (
    "tenth", "eleventh", "twelfth", "thirteenth", "fourteenth", "fifteenth", "sixteenth", "seventeenth",
    "eighteenth", "nineteenth", "twentieth",
)  # fmt: skip
_ORDINALS = {
    word: day
    for day, word in enumerate(
        (*_UNITS, *_TEENS, *(f"twenty-{unit}" for unit in _UNITS), "thirtieth", "thirty-first"), 1
    )
}
_ORDINAL = "|".join(word.replace("-", "[- ]") for word in reversed(_ORDINALS))
_DAY = rf"(?:[0-3]?\d(?: ?(?:st|nd|rd|th)|er|º)?|{_ORDINAL})"
_YEAR = r"[12]\d{3}(?![\d%]|[.,]\d)"
_IN_DIGITS = re.compile(
    r"(?<![\w./])(?:[12]\d{3}([-/.])\d\d?\1\d\d?|\d\d?([./])\d\d?\2(?:\d\d){1,2}|\d\d?-\d\d?-[12]\d{3})"
    r"(?![\d/]|\.\d)"
)
_CJK = re.compile(r"(\d{4}) ?[年년] ?(\d\d?) ?[月월](?: ?(\d\d?) ?[日일])?")
_WORD = re.compile(r"[^\W\d_]{3,10}")
_DAY_BEFORE = re.compile(rf"(?i)(?<![\w.,:/])({_DAY})(?:\.? |-| (?:day )?of | de )\Z")
_DAY_AFTER = re.compile(rf"(?i)\.? (?:the )?({_DAY})(?![\w%]|[.:]\d)")
_LAST_DAY = re.compile(r" ?[-–] ?[0-3]?\d(?:st|nd|rd|th)?(?=,? [12]\d{3})")
_YEAR_AFTER = re.compile(rf"\.?(?:, ?| |-| de | of )({_YEAR})|-(\d\d)\b")
_CLOCK = r"(?:[T ,]+(?:at )?\d\d?:\d\d[\w :.+-]{0,20})?"


@cache
def _months() -> dict[str, int]:
    from babel.dates import get_month_names

    names = {
        str(name).lower(): number
        for language in ("en", *_LANGUAGES)
        for number, name in get_month_names("wide", locale=language).items()
    }
    return names | MONTHS | {"sept": 9}


def find_dates(text: str) -> Iterator[tuple[int, int]]:
    yield from (found.span() for pattern in (_IN_DIGITS, _CJK) for found in pattern.finditer(text))
    yield from ((start, end) for start, end, _ in _with_month_names(text))


def _with_month_names(text: str) -> Iterator[tuple[int, int, str | None]]:
    months = _months()
    for word in _WORD.finditer(text):
        if (month := months.get(word[0].lower())) is None:
            continue
        start, end = word.span()
        before, after = _DAY_BEFORE.search(text, max(start - 24, 0), start), _DAY_AFTER.match(text, end)
        # In "12 May 3, 2020" the 12 is something else.
        if after and (not before or _YEAR_AFTER.match(text, after.end())):
            day, end = after[1], after.end()
            end = last.end() if (last := _LAST_DAY.match(text, end)) else end
        else:
            day, start = (before[1], before.start()) if before else ("", start)
        year = _YEAR_AFTER.match(text, end)
        if year and year[2] and not (before and before[0].endswith("-")):
            year = None
        # As in "5 may be enough", "march first" and "Marco 12".
        is_plain = re.fullmatch(MONTH, word[0].lower()) and not (word[0].islower() and word[0][:2] == "ma")
        if year or (day and is_plain):
            written = year and (int(year[1]) if year[1] else dates.parserinfo().convertyear(int(year[2])))
            yield start, year.end() if year else end, iso_date(written or None, month, _day_number(day))


def _day_number(day: str) -> int | None:
    digits = re.match(r"\d+", day)
    return int(digits[0]) or 99 if digits else _ORDINALS.get(day.lower().replace(" ", "-"))


def read_date(text: str, day_first: bool) -> str | None:
    """ISO 8601, without the parts that are not printed. Of a range of days it is the first."""
    if re.fullmatch(r"(1[0-9]|20)\d\d", text):
        return text
    if found := _CJK.fullmatch(text):
        return iso_date(int(found[1]), int(found[2]), int(found[3]) if found[3] else None)
    if named := list(_with_month_names(text)):
        start, end, date = named[0]
        is_alone = re.fullmatch(r"\D{0,12}", text[:start]) and re.fullmatch(rf"\.?{_CLOCK}", text[end:])
        if is_alone or len(named) > 1:
            return date if is_alone else None
    if found := re.match(r"([12]\d{3})([-/.])(\d\d?)(?:\2(\d\d?))?(?![\d/.-])", text):
        return iso_date(int(found[1]), int(found[3]), int(found[4]) or 99 if found[4] else None)
    # "8, 2019" is what is left of a date, and no month.
    if not (_IN_DIGITS.search(text) or re.search(r"\d{4}", text)) or re.fullmatch(r"\d\d?,? \d{4}", text):
        return None
    # Nobody who writes a date with full stops puts the month first.
    return _by_dateutil(
        text, (day_first or bool(re.match(r"\d\d?\.\d", text))) and not re.match(r"\d{4}", text)
    )


def _by_dateutil(text: str, day_first: bool) -> str | None:
    """Two defaults show which parts are printed."""
    try:
        one, other = (
            dates.parse(text, default=default, dayfirst=day_first, ignoretz=True)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
        )
    except (ValueError, ArithmeticError):
        return None
    if one.month != other.month or one.year != other.year:
        return None
    return iso_date(one.year, one.month, one.day if one.day == other.day else None)
