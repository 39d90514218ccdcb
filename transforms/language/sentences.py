"""Sentence boundaries, found by one regular expression since the whole corpus passes through here."""

import re
from collections.abc import Sequence

from schemas.corpus import TITLE_CLOSE, TITLE_OPEN

# Stored indexes were cut by these, so they must not change.
ABBREVIATIONS = tuple(
    """St Ste Mt Ft Dr Mr Mrs Ms Jr Sr Prof Gen Col Lt Capt Rev Sen Gov Bros No Vol vs ca cf
    approx""".split()  # noqa: SIM905
)
OFFICES = tuple("Sen Gov Rep Gen Col Lt Capt Sgt Maj Adm Cmdr Pres Amb Atty Supt".split())  # noqa: SIM905
# A capital after one of these is a label, not an initial.
_LETTERED = tuple(
    """vitamin hepatitis influenza type class grade group plan series section appendix exhibit table
    schedule category phase option block wing gate terminal platform zone size letter war""".split()  # noqa: SIM905
)
MAX_SENTENCE_CHARACTERS = 2_000
MAX_LIST_CHARACTERS = 12_000
"""How far from a keyword a sentence is followed while it is a list."""

_STEP = 200
_COMMAS_A_STEP = 4
_CLOSERS = f"\"”’'){TITLE_CLOSE}"


def _after(words: Sequence[str], then: str) -> list[str]:
    """The insides of lookbehinds, each of which must have one length."""
    lengths = sorted({len(word) for word in words})
    return [rf"\b(?:{'|'.join(word for word in words if len(word) == n)}){then}" for n in lengths]


def _boundary(abbreviations: Sequence[str], lettered: Sequence[str] = ()) -> re.Pattern[str]:
    labels = "".join(f"|(?<=(?i:{words}))" for words in _after(lettered, r" [A-Z]\."))
    whole = "".join(f"(?<!{words})" for words in _after(abbreviations, r"\."))
    # The cheapest tests come first. No abbreviation ends in four small letters, but for "approx".
    return re.compile(
        rf"[.!?\n](?:(?<=\n)|(?=[{_CLOSERS}]* [\"“{TITLE_OPEN}]?[^\Wa-z_])"
        rf"(?:(?<=[a-z]{{3}}[a-w]\.)|(?:(?<!\b[A-Z]\.){labels})(?<!\.[a-z]\.){whole})[{_CLOSERS}]* )"
    )


_INDEX_BOUNDARY = _boundary(ABBREVIATIONS)
_BOUNDARY = _boundary((*ABBREVIATIONS, *OFFICES), _LETTERED)
# From a cut, all that may be the rest of a name: up to a comma, or else to a word in lower case.
_STUMP = re.compile(r"[^,;\n]{0,80}[,;]|\S*(?: +\S*[^\Wa-z]\S*){0,16}")
_MARKS = str.maketrans("", "", TITLE_OPEN + TITLE_CLOSE)


def split_sentences(text: str) -> list[str]:
    """The sentences as the index has them, without their closing punctuation."""
    return _INDEX_BOUNDARY.split(text)


def boundary_within(text: str, start: int, end: int) -> int | None:
    """Where a sentence ends between the two, if one does."""
    found = _BOUNDARY.search(text, start, end)
    return found.start() if found else None


def sentence_around(text: str, position: int) -> tuple[int, int]:
    """The span of the sentence that has the character at `position`, cut short if it is endless."""
    reach = MAX_SENTENCE_CHARACTERS // 2
    low, high = max(0, position - reach), min(len(text), position + reach)
    start, end = _between_boundaries(text, position, low, high)
    if (start == low and low > 0) or (end == high and high < len(text)):
        low, high = _past_list(text, position, low, -1), _past_list(text, position, high, 1)
        start, end = _between_boundaries(text, position, low, high)
        if start == low and low > 0:
            start += _stump(text[start : min(position, start + _STEP)])
        if end == high and high < len(text):
            end -= _stump(text[max(position + 1, end - _STEP) : end][::-1])
    return start, end


def _between_boundaries(text: str, position: int, low: int, high: int) -> tuple[int, int]:
    start = max(text.rfind("\n", low, position) + 1, low)
    for boundary in _BOUNDARY.finditer(text, start, high):
        if boundary.end() > position:
            return start, boundary.end() - 1
        start = boundary.end()
    return start, high


def _past_list(text: str, position: int, edge: int, direction: int) -> int:
    """Moves the edge outward for as long as the text just inside it is thick with commas."""
    while 0 < edge < len(text) and abs(edge - position) < MAX_LIST_CHARACTERS:
        start, end = sorted((edge, max(0, edge - direction * _STEP)))
        if text.count(",", start, end) + text.count(";", start, end) < _COMMAS_A_STEP:
            break
        edge = min(max(0, edge + direction * _STEP), len(text))
    return edge


def _stump(inward: str) -> int:
    stump = _STUMP.match(inward)
    return stump.end() if stump else 0


def without_marks(text: str) -> str:
    return text.translate(_MARKS) if TITLE_OPEN in text or TITLE_CLOSE in text else text


def unmarked_offset(text: str, offset: int) -> int:
    """Where `offset` lies in `without_marks(text)`."""
    return offset - text.count(TITLE_OPEN, 0, offset) - text.count(TITLE_CLOSE, 0, offset)
