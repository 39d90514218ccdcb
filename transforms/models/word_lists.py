"""What the filler knows of single words. It is asked once, when the model is fetched."""

import json
import re
from pathlib import Path

import numpy as np
from scipy import sparse, special

from transforms.language.words import commonness, singular
from transforms.models.encoder import Floats, embed, load_encoder
from transforms.models.filler import BROADER_WORDS, VOCABULARY, WORD_VECTORS, fill_blanks

_BROADER_WORDS_KEPT = 24
_RAREST_WORD = 2.0
# Tokens go from common to rare. An ordinary word may come this many times as late as with a capital.
_ORDINARY_LEAD = 4
_NOUN_BLANKS = (
    "They talked about the _ of it.",
    "It is about these _.",
    "I read about the new _.",
    "She is a well-known _.",
    "the Smith _ is",
    "the _ of the",
)
_VERB_BLANKS = (
    "Last year, he _ it.",
    "The company _ them.",
    "She _ that it is.",
    "He _ in the city.",
    "They _ to it.",
    "It _ a lot of things.",
    "He _ went there.",
    "The firm was sold _ year.",
    "It was announced _.",
)
_GRADABLE_BLANKS = (
    "It was very _.",
    "The effect is quite _.",
    "The problem became more _.",
    "a very _ case of it",
)
_VERB_LEAD = 1.0
_LEAST_GRADABLE = -10.5
"""Both are natural logarithms."""


def write_word_lists(folder: Path, embedder: str) -> None:
    numbered = json.loads((folder / "tokenizer.json").read_bytes())["model"]["vocab"]
    # Ġ stands for the space before a word.
    tokens = {token[1:]: n for token, n in numbered.items() if re.fullmatch("Ġ[A-Za-z]{2,}", token)}
    lower = [word for word in tokens if word.islower()]
    words = [word for word in lower if len(word) > 2 and commonness(word) > _RAREST_WORD]
    as_noun, as_verb, as_gradable = (
        _log_chances(blanks, folder) for blanks in (_NOUN_BLANKS, _VERB_BLANKS, _GRADABLE_BLANKS)
    )
    vocabulary = {
        "words": words,
        "tokens": [tokens[word] for word in words],
        "capitalised_tokens": [number for word, number in tokens.items() if not word.islower()],
        "ordinary": [w for w in lower if tokens[w] < _ORDINARY_LEAD * tokens.get(w.capitalize(), 10**6)],
        "verbs": [w for w in words if as_verb[tokens[w]] > as_noun[tokens[w]] + _VERB_LEAD],
        "gradable": [w for w in words if as_gradable[tokens[w]] > _LEAST_GRADABLE],
    }
    (folder / VOCABULARY).write_text(json.dumps(vocabulary))
    np.save(folder / WORD_VECTORS, embed(words, embedder).astype(np.float16))
    _write_broader_words(folder, words, [tokens[word] for word in words])
    load_encoder.cache_clear()  # This folder is about to be renamed.


def _log_chances(blanks: tuple[str, ...], folder: Path) -> Floats:
    """Of each token, in a sentence drawn from these."""
    sides = [(before.rstrip(), after) for blank in blanks for before, after in [blank.split("_")]]
    chances = [special.softmax(scores) for _, (scores,), _ in fill_blanks(sides, str(folder))]
    logarithms: Floats = np.log(np.mean(chances, 0) + 1e-20)
    return logarithms


def _write_broader_words(folder: Path, words: list[str], tokens: list[int]) -> None:
    plurals = [number for number, word in enumerate(words) if singular(word) != word]
    broader = sparse.lil_array((len(words), len(words)), dtype=np.float32)
    for number, (scores,), _ in fill_blanks([(f"{words[n]} and other", ",") for n in plurals], str(folder)):
        chances = special.softmax(scores[tokens])
        likeliest = np.argsort(-chances)[:_BROADER_WORDS_KEPT]
        broader[plurals[number], likeliest] = chances[likeliest]
    sparse.save_npz(folder / BROADER_WORDS, broader.tocsr())
