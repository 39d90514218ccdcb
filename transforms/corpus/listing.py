"""From --corpus arguments to files, and from files to units of work."""

import glob
import heapq
import importlib.util
import math
import os
import stat
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from apache_beam.io.filesystem import BeamIOError

from schemas.corpus import CorpusFile
from schemas.errors import InputError
from schemas.manifest import MANIFEST
from schemas.user_files import MAX_FILE_BYTES, decode_text
from transforms.corpus import common_crawl, office
from transforms.corpus.formats import (
    DAMAGE,
    FileSlice,
    can_interleave,
    can_seek,
    compression_of,
    extension_of,
    open_decompressed,
    reader_for,
)
from transforms.corpus.own_output import OWN_OUTPUT, is_run_folder
from transforms.corpus.readers import MOST_INTERLEAVED
from transforms.storage import files

UNIT_BYTES = 64 * 2**20
_LEAST_SLICE_BYTES = 2**20
_TYPICAL_COMPRESSION = 4
# Opening a file costs about as much as reading this many bytes.
_OPENING_BYTES = 4096
_OFFICE_LIBRARIES = {".pdf": "pypdfium2", ".docx": "docx", ".pptx": "pptx"}


class NothingThere(InputError):
    """A --corpus argument matches no file."""


def list_corpus(path: str, outside: str | None = None) -> list[CorpusFile]:
    """The files of one file, folder or glob, without those in the folder `outside`.

    A path list that is named by itself stands for the archives in it. In a folder it starts no download.
    """
    if extension_of(path) == ".paths" and "*" not in path:
        return _list_archives(path)
    if common_crawl.is_download(path):
        raise InputError(
            f"--corpus {path}: this is a web address. List web pages in a file, and give it to --urls."
        )
    try:
        found = _list_local(files.absolute(path)) if files.is_local(path) else _list_remote(path)
        listed = sorted(set(found), key=lambda file: file.path)
    except (BeamIOError, OSError, ValueError) as error:
        raise InputError(f"--corpus {path}: cannot be listed: {error}") from error
    listed = [file for file in listed if not (outside and f"{file.path}/".startswith(outside + "/"))]
    if not listed:
        raise NothingThere(
            f"--corpus {path}: no such file, and no folder or glob with files. Check the path."
        )
    return listed


def is_listable(path: str) -> bool:
    try:
        return bool(list_corpus(path))
    except InputError:
        return False


def covers(path: str, file: str) -> bool:
    """Whether an absolute --corpus argument would list the file, if that were there."""
    if f"{file}/".startswith(path.rstrip("/") + "/"):
        return True
    is_glob = any(sign in path for sign in "*?[") and not os.path.exists(path)
    return is_glob and _matches(path.split("/"), file.split("/"))


def _matches(pattern: Sequence[str], names: Sequence[str]) -> bool:
    """As `glob` does, which passes over hidden names. A folder that matches brings all that is in it."""
    if not pattern or not names:
        return not pattern
    is_shown = not names[0].startswith(".") or pattern[0].startswith(".")
    if pattern[0] == "**":
        return _matches(pattern[1:], names) or (is_shown and _matches(pattern, names[1:]))
    return is_shown and fnmatchcase(names[0], pattern[0]) and _matches(pattern[1:], names[1:])


def _list_archives(path: str) -> list[CorpusFile]:
    try:
        with open_decompressed(files.absolute(path)) as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
    except (EOFError, *DAMAGE) as error:
        raise InputError(
            f"--corpus {path}: cannot be read: {error}. Check the path, or download it again."
        ) from error
    if len(data) > MAX_FILE_BYTES:
        raise InputError(
            f"--corpus {path}: the list is over {MAX_FILE_BYTES // 2**20} MB. Is it the right file?"
        )
    archives = set(common_crawl.listed_archives(files.absolute(path), decode_text(data).splitlines()))
    if not archives:
        raise InputError(f"--corpus {path}: the list is empty.")
    return sorted(archives, key=lambda file: file.path)


def require_readable(corpus: Sequence[CorpusFile]) -> None:
    if not any(map(is_read, corpus)):
        kinds = sorted({file.skipped or extension_of(file.path) or "no extension" for file in corpus})
        raise InputError(
            f"--corpus: none of the files can be read (found: {', '.join(kinds[:10])}). "
            "Give text, HTML, CSV, JSON Lines or office files; docs/corpora.md lists all types."
        )
    absent = {kind for kind, library in _OFFICE_LIBRARIES.items() if not importlib.util.find_spec(library)}
    if absent and all(extension_of(file.path) in absent for file in corpus if is_read(file)):
        raise InputError(f"--corpus: to read PDF, DOCX and PPTX files, {office.INSTALL}")


def _list_local(path: str) -> Iterator[CorpusFile]:
    # Beam's matcher would walk a whole parent folder, and read brackets in a real name as a glob.
    is_named = os.path.exists(path)
    matches = [path] if is_named else glob.glob(path, recursive=True)
    runs = set() if is_named or "**" not in path else _runs_above(matches, path.partition("**")[0])
    yield from (_skipped(run, OWN_OUTPUT) for run in _outside(runs, runs))
    for match in _outside(runs, matches):
        yield from _walk(match.rstrip("/") or "/") if os.path.isdir(match) else [_local_file(match)]


def _local_file(path: str) -> CorpusFile:
    if _printable(path) != path:
        return _skipped(path, "file name is not UTF-8")
    try:
        status = os.stat(path)
    except OSError:  # A dangling link, or a folder that may be listed but not entered.
        return _skipped(path, "unreadable file")
    if not stat.S_ISREG(status.st_mode):  # Opening a pipe would wait for ever.
        return _skipped(path, "not a regular file")
    return CorpusFile(path, status.st_size, status.st_mtime)


def _skipped(path: str, reason: str) -> CorpusFile:
    return CorpusFile(_printable(path), 0, skipped=reason)


def _printable(path: str) -> str:
    return path if path.isascii() else os.fsencode(path).decode(errors="backslashreplace")


def _walk(top: str) -> Iterator[CorpusFile]:
    """Links to folders are followed, and each folder is entered once."""
    errors: list[OSError] = []
    entered: set[str] = set()
    for folder, folders, names in os.walk(top, onerror=errors.append, followlinks=True):
        if (real := os.path.realpath(folder)) in entered:
            folders.clear()
        elif MANIFEST in names and is_run_folder(folder):
            folders.clear()
            yield _skipped(folder, OWN_OUTPUT)
        else:
            entered.add(real)
            folders.sort(key=lambda name: (os.path.islink(os.path.join(folder, name)), name))
            yield from (_local_file(os.path.join(folder, name)) for name in names)
    yield from (_skipped(error.filename, "unreadable folder") for error in errors)


def _list_remote(path: str) -> Iterator[CorpusFile]:
    matches = *files.match(path.rstrip("/")), *files.match(files.join(path, "**"))
    found = {file.path: file for file in matches if file.path[-1] != "/"}
    if "**" in path:
        runs = _runs_above(found, path.partition("**")[0])
    else:
        folders = (name.rpartition("/")[0] for name in found if name.endswith(f"/{MANIFEST}"))
        runs = set(filter(is_run_folder, folders))
    yield from (_skipped(run, OWN_OUTPUT) for run in _outside(runs, runs))
    for name in _outside(runs, found):
        yield CorpusFile(name, found[name].size_in_bytes, found[name].last_updated_in_seconds)


def _folders_above(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path


def _runs_above(paths: Iterable[str], top: str) -> set[str]:
    folders = {folder for path in paths for folder in _folders_above(path) if len(folder) > len(top)}
    return {
        folder for folder in folders if files.exists(files.join(folder, MANIFEST)) and is_run_folder(folder)
    }


def _outside(runs: set[str], paths: Iterable[str]) -> Iterator[str]:
    return (path for path in paths if not runs or runs.isdisjoint(_folders_above(path)))


def is_read(file: CorpusFile) -> bool:
    return not file.skipped and reader_for(file.path) is not None


def estimate_bytes(corpus: Sequence[CorpusFile]) -> int:
    """Roughly how much there is once it is decompressed."""
    return sum(_expanded(file) for file in corpus if reader_for(file.path))


def _expanded(file: CorpusFile) -> int:
    packed = compression_of(file.path) or extension_of(file.path) in (".parquet", ".xlsx", ".zip")
    return file.size * (_TYPICAL_COMPRESSION if packed else 1)


@dataclass(frozen=True)
class WorkUnit:
    slices: tuple[FileSlice, ...]


def pack_slices(
    corpus: Sequence[CorpusFile], workers: int = 1, unit_bytes: int = UNIT_BYTES
) -> list[WorkUnit]:
    """Units of about equal size, as many as a multiple of `workers`, since runners deal them in turn."""
    total, least = estimate_bytes(corpus), min(unit_bytes, _LEAST_SLICE_BYTES)
    count = workers * max(1, math.ceil(total / unit_bytes / workers))
    pieces = []
    for file in corpus:
        size = _expanded(file) if reader_for(file.path) else 0
        parts, interleaved = 1, False
        if size > least and can_seek(file.path):
            parts = math.ceil(size / max(least, total / count))
        elif size > least and can_interleave(file.path):
            # Only a file that would keep the other workers waiting is worth unpacking twice.
            parts, interleaved = min(math.ceil(0.9 * size * workers / total), MOST_INTERLEAVED), True
        slices = [FileSlice(file, part, parts, interleaved) for part in range(parts)]
        pieces += [(size // parts + _OPENING_BYTES, piece) for piece in slices]
    units: list[tuple[int, int, list[FileSlice]]] = [(0, number, []) for number in range(count)]
    for size, piece in sorted(pieces, key=lambda sized: -sized[0]):
        load, number, slices = heapq.heappop(units)
        slices.append(piece)
        heapq.heappush(units, (load + size, number, slices))
    return [WorkUnit(tuple(slices)) for _, _, slices in sorted(units, reverse=True) if slices]
