"""Which reader and which decompressor a file needs, and what happens when it is damaged."""

import bz2
import gzip
import lzma
import posixpath
import re
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import IO, Any, NamedTuple

import pyarrow as pa
from apache_beam.io.filesystem import BeamIOError

from schemas.corpus import CorpusFile, Page, ReadOptions, Reject
from transforms.corpus import common_crawl, mail, office, payloads, readers, tables, warc, wiki_dump
from transforms.corpus.archives import MAX_DEPTH, Member, Room, TooLarge, tar_members, zip_members
from transforms.corpus.payloads import STAGE
from transforms.corpus.readers import FileSlice, OneDocument
from transforms.storage import files

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = [
    "DAMAGE",
    "FileSlice",
    "can_interleave",
    "can_seek",
    "compression_of",
    "extension_of",
    "open_decompressed",
    "read_slice",
    "reader_for",
]

Reader = Callable[[IO[bytes], FileSlice, ReadOptions], Iterator[Page | Reject]]

# These report a missing end as an EOFError.
_DECOMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".zst": zstd.open,
    ".zstd": zstd.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".tgz": gzip.open,
}
_READERS: dict[str, Reader] = {
    **dict.fromkeys((".txt", ".text"), OneDocument(payloads.TEXT)),
    **dict.fromkeys((".md", ".markdown"), OneDocument(payloads.MARKDOWN)),
    **dict.fromkeys((".html", ".htm", ".xhtml"), OneDocument(payloads.HTML)),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), readers.read_json_lines),
    **dict.fromkeys((".warc", ".wet"), warc.read_warc),
    ".csv": tables.read_csv,
    ".tsv": tables.read_tsv,
    ".xlsx": tables.read_workbook,
    ".parquet": readers.read_parquet,
    ".xml": wiki_dump.read_dump,
    ".pdf": OneDocument(office.PDF),
    ".docx": OneDocument(office.DOCX),
    ".pptx": OneDocument(office.PPTX),
    ".rtf": OneDocument(office.RTF),
    ".eml": mail.read_message,
    ".mbox": mail.read_mailbox,
}
_READ_IN_TURNS = {
    ".jsonl",
    ".ndjson",
    ".json",
    ".csv",
    ".tsv",
    ".warc",
    ".wet",
    ".xml",
    ".mbox",
    ".zip",
    ".tar",
}
# Wikipedia's dumps and Beam's writers number parts after the extension: .xml-p1p41242, .jsonl-00000-of-00004.
_PART = re.compile(r"-(p\d+p\d+|\d+-of-\d+)[\w-]*$")

_MEMBER_BYTES_IN_MEMORY = 32 * 2**20

DAMAGE = (
    *(OSError, BeamIOError, UnicodeError, zlib.error, lzma.LZMAError, zstd.ZstdError, pa.ArrowException),
    *(zipfile.BadZipFile, tarfile.TarError, NotImplementedError),  # The last is zipfile's for a rare method.
)


def compression_of(path: str) -> str:
    suffix = _suffix(path)
    return suffix if suffix in _DECOMPRESSORS else ""


def extension_of(path: str) -> str:
    if (compression := compression_of(path)) == ".tgz":
        return ".tar"
    return _suffix(_PART.sub("", path).lower().removesuffix(compression))


def _suffix(path: str) -> str:
    return posixpath.splitext(_PART.sub("", path.rpartition("/")[2]))[1].lower().rstrip(".")


def reader_for(path: str) -> Reader | None:
    return _READERS.get(extension_of(path))


def can_seek(path: str) -> bool:
    return not compression_of(path) and reader_for(path) in (readers.read_json_lines, readers.read_parquet)


def can_interleave(path: str) -> bool:
    """No file is downloaded twice."""
    return extension_of(path) in _READ_IN_TURNS and not common_crawl.is_download(path)


@contextmanager
def open_decompressed(path: str) -> Iterator[IO[bytes]]:
    opener = common_crawl.open_download if common_crawl.is_download(path) else files.open_file
    with ExitStack() as stack:
        stream = stack.enter_context(opener(path))
        if compression := compression_of(path):
            stream = stack.enter_context(_DECOMPRESSORS[compression](stream))
        yield stream


def read_slice(piece: FileSlice, options: ReadOptions) -> Iterator[Page | Reject]:
    """Pages, and a reject for whatever is skipped. What precedes the damage in a file is kept."""
    return _read(piece, options, lambda: open_decompressed(piece.file.path), _Nesting(Room(piece.file.size)))


class _Nesting(NamedTuple):
    room: Room
    """For all that the outermost archive's members unpack to in their turn."""
    depth: int = 0


def _read(
    piece: FileSlice,
    options: ReadOptions,
    opened: Callable[[], AbstractContextManager[IO[bytes]]],
    nesting: _Nesting,
) -> Iterator[Page | Reject]:
    path = piece.file.path
    reader = reader_for(path)
    if piece.file.skipped or reader is None:
        unsupported = f"unsupported file type ({extension_of(path) or 'no extension'})"
        yield Reject(path, STAGE, piece.file.skipped or unsupported)
        return
    if piece.file.size == 0:
        yield Reject(path, STAGE, "empty file")
        return
    if isinstance(reader, _Archive):
        reader = replace(reader, nesting=nesting)
    try:
        read = None
        with opened() as stream:
            for read in reader(stream, piece, options):
                yield from payloads.with_losses(read)
        if read is None and piece.parts == 1:
            yield Reject(path, STAGE, "empty file", "there is no document in it")
    except (EOFError, TooLarge, *DAMAGE) as error:
        # Interleaved slices all meet the same damage.
        if piece.part == 0 or not piece.interleaved:
            reason = "cut-off archive" if isinstance(error, EOFError) else "unreadable file"
            yield Reject(
                path, STAGE, "archive too large" if isinstance(error, TooLarge) else reason, str(error)
            )


@dataclass(frozen=True)
class _Archive:
    """The reader of files that hold other files. Each is read as if it lay in a folder of that name."""

    members: Callable[[IO[bytes]], Iterator[Member]]
    nesting: _Nesting | None = None

    def __call__(self, stream: IO[bytes], piece: FileSlice, options: ReadOptions) -> Iterator[Page | Reject]:
        assert self.nesting
        room, depth = self.nesting
        if depth >= MAX_DEPTH:
            yield Reject(piece.file.path, STAGE, "archive nested too deeply", f"inside {MAX_DEPTH} others")
            return
        # All slices must run out of room at the same member, whichever others they have unpacked.
        listed = room if depth else Room(piece.file.size)
        for number, member in enumerate(self.members(stream)):
            listed.take(member.size)
            if piece.takes(number):
                parts = [part for part in re.split(r"[/\\]", member.name) if part not in ("", ".", "..")]
                skipped = "macOS metadata" if parts and parts[-1].startswith("._") else member.skipped
                file = CorpusFile("/".join((piece.file.path, *parts)), member.size, skipped=skipped)
                opened = partial(_open_member, member, room)
                yield from _read(FileSlice(file), options, opened, _Nesting(room, depth + 1))


@contextmanager
def _open_member(member: Member, room: Room) -> Iterator[IO[bytes]]:
    """Readers seek, which in an archive means unpacking again."""
    with ExitStack() as stack:
        stream = stack.enter_context(member.open())
        if compression := compression_of(member.name):
            stream = stack.enter_context(_DECOMPRESSORS[compression](stream))
        copy = stack.enter_context(SpooledTemporaryFile(_MEMBER_BYTES_IN_MEMORY))
        while block := stream.read(2**20):
            if compression:
                room.take(len(block))
            copy.write(block)
        copy.seek(0)
        yield copy


_READERS |= {".zip": _Archive(zip_members), ".tar": _Archive(tar_members)}
