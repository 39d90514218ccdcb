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
# Both must agree. The first takes brands for bands, and the second regions for countries.
_BROADER_BLANKS = "{} and other _,", "For {} and other _,"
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
    verbs = {word for word in words if as_verb[tokens[word]] > as_noun[tokens[word]] + _VERB_LEAD}
    vocabulary = {
        "words": words,
        "tokens": [tokens[word] for word in words],
        "capitalised_tokens": [number for word, number in tokens.items() if not word.islower()],
        "ordinary": [w for w in lower if tokens[w] < _ORDINARY_LEAD * tokens.get(w.capitalize(), 10**6)],
        "verbs": sorted(verbs),
        "gradable": [w for w in words if as_gradable[tokens[w]] > _LEAST_GRADABLE],
    }
    (folder / VOCABULARY).write_text(json.dumps(vocabulary))
    np.save(folder / WORD_VECTORS, embed(words, embedder).astype(np.float16))
    plurals = [n for n, word in enumerate(words) if singular(word) != word and word not in verbs]
    numbers = [tokens[word] for word in words]
    one, other = (_broader_words(blank, plurals, folder, words, numbers) for blank in _BROADER_BLANKS)
    sparse.save_npz(folder / BROADER_WORDS, one.minimum(other))
    load_encoder.cache_clear()  # This folder is about to be renamed.


def _log_chances(blanks: tuple[str, ...], folder: Path) -> Floats:
    """Of each token, in a sentence drawn from these."""
    sides = [(before.rstrip(), after) for blank in blanks for before, after in [blank.split("_")]]
    chances = [special.softmax(scores) for _, (scores,), _ in fill_blanks(sides, str(folder))]
    logarithms: Floats = np.log(np.mean(chances, 0) + 1e-20)
    return logarithms


def _broader_words(
    blank: str, plurals: list[int], folder: Path, words: list[str], tokens: list[int]
) -> sparse.csr_array:
    broader = sparse.lil_array((len(words), len(words)), dtype=np.float32)
    prompts = [blank.format(words[number]).split(" _") for number in plurals]
    for number, (scores,), _ in fill_blanks(prompts, str(folder)):
        chances = special.softmax(scores[tokens])
        likeliest = np.argsort(-chances)[:_BROADER_WORDS_KEPT]
        broader[plurals[number], likeliest] = chances[likeliest]
    return broader.tocsr()
