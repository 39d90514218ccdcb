"""A portable runner in a process of its own, which speaks the same Job API as Flink's job server.

It is Beam's reference job service, with what Flink has and it lacks: workers started by the job's
PROCESS command, a job that fails when one of them dies, a Cancel that stops them, and keys that go to
workers by their hash, while only a Reshuffle deals in turn.
Run as a script, it prints its address and serves until standard input closes.
"""

import copy
import hashlib
import logging
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

import psutil


class JobServer(NamedTuple):
    address: str
    process: psutil.Process
    home: Path
    """The workers' working directory, cache and place for temporary files."""

    @property
    def flags(self) -> tuple[str, ...]:
        return ("--runner=flink", f"--job_endpoint={self.address}")

    def workers(self) -> list[psutil.Process]:
        return self.process.children()


@contextmanager
def job_server(home: Path) -> Iterator[JobServer]:
    environment = {**os.environ, "XDG_CACHE_HOME": str(home), "TMPDIR": str(home), "GRPC_VERBOSITY": "NONE"}
    with (
        (home / "server.log").open("w") as log,
        subprocess.Popen(
            [sys.executable, "-P", __file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            cwd=home,
            env=environment,
            text=True,
        ) as server,
    ):
        address = server.stdout.readline().strip()
        assert address, (home / "server.log").read_text()
        yield JobServer(address, psutil.Process(server.pid), home)


def _serve() -> None:
    import grpc
    from apache_beam.options.pipeline_options import PipelineOptions
    from apache_beam.portability import common_urns
    from apache_beam.portability.api import beam_job_api_pb2, beam_runner_api_pb2
    from apache_beam.runners.portability import local_job_service
    from apache_beam.runners.portability.fn_api_runner import FnApiRunner, execution, worker_handlers

    JobState, ProcessPayload = beam_job_api_pb2.JobState, beam_runner_api_pb2.ProcessPayload
    running = threading.local()

    @worker_handlers.WorkerHandler.register_environment(common_urns.environments.PROCESS.urn, ProcessPayload)
    class ProcessHandler(worker_handlers.GrpcWorkerHandler):
        def __init__(self, payload, *others):
            super().__init__(*others)
            self._command, self._job = payload.command, running.job

        def host_from_worker(self):
            return "127.0.0.1"

        def start_worker(self):
            logs = self.logging_api_service_descriptor().url
            flags = [
                f"--{name}_endpoint={self.control_address}" for name in ("provision", "artifact", "control")
            ]
            self.process = subprocess.Popen(
                [self._command, f"--id={self.worker_id}", f"--logging_endpoint={logs}", *flags],
                stdin=subprocess.DEVNULL,
            )
            self._job.handlers.append(self)
            threading.Thread(target=self._watch, daemon=True).start()

        def _watch(self):
            if self.process.wait():
                self._job.stop_workers()

        def stop_worker(self):
            self.process.terminate()
            self.process.wait()

    class Job(local_job_service.BeamJob):
        def _invoke_runner(self):
            running.job, self.handlers = self, []
            self.set_state(JobState.RUNNING)
            given = self.pipeline_options().get_all_options(drop_default=True)
            runner = FnApiRunner(
                provision_info=self._provision_info,
                bundle_repeat=int(given.get("direct_runner_bundle_repeat", 0)),
            )
            runner._num_workers = int(given["parallelism"])
            return runner.run_via_runner_api(self._pipeline_proto, PipelineOptions([]))

        def stop_workers(self):
            for handler in self.handlers:
                handler.stop_worker()
                handler.control_conn.abort(RuntimeError("A worker was lost"))
                with suppress(grpc.RpcError):
                    handler.data_conn.close()

        def set_state(self, state):
            super().set_state(JobState.CANCELLED if self.state == JobState.CANCELLING else state)

        def cancel(self):
            self.set_state(JobState.CANCELLING)
            self.stop_workers()
            self._run_thread.join()

    def by_hash(groups, workers):
        shares = [copy.copy(groups) for _ in range(workers)]
        for number, share in enumerate(shares):
            keys = (key for key in groups._table if hashlib.md5(key).digest()[0] % workers == number)
            share._table = {key: groups._table[key] for key in keys}
        return [execution.GroupingBuffer.partition(share, 1)[0] for share in shares]

    def get_buffer(manager, name, transform, get=execution.BundleContextManager.get_buffer):
        buffer = get(manager, name, transform)
        if isinstance(buffer, execution.GroupingBuffer) and b"Reshuffle" not in name:
            buffer.partition = partial(by_hash, buffer)
        return buffer

    def on_loopback(*args, **kwargs):
        server = grpc.server(*args, **kwargs)
        bind = server.add_insecure_port
        server.add_insecure_port = lambda _: bind("127.0.0.1:0")
        return server

    worker_handlers.grpc = SimpleNamespace(server=on_loopback)
    execution.BundleContextManager.get_buffer = get_buffer
    logging.basicConfig(level=logging.WARNING)
    port = int(sys.argv[sys.argv.index("--job-port") + 1]) if "--job-port" in sys.argv else 0
    service = local_job_service.LocalJobServicer(beam_job_type=Job)
    print(f"localhost:{service.start_grpc_server(port)}", flush=True)
    if port:  # Started as the job server's jar is, and stopped by a signal.
        threading.Event().wait()
    sys.stdin.read()
    for worker in psutil.Process().children():
        worker.kill()
    os._exit(0)


if __name__ == "__main__":
    _serve()
