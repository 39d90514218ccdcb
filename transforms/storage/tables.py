"""The Parquet tables that users read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from schemas.codec import Row, arrow_schema
from transforms.storage import files
from transforms.storage.dataset import Dataset

PART_BYTES = 2**30
_BATCH_ROWS = 256
_ROW_GROUP_BYTES = 32 * 2**20


@dataclass(frozen=True)
class TableFile:
    """One Parquet file, and the datasets' partitions that fill it."""

    name: str
    record_type: type
    partitions: Sequence[tuple[Dataset[Any], int]]


def plan_table(name: str, record_type: type, sources: Sequence[Dataset[Any]]) -> list[TableFile]:
    """One file, which every file system replaces atomically; or parts, if one writer would be slow."""
    parts: list[list[tuple[Dataset[Any], int]]] = [[]]
    size = 0
    for source in sources:
        for partition in range(source.partitions):
            added = source.stored_bytes(partition)
            if size and added and size + added > PART_BYTES:
                parts, size = [*parts, []], 0
            parts[-1].append((source, partition))
            size += added
    if len(parts) == 1:
        return [TableFile(name, record_type, parts[0])]
    return [TableFile(f"{name}/part-{i:05}.parquet", record_type, part) for i, part in enumerate(parts)]


def table_files(path: str) -> list[str]:
    return [files.join(path, name) for name in files.list_files(path)] or [path]


def read_table(file: str) -> Iterator[Row]:
    with files.open_file(file) as stream:
        for batch in pq.ParquetFile(stream).iter_batches(_BATCH_ROWS):
            yield from batch.to_pylist()


def write_table(table: TableFile, folder: str) -> None:
    schema = arrow_schema(table.record_type)
    rows = (row for source, partition in table.partitions for row in source.rows(partition))
    with (
        files.create_file(files.join(folder, table.name)) as stream,
        pq.ParquetWriter(stream, schema, compression="zstd") as writer,
    ):
        group, size = [], 0
        while batch := list(islice(rows, _BATCH_ROWS)):
            group.append(pa.RecordBatch.from_pylist(batch, schema))
            size += group[-1].nbytes
            if size >= _ROW_GROUP_BYTES:
                writer.write_table(pa.Table.from_batches(group))
                group, size = [], 0
        if group:
            writer.write_table(pa.Table.from_batches(group))
