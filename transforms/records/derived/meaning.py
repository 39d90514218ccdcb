"""How near two wordings are: by their words, and by the pretrained sentence encoder."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache

import numpy as np

from transforms.language.words import FUNCTION_WORDS
from transforms.models.encoder import Floats, embed

Words = tuple[str, ...]

_WORD = re.compile(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+s?(?![^\W\d_A-Z])|\d+")
_CACHED_VECTORS = 30_000
_CHARACTERS_READ = 120


@lru_cache(maxsize=50_000)
def words_of(text: str) -> Words:
    """In lower case. datePosted, date_posted and "Date posted:" are the same two."""
    return tuple(word.lower() for word in _WORD.findall(text.replace("(s)", "")))


@lru_cache(maxsize=50_000)
def stems_of(text: str) -> Words:
    """Without function words and endings."""
    words = words_of(text)
    kept = [word for word in words if word not in FUNCTION_WORDS] or words
    return tuple(re.sub(r"(?<=..[^s])(?:ies|es|s|e|y|ed|ing)$|(?<=..ss)es$", "", word) for word in kept)


def abbreviates(short: str, words: Words) -> bool:
    """As "wt" does weight, "addr" address, and "dob" date of birth."""
    if len(words) > 1:
        return short == "".join(word[0] for word in words) and len(short) > 2
    letters = iter(word := "".join(words))
    if not 2 <= len(short) <= min(len(word) - 2, 4) or short[0] != word[0] or short in FUNCTION_WORDS:
        return False
    is_skeleton = not set(short[1:]) & set("aeiou") and all(letter in letters for letter in short)
    # Two letters of a long word fit too much: "wt" and "bd" do, but "st" is not "specialty".
    consonants = re.sub("(?<=.)[aeiou]", "", word.removesuffix("s"))
    is_skeleton = is_skeleton and (len(short) > 2 or short[1] in (consonants[1:2], consonants[-1]))
    return is_skeleton or word.startswith(short)


def ramp(value: float, low: float, high: float) -> float:
    """From 0 at `low` to 1 at `high`. It is rounded, so that the last bits of a product decide nothing."""
    return round(min(max((value - low) / (high - low), 0.0), 1.0), 2)


class TextVectors:
    """Vectors of short texts. What all words share is taken off, so unrelated ones have a product near 0."""

    def __init__(self, embedder: str) -> None:
        from wordfreq import top_n_list

        self._embedder = embedder
        self._centre = embed(top_n_list("en", 1_700)[200::10], embedder).mean(axis=0)
        self._known: dict[str, Floats] = {}

    def vectors(self, texts: Iterable[str]) -> Floats:
        wanted = [text[:_CHARACTERS_READ].encode(errors="replace").decode() for text in texts]
        if len(self._known) > _CACHED_VECTORS:
            self._known.clear()
        if fresh := [text for text in dict.fromkeys(wanted) if text not in self._known]:
            self._known.update(zip(fresh, unit(embed(fresh, self._embedder) - self._centre), strict=True))
        return np.array([self._known[text] for text in wanted], np.float32).reshape(-1, len(self._centre))

    def centroid(self, texts: Sequence[str]) -> Floats:
        return unit(self.vectors(texts).mean(axis=0))


def apart(vectors: Floats, topic: Floats) -> Floats:
    """Without what they have of a topic, since all words of one topic are near each other."""
    return unit(vectors - np.maximum(vectors @ topic, 0)[..., None] * topic)


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-3)
    return scaled


@cache
def load_meaning(embedder: str) -> TextVectors:
    return TextVectors(embedder)
