"""The direct runner's worker processes, as the driver sees them. Imports nothing heavy.

A worker reads orders from its standard input, and exits when that closes, so it cannot outlive
the driver. Its standard output stays silent until it fails, so the driver cannot miss its end.
"""

import json
import os
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from runners.settings import Order, RunnerSettings, usable_cores
from schemas.errors import RunError

_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS")
_EXIT_SECONDS = 10
_START = "import sys; sys.path.append(sys.argv[1]); from runners.worker import main; main()"

Outcomes = queue.SimpleQueue[BaseException | None]


class WorkerFailure(Exception):
    """An exception in a worker. The message is its traceback."""


class WorkerProcess:
    def __init__(self, outcomes: Outcomes) -> None:
        # With -P, a schemas.py in the user's working directory cannot shadow this project's.
        command = [sys.executable, "-P", "-c", _START, str(Path(__file__).parents[1])]
        environment = {**dict.fromkeys(_THREAD_LIMITS, "1"), "GRPC_VERBOSITY": "NONE", **os.environ}
        environment["no_grpc_proxy"] = "127.0.0.1"
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment, bufsize=0
        )
        self.used = False
        threading.Thread(target=self._watch, args=(outcomes,), daemon=True).start()

    def send(self, order: Order | None) -> None:
        assert self._process.stdin
        self.used = True
        with suppress(BrokenPipeError, ValueError):  # It has ended, which _watch reports.
            self._process.stdin.write(json.dumps(order).encode() + b"\n")

    def stop(self, patience: float = 0) -> None:
        assert self._process.stdin
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(patience)
        self._process.kill()
        self._process.wait()
        self._process.stdin.close()

    def _watch(self, outcomes: Outcomes) -> None:
        assert self._process.stdout
        with self._process.stdout as report:
            traceback = report.read().decode(errors="replace")
        outcomes.put(WorkerFailure(traceback) if traceback else _death(self._process.wait()))


def _death(status: int) -> RunError:
    cause = f"ended with status {status}" if status >= 0 else f"was stopped ({signal.strsignal(-status)})"
    advice = " If memory ran out, use fewer --workers." if status == -signal.SIGKILL else ""
    return RunError(
        f"A worker process {cause}. The same command goes on from the last finished step.{advice}"
    )


class WorkerPool:
    """Processes that serve one pipeline after another, so that imports and models load once."""

    def __init__(self) -> None:
        self.workers: list[WorkerProcess] = []
        self.outcomes: Outcomes = queue.SimpleQueue()

    def grow(self, count: int) -> None:
        self.workers += [WorkerProcess(self.outcomes) for _ in range(count - len(self.workers))]

    def close(self) -> None:
        """Lets the workers tear down what they hold, such as a browser."""
        used = [worker for worker in self.workers if worker.used]
        try:
            for worker in used:
                worker.send(None)
            for worker in used:
                worker.stop(_EXIT_SECONDS)
        finally:
            self.kill()

    def kill(self) -> None:
        for worker in self.workers:
            worker.stop()
        self.workers, self.outcomes = [], queue.SimpleQueue()


_started_early: ContextVar[WorkerPool | None] = ContextVar("started_early", default=None)


@contextmanager
def open_pool(settings: RunnerSettings) -> Iterator[WorkerPool]:
    """Starts the workers that `settings` need, unless an enclosing block has.

    A command enters this before it imports Beam, so that the workers' imports overlap its own.
    """
    if pool := _started_early.get():
        yield pool
        return
    pool = WorkerPool()
    token = _started_early.set(pool)
    try:
        count = settings.workers or usable_cores()
        if settings.runner == "direct" and count > 1:
            pool.grow(count)
        yield pool
    finally:
        _started_early.reset(token)
        pool.close()
