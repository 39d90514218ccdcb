"""A country has one capital. In such a relation, evidence for one fact is evidence against its rivals."""

import math
from collections.abc import Iterable, Iterator

from schemas.facts import Fact
from schemas.focus import Focus
from schemas.identity import fact_id
from transforms.evidence.combiner import log_odds_of, with_contribution
from transforms.evidence.gathering import identities
from transforms.language.words import commonness, plurals

_SINGULAR_LEAD = 1.0
"""In Zipf units: a noun that is ten times as common as its plural."""
_ODDS_OF_NONE = 0.5
_MOST_LOSS = 3.0
"""A former capital is still a fact."""


def is_exclusive(focus: Focus, name: str) -> bool:
    """Unless the focus says, by whether its noun is seldom plural: "capital", but not "founder"."""
    relation = focus.relations[name]
    if relation.exclusive is not None:
        return relation.exclusive
    if not relation.names or focus.classes[relation.arguments[1]].type:
        return False
    noun = relation.names[0]
    return commonness(noun) - commonness(plurals(noun)[0]) >= _SINGULAR_LEAD


def rivalry_key(fact: Fact) -> str:
    return fact_id(fact.predicate, identities(fact.arguments, fact.values, fact.units)[1:])


def loss_to_rivals(own: float, total: float) -> float:
    """In log odds, from a fact's odds and the sum of those of it and its rivals."""
    return min(_MOST_LOSS, math.log((total + _ODDS_OF_NONE) / (own + _ODDS_OF_NONE)))


def against_rivals(rivals: Iterable[Fact]) -> Iterator[Fact]:
    facts = [(fact, _odds(fact)) for fact in rivals]
    total = math.fsum(odds for _, odds in facts)
    for fact, odds in facts:
        loss = round(loss_to_rivals(odds, total), 4)
        yield with_contribution(fact, "rivals", "others are said to be that too", -loss) if loss else fact


def _odds(fact: Fact) -> float:
    """The arguments' doubt scales them, but does not cap them as it does the probability."""
    return fact.probability * (
        1 + math.exp(log_odds_of(c for c in fact.contributions if c.part != "arguments"))
    )
