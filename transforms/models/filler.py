"""The masked language model, which fills blanks as in "Several _ such as X", in place of a web search."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import orjson
from scipy import sparse

from transforms.models.encoder import MAX_TOKENS, Floats, Integers, batches, load_encoder
from transforms.storage import files

VOCABULARY = "vocabulary.json"
WORD_VECTORS = "word-vectors.npy"
BROADER_WORDS = "broader-words.npz"


@dataclass(frozen=True)
class Vocabulary:
    """The whole words among the model's tokens."""

    words: list[str]
    """In lower case."""
    tokens: list[int]
    capitalised_tokens: list[int]
    ordinary: frozenset[str]
    """The words that are seldom names, such as "river" but not "london"."""
    verbs: frozenset[str]
    """The verbs and adverbs that are seldom nouns."""
    gradable: frozenset[str]
    """The adjectives that "very" can stand before: "severe" but not "renal"."""


@cache
def load_vocabulary(filler: str) -> Vocabulary:
    stored = orjson.loads((files.local_folder(filler) / VOCABULARY).read_bytes())
    return Vocabulary(**stored | {key: frozenset(stored[key]) for key in ("ordinary", "verbs", "gradable")})


def load_word_vectors(filler: str) -> Floats:
    """The embedder's, for each word of the vocabulary."""
    vectors: Floats = np.load(files.local_folder(filler) / WORD_VECTORS).astype(np.float32)
    return vectors


def load_broader_words(filler: str) -> sparse.csr_array:
    """For each plural of the vocabulary, the chance that each word fills "<plural> and other _"."""
    return sparse.load_npz(files.local_folder(filler) / BROADER_WORDS)


def fill_blanks(texts: Sequence[Sequence[str]], filler: str) -> Iterator[tuple[int, Floats, Floats]]:
    """Takes each text as its pieces, with a blank between every two. All have as many.

    Gives its number, every token's score for each blank, and its vectors.
    """
    encoder = load_encoder(filler)
    special = encoder.tokenizer.get_added_tokens_decoder()
    blank = next(number for number, token in special.items() if token.content == "<mask>")

    def joined(pieces: Sequence[str]) -> list[int]:
        first, *later = (encoder.tokenizer.encode(piece).ids for piece in pieces)
        room = MAX_TOKENS // 2 // len(later) - 2
        inner = (id_ for ids in later for id_ in (blank, *ids[1:-1][:room]))
        return [*first[:-1][: MAX_TOKENS // 2], *inner, first[-1]]

    for numbers, ids in batches(list(map(joined, texts))):
        blanks: Integers = np.argwhere(ids == blank)
        scores, vectors = encoder.run(ids=ids, blanks=blanks)
        yield from zip(numbers, scores.reshape(len(numbers), -1, scores.shape[1]), vectors, strict=True)
