"""The one way in which the product's pipelines are run."""

import argparse
import logging
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import Protocol

import apache_beam as beam
from apache_beam.io.filesystems import FileSystems
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from threadpoolctl import threadpool_limits

from runners.beam_flags import Options, parse_beam_flags
from runners.cluster import Cluster, ClusterLauncher, left_job
from runners.direct import run_on_pool, warm_runner
from runners.failures import explain_exhaustion, explain_worker_failure
from runners.garbage import collecting_seldom
from runners.notebooks import outside_interactive_beam
from runners.pool import WorkerPool, open_pool
from runners.settings import RUNNERS, RunnerSettings, usable_cores
from runners.signatures import remember_signatures
from schemas.errors import InputError, RunError
from transforms.models.encoder import unload_encoders
from transforms.storage.object_stores import forget_clients


class Launcher(Protocol):
    workers: int
    """Into how many equal parts work should be cut."""
    spills: bool
    """Whether large joins should go through this machine's disk, in place of the runner's shuffle."""

    def pipeline(self, name: str) -> AbstractContextManager[beam.Pipeline]:
        """A pipeline that has run to its end when the block is left."""

    def share(self, folder: str, run_path: str) -> str:
        """Where workers can read a folder of the driver's, such as the spaCy model."""

    def require_visible(self, flag: str, path: str) -> None:
        """Refuse a path that this runner's workers cannot reach."""

    def take_over(self, run_path: str) -> None:
        """Stops any job that a killed driver left writing to this run. Call it while holding the lock."""


class DirectLauncher:
    spills = True

    def __init__(self, settings: RunnerSettings, pool: WorkerPool) -> None:
        self._settings, self._pool = settings, pool
        self.workers = settings.workers or usable_cores()
        self._options = Options(
            list(settings.beam_args), direct_num_workers=self.workers, direct_running_mode="in_memory"
        )

    @contextmanager
    def pipeline(self, name: str) -> Iterator[beam.Pipeline]:
        pipeline = beam.Pipeline(FnApiRunner() if self.workers == 1 else warm_runner(), self._options)
        shutil.rmtree(pipeline.local_tempdir)  # Unused, and a killed driver would leave it behind.
        yield pipeline
        try:
            if self.workers == 1:
                with threadpool_limits(1):  # As in a worker, so that sums are made in the same order.
                    pipeline.run()
            else:
                unload_encoders()
                run_on_pool(pipeline, self._pool, self.workers, self._settings.beam_args)
        except Exception as error:
            if explained := explain_worker_failure(error):
                raise explained from error
            raise

    def share(self, folder: str, run_path: str) -> str:
        return folder

    def require_visible(self, flag: str, path: str) -> None:
        pass

    def take_over(self, run_path: str) -> None:
        left_job(run_path, "direct")


@contextmanager
def open_launcher(settings: RunnerSettings) -> Iterator[Launcher]:
    """Checks the settings and sets up the file systems, so enter it before touching any path."""
    if settings.runner not in RUNNERS:
        raise InputError(f"--runner {settings.runner}: expected one of {', '.join(RUNNERS)}.")
    if settings.workers is not None and settings.workers < 1:
        raise InputError(f"--workers {settings.workers}: expected a whole number of 1 or more.")
    flags = parse_beam_flags(settings)
    FileSystems.set_options(PipelineOptions(list(settings.beam_args)))
    forget_clients()
    remember_signatures()
    with ExitStack() as cleanup:
        cleanup.enter_context(collecting_seldom())
        cleanup.enter_context(outside_interactive_beam())
        cleanup.enter_context(_beam_log_level(flags.default_sdk_harness_log_level))
        try:
            if settings.runner == "direct":
                yield DirectLauncher(settings, cleanup.enter_context(open_pool(settings)))
            else:
                yield ClusterLauncher(
                    settings.runner, _open_cluster(settings, flags, cleanup), flags.job_name
                )
        except (InputError, RunError):
            raise
        except Exception as error:
            if explained := explain_exhaustion(error):
                raise explained from error
            raise


def _open_cluster(settings: RunnerSettings, flags: argparse.Namespace, cleanup: ExitStack) -> Cluster:
    scratch = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="knowitall-")))
    if settings.runner == "flink":
        from runners.flink import Flink

        return Flink(settings, flags, scratch, cleanup)
    from runners.dataflow import Dataflow

    return Dataflow(settings, flags, scratch)


@contextmanager
def _beam_log_level(level: str | None) -> Iterator[None]:
    """Beam logs every failure with its traceback, and then raises it too."""
    logger = logging.getLogger("apache_beam")
    before = logger.level
    logger.setLevel(logging.getLevelNamesMapping().get((level or "").upper(), logging.CRITICAL))
    try:
        yield
    finally:
        logger.setLevel(before)
