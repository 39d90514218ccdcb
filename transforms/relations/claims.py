"""A relation in words: the claims that a sentence is tested against, and the words that hint at it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from string import Formatter

import numpy as np

from schemas.focus import Focus, RelationFocus
from transforms.assess.discriminators import escaped, template_of
from transforms.language.words import FUNCTION_WORDS
from transforms.models.encoder import embed
from transforms.models.filler import load_vocabulary, load_word_vectors
from transforms.models.hub import Models

WORD = re.compile(r"[^\W_]+")

_PREPOSITIONS = {"date": "in", "price": "for", "number": "with", None: "with"}
_LEAST_CUE = 0.45


@dataclass(frozen=True)
class Claim:
    template: str
    """With {0}, {1} and so on for the arguments."""
    cues: dict[str, float]
    """Words, and how near in meaning each is to the claim's own: up to 1."""

    def about(self, names: Sequence[str]) -> str:
        return self.template.format(*names)


def templates_of(focus: Focus, relation: RelationFocus) -> Iterator[str]:
    kinds = [focus.classes[name].type for name in relation.arguments]
    further = "".join(f" {_PREPOSITIONS[kind]} {{{n}}}" for n, kind in enumerate(kinds) if n > 1)
    yield from (f"{{0}} {escaped(phrase)} {{1}}{further}." for phrase in relation.phrases)
    yield from (f"{{1}} {escaped(phrase)} {{0}}{further}." for phrase in relation.inverse_phrases)
    for name in map(escaped, relation.names):
        # Oslo is the capital of Norway, but Oslo is not the population of 700,000.
        yield (
            f"The {name} of {{0}} is {{1}}{further}."
            if kinds[1]
            else f"{{0}} is the {name} of {{1}}{further}."
        )
    for text in filter(None, (*relation.contexts, relation.description)):
        slots = {slot for _, slot, _, _ in Formatter().parse(template_of(text)) if slot}
        if slots == set(map(str, range(len(kinds)))):
            yield template_of(text)


def claims_of(focus: Focus, models: Models) -> dict[str, list[Claim]]:
    if not focus.relations:
        return {}
    words, vectors = load_vocabulary(models.filler).words, load_word_vectors(models.filler)

    def cues(text: str, weight: float = 1.0) -> dict[str, float]:
        own = [w for w in WORD.findall(text.lower()) if len(w) > 1 and w not in FUNCTION_WORDS]
        nearness = (vectors @ embed(own, models.embedder).T).max(1) if own else np.zeros(0)
        near = {words[n]: float(nearness[n]) for n in np.flatnonzero(nearness > _LEAST_CUE)} | dict.fromkeys(
            own, 1
        )
        return {word: round(weight * value, 2) for word, value in near.items() if word not in FUNCTION_WORDS}

    return {
        name: [
            Claim(t, cues(relation.description or "", 0.7) | cues(t)) for t in templates_of(focus, relation)
        ]
        for name, relation in focus.relations.items()
    }


def best_claim(claims: Sequence[Claim], text: str) -> tuple[int, float]:
    """The number of the claim that `text` comes nearest to, and how near. The first wins if none is near."""
    words = WORD.findall(text.lower())
    nearness = [max((claim.cues.get(word, 0) for word in words), default=0) for claim in claims]
    best = max(nearness, default=0)
    return nearness.index(best) if best > 0.7 else 0, best
