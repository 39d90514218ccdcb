"""The weight of each clue, for classes and for relations. benchmarks/fit_weights.py writes them."""

import json
from functools import cache
from importlib import resources

MATURITY = "maturity"
"""The clue that is not weighed: it says how far a class's weights have moved to those for many examples."""


@cache
def load_weights() -> dict[str, dict[str, float]]:
    weights: dict[str, dict[str, float]] = json.loads(
        resources.files(__package__).joinpath("weights.json").read_bytes()
    )
    return weights


@cache
def class_weights(maturity: float) -> dict[str, float]:
    """Where rules find few names, the reader has the say. Where they find thousands, those examples have."""
    few, many = (load_weights()[kind] for kind in ("class", "class with many examples"))
    return few | {
        name: (1 - maturity) * few.get(name, 0) + maturity * weight for name, weight in many.items()
    }
