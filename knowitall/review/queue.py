"""Which facts or records to ask about: the most telling ones, and a random sample."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knowitall.results.facts import split_by
from knowitall.review.sampling import draw_order, draw_strata
from schemas.verdicts import Stratum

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


def draw_from(facts: pa.Table, size: int, floor: float, generation: int) -> list[Stratum]:
    """A sample of one predicate's facts, or of one class's records. Lone values are no records."""
    if "standalone" in facts.column_names:
        facts = facts.filter(pc.invert(facts["standalone"]))
    names = map(tuple, facts["arguments"].to_pylist())
    candidates = list(zip(names, facts["probability"].to_pylist(), strict=True))
    return (
        draw_strata(facts["predicate"][0].as_py(), candidates, size, floor, generation) if candidates else []
    )


def as_facts(records: pa.Table) -> pa.Table:
    """Records with the two columns by which facts are queued and drawn."""
    ids = records["record_id"].combine_chunks()
    arguments = pa.ListArray.from_arrays(np.arange(len(ids) + 1, dtype=np.int32), ids)
    return records.append_column("predicate", records["class"]).append_column("arguments", arguments)
