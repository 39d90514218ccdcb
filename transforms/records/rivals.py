"""What the candidates of one attribute take from each other, where not all of them can be right."""

import math
from bisect import bisect_left
from collections import defaultdict
from statistics import median_high

from transforms.records.attributes import Candidate, Pool
from transforms.records.view import NOWHERE

_NEAR_TOKENS = 12
_LIST_CHECKED = 100
_RIVALS_COUNTED = 20
# A list this much less likely than the page's best is something else, such as remarks on it.
_WEAKER_LIST = 1.0


def prefer_visible(pool: Pool, least: float, *, in_list: bool) -> None:
    """Hidden text loses to a visible value: any on the page or, in a list of records, one beside it."""
    likely = [c for c in pool.candidates if c.log_odds >= least and c.start != NOWHERE]
    if len({candidate.value.key for candidate in likely}) < 2:
        return
    hides = pool.view.styles.hides
    hidden = [
        c for c in likely if hides(c.element) and not (c.slot and c.slot.log_odds > 0 and pool.is_taught)
    ]
    shown = sorted((c for c in likely if not hides(c.element)), key=lambda c: c.start) if hidden else []
    if not shown:
        return
    starts, keys = [c.start for c in shown], {c.value.key for c in shown}
    best = max(c.log_odds for c in shown)
    for c in hidden:
        if in_list or pool.attribute.most > 1:
            near = shown[
                bisect_left(starts, c.start - _NEAR_TOKENS) : bisect_left(starts, c.end + _NEAR_TOKENS)
            ]
            holder = pool.view.page.parents[c.element]
            rivals = [
                r for r in near if holder in pool.view.page.ancestors(r.element, 3) and r.value != c.value
            ]
            if rivals and pool.attribute.most == 1:
                c.lose("hidden by the page's styles", c.log_odds + 2)
        elif c.value.key not in keys:
            c.lose("hidden by the page's styles", c.log_odds - min(best - 2, 0))


def weigh_rivals(pool: Pool, least: float) -> None:
    """Derived evidence says how well a text fits, and not that others on the page fit too."""
    likely = [candidate for candidate in pool.candidates if candidate.log_odds > -4]
    if pool.attribute.most > 1:
        _keep_best_list(pool, likely)
        return
    best: dict[str, Candidate] = {}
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


def _keep_best_list(pool: Pool, likely: list[Candidate]) -> None:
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
