"""What the focus's words mean to the pretrained models."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from schemas.errors import InputError
from schemas.focus import ClassFocus, Focus
from transforms.language.words import FUNCTION_WORDS, plurals, singular
from transforms.models.encoder import Floats, embed
from transforms.models.filler import fill_blanks, load_broader_words, load_vocabulary, load_word_vectors
from transforms.models.hub import Models

_VALUE_WORDS = {
    "date": {"date", "year", "day"},
    "price": {"price", "amount", "cost", "sum", "money"},
    "number": {"number", "count", "quantity"},
}
_PROPER_SHARE = 0.45
_SHARPNESS = 16
_HEAD_DISCOUNT = 0.03
_NARROWER = 4.0
_MOST_FOR_NARROWER = 0.6
_TAKEN = 0.7
_CHANCE_FILLING = 0.02
_DESCRIBED = 0.92
"""How near to the class the word is that is nearest to its description."""


@dataclass(frozen=True)
class Meaning:
    """Each array has a column for each class of names."""

    vectors: Floats
    nearness: Floats
    """For each word of the filler's vocabulary, how far it names the class: from 0 to 1."""
    people: Floats
    """1 if its instances are people, and otherwise 0."""


def class_words(section: ClassFocus) -> set[str]:
    """Its names and their plurals, in lower case."""
    return {form.lower() for name in section.names for form in (name, *plurals(name))}


def complete_focus(focus: Focus, filler: str) -> Focus:
    """Say of each open class whether it has values, proper names or common nouns."""
    classes = {name: _complete(s, filler) if s.is_open else s for name, s in focus.classes.items()}
    if all(section.type for section in classes.values()):
        raise InputError(
            "classes: all of these are values. Add a class of names, or give one 'proper: true'."
        )
    return focus.model_copy(update={"classes": classes})


def _complete(section: ClassFocus, filler: str) -> ClassFocus:
    for kind, words in _VALUE_WORDS.items():
        if words.issuperset(section.names) and not (section.description or section.seeds):
            return section.model_copy(update={"type": kind})
    if section.seeds and all(name.islower() for (name,) in section.seeds):
        return section.model_copy(update={"proper": False})
    # "Scientists such as" goes on with "chemists" as often as with a name.
    if is_of_people(section, filler):
        return section.model_copy(update={"proper": True})
    vocabulary = load_vocabulary(filler)
    nouns = [
        n for n, word in zip(vocabulary.tokens, vocabulary.words, strict=True) if word not in FUNCTION_WORDS
    ]
    prompts = [(f"There are many {plurals(name)[0]}, such as", ", and others.") for name in section.names]
    chances = [np.exp(scores - scores.max()) for _, (scores,), _ in fill_blanks(prompts, filler)]
    shares = [(names := p[vocabulary.capitalised_tokens].sum()) / (names + p[nouns].sum()) for p in chances]
    return section.model_copy(update={"proper": bool(np.mean(shares) > _PROPER_SHARE)})


def is_of_people(section: ClassFocus, filler: str) -> bool:
    vocabulary = load_vocabulary(filler)
    his, her, its = (vocabulary.tokens[vocabulary.words.index(word)] for word in ("his", "her", "its"))
    ((_, (scores,), _),) = fill_blanks([(f"This {section.names[0]} is known for", " good name.")], filler)
    return bool(max(scores[his], scores[her]) > scores[its])


def _share_with_singulars(values: Floats, words: list[str]) -> None:
    numbers = {word: number for number, word in enumerate(words)}
    for number in np.flatnonzero(values.max(1) > 0):
        if (other := numbers.get(singular(words[number]))) is not None:
            values[other] = np.maximum(values[other], values[number])


def meaning_of(sections: Sequence[ClassFocus], models: Models) -> Meaning:
    words, broader = load_word_vectors(models.filler), load_broader_words(models.filler)

    def nearest(names: Sequence[str]) -> Floats:
        forms = [form for name in names for form in (name, *plurals(name))]
        similarities: Floats = (words @ embed(forms, models.embedder).T).max(1)
        return similarities

    vectors, nearness = [], []
    for section in sections:
        heads = [name.partition(" of ")[0].split()[-1] for name in section.names]
        similarities = np.maximum(nearest(section.names), nearest(heads) - _HEAD_DISCOUNT)
        vector = embed(section.names, models.embedder).mean(0)
        if section.description:
            (described,) = embed([section.description], models.embedder)
            to_description = words @ described
            similarities = np.maximum(similarities, to_description - to_description.max() + _DESCRIBED)
            vector += described / 2
        vectors.append(vector / np.linalg.norm(vector))
        nearness.append(np.exp(_SHARPNESS * (similarities - 1)))
    named = np.array(nearness).T
    # A university is an organization, though the words are not alike. Another class's own word is less so.
    narrower = (_NARROWER * (broader @ named - _CHANCE_FILLING)).clip(max=_MOST_FOR_NARROWER)
    _share_with_singulars(narrower, load_vocabulary(models.filler).words)
    narrower *= 1 - _TAKEN * named.max(1, keepdims=True).clip(max=1)
    people = [section.proper is not False and is_of_people(section, models.filler) for section in sections]
    return Meaning(
        np.array(vectors).T.round(4),
        np.maximum(named, narrower).astype(np.float32).round(4),
        np.array(people, np.float32),
    )
