"""Launching on Google Cloud Dataflow."""

import argparse
import importlib.util
from functools import cached_property, partial
from pathlib import Path

import apache_beam as beam

from runners.beam_flags import Options
from runners.cluster import COMMON_FLAGS, wait_until_stopped
from runners.dataflow_jobs import POLL_SECONDS, Jobs
from runners.settings import RunnerSettings
from runners.shipping import build_wheel
from schemas.errors import InputError
from transforms.storage.object_stores import require_reachable

_DEFAULT_WORKERS = 16
_REQUIRED = {"project": "PROJECT_ID", "region": "REGION", "temp_location": "gs://BUCKET/FOLDER"}


class Dataflow:
    def __init__(self, settings: RunnerSettings, flags: argparse.Namespace, scratch: Path) -> None:
        if missing := [f"--{name} {value}" for name, value in _REQUIRED.items() if not getattr(flags, name)]:
            raise InputError(f"--runner dataflow also needs {', '.join(missing)}.")
        if not importlib.util.find_spec("google.cloud.dataflow"):
            raise InputError("--runner dataflow needs knowitall's 'gcp' extra. Install it.")
        _require_buckets(flags)
        self._ids: dict[str, str] = {}
        self.workers = settings.workers or flags.max_num_workers or flags.num_workers or _DEFAULT_WORKERS
        wheel = build_wheel(scratch, pinned=not flags.sdk_container_image)
        self._arguments = [
            f"--max_num_workers={max(self.workers, flags.num_workers or 0)}",
            *settings.beam_args,
            *COMMON_FLAGS,
            f"--extra_package={wheel}",
        ]

    def new_pipeline(self, job_name: str) -> beam.Pipeline:
        try:
            return beam.Pipeline("DataflowRunner", Options(self._arguments, job_name=job_name))
        except ValueError as error:
            raise InputError(f"--runner dataflow: {error}") from error

    def run(self, pipeline: beam.Pipeline, job_name: str) -> None:
        # The service tries each piece of work four times, so a failed job is not sent again.
        job_id = self._ids[job_name] = pipeline.run(test_runner_api=False).job_id()
        self._jobs.wait(job_id)

    def cancel(self, job_name: str) -> None:
        # The service's lists lag behind, so only a job whose id was never learned is looked up.
        for job_id in [self._ids[job_name]] if job_name in self._ids else self._jobs.named(job_name):
            wait_until_stopped(job_name, partial(self._jobs.ask_to_stop, job_id), POLL_SECONDS)

    @cached_property
    def _jobs(self) -> Jobs:
        return Jobs(Options(self._arguments))


def _require_buckets(flags: argparse.Namespace) -> None:
    """Given a wrong one, Beam would create a bucket of its own."""
    for name in ("temp_location", "staging_location"):
        if location := getattr(flags, name):
            if not location.startswith("gs://") or not location[5:].partition("/")[2]:
                raise InputError(f"--{name} {location}: expected gs://BUCKET/FOLDER.")
            require_reachable(f"--{name}", location)
