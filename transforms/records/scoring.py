"""Equation 2 for one attribute or class, with the figures that were written or those that were trained."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from schemas.ontology import AttributeEvidence, OntologyError, RecordEvidence
from schemas.ontology_model import Estimates
from schemas.records import Share
from transforms.records.checks import describe
from transforms.records.probability import Outcome, Weight, is_consistent, logit, shares, weigh
from transforms.records.tags import LEAST_CONFIDENCE

_CACHED_SUMS = 50_000


@dataclass(frozen=True)
class Scorer:
    prior: float
    weights: tuple[Weight, ...]
    bias: float = 0.0
    confidence_weight: float = 0.0
    formatting_weight: float = 1.0
    threshold: float = 0.5
    _sums: dict[tuple[Outcome, ...], float] = field(default_factory=dict, compare=False)

    def log_odds(self, outcomes: Sequence[Outcome], confidence: float | None = None) -> float:
        key = tuple(outcomes)
        if (total := self._sums.get(key)) is None:
            if len(self._sums) > _CACHED_SUMS:
                self._sums.clear()
            total = logit(self.prior) + self.bias + sum(share for _, share in shares(self.weights, key))
            self._sums[key] = total
        return total if confidence is None else total + self.confidence_weight * confidence_odds(confidence)

    def explain(self, outcomes: Sequence[Outcome], confidence: float | None = None) -> list[Share]:
        """The terms of `log_odds`."""
        terms = [Share("prior", logit(self.prior) + self.bias)]
        for number, share in shares(self.weights, outcomes):
            name = self.weights[number].name
            terms.append(Share(name if outcomes[number] else f"not {name}", share))
        if confidence is not None and self.confidence_weight:
            terms.append(
                Share("classifier's confidence", self.confidence_weight * confidence_odds(confidence))
            )
        return terms


def confidence_odds(confidence: float) -> float:
    return logit(min(max(confidence, LEAST_CONFIDENCE), 1 - LEAST_CONFIDENCE))


def written_scorer(prior: float, evidence: Sequence[AttributeEvidence | RecordEvidence]) -> Scorer:
    for number, piece in enumerate(evidence):
        if not is_consistent(prior, piece.precision, piece.recall):
            raise OntologyError(
                f"with a prior of {prior}, no data can have precision {piece.precision} and recall "
                f"{piece.recall}. Raise the precision, or lower the recall or the prior.",
                ("evidence", number),
            )
    weights = (
        weigh(describe(piece), prior, piece.precision, piece.recall, piece.group) for piece in evidence
    )
    return Scorer(prior, tuple(weights))


def trained_scorer(estimates: Estimates) -> Scorer:
    """There are no groups here: the fitted weights already allow for evidence that overlaps."""
    weights = []
    for piece in estimates.evidence:
        plain = weigh(piece.name, estimates.prior, piece.precision, piece.recall)
        weights.append(Weight(piece.name, plain.match * piece.weight, plain.miss * piece.weight))
    return Scorer(
        estimates.prior,
        tuple(weights),
        estimates.bias,
        estimates.confidence_weight,
        estimates.formatting_weight,
        estimates.threshold,
    )
