"""Facts and records as flat tables, with a column for each argument or attribute."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, time
from decimal import Decimal
from itertools import islice
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from knowitall.results.facts import argument_classes, rows_of, with_evidence
from knowitall.results.folder import Folder
from knowitall.results.formats import flat_fact
from knowitall.results.names import resolve_names
from knowitall.results.run import EVIDENCE
from knowitall.results.spreadsheets import Sheet
from knowitall.results.text import note
from schemas.codec import Row
from schemas.manifest import Manifest

ROW_ID = "row_id"
_TEXT = pa.string()
_TYPES: dict[str, tuple[pa.DataType, Callable[[str], object]]] = {
    "price": (pa.decimal128(28, 8), Decimal),
    "integer": (pa.int64(), int),
    "number": (pa.float64(), float),
    "quantity": (pa.float64(), float),
    "date": (pa.date32(), date.fromisoformat),
    "time": (pa.time32("s"), time.fromisoformat),
}
_UNIT_TYPES = ("price", "quantity")
_LEADING = pa.schema([("record_id", _TEXT), ("class", _TEXT)])
_TRAILING = pa.schema([("probability", pa.float64()), ("standalone", pa.bool_()), ("url", _TEXT)])
_OF_A_FACT = {"probability": pa.float64(), "verdict": _TEXT, "documents": pa.int64()}
_OF_A_MENTION = {
    "start": pa.int64(),
    "end": pa.int64(),
    "rule": _TEXT,
    "qualifier": _TEXT,
    "page": pa.int64(),
}
_BATCH_ROWS = 20_000


class Flat(NamedTuple):
    schema: pa.Schema
    rows: Iterable[Row]
    """Their values are text, as the run stores them."""
    types: Callable[[Row], Mapping[str, str]]
    """The ontology's or the focus's type of each of a row's columns that is more than text."""
    separators: Mapping[str, str] = {}
    """For lists whose items may have a spreadsheet's usual separator in them."""

    def sheet(self, title: str = "", typed: bool = False) -> Sheet:
        """Each cell has its own type, so a value that does not fit its column's stays text."""

        def cells(row: Row) -> Row:
            changed: Row = {name: separator.join(row[name]) for name, separator in self.separators.items()}
            for name, kind in self.types(row).items() if typed else ():
                if isinstance(text := row.get(name), str):
                    changed[name] = _parsed(text, kind, text)
            return row | changed

        return Sheet(title, self.schema.names, map(cells, self.rows))

    def typed_tables(self) -> Iterator[pa.Table]:
        """At least one. A value that does not fit its column's type is null."""
        dropped: Counter[str] = Counter()
        typed = {field.name for field in self.schema if field.type not in (_TEXT, pa.list_(_TEXT))}

        def convert(value: str | list[str] | None, name: str, kind: str) -> object:
            if isinstance(value, list):
                return [convert(item, name, kind) for item in value]
            parsed = None if value is None else _parsed(value, kind, None)
            dropped[name] += parsed is None and value is not None
            return parsed

        rows = (
            row
            | {
                name: convert(row.get(name), name, kind)
                for name, kind in self.types(row).items()
                if name in typed
            }
            for row in self.rows
        )
        yield pa.Table.from_pylist(list(islice(rows, _BATCH_ROWS)), self.schema)
        while batch := list(islice(rows, _BATCH_ROWS)):
            yield pa.Table.from_pylist(batch, self.schema)
        for name, count in (+dropped).items():
            note(f"Values of '{name}' that do not fit its type are null: {count:,}. CSV and XLSX keep them.")


def _parsed(text: str, kind: str, otherwise: object) -> object:
    arrow_type, parse = _TYPES[kind]
    try:
        return pa.scalar(parse(text), arrow_type).as_py()
    except (ValueError, TypeError, ArithmeticError):
        return otherwise


def flat_facts(manifest: Manifest, names: Sequence[str], facts: pa.Table) -> Flat:
    """A row for each fact. The columns are those of the predicates in `names`, or else of all.

    A column of normal forms is one of numbers, unless some predicate has dates in it.
    """
    focus, arguments = manifest.settings["focus"]["classes"], argument_classes(manifest)
    kinds = {
        predicate: [focus[name].get("type") for name in arguments[predicate]]
        for predicate in resolve_names(names, manifest.predicates)
    }
    arity = max(map(len, kinds.values()), default=1)
    columns = dict.fromkeys(("fact_id", "predicate", "name"), _TEXT)
    columns |= {f"argument_{number}": _TEXT for number in range(1, arity + 1) if arity > 1}
    for number in range(1, arity + 1):
        if found := {own[number - 1] for own in kinds.values() if len(own) >= number and own[number - 1]}:
            columns[f"value_{number}"] = _TEXT if "date" in found else pa.float64()
            columns |= {f"unit_{number}": _TEXT} if "price" in found else {}
    types = {
        predicate: {
            f"value_{n}": "date" if kind == "date" else "number" for n, kind in enumerate(own, 1) if kind
        }
        for predicate, own in kinds.items()
    }
    schema = pa.schema({**columns, **_OF_A_FACT, "aliases": pa.list_(_TEXT)})
    return Flat(
        schema, map(_fact_row, rows_of(facts)), lambda row: types[row["predicate"]], {"aliases": "; "}
    )


def _fact_row(fact: Row) -> Row:
    return flat_fact(fact) | {"aliases": fact["aliases"]}


def facts_with_a_sentence(folder: Folder, manifest: Manifest, names: Sequence[str], facts: pa.Table) -> Flat:
    rows = (_fact_row(fact) | next(iter(fact["evidence"]), {}) for fact in with_evidence(folder, facts, 1))
    return _with_source(folder, flat_facts(manifest, names, facts), rows, {})


def flat_mentions(folder: Folder, manifest: Manifest, names: Sequence[str], facts: pa.Table) -> Flat:
    """A row for each mention, with its fact's columns."""
    pairs = ((_fact_row(fact), fact["evidence"]) for fact in with_evidence(folder, facts))
    rows = (fact | mention for fact, mentions in pairs for mention in mentions)
    return _with_source(folder, flat_facts(manifest, names, facts), rows, _OF_A_MENTION)


def _with_source(folder: Folder, flat: Flat, rows: Iterable[Row], more: Mapping[str, pa.DataType]) -> Flat:
    source = ["sentence", "url", *[ROW_ID] * folder.has_values(EVIDENCE, ROW_ID)]
    schema = pa.schema([*flat.schema, *((name, _TEXT) for name in source), *more.items()])
    return flat._replace(schema=schema, rows=rows)


@dataclass(frozen=True)
class Column:
    attribute: str
    name: str
    type: str
    many: bool
    unit_name: str | None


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
    taken = {*_LEADING.names, *_TRAILING.names, *[ROW_ID] * _is_filled(records, ROW_ID)}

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


def _is_filled(records: pa.Table, column: str) -> bool:
    return column in records.column_names and records[column].null_count < len(records)


def flat_records(
    manifest: Manifest, classes: Sequence[str], specimens: pa.Table, records: Iterable[Row]
) -> Flat:
    """A row for each of `records`, with the columns that `specimens` need."""
    specimens = specimens.filter(pc.is_in(specimens["class"], pa.array(classes, _TEXT)))
    columns, fields = attribute_columns(manifest, classes, specimens), list(_LEADING)
    for column in columns:
        named = [(column.name, _TYPES[column.type][0] if column.type in _TYPES else _TEXT)]
        named += [(column.unit_name, _TEXT)] if column.unit_name else []
        fields += [pa.field(name, pa.list_(kind) if column.many else kind) for name, kind in named]
    # An attribute of this name keeps it, so that a review does not change what a column means.
    verdict = "verdict"
    while verdict in (field.name.casefold() for field in fields):
        verdict += "_"
    optional = [verdict] * _is_filled(specimens, "verdict") + [ROW_ID] * _is_filled(specimens, ROW_ID)
    schema = pa.schema([*fields, *_TRAILING, *((name, _TEXT) for name in optional)])
    types = {column.name: column.type for column in columns if column.type in _TYPES}
    rows = (_flat_record(record, columns) | {verdict: record["verdict"]} for record in records)
    return Flat(schema, rows, lambda _: types)


def _flat_record(record: Row, columns: Sequence[Column]) -> Row:
    """A value that a record repeats stands once."""
    row = dict(record)
    for column in columns:
        found = [item for item in record["attributes"] if item["name"] == column.attribute]
        if not column.many:
            found = sorted(found, key=lambda item: -item["probability"])[:1]
        pairs = list(dict.fromkeys((item["value"], item["unit"]) for item in found))
        for name, parts in (column.name, [v for v, _ in pairs]), (column.unit_name, [u for _, u in pairs]):
            if name:
                row[name] = parts if column.many else next(iter(parts), None)
    return row
