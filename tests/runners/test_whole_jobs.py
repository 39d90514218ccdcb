"""Whole commands give the direct runner's tables on other runners and file systems."""

import json
import os
import re
import runpy
from functools import cache
from pathlib import Path

import platformdirs
import pytest

from runners.cluster import ClusterLauncher
from runners.shipping import build_wheel
from tests.google_cloud import google_cloud
from tests.prism import prism
from tests.s3_server import new_bucket
from tests.whole_jobs import ONTOLOGY, job_command, knowitall, run_job, tables_of, write_pages, write_text
from transforms.storage import files

pytestmark = pytest.mark.service
each_job = pytest.mark.parametrize("job", ["discover", "extract"])
EXAMPLES = Path(__file__).parents[2] / "examples"


def next_generation(job, home, *flags):
    if job == "discover":  # Its `add` has no pipeline that the first generation lacks.
        knowitall("rescore", f"{home}/run", *flags)
    else:
        write_pages(f"{home}/more.jsonl", seed=1)
        knowitall("add", f"{home}/run", f"--corpus={home}/more.jsonl", *flags)
    return tables_of(home)


@pytest.fixture(scope="module")
def direct(tmp_path_factory):
    """The folder and the tables of a job on the direct runner, which is run once for all tests."""

    @cache
    def run(job, *flags):
        home = tmp_path_factory.mktemp("direct")
        return str(home), run_job(job, home, home, "--workers=1", *flags)

    return run


@pytest.fixture(autouse=True)
def own_cache(models, tmp_path_factory, monkeypatch):
    """What is fetched from the tests' buckets stays out of the user's cache."""
    cache = tmp_path_factory.getbasetemp() / "cache/knowitall"
    if not cache.exists():
        cache.mkdir(parents=True)
        for kept in platformdirs.user_cache_path("knowitall").iterdir():
            if kept.name != "folders" and kept.suffix != ".lock":
                (cache / kept.name).symlink_to(kept)
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache.parent))


@each_job
def test_on_s3_with_a_key_that_is_kept_nowhere(job, direct, tmp_path, monkeypatch, capfd, caplog):
    # The default method meets object storage in the test of Dataflow.
    method, bucket = ["--method=paper"] * (job == "discover"), new_bucket()
    command, secret = job_command(job, bucket, tmp_path), os.environ["AWS_SECRET_ACCESS_KEY"]
    keys = f"--s3_access_key_id={os.environ['AWS_ACCESS_KEY_ID']}", f"--s3_secret_access_key={secret}"
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    workers = f"--workers={1 if job == 'discover' else 2}"  # Once is enough to see the key reach them.
    knowitall(*command, *method, *keys, workers, "--default_sdk_harness_log_level=DEBUG")
    stored = [files.read_bytes(f"{bucket}/{name}") for name in files.list_files(bucket)]
    assert secret not in repr([stored, capfd.readouterr(), caplog.text])
    assert tables_of(bucket) == direct(job, *method)[1]


@each_job
def test_on_prism(job, direct, tmp_path, tmp_path_factory):
    """The default method's models must reach a worker that has none. It stays warm, to load them once."""
    with prism(tmp_path_factory.mktemp("prism"), warm=job == "discover") as server:
        assert run_job(job, tmp_path, tmp_path, *server.flags, "--workers=2") == direct(job)[1]
    assert "Logging client failed" not in server.log.read_text()


def test_the_example_pipeline_on_prism(tmp_path, capsys):
    def scores(text):
        return sorted(re.findall(r"^\d\.\d\d \w+.*", text, re.MULTILINE))

    knowitall("index", f"--corpus={EXAMPLES}/sample/corpus", f"--out={tmp_path}/index", "--workers=1")
    example = runpy.run_path(str(EXAMPLES / "own_pipeline.py"))["main"]
    example(f"{tmp_path}/index")
    expected = scores(capsys.readouterr().out)
    with prism(tmp_path) as server:
        code = f"--extra_package={build_wheel(tmp_path, pinned=False)}"
        example(f"{tmp_path}/index", "--runner=PortableRunner", *server.beam_flags, code)
    assert len(expected) > 3
    assert scores(server.log.read_text()) == expected


@each_job
def test_as_dataflow_jobs_whose_bundles_run_twice(job, direct, tmp_path, spacy_model, monkeypatch):
    def share(launcher, folder, run, share=ClusterLauncher.share):
        """The smallest model goes through the bucket. The others would only make that take longer."""
        return share(launcher, folder, run) if Path(folder).samefile(spacy_model) else folder

    monkeypatch.setattr(ClusterLauncher, "share", share)
    home, expected = direct(job)
    later = next_generation(job, home, "--workers=1")
    with google_cloud() as cloud:
        flags = ("--runner=dataflow", "--workers=2", *cloud.flags)
        assert run_job(job, "gs://bucket/home", tmp_path, *flags) == expected
        assert next_generation(job, "gs://bucket/home", *flags) == later


def test_index_and_train_as_dataflow_jobs(tmp_path):
    labels = [
        {"url": f"https://site{n % 3}.example/0/{n}", "records": [{"tel": [f"(512) 555-01{n}0"]}]}
        for n in range(8)
    ]
    (tmp_path / "gold.jsonl").write_text("\n".join(map(json.dumps, labels)))
    (tmp_path / "job.yaml").write_text(ONTOLOGY)
    with google_cloud() as cloud:
        flags = ("--runner=dataflow", "--workers=2", *cloud.flags)
        write_text("gs://bucket/text.jsonl")
        write_pages("gs://bucket/pages.jsonl")
        knowitall("index", "--corpus=gs://bucket/text.jsonl", "--out=gs://bucket/index", *flags)
        gold = f"--gold={tmp_path}/gold.jsonl"
        knowitall(
            "train",
            tmp_path / "job.yaml",
            "--corpus=gs://bucket/pages.jsonl",
            gold,
            "--out=gs://bucket/model",
            *flags,
        )
        assert files.read_json("gs://bucket/index/run.json")["counters"]["documents"] == 120
        assert files.read_json("gs://bucket/model/run.json")["finished"]
