"""Words of other languages that multiply an amount, such as Mio. and 万, from Unicode's locale data."""

import re
from collections import defaultdict
from functools import cache

from transforms.language.words import commonness

_LANGUAGES = "ar cs da de es fa fi fr hi hu id it ja ko nb nl pl pt ro ru sv tr uk zh zh_Hant".split()  # noqa: SIM905
_ENGLISH = 3.5
_WORD = re.compile(r" ?([万萬億亿兆만억]|[^\W\d_]{3,12}\b)(?:\.(?= ?[^\w\s]| [A-Z]{3}\b|$))?")


@cache
def _powers() -> dict[str, int | None]:
    from babel import Locale

    found: dict[str, set[int]] = defaultdict(set)
    for language in _LANGUAGES:
        for by_plural in Locale(language).compact_decimal_formats.values():
            for size, form in (pair for sizes in by_plural.values() for pair in sizes.items()):
                if word := re.fullmatch(r"(0+)\s?([^\W\d_]+)\W*", form.pattern):
                    found[word[2].lower()].add(len(size) - len(word[1]))
    return {word: min(powers) if len(powers) == 1 else None for word, powers in found.items()}


def magnitude_at(text: str, at: int) -> tuple[int, int | None] | None:
    """The end of such a word here, and its power of ten. That is None where languages disagree."""
    found = _WORD.match(text, at)
    if not found or (word := found[1].lower()) not in _powers():
        return None
    # A "$20 bill" is no amount in Norwegian.
    is_english = _powers()[word] and word.isascii() and commonness(word) >= _ENGLISH
    return None if is_english else (found.end(), _powers()[word])
