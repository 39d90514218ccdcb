"""A second student, which learns from the names that rules found. On a large corpus those are thousands."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from transforms.learn.student import Student, train_student
from transforms.models.encoder import Floats
from transforms.names.members import Members
from transforms.names.profiles import Profiles, found_by_rules

_EXAMPLES_FOR_HALF_TRUST = 60
_EXAMPLES_WEIGHT = 2_000
_PENALTY = 4.0
_BANDS = 9
_EDGE = 0.2
"""The share of a class's examples that look less like members than a doubtful term does."""
_EXPONENT = 0.6
_MOST_EXPECTED = 12


@dataclass(frozen=True)
class Precedent:
    """The arrays have a value for each class."""

    student: Student
    edge: Floats
    trust: Floats
    """From 0 to 1, by the number of examples."""
    rate: Floats
    """Rules find a member that is in n documents in rate * n ** _EXPONENT of them."""
    typical_documents: Floats

    def log_odds(self, profiles: Profiles) -> Floats:
        return self.student.log_odds(profiles) - self.edge

    def expected(self, documents: Floats) -> Floats:
        """In how many documents the rules find a member that is in this many."""
        return np.minimum(self.rate * documents**_EXPONENT, _MOST_EXPECTED)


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
    scores = student.log_odds(examples)
    edge, typical = np.zeros(len(classes), np.float32), np.ones(len(classes), np.float32)
    for column in np.flatnonzero(counts):
        edge[column] = np.quantile(scores[is_found[:, column], column], _EDGE)
        typical[column] = np.median(documents[is_found[:, column]])
    alike = scores > edge + 1
    rate = (found * alike).sum(0) / ((np.minimum(documents, 300) ** _EXPONENT * alike).sum(0) + 1)
    return Precedent(
        student, edge, (counts / (counts + _EXAMPLES_FOR_HALF_TRUST)).astype(np.float32), rate, typical
    )
