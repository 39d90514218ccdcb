"""`--runner dataflow` against a stand-in for Google's services: see tests/google_cloud.py."""

import io
import zipfile
from types import SimpleNamespace

import apache_beam as beam
import pytest
from apache_beam.portability.api import beam_runner_api_pb2

from runners.launcher import open_launcher
from runners.settings import RunnerSettings
from schemas.errors import InputError, RunError
from tests.google_cloud import google_cloud
from transforms.storage import files
from transforms.storage.beam import Spread, WriteTotals

pytestmark = pytest.mark.service


@pytest.fixture
def cloud():
    with google_cloud() as started:
        yield started


def on(cloud, *flags):
    return open_launcher(RunnerSettings("dataflow", 3, (*cloud.flags, *flags)))


def tally(launcher, describe):
    with launcher.pipeline("Cycle 1") as pipeline:
        counts = pipeline | Spread(range(4)) | beam.Map(lambda i: {str(describe(i)): 1})
        _ = counts | WriteTotals("gs://bucket/totals.json")
    return files.read_json("gs://bucket/totals.json")


def test_a_job_has_its_settings_and_the_code(cloud):
    with on(cloud, "--job_name=Nightly", "--sdk_container_image=example.com/worker:1") as launcher:
        assert tally(launcher, lambda i: i % 2) == {"0": 2, "1": 2}
    (job,), (graph,) = cloud.jobs, cloud.graphs
    (pool,) = job["environment"]["workerPools"]
    assert job["name"].startswith("nightly-cycle-1-")
    assert pool["autoscalingSettings"]["maxNumWorkers"] == 3
    assert [image["containerImage"] for image in pool["sdkHarnessContainerImages"]] == [
        "example.com/worker:1"
    ]
    (environment,) = graph.components.environments.values()
    urls = [
        beam_runner_api_pb2.ArtifactUrlPayload.FromString(d.type_payload).url
        for d in environment.dependencies
    ]
    (wheel,) = (cloud.read(url) for url in urls if url.endswith(".whl"))
    assert "transforms/rules/grammar.lark" in zipfile.ZipFile(io.BytesIO(wheel)).namelist()


def test_a_workers_input_error_keeps_its_words(cloud):
    def describe(_):
        raise InputError("a.yaml:3: wrong.")

    with pytest.raises(InputError, match=r"^a\.yaml:3: wrong\.$"), on(cloud) as launcher:
        tally(launcher, describe)
    assert len(cloud.jobs) == 1


def test_any_other_failure_names_the_job_and_the_cause(cloud):
    with (
        pytest.raises(RunError, match=r"knowitall-cycle-1-\w+ failed: .*ZeroDivisionError"),
        on(cloud) as launcher,
    ):
        tally(launcher, lambda i: i / 0)


@pytest.mark.parametrize("ending", ["CANCELLED", "DRAINED", "FAILED"])
def test_a_job_that_ends_without_a_word_is_not_taken_for_done(cloud, ending):
    cloud.ending = ending
    with pytest.raises(RunError, match=f"its state is {ending}"), on(cloud) as launcher:
        tally(launcher, str)


def test_a_long_queue_and_a_service_that_is_busy_at_times_are_waited_for(cloud):
    cloud.course = ["QUEUED"] * 100 + ["PENDING", "RUNNING"]
    cloud.busy = [True, False, True]
    with on(cloud) as launcher:
        assert tally(launcher, bool) == {"False": 1, "True": 3}
    assert not cloud.busy
    assert [job["currentState"] for job in cloud.jobs] == ["JOB_STATE_DONE"]


@pytest.mark.parametrize(
    "course", [["QUEUED"] * 2, ["PENDING"] * 4, ["RUNNING"]], ids=lambda states: states[0]
)
def test_ctrl_c_cancels_the_job(cloud, monkeypatch, course):
    def interrupt(_):
        raise KeyboardInterrupt

    cloud.course, cloud.ending = course, "RUNNING"
    monkeypatch.setattr("runners.dataflow_jobs.time", SimpleNamespace(sleep=interrupt))
    with pytest.raises(KeyboardInterrupt), on(cloud) as launcher:
        launcher.take_over("gs://bucket/run")
        tally(launcher, str)
    assert [job["currentState"] for job in cloud.jobs] == ["JOB_STATE_CANCELLED"]
    assert "run/state/job.json" not in cloud.objects


def test_only_the_job_that_a_killed_driver_left_is_cancelled(cloud):
    cloud.jobs += [{"id": str(i), "name": f"job-{i}", "currentState": "JOB_STATE_QUEUED"} for i in range(2)]
    with on(cloud) as launcher:
        files.write_json("gs://bucket/run/state/job.json", {"runner": "dataflow", "name": "job-1"})
        launcher.take_over("gs://bucket/run")
    assert [job["currentState"] for job in cloud.jobs] == ["JOB_STATE_QUEUED", "JOB_STATE_CANCELLED"]


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--temp_location=/tmp/here", "--temp_location /tmp/here: expected gs://BUCKET/FOLDER"),
        ("--project=Not A Project", "Invalid Project ID"),
        ("--temp_location=gs://bucket", "expected gs://BUCKET/FOLDER"),
        (
            "--staging_location=gs://misspelt/staging",
            "--staging_location gs://misspelt/staging: cannot be reached",
        ),
    ],
)
def test_a_wrong_setting_is_named_before_launch(cloud, flag, message):
    with pytest.raises(InputError, match=message), on(cloud, flag) as launcher:
        tally(launcher, str)
    assert not cloud.jobs


def test_a_local_path_is_refused(cloud, tmp_path):
    with pytest.raises(InputError, match=r"--out .*Use a gs:// path"), on(cloud) as launcher:
        launcher.require_visible("--out", str(tmp_path))
