"""The student: for each class, logistic regression on a term's contexts, spelling and neighbours."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from transforms.learn.linear import fit_logistic
from transforms.models.encoder import Floats, Integers
from transforms.names.members import Members
from transforms.names.profiles import BESIDE, COLUMNS, TAIL, Profiles

# A term is scored by the model of the fold that left it out, or an example would only confirm itself.
_FOLDS = 3
_MIN_TERMS_A_FEATURE = 3
_NEIGHBOUR_WEIGHT = 1.0
_PENALTY = 0.3


@dataclass(frozen=True)
class Student:
    neighbours: Members
    """What it was taught, which also tells it what a term's neighbours are."""
    columns: Integers
    weights: Floats
    """By fold, column and class. The last column is the constant."""

    def log_odds(self, profiles: Profiles) -> Floats:
        design, folds = (
            _design(_features(profiles, self.neighbours), self.columns),
            profiles.hashes() % _FOLDS,
        )
        scores = np.zeros((len(folds), self.weights.shape[2]), np.float32)
        for fold, weights in enumerate(self.weights):
            scores[folds == fold] = design[np.flatnonzero(folds == fold)] @ weights
        return scores


def train_student(
    examples: Profiles,
    targets: Floats,
    neighbours: Members,
    penalty: float = _PENALTY,
    importance: Floats | None = None,
    nuisance: sparse.csr_array | None = None,
) -> Student:
    """`targets` has each term's chance for each class. The features in `nuisance` serve only training."""
    features = _features(examples, neighbours)
    columns, terms = np.unique(features.indices, return_counts=True)
    columns = columns[terms >= _MIN_TERMS_A_FEATURE].astype(np.int64)
    design, folds = _design(features, columns), examples.hashes() % _FOLDS
    design = design if nuisance is None else sparse.hstack([design, nuisance], format="csr")
    importance = np.ones_like(targets) if importance is None else importance
    rows = (np.flatnonzero(folds != fold) for fold in range(_FOLDS))
    weights = [fit_logistic(design[r], targets[r], penalty, importance[r])[: len(columns) + 1] for r in rows]
    return Student(neighbours, columns, np.array(weights))


def _features(profiles: Profiles, neighbours: Members) -> sparse.csr_array:
    """Its own, and how often it stands in each way to a member of each class, as in "X, <a state>"."""
    links = profiles.links[(profiles.links[:, 1] > TAIL) | (profiles.links[:, 1] == BESIDE)]
    rows = neighbours.find(links[:, 2])
    found, classes = np.nonzero(neighbours.chances[rows[rows >= 0]] > 0.5)
    terms, roles, _ = links[rows >= 0][found].T
    places = terms, (roles * 211 + classes) % COLUMNS
    counts = sparse.csr_array((np.ones(len(terms), np.float32), places), profiles.features.shape)
    damping = np.array([term.wordings for term in profiles.terms], np.float32) ** -0.35 * _NEIGHBOUR_WEIGHT
    return (profiles.features + counts.sqrt() * damping[:, None]).tocsr()


def _design(features: sparse.csr_array, columns: Integers) -> sparse.csr_array:
    constant = sparse.csr_array(np.full((features.shape[0], 1), 3, np.float32))
    return sparse.hstack([features[:, columns], constant], format="csr")
