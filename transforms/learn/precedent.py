"""A second student, which learns from the names that rules found. On a large corpus those are thousands."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from transforms.learn.sample import represented
from transforms.learn.student import Student, train_student
from transforms.models.encoder import Floats
from transforms.names.boundaries import OF_NAMES, SIGNS
from transforms.names.members import Members
from transforms.names.profiles import Profiles, found_by_rules

_EXAMPLES_FOR_HALF_TRUST = 60
_EXAMPLES_FOR_HALF_MATURITY = 150
_EXAMPLES_WEIGHT = 2_000
_PENALTY = 4.0
_SIGNS = [SIGNS.index(sign) for sign in (*OF_NAMES, "numbered", "continued")]
_RARE_SIGN = 0.005
_BANDS = 9
_EXPONENT = 0.6
_MOST_DOCUMENTS = 300
"""Rules find a member that is in n documents in proportion to n ** _EXPONENT, up to this n."""


@dataclass(frozen=True)
class Precedent:
    """The arrays have a value for each class."""

    student: Student
    midpoint: Floats
    """The student's score at which half of all terms are members."""
    examples: Floats
    """How many names the rules found."""
    typical_documents: Floats
    sign_ratios: Floats
    """By sign of a broken name: the log of how much more usual it is in the examples than in all terms."""

    @property
    def trust(self) -> Floats:
        """From 0 to 1: how much the student's word counts."""
        return self.examples / (self.examples + _EXAMPLES_FOR_HALF_TRUST)

    @property
    def maturity(self) -> Floats:
        return maturity_of(self.examples)

    def log_odds(self, profiles: Profiles) -> Floats:
        return self.student.log_odds(profiles) - self.midpoint

    def usual_signs(self, profiles: Profiles) -> Floats:
        """An "and" inside a name is usual in a film's, and not in a city's."""
        sums: Floats = profiles.signs[:, _SIGNS].clip(0, 1) @ self.sign_ratios
        return sums


def maturity_of(examples: Floats) -> Floats:
    """From 0 to 1: how far so many examples take the reader's place."""
    return examples**2 / (examples**2 + _EXAMPLES_FOR_HALF_MATURITY**2)


def learn_precedent(examples: Profiles, classes: list[str], believed: Members) -> Precedent:
    """`believed` has the reader's members. Together with the rules', they are the known neighbours."""
    found, documents = (
        found_by_rules(examples, classes),
        np.array([[t.documents] for t in examples.terms], np.float32),
    )
    is_found = found > 0
    own = Members.of(examples.hashes(), is_found.astype(np.float32), np.ones(len(found), np.float32))
    counts = is_found.sum(0)
    weights = np.where(is_found, np.clip(_EXAMPLES_WEIGHT / np.maximum(counts, 1), 1, 40), 1) * np.minimum(
        1, documents / 3
    )
    # Rules find frequent names more readily. A feature for each band takes that up, and is then dropped.
    bands = np.minimum(np.log2(documents[:, 0]).astype(int), _BANDS - 1)
    frequency = sparse.csr_array(3 * np.eye(_BANDS, dtype=np.float32)[bands])
    student = train_student(
        examples,
        is_found.astype(np.float32),
        Members.merged([own, believed]),
        _PENALTY,
        weights.astype(np.float32),
        frequency,
    )
    scores, shares = student.log_odds(examples), represented(examples.terms)
    described = np.array([term.wordings > 1 for term in examples.terms])
    midpoints, typical = np.zeros(len(classes), np.float32), np.ones(len(classes), np.float32)
    for column in np.flatnonzero(counts):
        # A term with one wording is described too poorly to say where members end, unless most are such.
        rows = described | (is_found[described, column].sum() < _EXAMPLES_FOR_HALF_TRUST)
        arrays = scores[:, column], found[:, column], documents[:, 0], shares
        midpoints[column] = midpoint(*(array[rows] for array in arrays))
        typical[column] = np.median(documents[is_found[:, column]])
    ratios = _sign_ratios(examples, is_found)
    return Precedent(student, midpoints, counts.astype(np.float32), typical, ratios)


def _sign_ratios(examples: Profiles, is_found: NDArray[np.bool_]) -> Floats:
    signs = examples.signs[:, _SIGNS].clip(0, 1)
    usual = signs.mean(0)[:, None]
    own = (signs.T @ is_found + _EXAMPLES_FOR_HALF_TRUST * usual) / (
        is_found.sum(0) + _EXAMPLES_FOR_HALF_TRUST
    )
    ratios: Floats = np.log((own + _RARE_SIGN) / (usual + _RARE_SIGN)).astype(np.float32).round(3)
    return ratios


def midpoint(scores: Floats, found: Floats, documents: Floats, shares: NDArray[np.float64]) -> float:
    """Learning from positive and unlabelled examples. `shares` is how many terms each stands for.

    The best terms are members, and show how often rules find one. Where they find half as many,
    half of the terms are members.
    """
    order = np.argsort(-scores, kind="stable")
    seen = np.cumsum((shares * found)[order])
    expected = np.cumsum((shares * np.minimum(documents, _MOST_DOCUMENTS) ** _EXPONENT)[order])
    best = np.searchsorted(seen, seen[-1] / 2)
    surplus = seen - expected * seen[best] / expected[best] / 2
    return float(scores[order[surplus.argmax()]])
