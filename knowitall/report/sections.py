"""The figures on cycles, rules and skipped inputs. They are the whole run's, whatever the filters."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from knowitall.results import charts
from knowitall.results.counts import counts_at, how_many
from knowitall.results.facts import fact_pieces, rows_of
from knowitall.results.folder import Folder
from knowitall.results.reviews import read_reviews
from knowitall.results.run import REJECTS
from knowitall.review.sampling import estimate_precision
from schemas.codec import Row
from schemas.facts import DOUBTFUL, SURE
from schemas.manifest import LEARNED_RULES, CycleSummary, Manifest
from schemas.verdicts import standing

_REJECTS_SHOWN = 50


def discovery(folder: Folder, manifest: Manifest, predicates: Sequence[str]) -> Row:
    reviews = read_reviews(folder)
    accepted = {key: verdict.accepted for key, verdict in standing(reviews.verdicts).items()}
    facts = pa.concat_tables(map(_counted, fact_pieces(folder, ("rules", "cycle"))))
    cycles = [cycle for cycle in _every_cycle(manifest, facts) if cycle.predicate in predicates]

    def chart(title: str, label: str, figure: Callable[[CycleSummary], float | None]) -> str:
        lines: dict[str, list[tuple[float, float]]] = {predicate: [] for predicate in predicates}
        for cycle in cycles:
            if (value := figure(cycle)) is not None:
                lines[cycle.predicate].append((cycle.cycle, value))
        has_line = any(len(points) > 1 for points in lines.values())
        return charts.draw_chart([charts.Chart(title, "cycle", label, lines)]) if has_line else ""

    def figures(predicate: str) -> Row:
        own = facts.filter(pc.equal(facts["predicate"], predicate))
        return {
            "summary": manifest.predicates[predicate],
            "facts": len(own),
            "sure": how_many(own["sure"]),
            "rules": _rule_yields(own),
            "estimates": estimate_precision(
                [s for s in reviews.strata if s.predicate == predicate], accepted
            ),
        }

    return {
        "predicates": {predicate: figures(predicate) for predicate in predicates},
        "cycles": cycles,
        "charts": [
            chart("Yield", "new facts", lambda cycle: cycle.new_facts),
            chart("Signal to noise", "signal over noise", lambda cycle: cycle.signal_to_noise),
        ],
        "learned": (folder.read_bytes(LEARNED_RULES) or b"").decode(errors="replace").strip(),
    }


def _counted(facts: pa.Table) -> pa.Table:
    marked = facts.select(["predicate", "probability", "rules", "cycle"])
    marked = marked.append_column("sure", counts_at(facts, SURE))
    return marked.append_column("doubtful", pc.invert(counts_at(facts, DOUBTFUL))).filter(counts_at(facts, 0))


def _rule_yields(facts: pa.Table) -> list[Row]:
    """How many of the facts each rule found, and how probable they are."""
    rules = facts["rules"].combine_chunks()
    found = facts.select(["probability", "sure"]).take(pc.list_parent_indices(rules))
    found = found.rename_columns(["p", "sure"]).append_column("rule", rules.flatten())
    yields = found.group_by("rule").aggregate([("p", "count"), ("p", "mean"), ("sure", "sum")])
    order = [("sure_sum", "descending"), ("p_count", "descending"), ("rule", "ascending")]
    return list(rows_of(yields.sort_by(order)))


def _every_cycle(manifest: Manifest, facts: pa.Table) -> list[CycleSummary]:
    """The search cycles, and those in which learning found facts in pages that were at hand already.

    Their facts are counted as they are now, so that they add up to what the rest of the report says.
    """
    cycles = {
        (own.cycle, own.predicate): replace(own, new_facts=0, sure=0, doubtful=0) for own in manifest.cycles
    }
    tallies = facts.group_by(["cycle", "predicate"], use_threads=False)
    for row in rows_of(tallies.aggregate([("sure", "count"), ("sure", "sum"), ("doubtful", "sum")])):
        key = row["cycle"], row["predicate"]
        cycle = cycles.get(key, CycleSummary(*key, 0, 0, 0, 0, None))
        cycles[key] = replace(
            cycle, new_facts=row["sure_count"], sure=row["sure_sum"], doubtful=row["doubtful_sum"]
        )
    return sorted(cycles.values(), key=lambda summary: summary.cycle)


def rejects(folder: Folder) -> list[Row]:
    """Each reason with its count and its first few inputs, the most frequent first."""
    reasons: dict[str, Row] = {}
    for batch in folder.batches(REJECTS):
        for tally in pc.value_counts(batch["reason"]).to_pylist():
            own = reasons.setdefault(tally["values"], {"reason": tally["values"], "count": 0, "rows": []})
            own["count"] += tally["counts"]
            examples = batch.filter(pc.equal(batch["reason"], own["reason"]))
            own["rows"] += rows_of(pa.table(examples).slice(0, _REJECTS_SHOWN - len(own["rows"])))
    return sorted(reasons.values(), key=lambda own: (-own["count"], own["reason"]))
