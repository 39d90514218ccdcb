"""Launching on Apache Flink, through Beam's Job API."""

import argparse
import json
import logging
import math
import re
import shlex
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path

import apache_beam as beam
import grpc
from apache_beam.options.pipeline_options import FlinkRunnerOptions, PipelineOptions
from apache_beam.portability.api import beam_job_api_pb2 as job_api
from apache_beam.portability.api import beam_job_api_pb2_grpc as job_grpc
from apache_beam.portability.api import beam_runner_api_pb2
from apache_beam.runners.portability import portable_runner
from apache_beam.runners.portability.flink_runner import MAGIC_HOST_NAMES

from runners import boot, job_server
from runners.beam_flags import Options, describe_unknown
from runners.cluster import COMMON_FLAGS, wait_until_stopped
from runners.failures import explain_worker_failure, summarize
from runners.flink_jar import JarSender
from runners.flink_rest import JobManager, Overview
from runners.loopback import loopback_only
from runners.neighbours import are_own_ports, is_loopback
from runners.settings import RunnerSettings, usable_cores
from runners.shipping import build_wheel
from schemas.errors import InputError

ATTEMPTS = 3
# Or each stage of a job would start new workers, and load the model again.
_KEEP_WORKERS_MILLISECONDS = 10_000
# In the words of the Job API, and of Flink when it is done in its web interface.
_CANCELLED = re.compile("in state CANCELLED|JobCancellationException")


class Flink:
    def __init__(
        self, settings: RunnerSettings, flags: argparse.Namespace, scratch: Path, cleanup: ExitStack
    ) -> None:
        self._flags, self._scratch, self._cleanup = flags, scratch, cleanup
        self._manager = None if flags.flink_master in MAGIC_HOST_NAMES else JobManager(flags.flink_master)
        overview = self._manager.first_overview() if self._manager else None
        self._sends_jar = bool(
            self._manager
            and not flags.job_endpoint
            and (flags.flink_submit_uber_jar or not self._manager.is_plain)
        )
        is_here = _is_here(self._manager, flags.job_endpoint)
        if not is_here:
            _require_remote_flags(flags, self._sends_jar)
        self._fixed_parallelism: int = max(flags.parallelism, 0)
        self._asked_workers = settings.workers
        self.workers = self._parallelism(overview.slots if overview else 0) or usable_cores()
        if settings.workers and self.workers < settings.workers and not self._fixed_parallelism:
            logging.getLogger("knowitall").warning(
                f"--workers {settings.workers}: the cluster has {self.workers} slots, so that many are used. "
                "If it starts task managers on demand, give --parallelism instead."
            )
        own_image = flags.environment_config or flags.environment_options or flags.sdk_container_image
        self._arguments = [
            # Python's lock lets one process serve only one of a task manager's slots at a time.
            f"--sdk_worker_parallelism={_slots_each(overview) if overview else self.workers}",
            f"--environment_cache_millis={_KEEP_WORKERS_MILLISECONDS}",
            f"--artifacts_dir={scratch / 'artifacts'}",
            *(_version_flags(overview, flags) if overview else ()),
            *(_this_python(scratch) if is_here and not (flags.environment_type or own_image) else ()),
            *settings.beam_args,
            *COMMON_FLAGS,
            f"--extra_package={build_wheel(scratch, pinned=not own_image)}",
            *([f"--flink_master={self._manager.url}"] if self._manager else ()),
            # The jar runs inside the job manager, which must not be sent to its own outer address.
            *(["--flink_master=[auto]"] if self._sends_jar else ()),
        ]

    def new_pipeline(self, job_name: str) -> beam.Pipeline:
        def open_handle(options: PipelineOptions) -> _JobHandle:
            return _JobHandle(self._service, options, job_name, self._sends_jar)

        try:
            return beam.Pipeline(_Runner(open_handle), Options(self._arguments, job_name=job_name))
        except ValueError as error:
            raise InputError(f"--runner flink: {error}") from error

    def run(self, pipeline: beam.Pipeline, job_name: str) -> None:
        """By default Flink restarts no batch job, so one that fails is sent again, to the slots left."""
        _ = self._service  # A failure to start it is not the job's.
        for attempt in range(1, ATTEMPTS + 1):
            overview = self._manager.overview() if self._manager else None
            slots = (overview.free_slots or overview.slots) if overview else 0
            pipeline.options.view_as(FlinkRunnerOptions).parallelism = (
                self._parallelism(slots) or self.workers
            )
            try:
                self._run_once(pipeline, job_name)
                return
            except RuntimeError as error:
                if attempt == ATTEMPTS or explain_worker_failure(error) or _CANCELLED.search(str(error)):
                    raise
                message = f"The job {job_name} failed, and is being sent again: {summarize(error)}"
                logging.getLogger("knowitall").warning(message)
                self.cancel(job_name)  # It may be only the job server that has lost sight of it.

    def _parallelism(self, slots: int) -> int:
        """A job that is wider than the cluster waits five minutes for slots, and then fails."""
        return self._fixed_parallelism or min(filter(None, (self._asked_workers, slots)), default=0)

    def _run_once(self, pipeline: beam.Pipeline, job_name: str) -> None:
        try:
            with _without_job_messages(), loopback_only():
                pipeline.run().wait_until_finish()
        except RuntimeError as error:
            if self._manager and self._sends_jar and "in state FAILED" in str(error):
                raise RuntimeError(self._manager.cause_of_failure(job_name) or error) from None
            raise

    def cancel(self, job_name: str) -> None:
        if self._manager:
            self._manager.cancel(job_name)
        elif self._flags.job_endpoint:  # With neither, Flink runs inside our job server and ends with it.

            def running() -> list[job_api.JobInfo]:
                jobs = self._service.GetJobs(job_api.GetJobsRequest()).job_info
                ended = portable_runner.TERMINAL_STATES
                return [job for job in jobs if job.job_name == job_name and job.state not in ended]

            for job in running():
                try:
                    self._service.Cancel(job_api.CancelJobRequest(job_id=job.job_id))
                except grpc.RpcError:
                    if running():  # Or else it has just ended by itself.
                        raise
            wait_until_stopped(job_name, running, pause=0.5)

    @cached_property
    def _service(self) -> job_grpc.JobServiceStub | JarSender:
        options = PipelineOptions(self._arguments)
        if self._manager and self._sends_jar:
            return JarSender(self._manager, job_server.find_jar(options))
        endpoint = self._flags.job_endpoint
        opening = job_server.connect(endpoint) if endpoint else job_server.start(options, self._scratch)
        service = self._cleanup.enter_context(opening)
        _require_known(service, self._flags.server_flags)
        return service


def _is_here(manager: JobManager | None, job_endpoint: str | None) -> bool:
    """Whether the work is done on this machine, and as this user."""
    if manager:
        return are_own_ports(manager.task_manager_ports())
    if job_endpoint:
        port = job_endpoint.rpartition(":")[2]
        return is_loopback(job_endpoint) and port.isdecimal() and are_own_ports([int(port)])
    return True


def _require_remote_flags(flags: argparse.Namespace, sends_jar: bool) -> None:
    why = "the task managers are not processes of this user on this machine"
    if (flags.environment_type or "").upper() == "LOOPBACK":
        raise InputError(
            f"--environment_type LOOPBACK: {why}, so they could not reach its workers. "
            "Choose DOCKER, EXTERNAL or PROCESS, as docs/runners.md shows."
        )
    if not (flags.job_endpoint or flags.artifacts_dir or sends_jar):
        raise InputError(
            f"--flink_master {flags.flink_master}: {why}, so they need a way to get the code. Add "
            "--artifacts_dir FOLDER, a folder that they can read too, or --flink_submit_uber_jar."
        )


def _slots_each(overview: Overview) -> int:
    """0, which leaves it to Beam, where task managers are started on demand."""
    return math.ceil(overview.slots / max(overview.task_managers, 1))


def _version_flags(overview: Overview, flags: argparse.Namespace) -> list[str]:
    if overview.version in FlinkRunnerOptions.PUBLISHED_FLINK_VERSIONS:
        return [f"--flink_version={overview.version}"]
    if flags.job_endpoint or flags.flink_job_server_jar:
        return []
    raise InputError(
        f"--flink_master {flags.flink_master}: this is Flink {overview.version}, and Beam has job servers "
        f"for {', '.join(FlinkRunnerOptions.PUBLISHED_FLINK_VERSIONS)}."
    )


def _this_python(scratch: Path) -> list[str]:
    """Flags for workers that are processes of the driver's own Python, which needs no container."""
    command = scratch / "knowitall-worker"
    command.write_text(f'#!/bin/sh\nexec {shlex.join([sys.executable, "-P", boot.__file__])} "$@"\n')
    command.chmod(0o755)
    return ["--environment_type=PROCESS", f"--environment_config={json.dumps({'command': str(command)})}"]


def _require_known(service: job_grpc.JobServiceStub, server_flags: Sequence[str]) -> None:
    if server_flags:
        described = service.DescribePipelineOptions(job_api.DescribePipelineOptionsRequest())
        known = [f"--{option.name}" for option in described.options]
        for flag in server_flags:
            if flag not in known:
                raise InputError(describe_unknown(flag, known))


class _Runner(portable_runner.PortableRunner):
    """Beam's FlinkRunner would start a job server for each pipeline, and keep them all."""

    def __init__(self, open_handle: Callable[[PipelineOptions], "_JobHandle"]) -> None:
        super().__init__()
        self.create_job_service = open_handle


class _JobHandle(portable_runner.JobServiceHandle):
    def __init__(
        self,
        service: job_grpc.JobServiceStub | JarSender,
        options: PipelineOptions,
        job_name: str,
        sends_jar: bool,
    ) -> None:
        super().__init__(service, options, retain_unknown_options=sends_jar)
        self._job_name = job_name

    def prepare(self, pipeline: beam_runner_api_pb2.Pipeline) -> job_api.PrepareJobResponse:
        """Beam would call every job "job"."""
        request = job_api.PrepareJobRequest(
            job_name=self._job_name, pipeline=pipeline, pipeline_options=self.get_pipeline_options()
        )
        return self.job_service.Prepare(request, timeout=self.timeout)

    def run(self, preparation_id: str) -> object:
        self.timeout = None  # On some servers Beam would apply it to the whole job.
        return super().run(preparation_id)


@contextmanager
def _without_job_messages() -> Iterator[None]:
    """Beam logs a job's failure on the root logger, with every stack, and then raises it too."""

    def is_wanted(record: logging.LogRecord) -> bool:
        return record.module != "portable_runner" or logging.getLogger("apache_beam").level <= record.levelno

    logging.getLogger().addFilter(is_wanted)
    try:
        yield
    finally:
        logging.getLogger().removeFilter(is_wanted)
