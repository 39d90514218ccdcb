"""What the export command does: choose the rows, and the writer for where they go."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from knowitall.export import rdf
from knowitall.results.facts import arity, rows_of, select_facts, value_columns, with_evidence
from knowitall.results.folder import Folder
from knowitall.results.formats import (
    fact_header,
    flat_fact,
    new_file,
    output_path,
    save_csv,
    write_json_lines,
)
from knowitall.results.names import resolve_names
from knowitall.results.records import attribute_columns, class_names, flat_rows, flat_schema, select_records
from knowitall.results.run import open_results
from knowitall.results.text import counted
from knowitall.selection import Selection
from schemas.codec import Row
from schemas.errors import InputError
from schemas.facts import SURE
from schemas.manifest import Manifest

_FORMATS = {
    ".csv": "csv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
    ".ttl": "turtle",
    ".nt": "ntriples",
    ".sqlite": "database",
    ".sqlite3": "database",
    ".db": "database",
}
_RUN_TABLES = ("facts", "evidence", "records", "documents", "rejects")
_FACT_TYPES = {"probability": pa.float64(), "documents": pa.int64(), "aliases": pa.list_(pa.string())}
_ROW_GROUP = 20_000


@dataclass(frozen=True)
class Target:
    out: str | None = None
    base: str | None = None
    """Of the IRIs in RDF."""
    name: str | None = None
    """Of the run in a database."""
    schema: str | None = None


def export(path: str, selection: Selection, target: Target) -> None:
    folder, manifest = open_results(path)
    form = _format(target)
    of_facts = manifest.job == "discover"
    if of_facts:
        chosen = select_facts(folder, manifest, selection, detailed=form in ("jsonl", "database"))
    else:
        chosen = select_records(folder, manifest, selection)
    if form == "database":
        from knowitall.export.database import load_database  # SQLAlchemy is slow to import.

        location = target.out if _is_url(target.out) else output_path(target.out, folder, "results.sqlite")
        known = manifest.predicates if of_facts else class_names(manifest, chosen)
        scope = resolve_names(selection.names, known) if selection.names else None
        rows = with_evidence(folder, chosen) if of_facts else rows_of(chosen)
        print(load_database(location or "", folder.path, manifest, rows, scope, target.name, target.schema))
        return
    out = output_path(target.out, folder, "")
    own_tables = {Path(folder.path, f"{name}.parquet").resolve() for name in _RUN_TABLES}
    if own_tables & {out.resolve(), out.resolve().parent}:
        raise InputError(f"--out {out}: that is one of the run's own tables. Name another file.")
    if form == "parquet" and not of_facts:
        _write_record_tables(out, manifest, chosen, selection)
        return
    if form in ("jsonl", "turtle", "ntriples"):
        rows = with_evidence(folder, chosen) if of_facts else rows_of(chosen)
        with new_file(out) as partial, partial.open("w", encoding="utf-8", newline="") as stream:
            if form == "jsonl":
                write_json_lines(stream, rows)
            else:
                graph = rdf.Graph(target.base or rdf.DEFAULT_BASE, selection.min_probability or SURE)
                graph.write(stream, map(graph.fact if of_facts else graph.record, rows), form == "turtle")
    elif of_facts:
        _write_flat_facts(out, form, folder, chosen, value_columns(manifest, chosen))
    else:
        columns = attribute_columns(manifest, _classes(manifest, chosen, selection), chosen)
        save_csv(out, flat_schema(columns).names, flat_rows(chosen, columns))
    print(f"Wrote {counted(len(chosen), 'fact' if of_facts else 'record')} to {out}")


def _is_url(out: str | None) -> bool:
    return out is not None and "://" in out and not out.startswith(("s3://", "gs://"))


def _format(target: Target) -> str:
    form = (
        "database"
        if target.out is None or _is_url(target.out)
        else _FORMATS.get(Path(target.out).suffix.lower())
    )
    if form is None:
        raise InputError(
            f"--out {target.out}: the name's ending gives the format. Use one of {', '.join(_FORMATS)}, "
            "or a URL such as postgresql://user@host/database."
        )
    if target.base and form not in ("turtle", "ntriples"):
        raise InputError("--base is for RDF. Leave it out, or export to a .ttl or .nt file.")
    if (target.name or target.schema) and form != "database":
        raise InputError("--name and --schema are for databases. Leave them out.")
    return form


def _classes(manifest: Manifest, records: pa.Table, selection: Selection) -> list[str]:
    known = class_names(manifest, records)
    return resolve_names(selection.names, known)


def _write_flat_facts(out: Path, form: str, folder: Folder, facts: pa.Table, values: dict[str, bool]) -> None:
    header = [*fact_header(arity(facts), values), "sentence", "url"]
    rows = with_evidence(folder, facts, 1)
    if form == "csv":
        save_csv(out, header, map(flat_fact, rows))
    else:
        numbers = [name for name, is_number in values.items() if is_number]
        types = _FACT_TYPES | dict.fromkeys(numbers, pa.float64())
        schema = pa.schema([(name, types.get(name, pa.string())) for name in header])
        flat = ({**flat_fact(row), "aliases": row["aliases"]} for row in rows)
        _write_parquet(out, schema, (row | {n: float(row[n]) for n in numbers if row.get(n)} for row in flat))


def _write_record_tables(out: Path, manifest: Manifest, records: pa.Table, selection: Selection) -> None:
    classes = _classes(manifest, records, selection)
    for name in classes:
        own = records.filter(pc.equal(records["class"], name))
        path = out if len(classes) == 1 else out.with_stem(out.stem + "-" + re.sub(r"\W", "_", name))
        columns = attribute_columns(manifest, [name], own)
        _write_parquet(path, flat_schema(columns), flat_rows(own, columns, typed=True))
        print(f"Wrote {counted(len(own), 'record')} to {path}")


def _write_parquet(path: Path, schema: pa.Schema, rows: Iterable[Row]) -> None:
    pending = iter(rows)
    with new_file(path) as partial, pq.ParquetWriter(partial, schema, compression="zstd") as writer:
        while batch := list(islice(pending, _ROW_GROUP)):
            writer.write_table(pa.Table.from_pylist(batch, schema))
