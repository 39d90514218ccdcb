"""Beam's Flink job server: one for all of a run's pipelines, which ends with the driver."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import grpc
from apache_beam.options.pipeline_options import FlinkRunnerOptions, JobServerOptions, PipelineOptions
from apache_beam.portability.api import beam_job_api_pb2_grpc as job_grpc
from apache_beam.runners.portability.flink_runner import FlinkJarJobServer

from runners.loopback import HOST
from schemas.errors import InputError, RunError

_CONNECT_SECONDS = 10
_START_SECONDS = 300
_LOG_LINES = 10
_LARGE_MESSAGES = [("grpc.max_receive_message_length", -1), ("grpc.max_send_message_length", -1)]
# Without these, a Flink inside the job server takes jobs from the whole network.
_BIND_SETTINGS = ("rest.bind-address", "jobmanager.bind-host", "taskmanager.bind-host")
_OPENED_PACKAGES = (
    *("java.io", "java.lang", "java.lang.reflect", "java.net", "java.nio", "java.text", "java.time"),
    *("java.util", "java.util.concurrent", "java.util.concurrent.atomic", "java.util.concurrent.locks"),
    "sun.nio.ch",
)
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
    options.view_as(FlinkRunnerOptions).flink_job_server_jar = find_jar(options)
    command, endpoint = FlinkJarJobServer(options).subprocess_cmd_and_endpoint()
    log = scratch / "job-server.log"
    with (
        log.open("wb") as output,
        subprocess.Popen(
            ["sh", "-c", _WITH_WATCHDOG, "sh", *map(str, command)],
            env=_java_environment(scratch),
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


def find_jar(options: PipelineOptions) -> str:
    """The job server's jar on this disk. Beam downloads it the first time."""
    server, cache = FlinkJarJobServer(options), options.view_as(JobServerOptions).jar_cache_dir
    try:
        return str(server.local_jar(server.path_to_jar(), cache))
    except ValueError as error:
        raise InputError("--flink_job_server_jar: there is no such file.") from error
    except (RuntimeError, OSError) as error:
        raise RunError(
            f"Beam's Flink job server could not be downloaded: {error}\n"
            "Name a copy of it with --flink_job_server_jar, or a running one with --job_endpoint."
        ) from error


def _java_environment(scratch: Path) -> dict[str, str]:
    """What Flink's own scripts would set, since the job server runs Flink's client, or all of Flink."""
    (settings := scratch / "flink").mkdir(exist_ok=True)
    (settings / "config.yaml").write_text("".join(f"{name}: {HOST}\n" for name in _BIND_SETTINGS))
    opened = (f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in _OPENED_PACKAGES)
    java_options = " ".join([*opened, os.environ.get("JDK_JAVA_OPTIONS", "")])
    return {"FLINK_CONF_DIR": str(settings), **os.environ, "JDK_JAVA_OPTIONS": java_options}


def _is_ready(channel: grpc.Channel, seconds: float) -> bool:
    ready = grpc.channel_ready_future(channel)
    with suppress(grpc.FutureTimeoutError):
        ready.result(seconds)
        return True
    ready.cancel()
    return False
