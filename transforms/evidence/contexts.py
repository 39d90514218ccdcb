"""What the words around a term say."""

import numpy as np

from transforms.evidence.terms import Measures, TermView

WORDS = {
    "contexts": ("context", "the words around it, and its spelling"),
    "many_contexts": ("context", "the words around it, and its spelling"),
    "contexts_alone": ("context", "the words around it, and its spelling"),
    "attested": ("context", "it is used in several ways"),
    "called": ("context", "the class's name stands next to it"),
}


def measure(view: TermView) -> Measures:
    terms = view.profiles.terms
    wordings = np.log([[term.wordings] for term in terms], dtype=np.float32)
    contexts = view.contexts.clip(-5, 5)
    return {
        "contexts": contexts,
        "many_contexts": contexts * wordings,
        "contexts_alone": contexts * ~view.sampled,
        "attested": wordings,
        "called": view.called.astype(np.float32),
    }
