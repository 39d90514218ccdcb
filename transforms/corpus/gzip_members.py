"""Reading on after damage in a file of many gzip members, where Python's gzip module must stop."""

import io
import zlib
from collections.abc import Iterator
from typing import IO, Any

MAGIC = b"\x1f\x8b\x08"

_READ_BYTES, _PIECE_BYTES = 2**14, 2**20
# Damage may come to light only inside a later member, so the search for one starts this far back.
_LOOK_BACK_BYTES = 2**18


class Damaged(OSError):
    """Some bytes are lost here. The stream can be read further."""


def open_members(packed: IO[bytes]) -> io.BufferedReader:
    """The unpacked bytes. Reading raises Damaged at a broken member, and EOFError if the last has no end."""
    return io.BufferedReader(_Unpacked(_pieces(packed)), 2**16)


class _Unpacked(io.RawIOBase):
    def __init__(self, pieces: Iterator[bytes | Exception]) -> None:
        self._pieces, self._rest = pieces, memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not self._rest:
            piece = next(self._pieces, None)
            if piece is None:
                return 0
            if isinstance(piece, Exception):
                raise piece
            self._rest = memoryview(piece)
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size


def _pieces(packed: IO[bytes]) -> Iterator[bytes | Exception]:
    """Each piece is held until the next is good, so the end of a member is given only after its checksum."""
    data = b""
    while data := data or packed.read(_READ_BYTES):
        if not (data := data.lstrip(b"\0")):  # Padding, which gzip allows.
            continue
        member, passed, held = zlib.decompressobj(wbits=31), bytearray(data), b""
        try:
            while not member.eof:
                if not data:
                    data = packed.read(_READ_BYTES)
                    passed += data
                    del passed[:-_LOOK_BACK_BYTES]
                if piece := member.decompress(data, _PIECE_BYTES):
                    yield held
                    held = piece
                elif not (data or member.eof):
                    raise EOFError("the file ends inside a compressed record")
                data = member.unconsumed_tail
        except zlib.error as error:
            yield Damaged(f"the compressed data is broken ({error})")
            data = _from_next_member(bytes(passed[1:]), packed)
        except EOFError as error:
            if (start := _last_members(bytes(passed))) is None:
                yield from (held, error)
                return
            yield Damaged("a compressed record has no end")
            data = bytes(passed[start:])
        else:
            yield held
            data = member.unused_data


def _from_next_member(data: bytes, packed: IO[bytes]) -> bytes:
    while (start := data.find(MAGIC)) < 0:
        if not (more := packed.read(_READ_BYTES)):
            return b""
        data = data[1 - len(MAGIC) :] + more
    return data[start:]


def _last_members(data: bytes) -> int | None:
    """Where members begin in what an endless one has swallowed. MAGIC alone may occur by chance."""
    start = 0
    while (start := data.find(MAGIC, start + 1)) > 0:
        try:
            zlib.decompressobj(wbits=31).decompress(memoryview(data)[start:], 1)
        except zlib.error:
            continue
        return start
    return None
