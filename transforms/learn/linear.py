"""Logistic regression on soft labels, which scikit-learn lacks, for several classes at once."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

from transforms.models.encoder import Floats, Integers

_FOLDS = 3
_NEWTON_STEPS = 7
_INNER_STEPS = 10


@dataclass(frozen=True)
class Folds:
    """A row is scored by the model of the fold that left it out, or an example would only confirm itself."""

    columns: Integers
    """The features that were common enough to learn from."""
    weights: Floats
    """By fold, column and class."""

    @classmethod
    def fit(
        cls,
        features: sparse.csr_array,
        hashes: Integers,
        targets: Floats,
        penalty: float,
        least_rows: int,
        importance: Floats | None = None,
        nuisance: sparse.csr_array | None = None,
    ) -> "Folds":
        """`hashes` put the rows in their folds. The features in `nuisance` serve only training."""
        columns, counts = np.unique(features.indices, return_counts=True)
        columns = columns[counts >= least_rows].astype(np.int64)
        design = features[:, columns]
        del features  # These matrices are the peak of a large run's memory.
        design = design if nuisance is None else sparse.hstack([design, nuisance], format="csr")
        importance = np.ones_like(targets) if importance is None else importance
        rows = (np.flatnonzero(hashes % _FOLDS != fold) for fold in range(_FOLDS))
        weights = [fit_logistic(design[r], targets[r], penalty, importance[r])[: len(columns)] for r in rows]
        return cls(columns, np.array(weights))

    def log_odds(self, features: sparse.csr_array, hashes: Integers) -> Floats:
        design, scores = features[:, self.columns], np.zeros((len(hashes), self.weights.shape[2]), np.float32)
        for fold, weights in enumerate(self.weights):
            rows = np.flatnonzero(hashes % _FOLDS == fold)
            scores[rows] = design[rows] @ weights
        return scores


def fit_logistic(
    design: sparse.csr_array, targets: Floats, penalty: float, importance: Floats | float = 1
) -> Floats:
    """Weights by column and class. Newton's method, with conjugate gradients for each step."""
    weights = np.zeros((design.shape[1], targets.shape[1]), np.float32)
    transposed = design.T
    squares = sparse.csr_array((design.data**2, design.indices, design.indptr), design.shape).T
    for _ in range(_NEWTON_STEPS):
        chances = special.expit(design @ weights)
        curvature = importance * chances * (1 - chances)
        scale = squares @ curvature + penalty
        residual = transposed @ (importance * (targets - chances)) - penalty * weights
        direction = residual / scale
        size = (residual * direction).sum(0) + 1e-20
        for _ in range(_INNER_STEPS):
            product = transposed @ (curvature * (design @ direction)) + penalty * direction
            length = size / ((direction * product).sum(0) + 1e-20)
            weights += length * direction
            residual -= length * product
            earlier, size = size, (residual**2 / scale).sum(0) + 1e-20
            direction = residual / scale + size / earlier * direction
    return weights
