"""Putting more rows in order than memory holds."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from tempfile import TemporaryFile, gettempdir
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from schemas.errors import RunError

PLACE = "place"
"""The column of whole numbers that rows are ordered by."""
HELD_BYTES = 24 * 2**20
_BLOCK_ROWS = 512
_FEW_IDS = 20_000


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
            yield _sorted(held)
            size = 0
    if held:
        yield _sorted(held)


def _merged(file: IO[bytes], starts: list[int]) -> Iterator[pa.Table]:
    """Blocks are read by their first places, so what comes before the next block's is complete."""
    reader = pa.ipc.open_file(file, options=pa.ipc.IpcReadOptions(use_threads=False))
    held, room = list[pa.Table](), HELD_BYTES
    for block in sorted(range(len(starts)), key=starts.__getitem__):
        if room <= 0:
            rows = _sorted(held)
            complete = int(np.searchsorted(rows[PLACE].to_numpy(), starts[block]))
            held.append(rows[complete:])
            room = max(HELD_BYTES, held[0].nbytes)
            yield rows[:complete]
        held.append(pa.table(reader.get_batch(block)))
        room -= held[-1].nbytes
    yield _sorted(held)


def _sorted(held: list[pa.Table]) -> pa.Table:
    """Empties `held`, and hands its memory back, which Arrow would keep."""
    rows = pa.concat_tables(held).sort_by(PLACE)
    held.clear()
    pa.default_memory_pool().release_unused()
    return rows


def place_among(wanted: pa.ChunkedArray) -> Callable[[pa.Array], pa.Array]:
    """Arrow's `index_in`, but for many ids, which that would hash again for each piece of a table."""
    if len(wanted) < _FEW_IDS:
        return partial(pc.index_in, value_set=wanted.combine_chunks())
    known = _as_bytes(wanted.combine_chunks())
    order = np.argsort(known).astype(np.int32)
    known = known[order]

    def places(ids: pa.Array) -> pa.Array:
        keys = _as_bytes(ids)
        at = np.searchsorted(known, keys).clip(max=len(known) - 1)
        return pa.array(order[at], mask=known[at] != keys)

    return places


def _as_bytes(ids: pa.Array) -> NDArray[np.bytes_]:
    width = pc.max(pc.binary_length(ids)).as_py()
    padded = pc.ascii_rpad(ids, width, "\0").cast(pa.binary(width))
    return np.frombuffer(padded.buffers()[1], f"S{width}", len(ids))
