"""The weight of each clue, for classes and for relations. benchmarks/fit_weights.py writes them."""

import json
from functools import cache
from importlib import resources


@cache
def load_weights() -> dict[str, dict[str, float]]:
    weights: dict[str, dict[str, float]] = json.loads(
        resources.files(__package__).joinpath("weights.json").read_bytes()
    )
    return weights
