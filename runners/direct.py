"""Beam's FnApiRunner over warm worker processes.

No stock option keeps workers between pipelines or notices a dead one. This module reaches into the
runner to do so, and is the main reason why Beam's version is pinned.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field

import apache_beam as beam
import grpc
from apache_beam.runners.portability.fn_api_runner import FnApiRunner, worker_handlers
from apache_beam.runners.portability.fn_api_runner.fn_runner import ExtendedProvisionInfo
from apache_beam.transforms.environments import Environment, python_sdk_capabilities

from runners.loopback import HOST, loopback_only
from runners.pool import WorkerPool, WorkerProcess

_URN = "knowitall:env:warm_worker:v1"
_UNWIND_SECONDS = 5
_LONG_SECONDS = 60
"""After so long a pipeline, workers are replaced: each has hundreds of megabytes that it cannot give back."""


@dataclass
class _DirectJob:
    idle: Iterator[WorkerProcess]
    beam_args: Sequence[str]
    handlers: list["_WarmWorkerHandler"] = field(default_factory=list)


_job: ContextVar[_DirectJob] = ContextVar("job")


def warm_runner() -> FnApiRunner:
    return FnApiRunner(_WarmEnvironment(python_sdk_capabilities()))


def run_on_pool(pipeline: beam.Pipeline, pool: WorkerPool, workers: int, beam_args: Sequence[str]) -> None:
    """Runs a pipeline of `warm_runner`. After a failure or Ctrl-C, no worker is left writing."""
    pool.grow(workers)
    began = time.monotonic()
    job, outcomes = _DirectJob(iter(pool.workers), beam_args), pool.outcomes

    def run() -> None:
        _job.set(job)
        try:
            with loopback_only():
                pipeline.run()
            outcomes.put(None)
        except BaseException as error:
            outcomes.put(error)

    # Beam waits for a dead worker for ever, so it does not get the calling thread.
    thread = threading.Thread(target=run, name="pipeline", daemon=True)
    thread.start()
    try:
        if failure := outcomes.get():
            raise failure
    except BaseException:
        pool.kill()
        for handler in job.handlers:
            handler.abort()
        thread.join(_UNWIND_SECONDS)
        raise
    if time.monotonic() - began > _LONG_SECONDS:
        pool.close()


class _WarmEnvironment(Environment):
    def to_runner_api_parameter(self, context: object) -> tuple[str, None]:
        return _URN, None


class _WarmWorkerHandler(worker_handlers.GrpcWorkerHandler):
    def __init__(
        self,
        _payload: None,
        state: worker_handlers.StateServicer,
        provision_info: ExtendedProvisionInfo,
        grpc_server: worker_handlers.GrpcServer,
    ) -> None:
        super().__init__(state, provision_info, grpc_server)
        self.control_conn._read_thread = threading.Thread(
            target=_quietly(self.control_conn._read), daemon=True
        )
        self.data_conn._read_inputs = _quietly(self.data_conn._read_inputs)

    def host_from_worker(self) -> str:
        return HOST

    def start_worker(self) -> None:
        job = _job.get()
        job.handlers.append(self)
        next(job.idle).send(
            {
                "address": self.control_address,
                "worker_id": self.worker_id,
                "beam_args": job.beam_args,
                "log_level": logging.getLogger("apache_beam").getEffectiveLevel(),
            }
        )

    def stop_worker(self) -> None:
        pass

    def abort(self) -> None:
        with suppress(grpc.RpcError):  # Raised again here if the worker's end has been seen already.
            self.data_conn.close()
        self.control_conn.abort(RuntimeError("the workers were stopped"))


def _quietly(read: Callable[..., None]) -> Callable[..., None]:
    def read_until_hung_up(*args: object) -> None:
        with suppress(grpc.RpcError):  # The worker has ended, which the pool reports with the cause.
            read(*args)

    return read_until_hung_up


worker_handlers.WorkerHandler.register_environment(_URN, None)(_WarmWorkerHandler)
Environment.register_urn(
    _URN,
    None,
    lambda _payload, capabilities, artifacts, hints, _: _WarmEnvironment(capabilities, artifacts, hints),
)
