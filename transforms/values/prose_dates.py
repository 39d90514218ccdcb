"""The date that some digits in prose are part of. Bare years are told from counts elsewhere."""

import re

from transforms.values.dates import MONTH, MONTHS, iso_date
from transforms.values.places import DASH, GAP, TO, FigureReading, Place
from transforms.values.years import UNITS, is_counting, is_plural, next_word

_END = r"(?!\w|[.,:/][0-9])"
_DAY = r"[0-3]?[0-9](?:st|nd|rd|th|ST|ND|RD|TH)?"
_MONTH = rf"(?i:(?a:{MONTH}))(?!\w)"
_BC = r"(?:B\.?C\.?(?:E\.?)?|BP|AH)(?!\w)"
_AD = r"(?:AD|CE|A\.D\.|C\.E\.)(?!\w)"
# A full stop after a whole name ends a sentence.
_STOP = r"(?:(?i:(?<=\b[a-z]{3})(?<!may)|(?<=sept))\.)?"

_MONTH_START = re.compile("[JFMASOND][a-zA-Z]{2}")
_MONTH_BEFORE = re.compile(rf"(?<!\w)({_MONTH}){_STOP}(,|{GAP}of)?{GAP}\Z")
_DAY_AFTER = re.compile(rf"{_DAY}(?:{_END}|(?=,[0-9]{{4}}))")
_DAY_FIRST = re.compile(rf"{_DAY}({TO}{_DAY})?(?:{GAP}(?:of{GAP})?|-)({_MONTH})")
_YEAR = re.compile(rf"([1-9][0-9]{{0,3}})(?:{GAP}({_BC})|{GAP}({_AD})|{_END})")
_TO_YEAR = re.compile(rf"{_STOP}(?:,?{GAP}|,|(?<=[A-Za-z])-(?=[0-9]{{4}}))")
_YEAR_FIRST = re.compile(r"([12][0-9]{3})([-/.])([0-9]{1,2})\2([0-9]{1,2})(?:(?=T[0-9])|(?![\w-]|[./][0-9]))")
_YEAR_LAST = re.compile(r"([0-9]{1,2})([-/.])([0-9]{1,2})\2([12][0-9]{3})(?![\w-]|[./][0-9])")
_YEAR_AND_MONTH = re.compile(rf"((?:19|20)([0-8][0-9]))-(0[1-9]|1[0-2])(?!-){_END}")
_SEASON = re.compile(rf"(1[0-9]{{3}}|20[0-9][0-9])/(?:[0-9]{{2}}){{1,2}}{_END}")
_ERA = re.compile(rf"((?:{TO}|{DASH}c\. ?)[0-9][0-9,]{{0,6}})?(?:{GAP})?(?:({_BC})|{_AD})")
_ERA_BEFORE = re.compile(rf"(?<!\w){_AD}{GAP}\Z")


def date_at(place: Place) -> FigureReading | None:
    text, start, end, before, words = place
    if words:
        name = words[-2] if words[-1] == "of" and len(words) > 1 else words[-1]
        if _ends_in_month(name) and (month := _MONTH_BEFORE.search(before)):
            if reading := _month_first(place, month):
                return reading
        elif name.endswith(("AD", "A.D.")) and (era := _ERA_BEFORE.search(before)):
            return _of_era(place, start - len(era[0]), end)
    if end - start <= 2 and (found := _DAY_FIRST.match(text, start)) and (reading := _day_first(found)):
        return reading
    if era := _ERA.match(text, end):
        # Years of other eras are left out: ISO 8601 would write 44 BC as -0043.
        if era[2] or (era[1] and end - start < 4):
            return FigureReading("date", start, era.end() if era[2] else end, None)
        return _of_era(place, start, end if era[1] else era.end())
    return _in_digits(text, start) if end - start > 4 or text[end : end + 1] == "-" else None


def _ends_in_month(word: str) -> bool:
    """A quick test, which spares most words the regular expression."""
    return word[:3].lower() in MONTHS or (not word.isalpha() and bool(_MONTH_START.search(word)))


def _of_era(place: Place, start: int, end: int) -> FigureReading:
    digits = place.text[place.start : place.end]
    is_year = digits.isdecimal() and len(digits) <= 4 and digits[0] != "0"
    return FigureReading("date", start, end, digits.zfill(4) if is_year else None)


def _month_first(place: Place, month: re.Match[str]) -> FigureReading | None:
    text, start = place.text, place.start - len(month[0])
    if not month[2] and (day := _DAY_AFTER.match(text, place.start)):
        word = next_word(text, day.end())
        if word in UNITS or (is_plural(word) and place.words[-2:-1] in (["in"], ["In"])):
            return None
        return _with_year(text, start, day.end(), month[1], day[0])
    year = _year_at(text, place.start)
    if not year or month[1].islower():
        return None
    normal = None if year[2] else iso_date(int(year[1]), MONTHS[month[1][:3].lower()], None)
    return FigureReading("date", start, year.end(), normal)


def _day_first(found: re.Match[str]) -> FigureReading | None:
    reading = _with_year(found.string, found.start(), found.end(), found[2], found[0])
    # In "18–20 March" the first day has no month of its own.
    return FigureReading("date", found.start(), found.start(1), None) if reading and found[1] else reading


def _with_year(text: str, start: int, end: int, month: str, day: str) -> FigureReading | None:
    gap = _TO_YEAR.match(text, end)
    year = _year_at(text, gap.end()) if gap else None
    if not year and month.islower():  # As in "5 may be enough".
        return None
    number = int(day[:2] if day[:2].isdecimal() else day[0])
    normal = iso_date(int(year[1]) if year else None, MONTHS[month[:3].lower()], number)
    return FigureReading("date", start, year.end() if year else end, None if year and year[2] else normal)


def _year_at(text: str, start: int) -> re.Match[str] | None:
    year = _YEAR.match(text, start)
    if not year or year[2] or year[3]:
        return year
    number = int(year[1])
    return year if 100 <= number < 2200 and not is_counting(number, next_word(text, year.end())) else None


def _in_digits(text: str, start: int) -> FigureReading | None:
    if found := _YEAR_FIRST.match(text, start):
        return FigureReading(
            "date", start, found.end(), iso_date(int(found[1]), int(found[3]), int(found[4]))
        )
    if found := _YEAR_LAST.match(text, start):
        year, one, other = int(found[4]), int(found[1]), int(found[3])
        dates = {iso_date(year, one, other), iso_date(year, other, one)} - {None}
        return FigureReading("date", start, found.end(), dates.pop() if len(dates) == 1 else None)
    # 2015-03 is a month, but 2010-11 may be two years.
    if (found := _YEAR_AND_MONTH.match(text, start)) and found[3] <= found[2]:
        return FigureReading("date", start, found.end(), found[0])
    if found := _SEASON.match(text, start):
        return FigureReading("date", start, found.end(1), found[1])
    return None
