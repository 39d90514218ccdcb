"""A first guess at whether terms are whole names, which steers what the reader is shown."""

import numpy as np

from transforms.evidence.weights import load_weights
from transforms.models.encoder import Floats
from transforms.names.boundaries import SIGNS
from transforms.names.profiles import Profiles


def wholeness(profiles: Profiles) -> Floats:
    """The log odds by its own signs, before other terms are heard."""
    weights = load_weights()["class"]
    log_odds = profiles.signs.astype(float) * [weights.get(sign, 0) for sign in SIGNS]
    rounded: Floats = (log_odds.sum(1) + weights["whole"]).round(3).astype(np.float32)
    return rounded
