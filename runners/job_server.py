"""Beam's Flink job server: one for all of a run's pipelines, which ends with the driver."""

import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import grpc
from apache_beam.options.pipeline_options import JobServerOptions, PipelineOptions
from apache_beam.portability.api import beam_job_api_pb2_grpc as job_grpc
from apache_beam.runners.portability.flink_runner import FlinkJarJobServer

from schemas.errors import InputError, RunError

_CONNECT_SECONDS = 10
_START_SECONDS = 300
_LOG_LINES = 10
_LARGE_MESSAGES = [("grpc.max_receive_message_length", -1), ("grpc.max_send_message_length", -1)]
# Standard input closes when the driver ends, however it ends. That stops the server and its workers.
_WITH_WATCHDOG = 'exec 3<&0; (read -r _ <&3; kill 0) & exec "$@" <&- 3<&-'


@contextmanager
def connect(endpoint: str) -> Iterator[job_grpc.JobServiceStub]:
    """A job server that is running already."""
    with grpc.insecure_channel(endpoint, _LARGE_MESSAGES) as channel:
        if not _is_ready(channel, _CONNECT_SECONDS):
            raise InputError(f"--job_endpoint {endpoint}: no job server answers there. Expected HOST:PORT.")
        yield job_grpc.JobServiceStub(channel)


@contextmanager
def start(options: PipelineOptions, scratch: Path) -> Iterator[job_grpc.JobServiceStub]:
    java = options.view_as(JobServerOptions).job_server_java_launcher
    if not shutil.which(java):
        raise InputError(f"--runner flink needs Java, and '{java}' was not found. Install Java 17.")
    try:
        command, endpoint = FlinkJarJobServer(options).subprocess_cmd_and_endpoint()
    except ValueError as error:
        raise InputError("--flink_job_server_jar: there is no such file.") from error
    except (RuntimeError, OSError) as error:
        raise RunError(
            f"Beam's Flink job server could not be downloaded: {error}\n"
            "Name a copy of it with --flink_job_server_jar, or a running one with --job_endpoint."
        ) from error
    log = scratch / "job-server.log"
    with (
        log.open("wb") as output,
        subprocess.Popen(
            ["sh", "-c", _WITH_WATCHDOG, "sh", *map(str, command)],
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            start_new_session=True,  # Ctrl-C must leave it running until the job is cancelled.
        ) as server,
        grpc.insecure_channel(endpoint, _LARGE_MESSAGES) as channel,
    ):
        for _ in range(_START_SECONDS):
            if _is_ready(channel, 1):
                yield job_grpc.JobServiceStub(channel)
                return
            if server.poll() is not None:
                break
        ending = log.read_text(errors="replace").splitlines()[-_LOG_LINES:]
        raise RunError("\n  ".join(["Beam's Flink job server did not start:", *ending]))


def _is_ready(channel: grpc.Channel, seconds: float) -> bool:
    ready = grpc.channel_ready_future(channel)
    with suppress(grpc.FutureTimeoutError):
        ready.result(seconds)
        return True
    ready.cancel()
    return False
