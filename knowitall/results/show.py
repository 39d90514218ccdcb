"""Listing a run's facts, records or rejects."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from operator import itemgetter

import pyarrow as pa
import pyarrow.compute as pc

from knowitall.results.counts import shown_probability
from knowitall.results.facts import best_facts_first, leading_rows, passing_facts, rows_of, split_by
from knowitall.results.flat import Flat, attribute_columns, flat_facts, flat_records
from knowitall.results.folder import Folder
from knowitall.results.formats import write_json_lines
from knowitall.results.names import has_text, resolve_names
from knowitall.results.records import ChosenRecords
from knowitall.results.run import REJECTS, finished_manifest, open_results
from knowitall.results.spreadsheets import write_csv
from knowitall.results.text import (
    counted,
    fact_name,
    heading,
    note,
    print_table,
    source_name,
    value_with_unit,
)
from knowitall.selection import Selection
from schemas.codec import Row
from schemas.errors import InputError
from schemas.manifest import Manifest

_MORE = "--limit N or --all shows more."


def show(path: str, selection: Selection, form: str, limit: int | None) -> None:
    """`form` is table, csv or jsonl. `limit` holds for each predicate or class."""
    folder, manifest = open_results(path)
    (_show_facts if manifest.job == "discover" else _show_records)(folder, manifest, selection, form, limit)


def show_rejects(path: str, selection: Selection, form: str, limit: int | None) -> None:
    if selection != Selection(match=selection.match):
        raise InputError("--rejects takes no filter but --match. Leave the others out.")
    folder, totals = Folder(path), Counter[str]()
    finished_manifest(folder)

    def matching(rejects: pa.Table) -> pa.Table:
        found = (has_text(rejects[name], selection.match) for name in ("source", "reason"))
        return rejects.filter(pc.or_(*found)) if selection.match else rejects

    pieces = _tallied(map(matching, folder.pieces(REJECTS)), totals, "reason")
    order = [("reason", "ascending"), ("source", "ascending")]
    shown = leading_rows(pieces, lambda rejects: rejects.sort_by(order), "reason", limit)
    if form == "csv":
        write_csv(sys.stdout, shown.column_names, rows_of(shown))
    elif form == "jsonl":
        write_json_lines(sys.stdout, rows_of(shown))
    else:
        for reason, part in split_by(shown, "reason").items():
            print(f"{heading(reason)}: {counted(totals[reason], 'input')}")
            rows = [(row["stage"], source_name(row["source"]), row["detail"]) for row in rows_of(part)]
            print_table((), rows, indent=2)
            print()
    _note_the_rest(len(shown), totals.total(), "reject")


def _show_facts(
    folder: Folder, manifest: Manifest, selection: Selection, form: str, limit: int | None
) -> None:
    totals = Counter[str]()
    pieces = _tallied(passing_facts(folder, manifest, selection), totals, "predicate")
    order = partial(best_facts_first, predicates=resolve_names(selection.names, manifest.predicates))
    shown = leading_rows(pieces, order, "predicate", limit)
    if form == "csv":
        _write_flat(flat_facts(manifest, selection.names, shown))
    elif form == "jsonl":
        write_json_lines(sys.stdout, rows_of(shown))
    else:
        for predicate, part in split_by(shown, "predicate").items():
            print(f"{heading(predicate)}: {counted(totals[predicate], 'fact')}")
            rows = [
                (
                    shown_probability(fact["probability"]),
                    f"{fact['documents']:,}",
                    fact_name(fact["arguments"]),
                    fact["verdict"] or "",
                    "; ".join(fact["aliases"][:3]) + ("; …" if len(fact["aliases"]) > 3 else ""),
                )
                for fact in rows_of(part)
            ]
            print_table(("probability", "documents", "name", "verdict", "aliases"), rows, {0, 1}, indent=2)
            print()
    _note_the_rest(len(shown), totals.total(), "fact")


def _show_records(
    folder: Folder, manifest: Manifest, selection: Selection, form: str, limit: int | None
) -> None:
    chosen = ChosenRecords(folder, manifest, selection, limit)
    if form == "csv":
        classes = [name for name in chosen.classes if any(chosen.count(name))] or chosen.classes
        _write_flat(flat_records(manifest, classes, chosen.specimens, chosen))
    elif form == "jsonl":
        write_json_lines(sys.stdout, chosen)
    else:
        for name, records in groupby(chosen, itemgetter("class")):
            print(f"{heading(name)}: {chosen.count(name)}")
            own = chosen.specimens.filter(pc.equal(chosen.specimens["class"], name))
            attributes = [column.attribute for column in attribute_columns(manifest, [name], own)]
            rows = [_record_cells(record, attributes) for record in records]
            print_table(("id", "probability", *attributes, "url", "verdict", ""), rows, {1}, indent=2)
            print()
    if not len(chosen):
        note("There is no record to show.")
    elif len(chosen) < sum(chosen.count()):
        note(f"Showing {len(chosen):,} of {chosen.count()}; {_MORE}")


def _record_cells(record: Row, attributes: Sequence[str]) -> tuple[str, ...]:
    values: dict[str, dict[str, None]] = {attribute: {} for attribute in attributes}
    for item in record["attributes"]:
        values[item["name"]][value_with_unit(item)] = None
    return (
        record["record_id"][:8],
        shown_probability(record["probability"]),
        *("; ".join(found) for found in values.values()),
        source_name(record["url"]),
        record["verdict"] or "",
        "stands alone" * record["standalone"],
    )


def _tallied(pieces: Iterable[pa.Table], totals: Counter[str], column: str) -> Iterator[pa.Table]:
    for piece in pieces:
        totals.update({row["values"]: row["counts"] for row in pc.value_counts(piece[column]).to_pylist()})
        yield piece


def _write_flat(flat: Flat) -> None:
    write_csv(sys.stdout, flat.schema.names, flat.sheet().rows)


def _note_the_rest(shown: int, chosen: int, noun: str) -> None:
    if not chosen:
        note(f"There is no {noun} to show.")
    elif shown < chosen:
        note(f"Showing {shown:,} of {counted(chosen, noun)}; {_MORE}")
