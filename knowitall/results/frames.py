"""Facts and records as pandas DataFrames."""

import re
from decimal import Decimal

import pandas as pd
import pyarrow as pa

from knowitall.results.facts import select_facts
from knowitall.results.flat import ROW_ID, Flat, facts_with_a_sentence, flat_mentions, flat_records
from knowitall.results.folder import Folder
from knowitall.results.records import ChosenRecords
from knowitall.results.run import EVIDENCE, RECORDS
from knowitall.selection import Selection
from schemas.manifest import Manifest

_WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,18}")


def facts_frame(
    folder: Folder, manifest: Manifest, names: tuple[str, ...], threshold: float, evidence: bool
) -> pd.DataFrame:
    facts = select_facts(folder, manifest, Selection(names, threshold))
    frame = _frame((flat_mentions if evidence else facts_with_a_sentence)(folder, manifest, names, facts))
    return _with_numbered_ids(frame, folder, EVIDENCE)


def records_frame(
    folder: Folder, manifest: Manifest, names: tuple[str, ...], threshold: float, lone_values: bool
) -> pd.DataFrame:
    chosen = ChosenRecords(folder, manifest, Selection(names, threshold, whole=not lone_values))
    frame = _frame(flat_records(manifest, chosen.classes, chosen.specimens, chosen))
    return _with_numbered_ids(frame if lone_values else frame.drop(columns="standalone"), folder, RECORDS)


def _frame(flat: Flat) -> pd.DataFrame:
    table = pa.concat_tables(flat.typed_tables())
    return pd.DataFrame({name: _series(table[name]) for name in table.column_names})


def _series(column: pa.ChunkedArray) -> pd.Series:
    """In the types that pandas computes with. Whole numbers stay whole where some are missing."""
    if pa.types.is_list(column.type):
        is_price = pa.types.is_decimal(column.type.value_type)
        return pd.Series(
            [list(map(_as_float, own)) if is_price else own for own in column.to_pylist()], dtype=object
        )
    if pa.types.is_decimal(column.type):
        # Arrow's own cast may miss the nearest float, so that 19.99 would not equal 19.99.
        return pd.Series(list(map(_as_float, column.to_pylist())), dtype=float)
    return column.to_pandas(date_as_object=False, types_mapper={pa.int64(): pd.Int64Dtype()}.get)


def _as_float(price: Decimal | None) -> float | None:
    return None if price is None else float(price)


def _with_numbered_ids(frame: pd.DataFrame, folder: Folder, table: str) -> pd.DataFrame:
    """pandas refuses to join numbers to text. All the run's ids decide, so no filter changes the type."""
    if not folder.has_values(table, ROW_ID):
        return frame
    ids = (
        text
        for piece in folder.pieces(table, [ROW_ID])
        for text in piece[ROW_ID].unique().drop_null().to_pylist()
    )
    are_numbers = all(_WHOLE_NUMBER.fullmatch(text) and abs(int(text)) < 2**63 for text in ids)
    texts = pa.array(frame[ROW_ID] if ROW_ID in frame else [None] * len(frame), pa.string())
    return frame.assign(**{ROW_ID: _series(texts.cast(pa.int64()) if are_numbers else texts)})
