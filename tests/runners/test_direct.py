import os
import signal
import subprocess
import sys
import time

import apache_beam as beam
import psutil
import pytest

from runners.launcher import open_launcher
from runners.settings import RunnerSettings
from schemas.errors import InputError, RunError
from transforms.storage import files
from transforms.storage.beam import Spread, WriteTotals


@pytest.fixture(scope="module")
def warm():
    with open_launcher(RunnerSettings(workers=2, beam_args=("--s3_region_name=moon-1",))) as opened:
        yield opened


def tally(launcher, folder, describe):
    path = str(folder / "totals.json")
    with launcher.pipeline("test") as pipeline:
        _ = pipeline | Spread(range(4)) | beam.Map(lambda i: {str(describe(i)): 1}) | WriteTotals(path)
    return files.read_json(path)


def test_work_is_dealt_evenly_to_processes_that_stay_warm(warm, tmp_path):
    first = tally(warm, tmp_path, lambda _: os.getpid())
    assert list(first.values()) == [2, 2]
    assert str(os.getpid()) not in first
    assert tally(warm, tmp_path, lambda _: os.getpid()) == first


def test_workers_are_replaced_after_a_long_pipeline(warm, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("runners.direct._LONG_SECONDS", 0)
        first = tally(warm, tmp_path, lambda _: os.getpid())
    second = tally(warm, tmp_path, lambda _: os.getpid())
    assert len(second) == 2 and not any(psutil.pid_exists(int(pid)) for pid in first)


def test_one_worker_is_the_calling_process(launcher, tmp_path):
    assert tally(launcher, tmp_path, lambda _: os.getpid()) == {str(os.getpid()): 4}


def test_workers_get_file_system_options_and_ignore_the_working_directory(warm, tmp_path):
    def describe(_):
        options = beam.io.filesystems.FileSystems._pipeline_options.get_all_options()
        return options["s3_region_name"], sys.flags.safe_path

    assert tally(warm, tmp_path, describe) == {"('moon-1', True)": 4}


def test_side_inputs_reach_workers(warm, tmp_path):
    with warm.pipeline("test") as pipeline:
        side = beam.pvalue.AsSingleton(pipeline | beam.Create([10]))
        counts = pipeline | Spread(range(4)) | beam.Map(lambda i, n: {"sum": i * n}, side)
        _ = counts | WriteTotals(str(tmp_path / "totals.json"))
    assert files.read_json(str(tmp_path / "totals.json")) == {"sum": 60}


def test_ports_are_bound_to_loopback(warm, tmp_path):
    def describe(_):
        sockets = psutil.Process().parent().net_connections()
        return {s.laddr.ip.removeprefix("::ffff:") for s in sockets if s.status == psutil.CONN_LISTEN}

    assert tally(warm, tmp_path, describe) == {"{'127.0.0.1'}": 4}


@pytest.mark.parametrize("kind", [InputError, RunError])
def test_an_error_in_the_calling_process_keeps_its_kind_and_words(launcher, tmp_path, kind, caplog):
    def describe(_):
        raise kind("a.yaml:3: wrong.\n  Mend it.")

    with pytest.raises(kind) as raised:
        tally(launcher, tmp_path, describe)
    assert str(raised.value) == "a.yaml:3: wrong.\n  Mend it."
    assert not caplog.records


def test_a_workers_error_ends_the_pipeline_without_waiting_for_the_others(warm, tmp_path):
    def describe(i):
        if i == 1:
            raise InputError("a.yaml:3: wrong.")
        time.sleep(3600)

    with pytest.raises(InputError, match=r"^a\.yaml:3: wrong\.$"):
        tally(warm, tmp_path, describe)


def test_a_killed_worker_is_reported(warm, tmp_path):
    with pytest.raises(RunError, match=r"A worker process was stopped \(Killed"):
        tally(warm, tmp_path, lambda i: i == 1 and os.kill(os.getpid(), signal.SIGKILL))


SCRIPT = """
import os, time
import apache_beam as beam
from runners.launcher import open_launcher
from runners.settings import RunnerSettings

with open_launcher(RunnerSettings(workers=2)) as launcher, launcher.pipeline("wait") as pipeline:
    _ = pipeline | beam.Create([0]) | beam.Map(lambda _: (print("working", flush=True), time.sleep(3600)))
"""


def test_a_script_needs_no_main_guard_and_its_workers_end_with_it(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    with subprocess.Popen([sys.executable, tmp_path / "script.py"], stderr=subprocess.PIPE) as driver:
        assert driver.stderr.readline() == b"working\n"
        assert len(psutil.Process(driver.pid).children()) == 2
        driver.kill()
        # The workers hold this pipe too, so it ends only when they have.
        assert driver.communicate(timeout=60)[1] == b""
