"""What the candidates of one attribute take from each other, where not all of them can be right."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise, takewhile
from statistics import median_high

from transforms.records.attributes import Pool, ValueCandidate
from transforms.records.view import NOWHERE, PageView

_NEAR_TOKENS = 12
_LIST_CHECKED = 100
_RIVALS_COUNTED = 20
# A list this much less likely than the page's best is something else, such as remarks on it.
_WEAKER_LIST = 1.0


def prefer_visible(pool: Pool, least: float, *, in_list: bool) -> None:
    """Hidden text loses to a visible value: any on the page or, in a list of records, one beside it."""
    if pool.attribute.most > 1 or pool.is_taught:
        return
    likely = [c for c in pool.candidates if c.log_odds >= least and c.start != NOWHERE]
    for loser, loss in list(
        _hidden_beside(pool.view, likely) if in_list else _hidden_ahead(pool.view, likely)
    ):
        loser.lose("hidden by the page's styles", loss)


def _hidden_ahead(view: PageView, likely: list[ValueCandidate]) -> Iterator[tuple[ValueCandidate, float]]:
    if len({candidate.value.key for candidate in likely}) < 2:
        return
    ranked = sorted(likely, key=lambda c: (-c.log_odds, c.start))
    shown = next((c for c in ranked if not view.styles.hides(c.element)), None)
    for c in takewhile(lambda c: c is not shown, ranked) if shown and shown.log_odds > 0 else ():
        same = (other for other in ranked[:_RIVALS_COUNTED] if other.value.key == c.value.key)
        if shown and all(view.styles.hides(other.element) for other in same):
            yield c, c.log_odds - min(shown.log_odds - 2, 0)


def _hidden_beside(view: PageView, likely: list[ValueCandidate]) -> Iterator[tuple[ValueCandidate, float]]:
    page, losers = view.page, dict[ValueCandidate, float]()
    for one, other in pairwise(sorted(likely, key=lambda c: c.start)):
        if not 0 <= other.start - one.end <= _NEAR_TOKENS or one.value.key == other.value.key:
            continue
        shared = page.container(one.start, other.end)
        if all(shared in page.ancestors(c.element, 3) for c in (one, other)):
            hidden = [c for c in (one, other) if view.styles.hides(c.element)]
            losers |= {c: c.log_odds + 2 for c in hidden if len(hidden) == 1}
    yield from losers.items()


def weigh_rivals(pool: Pool, least: float) -> None:
    """Derived evidence says how well a text fits, and not that others on the page fit too."""
    likely = [candidate for candidate in pool.candidates if candidate.log_odds > -4]
    if pool.attribute.most > 1:
        _keep_best_list(pool, likely)
        return
    best: dict[str, ValueCandidate] = {}
    for candidate in sorted(likely, key=lambda c: (-c.log_odds, c.start)):
        best.setdefault(candidate.value.key, candidate)
    ranked = [(c, math.exp(min(c.log_odds, 50))) for c in list(best.values())[:_RIVALS_COUNTED]]
    for candidate in likely:
        key = candidate.value.key
        # A part or a longer form of a value is half a rival.
        odds = sum(
            o * (0.5 if c.value.key in key or key in c.value.key else 1)
            for c, o in ranked
            if c.value.key != key
        )
        loss = math.log1p(odds)
        # The best is still worth taking, however many others there are.
        if key == ranked[0][0].value.key and candidate.log_odds >= least:
            loss = min(loss, candidate.log_odds - least - 0.01)
        elif candidate.log_odds - loss >= least:
            loss = candidate.log_odds - least + 0.01
        candidate.lose("other values on the page", loss)


def _keep_best_list(pool: Pool, likely: list[ValueCandidate]) -> None:
    paths, lists = pool.view.layout.paths, defaultdict(list)
    for c in likely:
        lists[c.series or (paths[c.element] if c.start != NOWHERE else None)].append(c)
    odds = {place: median_high(c.log_odds for c in members) for place, members in lists.items()}
    # One stray item does not outdo a whole list.
    ranks = {place: odds[place] + math.log(len(members)) for place, members in lists.items()}
    best = max(ranks, key=lambda place: ranks[place], default=None)
    for place, members in lists.items():
        is_weaker = odds[place] < odds[best] - _WEAKER_LIST
        for candidate in members:
            is_part = place != best and any(
                c.start <= candidate.start < c.end for c in lists[best][:_LIST_CHECKED]
            )
            if is_weaker or is_part or candidate.log_odds < odds[best] - 5 * _WEAKER_LIST:
                candidate.lose("a likelier list on the page", candidate.log_odds + 1)
