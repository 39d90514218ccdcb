"""A random sample stratified by probability, and the precision that its verdicts imply."""

import heapq
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest

from schemas.identity import content_id, hash64
from schemas.verdicts import Stratum, VerdictKey, verdict_key

THRESHOLDS = (0.9, 0.7, 0.5, 0.1, 0.0)
_Z = 1.959964
"""For intervals of 95%."""

Drawable = tuple[tuple[str, ...], float]
"""A fact's arguments and probability."""


@dataclass(frozen=True)
class PrecisionEstimate:
    """Precision among the facts at `threshold` or above."""

    threshold: float
    facts: int
    reviewed: int
    precision: float
    low: float
    high: float


def draw_order(predicate: str, arguments: Sequence[str], generation: int = 1) -> int:
    """A fixed shuffle, so that a larger sample has the smaller one in it.

    Each generation has its own. Rescoring moves accepted facts to the top band, and those of the last sample
    would else be the first that are drawn there.
    """
    return hash64("sample" if generation == 1 else f"sample {generation}", *verdict_key(predicate, arguments))


def draw_strata(
    predicate: str, facts: Sequence[Drawable], size: int, floor: float, generation: int
) -> list[Stratum]:
    """Share `size` equally among the bands, since most facts lie in the band that matters least."""
    edges = [math.inf, *(edge for edge in THRESHOLDS if edge > floor), floor]
    bands = [
        [name for name, probability in facts if low <= probability < high] for high, low in pairwise(edges)
    ]
    shares = [0] * len(bands)
    while size and (unfilled := [index for index, band in enumerate(bands) if shares[index] < len(band)]):
        for index in unfilled[:size]:
            shares[index] += 1
            size -= 1
    return [
        Stratum(
            generation,
            predicate,
            low,
            min(high, 1.0),
            len(band),
            tuple(heapq.nsmallest(share, band, key=lambda name: draw_order(predicate, name, generation))),
        )
        for (high, low), band, share in zip(pairwise(edges), bands, shares, strict=True)
        if band
    ]


def in_turn(strata: Sequence[Stratum]) -> list[tuple[str, ...]]:
    """What one `draw` gave, in such an order that its first N are the sample of size N."""
    return [name for turn in zip_longest(*(band.drawn for band in strata)) for name in turn if name]


def sample_name(strata: Sequence[Stratum]) -> str:
    """The same for samples of any size from the same facts. It begins with their lowest probability."""
    bands = (f"{band.generation} {band.predicate} {band.low:g} {band.population}" for band in strata)
    return f"{strata[-1].low:g}:{content_id(*bands)[:8]}"


def estimate_precision(
    strata: Sequence[Stratum], accepted: Mapping[VerdictKey, bool]
) -> list[PrecisionEstimate]:
    """One predicate's estimates, down to the first band without a verdict.

    Each band gets a Wilson interval, and the bands' distances to their limits are weighted and added in
    quadrature (the method of variance estimates recovery).
    """
    estimates = []
    facts = reviewed = 0
    right = below = above = 0.0
    for stratum in sorted(strata, key=lambda stratum: -stratum.low):
        keys = (verdict_key(stratum.predicate, name) for name in stratum.drawn)
        judged = [accepted[key] for key in keys if key in accepted]
        if not judged:
            break
        share = sum(judged) / len(judged)
        low, high = wilson(share, len(judged), stratum.population)
        facts += stratum.population
        reviewed += len(judged)
        right += stratum.population * share
        below = math.hypot(below, stratum.population * (share - low))
        above = math.hypot(above, stratum.population * (high - share))
        limits = max(0.0, (right - below) / facts), min(1.0, (right + above) / facts)
        estimates.append(PrecisionEstimate(stratum.low, facts, reviewed, right / facts, *limits))
    return estimates


def wilson(share: float, size: int, population: int) -> tuple[float, float]:
    """The score interval for a sample drawn without replacement."""
    if size >= population:
        return share, share
    spread = _Z**2 / size * (population - size) / (population - 1)
    half = math.sqrt(spread * share * (1 - share) + spread**2 / 4)
    return (share + spread / 2 - half) / (1 + spread), (share + spread / 2 + half) / (1 + spread)
