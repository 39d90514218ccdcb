"""A disturbed command says what happened, and the same command then ends with the right tables."""

import resource
import signal
import subprocess
import sys
import time

import psutil
import pytest

from knowitall.cli import main
from knowitall.options import _terminate_as_interrupt
from tests.whole_jobs import job_command, knowitall, run_job, tables_of


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    return run_job("extract", folder, folder, "--workers=1")


@pytest.fixture
def command(tmp_path):
    return job_command("extract", str(tmp_path), tmp_path)


def start(command, **options):
    arguments = [sys.executable, "-m", "knowitall", *command, "--quiet"]
    return psutil.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **options)


def wait_for_the_second_step(driver, home):
    while not (home / "run/state/pages/done.json").exists():
        assert driver.poll() is None, driver.stderr.read()
        time.sleep(0.01)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_goes_on(command, tmp_path, expected, stop):
    with start([*command, "--workers=1"]) as driver:
        wait_for_the_second_step(driver, tmp_path)
        driver.send_signal(stop)
        assert driver.stderr.read() == "knowitall: interrupted. The same command goes on from here.\n"
    assert driver.returncode == 1
    knowitall(*command, "--workers=1")
    assert tables_of(str(tmp_path)) == expected


def test_a_second_process_is_refused_until_the_first_is_killed(command, tmp_path, expected, capsys):
    with start([*command, "--workers=1"]) as driver:
        wait_for_the_second_step(driver, tmp_path)
        driver.suspend()
        status = main([*command, "--workers=1", "--quiet"])
        driver.kill()
    assert status == 1
    assert "another process is working on this run" in capsys.readouterr().err
    knowitall(*command, "--workers=1")
    assert tables_of(str(tmp_path)) == expected


def test_a_run_that_has_no_room_goes_on_when_it_has(command, tmp_path, expected):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2_500, 2_500))

    with start([*command, "--workers=2"], preexec_fn=limit_files) as driver:
        (message,) = driver.stderr.read().splitlines()
    assert driver.returncode == 1
    assert message.startswith("knowitall: A file could not be written: File too large. Make room")
    assert (tmp_path / "run/state/pages/done.json").exists()
    assert not (tmp_path / "run/records.parquet").exists()
    knowitall(*command, "--workers=1")
    assert tables_of(str(tmp_path)) == expected


def test_an_interrupt_inside_a_finalizer_is_not_lost():
    class Interrupted:
        def __del__(self):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), _terminate_as_interrupt():
        Interrupted()
        time.sleep(30)
