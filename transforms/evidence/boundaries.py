"""Whether a term is a whole name. These clues give a probability that multiplies the fact's."""

import numpy as np

from transforms.evidence.terms import Measures, TermView
from transforms.evidence.weights import load_weights
from transforms.models.encoder import Floats
from transforms.names.boundaries import SIGNS
from transforms.names.members import largest
from transforms.names.profiles import PART, TAIL, WHOLE, Profiles

_OF_OTHERS = ("whole", "in_a_name", "in_a_member", "of_names", "of_a_member", "tail_is_member")
WORDS = dict.fromkeys((*SIGNS, *_OF_OTHERS), ("boundaries", "it may not be a whole name"))


def wholeness(profiles: Profiles) -> Floats:
    """The log odds by its own signs, before other terms are heard."""
    weights = load_weights()["class"]
    log_odds = profiles.signs.astype(float) * [weights.get(sign, 0) for sign in SIGNS]
    rounded: Floats = (log_odds.sum(1) + weights["whole"]).round(3).astype(np.float32)
    return rounded


def measure(view: TermView) -> Measures:
    profiles, members = view.profiles, view.members
    is_noun = profiles.signs[:, [SIGNS.index("noun")]]
    wordings = np.array([[term.wordings] for term in profiles.terms], np.float32)
    wholes = (members.linked(profiles, WHOLE) / wordings).tocsr().minimum(1)
    parts, tails = (members.linked(profiles, role).minimum(1) for role in (PART, TAIL))
    whole = members.whole[:, None]
    signs = {sign: profiles.signs[:, [column]] for column, sign in enumerate(SIGNS)}
    return signs | {
        # In "the DNS protocol" a name qualifies a noun, and is a protocol all the same.
        "attribute": signs["attribute"] * ~view.called,
        "whole": np.ones((1, 1), np.float32),
        "in_a_name": largest(wholes, whole) * (1 - is_noun),
        "in_a_member": largest(wholes, members.chances * np.sqrt(whole)),
        "of_names": largest(parts, whole) * (1 - is_noun),
        "of_a_member": largest(parts, members.chances * whole**2) * is_noun,
        "tail_is_member": largest(tails, members.chances) * is_noun,
    }
