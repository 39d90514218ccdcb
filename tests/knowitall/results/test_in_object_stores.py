"""The result commands on a real S3 server (scripts/seaweedfs), and on the stand-in for Cloud Storage."""

import random
from dataclasses import replace

import pyarrow.parquet as pq
import pytest

from knowitall import open_run
from knowitall.results.summary import print_summary
from schemas.facts import Evidence
from tests.google_cloud import google_cloud
from tests.made_runs import FACTS, facts_run, knowitall, mentions, records_run, write_table
from tests.s3_server import new_bucket
from transforms.storage import files

pytestmark = pytest.mark.service


@pytest.fixture(params=["s3", "gs"])
def bucket(request):
    if request.param == "s3":
        yield new_bucket()
    else:
        with google_cloud():
            yield "gs://bucket"


def results_of(run, name, folder, monkeypatch, capsys):
    folder.mkdir()
    monkeypatch.chdir(folder)
    printed = [
        knowitall(*words).out for words in (["show", run], ["show", run, "--rejects"], ["explain", run, name])
    ]
    for ending in ("csv", "xlsx", "jsonl", "parquet", "ttl", "sqlite"):
        printed.append(knowitall("export", run, "--out", f"a.{ending}").out)
    printed.append(knowitall("report", run, "--out", "a.html").out)
    print_summary(run)
    printed += capsys.readouterr().out.replace(run, "RUN").split()
    written = [(folder / f"a.{ending}").read_bytes() for ending in ("csv", "jsonl", "ttl")]
    return printed, written, open_run(run).to_pandas().to_csv()


@pytest.fixture
def runs(tmp_path):
    """Before `bucket`, whose stand-in keeps Arrow from opening paths. Their main tables are in parts."""
    made = {"facts": facts_run(tmp_path / "facts"), "records": records_run(tmp_path / "records")}
    for table in made["facts"] / "evidence.parquet", made["records"] / "records.parquet":
        rows = pq.read_table(table)
        table.unlink()
        table.mkdir()
        for number, part in enumerate((rows[:2], rows[2:])):
            pq.write_table(part, table / f"part-{number:05}.parquet")
    return made


@pytest.mark.parametrize(("kind", "name"), [("facts", "Paris"), ("records", "Desk lamp")])
def test_results_are_those_of_a_local_run(runs, bucket, tmp_path, monkeypatch, capsys, kind, name):
    local = runs[kind]
    files.copy_folder(str(local), f"{bucket}/{kind}")
    expected = results_of(str(local), name, tmp_path / "here", monkeypatch, capsys)
    assert results_of(f"{bucket}/{kind}", name, tmp_path / "there", monkeypatch, capsys) == expected


def test_verdicts_stay_with_the_run_and_other_files_are_written_here(runs, bucket, tmp_path, monkeypatch):
    run = f"{bucket}/run"
    files.copy_folder(str(runs["facts"]), run)
    monkeypatch.chdir(tmp_path)
    knowitall("review", run, "--reject", "Paris", "--predicate", "City")
    assert "City: 5 facts" in knowitall("show", run).out
    (tmp_path / "City.csv").write_text("Paris\nRome\n")
    assert "found 1 of the 2" in knowitall("evaluate", run, "--gold", "City.csv").out
    knowitall("export", run)
    knowitall("report", run)
    assert all((tmp_path / name).exists() for name in ("results.sqlite", "report.html", "evaluation.svg"))
    assert "no run.json here" in knowitall("show", f"{bucket}/absent", status=2).err


def test_explain_fetches_little_more_than_it_shows(tmp_path, monkeypatch):
    run, chance, other = facts_run(tmp_path / "run"), random.Random(0), next(mentions(FACTS[1]))
    rows = [
        *mentions(FACTS[0]),
        *(replace(other, sentence=chance.randbytes(2_000).hex()) for _ in range(4_000)),
    ]
    write_table(run / "evidence.parquet", Evidence, rows)
    pq.write_table(pq.read_table(run / "evidence.parquet"), run / "evidence.parquet", row_group_size=500)
    with google_cloud() as cloud:
        files.copy_folder(str(run), "gs://bucket/run")
        answer, sent = cloud.answer, []

        def counting(*request):
            reply = answer(*request)
            sent.append(len(reply[1]))
            return reply

        monkeypatch.setattr(cloud, "answer", counting)
        assert "7 mentions" in knowitall("explain", "gs://bucket/run", "Paris").out
    assert sum(sent) < (run / "evidence.parquet").stat().st_size / 4
