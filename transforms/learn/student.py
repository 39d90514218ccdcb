"""The student: for each class, logistic regression on a term's contexts, spelling and neighbours."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from transforms.learn.linear import Folds
from transforms.models.encoder import Floats
from transforms.names.members import Members
from transforms.names.profiles import BESIDE, COLUMNS, TAIL, Profiles

_MIN_TERMS_A_FEATURE = 3
_NEIGHBOUR_WEIGHT = 1.0
_PENALTY = 0.3


@dataclass(frozen=True)
class Student:
    neighbours: Members
    """What it was taught, which also tells it what a term's neighbours are."""
    model: Folds

    def log_odds(self, profiles: Profiles) -> Floats:
        return self.model.log_odds(_features(profiles, self.neighbours), profiles.hashes())


def train_student(
    examples: Profiles,
    targets: Floats,
    neighbours: Members,
    penalty: float = _PENALTY,
    importance: Floats | None = None,
    nuisance: sparse.csr_array | None = None,
) -> Student:
    """`targets` has each term's chance for each class. The last two are as for Folds.fit."""
    model = Folds.fit(
        _features(examples, neighbours),
        examples.hashes(),
        targets,
        penalty,
        _MIN_TERMS_A_FEATURE,
        importance,
        nuisance,
    )
    return Student(neighbours, model)


def _features(profiles: Profiles, neighbours: Members) -> sparse.csr_array:
    """Its own, and how often it stands in each way to a member of each class, as in "X, <a state>"."""
    links = profiles.links[(profiles.links[:, 1] > TAIL) | (profiles.links[:, 1] == BESIDE)]
    rows = neighbours.find(links[:, 2])
    found, classes = np.nonzero(neighbours.chances[rows[rows >= 0]] > 0.5)
    terms, roles, _ = links[rows >= 0][found].T
    places = terms, (roles * 211 + classes) % COLUMNS
    counts = sparse.csr_array((np.ones(len(terms), np.float32), places), profiles.features.shape)
    damping = np.array([term.wordings for term in profiles.terms], np.float32) ** -0.35 * _NEIGHBOUR_WEIGHT
    constant = sparse.csr_array(np.full((len(damping), 1), 3, np.float32))
    return sparse.hstack([profiles.features + counts.sqrt() * damping[:, None], constant], format="csr")
