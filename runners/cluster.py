"""Launching on a cluster, whose workers lack the driver's disk and whose jobs can outlive the driver."""

import logging
import re
import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Protocol

import apache_beam as beam

from runners.failures import RESUME, explain_worker_failure, summarize
from schemas.errors import InputError, RunError
from schemas.identity import content_id
from transforms.storage import files

SHARED = "state/shared"
# Beam would run `pip freeze` for each pipeline, only to log it.
COMMON_FLAGS = ("--experiments=disable_logging_submission_environment",)

_JOB = "state/job.json"
_CANCEL_SECONDS = 600
_NAME_LENGTH = 63
_MOST_PROBES = 100


class Cluster(Protocol):
    workers: int

    def new_pipeline(self, job_name: str) -> beam.Pipeline: ...

    def run(self, pipeline: beam.Pipeline, job_name: str) -> None:
        """Returns when the job is done, and raises if it has failed."""

    def cancel(self, job_name: str) -> None:
        """Returns when no job of this name is running."""


class ClusterLauncher:
    spills = False

    def __init__(self, runner: str, cluster: Cluster, job_prefix: str | None) -> None:
        self._runner, self._cluster, self._job_prefix = runner, cluster, job_prefix
        self.workers = cluster.workers
        self._record: str | None = None
        self._to_probe: dict[str, str] = {}

    @contextmanager
    def pipeline(self, name: str) -> Iterator[beam.Pipeline]:
        job_name = _name_job(self._job_prefix, name)
        pipeline = self._cluster.new_pipeline(job_name)
        yield pipeline
        if self._to_probe:
            _ = pipeline | "Probe" >> beam.Impulse() | "Find paths" >> beam.Map(_probe, self._to_probe)
        if self._record:
            files.write_json(self._record, {"runner": self._runner, "name": job_name})
        try:
            self._cluster.run(pipeline, job_name)
        except BaseException as error:
            self._stop(job_name)
            if isinstance(error, InputError | RunError) or not isinstance(error, Exception):
                raise
            failure = RunError(f"The job {job_name} failed: {summarize(error)}\n{RESUME}")
            raise explain_worker_failure(error) or failure from error
        self._to_probe = {}
        self._forget_job()

    def share(self, folder: str, run_path: str) -> str:
        if not files.is_local(folder):
            return folder
        shared = files.join(run_path, SHARED, content_id(folder, *map(repr, sorted(files.walk(folder)))))
        if not files.exists(f"{shared}.json"):
            files.delete_folder(shared)
            files.copy_folder(folder, shared)
            files.write_json(f"{shared}.json", {"from": folder})
        return shared

    def require_visible(self, flag: str, path: str) -> None:
        if not files.is_local(path):
            return
        if self._runner == "dataflow":
            raise InputError(f"{flag} {path}: Dataflow's workers cannot reach this disk. Use a gs:// path.")
        # It may be a network disk, which only a worker can tell.
        if len(self._to_probe) < _MOST_PROBES and files.exists(path):
            self._to_probe[files.absolute(path)] = flag

    def take_over(self, run_path: str) -> None:
        self._record = files.join(run_path, _JOB)
        if files.is_local(run_path):
            self._to_probe[self._record] = "The run directory's file"
        if job_name := left_job(run_path, self._runner):
            try:
                self._cluster.cancel(job_name)
            except (InputError, RunError):
                raise
            except Exception as error:  # The clients' errors share no base class.
                raise RunError(
                    f"The job {job_name} may still be writing to this run, and could not be stopped: "
                    f"{summarize(error)}\nStop it yourself, and delete {self._record}."
                ) from error
            self._forget_job()

    def _stop(self, job_name: str) -> None:
        try:
            self._cluster.cancel(job_name)
        except Exception as error:  # The record stays, so the next driver tries again.
            logging.getLogger("knowitall").warning(f"The job {job_name} may be running: {summarize(error)}")
        else:
            self._forget_job()

    def _forget_job(self) -> None:
        if self._record:
            files.delete_file(self._record)


def left_job(run_path: str, runner: str) -> str | None:
    """The job that was running when its driver died, provided that `runner` can stop it."""
    record = files.join(run_path, _JOB)
    if not files.exists(record):
        return None
    job = files.read_json(record)
    if job["runner"] != runner:
        raise RunError(
            f"{run_path}: the {job['runner']} job {job['name']} may still be writing here. Resume with "
            f"--runner {job['runner']}, which stops it, or stop it yourself and delete {record}."
        )
    return str(job["name"])


def wait_until_stopped(job_name: str, is_running: Callable[[], object], pause: float) -> None:
    deadline = time.monotonic() + _CANCEL_SECONDS
    while is_running():
        if time.monotonic() > deadline:
            raise RunError(f"The job {job_name} was cancelled, but has not stopped. Try again when it has.")
        time.sleep(pause)


def _name_job(prefix: str | None, pipeline_name: str) -> str:
    """A name that no other job has, in the form that Dataflow asks for."""
    words = re.findall("[a-z0-9]+", f"{prefix or 'knowitall'} {pipeline_name}".lower())
    return f"{'-'.join(words)[: _NAME_LENGTH - 9]}-{uuid.uuid4().hex[:8]}"


def _probe(_: bytes, flags: Mapping[str, str]) -> None:
    for path, flag in flags.items():
        if not files.exists(path):
            raise InputError(
                f"{flag} {path} is not there for the cluster's workers. Use object storage, or a disk "
                "that every machine has at the same path."
            )
