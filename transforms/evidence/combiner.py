"""Naive Bayes adds log odds. The paper's method adds its clues as they are, and the full one weighs them."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy import special

from schemas.facts import Clue, Contribution, Fact
from transforms.assess.assessor import sigmoid
from transforms.evidence import boundaries
from transforms.evidence.dossier import Dossier
from transforms.evidence.sources import FACT_SOURCES, WORDS
from transforms.evidence.terms import Measures
from transforms.evidence.weights import MATURITY, class_weights, load_weights
from transforms.models.encoder import Floats

_AS_THEY_ARE = dict.fromkeys(WORDS, 1.0)


def clues_of(dossier: Dossier) -> list[Clue]:
    return [*(clue for source in FACT_SOURCES for clue in source.clues(dossier)), *dossier.candidate.clues]


def score(dossier: Dossier, clues: Sequence[Clue]) -> Fact:
    c = dossier.candidate
    if dossier.method == "paper":
        weights = _AS_THEY_ARE
    elif len(c.arguments) > 1:
        weights = load_weights()["relation"]
    else:
        weights = class_weights(next((clue.value for clue in clues if clue.source == MATURITY), 0))
    contributions = combine((clue for clue in clues if clue.source != MATURITY), weights)
    return Fact(
        c.fact_id,
        c.predicate,
        c.arguments,
        sigmoid(log_odds_of(contributions)),
        c.aliases,
        c.documents,
        tuple(c.rules),
        dossier.counts.hits if dossier.counts else None,
        c.cycle,
        tuple(contributions),
        c.values,
        c.units,
    )


def combine(clues: Iterable[Clue], weights: Mapping[str, float]) -> list[Contribution]:
    """Clues with the same words make one contribution."""
    added: dict[tuple[str, str, int | None], float] = defaultdict(float)
    whole = []
    for clue in clues:
        (part, words), weighed = WORDS[clue.source], weights.get(clue.source, 0) * clue.value
        if clue.source in boundaries.WORDS:
            whole.append(weighed)
        else:
            added[part, clue.detail or words, clue.hits] += weighed
    contributions = [Contribution(part, name, value, hits) for (part, name, hits), value in added.items()]
    if whole:
        loss = _loss(log_odds_of(contributions), sigmoid(math.fsum(whole)))
        part, words = WORDS["whole"]
        contributions.append(Contribution(part, words, loss))
    return contributions


def with_contribution(fact: Fact, part: str, name: str, log_odds: float) -> Fact:
    return with_contributions(fact, (*fact.contributions, Contribution(part, name, log_odds)))


def with_contributions(fact: Fact, contributions: Sequence[Contribution]) -> Fact:
    return replace(fact, probability=sigmoid(log_odds_of(contributions)), contributions=tuple(contributions))


def with_argument(fact: Fact, name: str, probability: float) -> Fact:
    """A relation holds only if its argument is of the right class, so the two probabilities multiply."""
    return with_contribution(fact, "arguments", name, _loss(log_odds_of(fact.contributions), probability))


def _loss(log_odds: float, factor: float) -> float:
    """The change in log odds that multiplies the probability by `factor`."""
    both = sigmoid(log_odds) * factor
    # 1 - both, written so that it keeps its digits when both is near 1.
    neither = sigmoid(-log_odds) + sigmoid(log_odds) * (1 - factor)
    return math.log(max(both, 1e-300)) - math.log(max(neither, 1e-300)) - log_odds


def log_odds_of(contributions: Iterable[Contribution]) -> float:
    return math.fsum(contribution.log_odds for contribution in contributions)


def chances_of(measured: Measures) -> Floats:
    """What `combine` gives for many terms at once, before rules and counts are heard."""
    by_class = [class_weights(round(float(maturity), 3)) for maturity in measured[MATURITY][0]]

    def weights(source: str) -> list[float]:
        return [each.get(source, 0) for each in by_class]

    sums = [np.array(weights("prior")), np.zeros(1)]
    for source, values in measured.items():
        side = source in boundaries.WORDS
        sums[side] = sums[side] + weights(source) * values.astype(float)
    chances: Floats = special.expit(sums[0]) * special.expit(sums[1])
    return chances
