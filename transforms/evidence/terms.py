"""What a source of evidence about terms is shown."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from transforms.learn.precedent import Precedent
from transforms.models.encoder import Floats
from transforms.names.members import Members
from transforms.names.profiles import Profiles

Measures = dict[str, Floats]
"""By clue: its value for each term and class, or in one column for each term."""


@dataclass(frozen=True)
class TermView:
    """The later arrays have a row for each term and a column for each class."""

    profiles: Profiles
    classes: Sequence[str]
    own_names: Sequence[frozenset[str]]
    """The keys of each class's names."""
    people: Floats
    """For each class, 1 if its instances are people."""
    sampled: NDArray[np.bool_]
    """Whether the pretrained models saw it. If not, the next three are 0."""
    answer: Floats
    likeness: Floats
    names_class: Floats
    contexts: Floats
    """The student's log odds."""
    members: Members
    precedent: Precedent

    @cached_property
    def called(self) -> NDArray[np.bool_]:
        """Whether the class's name stands next to it."""
        return np.array([[name in term.called for name in self.classes] for term in self.profiles.terms])
