"""Prices and numbers as web pages of any country set them. Every repeat here is bounded."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from decimal import Decimal

from price_parser import Price

from transforms.values.amounts import MONEY_SCALE, SCALE, scaled
from transforms.values.currencies import ANY_SIGN, SIGN, THREE_DECIMALS
from transforms.values.magnitudes import magnitude_at

_SIGN_BEFORE = re.compile(rf"(?:(?<![A-Za-zА-я])(?![,.:])(?:{SIGN})|[$€£])\.?\s?$")
_SIGN_AFTER = re.compile(rf"(?:[.,][-–—]{{1,2}})?\s?(?:{SIGN})(?![A-Za-zА-я])(?<![-–](?=\d))")

_WHOLE = r"(?:\d{1,3}(?:(?:[.,]\d{2})?[.,'’ \xa0\u202f]\d{3}){1,4}(?!\d)|\d{1,12})"
_AMOUNT = re.compile(rf"(?<!\d){_WHOLE}(?:[.,]\d{{1,6}}| ?[.,] ?(\d\d))?(?!\d)")
_CENTS = re.compile(r"(?: ?€ ?| )(\d\d)(?![\d%.,])")
_STACKED_CENTS = re.compile(r"\n[.,]?\d\d$", re.MULTILINE)
_SPLIT = re.compile(
    rf"(\D{{0,20}}?)({_WHOLE}|(?<![^\W\d])(?=[.,]\d))(?: ?([.,€]|(?<= )) ?(\d{{1,6}}))?(\D.{{0,30}})?"
)
NUMBER = re.compile(
    r"(?<![\w.,])[-−]?(?:\d{1,3}(?:[.,]\d{3}){1,4}(?!\d)|\d{1,15})(?:[.,]\d{1,6})?(?!\d)"
    rf"(?:[ -]?{SCALE})?"
)
_SCALE = re.compile(rf"[ -]?{SCALE}")
# After a space, a shop's M is a size. But no shop's price has one decimal.
_PRICE_SCALE = re.compile(rf"[ -]?{SCALE}|(?:(?<=\.\d) )?{MONEY_SCALE}| (?:mn|tn|bil|cr)\b")
UNREAD_SCALE = r"[kKMB]\b|[eE][-+]?\d"
"""After a number that is no price, these may be a scale or a unit."""
FRACTION = r"(?:\d{1,4} ?)?[¼-¾⅐-⅞]|(?:\d{1,4}[ -])?\d\d? ?[/⁄] ?(?:16|32|[2348])(?![\d/])"
_FRACTION = re.compile(rf"(\D{{0,20}}?)({FRACTION})(\D*)")
_MINUS = "-−"
_OTHER_DIGITS = re.compile(r"[^\D0-9]|[٫٬]")


def ascii_digits(text: str) -> str:
    """With Persian, Arabic, Indian and full-width digits as 0 to 9. Offsets stay as they were."""
    if text.isascii():
        return text
    return _OTHER_DIGITS.sub(lambda found: {"٫": ".", "٬": ","}.get(found[0]) or str(int(found[0])), text)


def find_prices(text: str, after_tag: Callable[[int], bool]) -> Iterator[tuple[int, int]]:
    """Amounts with a currency. Cents may be set apart by a tag, as when they are raised."""
    taken = 0
    for amount in _AMOUNT.finditer(text):
        start, end = amount.span()
        if start < taken:
            continue
        if text[start - 1 : start] in (".", ",") and len(amount[0]) == 2 and _opens_amount(text, start - 1):
            start -= 1
        elif amount[1] and amount[0][-3] == " " and text[end - 4] == "." and _ends_piece(text, end):
            pass  # As in "$64. 50".
        elif amount[1] and amount[0][-3] == " " and not after_tag(end - 2):
            end = start + len(amount[0][:-2].rstrip(" .,"))
        elif not re.search(r"[.,] ?\d\d?$", amount[0]) and (cents := _CENTS.match(text, end)):
            end = cents.end() if after_tag(cents.start(1)) or _are_cents(text, cents) else end
        end = _with_stacked_cents(text, start, end)
        # A capital after a tag begins something else, such as the next product's name.
        if (scale := _PRICE_SCALE.match(text, end)) and not (scale[0][1:2].isupper() and after_tag(end + 1)):
            end = scale.end()
        elif (other := magnitude_at(text, end)) and not after_tag(end + 1):
            end = other[0]
        start -= _has_minus(text, start, after_sign=True)
        before = _SIGN_BEFORE.search(text, max(start - 7, taken), start)
        after = _SIGN_AFTER.match(text, end)
        if before and ("\n" not in before[0] or text[before.start() - 1 : before.start()] in "\n"):
            start = before.start() - _has_minus(text, before.start(), after_sign=False)
        elif after and not (after[0][0].isspace() and text[after.end() : after.end() + 1].isdigit()):
            end = after.end()
        elif "€" not in text[start:end]:
            continue
        taken = end
        yield start, end


def _opens_amount(text: str, at: int) -> bool:
    """Whether a decimal mark here has no digits or word before it, as in ",75 €" and "$.75"."""
    return not at or text[at - 1] in "\n$€£" or (text[at - 1] == " " and not text[at - 2 : at - 1].isdigit())


def _ends_piece(text: str, at: int) -> bool:
    return text[at : at + 1] in "\n"


def _are_cents(text: str, cents: re.Match[str]) -> bool:
    """As in "18€49", and "18€ 49" with nothing after it."""
    return cents[0][:-2] == "€" or ("€" in cents[0] and _ends_piece(text, cents.end()))


def _has_minus(text: str, at: int, *, after_sign: bool) -> bool:
    """A dash between two amounts, or one that ends a word, is none."""
    if not at or text[at - 1] not in _MINUS:
        return False
    lead = text[max(at - 8, 0) : at - 1]
    if after_sign and (sign := _SIGN_BEFORE.search(lead)):
        lead = lead[: sign.start()]
    return not re.search(r"[^\s(:]\Z|\d ?\Z|[€$£] \Z", lead)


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
    if not is_price and (fraction := _FRACTION.fullmatch(text)):
        return _signed(fraction[1], _fraction(fraction[2]), fraction[3].strip())
    parts = _split_amount(text)
    if parts is None or (is_price and parts[2].lstrip().startswith("%")):
        return None
    before, digits, after = parts
    if re.search(r"\d[.,]\d{3}[.,]\d{3}$", digits) and digits[-4] != digits[-8]:
        separator = digits[-4]
    if re.fullmatch(r"0[.,]\d+", digits) or re.search(r"\d[.,](\d{1,2}|\d{4,})$", digits):
        separator = "," if digits.rfind(",") > digits.rfind(".") else "."
    at = len(text) - len(after)
    scale = (_PRICE_SCALE if is_price else _SCALE).match(text, at)
    other = None if scale else magnitude_at(text, at)
    if (other and other[1] is None) or (not scale and re.match(UNREAD_SCALE, after)):
        return None
    if THREE_DECIMALS.search(text) or (scale and digits.count(".") == 1):
        separator = separator or "."
    amount = Price.fromstring(digits, decimal_separator=separator).amount
    if amount is None:
        return None
    if scale:
        amount, after = scaled(amount, scale[0]), text[scale.end() :]
    elif other:
        amount, after = amount.scaleb(other[1] or 0), text[other[0] :]
    return _signed(before, amount, after.strip())


def _signed(before: str, amount: Decimal, after: str) -> tuple[str, Decimal, str]:
    """The minus touches the digits or their currency."""
    sign = _SIGN_BEFORE.search(before.rstrip())
    lead = before.rstrip()[: sign.start()] if sign else before
    is_negative = lead.endswith(tuple(_MINUS)) and not lead[-2:-1].isalpha()
    return before.strip(), -amount if is_negative and amount else amount, after


def _fraction(text: str) -> Decimal:
    numbers = [
        int(digits)
        for digits in re.findall("[0-9]+", unicodedata.normalize("NFKD", re.sub("(?=[¼-¾⅐-⅞])", " ", text)))
    ]
    return sum(numbers[:-2]) + round(Decimal(numbers[-2]) / numbers[-1], 6)


def _split_amount(text: str) -> tuple[str, str, str] | None:
    parts = _SPLIT.fullmatch(text)
    if not parts or re.search(r"\d\d|\s\d|^[-–eE:]\d", parts[5] or ""):
        return None
    before, whole, point, fraction, after = (part or "" for part in parts.groups())
    digits = re.sub(r"[\s'’]", "", whole or "0")
    if fraction:
        digits += ("," if point == "," or (point != "." and "." in digits) else ".") + fraction
    return before, digits, "€" if point == "€" else after
