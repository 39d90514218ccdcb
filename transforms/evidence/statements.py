"""What the sentences that relate names say, of the relation and of the names in it."""

import math
from collections.abc import Iterator, Sequence

from schemas.facts import Clue
from schemas.mentions import Mention
from transforms.assess.assessor import sigmoid
from transforms.evidence.weights import load_weights

WORDS = {
    "stated": ("reader", "the reader finds it in the best sentence"),
    "unread": ("reader", "the reader did not see the sentence"),
    "phrased": ("context", "it is phrased as the reader's facts are"),
    "phrased_alone": ("context", "it is phrased as the reader's facts are"),
    "cue_alone": ("context", "a word like the relation's joins the names"),
    "cue": ("context", "a word like the relation's joins the names"),
    "distance": ("context", "how far apart the names are in the sentence's grammar"),
    "referred": ("context", "a pronoun or a description stands for a name"),
    "understood": ("context", "one of the names stands only in an earlier sentence"),
    "restated": ("context", "other sentences state it too"),
    "related": ("relations", "a relation has it as an argument"),
    "value": ("prior", "it reads as a value of this type"),
}


def belief(mention: Mention) -> float:
    """The probability that one sentence gives, if its arguments are of their classes."""
    weights = load_weights()["relation"]
    return sigmoid(weights["prior"] + sum(weights.get(k, 0) * v for k, v in mention.clues.items()))


def summed_up(independent: Sequence[Mention]) -> Iterator[Clue]:
    """Those of the best statement, and what the others add. Each mention is in a wording of its own."""
    ranked = sorted((mention for mention in independent if mention.clues), key=belief, reverse=True)
    if ranked:
        yield from (Clue(source, value) for source, value in sorted(ranked[0].clues.items()))
    if ranked[1:] and len(ranked[0].arguments) > 1:
        yield Clue("restated", math.log1p(sum(map(belief, ranked[1:]))))
