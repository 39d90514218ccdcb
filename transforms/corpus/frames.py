"""Tables and strings that a Python caller holds, as Parquet that workers can read."""

import io
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
import xxhash

from schemas.corpus import ReadOptions
from schemas.errors import InputError
from transforms.corpus.rows import SAMPLE_ROWS, NoTextColumn, columns_for, scrubbed, with_text_column

_GROUP_ROWS = 2_048


@dataclass(frozen=True)
class Frame:
    """Only the columns that are read, under the names that the ReadOptions give."""

    parquet: bytes

    @property
    def digest(self) -> str:
        return xxhash.xxh3_64_hexdigest(self.parquet)


def is_in_memory_table(value: object) -> bool:
    return hasattr(value, "__arrow_c_stream__") or _is_pandas(value)


def _is_pandas(value: object) -> bool:
    return hasattr(value, "iloc")


def frame_of_table(table: Any, options: ReadOptions) -> Frame:
    """From a pandas or Polars DataFrame, or any table that Arrow can take."""
    if len(getattr(table, "shape", (0, 0))) != 2 or isinstance(table, pa.ChunkedArray):
        raise InputError("corpus: this is one column. Give it as texts=, or give the whole table.")
    if _is_pandas(table):
        # Column by column, since those that are not read may hold what Arrow cannot.
        columns = {str(name): column for name, column in table.items()}
        sample = {name: column.dropna().head(SAMPLE_ROWS).tolist() for name, column in columns.items()}
    else:
        table = pa.table(table)
        columns = dict(zip(table.column_names, table.columns, strict=True))
        sample = {name: column.slice(0, SAMPLE_ROWS).to_pylist() for name, column in columns.items()}
    if not len(table):
        raise InputError("corpus: the table has no rows.")
    try:
        chosen = with_text_column(sample, options)
    except NoTextColumn as error:
        message = ": ".join(error.args).replace("--text-field", 'read=ReadOptions(text_field="...")')
        raise InputError(f"corpus: {message}.") from None
    read = {name: columns[name] for name in columns_for(columns, *options.fields)}
    read |= {old: columns[new] for old, new in zip(options.fields, chosen.fields, strict=True) if old != new}
    return _frame(read, table, options)


def frame_of_texts(texts: Iterable[str], options: ReadOptions) -> Frame:
    if isinstance(texts, Mapping) or len(getattr(texts, "shape", ())) > 1:
        raise InputError("texts: expected strings. Give a table as corpus=.")
    column = _array([texts] if isinstance(texts, str) else texts)
    if not len(column):
        raise InputError("texts: there is none.")
    if wrong := [text for text in column.slice(0, SAMPLE_ROWS).to_pylist() if _is_no_text(text)]:
        raise InputError(f"texts: expected strings, not {type(wrong[0]).__name__}.")
    return _frame({options.text_field: column}, texts if _is_pandas(texts) else column, options)


def _is_no_text(value: object) -> bool:
    return not (value is None or isinstance(value, str | bytes))


def _frame(columns: Mapping[str, Any], rows: Any, options: ReadOptions) -> Frame:
    if not columns_for(columns, options.id_field):
        labels = rows.index.to_flat_index() if _is_pandas(rows) else range(len(rows))
        columns = {**columns, options.id_field: labels}
    table = pa.table({name: _array(column) for name, column in columns.items()})
    pq.write_table(table, stream := io.BytesIO(), row_group_size=_GROUP_ROWS, compression="zstd")
    return Frame(stream.getvalue())


def _array(values: Any) -> Any:
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    values = values if _is_pandas(values) else list(values)
    try:
        return pa.array(values, from_pandas=True)
    except (pa.ArrowException, UnicodeError, OverflowError):  # Mixed types, or half a surrogate pair.
        return pa.array([None if _is_missing(value) else scrubbed(str(value)) for value in values])


def _is_missing(value: object) -> bool:
    return value is None or (not isinstance(value, str) and str(value) in ("nan", "<NA>", "NaT"))
