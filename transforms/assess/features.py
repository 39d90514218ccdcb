"""One discriminator as a naive Bayes feature, in the four variants of the paper's section 3.2."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean, median, pstdev

# A name seen once, in a pattern, would otherwise have the highest PMI possible.
PMI_SMOOTHING = 1.0
_HITS_FOR_HALF_WEIGHT = 4
_MIN_BANDWIDTH = 0.5
_DENSITY_FLOOR = 0.01

HitPair = tuple[int, int]
"""The hits of the discriminator with the name in it, and of the name alone."""


@dataclass(frozen=True, slots=True)
class Feature:
    discriminator: str
    variant: str
    gain: float
    """Its information gain on held-out seeds, in bits."""
    threshold: float
    if_true: float
    """P(value > threshold), for a true fact."""
    if_false: float
    typical_pmi: float
    positives: tuple[float, ...] = ()
    negatives: tuple[float, ...] = ()

    def log_ratio(self, observation: HitPair) -> float:
        """log P(f | true) / P(f | false): this feature's factor in equation 1."""
        value = value_of(self.variant, observation)
        if self.variant.endswith("density"):
            ratio = _density(value, self.positives) / _density(value, self.negatives)
        elif value > self.threshold:
            ratio = self.if_true / self.if_false
        else:
            ratio = (1 - self.if_true) / (1 - self.if_false)
        together, alone = observation
        if ratio > 1:
            # One of a name's hits is where a rule found it, so a name with no others is not confirmed.
            return math.log(ratio) * max(0, alone - 1) / (alone - 1 + _HITS_FOR_HALF_WEIGHT)
        if together or not self.variant.startswith("pmi"):
            return math.log(ratio)
        # Silence counts only as far as a true fact this rare would have had a hit.
        return math.log(ratio) * -math.expm1(-alone * self.typical_pmi)


def value_of(variant: str, observation: HitPair) -> float:
    together, alone = observation
    return together / (max(alone, together) + PMI_SMOOTHING) if variant.startswith("pmi") else together


def train_feature(
    discriminator: str, variant: str, positives: Sequence[HitPair], negatives: Sequence[HitPair]
) -> Feature:
    """Each half of the seeds sets a threshold, and the other half says how well it holds."""
    true, false = ([value_of(variant, o) for o in examples] for examples in (positives, negatives))
    true_above = false_above = 0
    for half in (0, 1):
        threshold = best_threshold(true[half::2], false[half::2])
        true_above += sum(value > threshold for value in true[1 - half :: 2])
        false_above += sum(value > threshold for value in false[1 - half :: 2])
    is_density = variant.endswith("density")
    return Feature(
        discriminator,
        variant,
        gain=information_gain(true_above, len(true), false_above, len(false)),
        threshold=best_threshold(true, false),
        if_true=(true_above + 1) / (len(true) + 2),
        if_false=(false_above + 1) / (len(false) + 2),
        typical_pmi=median([value_of("pmi", o) for o in positives if o[0]] or [0.0]),
        positives=tuple(true) if is_density else (),
        negatives=tuple(false) if is_density else (),
    )


def best_threshold(true: Sequence[float], false: Sequence[float]) -> float:
    def gain(threshold: float) -> float:
        above = [sum(value > threshold for value in values) for values in (true, false)]
        return information_gain(above[0], len(true), above[1], len(false))

    cuts = [(low + high) / 2 for low, high in pairwise(sorted({0.0, *true, *false}))]
    return max(cuts, key=gain, default=0.0)


def information_gain(true_above: int, true: int, false_above: int, false: int) -> float:
    """Zero for a split that has the false ones on top."""
    if true_above * false <= false_above * true:
        return 0.0
    sides = ((true_above, false_above), (true - true_above, false - false_above))
    return _entropy(true, false) - sum(sum(side) * _entropy(*side) for side in sides) / (true + false)


def _entropy(*counts: int) -> float:
    return -sum(count / sum(counts) * math.log2(count / sum(counts)) for count in counts if count)


def _density(value: float, seeds: Sequence[float]) -> float:
    """Equation 3, a Gaussian around each seed; on a log scale, since the values span many powers of ten."""
    points = [_logarithm(seed) for seed in seeds]
    width = max(_MIN_BANDWIDTH, pstdev(points) * len(points) ** -0.2)
    kernels = (math.exp(-(((_logarithm(value) - point) / width) ** 2) / 2) for point in points)
    return _DENSITY_FLOOR + fmean(kernels) / (width * math.sqrt(2 * math.pi))


def _logarithm(value: float) -> float:
    return math.log(value + 1e-5)
