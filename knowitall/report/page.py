"""What the report command does."""

import base64
import hashlib
import json
from collections.abc import Callable
from dataclasses import replace
from importlib.resources import files

import jinja2
import pyarrow as pa
import pyarrow.compute as pc

from knowitall.report.contents import every_cycle, fact_contents, record_contents, rule_yields
from knowitall.results import charts
from knowitall.results.facts import rows_of, select_facts
from knowitall.results.folder import Folder
from knowitall.results.formats import new_file, output_path
from knowitall.results.names import resolve_names
from knowitall.results.records import select_records
from knowitall.results.reviews import read_reviews
from knowitall.results.run import REJECTS, open_results
from knowitall.results.text import counted, fact_name, note
from knowitall.review.sampling import estimate
from knowitall.selection import ANY, Selection
from knowitall.terminal import printable
from schemas.codec import Row
from schemas.facts import SURE
from schemas.manifest import LEARNED_RULES, CycleSummary, Manifest
from schemas.verdicts import standing

_SCRIPTS = ("data.js", "details.js", "list.js")
_REJECTS_SHOWN = 50
# Only the report's own script and style apply, and nothing may be fetched.
_POLICY = "default-src 'none'; script-src '{}'; style-src '{}'; img-src data:"


def write_report(path: str, selection: Selection, out: str | None, sentences: int) -> None:
    folder, manifest = open_results(path)
    target = output_path(out, folder, "report.html", ".html")
    if manifest.job == "discover":
        rows = select_facts(folder, manifest, replace(selection, verdict=selection.verdict or ANY), True)
        contents = fact_contents(folder, manifest, rows, sentences)
        own = _discovery(folder, manifest, rows, resolve_names(selection.names, manifest.predicates))
    else:
        rows = select_records(folder, manifest, selection)
        contents, own = record_contents(folder, manifest, rows), {}
    noun = "fact" if manifest.job == "discover" else "record"
    script = '"use strict";\n' + "\n".join(map(_asset, _SCRIPTS))
    style = _asset("report.css")
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters.update(number="{:,}".format, fact_name=fact_name, counted=counted)
    page = environment.from_string(_asset("report.html")).stream(
        name=folder.path.rpartition("/")[2],
        manifest=manifest,
        noun=noun,
        total=len(rows),
        sure=pc.sum(pc.greater_equal(rows["probability"], SURE)).as_py() or 0,
        sure_from=SURE,
        contents=contents,
        rejects=_rejects(folder),
        settings=json.dumps(manifest.settings, indent=2, ensure_ascii=False),
        script=script,
        style=style,
        policy=_POLICY.format(_digest(script), _digest(style)),
        **own,
    )
    with new_file(target) as partial, partial.open("w", encoding="utf-8", newline="") as stream:
        stream.writelines(page)
    for remark in contents.notes:
        note(remark)
    print(f"Wrote a report of {counted(len(rows), noun)} to {printable(str(target))}")


def _discovery(folder: Folder, manifest: Manifest, facts: pa.Table, predicates: list[str]) -> Row:
    reviews = read_reviews(folder)
    accepted = {key: verdict.accepted for key, verdict in standing(reviews.verdicts).items()}
    cycles = [cycle for cycle in every_cycle(folder, manifest) if cycle.predicate in predicates]

    def chart(title: str, label: str, figure: Callable[[CycleSummary], float | None]) -> str:
        lines: dict[str, list[tuple[float, float]]] = {predicate: [] for predicate in predicates}
        for cycle in cycles:
            if (value := figure(cycle)) is not None:
                lines[cycle.predicate].append((cycle.cycle, value))
        has_line = any(len(points) > 1 for points in lines.values())
        return charts.draw([charts.Chart(title, "cycle", label, lines)]) if has_line else ""

    return {
        "predicates": {
            predicate: {
                "summary": manifest.predicates[predicate],
                "rules": rule_yields(facts, predicate),
                "estimates": estimate([s for s in reviews.strata if s.predicate == predicate], accepted),
            }
            for predicate in predicates
        },
        "cycles": cycles,
        "charts": [
            chart("Yield", "new facts", lambda cycle: cycle.new_facts),
            chart("Signal to noise", "sure over doubtful", lambda cycle: cycle.signal_to_noise),
        ],
        "learned": (folder.read_bytes(LEARNED_RULES) or b"").decode(errors="replace").strip(),
    }


def _rejects(folder: Folder) -> list[Row]:
    """Each reason with its count and its first few inputs, the most frequent first."""
    reasons: dict[str, Row] = {}
    for batch in folder.batches(REJECTS):
        for tally in pc.value_counts(batch["reason"]).to_pylist():
            own = reasons.setdefault(tally["values"], {"reason": tally["values"], "count": 0, "rows": []})
            own["count"] += tally["counts"]
            examples = batch.filter(pc.equal(batch["reason"], own["reason"]))
            own["rows"] += rows_of(pa.table(examples).slice(0, _REJECTS_SHOWN - len(own["rows"])))
    return sorted(reasons.values(), key=lambda own: (-own["count"], own["reason"]))


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
