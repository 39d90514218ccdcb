"""The files of a run directory, on a disk or in object storage."""

import os
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import fs

from schemas.errors import InputError, RunError

_BATCH_ROWS = 8192


class Folder:
    def __init__(self, path: str) -> None:
        self.is_local = "://" not in path
        self.path = os.path.abspath(os.path.expanduser(path)) if self.is_local else path.rstrip("/")
        if self.is_local:
            self._system, self._root = fs.LocalFileSystem(), self.path
            return
        from transforms.storage.arrow import arrow_file_system  # Imports Beam, which local runs do not need.

        self._system, self._root = arrow_file_system(self.path), self.path

    def exists(self, name: str) -> bool:
        with self._failures(name):
            return bool(self._system.get_file_info(f"{self._root}/{name}").type == fs.FileType.File)

    def read_bytes(self, name: str) -> bytes | None:
        if not self.exists(name):
            return None
        with self._failures(name), self._system.open_input_stream(f"{self._root}/{name}") as stream:
            return bytes(stream.read())

    def write_bytes(self, name: str, data: bytes) -> None:
        partial = f"{self._root}/.{name}.{uuid.uuid4().hex}.partial"
        with self._failures(name):
            with self._system.open_output_stream(partial) as stream:
                stream.write(data)
            self._system.move(partial, f"{self._root}/{name}")

    def table(self, name: str, columns: Sequence[str] | None = None) -> pa.Table:
        parts = []
        for part in self._parts(name):
            with self._parquet(part) as file:
                # An earlier release wrote fewer columns.
                parts.append(file.read(columns and [c for c in columns if c in file.schema_arrow.names]))
        return pa.concat_tables(parts)

    def batches(self, name: str, columns: Sequence[str] | None = None) -> Iterator[pa.RecordBatch]:
        for part in self._parts(name):
            with self._parquet(part) as file:
                yield from file.iter_batches(_BATCH_ROWS, columns=columns)

    def rows_with(
        self, name: str, column: str, values: Sequence[str] | pa.Array, columns: Sequence[str] | None = None
    ) -> pa.Table:
        """The rows that have one of `values` in `column`. A row group is unpacked only up to its last."""
        import pyarrow.compute as pc

        wanted, found = pa.array(values, pa.string()), []
        for part in self._parts(name):
            with self._parquet(part) as file:
                found.append(file.read_row_groups([], columns))
                for group in range(file.num_row_groups):
                    mask = pc.is_in(file.read_row_group(group, [column])[column], wanted)
                    left, start = pc.sum(mask).as_py(), 0
                    batches = file.iter_batches(_BATCH_ROWS, [group], columns)
                    while left:
                        batch = pa.table(next(batches))
                        found.append(batch.filter(mask.slice(start, len(batch))))
                        left, start = left - len(found[-1]), start + len(batch)
        return pa.concat_tables(found)

    def _parts(self, name: str) -> list[str]:
        """A table is one file, or a folder of them."""
        if self.exists(name):
            return [name]
        with self._failures(name):
            listed = self._system.get_file_info(fs.FileSelector(f"{self._root}/{name}", allow_not_found=True))
        parts = sorted(f"{name}/{info.base_name}" for info in listed if info.base_name.startswith("part-"))
        if not parts:
            raise InputError(f"{self.path}: {name} is missing. Restore it, or run the job into a new folder.")
        return parts

    @contextmanager
    def _parquet(self, name: str) -> Iterator[pq.ParquetFile]:
        with self._failures(name), self._system.open_input_file(f"{self._root}/{name}") as stream:
            yield pq.ParquetFile(stream)

    @contextmanager
    def _failures(self, name: str) -> Iterator[None]:
        try:
            yield
        except pa.ArrowInvalid as error:
            raise InputError(f"{self.path}/{name}: the file is damaged ({error}). Restore it.") from error
        except OSError as error:
            raise RunError(f"{self.path}/{name}: {error}") from error
