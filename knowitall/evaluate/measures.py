"""Precision, recall and calibration of answers that have been judged right or wrong."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby, pairwise

THRESHOLDS = (0.99, 0.9, 0.7, 0.5, 0.1, 0.0)
_BAND_EDGES = (0.0, 0.1, 0.3, 0.5, 0.7, 0.9, 1.0)

Judgement = tuple[float, bool]
"""A probability, and whether the answer is right."""


@dataclass(frozen=True)
class Point:
    """The answers at `threshold` or above. A ratio with nothing to divide by is None."""

    threshold: float
    found: int
    right: int
    precision: float | None
    recall: float | None
    f1: float | None


@dataclass(frozen=True)
class Band:
    low: float
    high: float
    found: int
    mean_probability: float
    share_right: float


def at_threshold(answers: Sequence[Judgement], threshold: float, wanted: int) -> Point:
    passing = [right for probability, right in answers if probability >= threshold]
    found, right = len(passing), sum(passing)
    return Point(
        threshold, found, right, ratio(right, found), ratio(right, wanted), ratio(2 * right, found + wanted)
    )


def curve(answers: Sequence[Judgement], wanted: int) -> Iterator[tuple[float, float]]:
    """Recall and precision at each distinct probability, since no threshold parts equal ones."""
    found = right = 0
    for _, tied in groupby(sorted(answers, reverse=True), key=lambda answer: answer[0]):
        outcomes = [outcome for _, outcome in tied]
        found, right = found + len(outcomes), right + sum(outcomes)
        yield right / max(wanted, 1), right / found


def average_precision(points: Iterable[tuple[float, float]]) -> float:
    steps = pairwise(chain([(0.0, 0.0)], points))
    return sum((recall - before) * precision for (before, _), (recall, precision) in steps)


def calibration(answers: Sequence[Judgement]) -> list[Band]:
    """The bands of probability that have answers, highest first."""
    bands: dict[int, list[Judgement]] = {}
    for answer in answers:
        bands.setdefault(bisect_right(_BAND_EDGES[1:-1], answer[0]), []).append(answer)
    return [
        Band(
            _BAND_EDGES[index],
            _BAND_EDGES[index + 1],
            len(own),
            sum(probability for probability, _ in own) / len(own),
            sum(right for _, right in own) / len(own),
        )
        for index, own in sorted(bands.items(), reverse=True)
    ]


def calibration_error(bands: Sequence[Band]) -> float | None:
    """The mean distance between probability and share right, weighted by the bands' sizes."""
    distance = sum(band.found * abs(band.mean_probability - band.share_right) for band in bands)
    return ratio(distance, sum(band.found for band in bands))


def ratio(part: float, whole: int) -> float | None:
    return part / whole if whole else None
