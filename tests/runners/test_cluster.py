"""`--runner flink` against a portable runner that is not Flink: see tests/job_api_server.py."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import apache_beam as beam
import psutil
import pytest
from apache_beam.portability.api import beam_job_api_pb2

from runners import job_server as job_server_client
from runners.launcher import open_launcher
from runners.settings import RunnerSettings
from schemas.corpus import Reject
from schemas.errors import InputError, RunError
from tests.job_api_server import job_server
from transforms.storage import files
from transforms.storage.beam import Spread, WriteDataset, WriteTotals
from transforms.storage.dataset import Dataset

pytestmark = pytest.mark.service


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with job_server(tmp_path_factory.mktemp("cluster")) as started:
        yield started


# For tests that are not about the workers, since each process of their own takes seconds to start.
IN_DRIVER = "--environment_type=LOOPBACK"


def on(server, *flags, workers=1):
    return open_launcher(RunnerSettings("flink", workers, (f"--job_endpoint={server.address}", *flags)))


def tally(launcher, folder, describe):
    path = str(folder / "totals.json")
    with launcher.pipeline("test") as pipeline:
        _ = pipeline | Spread(range(4)) | beam.Map(lambda i: {str(describe(i)): 1}) | WriteTotals(path)
    return files.read_json(path)


def test_workers_run_the_shipped_code_with_the_drivers_options_and_get_equal_shares(server, tmp_path):
    def describe(_):
        import transforms.rules

        grammar = Path(transforms.rules.__file__).with_name("grammar.lark")
        options = beam.io.filesystems.FileSystems._pipeline_options.get_all_options()
        return {f"{grammar.is_relative_to(os.getcwd())} {grammar.exists()} {options['s3_region_name']}": 1}

    def worker(_, stage):
        return {f"{stage} {os.getpid()}": 1}

    # The stand-in's hash sends the keys 0 and 1 to the same worker.
    dataset = Dataset(str(tmp_path / "rejects"), Reject, 2)
    with on(server, "--s3_region_name=moon-1", workers=2) as launcher, launcher.pipeline("test") as pipeline:
        units = pipeline | Spread(range(2))
        written = units | beam.Map(lambda i: Reject(str(i), "", "")) | WriteDataset(dataset)
        counts = (
            units | beam.Map(describe),
            units | "Units" >> beam.Map(worker, "units"),
            written | "Partitions" >> beam.Map(worker, "partitions"),
        )
        _ = counts | beam.Flatten() | WriteTotals(str(tmp_path / "totals.json"))
    totals = files.read_json(str(tmp_path / "totals.json"))
    assert totals.pop("True True moon-1") == 2
    assert list(totals.values()) == [1] * 4
    assert not list(server.home.glob("knowitall-worker-*"))


def test_loopback_workers_are_started_through_a_port_on_loopback(server, tmp_path):
    def describe(_):
        sockets = psutil.Process().net_connections()
        return {s.laddr.ip.removeprefix("::ffff:") for s in sockets if s.status == psutil.CONN_LISTEN}

    with on(server, IN_DRIVER) as launcher:
        assert tally(launcher, tmp_path, describe) == {"{'127.0.0.1'}": 4}


def test_a_job_that_loses_a_worker_is_sent_again(server, tmp_path, caplog):
    def describe(i):
        if i == 2 and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return i

    with on(server) as launcher:
        assert tally(launcher, tmp_path, describe) == {"0": 1, "1": 1, "2": 1, "3": 1}
    (warning,) = caplog.messages
    assert "is being sent again" in warning


def test_a_workers_input_error_keeps_its_words_and_is_not_tried_again(server, tmp_path, caplog):
    def describe(_):
        raise InputError("a.yaml:3: wrong.\n  Mend it.")

    with pytest.raises(InputError) as raised, on(server) as launcher:
        tally(launcher, tmp_path, describe)
    assert str(raised.value) == "a.yaml:3: wrong.\n  Mend it."
    assert not caplog.messages


def test_a_job_that_always_fails_is_reported_in_a_line(server, tmp_path, monkeypatch):
    monkeypatch.setattr("runners.flink.ATTEMPTS", 1)
    with pytest.raises(RunError) as raised, on(server, IN_DRIVER) as launcher:
        tally(launcher, tmp_path, lambda i: i / 0)
    cause, advice = str(raised.value).splitlines()
    assert "knowitall-test-" in cause
    assert "ZeroDivisionError" in cause
    assert advice.startswith("The same command")


def test_a_job_that_someone_cancels_is_not_sent_again(server, tmp_path, caplog):
    address = server.address

    def cancel(_):
        with job_server_client.connect(address) as service:
            job = service.GetJobs(beam_job_api_pb2.GetJobsRequest()).job_info[-1]
            service.Cancel(beam_job_api_pb2.CancelJobRequest(job_id=job.job_id))

    with pytest.raises(RunError, match="knowitall-test-"), on(server) as launcher:
        tally(launcher, tmp_path, cancel)
    assert not caplog.messages


def test_a_path_that_workers_lack_is_named(server, tmp_path):
    corpus = tmp_path / "corpus.txt"
    corpus.touch()
    with (
        pytest.raises(InputError, match=r"--corpus .*corpus\.txt is not there for"),
        on(server, IN_DRIVER) as launcher,
    ):
        launcher.require_visible("--corpus", str(corpus))
        corpus.unlink()
        tally(launcher, tmp_path, str)


def test_a_flag_that_the_job_server_lacks_is_refused(server, tmp_path):
    with (
        pytest.raises(InputError, match="Did you mean --parallelism"),
        on(server, "--parallel_ism=2") as launcher,
    ):
        tally(launcher, tmp_path, str)


DRIVER = """
import pathlib, sys, time
import apache_beam as beam
from runners.launcher import open_launcher
from runners.settings import RunnerSettings

_, address, run = sys.argv
busy = pathlib.Path(run, "busy")
with open_launcher(RunnerSettings("flink", 1, (f"--job_endpoint={address}",))) as launcher:
    launcher.take_over(run)
    with launcher.pipeline("wait") as pipeline:
        _ = pipeline | beam.Impulse() | beam.Map(lambda _: (busy.touch(), time.sleep(600)))
"""


def stop_a_busy_driver(server, run, stop_signal):
    command = [sys.executable, "-c", DRIVER, server.address, run]
    with subprocess.Popen(
        command, stderr=subprocess.DEVNULL, env={**os.environ, "TMPDIR": str(run)}
    ) as driver:
        while not (run / "busy").exists():
            assert driver.poll() is None
            time.sleep(0.1)
        workers = server.workers()
        driver.send_signal(stop_signal)
    assert workers
    return workers


def test_ctrl_c_cancels_the_job(server, tmp_path):
    workers = stop_a_busy_driver(server, tmp_path, signal.SIGINT)
    assert not any(map(psutil.Process.is_running, workers))
    assert not (tmp_path / "state/job.json").exists()


def test_the_job_of_a_killed_driver_is_stopped_by_the_next(server, launcher, tmp_path):
    workers = stop_a_busy_driver(server, tmp_path, signal.SIGKILL)
    with pytest.raises(RunError, match=r"the flink job knowitall-wait-.* may still be writing"):
        launcher.take_over(str(tmp_path))
    assert all(map(psutil.Process.is_running, workers))
    with on(server) as successor:
        successor.take_over(str(tmp_path))
    assert not any(map(psutil.Process.is_running, workers))
    launcher.take_over(str(tmp_path))
