"""What the export command does: choose the rows, and the writer for where they go."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import pyarrow.parquet as pq

from knowitall.export import rdf
from knowitall.results.facts import select_facts, with_evidence
from knowitall.results.flat import Flat, facts_with_a_sentence, flat_records
from knowitall.results.folder import Folder
from knowitall.results.formats import new_file, output_path, write_json_lines
from knowitall.results.names import resolve_names
from knowitall.results.records import ChosenRecords
from knowitall.results.run import open_results
from knowitall.results.spreadsheets import require_room, save_sheet, save_workbook
from knowitall.results.text import counted
from knowitall.selection import Selection
from schemas.codec import Row
from schemas.errors import InputError
from schemas.facts import SURE
from schemas.manifest import Manifest

_FORMATS = {
    ".csv": "csv",
    ".xlsx": "xlsx",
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
_FLAT_FORMATS = ("csv", "xlsx", "parquet")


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
    if form in _FLAT_FORMATS:
        write = _write_flat_facts if of_facts else _write_flat_records
        write(folder, manifest, selection, _file(target, folder), form)
        return
    rows: Iterable[Row]
    if of_facts:
        facts = select_facts(folder, manifest, selection)
        rows = with_evidence(folder, facts, detailed=form in ("jsonl", "database"))
        names, amount = resolve_names(selection.names, manifest.predicates), counted(len(facts), "fact")
    else:
        rows = records = ChosenRecords(folder, manifest, selection)
        names, amount = records.classes, str(records.count())
    if form == "database":
        from knowitall.export.database import load_database  # SQLAlchemy is slow to import.

        location = target.out if _is_url(target.out) else output_path(target.out, folder, "results.sqlite")
        scope = names if selection.names else None
        loaded = load_database(location or "", folder.path, manifest, rows, scope, target.name, target.schema)
        print(f"{loaded.database} has {amount} of the run '{loaded.run}': {loaded.changes}.")
        return
    out = _file(target, folder)
    with new_file(out) as partial, partial.open("w", encoding="utf-8", newline="") as stream:
        if form == "jsonl":
            write_json_lines(stream, rows)
        else:
            graph = rdf.Graph(target.base or rdf.DEFAULT_BASE, selection.min_probability or SURE)
            graph.write(stream, map(graph.fact if of_facts else graph.record, rows), form == "turtle")
    print(f"Wrote {amount} to {out}")


def _file(target: Target, folder: Folder) -> Path:
    out = output_path(target.out, folder, "")
    own_tables = {Path(folder.path, f"{name}.parquet").resolve() for name in _RUN_TABLES}
    if own_tables & {out.resolve(), out.resolve().parent}:
        raise InputError(f"--out {out}: that is one of the run's own tables. Name another file.")
    return out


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


def _write_flat_facts(folder: Folder, manifest: Manifest, selection: Selection, out: Path, form: str) -> None:
    facts = select_facts(folder, manifest, selection)
    if form == "xlsx":
        require_room(out, len(facts))
    flat = facts_with_a_sentence(folder, manifest, selection.names, facts)
    if form == "parquet":
        _write_parquet(out, flat)
    else:
        save_sheet(out, flat.sheet("Facts", typed=form == "xlsx"))
    print(f"Wrote {counted(len(facts), 'fact')} to {out}")


def _write_flat_records(
    folder: Folder, manifest: Manifest, selection: Selection, out: Path, form: str
) -> None:
    chosen = ChosenRecords(folder, manifest, selection)
    if form == "parquet":
        for name, flat in _by_class(manifest, chosen):
            path = (
                out if len(chosen.classes) == 1 else out.with_stem(out.stem + "-" + re.sub(r"\W", "_", name))
            )
            _write_parquet(path, flat)
            print(f"Wrote {chosen.count(name)} to {path}")
        return
    if form == "xlsx":
        require_room(out, max((sum(chosen.count(name)) for name in chosen.classes), default=0))
        save_workbook(out, (flat.sheet(name, typed=True) for name, flat in _by_class(manifest, chosen)))
    else:
        save_sheet(out, flat_records(manifest, chosen.classes, chosen.specimens, chosen).sheet())
    print(f"Wrote {chosen.count()} to {out}")


def _by_class(manifest: Manifest, chosen: ChosenRecords) -> Iterator[tuple[str, Flat]]:
    """Each must be read to its end before the next."""
    rows = iter(chosen)
    for name in chosen.classes:
        yield name, flat_records(manifest, [name], chosen.specimens, islice(rows, sum(chosen.count(name))))


def _write_parquet(path: Path, flat: Flat) -> None:
    with (
        new_file(path) as partial,
        partial.open("wb") as stream,
        pq.ParquetWriter(stream, flat.schema, compression="zstd") as writer,
    ):
        for table in flat.typed_tables():
            writer.write_table(table)
