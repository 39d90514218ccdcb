"""The files of a run directory, on a disk or in object storage."""

import os
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import fs

from schemas.errors import InputError, RunError

_PIECE_ROWS = 16_384
_PIECE_BYTES = 16 * 2**20
_READ_BYTES = 4 * 2**20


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
        return pa.concat_tables(self.pieces(name, columns))

    def pieces(self, name: str, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
        """A table in pieces that memory can hold. The first is empty, so that there is always one."""
        for file, present in self._files(name, columns):
            with self._failures(name):
                yield file.read_row_groups([], present)
                for group in range(file.num_row_groups):
                    yield from _read_group(file, group, present)

    def batches(self, name: str, columns: Sequence[str] | None = None) -> Iterator[pa.RecordBatch]:
        return (batch for piece in self.pieces(name, columns) if len(piece) for batch in piece.to_batches())

    def has_values(self, name: str, column: str) -> bool:
        return any(c.null_count < len(c) for piece in self.pieces(name, [column]) for c in piece.columns)

    def rows_with(
        self, name: str, column: str, values: Sequence[str] | pa.Array, columns: Sequence[str] | None = None
    ) -> pa.Table:
        """The rows that have one of `values` in `column`."""
        import pyarrow.compute as pc

        wanted = pa.array(values, pa.string())
        found = self.placed_rows(name, column, lambda keys: pc.index_in(keys, wanted), columns)
        return pa.concat_tables(rows for rows, _ in found)

    def placed_rows(
        self,
        name: str,
        column: str,
        place: Callable[[pa.Array], pa.Array],
        columns: Sequence[str] | None = None,
    ) -> Iterator[tuple[pa.Table, pa.Array]]:
        """In pieces, the rows to whose `column` the function gives a place and not null, and those places.

        The other columns of a row group are fetched only if it has such a row, and only up to its last.
        """
        for file, present in self._files(name, columns):
            with self._failures(name):
                yield file.read_row_groups([], present), pa.array([], pa.int32())
                for group in range(file.num_row_groups):
                    keys = (piece[column].combine_chunks() for piece in _read_group(file, group, [column]))
                    places = pa.chunked_array(list(map(place, keys)), pa.int32()).combine_chunks()
                    pieces = _read_group(file, group, present)
                    while places.null_count < len(places):
                        piece = next(pieces)
                        own, places = places[: len(piece)], places[len(piece) :]
                        yield piece.filter(own.is_valid()), own.drop_null()

    def _files(
        self, name: str, columns: Sequence[str] | None
    ) -> Iterator[tuple[pq.ParquetFile, list[str] | None]]:
        """Each with those of the columns that it has, since an earlier release wrote fewer."""
        for part in self._parts(name):
            with self._failures(part), self._system.open_input_file(f"{self._root}/{part}") as stream:
                file = pq.ParquetFile(stream, pre_buffer=False, buffer_size=_READ_BYTES)
                yield file, None if columns is None else [c for c in columns if c in file.schema_arrow.names]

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
    def _failures(self, name: str) -> Iterator[None]:
        try:
            yield
        except pa.ArrowInvalid as error:
            raise InputError(f"{self.path}/{name}: the file is damaged ({error}). Restore it.") from error
        except OSError as error:
            raise RunError(f"{self.path}/{name}: {error}") from error


def _read_group(file: pq.ParquetFile, group: int, columns: Sequence[str] | None) -> Iterator[pa.Table]:
    about = file.metadata.row_group(group)
    rows = min(_PIECE_ROWS, 1 + about.num_rows * _PIECE_BYTES // max(1, about.total_byte_size))
    return map(pa.table, file.iter_batches(rows, [group], columns, use_threads=False))
