"""The members of ZIP and tar archives. Nothing is unpacked under its own name."""

import tarfile
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import IO, cast

MAX_DEPTH = 3
MAX_EXPANSION = 200
LEAST_ROOM = 256 * 2**20
_ENTRY_BYTES = 1_024
"""What a member costs besides its content, which bounds their number."""


class TooLarge(Exception):
    """An archive unpacks to more than its Room."""


class Room:
    """How much an archive may unpack to."""

    def __init__(self, packed_bytes: int) -> None:
        self._limit = self._left = max(LEAST_ROOM, MAX_EXPANSION * packed_bytes)

    def take(self, size: int) -> None:
        self._left -= size + _ENTRY_BYTES
        if self._left < 0:
            raise TooLarge(
                f"it unpacks to over {self._limit >> 20:,} MB; unpack it yourself if that is meant"
            )


@dataclass(frozen=True)
class Member:
    name: str
    size: int
    open: Callable[[], IO[bytes]]
    skipped: str = ""
    """Why it cannot be read."""


def zip_members(stream: IO[bytes]) -> Iterator[Member]:
    with zipfile.ZipFile(stream) as archive:
        for entry in archive.infolist():
            if not entry.filename.endswith("/"):
                skipped = "encrypted document" if entry.flag_bits & 1 else ""
                yield Member(entry.filename, entry.file_size, partial(archive.open, entry), skipped)


def tar_members(stream: IO[bytes]) -> Iterator[Member]:
    with tarfile.open(fileobj=stream, mode="r:", errors="replace") as archive:
        for entry in archive:
            if not entry.isdir():
                opener = cast(Callable[[], IO[bytes]], partial(archive.extractfile, entry))
                yield Member(entry.name, entry.size, opener, "" if entry.isfile() else "link in an archive")
        # The library takes a missing or damaged header for the proper end, which is a block of zeros.
        stream.seek(archive.offset)
        if stream.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
            raise EOFError("the archive has no end")
