"""The price, the number or the bare year that some digits in prose are."""

import re
import unicodedata
from decimal import Decimal

from transforms.values.amounts import MONEY_SCALE, SCALE, plain, scaled
from transforms.values.currency_words import currency_words
from transforms.values.places import DASH, GAP, TO, FigureReading, Place
from transforms.values.years import (
    UNITS,
    follows_time_word,
    is_like_year,
    is_plural,
    kind_of_four_digits,
    next_word,
)

_MAX_DIGITS = 24
_ENGLISH = re.compile(
    r"(?:0|[1-9][0-9]*|[1-9][0-9]{0,2}(?:[,'’\xa0\u202f\u2009][0-9]{3})+|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3})?"
    r"(?:\.[0-9]+)?"
)
_NO_GROUPS = str.maketrans("", "", ",'’\xa0\u202f\u2009")
_SCALE = re.compile(rf"(?:{GAP}|-)?{SCALE.replace(' ', GAP)}|((?: (?!.-))?{MONEY_SCALE}(?!\.\w|[&'’]))")
# The digits go on as a code, a fraction, a power, a time, or groups that may be separate numbers.
_GOES_ON = re.compile(
    r"(?:-[0-9]++){2,}+|-0[0-9]{2,}+| [0-9]{1,2}[/⁄][0-9]++|[⁄^][-−]?[0-9]++| ?[¼-¾⅐-⅞]|[eE][-+−]?[0-9]++"
    r"| ?[×x] ?10[-−^0-9]*+|(?<![0-9]{4})(?: [0-9]{3}(?![0-9]))++(?:[.,][0-9]++)?| ?[ap]\.?m\b"
)
_RANGE = re.compile(rf"{TO}(?:[A-Z]{{0,3}}[^\w\s]|[A-Z]{{3}} ?)?([0-9][0-9,]{{0,15}}(?:\.[0-9]{{1,6}})?)")
_JOINS = re.compile(TO)
_DASH = re.compile(DASH)
_SIGN = re.compile(r"(?<![^\W\d])((?:[A-Z]{2,3} (?=\$)|U\.S\. ?|[A-Za-z]{1,4})?[^\w\s]?) ?\Z")
_WORD = re.compile(rf"(?:{GAP}|-)?([^\W\d]++(?:\.[A-Z]\.)?|[^\w\s])")
_PART_OF_YEAR = re.compile(r"\b(?:mid|pre|post|early|late|c\.|ca\.)-?\Z", re.IGNORECASE)
_LONGEST_NAME = 4


def price_at(place: Place) -> FigureReading | None:
    """A price whose currency comes first."""
    if not place.words:
        return None
    currencies, word = currency_words(), place.words[-1]
    if len(word) > 1 and place.before[-1] == "." and unicodedata.category(word[-2]) == "Sc":  # As in $.75.
        return price_at(Place(place.text, place.start - 1, place.end, place.before[:-1], [word[:-1]]))
    has_symbol = unicodedata.category(word[-1]) == "Sc"
    if not has_symbol and word.lstrip("(") not in currencies.signs:
        return None
    sign = _SIGN.search(place.before)
    if not sign or not sign[1]:
        return None
    printed, start = sign[1].replace(" ", ""), place.start - len(sign[0])
    # As in USD$5.
    unit = currencies.signs.get(printed) or (printed[:3] if printed[:3] in currencies.sure_signs else None)
    if not unit and sign[1].endswith(" $"):  # The capitals were a word, as in "an IPO $5 higher".
        unit, start = "USD", start + sign[1].index("$")
    text, digits = place.text, place.text[place.start : place.end]
    scale = _SCALE.match(text, place.end)
    if not has_symbol and printed not in currencies.sure_signs and not scale and "," not in digits:
        return None
    end = scale.end() if scale else place.end
    # As in "$5 million Canadian dollars".
    named = _currency_after(text, end, bool(scale))
    if named and text[end] != "-" and not text[named[1] : named[1] + 2].lstrip()[:1].isdigit():
        if printed in ("$", "£", "¥", "Rs", "Rs.") and (printed == "$" or named[0] != "USD"):
            unit, end = named
        elif named[0] == unit or printed[-1] == "$":
            end = named[1]
    if not unit or (not scale and text[place.end : place.end + 1].isalpha() and end == place.end):
        return FigureReading("price", start, end, None)
    return _amount(place, "price", start, end, scale, unit)


def amount_at(place: Place, previous: FigureReading | None, years: bool) -> FigureReading:
    """Any other digits. Without `years`, none are taken for a year."""
    text, start, end, before, _ = place
    digits = text[start:end]
    may_be_year = years and is_like_year(digits)
    if is_in_word(place) and not (may_be_year and _PART_OF_YEAR.search(before)):
        return FigureReading("", start, end, None)
    scale, named = None, None
    # Not so in "in 2010 dollars" or "in 1998 millions fled".
    if text[end : end + 1] not in ".,;:)" and not (may_be_year and follows_time_word(place)):
        scale = _SCALE.match(text, end)
        named = _currency_after(text, scale.end() if scale else end, bool(scale))
    if named:
        return _amount(place, "price", start, named[1], scale, named[0])
    if scale and scale[1]:
        scale = None
    if not scale and text[end : end + 1].isalnum():
        word = next_word(text, end)
        if word not in UNITS or word == "m":  # As in 1990s, 3rd, or 5m, which may be five million.
            goes_on = _GOES_ON.match(text, end)
            return FigureReading("", start, goes_on.end() if goes_on else end, None)
    if previous and start - previous.end <= 5 and _ends_range(place, previous, bool(scale)):
        return FigureReading("", start, end, None)
    if not scale and may_be_year and not _GOES_ON.match(text, end):
        kind = kind_of_four_digits(place, int(digits))
        if kind != "number":
            return FigureReading("date", start, end, digits if kind else None)
    elif not scale and years and len(digits) == 3 and follows_time_word(place) and digits.isdecimal():
        word = next_word(text, end)
        if word not in UNITS and not is_plural(word):  # "In 476" is a year more often than not.
            return FigureReading("date", start, end, None)
    return _amount(place, "number", start, scale.end() if scale else end, scale, None)


def is_in_word(place: Place) -> bool:
    """Whether the digits end a name, such as A380 or COVID-19."""
    last = place.text[max(place.start - 2, 0) : place.start]
    if last[-1:] in ("-", ".", "/", "‑"):
        return len(last) == 2 and last[0].isalpha()
    return last[-1:].isalnum() or last[-1:] in ("_", "#", "^")


def _ends_range(place: Place, previous: FigureReading, has_scale: bool) -> bool:
    """Whether the digits lean on the value before them, as in $10–15 or 1731–35."""
    text, start, end = place[:3]
    if previous.kind == "price":
        return bool((_JOINS if has_scale else _DASH).fullmatch(text, previous.end, start))
    return previous.kind == "date" and end - start < 4 and bool(_DASH.fullmatch(text, previous.end, start))


def _amount(
    place: Place, kind: str, start: int, end: int, scale: re.Match[str] | None, unit: str | None
) -> FigureReading:
    text, digits = place.text, place.text[place.start : place.end]
    if goes_on := _GOES_ON.match(text, place.end):
        return FigureReading(kind, start, goes_on.end(), None)
    if start == place.start and _stands_apart(text, start, "."):
        start, digits = start - 1, f".{digits}"
    if len(digits) > _MAX_DIGITS or not _ENGLISH.fullmatch(digits):
        return FigureReading(kind, start, end, None)
    amount = Decimal(digits.translate(_NO_GROUPS))
    if scale:
        amount = scaled(amount, scale[0])
    elif end == place.end and _begins_range(text, end, amount, kind):
        return FigureReading(kind, start, end, None)
    if _stands_apart(text, start, "-−"):
        start, amount = start - 1, -amount
    return FigureReading(kind, start, end, plain(amount), unit)


def _stands_apart(text: str, start: int, marks: str) -> bool:
    """Whether one of `marks` is at the start of this word, and not between two values."""
    if not start or text[start - 1] not in marks:
        return False
    lead = text[max(start - 3, 0) : start - 1]
    return not lead or lead[-1] in "([=" or (lead[-1].isspace() and not lead[0].isdigit())


def _begins_range(text: str, end: int, amount: Decimal, kind: str) -> bool:
    """Whether the scale or currency of the other end may be this one's too, as in "2 to 3 million"."""
    other = _RANGE.match(text, end)
    if not other:
        return False
    scale, ratio = _SCALE.match(text, other.end()), Decimal(other[1].replace(",", ""))
    if scale and (kind == "price" or not scale[1]):
        # A fall, as in "from 5 to 3 million", is told from "from 500 to 3 million" by its size.
        return amount < 10 * ratio
    return kind == "number" and bool(
        _currency_after(text, scale.end() if scale else other.end(), bool(scale))
    )


def _currency_after(text: str, end: int, is_large: bool) -> tuple[str, int] | None:
    """The unit that is named at `end`, and where its name ends."""
    word, currencies = _WORD.match(text, end), currency_words()
    if not word:
        return None
    if word[1] in currencies.signs:
        # A sign before another number is that number's.
        is_next = text[word.end() : word.end() + 2].lstrip("$ ")[:1].isdigit()
        is_sure = is_large or word[1] in currencies.sure_signs
        return (currencies.signs[word[1]], word.end()) if is_sure and not is_next else None
    if word[1] == "won":
        return ("KRW", word.end()) if is_large else None
    name, longest = word[1].lower(), None
    if name not in currencies.first_words:
        return None
    for _ in range(_LONGEST_NAME):
        # A capital makes a name of it, as in "the 2016 Euro".
        if name in currencies.names and (is_large or word[1].islower() or " " in name):
            longest = currencies.names[name], word.end()
        if not (word := _WORD.match(text, word.end())):
            break
        name = f"{name} {word[1].lower()}"
    return longest
