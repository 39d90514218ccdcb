"""A run of digits in prose, and what is made of it."""

import re
from typing import NamedTuple

GAP = r"(?:[^\S\n]{1,3}+\n?+|\n)[^\S\n]{0,8}+"
"""Between two words of a value, which may be wrapped but not split between paragraphs."""
DASH = r" ?[-–—−‑] ?"
TO = rf"(?:{DASH}|{GAP}(?:to|and|or){GAP})"
"""Between the ends of a range."""
DIGITS = re.compile(r"[0-9][0-9]*+(?:[.,:/'’][0-9]++|[\xa0\u202f\u2009][0-9]{3}(?![0-9]))*+")


class Place(NamedTuple):
    text: str
    start: int
    end: int
    before: str
    """The last few words before the digits, as far back as the previous value."""
    words: list[str]
    """The same, split at spaces."""


class FigureReading(NamedTuple):
    kind: str
    start: int
    end: int
    normal: str | None
    """None for what is left out. Its digits are still used up, so that no part is taken for a value."""
    unit: str | None = None
