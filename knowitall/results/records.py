"""Choosing records, and flattening them to a column for each attribute."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, time
from decimal import Decimal
from urllib.parse import quote

import pyarrow as pa
import pyarrow.compute as pc

from knowitall.results.facts import all_of, rows_of
from knowitall.results.folder import Folder
from knowitall.results.names import any_item, has_text, resolve_names
from knowitall.results.run import RECORDS
from knowitall.results.text import note
from knowitall.selection import Selection
from schemas.codec import Row
from schemas.errors import InputError
from schemas.manifest import Manifest

_PRICE = pa.decimal128(28, 8)
_TYPES: dict[str, tuple[pa.DataType, Callable[[str], object]]] = {
    "price": (_PRICE, Decimal),
    "integer": (pa.int64(), int),
    "number": (pa.float64(), float),
    "quantity": (pa.float64(), float),
    "date": (pa.date32(), date.fromisoformat),
    "time": (pa.time32("s"), time.fromisoformat),
}
_TINY = 1e-15
_UNIT_TYPES = ("price", "quantity")
_LEADING = pa.schema([("record_id", pa.string()), ("class", pa.string())])
_TRAILING = pa.schema([("probability", pa.float64()), ("standalone", pa.bool_()), ("url", pa.string())])


@dataclass(frozen=True)
class Column:
    attribute: str
    name: str
    type: str
    many: bool
    unit_name: str | None


def class_names(manifest: Manifest, records: pa.Table) -> list[str]:
    return list(
        dict.fromkeys([*manifest.settings.get("classes", ()), *pc.unique(records["class"]).to_pylist()])
    )


def select_records(folder: Folder, manifest: Manifest, selection: Selection) -> pa.Table:
    """The records that pass, by class and best first. Values that stand alone come after them."""
    if selection.verdict or selection.min_documents:
        raise InputError(
            "--verdict and --min-documents choose facts, and this run has records. Leave them out."
        )
    records = folder.table(RECORDS)
    classes = pa.array(resolve_names(selection.names, class_names(manifest, records)), pa.string())
    url_parts = selection.url, quote(selection.url, errors="replace")
    records = records.filter(
        all_of(
            pc.is_in(records["class"], classes),
            pc.greater_equal(records["probability"], selection.min_probability),
            pc.less_equal(records["probability"], selection.max_probability),
            pc.or_(*(pc.match_substring(records["url"], text, ignore_case=True) for text in url_parts)),
            pc.invert(pc.and_(records["standalone"], selection.whole)),
        )
    )
    if selection.match:
        attributes = records["attributes"].combine_chunks()
        value, text = (
            has_text(attributes.flatten().field(name), selection.match) for name in ("value", "text")
        )
        records = records.filter(any_item(attributes, pc.or_(value, text)))
    ranked = records.append_column("rank", pc.index_in(records["class"], classes))
    order = [("rank", "ascending"), ("standalone", "ascending"), ("probability", "descending")]
    return records.take(pc.sort_indices(ranked, [*order, ("url", "ascending")]))


def in_ontology_order(manifest: Manifest, record: Row) -> list[Row]:
    """A record's values, so that a list of records reads alike whatever the order on their pages."""
    declared = manifest.settings.get("classes", {}).get(record["class"], ())
    places = {name: place for place, name in enumerate(declared)}
    return sorted(record["attributes"], key=lambda item: places.get(item["name"], len(places)))


def record_shares(record: Row) -> list[Row]:
    """The class's evidence, and the part of the record's log odds that its values gave (Ex's equation 6)."""
    if not record["evidence"]:
        return []
    probability = min(max(record["probability"], _TINY), 1 - _TINY)
    rest = math.log(probability / (1 - probability)) - sum(share["log_odds"] for share in record["evidence"])
    return [{"name": "its values together", "log_odds": rest}, *record["evidence"]]


def attribute_columns(manifest: Manifest, classes: Sequence[str], records: pa.Table) -> list[Column]:
    """The columns of these classes. They follow the ontology, so every run of it has the same ones."""
    types: dict[str, str] = {}
    many: set[str] = set()
    for class_name in classes:
        for name, declared in manifest.settings.get("classes", {}).get(class_name, {}).items():
            types[name] = (
                declared["type"] if types.get(name, declared["type"]) == declared["type"] else "text"
            )
            many.update([name] if declared["many"] else [])
    found = records["attributes"].combine_chunks().flatten()
    for name in pc.unique(found.field("name")).to_pylist():
        types.setdefault(name, "text")
    with_unit = set(pc.unique(found.field("name").filter(found.field("unit").is_valid())).to_pylist())
    taken = {*_LEADING.names, *_TRAILING.names}

    def unused(name: str) -> str:
        while name.casefold() in taken:
            name += "_"
        taken.add(name.casefold())
        return name

    names = {name: unused(name) for name in types}
    return [
        Column(
            name,
            names[name],
            kind,
            name in many,
            unused(f"{name}_unit") if kind in _UNIT_TYPES or name in with_unit else None,
        )
        for name, kind in types.items()
    ]


def flat_schema(columns: Sequence[Column]) -> pa.Schema:
    fields = list(_LEADING)
    for column in columns:
        named = [(column.name, _TYPES[column.type][0] if column.type in _TYPES else pa.string())]
        named += [(column.unit_name, pa.string())] if column.unit_name else []
        fields += [pa.field(name, pa.list_(kind) if column.many else kind) for name, kind in named]
    return pa.schema([*fields, *_TRAILING])


def flat_rows(records: pa.Table, columns: Sequence[Column], typed: bool = False) -> Iterator[Row]:
    """A value that a record repeats stands once. Untyped values are the normalised strings."""
    dropped: Counter[str] = Counter()
    for record in rows_of(records):
        row = {name: record[name] for name in _LEADING.names}
        for column in columns:
            found = [item for item in record["attributes"] if item["name"] == column.attribute]
            if not column.many:
                found = sorted(found, key=lambda item: -item["probability"])[:1]
            pairs = list(dict.fromkeys((item["value"], item["unit"]) for item in found))
            values = [_convert(value, column, dropped) if typed else value for value, _ in pairs]
            row[column.name] = values if column.many else next(iter(values), None)
            if column.unit_name:
                units = [unit for _, unit in pairs]
                row[column.unit_name] = units if column.many else next(iter(units), None)
        yield row | {name: record[name] for name in _TRAILING.names}
    for name, count in dropped.items():
        note(
            f"Values of '{name}' that do not fit its type are null: {count:,}. CSV and JSON Lines keep them."
        )


def _convert(value: str, column: Column, dropped: Counter[str]) -> object:
    if column.type not in _TYPES:
        return value
    kind, parse = _TYPES[column.type]
    try:
        return pa.scalar(parse(value), kind).as_py()
    except (ValueError, TypeError, ArithmeticError):
        dropped[column.attribute] += 1
        return None
