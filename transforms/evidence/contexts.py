"""What the words around a term say."""

import numpy as np

from transforms.evidence.terms import Measures, TermView

WORDS = {
    "contexts": ("context", "the words around it, and its spelling"),
    "contexts_alone": ("context", "the words around it, and its spelling"),
    "called": ("context", "the class's name stands next to it"),
}


def measure(view: TermView) -> Measures:
    contexts = view.contexts.clip(-5, 5)
    return {
        "contexts": contexts,
        "contexts_alone": contexts * ~view.sampled,
        "called": view.called.astype(np.float32),
    }
