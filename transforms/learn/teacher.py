"""From the reader's answers about some of the sample to an opinion of all of it.

The reader's answers are noisy, so kernel ridge regression smooths them over terms that are alike in name and
use. A term that was read is judged by the others' answers, so that a slip does not confirm itself.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse, special

from transforms.evidence.wholeness import wholeness
from transforms.learn.meaning import Meaning
from transforms.learn.reader import Reading
from transforms.learn.sample import Sample
from transforms.models.encoder import Floats, Integers
from transforms.names.members import Members
from transforms.names.profiles import BESIDE, Profiles

_RIDGE = 1.5
_CHUNK_ROWS = 1_000
_CLEAR_MEMBERS = 15
_LEAST_CLEAR_CHANCE = 0.15
"""A class whose best terms get less than this of the reader's answer may have no members here."""
_OWN_SHARE = 0.2
_READINGS_FOR_HALF_TRUST = 150
_LIST_SHARE = 0.5
_MEMBER = 0.45
_CLEAR = 0.55
_MOST_BACKGROUND = 0.3


@dataclass(frozen=True)
class Opinion:
    """Each array has a row for each term of the sample, and a column for each class."""

    answer: Floats
    """The smoothed answer: about 1 for the class's clearest members."""
    likeness: Floats
    """From 0 to 1: how like it is to the terms that the answers make members."""


def opinion_of(
    sample: Sample, readings: Sequence[Reading], meaning: Meaning, verdicts: Mapping[tuple[str, int], bool]
) -> Opinion:
    """`verdicts` are by key and class number."""
    rows, readings = rows_read(sample.profiles, readings)
    if not readings:
        return Opinion(*np.zeros((2, len(sample.vectors), meaning.vectors.shape[1]), np.float32))
    answers, words = _answers(readings, meaning)
    # Answers are scaled to a class's clearest members, unless even those are hardly ever called that.
    best = _best(answers, len(rows)) + 1e-6
    scarcity = _READINGS_FOR_HALF_TRUST / (_READINGS_FOR_HALF_TRUST + len(rows))
    # A short text may have only a class's less typical members.
    presence = np.minimum(1, best / _LEAST_CLEAR_CHANCE) ** (1 - scarcity / 2)
    smoother, own = _Smoother(sample, rows, readings), _OWN_SHARE + (1 - _OWN_SHARE) * scarcity
    # The filler spreads its answer over many words, so a small share says much. A server's chance does not.
    answer = smoother.spread((answers / best).clip(0, 1) ** (1 / 3 if readings[0].vector else 1), own)
    answer += _LIST_SHARE * beside(sample.profiles, answer - answer[rows].mean(0))
    # The reader calls anything a product now and then. In a short text, though, most names may be members.
    answer -= np.median(answer, 0).clip(0, _MOST_BACKGROUND) * (1 - scarcity)
    answer *= presence / np.maximum(_best(answer, len(rows)), _CLEAR)
    lead = answer - answer.max(1, keepdims=True)
    members = special.expit(8 * (answer - _MEMBER) + 10 * lead * _rivalry(answer[rows])[answer.argmax(1)])
    for row, term in enumerate(sample.profiles.terms if verdicts else ()):
        members[row] = [verdicts.get((term.key, n), chance) for n, chance in enumerate(members[row])]
    likeness = smoother.spread(members[rows], own - _OWN_SHARE, words.sqrt()).clip(0, 1)
    # A class such as "task" has members of many kinds, none of which is much like the rest.
    whole = special.expit(wholeness(sample.profiles))[:, None]
    likeness /= np.maximum(_best(likeness * whole, len(rows)), _MEMBER) ** presence
    return Opinion(*(array.round(3).astype(np.float32) for array in (answer, likeness.clip(max=1))))


def _rivalry(answer: Floats) -> Floats:
    """For two classes, 1 if they exclude each other, down to 0 if one's clear members are all the other's."""
    clear = (answer > _CLEAR).astype(np.float32)
    shared = clear.T @ clear
    overlap = shared / (np.minimum.outer(shared.diagonal(), shared.diagonal()) + 2)
    rivalry: Floats = 1 - overlap**2
    return rivalry


def rows_read(profiles: Profiles, readings: Sequence[Reading]) -> tuple[Integers, list[Reading]]:
    by_term = {(reading.key, reading.sense): reading for reading in readings}
    rows = [row for row, term in enumerate(profiles.terms) if term[:2] in by_term]
    return np.array(rows, np.int64), [by_term[profiles.terms[row][:2]] for row in rows]


def _best(values: Floats, readings: int) -> Floats:
    means: Floats = np.sort(values, 0)[-min(_CLEAR_MEMBERS, 1 + readings // 100) :].mean(0)
    return means


def _answers(readings: Sequence[Reading], meaning: Meaning) -> tuple[Floats, sparse.csr_array]:
    """Each reading's chance for each class, and its chances for all its options."""
    starts = np.cumsum([0, *(len(reading.options) for reading in readings)])
    arrays = (np.concatenate([getattr(r, field) for r in readings]) for field in ("chances", "options"))
    chances = sparse.csr_array((*arrays, starts), (len(readings), len(meaning.nearness)), np.float32)
    if readings[0].vector:
        return chances @ meaning.nearness, chances
    return chances[:, : meaning.nearness.shape[1]].toarray(), chances


class _Smoother:
    def __init__(self, sample: Sample, rows: Integers, readings: Sequence[Reading]) -> None:
        self._rows, self._features = rows, sample.profiles.features
        self._vectors = sample.vectors - sample.vectors.sum(0) / (len(sample.vectors) + 20)
        read = self._features[rows]
        self._kernel = _curved(self._vectors[rows] @ self._vectors[rows].T) + _products(read)
        self._inverse = _inverse(self._kernel)
        if readings[0].vector:
            seen = np.array([np.frombuffer(reading.vector, np.float16) for reading in readings], np.float32)
            seen = (seen - seen.mean(0)) / (seen.std(0) + 1e-3) / np.float32(seen.shape[1] ** 0.5)
            self._kernel += _curved(seen @ seen.T)

    def spread(self, targets: Floats, own: float, more: sparse.csr_array | None = None) -> Floats:
        """A term that was read keeps the share `own` of its target. `more` has further features of those."""
        mean = targets.sum(0) / (len(targets) + 5)
        centred = (targets - mean).astype(np.float32)
        weights, read = self._inverse @ centred, self._vectors[self._rows].T
        chunks = np.array_split(self._vectors, 1 + len(self._vectors) // _CHUNK_ROWS)
        result: Floats = np.vstack([_curved(chunk @ read) @ weights for chunk in chunks]) + mean
        columns = np.unique(self._features[self._rows].indices)
        known = self._features[:, columns]
        result += known @ (known[self._rows].T @ weights)
        inverse = _inverse(self._kernel if more is None else self._kernel + _products(more))
        result[self._rows] = targets - (1 - own) * (inverse @ centred) / inverse.diagonal()[:, None]
        return result


def _curved(products: Floats) -> Floats:
    """Near neighbours count for more than a linear model would give them."""
    products += 2 * np.maximum(products, 0) ** 2
    return products


def _products(rows: sparse.csr_array) -> Floats:
    """Of every two rows. Columns that many rows have are multiplied as a dense matrix, which is faster."""
    columns, counts = np.unique(rows.indices, return_counts=True)
    is_common = counts > 50 + rows.shape[0] // 50
    dense, rare = rows[:, columns[is_common]].toarray(), rows[:, columns[~is_common]]
    products: Floats = dense @ dense.T
    transposed = rare.T.tocsr()
    for start in range(0, len(products), _CHUNK_ROWS):
        products[start : start + _CHUNK_ROWS] += (rare[start : start + _CHUNK_ROWS] @ transposed).toarray()
    return products


def _inverse(kernel: Floats) -> Floats:
    matrix = kernel.copy()
    matrix.flat[:: len(matrix) + 1] += _RIDGE
    factor, _ = linalg.lapack.spotrf(matrix.T, overwrite_a=True)
    upper, _ = linalg.lapack.spotri(factor, overwrite_c=True)
    upper += np.triu(upper, 1).T
    inverse: Floats = upper
    return inverse


def beside(profiles: Profiles, values: Floats) -> Floats:
    """For each term, the mean of `values` over the terms that it is listed with."""
    return Members.of(profiles.hashes(), values, special.expit(wholeness(profiles))).mean(profiles, BESIDE)
