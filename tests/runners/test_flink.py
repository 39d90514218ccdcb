"""What a driver asks of a real Flink cluster (scripts/flink) itself. No Beam job runs on Flink here."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import apache_beam as beam
import psutil
import pytest
import requests

from runners.launcher import open_launcher
from runners.settings import RunnerSettings
from schemas.errors import InputError
from tests import job_api_server
from tests.job_api_server import job_server
from transforms.storage import files

pytestmark = pytest.mark.service
ENTRY = "org.apache.beam.runners.flink.FlinkPipelineRunner"


@pytest.fixture
def master():
    return os.environ["KNOWITALL_TEST_FLINK"]


@pytest.fixture(scope="module")
def libraries():
    return f"{os.environ['KNOWITALL_TEST_FLINK_HOME']}/lib/*"


@pytest.fixture(scope="module")
def jar(libraries, tmp_path_factory):
    folder, sources = tmp_path_factory.mktemp("jar"), Path(__file__).with_name("java").iterdir()
    subprocess.run(["javac", "-proc:none", "-cp", libraries, "-d", folder / "classes", *sources], check=True)
    return shutil.make_archive(folder / "jobs", "zip", folder / "classes")


def test_the_clusters_version_and_slots_reach_the_job_and_bound_its_workers(master, tmp_path, caplog):
    def write_options(_):
        options = beam.io.filesystems.FileSystems._pipeline_options.get_all_options()
        wanted = ("parallelism", "sdk_worker_parallelism", "flink_version", "flink_master")
        files.write_json(str(tmp_path / "options.json"), [options[name] for name in wanted])

    with job_server(tmp_path) as server:
        flags = (f"--flink_master={master}", f"--job_endpoint={server.address}")
        with open_launcher(RunnerSettings("flink", 3, flags)) as launcher:
            assert launcher.workers == 2
            with launcher.pipeline("test") as pipeline:
                _ = pipeline | beam.Impulse() | beam.Map(write_options)
    assert list(map(str, files.read_json(str(tmp_path / "options.json")))) == ["2", "1", "2.2", master]
    assert "--workers 3: the cluster has 2 slots" in caplog.text


def test_the_cause_of_a_failure_is_found_when_the_job_is_sent_as_a_jar(master, jar):
    flags = (f"--flink_master={master}", "--flink_submit_uber_jar", f"--flink_job_server_jar={jar}")
    with (
        pytest.raises(InputError, match=r"^a\.yaml:3: wrong\.$"),
        open_launcher(RunnerSettings("flink", None, flags)) as launcher,
        launcher.pipeline("failing") as pipeline,
    ):
        _ = pipeline | beam.Impulse() | beam.Map(str)
    assert requests.get(f"{master}/jars", timeout=30).json()["files"] == []


def test_only_the_job_that_a_killed_driver_left_is_cancelled(master, jar, tmp_path):
    upload = {"jarfile": ("jobs.jar", Path(jar).read_bytes())}
    stored = Path(requests.post(f"{master}/jars/upload", files=upload, timeout=60).json()["filename"]).name
    for name in ("left", "another"):
        job = {"entryClass": ENTRY, "programArgsList": [name]}
        requests.post(f"{master}/jars/{stored}/run", json=job, timeout=60).raise_for_status()
    files.write_json(str(tmp_path / "state/job.json"), {"runner": "flink", "name": "left"})
    with open_launcher(RunnerSettings("flink", None, (f"--flink_master={master}",))) as launcher:
        assert launcher.workers == 2
        launcher.take_over(str(tmp_path))
    jobs = requests.get(f"{master}/jobs/overview", timeout=30).json()["jobs"]
    cancelled = {job["name"]: job["state"] == "CANCELED" for job in jobs}
    assert (cancelled["left"], cancelled["another"]) == (True, False)
    assert not (tmp_path / "state/job.json").exists()


def test_one_job_server_serves_a_run_and_the_flink_in_it_listens_on_loopback(
    jar, libraries, tmp_path, monkeypatch
):
    """In place of Beam's jar, the Java command starts Flink and the tests' job server side by side."""
    monkeypatch.delenv("FLINK_CONF_DIR", raising=False)
    java, said = tmp_path / "java", tmp_path / "said"
    java.write_text(
        f"#!/bin/sh\njava -Djava.io.tmpdir={tmp_path} -cp '{libraries}:{jar}' Embedded >{said} &\n"
        f'echo $$ $! >>{tmp_path}/pids\nexec "{sys.executable}" -P "{job_api_server.__file__}" "$@"\n'
    )
    java.chmod(0o755)
    flags = (f"--job_server_java_launcher={java}", f"--flink_job_server_jar={jar}")
    with open_launcher(RunnerSettings("flink", 1, flags)) as launcher:
        for _ in range(2):
            with launcher.pipeline("test") as pipeline:
                _ = pipeline | beam.Impulse() | beam.Map(str)
        server, flink = (psutil.Process(int(pid)) for pid in (tmp_path / "pids").read_text().split())
        while "open" not in said.read_text():
            assert flink.status() != psutil.STATUS_ZOMBIE
            time.sleep(0.1)
        sockets = [each for each in flink.net_connections() if each.status == psutil.CONN_LISTEN]
    assert {each.laddr.ip.removeprefix("::ffff:") for each in sockets} == {"127.0.0.1"}
    assert "open: true" in said.read_text()
    assert not server.is_running()
