"""Every noun phrase of a text, and the shorter ones inside it: "acute renal failure" and "renal failure"."""

import re
from collections.abc import Iterator
from functools import lru_cache

from transforms.chunk.tagger import tag_words
from transforms.language.words import FUNCTION_WORDS, commonness
from transforms.names.spans import OPENING, Atom, Span, opens_sentence

MODIFIED, MODIFIER, DOUBTFUL = "m", "n", "d"
"""Marks: more of the phrase stands before it; a noun follows; the tagger doubts its first or last word."""

_MAX_WORDS = 5
_WORD = re.compile(r"['’]s\b|\w+(?:(?:[-']|(?<=\d)[,.](?=\d))(?!s\b)\w+)*|\S")
_SUFFIX = re.compile(r"-(?:[a-z]{3,}ed|like|free|dependent|resistant|specific|sensitive)$")
_YEAR = re.compile(r"(?:1[5-9]|20)\d\d")
_UNIT = re.compile(r"(?:(?<=\d )|(?<=/))[bcdfghj-np-tv-xzµμ][bcdfghj-np-tv-xzL]{0,2}\b")
_RARE_WORD = 3.0
_PIECE_WORDS = 2_000
# What a word can be in a phrase: a noun, perhaps one, an adjective, a participle, a possessive, or nothing.
_NOUN, _MAYBE_NOUN, _ADJECTIVE, _PARTICIPLE, _POSSESSIVE, _NOTHING = "N", "n", "J", "P", "S", " "
_PHRASE = re.compile(r"[NnJP][NnJPS]*(?<=[Nn])")


def noun_spans(text: str, tagger: str) -> tuple[list[Atom], list[Span]]:
    """With no `tagger`, which is ten times as fast, each word's part is guessed from its spelling."""
    words = list(_words(text))
    printed = [text[start:end] for start, end in words]
    tags = _tags(printed, tagger) if tagger else list(map(_guess_tag, printed))
    parts = "".join(_part_at(text, *word, tag) for word, tag in zip(words, tags, strict=True))
    atoms: list[Atom] = []
    spans = []
    for phrase in _PHRASE.finditer(parts):
        for last in range(*phrase.span()):
            # The end of "vitamin B6" or "hepatitis E" is no name.
            is_name = printed[last].istitle() and printed[last][1:2].isalpha()
            is_name &= last > phrase.start() or tags[last].startswith("NNP")
            if parts[last] not in (_NOUN, _MAYBE_NOUN) or (
                is_name and not text.startswith("-", words[last][1])
            ):
                continue
            for first in range(max(phrase.start(), last - _MAX_WORDS + 1), last + 1):
                marks = MODIFIED * (first > phrase.start()) + MODIFIER * (last + 1 < phrase.end())
                marks += DOUBTFUL * (
                    _MAYBE_NOUN in (parts[first], parts[last]) or parts[first] == _PARTICIPLE
                )
                marks += OPENING * opens_sentence(text, words[first][0])
                if parts[first] != _POSSESSIVE:
                    spans.append(Span(words[first][0], words[last][1], len(atoms), len(atoms), marks))
        atoms.append(Atom(words[phrase.start()][0], words[phrase.end() - 1][1], ""))
    return atoms, spans


def _words(text: str) -> Iterator[tuple[int, int]]:
    """The drug of "drug-induced" is a word of its own."""
    for word in _WORD.finditer(text):
        if "-" in word[0] and (suffix := _SUFFIX.search(text, *word.span())):
            yield from ((word.start(), suffix.start()), (suffix.start() + 1, word.end()))
        else:
            yield word.span()


def _tags(words: list[str], tagger: str) -> list[str]:
    pieces = (words[start : start + _PIECE_WORDS] for start in range(0, len(words), _PIECE_WORDS))
    return [tag for tags in tag_words(pieces, tagger, batch=1) for tag in tags]


def _guess_tag(word: str) -> str:
    return "VBD" if word.endswith(("ed", "ly")) else "VBG" if word.endswith("ing") else "NN"


def _part_at(text: str, start: int, end: int, tag: str) -> str:
    if text[start - 1 : start] == "-" or (end - start < 4 and _UNIT.fullmatch(text, start, end)):
        return _NOTHING
    if text[start].isdigit() and _YEAR.fullmatch(text, start, end) and text.endswith("he ", 0, start):
        return _ADJECTIVE  # the 1997 general election
    return _part(text[start:end], "NN" if text[end : end + 1] == "-" else tag)


@lru_cache(maxsize=2**17)
def _part(word: str, tag: str) -> str:
    if word in ("'s", "’s"):
        return _POSSESSIVE
    if word.lower() in FUNCTION_WORDS or not any(map(str.isalpha, word)):
        return _NOTHING
    if tag.startswith("NN") or tag == "FW":
        return _NOUN
    # The tagger has never seen most of a field's own words.
    if tag == "VBG" or commonness(word) < _RARE_WORD:
        return _MAYBE_NOUN
    return {"JJ": _ADJECTIVE, "VBN": _PARTICIPLE}.get(tag, _NOTHING)
