"""Putting more rows in order than memory holds."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from tempfile import TemporaryFile, gettempdir
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from schemas.errors import RunError

PLACE = "place"
"""The column of whole numbers that rows are ordered by."""
HELD_BYTES = 24 * 2**20
_BLOCK_ROWS = 512


def by_place(parts: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """The rows in order, with all those of one place in one table. It reads all parts before it gives any."""
    piles = _piles(parts)
    first = list(islice(piles, 2))
    if len(first) < 2:
        yield from first
        return
    try:
        with TemporaryFile() as file:
            options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
            starts: list[int] = []
            with pa.ipc.new_file(file, first[0].schema, options=options) as writer:
                for pile in chain((first.pop(0) for _ in range(2)), piles):
                    for block in pile.to_batches(_BLOCK_ROWS):
                        starts.append(block[PLACE][0].as_py())
                        writer.write_batch(block)
            yield from _merged(file, starts)
    except OSError as error:
        raise RunError(
            f"{gettempdir()}: {error}. Make room there, or set TMPDIR to another folder."
        ) from error


def _piles(parts: Iterable[pa.Table]) -> Iterator[pa.Table]:
    held, size = [], 0
    for part in filter(len, parts):
        held.append(part)
        if (size := size + part.nbytes) >= HELD_BYTES:
            yield pa.concat_tables(held).sort_by(PLACE)
            held, size = [], 0
    if held:
        yield pa.concat_tables(held).sort_by(PLACE)


def _merged(file: IO[bytes], starts: list[int]) -> Iterator[pa.Table]:
    """Blocks are read by their first places, so what comes before the next block's is complete."""
    reader = pa.ipc.open_file(file, options=pa.ipc.IpcReadOptions(use_threads=False))
    held, room = list[pa.Table](), HELD_BYTES
    for block in sorted(range(len(starts)), key=starts.__getitem__):
        if room <= 0:
            rows = pa.concat_tables(held)
            complete = pc.less(rows[PLACE], starts[block])
            held = [rows.filter(pc.invert(complete))]
            room = max(HELD_BYTES, held[0].nbytes)
            yield rows.filter(complete).sort_by(PLACE)
        held.append(pa.table(reader.get_batch(block)))
        room -= held[-1].nbytes
    yield pa.concat_tables(held).sort_by(PLACE)
