"""What is refused before anything is launched."""

import socket
import subprocess
import sys
import zipfile
from email import message_from_bytes
from importlib import metadata

import apache_beam as beam
import pytest

from runners.beam_flags import parse_beam_flags, split_beam_flags
from runners.failures import explain_worker_failure, summarize
from runners.launcher import open_launcher
from runners.neighbours import is_loopback
from runners.settings import RunnerSettings, sized_for
from runners.shipping import build_wheel
from schemas.errors import InputError, RunError
from transforms.storage.object_stores import require_reachable


def launch(runner, *flags):
    with open_launcher(RunnerSettings(runner, 1, flags)) as launcher, launcher.pipeline("test") as pipeline:
        _ = pipeline | beam.Impulse()


@pytest.mark.parametrize(
    ("runner", "flags", "message"),
    [
        ("spark", [], "expected one of direct, flink, dataflow"),
        ("direct", ["--s3_endpoint_ur=x"], "Did you mean --s3_endpoint_url"),
        ("direct", ["stray"], "unexpected argument 'stray'"),
        ("direct", ["--flink_master=localhost:8081"], "needs --runner flink"),
        ("direct", ["--direct_num_workers=4"], "--workers sets it"),
        ("flink", ["--streaming"], "batch jobs"),
        ("flink", ["--job_endpoint="], "--job_endpoint: the value is empty"),
        ("flink", ["--parallelism=many"], "invalid int value"),
        ("flink", ["--job_server_java_launcher=no-such-java"], "needs Java"),
        ("flink", ["--job_server_java_launcher=sh", "--flink_job_server_jar=absent.jar"], "no such file"),
        ("dataflow", [], "needs --project PROJECT_ID, --region REGION, --temp_location gs://BUCKET/FOLDER"),
        ("dataflow", ["--project=p", "--temp_location=gs://b/t"], r"needs --region REGION\.$"),
    ],
)
def test_a_wrong_setting_is_named(runner, flags, message):
    with pytest.raises(InputError, match=message):
        launch(runner, *flags)


@pytest.mark.parametrize(
    ("runner", "flags"),
    [
        ("dataflow", ["--s3_secret_access_key=hunter2"]),
        ("flink", ["--s3_secret_access_key", "hunter2"]),
        ("flink", ["--s3_secret_acces_key=hunter2", "--flink_submit_uber_jar"]),
        ("flink", ["--aws_session_token=hunter2"]),
        ("flink", ["--azure_connection_string=AccountKey=hunter2"]),
        ("flink", ['--environment_config={"command": "w", "env": {"AWS_SECRET_ACCESS_KEY": "hunter2"}}']),
        ("flink", ["--environment_options=process_variables=A=1,BRAVE_API_KEY=hunter2"]),
        ("flink", ["--flink_master=me:hunter2@localhost:8081"]),
        ("direct", ["--s3_endpoint_url=http://me:hunter2@localhost:8333"]),
    ],
)
def test_a_secret_that_would_be_shown_is_refused_and_not_repeated(runner, flags):
    with pytest.raises(InputError, match=r"secret|password") as raised:
        parse_beam_flags(RunnerSettings(runner, 1, tuple(flags)))
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    ("runner", "flags"),
    [
        ("direct", ["--s3_secret_access_key=hunter2"]),
        (
            "dataflow",
            ["--aws_credentials_secret_manager=GoogleCloudSecretManager", "--aws_secret_access_key={}"],
        ),
        ("dataflow", ["--sdk_container_image=worker:1@sha256:0a", "--service_account_email=a@example.com"]),
        ("flink", ['--environment_config={"command": "/secret/w", "env": {"TOKENIZERS_PARALLELISM": "0"}}']),
    ],
)
def test_what_shows_no_secret_is_accepted(runner, flags):
    name, _, value = flags[0].removeprefix("--").partition("=")
    assert getattr(parse_beam_flags(RunnerSettings(runner, 1, tuple(flags))), name) == value


def test_a_key_in_a_path_is_refused_and_not_repeated():
    with pytest.raises(InputError, match=r"^--out: the path holds a key\. [^2]*$"):
        require_reachable("--out", "s3://AKIA:hunter2/x@bucket/run")


def test_beams_flags_keep_their_values_and_take_nothing_else():
    own = ["discover", "--class", "city", "--runner", "flink"]
    beams = [
        "--project",
        "p",
        '--environment_config={"command": "w"}',
        "--execution_mode_for_batch",
        "PIPELINED",
    ]
    switch = "--flink_submit_uber_jar"
    assert split_beam_flags([*own, *beams, switch, "a.yaml"]) == ([*own, "a.yaml"], [*beams, switch])


def test_a_misspelt_flag_may_be_one_of_the_commands_own():
    with pytest.raises(InputError, match="Did you mean --corpus"):
        parse_beam_flags(RunnerSettings(beam_args=("--corpos", "x")), ["--corpus"])


def test_an_address_where_no_flink_answers_is_named():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match=r"No Flink job manager answers at http://127\.0\.0\.1:"):
            launch("flink", f"--flink_master=127.0.0.1:{unused.getsockname()[1]}")


def test_a_job_server_that_cannot_be_had_says_what_to_do(tmp_path):
    with pytest.raises(RunError, match="Name a copy of it with --flink_job_server_jar"):
        launch("flink", "--job_server_java_launcher=sh", f"--jar_cache_dir={tmp_path}")


def test_a_job_server_that_does_not_start_shows_its_last_words(tmp_path):
    java = tmp_path / "java"
    java.write_text('#!/bin/sh\necho "Invalid or corrupt jarfile"\nexit 1\n')
    java.chmod(0o755)
    with pytest.raises(RunError, match="did not start:\n  Invalid or corrupt jarfile"):
        launch("flink", f"--job_server_java_launcher={java}", f"--flink_job_server_jar={java}")


def test_this_machine_is_known_by_any_loopback_address():
    assert all(map(is_loopback, ["localhost:8081", "http://127.0.0.2", "[::1]:8081"]))
    assert not any(map(is_loopback, ["flink:8081", "https://localhost.example.com"]))


JAVA_REPORT = """\
Pipeline x failed in state FAILED: org.apache.flink.runtime.client.JobExecutionException: Job failed.
\tat org.apache.flink.runtime.jobmaster.JobResult.toJobExecutionResult(JobResult.java:144)
Caused by: java.lang.RuntimeException: Error received from SDK harness for instruction 3: Traceback
  File "common.py", line 1, in process
{raised} [while running 'Read']

\tat org.apache.beam.runners.fnexecution.control.FnApiControlClient.onNext(FnApiControlClient.java:185)
"""


def test_a_workers_error_is_found_among_javas_stacks():
    def explain(raised):
        return explain_worker_failure(RuntimeError(JAVA_REPORT.format(raised=raised)))

    assert repr(explain("schemas.errors.InputError: a.yaml:3: wrong.")) == "InputError('a.yaml:3: wrong.')"
    assert "Make room" in str(explain("OSError: [Errno 28] No space left on device"))
    assert "Memory ran out" in str(explain("MemoryError"))
    assert explain("KeyError: 'a'") is None
    report = RuntimeError(JAVA_REPORT.format(raised="KeyError: 'a'"))
    assert summarize(report) == "KeyError: 'a' [while running 'Read']"


def requirements_of(wheel):
    fields = zipfile.ZipFile(wheel).read(f"knowitall-{metadata.version('knowitall')}.dist-info/METADATA")
    return message_from_bytes(fields).get_all("Requires-Dist")


def test_the_shipped_wheel_installs_and_pins_the_drivers_versions(tmp_path):
    wheel = build_wheel(tmp_path, pinned=True)
    install = [
        "pip",
        "install",
        "--quiet",
        "--no-deps",
        "--no-index",
        "--no-compile",
        "--target",
        "installed",
    ]
    subprocess.run([sys.executable, "-m", *install, wheel], cwd=tmp_path, check=True, capture_output=True)
    assert (tmp_path / "installed/transforms/rules/grammar.lark").exists()
    assert (tmp_path / "installed/bin/knowitall-worker").exists()
    requirements = requirements_of(wheel)
    assert f"tantivy=={metadata.version('tantivy')}" in requirements
    assert not any("pytest" in requirement for requirement in requirements)


@pytest.mark.parametrize(("pinned", "wanted"), [(True, ["boto3==1.2.3"]), (False, [])])
def test_beams_image_is_given_the_drivers_client_for_s3(tmp_path, monkeypatch, pinned, wanted):
    version = metadata.version
    monkeypatch.setattr(metadata, "version", lambda name: "1.2.3" if name == "boto3" else version(name))
    assert [
        each for each in requirements_of(build_wheel(tmp_path, pinned=pinned)) if "boto" in each
    ] == wanted


def test_a_few_sentences_start_no_workers_unless_some_are_asked_for(tmp_path):
    def workers(*paths, held=0, **settings):
        return sized_for(RunnerSettings(**settings), map(str, paths), held).workers

    (tmp_path / "a.txt").write_text("Oslo is a city.")
    assert workers(tmp_path) == workers(held=900) == 1
    assert workers(tmp_path, workers=2) == 2
    assert workers(tmp_path, held=9_000) is workers(tmp_path, runner="flink") is None
    assert workers(tmp_path / "*.txt") is workers("s3://bucket/text") is None
