"""Python's collector of cycles, which by default takes a tenth of a job's time to find next to nothing."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_ALLOCATIONS_BETWEEN_COLLECTIONS = 50_000


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """Imports and stages make many small objects that last, and the default would scan them over and over."""
    before = gc.get_threshold()
    gc.set_threshold(before[0] and max(before[0], _ALLOCATIONS_BETWEEN_COLLECTIONS))
    try:
        yield
    finally:
        gc.set_threshold(*before)
