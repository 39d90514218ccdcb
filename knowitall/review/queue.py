"""Which facts are most worth a person's verdict."""

import numpy as np
import pyarrow as pa

from knowitall.results.facts import split_by
from knowitall.review.sampling import draw_order

# Where a verdict is hardest to foresee, and where facts wait just short of being believed.
_MOST_TELLING = 0.42
_SPREAD = 0.08


def most_worth_asking(facts: pa.Table, limit: int) -> pa.Table:
    """Up to `limit` of each predicate. They take turns, so a review that stops early has seen them all."""
    parts, turns = [facts.slice(0, 0)], list[int]()
    for predicate, own in split_by(facts, "predicate").items():
        # Near-equal probabilities often have one cause, and one verdict on that is enough.
        lots = np.array([draw_order(predicate, names) / 2**64 for names in own["arguments"].to_pylist()])
        doubt = np.abs(own["probability"].to_numpy() - _MOST_TELLING) + _SPREAD * lots
        parts.append(own.take(np.argsort(doubt, kind="stable")[:limit]))
        turns += range(len(parts[-1]))
    return pa.concat_tables(parts).take(np.argsort(np.array(turns, np.int64), kind="stable"))
