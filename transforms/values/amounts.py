"""Words that multiply an amount, such as million, and an amount's normal form."""

import re
from collections.abc import Collection
from decimal import Decimal

_WORDS = {
    "hundred": 2, "thousand": 3, "lakh": 5, "lakhs": 5, "million": 6, "millions": 6, "crore": 7, "crores": 7,
    "billion": 9, "billions": 9, "milliard": 9, "trillion": 12, "quadrillion": 15,
    "mln": 6, "bn": 9, "bln": 9, "trn": 12,
}  # fmt: skip
# Without a currency these are metres, kelvins and the like.
_OF_MONEY = {
    "k": 3,
    "m": 6,
    "mm": 6,
    "mn": 6,
    "mil": 6,
    "mio": 6,
    "cr": 7,
    "b": 9,
    "bil": 9,
    "t": 12,
    "tn": 12,
}
_POWERS = _WORDS | _OF_MONEY


def _one_of(words: Collection[str]) -> str:
    # The look-ahead turns most other words away at their first letter, which is far quicker.
    initials = "".join(sorted({word[0] for word in words}))
    return rf"(?ai:(?=[{initials}])(?:{'|'.join(words)}))(?!\w)"


_WORD = _one_of(_WORDS)
SCALE = rf"{_WORD}(?: {_WORD})?"
MONEY_SCALE = _one_of(_OF_MONEY)


def scaled(amount: Decimal, scale: str) -> Decimal:
    """`scale` is what SCALE or MONEY_SCALE matched, with any space or hyphen before it."""
    return amount.scaleb(sum(_POWERS[word] for word in re.findall("[a-z]+", scale.lower())))


def plain(amount: Decimal) -> str:
    return f"{amount.normalize():f}"
