"""The paper's Assessor: each rule's precision, and the discriminators that were trained on seeds."""

import math
from dataclasses import dataclass, field

from schemas.facts import Clue
from schemas.mentions import Candidate
from transforms.assess.discriminators import Counts
from transforms.assess.features import Feature

_PER_FURTHER_RULE = 0.6
_PER_LOG_DOCUMENT = 0.8
# A rule's stated precision weighs as much as this many of its extractions.
_STATED_WEIGHT = 30


@dataclass(frozen=True, slots=True)
class Assessor:
    """What scores one predicate. With no features, the prior stands alone."""

    precisions: dict[str, float] = field(default_factory=dict)
    """By rule name."""
    features: tuple[Feature, ...] = ()
    seeds: tuple[tuple[str, ...], ...] = ()

    @property
    def discriminators(self) -> tuple[str, ...]:
        return tuple(feature.discriminator for feature in self.features)

    def evidence(self, counts: Counts | None) -> list[Clue]:
        """A count that failed, or was never made, is left out."""
        if counts is None or counts.hits is None:
            return []
        return [
            Clue("pmi", feature.log_ratio((together, counts.hits)), feature.discriminator, together)
            for feature in self.features
            if (together := counts.discriminators.get(feature.discriminator)) is not None
        ]


def redundancy(candidate: Candidate) -> float:
    """Also ranks seeds: the highest PMI goes to names seen once, where this finds the well-attested."""
    further_rules = max(0, min(len(candidate.rules), 2 * candidate.support - 1) - 1)
    return _PER_FURTHER_RULE * further_rules + _PER_LOG_DOCUMENT * math.log(max(1, candidate.support))


def describe_support(candidate: Candidate) -> str:
    rules, sources = len(candidate.rules), candidate.support
    return f"{rules} rule{'s' * (rules != 1)}, {sources:,} independent source{'s' * (sources != 1)}"


def revised_precision(stated: float, successes: float, trials: int) -> float:
    return (stated * _STATED_WEIGHT + successes) / (_STATED_WEIGHT + trials)


def logit(probability: float) -> float:
    return math.log(probability) - math.log1p(-probability)


def sigmoid(log_odds: float) -> float:
    small = math.exp(-abs(log_odds))
    return (1 if log_odds >= 0 else small) / (1 + small)
