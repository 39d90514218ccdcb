"""Listing a run's facts, records or rejects."""

import sys

import pyarrow as pa
import pyarrow.compute as pc

from knowitall.results.facts import arity, first_of_each, rows_of, select_facts, split_by, value_columns
from knowitall.results.folder import Folder
from knowitall.results.formats import fact_header, flat_fact, write_json_lines
from knowitall.results.names import has_text
from knowitall.results.records import attribute_columns, flat_rows, flat_schema, select_records
from knowitall.results.run import REJECTS, open_results, read_manifest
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
from schemas.errors import InputError
from schemas.manifest import Manifest


def show(path: str, selection: Selection, form: str, limit: int | None) -> None:
    """`form` is table, csv or jsonl. `limit` holds for each predicate or class."""
    folder, manifest = open_results(path)
    if manifest.job == "discover":
        chosen = select_facts(folder, manifest, selection)
        shown = first_of_each(chosen, "predicate", limit)
        _show_facts(manifest, chosen, shown, form)
    else:
        chosen = select_records(folder, manifest, selection)
        shown = first_of_each(chosen, "class", limit)
        _show_records(manifest, chosen, shown, form)
    _note_the_rest(chosen, shown, "fact" if manifest.job == "discover" else "record")


def show_rejects(path: str, selection: Selection, form: str, limit: int | None) -> None:
    if selection != Selection(match=selection.match):
        raise InputError("--rejects takes no filter but --match. Leave the others out.")
    folder = Folder(path)
    read_manifest(folder)
    rejects = folder.table(REJECTS).sort_by([("reason", "ascending"), ("source", "ascending")])
    if selection.match:
        rejects = rejects.filter(
            pc.or_(*(has_text(rejects[name], selection.match) for name in ("source", "reason")))
        )
    shown = first_of_each(rejects, "reason", limit)
    if form == "csv":
        write_csv(sys.stdout, shown.column_names, rows_of(shown))
    elif form == "jsonl":
        write_json_lines(sys.stdout, rows_of(shown))
    else:
        totals = split_by(rejects, "reason")
        for reason, part in split_by(shown, "reason").items():
            print(f"{heading(reason)}: {counted(len(totals[reason]), 'input')}")
            rows = [(row["stage"], source_name(row["source"]), row["detail"]) for row in rows_of(part)]
            print_table((), rows, indent=2)
            print()
    _note_the_rest(rejects, shown, "reject")


def _show_facts(manifest: Manifest, chosen: pa.Table, shown: pa.Table, form: str) -> None:
    if form == "csv":
        write_csv(
            sys.stdout,
            fact_header(arity(shown), value_columns(manifest, shown)),
            map(flat_fact, rows_of(shown)),
        )
    elif form == "jsonl":
        write_json_lines(sys.stdout, rows_of(shown))
    else:
        totals = split_by(chosen, "predicate")
        for predicate, part in split_by(shown, "predicate").items():
            print(f"{heading(predicate)}: {counted(len(totals[predicate]), 'fact')}")
            rows = [
                (
                    f"{fact['probability']:.3f}",
                    f"{fact['documents']:,}",
                    fact_name(fact["arguments"]),
                    fact["verdict"] or "",
                    "; ".join(fact["aliases"][:3]) + ("; …" if len(fact["aliases"]) > 3 else ""),
                )
                for fact in rows_of(part)
            ]
            print_table(("probability", "documents", "name", "verdict", "aliases"), rows, {0, 1}, indent=2)
            print()


def _show_records(manifest: Manifest, chosen: pa.Table, shown: pa.Table, form: str) -> None:
    if form == "csv":
        columns = attribute_columns(manifest, pc.unique(shown["class"]).to_pylist(), shown)
        write_csv(sys.stdout, flat_schema(columns).names, flat_rows(shown, columns))
    elif form == "jsonl":
        write_json_lines(sys.stdout, rows_of(shown))
    else:
        totals = split_by(chosen, "class")
        for name, part in split_by(shown, "class").items():
            alone = pc.sum(totals[name]["standalone"]).as_py()
            rest = f", and {counted(alone, 'value')} standing alone" if alone else ""
            print(f"{heading(name)}: {counted(len(totals[name]) - alone, 'record')}{rest}")
            attributes = [column.attribute for column in attribute_columns(manifest, [name], part)]
            rows = []
            for record in rows_of(part):
                values: dict[str, dict[str, None]] = {attribute: {} for attribute in attributes}
                for item in record["attributes"]:
                    values[item["name"]][value_with_unit(item)] = None
                cells = ["; ".join(found) for found in values.values()]
                source = source_name(record["url"])
                rows.append((record["record_id"][:8], f"{record['probability']:.3f}", *cells, source))
            print_table(("id", "probability", *attributes, "url"), rows, {1}, indent=2)
            print()


def _note_the_rest(chosen: pa.Table, shown: pa.Table, noun: str) -> None:
    if not len(chosen):
        note(f"There is no {noun} to show.")
    elif len(shown) < len(chosen):
        note(f"Showing {len(shown):,} of {counted(len(chosen), noun)}; --limit N or --all shows more.")
