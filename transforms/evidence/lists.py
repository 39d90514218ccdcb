"""What the other items of a term's lists say."""

from transforms.evidence.terms import Measures, TermView
from transforms.names.profiles import BESIDE

WORDS = {"listed": ("lists", "the names that it is listed with")}


def measure(view: TermView) -> Measures:
    return {"listed": 4 * view.members.mean(view.profiles, BESIDE)}
