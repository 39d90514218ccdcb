"""Whole files on any Beam file system. None is ever seen half written."""

import json
import os
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

import platformdirs
from apache_beam.io.filesystem import CompressionTypes, FileMetadata
from apache_beam.io.filesystems import FileSystems
from filelock import FileLock

from schemas.identity import content_id
from transforms.storage.object_stores import (
    create_object,
    delete_objects,
    match_objects,
    open_object,
    store_for,
)

# Beam's own decompression reads a cut-off archive without an error.
_AS_IS = {"compression_type": CompressionTypes.UNCOMPRESSED}

_IN_USE_SECONDS = 600
_STALE_SECONDS = 7 * 24 * 3600
_SPARE_BYTES = 2 * 2**30


class Entry(NamedTuple):
    name: str
    """The path within the folder that was listed."""
    size: int
    modified: float


def is_local(path: str) -> bool:
    return FileSystems.get_scheme(path) is None


def absolute(path: str) -> str:
    """The path as workers must be given it, since they have another working directory."""
    return os.path.abspath(os.path.expanduser(path)) if is_local(path) else path.rstrip("/")


def join(folder: str, *names: str) -> str:
    return "/".join((folder.rstrip("/"), *names))


def exists(path: str) -> bool:
    return bool((store_for(path) or FileSystems).exists(path))


def open_file(path: str) -> IO[bytes]:
    return open_object(path) if store_for(path) else cast(IO[bytes], FileSystems.open(path, **_AS_IS))


def read_range(path: str, start: int, length: int) -> bytes:
    store = store_for(path)
    with store.open(path, "rb", read_buffer_size=length) if store else open_file(path) as stream:
        stream.seek(start)
        data: bytes = stream.read(length)
    if len(data) != length:
        raise OSError(f"{path} is shorter than when it was written")
    return data


@contextmanager
def create_file(path: str) -> Iterator[IO[bytes]]:
    """What is written becomes `path` only if the block ends well."""
    if store_for(path):
        with create_object(path) as stream:
            yield stream
        return
    folder, name = path.rsplit("/", 1)
    partial = join(folder, f".{name}.{uuid.uuid4().hex}.partial")
    try:
        with create_unguarded(partial) as stream:
            yield stream
        move_file(partial, path)
    except BaseException:
        with suppress(Exception):  # The first failure is the one to report.
            delete_file(partial)
        raise


@contextmanager
def create_unguarded(path: str) -> Iterator[IO[bytes]]:
    """For a file that is not looked for until it is whole."""
    with create_object(path) if store_for(path) else FileSystems.create(path, **_AS_IS) as stream:
        yield stream
        if is_local(path):
            # Or a power cut could keep a step's marker and lose its data.
            stream.flush()
            os.fsync(stream.fileno())


def move_file(source: str, target: str) -> None:
    if is_local(source):
        os.makedirs(os.path.dirname(target), exist_ok=True)
        os.replace(source, target)
    elif store := store_for(source):
        store.rename(source, target)
    else:
        FileSystems.rename([source], [target])


def delete_file(path: str) -> None:
    if store := store_for(path):
        store.delete(path)
    elif exists(path):
        FileSystems.delete([path])


def read_bytes(path: str) -> bytes:
    with open_file(path) as stream:
        return stream.read()


def write_bytes(path: str, data: bytes) -> None:
    with create_file(path) as stream:
        stream.write(data)


def read_json(path: str) -> Any:
    return json.loads(read_bytes(path))


def write_json(path: str, value: object) -> None:
    text = json.dumps(value, indent=1, ensure_ascii=False) + "\n"
    # A file name that is not UTF-8 holds lone surrogates, and this writes them as JSON's escapes.
    write_bytes(path, text.encode(errors="backslashreplace"))


def copy_file(source: str, target: str) -> None:
    if (store := store_for(source)) and FileSystems.get_scheme(source) == FileSystems.get_scheme(target):
        store.copy(source, target)
        return
    with open_file(source) as reader, create_file(target) as writer:
        shutil.copyfileobj(reader, writer, 2**20)


def walk(folder: str) -> Iterator[Entry]:
    """Every file below a folder, in no fixed order."""
    prefix = folder.rstrip("/") + "/"
    if is_local(folder):
        for parent, _, names in os.walk(prefix):
            for path in (os.path.join(parent, name) for name in names):
                with suppress(FileNotFoundError):
                    status = os.stat(path)
                    yield Entry(path.removeprefix(prefix), status.st_size, status.st_mtime)
    elif store := store_for(folder):
        for path, (size, modified) in store.list_files(prefix, with_metadata=True):
            if not path.endswith("/"):
                yield Entry(path.removeprefix(prefix), size, modified)
    else:
        for file in match(prefix + "**"):
            yield Entry(file.path.removeprefix(prefix), file.size_in_bytes, file.last_updated_in_seconds)


def match(pattern: str) -> list[FileMetadata]:
    return match_objects(pattern) if store_for(pattern) else FileSystems.match([pattern])[0].metadata_list


def list_files(folder: str) -> list[str]:
    """Every file below a folder, by its path within it."""
    return sorted(entry.name for entry in walk(folder))


def delete_folder(folder: str) -> None:
    if is_local(folder):
        if os.path.isdir(folder):
            shutil.rmtree(folder)
    elif paths := [join(folder, name) for name in list_files(folder)]:
        (delete_objects if store_for(folder) else FileSystems.delete)(paths)


def copy_folder(source: str, target: str) -> None:
    for name in list_files(source):
        copy_file(join(source, name), join(target, name))


def local_folder(folder: str) -> Path:
    """A folder where native libraries can open it: fetched once a machine, and again if it has changed."""
    if is_local(folder):
        return Path(folder)
    entries = sorted(walk(folder))
    if not entries:
        raise FileNotFoundError(f"{folder} has no files")
    cache = platformdirs.user_cache_path("knowitall") / "folders"
    cached = cache / content_id(folder, *map(repr, entries))
    cache.mkdir(parents=True, exist_ok=True)
    # Sixteen locks, so that workers fetch different folders at once and lock files do not pile up.
    with FileLock(cache / f"{cached.name[0]}.lock"):
        if not cached.exists():
            _make_room(cache, sum(entry.size for entry in entries))
            copy_folder(folder, f"{cached}.partial")
            os.rename(f"{cached}.partial", cached)
        os.utime(cached)
    return cached


def _make_room(cache: Path, size: int) -> None:
    with suppress(FileNotFoundError):  # Another worker is doing the same.
        for used, folder in sorted((path.stat().st_mtime, path) for path in cache.iterdir() if path.is_dir()):
            is_short = shutil.disk_usage(cache).free < size + _SPARE_BYTES
            if time.time() - used > (_IN_USE_SECONDS if is_short else _STALE_SECONDS):
                # Renamed first, so that nobody takes half a folder for a whole one.
                shutil.rmtree(folder.rename(cache / f"{uuid.uuid4().hex}.old"), ignore_errors=True)
