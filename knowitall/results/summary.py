"""What discover and extract print when they end."""

import shlex
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import groupby
from operator import itemgetter

import pyarrow as pa
import pyarrow.compute as pc

from knowitall.results.counts import count_facts, counts_at, shown_probability
from knowitall.results.facts import best_facts_first, fact_pieces, leading_rows, rows_of, split_by
from knowitall.results.folder import Folder
from knowitall.results.records import ChosenRecords, in_ontology_order
from knowitall.results.run import finished_manifest
from knowitall.results.text import counted, fact_name, heading, print_table, value_with_unit
from knowitall.selection import Selection
from knowitall.terminal import printable
from schemas.codec import Row
from schemas.facts import SURE
from schemas.manifest import Manifest
from transforms.search.schedule import EXHAUSTED

_BEST = 5
_BEST_OF_ONE = 10


def print_summary(path: str) -> None:
    folder = Folder(path)
    manifest = finished_manifest(folder)
    best = None
    if manifest.job == "discover":
        best = _print_facts(folder, manifest)
    elif manifest.job == "extract":
        best = _print_records(folder, manifest)
    if manifest.rejects:
        print(heading(f"Skipped: {counted(sum(manifest.rejects.values()), 'input')}"))
        reasons = Counter(manifest.rejects).most_common()
        print_table((), [(f"{count:,}", reason) for reason, count in reasons], right={0}, indent=2)
        print()
    for remark in manifest.notes:
        print(printable(remark))
    run, steps = shlex.quote(path), []
    if best is not None:
        steps = [
            (f"knowitall show {run}", "lists more"),
            (f"knowitall explain {run} {shlex.quote(best)}", "says why"),
            (f"knowitall report {run}", "writes a page to browse"),
            (f"knowitall export {run} --out results.xlsx", "writes a spreadsheet"),
        ]
    if manifest.rejects and manifest.job in ("discover", "extract"):
        steps.append((f"knowitall show {run} --rejects", "lists what was skipped"))
    if steps:
        print(heading("Next:"))
        print_table((), [(command, f"# {purpose}") for command, purpose in steps], indent=2, cut=False)


def _print_facts(folder: Folder, manifest: Manifest) -> str | None:
    """Gives what `explain` takes for the first that it printed."""
    found, sure, rejected = Counter[str](), Counter[str](), Counter[str]()

    def counted_pieces() -> Iterator[pa.Table]:
        for piece in fact_pieces(folder):
            for predicate, own in split_by(piece, "predicate").items():
                found[predicate] += count_facts(own)
                sure[predicate] += count_facts(own, SURE)
                rejected[predicate] += len(own) - count_facts(own)
            yield piece.filter(counts_at(piece, 0))

    order = partial(best_facts_first, predicates=manifest.predicates)
    limit = _BEST if len(manifest.predicates) > 1 else _BEST_OF_ONE
    best = leading_rows(counted_pieces(), order, "predicate", limit)
    for predicate, summary in manifest.predicates.items():
        figures = f"{counted(found[predicate], 'fact')}, {sure[predicate]:,} at probability {SURE} or more"
        remarks = [f"without {rejected[predicate]:,} that you rejected"] * bool(rejected[predicate])
        remarks += [f"stopped: {printable(summary.stopped)}"] * (summary.stopped not in ("", EXHAUSTED))
        print(f"{heading(predicate)}: {figures}" + "".join(f" ({remark})" for remark in remarks))
        lines = [
            (
                shown_probability(row["probability"]),
                fact_name(row["arguments"]),
                counted(row["documents"], "document"),
            )
            for row in rows_of(best.filter(pc.equal(best["predicate"], predicate)))
        ]
        print_table((), lines, indent=2)
        print()
    for row in rows_of(best):
        name = fact_name(row["arguments"])
        return name if name.isprintable() and not name.startswith("-") else row["fact_id"]
    return None


def _print_records(folder: Folder, manifest: Manifest) -> str | None:
    chosen = ChosenRecords(folder, manifest, Selection(), _BEST)
    best = list(chosen)
    if not best:
        print("No records were found.\n")
    for name, rows in groupby(best, itemgetter("class")):
        print(f"{heading(name or 'No class')}: {chosen.count(name)}")
        whole = (row for row in rows if not row["standalone"])
        print_table(
            (), [(shown_probability(r["probability"]), _record_line(manifest, r)) for r in whole], indent=2
        )
        print()
    return best[0]["record_id"][:8] if best else None


def _record_line(manifest: Manifest, record: Row) -> str:
    return "; ".join(
        f"{item['name']}: {value_with_unit(item)}" for item in in_ontology_order(manifest, record)
    )
