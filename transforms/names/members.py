"""A table of terms by the hash of their key, small enough for every worker to hold."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from transforms.models.encoder import Floats, Integers
from transforms.names.profiles import Profiles

MAX_CELLS = 10_000_000
"""Terms times classes. Past it, the least likely members are left out."""


@dataclass(frozen=True)
class Members:
    hashes: Integers
    """In order."""
    chances: Floats
    """By term and class."""
    whole: Floats
    """The chance that each is a whole name."""

    @classmethod
    def of(cls, hashes: Integers, chances: Floats, whole: Floats) -> "Members":
        """A key with several senses has the best figures of any."""
        order = np.argsort(hashes, kind="stable")
        distinct, starts = np.unique(hashes[order], return_index=True)
        chances, whole = (np.maximum.reduceat(a[order], starts) if len(a) else a for a in (chances, whole))
        kept = np.sort(np.argsort(-chances.max(1), kind="stable")[: MAX_CELLS // chances.shape[1]])
        return cls(distinct[kept], chances[kept].astype(np.float32), whole[kept].astype(np.float32))

    @classmethod
    def merged(cls, tables: Iterable["Members"]) -> "Members":
        columns = zip(*((table.hashes, table.chances, table.whole) for table in tables), strict=True)
        return cls.of(*map(np.concatenate, columns))

    def find(self, hashes: Integers) -> Integers:
        """The row of each, or -1."""
        if not len(self.hashes):
            return np.full(len(hashes), -1)
        rows = np.searchsorted(self.hashes, hashes)
        return np.where(self.hashes.take(rows, mode="clip") == hashes, rows, -1)

    def linked(self, profiles: Profiles, role: int) -> sparse.csr_array:
        """How often each term of `profiles` has each of this table's in a role."""
        terms, _, hashes = profiles.links[profiles.links[:, 1] == role].T
        rows = self.find(hashes)
        places = terms[rows >= 0], rows[rows >= 0]
        return sparse.csr_array(
            (np.ones(len(places[0]), np.float32), places), (len(profiles.terms), len(self.hashes))
        )

    def mean(self, profiles: Profiles, role: int) -> Floats:
        """The mean chances of the whole names in a role, drawn towards 0 where they are few."""
        weights = self.linked(profiles, role).sqrt() * self.whole
        means: Floats = (weights @ self.chances) / (weights.sum(1)[:, None] + 0.5)
        return means


def largest(links: sparse.csr_array, values: Floats) -> Floats:
    """For each row and each column of `values`, the largest product of a link and its term's value."""
    result = np.zeros((links.shape[0], values.shape[1]), np.float32)
    rows = np.repeat(np.arange(links.shape[0]), np.diff(links.indptr))
    np.maximum.at(result, rows, links.data[:, None] * values[links.indices])
    return result
