"""Precision and recall by smoothed counts, and the weights that make up for their dependence."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from schemas.ontology_model import Estimate, Estimates
from transforms.records.probability import Outcome, logit, sigmoid, weigh
from transforms.records.scoring import Scorer, confidence_odds

_Array = NDArray[np.float64]

MIN_EXAMPLES = 3
# With few labels, weights stay near this share of those that were written.
_TRUST_IN_WRITTEN = 0.4
_PULL = 1.0


class Observation(NamedTuple):
    right: bool
    outcomes: tuple[Outcome, ...]
    confidence: float | None = None
    formatting: float = 0.0


def smoothed(
    right_matches: float, matches: float, right: float, prior: float, guess: float
) -> tuple[float, float]:
    """Precision and recall, as if one more match were right by `guess`, and one more miss by the prior."""
    return (right_matches + guess) / (matches + 1), (right_matches + guess) / (right + guess + prior)


def estimate(written: Scorer, counted: Mapping[Observation, float]) -> Estimates | None:
    """From how much each observation counts. None if there are too few right candidates to learn from."""
    counts = np.array(list(counted.values()), float)
    right = np.array([observation.right for observation in counted], float)
    examples, total = float(counts @ right), float(counts.sum())
    if examples < MIN_EXAMPLES:
        return None
    outcomes = np.array([observation.outcomes for observation in counted], float)
    applies, matched = ~np.isnan(outcomes), np.nan_to_num(outcomes)
    matches = counts @ matched
    prior = (examples + 0.5) / (total + 1)
    guesses = [sigmoid(logit(prior) + _TRUST_IN_WRITTEN * weight.match) for weight in written.weights]
    figures = [
        smoothed(right_matches, count, examples, prior, guess)
        for right_matches, count, guess in zip((counts * right) @ matched, matches, guesses, strict=True)
    ]
    plain = [weigh("", prior, *each) for each in figures]
    misses, spreads = np.array([w.miss for w in plain]), np.array([w.match - w.miss for w in plain])
    # In units of a match, so that one pull suits all evidence. What cannot tell right from wrong gets none.
    scales = np.divide(1, spreads, out=np.zeros_like(spreads), where=abs(spreads) > 1e-4)
    columns = applies * (misses + matched * spreads) * scales
    confidence = [0 if o.confidence is None else confidence_odds(o.confidence) for o in counted]
    table = np.column_stack([columns, confidence, [o.formatting for o in counted], np.ones(len(counted))])
    expected = [_TRUST_IN_WRITTEN * (w.match - w.miss) for w in written.weights] + [0.5, _TRUST_IN_WRITTEN, 0]
    fitted = _fit(table, right, counts, np.array(expected))
    *weights, confidence_weight, formatting_weight, intercept = fitted
    threshold = _best_f1(table @ fitted, right, counts) / 2
    evidence = (
        Estimate(source.name, float(precision), float(recall), round(count), float(weight * scale))
        for source, (precision, recall), count, weight, scale in zip(
            written.weights, figures, matches, weights, scales, strict=True
        )
    )
    return Estimates(
        prior,
        round(examples),
        tuple(evidence),
        intercept - logit(prior),
        confidence_weight,
        formatting_weight,
        threshold,
    )


def _best_f1(scores: _Array, right: _Array, counts: _Array) -> float:
    """For calibrated probabilities, the threshold that gives the best F1 is half of that F1."""
    order = np.argsort(-scores, kind="stable")
    found, taken = np.cumsum((counts * right)[order]), np.cumsum(counts[order])
    return float(np.max(2 * found / (taken + found[-1])))


def _fit(table: _Array, right: _Array, counts: _Array, expected: _Array) -> list[float]:
    """Logistic regression with a normal prior around `expected`. The last column is the intercept."""
    pull = np.full(len(expected), _PULL)
    pull[-1] = 0.01

    def loss(weights: _Array) -> tuple[float, _Array]:
        odds, away = table @ weights, weights - expected
        value = counts @ (np.logaddexp(0, odds) - right * odds) + pull @ away**2 / 2
        return value, table.T @ (counts * (expit(odds) - right)) + pull * away

    # A few odd sites could otherwise turn evidence for a value into evidence against it.
    bounds = [(0 if w > 0 else None, 0 if w < 0 else None) for w in expected]
    return [float(w) for w in minimize(loss, expected, jac=True, method="L-BFGS-B", bounds=bounds).x]
