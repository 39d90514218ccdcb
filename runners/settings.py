"""Where a job runs. None of it changes the results, so a run may be resumed with other values."""

import logging
import math
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

RUNNERS = ("direct", "flink", "dataflow")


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
