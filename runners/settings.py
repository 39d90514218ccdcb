"""Where a job runs. None of it changes the results, so a run may be resumed with other values."""

import logging
import math
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path
from typing import TypedDict

RUNNERS = ("direct", "flink", "dataflow")
_TINY_BYTES = 8_000


class Order(TypedDict):
    """What a worker of the direct runner is told for each pipeline."""

    address: str
    worker_id: str
    beam_args: Sequence[str]
    log_level: int


@dataclass(frozen=True)
class RunnerSettings:
    runner: str = "direct"
    workers: int | None = None
    """None is every core. With 1, the direct runner works in the calling process."""
    beam_args: tuple[str, ...] = ()


def sized_for(settings: RunnerSettings, paths: Iterable[str], bytes_in_memory: int = 0) -> RunnerSettings:
    """With one worker for a few sentences, which take less time to read than workers do to start."""
    if settings.workers is not None or settings.runner != "direct":
        return settings
    files = (file for path in map(Path, paths) for file in (path.rglob("*") if path.is_dir() else [path]))
    with suppress(OSError):  # A pattern, an address or a mistake, which the job itself looks into.
        totals = accumulate((file.stat().st_size for file in files), initial=bytes_in_memory)
        if all(total < _TINY_BYTES for total in totals):
            return replace(settings, workers=1)
    return settings


def usable_cores() -> int:
    """The cores that this process may use, which in a container are fewer than the machine's."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):  # No control group, or a quota of "max".
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        cores = min(cores, math.ceil(quota / period))
    return cores


def hide_import_warning() -> None:
    """Without the gcp extra, importing Beam warns that it has no BigQuery client."""
    logging.getLogger().addFilter(lambda record: not str(record.msg).startswith("apitools not found"))
