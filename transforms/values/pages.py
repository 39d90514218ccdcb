"""Dates, prices and numbers as web pages of any country set them. Every repeat here is bounded."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime
from decimal import Decimal

from dateutil import parser as dates
from price_parser import Price

from transforms.values.amounts import MONEY_SCALE, SCALE, scaled
from transforms.values.currencies import ANY_SIGN, SIGN, THREE_DECIMALS
from transforms.values.dates import DAY, MONTH, iso_date

_SIGN_BEFORE = re.compile(rf"(?:(?<![A-Za-zА-я])(?![,.:])(?:{SIGN})|[$€£])\.?\s?$")
_SIGN_AFTER = re.compile(rf"(?:[.,][-–—]{{1,2}})?\s?(?:{SIGN})(?![A-Za-zА-я])(?<![-–](?=\d))")

_WHOLE = r"(?:\d{1,3}(?:(?:[.,]\d{2})?[.,'’ \xa0\u202f]\d{3}){1,4}(?!\d)|\d{1,12})"
_AMOUNT = re.compile(rf"(?<!\d){_WHOLE}(?:[.,]\d{{1,6}}| ?[.,] ?(\d\d))?(?!\d)")
_CENTS = re.compile(r"(?: ?€ ?| )(\d\d)(?![\d%.,])")
_STACKED_CENTS = re.compile(r"\n[.,]?\d\d$", re.MULTILINE)
_SPLIT = re.compile(rf"(\D{{0,20}}?)({_WHOLE}|(?=\.\d))(?: ?([.,€]|(?<= )) ?(\d{{1,6}}))?(\D.{{0,30}})?")
NUMBER = re.compile(
    r"(?<![\w.,])[-−]?(?:\d{1,3}(?:[.,]\d{3}){1,4}(?!\d)|\d{1,15})(?:[.,]\d{1,6})?(?!\d)"
    rf"(?:[ -]?{SCALE})?"
)
_SCALE = re.compile(rf"[ -]?{SCALE}")
# After a space, a shop's M is a size.
_PRICE_SCALE = re.compile(rf"[ -]?{SCALE}|{MONEY_SCALE}| (?:mn|tn|mil|bil|mio|cr)\b")
DATE = re.compile(
    rf"\b(?:\d{{4}}-\d\d-\d\d|\d\d?[./]\d\d?[./](?:\d\d){{1,2}}|\d\d?-{MONTH}-(?:\d\d){{1,2}}"
    rf"|(?:{MONTH}\.? {DAY}|{DAY} (?:of )?{MONTH})(?:,? \d{{4}})?)\b",
    re.IGNORECASE,
)


def find_prices(text: str, after_tag: Callable[[int], bool]) -> Iterator[tuple[int, int]]:
    """Amounts with a currency. Cents may be set apart by a tag, as when they are raised."""
    taken = 0
    for amount in _AMOUNT.finditer(text):
        start, end = amount.span()
        if start < taken:
            continue
        if amount[1] and amount[0][-3] == " " and not after_tag(end - 2):
            end = start + len(amount[0][:-2].rstrip(" .,"))
        elif not re.search(r"[.,] ?\d\d?$", amount[0]) and (cents := _CENTS.match(text, end)):
            end = cents.end() if after_tag(cents.start(1)) or cents[0][:-2] == "€" else end
        end = _with_stacked_cents(text, start, end)
        # A capital after a tag begins something else, such as the next product's name.
        if (scale := _PRICE_SCALE.match(text, end)) and not (scale[0][1:2].isupper() and after_tag(end + 1)):
            end = scale.end()
        before = _SIGN_BEFORE.search(text, max(start - 7, taken), start)
        after = _SIGN_AFTER.match(text, end)
        if before and ("\n" not in before[0] or text[before.start() - 1 : before.start()] in "\n"):
            start = before.start()
        elif after and not (after[0][0].isspace() and text[after.end() : after.end() + 1].isdigit()):
            end = after.end()
        elif "€" not in text[start:end]:
            continue
        taken = end
        yield start, end


def _with_stacked_cents(text: str, start: int, end: int) -> int:
    """The currency, the whole units and the cents may each be a block of their own."""
    cents = _STACKED_CENTS.match(text, end)
    if not cents or text[start - 1 : start] not in "\n" or re.search(r"[.,]\d\d?$", text[start:end]):
        return end
    above = text[max(start - 7, 0) : start].split("\n")[-2:-1]
    below = text[cents.end() : cents.end() + 7].split("\n")[1:2]
    return cents.end() if any(map(ANY_SIGN.fullmatch, above + below)) else end


def read_amount(text: str, separator: str | None, is_price: bool) -> tuple[str, Decimal, str] | None:
    """What stands before the one number in `text`, that number, and what stands after it and its scale."""
    parts = _split_amount(text)
    if parts is None:
        return None
    before, digits, after = parts
    if re.fullmatch(r"0[.,]\d+", digits) or re.search(r"\d[.,](\d{1,2}|\d{4,})$", digits):
        separator = "," if digits.rfind(",") > digits.rfind(".") else "."
    scale = (_PRICE_SCALE if is_price else _SCALE).match(after)
    if THREE_DECIMALS.search(text) or (scale and digits.count(".") == 1):
        separator = separator or "."
    amount = Price.fromstring(digits, decimal_separator=separator).amount
    if amount is None:
        return None
    if scale:
        amount, after = scaled(amount, scale[0]), after[scale.end() :]
    return before, amount, after.strip()


def _split_amount(text: str) -> tuple[str, str, str] | None:
    parts = _SPLIT.fullmatch(text)
    if not parts or re.search(r"\d\d|\s\d", parts[5] or ""):
        return None
    before, whole, point, fraction, after = (part or "" for part in parts.groups())
    digits = re.sub(r"[\s'’]", "", whole or "0")
    if fraction:
        digits += ("," if point == "," or (point != "." and "." in digits) else ".") + fraction
    return before.strip(), digits, "€" if point == "€" else after


def read_date(text: str, day_first: bool) -> str | None:
    """ISO 8601, without the parts that are not printed: two defaults show which those are."""
    day_first = day_first and not re.match(r"\d{4}", text)
    try:
        one, other = (
            dates.parse(text, default=default, dayfirst=day_first, ignoretz=True)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
        )
    except (ValueError, ArithmeticError):
        return None
    if one.month != other.month or (one.year != other.year and one.day != other.day):
        return None
    return iso_date(
        one.year if one.year == other.year else None, one.month, one.day if one.day == other.day else None
    )
