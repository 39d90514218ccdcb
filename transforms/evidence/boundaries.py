"""Whether a term is a whole name. These clues give a probability that multiplies the fact's."""

import numpy as np

from transforms.evidence.terms import Measures, TermView
from transforms.names.boundaries import SIGNS, plainness
from transforms.names.members import largest
from transforms.names.profiles import PART, TAIL, WHOLE, found_by_rules
from transforms.names.uses import NOUN

CONFIRMED = 5.5
"""Past this many independent documents, more say nothing new."""

_OF_OTHERS = ("whole", "in_a_name", "in_a_member", "of_a_member", "tail_is_member", "of_members", "confirmed")
_OF_THE_CLASS = ("described", "introduced", "typical", "often_ruled", "usual")
WORDS = dict.fromkeys((*SIGNS, *_OF_OTHERS, *_OF_THE_CLASS), ("boundaries", "it may not be a whole name"))


def measure(view: TermView) -> Measures:
    profiles, members = view.profiles, view.members
    is_noun = profiles.signs[:, [SIGNS.index("noun")]]
    wordings = np.array([[term.wordings] for term in profiles.terms], np.float32)
    documents = np.array([[term.documents] for term in profiles.terms], np.float32)
    wholes = (members.linked(profiles, WHOLE) / wordings).tocsr().minimum(1)
    parts, tails = (members.linked(profiles, role).minimum(1) for role in (PART, TAIL))
    ruled = found_by_rules(profiles, view.classes)
    whole = members.whole[:, None]
    signs = {sign: profiles.signs[:, [column]] for column, sign in enumerate(SIGNS)}
    signs |= _class_words_inside(view)
    return signs | {
        # In "the DNS protocol" a name qualifies a noun, and is a protocol all the same.
        "attribute": signs["attribute"] * ~view.called,
        # "General Motors" is a company's whole name, but "General Brandt" is no person's.
        "titled": signs["titled"] * (1 + view.people),
        # An everyday word is seldom an instance, but "metals such as gold" says that this one is.
        "last_word": signs["last_word"] * (ruled == 0),
        "ordinary_word": signs["ordinary_word"] * (ruled == 0),
        "whole": np.ones((1, 1), np.float32),
        "confirmed": np.log(np.minimum(np.minimum(wordings, documents), CONFIRMED)),
        "often_ruled": np.log(np.maximum(ruled, 1)),
        "usual": view.precedent.usual_signs(profiles),
        # The reader seldom takes a piece of a name for a clear member, though it does two in one.
        "typical": np.maximum(view.answer, 0) ** 2 * (1 - signs["two_names"]),
        "in_a_name": largest(wholes, whole) * (1 - is_noun),
        "in_a_member": largest(wholes, members.chances * np.sqrt(whole)),
        "of_a_member": largest(parts, members.chances * whole**2) * is_noun,
        # "France and Italy" is two countries.
        "of_members": (parts @ members.chances / 2) ** 2 * signs["two_names"],
        "tail_is_member": largest(tails, members.chances) * is_noun,
    }


def _class_words_inside(view: TermView) -> Measures:
    """A phrase such as "new metal" only describes one, and "metal rhenium" has a word too many."""
    heads = [{name.rpartition(" ")[2] for name in names} for names in view.own_names]
    every = set[str]().union(*heads)
    described, introduced = np.zeros((2, len(view.profiles.terms), len(heads)), np.float32)
    for row, term in enumerate(view.profiles.terms):
        *modifiers, last = term.key.split() if term.sense == NOUN else [""]
        if modifiers and last in every:
            described[row] = [(last in words) * min(map(plainness, modifiers)) for words in heads]
        if not every.isdisjoint(modifiers):
            introduced[row] = [not words.isdisjoint(modifiers) for words in heads]
    return {"described": described, "introduced": introduced}
