"""What a person's verdicts say: of the facts that were judged, and of the others."""

from collections.abc import Iterable

import numpy as np
from scipy import special

from schemas.facts import Fact
from transforms.assess.verdicts import Verdicts
from transforms.evidence.combiner import log_odds_of, with_contribution

_VERDICT_LOG_ODDS = 14.0
# How far all predicates' probabilities are expected to be off together, and each on its own, in log odds.
_SHARED_SPREAD = 0.6
_OWN_SPREAD = 0.8
RIGHT_WEIGHT = 1.9
"""A right fact weighs this many wrong ones, here as when the clues' weights are fitted."""
_TOLERANCE = 1.0
"""So much of a fall in log odds is not made, since a small fall lowers F1 at probability 0.5."""


def with_verdict(fact: Fact, verdicts: Verdicts) -> Fact:
    if not (verdict := verdicts.about(fact)):
        return fact
    (accepted, name), present = verdict, log_odds_of(fact.contributions)
    target = max(present, _VERDICT_LOG_ODDS) if accepted else min(present, -_VERDICT_LOG_ODDS)
    return with_contribution(fact, "verdict", name, target - present)


def corrections(judged: Iterable[tuple[str, float, bool]], predicates: list[str]) -> dict[str, float]:
    """Takes each reviewed fact's predicate, log odds and verdict. Gives what to add to each predicate's."""
    rows = sorted(judged)
    if not rows:
        return {}
    design = np.array(
        [[_SHARED_SPREAD, *(_OWN_SPREAD * (name == p) for p in predicates)] for name, _, _ in rows]
    )
    log_odds, accepted = (np.array([row[column] for row in rows], float) for column in (1, 2))
    weights, weighed = np.zeros(design.shape[1]), design.T * np.where(accepted, RIGHT_WEIGHT, 1)
    for _ in range(200):
        # Each step takes the loss at its steepest curvature, so it cannot overshoot.
        gradient = weighed @ (accepted - special.expit(log_odds + design @ weights)) - weights
        weights += np.linalg.solve(weighed @ design / 4 + np.eye(len(weights)), gradient)
    shifts = _SHARED_SPREAD * weights[0] + _OWN_SPREAD * weights[1:]
    shifts -= shifts.clip(-_TOLERANCE, 0)
    return dict(zip(predicates, shifts.round(4).tolist(), strict=True))
