"""Beam's file systems as one of Arrow's, so that a run is read with the settings that it was written with."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa
from pyarrow import fs

from schemas.errors import InputError
from transforms.storage import files
from transforms.storage.object_stores import require_reachable

_LEAST_BYTES = 64 * 2**10


def arrow_file_system(folder: str) -> fs.FileSystem:
    """For reading and writing single files in `folder`, by their whole addresses: s3://bucket/run/run.json."""
    require_reachable("RUN", folder)
    return fs.PyFileSystem(_Handler())


class _Handler(fs.FileSystemHandler):
    def get_type_name(self) -> str:
        return "beam"

    def normalize_path(self, path: str) -> str:
        return path

    def get_file_info(self, paths: list[str]) -> list[fs.FileInfo]:
        with _as_os_error():
            kinds = [fs.FileType.File if files.exists(path) else fs.FileType.NotFound for path in paths]
        return list(map(fs.FileInfo, paths, kinds))

    def get_file_info_selector(self, selector: fs.FileSelector) -> list[fs.FileInfo]:
        with _as_os_error():
            names = files.list_files(selector.base_dir)
        wanted = (name for name in names if selector.recursive or "/" not in name)
        return [fs.FileInfo(files.join(selector.base_dir, name), fs.FileType.File) for name in wanted]

    def open_input_file(self, path: str) -> pa.NativeFile:
        with _as_os_error():
            return pa.PythonFile(_ReadInRanges(path), mode="r")

    open_input_stream = open_input_file

    def open_output_stream(self, path: str, metadata: object) -> pa.NativeFile:
        return pa.PythonFile(_WrittenOnClose(path), mode="w")

    def move(self, source: str, target: str) -> None:
        with _as_os_error():
            files.move_file(source, target)

    def _unsupported(self, *_: object, **__: object) -> None:
        raise NotImplementedError

    create_dir = delete_dir = delete_dir_contents = delete_root_dir_contents = _unsupported
    delete_file = copy_file = open_append_stream = _unsupported


class _ReadInRanges(io.RawIOBase):
    """Fetches little more than is asked for. Beam's readers fetch 16 MB after each seek."""

    def __init__(self, path: str) -> None:
        self._path, self._position = path, 0
        self._kept_from, self._kept = 0, b""
        with files.open_file(path) as stream:
            stream.seek(0, io.SEEK_END)
            self._size = stream.tell()

    def readable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def read(self, size: int = -1) -> bytes:
        left = max(0, self._size - self._position)
        length = left if size < 0 else min(size, left)
        start, self._position = self._position, self._position + length
        if length and not self._kept_from <= start <= self._kept_from + len(self._kept) - length:
            # Short columns lie side by side, and a request costs more than these bytes do.
            ahead = min(max(length, _LEAST_BYTES), left)
            with _as_os_error():
                self._kept_from, self._kept = start, files.read_range(self._path, start, ahead)
        return self._kept[start - self._kept_from :][:length]


class _WrittenOnClose(io.BytesIO):
    def __init__(self, path: str) -> None:
        super().__init__()
        self._path = path

    def close(self) -> None:
        if not self.closed:
            data = self.getvalue()
            super().close()
            with _as_os_error():
                files.write_bytes(self._path, data)


@contextmanager
def _as_os_error() -> Iterator[None]:
    try:
        yield
    except (OSError, InputError):
        raise
    except Exception as error:  # The clients' errors share no base class.
        raise OSError(str(error)) from error
