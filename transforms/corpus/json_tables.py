"""The rows of a JSON value: one object, an array of them, or a table in any of the layouts of pandas."""

from collections.abc import Iterable, Mapping
from typing import Any

from schemas.corpus import ReadOptions
from transforms.corpus.rows import columns_for, field_of


class NotATable(Exception):
    """Its columns do not make rows."""


def rows_in(value: object, options: ReadOptions, is_alone: bool) -> Iterable[object]:
    """`is_alone` says that the file holds nothing else."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    content = field_of(value, options.html_field) or field_of(value, options.text_field)
    if isinstance(content, list):
        # Otherwise these are one document's paragraphs.
        names = (field_of(value, name) for name in (options.url_field, options.id_field))
        is_table = is_alone and all(isinstance(column, list) for column in value.values())
        if is_table or any(isinstance(column, list) for column in names):
            return _from_lists(value, len(content), options)
    elif isinstance(content, dict) and all(isinstance(column, dict) for column in value.values()):
        rows = ((label, {name: column.get(label) for name, column in value.items()}) for label in content)
        return _labelled(rows, options)
    elif content is None and is_alone:
        return _from_wrapper(value, options)
    return [value]


def _from_lists(table: Mapping[str, object], length: int, options: ReadOptions) -> Iterable[object]:
    """A value that is no list holds for every row."""
    read = {name: table[name] for name in columns_for(table, *options.fields)}
    for name, column in read.items():
        if isinstance(column, list) and len(column) != length:
            raise NotATable(
                f"its columns differ in length: {name!a} has {len(column)}, and the text {length}"
            )
    return ({name: v[n] if isinstance(v, list) else v for name, v in read.items()} for n in range(length))


def _from_wrapper(value: Mapping[str, Any], options: ReadOptions) -> Iterable[object]:
    columns, data = value.get("columns"), value.get("data")
    if isinstance(columns, list) and _is_list_of(data, list):
        rows = [dict(zip(map(str, columns), cells, strict=False)) for cells in value["data"]]
        labels = value.get("index")
        has_labels = isinstance(labels, list) and len(labels) == len(rows)
        return _labelled(zip(value["index"], rows, strict=True), options) if has_labels else rows
    if _is_list_of(list(value.values()), dict) and _has_text(next(iter(value.values())), options):
        return _labelled(value.items(), options)
    # Such as {"count": 2, "articles": [...]}.
    arrays = [rows for rows in value.values() if _is_list_of(rows, dict) and _has_text(rows[0], options)]
    return [row for rows in arrays for row in rows] or [value]


def _is_list_of(value: object, kind: type) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, kind) for item in value)


def _has_text(row: Mapping[str, object], options: ReadOptions) -> bool:
    return bool(columns_for(row, options.text_field, options.html_field))


def _labelled(rows: Iterable[tuple[object, dict[str, object]]], options: ReadOptions) -> Iterable[object]:
    """A row's label is its id, unless it has its own."""
    return (
        row if columns_for(row, options.id_field) else {**row, options.id_field: label} for label, row in rows
    )
