"""How a term compares with the names that rules found. It counts for more the more of those there are."""

import numpy as np

from transforms.evidence.terms import Measures, TermView
from transforms.names.profiles import found_by_rules

WORDS = {
    "precedent": ("context", "it is used as the names are that rules found"),
    "precedent_alone": ("context", "it is used as the names are that rules found"),
    "superseded": ("reader", "the kind of thing that the reader takes it for"),
    "well_known": ("context", "the documents that have it"),
    "obscure": ("context", "most members are far better known"),
    "shortfall": ("rules", "rules found it less often than a member this frequent"),
    "many_examples": ("prior", "any candidate"),
}

_WELL_KNOWN = 8
_OBSCURE = 12
_SMOOTHING = 1.5


def measure(view: TermView) -> Measures:
    precedent, terms = view.precedent, view.profiles.terms
    documents = np.array([[term.documents] for term in terms], np.float32)
    independent = np.minimum(documents, [[min(term.wordings, _WELL_KNOWN)] for term in terms])
    log_odds = precedent.log_odds(view.profiles).clip(-6, 6)
    found = found_by_rules(view.profiles, view.classes)
    measures = {
        "precedent": log_odds,
        "precedent_alone": log_odds * ~view.sampled,
        "superseded": 4 * (view.answer - 0.5) * view.sampled,
        "well_known": np.log(independent),
        "obscure": np.log(np.maximum(1, precedent.typical_documents / np.maximum(documents, _OBSCURE))),
        "shortfall": np.minimum(
            0, np.log((found + _SMOOTHING) / (precedent.expected(documents) + _SMOOTHING))
        ),
        "many_examples": np.ones((1, 1)),
    }
    return {name: (values * precedent.trust).astype(np.float32) for name, values in measures.items()}
