"""What the report command does."""

import json
import re
import shlex
from collections.abc import Iterator
from dataclasses import asdict, replace

import pyarrow as pa

from knowitall.report import sections
from knowitall.report.contents import Contents, most_probable, pack
from knowitall.report.facts import fact_contents
from knowitall.report.questions import questions
from knowitall.report.records import record_contents
from knowitall.report.template import report_template
from knowitall.results.counts import count_facts, count_records
from knowitall.results.facts import best_facts_first, passing_facts
from knowitall.results.folder import Folder
from knowitall.results.formats import new_file, output_path
from knowitall.results.names import resolve_names
from knowitall.results.records import class_names, passing_records
from knowitall.results.reviews import read_reviews
from knowitall.results.run import open_results
from knowitall.results.text import counted, note
from knowitall.review.queue import as_facts
from knowitall.review.session import training_command
from knowitall.selection import ANY, Selection
from knowitall.terminal import printable
from schemas.identity import content_id
from schemas.manifest import Manifest


def write_report(path: str, selection: Selection, out: str | None, sentences: int) -> None:
    folder, manifest = open_results(path)
    target = output_path(out, folder, "report.html", ".html")
    of_facts = manifest.job == "discover"
    # Rejected rows stay, struck out, so that a verdict can be changed.
    rows, is_cut = most_probable(
        _passing(folder, manifest, replace(selection, verdict=selection.verdict or ANY))
    )
    if of_facts:
        predicates = resolve_names(selection.names, manifest.predicates)
        rows, own = best_facts_first(rows, predicates), sections.discovery(folder, manifest, predicates)
        pa.default_memory_pool().release_unused()  # It has held every fact, which Arrow would keep room for.
        contents = fact_contents(folder, manifest, rows, sentences)
    else:
        contents, own = record_contents(folder, manifest, rows), {}
    _add_index(contents, folder, manifest, rows if of_facts else as_facts(rows), selection)
    amount = _amount(rows, of_facts)
    if scope := _scope(selection, len(rows) if is_cut else None):
        whole = _whole(folder, manifest)
        contents.notes.insert(0, f"This report is filtered: it has only {scope} The whole run has {whole}.")
    page = report_template().stream(
        name=folder.path.rpartition("/")[2],
        run=shlex.quote(folder.path),
        training=training_command(manifest, shlex.quote(folder.path)),
        manifest=manifest,
        noun="fact" if of_facts else "record",
        is_partial=bool(scope),
        contents=contents,
        rejects=sections.rejects(folder),
        settings=json.dumps(manifest.settings, indent=2, ensure_ascii=False),
        **own,
    )
    with new_file(target) as partial, partial.open("w", encoding="utf-8", newline="") as stream:
        stream.writelines(page)
    for remark in contents.notes:
        note(remark)
    print(f"Wrote a report to {printable(str(target))}: {amount}")


def _add_index(
    contents: Contents, folder: Folder, manifest: Manifest, rows: pa.Table, selection: Selection
) -> None:
    reviews, groups = read_reviews(folder), contents.index["groups"]
    for group in groups:
        group |= questions(
            rows, group["name"], selection.min_probability, manifest.generation, reviews.strata
        )
    stem = re.sub(r"[^A-Za-z0-9_]+", "-", folder.path.rpartition("/")[2])[:40].strip("-")
    run = {
        # Every report of this run finds the browser's verdicts under it, whatever its filters or generation.
        "key": content_id(folder.path, *sorted(group["name"] for group in groups)),
        "stem": stem and f"{stem}-",
        "command": f"knowitall review {shlex.quote(folder.path)} --load",
        "revision": reviews.revision,
        "verdicts": contents.verdicts,
    }
    contents.blocks["index"] = pack({**contents.index, "run": run})


def _amount(rows: pa.Table, of_facts: bool) -> str:
    return counted(count_facts(rows), "fact") if of_facts else str(count_records(rows))


def _passing(folder: Folder, manifest: Manifest, selection: Selection) -> Iterator[pa.Table]:
    if manifest.job == "discover":
        return passing_facts(folder, manifest, selection)
    return passing_records(folder, class_names(folder, manifest, selection.names), selection)


def _whole(folder: Folder, manifest: Manifest) -> str:
    of_facts, pieces = manifest.job == "discover", _passing(folder, manifest, Selection(verdict=ANY))
    counting = ["probability", "verdict", *["standalone"] * (not of_facts)]
    return _amount(pa.concat_tables(piece.select(counting) for piece in pieces), of_facts)


def _scope(selection: Selection, cut_to: int | None) -> str:
    """Which rows the report has, or nothing if it has all."""
    options = [word for name in selection.names for word in ("--class", name)]
    for name, value in asdict(selection).items():
        if name != "names" and value != getattr(Selection, name) and (name, value) != ("verdict", ANY):
            options += [f"--{name.replace('_', '-')}"] + ([] if value is True else [str(value)])
    chosen = f"those that pass {shlex.join(options)}" if options else ""
    if cut_to:
        cut = f"the {cut_to:,} most probable" + f" of {chosen}" * bool(chosen)
        return f"{cut}. Choose others with --class, --match or --max-probability."
    return chosen and f"{chosen}."
