"""What discover and extract print when they end."""

import heapq
import shlex
from collections import Counter

import pyarrow as pa
import pyarrow.compute as pc

from knowitall.results.facts import BRIEF_COLUMNS
from knowitall.results.folder import Folder
from knowitall.results.records import in_ontology_order
from knowitall.results.reviews import read_reviews, verdict_column
from knowitall.results.run import FACTS, RECORDS, read_manifest
from knowitall.results.text import counted, fact_name, heading, print_table, value_with_unit
from knowitall.selection import REJECTED
from knowitall.terminal import printable
from schemas.codec import Row
from schemas.facts import SURE
from schemas.manifest import Manifest

_BEST_FACTS = 10
_BEST_RECORDS = 5


def print_summary(path: str) -> None:
    folder = Folder(path)
    manifest = read_manifest(folder)
    if manifest.job == "discover":
        _print_facts(folder, manifest)
    elif manifest.job == "extract":
        _print_records(folder, manifest)
    if manifest.rejects:
        print(heading(f"Skipped: {counted(sum(manifest.rejects.values()), 'input')}"))
        reasons = Counter(manifest.rejects).most_common()
        print_table((), [(f"{count:,}", reason) for reason, count in reasons], right={0}, indent=2)
        print()
    for remark in manifest.notes:
        print(printable(remark))
    if manifest.job in ("discover", "extract"):
        run = shlex.quote(path)
        print(f"Next: knowitall show {run}, or knowitall report {run}")


def _print_facts(folder: Folder, manifest: Manifest) -> None:
    order = [("probability", "descending"), ("documents", "descending"), ("fact_id", "ascending")]
    best: dict[str, list[Row]] = {predicate: [] for predicate in manifest.predicates}
    verdicts = read_reviews(folder).verdicts
    for batch in map(pa.table, folder.batches(FACTS, BRIEF_COLUMNS)):
        kept = batch.filter(pc.invert(pc.is_in(verdict_column(batch, verdicts), pa.array([REJECTED]))))
        for predicate, rows in best.items():
            own = kept.filter(pc.equal(kept["predicate"], predicate))
            rows += own.sort_by(order).slice(0, _BEST_FACTS).to_pylist()
            rows.sort(key=lambda row: (-row["probability"], -row["documents"], row["fact_id"]))
            del rows[_BEST_FACTS:]
    for predicate, summary in manifest.predicates.items():
        figures = f"{counted(summary.facts, 'fact')}, {summary.sure:,} at probability {SURE} or more"
        stopped = f" (stopped: {printable(summary.stopped)})" if summary.stopped else ""
        print(f"{heading(predicate)}: {figures}{stopped}")
        lines = [
            (f"{row['probability']:.3f}", fact_name(row["arguments"]), counted(row["documents"], "document"))
            for row in best[predicate]
        ]
        print_table((), lines, indent=2)
        print()


def _print_records(folder: Folder, manifest: Manifest) -> None:
    whole: Counter[str] = Counter()
    alone: Counter[str] = Counter()
    best: dict[str, list[Row]] = {}
    for batch in folder.batches(RECORDS, ["class", "probability", "attributes", "standalone"]):
        for name in pc.unique(batch["class"]).to_pylist():
            own = batch.filter(pc.equal(batch["class"], name))
            records = own.filter(pc.invert(own["standalone"]))
            whole[name] += len(records)
            alone[name] += len(own) - len(records)
            top = records.sort_by([("probability", "descending")]).slice(0, _BEST_RECORDS).to_pylist()
            best[name] = heapq.nlargest(
                _BEST_RECORDS, best.get(name, []) + top, lambda row: row["probability"]
            )
    if not best:
        print("No records were found.\n")
    for name, rows in sorted(best.items()):
        rest = f", and {counted(alone[name], 'value')} standing alone" if alone[name] else ""
        print(f"{heading(name or 'No class')}: {counted(whole[name], 'record')}{rest}")
        print_table(
            (), [(f"{row['probability']:.3f}", _record_line(manifest, row)) for row in rows], indent=2
        )
        print()


def _record_line(manifest: Manifest, record: Row) -> str:
    return "; ".join(
        f"{item['name']}: {value_with_unit(item)}" for item in in_ontology_order(manifest, record)
    )
