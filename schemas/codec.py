"""Avro schemas, Arrow schemas and row conversions, all derived from one dataclass.

A field may be a scalar, a dataclass, `X | None`, `tuple[X, ...]`, `list[X]` or `dict[str, X]`.
None may be keyword-only.
A trailing underscore is dropped from a column's name, so `class_` is stored as `class`.
A column that a stored row lacks takes the field's default, which is how formats grow.
"""

import dataclasses
from collections.abc import Callable
from functools import cache
from types import NoneType, UnionType
from typing import TYPE_CHECKING, Any, TypeVar, Union, get_args, get_origin, get_type_hints

if TYPE_CHECKING:
    import pyarrow

T = TypeVar("T")
Row = dict[str, Any]
_Convert = Callable[[Any], Any]

_AVRO = {str: "string", int: "long", float: "double", bool: "boolean", bytes: "bytes"}
_ARROW = {str: "string", int: "int64", float: "float64", bool: "bool", bytes: "binary"}


def avro_schema(record_type: type) -> Row:
    named: set[type] = set()

    def describe(hint: type) -> Any:
        shape, inner = _shape(hint)
        if shape == "optional":
            return ["null", describe(inner)]
        if shape in ("list", "tuple"):
            return {"type": "array", "items": describe(inner)}
        if shape == "dict":
            return {"type": "map", "values": describe(inner)}
        if shape == "scalar":
            return _AVRO[hint]
        if hint in named:
            return hint.__name__
        named.add(hint)
        fields = [{"name": column, "type": describe(field)} for _, column, field in _fields(hint)]
        return {"type": "record", "name": hint.__name__, "fields": fields}

    schema: Row = describe(record_type)
    return schema


def arrow_schema(record_type: type) -> "pyarrow.Schema":
    import pyarrow as pa

    def describe(hint: type) -> pa.DataType:
        shape, inner = _shape(hint)
        if shape == "optional":
            return describe(inner)
        if shape in ("list", "tuple"):
            return pa.list_(describe(inner))
        if shape == "dict":
            return pa.map_(pa.string(), describe(inner))
        if shape == "scalar":
            return pa.type_for_alias(_ARROW[hint])
        return pa.struct([(column, describe(field)) for _, column, field in _fields(hint)])

    return pa.schema(list(describe(record_type)))


def to_row(record: object) -> Row:
    row: Row = _encoder(type(record))(record)  # type: ignore[arg-type,misc]
    return row


def from_row(record_type: type[T], row: Row) -> T:
    record: T = _decoder(record_type)(row)  # type: ignore[arg-type,misc]
    return record


def _fields(record_type: type) -> list[tuple[str, str, type]]:
    hints = get_type_hints(record_type)
    return [(f.name, f.name.removesuffix("_"), hints[f.name]) for f in dataclasses.fields(record_type)]


def _shape(hint: object) -> tuple[str, Any]:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (UnionType, Union):
        (inner,) = (argument for argument in arguments if argument is not NoneType)
        return "optional", inner
    if origin in (list, tuple):
        return origin.__name__, arguments[0]
    if origin is dict:
        return "dict", arguments[1]
    return ("record" if dataclasses.is_dataclass(hint) else "scalar"), hint


def _around(shape: str, convert: _Convert | None, sequence: _Convert) -> _Convert | None:
    """Lift an item's conversion to its container. None stands for "nothing to convert"."""
    if shape == "optional":
        return convert and (lambda value: None if value is None else convert(value))
    if shape == "dict":
        return convert and (lambda value: {key: convert(item) for key, item in value.items()})
    return (lambda value: sequence(map(convert, value))) if convert else sequence


@cache
def _encoder(hint: type) -> _Convert | None:
    shape, inner = _shape(hint)
    if shape == "scalar":
        return None
    if shape != "record":
        return _around(shape, _encoder(inner), list)
    plan = [(name, column, _encoder(field)) for name, column, field in _fields(hint)]
    return lambda record: {
        column: convert(getattr(record, name)) if convert else getattr(record, name)
        for name, column, convert in plan
    }


@cache
def _decoder(hint: type) -> _Convert | None:
    shape, inner = _shape(hint)
    if shape == "scalar":
        return None
    if shape != "record":
        return _around(shape, _decoder(inner), tuple if shape == "tuple" else list)
    plan = [(name, column, _decoder(field)) for name, column, field in _fields(hint)]
    columns = [column for _, column, _ in plan]
    converted = [(at, convert) for at, (_, _, convert) in enumerate(plan) if convert]

    def decode(row: Row) -> object:
        try:
            values = [row[column] for column in columns]
        except KeyError:  # It was stored before a field was added.
            return hint(
                **{n: to(row[column]) if to else row[column] for n, column, to in plan if column in row}
            )
        for at, convert in converted:
            values[at] = convert(values[at])
        return hint(*values)

    return decode
