"""What the words around a term say."""

import numpy as np

from transforms.evidence.terms import Measures, TermView
from transforms.names.boundaries import SIGNS

WORDS = {
    "contexts": ("context", "the words around it, and its spelling"),
    "contexts_alone": ("context", "the words around it, and its spelling"),
    "called": ("context", "the class's name stands next to it"),
    "personal": ("context", "how like a person's name it is spelt"),
}


def measure(view: TermView) -> Measures:
    contexts = view.contexts.clip(-5, 5)
    # "Prime Minister" is made of everyday words, and "Ida Brandt" is not.
    ordinary = view.profiles.signs[:, [SIGNS.index("ordinary_share")]]
    return {
        "personal": (1 - 2 * ordinary) * view.people,
        "contexts": contexts,
        "contexts_alone": contexts * ~view.sampled,
        "called": view.called.astype(np.float32),
    }
