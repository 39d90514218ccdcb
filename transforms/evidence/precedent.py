"""How a term compares with the names that rules found. It counts for more the more of those there are."""

import numpy as np

from transforms.evidence.boundaries import CONFIRMED
from transforms.evidence.terms import Measures, TermView
from transforms.evidence.weights import MATURITY

WORDS = {
    "precedent": ("context", "it is used as the names are that rules found"),
    "obscure": ("context", "most members are far better known"),
    "frequent": ("rules", "rules had many chances to find it"),
}

_OBSCURE = 12


def measure(view: TermView) -> Measures:
    precedent = view.precedent
    documents = np.array([[term.documents] for term in view.profiles.terms], np.float32)
    measures = {
        "precedent": precedent.log_odds(view.profiles).clip(-8, 4),
        "obscure": np.log(np.maximum(1, precedent.typical_documents / np.maximum(documents, _OBSCURE))),
        "frequent": np.log(np.maximum(1, documents / CONFIRMED)),
    }
    trusted = {name: (values * precedent.trust).astype(np.float32) for name, values in measures.items()}
    return trusted | {MATURITY: precedent.maturity[None]}
