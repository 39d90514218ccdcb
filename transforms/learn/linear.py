"""Logistic regression on soft labels, which scikit-learn lacks, for several classes at once."""

import numpy as np
from scipy import sparse, special

from transforms.models.encoder import Floats

_NEWTON_STEPS = 7
_INNER_STEPS = 10


def fit_logistic(
    design: sparse.csr_array, targets: Floats, penalty: float, importance: Floats | float = 1
) -> Floats:
    """Weights by column and class. Newton's method, with conjugate gradients for each step."""
    weights = np.zeros((design.shape[1], targets.shape[1]), np.float32)
    transposed = design.T.tocsr()
    squares = transposed.power(2)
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
