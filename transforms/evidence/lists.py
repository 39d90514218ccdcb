"""What the other items of a term's lists say."""

from transforms.evidence.terms import Measures, TermView
from transforms.names.profiles import BESIDE

WORDS = {
    "listed": ("lists", "the names that it is listed with"),
    "listed_with_others": ("lists", "the names that it is listed with"),
}


def measure(view: TermView) -> Measures:
    neighbours = view.members.linked(view.profiles, BESIDE).sqrt() @ view.members.whole
    return {
        "listed": 4 * view.members.mean(view.profiles, BESIDE),
        "listed_with_others": (neighbours / (neighbours + 0.5))[:, None],
    }
