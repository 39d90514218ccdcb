"""Telling which kind of source a draft is made from."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from knowitall.drafting.field_list import from_fields
from knowitall.drafting.json_schema import from_json_schema
from knowitall.drafting.outline import Outline
from knowitall.jobs.ontology_files import load_ontology
from schemas.errors import InputError
from schemas.sheets import read_sheet
from schemas.user_files import read_text, read_yaml

MAX_SOURCE_BYTES = 64 * 2**20

_RDF = {
    ".ttl": "turtle",
    ".n3": "turtle",
    ".nt": "nt",
    ".rdf": "xml",
    ".rdfs": "xml",
    ".owl": "xml",
    ".xml": "xml",
}
_OTHERS = (".json", ".jsonld", ".yaml", ".yml", ".txt", ".csv", ".tsv")

DraftSource = str | os.PathLike[str] | Sequence[str] | Mapping[str, Any]


def draft(
    source: DraftSource, *, out: str | os.PathLike[str] | None = None, class_name: str | None = None
) -> str:
    """An ontology to edit, as YAML, from a list of fields, a JSON Schema, or an OWL or RDFS class."""
    outline = _outline(source, class_name)
    load_ontology(outline.as_ontology())
    text = outline.as_yaml()
    if out is not None:
        path = Path(out)
        try:
            if path.is_file() and path.read_bytes() not in (b"", text.encode()):
                raise InputError(
                    f"--out {out}: the file exists, and may hold your edits. Remove it, or name another."
                )
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())
        except OSError as error:
            raise InputError(f"--out {out}: {error.strerror}. Name a file that can be written.") from error
    return text


def _outline(source: DraftSource, class_name: str | None) -> Outline:
    if isinstance(source, Mapping):
        return from_json_schema(dict(source), class_name, "source")
    if not isinstance(source, str | os.PathLike):
        return from_fields(source, class_name)
    name = os.fspath(source)
    if "://" in name:
        raise InputError(f"{name}: draft reads no URL. Download the file, and name that.")
    suffix = os.path.splitext(name)[1].lower()
    if not (os.path.isfile(name) or suffix in (*_RDF, *_OTHERS)):
        return from_fields(name, class_name)
    if suffix in (".yaml", ".yml"):
        return _from_data(read_yaml(Path(name)).data, "", class_name, name)
    text = read_text(Path(name), MAX_SOURCE_BYTES)
    if suffix in _RDF:
        # Editors save Turtle as .owl too.
        is_xml = text.lstrip().startswith(("<?xml", "<!", "<rdf:"))
        return _from_rdf(text, "xml" if is_xml else _RDF[suffix].replace("xml", "turtle"), class_name, name)
    if suffix in (".json", ".jsonld") or text.lstrip().startswith(("{", "[")):
        try:
            return _from_data(json.loads(text), text, class_name, name)
        except (json.JSONDecodeError, RecursionError) as error:
            raise InputError(f"{name}: it is not JSON: {error}.") from error
    return from_fields(_headings(name) if suffix in (".csv", ".tsv") else text, class_name)


def _headings(name: str) -> list[str]:
    """The first row that is mostly filled, since a title may stand above it; or else the only column."""
    rows = [[*filter(None, row.cells)] for row in read_sheet(Path(name))]
    width = max(map(len, rows), default=0)
    return next(row for row in rows if len(row) > width / 2) if width > 1 else [row[0] for row in rows]


def _from_data(data: object, text: str, class_name: str | None, name: str) -> Outline:
    if isinstance(data, list) and all(isinstance(each, str) for each in data):
        return from_fields(data, class_name)
    if text and (isinstance(data, list) or (isinstance(data, dict) and data.keys() & {"@context", "@graph"})):
        if _names_a_context(data):
            raise InputError(
                f"{name}: its @context is in another file, which is not fetched. Use its Turtle form."
            )
        return _from_rdf(text, "json-ld", class_name, name)
    return from_json_schema(dict(data) if isinstance(data, Mapping) else {}, class_name, name)


def _names_a_context(data: object, is_context: bool = False) -> bool:
    if isinstance(data, dict):
        return any(_names_a_context(value, key in ("@context", "@import")) for key, value in data.items())
    if isinstance(data, list):
        return any(_names_a_context(each, is_context) for each in data)
    return is_context and isinstance(data, str)


def _from_rdf(text: str, syntax: str, class_name: str | None, name: str) -> Outline:
    from knowitall.drafting.rdf import from_rdf

    return from_rdf(text, syntax, class_name, name)
