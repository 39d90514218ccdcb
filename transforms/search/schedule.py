"""Which queries a cycle sends: the paper's extraction focus (section 2.5) and termination (3.1)."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from schemas.facts import DOUBTFUL, SURE
from schemas.search import Query, QueryProgress, QuerySlice

RECENT_FACTS = 100
DEFAULT_CUTOFF = 0.05
EXHAUSTED = "every matching page was read"

_MIN_SLICE = 10
# However poor its last cycle, a predicate keeps enough downloads to show that it has recovered.
_MIN_SHARE = 0.02

K = TypeVar("K")


@dataclass
class Schedule:
    cursors: dict[tuple[str, Query], str | None] = field(default_factory=dict)
    """By predicate and query. None is a query with no more results."""
    turns: Counter[tuple[str, Query]] = field(default_factory=Counter)
    yields: dict[str, float] = field(default_factory=dict)
    stopped: dict[str, str] = field(default_factory=dict)

    def add(self, predicate: str, queries: Iterable[Query]) -> None:
        for query in queries:
            self.cursors.setdefault((predicate, query), "")

    def open_queries(self) -> dict[str, list[Query]]:
        found: dict[str, list[Query]] = {}
        for (predicate, query), cursor in self.cursors.items():
            if cursor is not None and predicate not in self.stopped:
                found.setdefault(predicate, []).append(query)
        return found

    def slices(self, pages: int) -> list[QuerySlice]:
        """Share out `pages` by yield. Where that is too few for every query, they take turns."""
        queries = self.open_queries()
        slices = []
        for name, share in share_out(pages, {name: self.yields.get(name, 1.0) for name in queries}).items():
            chosen = sorted(queries[name], key=lambda query: self.turns[name, query])[
                : max(1, share // _MIN_SLICE)
            ]
            limits = share_out(share, dict.fromkeys(chosen, 1.0))
            slices += [QuerySlice(q, name, n, self.cursors[name, q] or "") for q, n in limits.items() if n]
        return slices

    def advance(self, progress: Iterable[QueryProgress]) -> None:
        for step in progress:
            self.cursors[step.predicate, step.query] = None if step.exhausted else step.cursor
            self.turns[step.predicate, step.query] += 1


def share_out(total: int, weights: Mapping[K, float]) -> dict[K, int]:
    """Whole shares that add up to `total`."""
    floor = _MIN_SHARE * sum(weights.values()) or 1.0
    raised = {key: max(weight, floor) for key, weight in weights.items()}
    exact = {key: total * weight / sum(raised.values()) for key, weight in raised.items()}
    shares = {key: int(value) for key, value in exact.items()}
    for key in sorted(exact, key=lambda key: shares[key] - exact[key])[: total - sum(shares.values())]:
        shares[key] += 1
    return shares


def signal_to_noise(recent: Sequence[float]) -> float | None:
    """Of the latest facts' probabilities. None when there is no noise."""
    doubtful = sum(probability < DOUBTFUL for probability in recent)
    return sum(probability >= SURE for probability in recent) / doubtful if doubtful else None
