"""What the sentences that relate names say, of the relation and of the names in it."""

from collections.abc import Iterator, Sequence

from schemas.facts import Clue
from schemas.mentions import BY_READER, Mention
from transforms.assess.assessor import sigmoid
from transforms.evidence.weights import load_weights

WORDS = {
    "stated": ("reader", "the reader finds it in the best sentence"),
    "unread": ("reader", "the reader did not see the sentence"),
    "passed_over": ("reader", "the reader did not see the sentence"),
    "among_many": ("prior", "any candidate"),
    "phrased": ("context", "it is phrased as the reader's facts are"),
    "cue_alone": ("context", "a word like the relation's joins the names"),
    "cue": ("context", "a word like the relation's joins the names"),
    "distance": ("context", "how far apart the names are in the sentence's grammar"),
    "referred": ("context", "a pronoun or a description stands for a name"),
    "understood": ("context", "one of the names stands only in an earlier sentence"),
    "understood_alone": ("context", "one of the names stands only in an earlier sentence"),
    "other_sense": ("context", "a name is printed as when it means something else"),
    "surely": ("reader", "the reader finds it in the best sentence"),
    "piece": ("context", "the words beside a name may be more of it"),
    "restated": ("context", "other sentences state it too"),
    "related": ("relations", "a relation has it as an argument"),
    "value": ("prior", "it reads as a value of this type"),
}

_TELLING = 0.2


def belief(mention: Mention) -> float:
    """The probability that one sentence gives, if its arguments are of their classes."""
    weights = load_weights()["relation"]
    return sigmoid(weights["prior"] + sum(weights.get(k, 0) * v for k, v in mention.clues.items()))


def telling(mentions: Sequence[Mention]) -> list[Mention]:
    """Without the sentences that hardly state a relation, unless it has no better."""
    beliefs = [belief(m) if m.rule == BY_READER and m.clues else 1 for m in mentions]
    least = min(_TELLING, max(beliefs))
    return [mention for mention, chance in zip(mentions, beliefs, strict=True) if chance >= least]


def summed_up(independent: Sequence[Mention]) -> Iterator[Clue]:
    """Those of the best statement, and what the others add. Each mention is in a wording of its own."""
    ranked = sorted((mention for mention in independent if mention.clues), key=belief, reverse=True)
    if ranked and len(ranked[0].arguments) > 1:
        yield from (Clue(source, value) for source, value in sorted(ranked[0].clues.items()))
        # Bounded, since a player is often named with opponents too.
        yield from [Clue("restated", 1 - 1 / len(ranked))] * (len(ranked) > 1)
        return
    # Of a name, only the best counts: a wrong argument, such as "American", is often a frequent one.
    for source in sorted({source for mention in ranked for source in mention.clues}):
        yield Clue(source, max(mention.clues.get(source, 0) for mention in ranked))
