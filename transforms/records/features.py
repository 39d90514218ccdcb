"""What the CRF sees of each token. A change here needs a new MODEL_FORMAT."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from transforms.records.attributes import ValueCandidate
from transforms.records.page import LINE, Span
from transforms.records.view import PageView
from transforms.records.vocabulary import PatternVocabulary, frequency

_SEQUENCE_TOKENS = 150
_HINT_WORD = re.compile(r"[A-Z]?[a-z]{3,12}")
_REPEATS = re.compile(r"(.)\1+")


def sequences(view: PageView) -> Iterator[Span]:
    """The page in stretches that end with a line where they can, so that memory stays small."""
    start, gaps = 0, view.page.gaps
    for end in range(1, len(gaps)):
        size = end - start
        if (
            (size >= _SEQUENCE_TOKENS and gaps[end] & LINE)
            or size >= 4 * _SEQUENCE_TOKENS
            or end == len(gaps) - 1
        ):
            yield start, end
            start = end


@lru_cache(maxsize=100_000)
def _word(token: str) -> tuple[str, str, tuple[str, ...]]:
    """A token's spelling and shape, which its neighbours see too, and what only it sees."""
    if token.isdecimal():
        shape = f"d{min(len(token), 7)}"
        return shape if len(token) > 2 else token, shape, ()
    word = token.casefold()[:30].encode(errors="replace").decode().replace("\0", "?")
    if not token[0].isalpha():
        return word, word, ()
    case = _REPEATS.sub(r"\1\1", "".join("X" if letter.isupper() else "x" for letter in token[:30]))
    use = int(frequency(token))
    return (
        word,
        case,
        (f"end={word[-3:]}", f"use={use}", f"use={use}{case[:2]}", f"size={min(len(token), 5)}"),
    )


class Features:
    def __init__(
        self, view: PageView, vocabulary: PatternVocabulary, likely: Iterable[ValueCandidate]
    ) -> None:
        """`likely` is what the ontology finds by its written figures, for the CRF to confirm or correct."""
        self._view, page = view, view.page
        self._words = [_word(token) for token in page.tokens]
        lists = [
            (bit, f"@{name}{part}")
            for name, bits in vocabulary.used_lists.items()
            for bit, part in ((bits.alone, ""), (bits.begin, "<"), (bits.middle | bits.end, ">"))
        ]
        listed = {mask: [name for bit, name in lists if mask & bit] for mask in set(view.symbols.masks)}
        self._marks = [listed[mask] for mask in view.symbols.masks]
        found = [((c.start, c.end), c.attribute.label + "!" * (c.log_odds > 3)) for c in likely]
        for (start, end), name in (*found, *view.entities.items()):
            for position in range(start, end):
                self._marks[position] = [*self._marks[position], name + ("<" if position == start else ">")]
        self._lines: list[tuple[str, ...]] = []
        before = ""
        for start, end in page.pieces(LINE):
            opening = self._words[start][0] if page.tokens else ""
            line = (f"line={opening}", f"above={before}", f"long={(end - start).bit_length()}")
            self._lines += [line] * (end - start)
            before = opening
        self._elements: dict[int, list[str]] = {}

    def of(self, start: int, end: int) -> list[list[str]]:
        return [self._token(position) for position in range(start, end)]

    def _token(self, position: int) -> list[str]:
        page, words = self._view.page, self._words
        word, shape, own = words[position]
        before, after = page.gaps[position], page.gaps[position + 1]
        features = [f"w={word}", f"s={shape}", f"<{before}", f">{after}", f"{before}{shape}{after}", *own]
        features += (*self._marks[position], *self._lines[position], *self._element(page.owners[position]))
        for offset in (-3, -2, -1, 1, 2):
            if 0 <= (at := position + offset) < len(words):
                features.append(f"{offset}w={words[at][0]}")
                if offset > -3:
                    features.append(f"{offset}s={words[at][1]}")
                    features += [f"{offset}{mark}" for mark in self._marks[at]]
                if offset in (-1, 1):
                    features.append(f"{offset}ss={words[at][1]} {before if offset < 0 else after} {shape}")
        return features

    def _element(self, element: int) -> list[str]:
        if element not in self._elements:
            page, hint = self._view.page, self._view.layout.hint
            chain = list(page.ancestors(element, 3))
            names = {word.lower() for each in chain[:2] for word in _HINT_WORD.findall(hint(each))[:4]}
            tags = [f"tag{level}={page.tags[each]}" for level, each in enumerate(chain)]
            self._elements[element] = [*tags, *(f"hint={name}" for name in sorted(names))]
        return self._elements[element]
