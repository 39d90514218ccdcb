import csv
import io
import json
import shlex
import subprocess
import sys

import pytest

from knowitall import InputError, open_run
from knowitall.results.summary import print_summary
from schemas.facts import Fact
from tests.made_runs import (
    FACTS,
    FORMULA,
    HOSTILE_FACTS,
    fact,
    facts_run,
    knowitall,
    records_run,
    write_table,
)


@pytest.fixture
def run(tmp_path):
    return facts_run(tmp_path / "run")


def names(run, *options):
    return [
        " | ".join(row["arguments"]) for row in knowitall("show", run, "--format", "jsonl", *options).rows
    ]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--predicate", "city", "--min-probability", "0.9"], ["Paris", "São Paulo", "Washington, D.C."]),
        (["--max-probability", "0.3"], ["Tuesday", "Oslo"]),
        (["--match", "SAO"], ["São Paulo"]),
        (["--match", "sampa"], ["São Paulo", "Sampa | Brazil"]),
        (["--min-documents", "4"], ["Paris", "France"]),
        (["--limit", "1"], ["Paris", "France", "Paris | France"]),
        (["--class", "Country,capitalOf", "--match", "france"], ["France", "Paris | France"]),
        (["--match", "(.*"], []),
    ],
)
def test_filters(run, options, expected):
    assert names(run, *options) == expected


@pytest.mark.parametrize(
    ("stored", "typed"),
    [
        ("O’Brien", "o'brien"),
        ("Tromsø", "tromso"),
        ("Gießen", "GIESSEN"),
        ("+1 (617) 555-0142", "617.555.0142"),
    ],
)
def test_match_takes_what_a_keyboard_has(tmp_path, stored, typed):
    run = facts_run(tmp_path / "run", (*FACTS, fact("City", stored, 0.5)))
    assert names(run, "--match", typed) == [stored]


def test_table_says_what_it_leaves_out(run):
    shown = knowitall("show", run, "--limit", "2")
    assert "City: 6 facts" in shown.out
    assert "0.950          3  São Paulo  Sampa" in shown.out
    assert "Showing 6 of 10 facts" in shown.err


def test_text_from_pages_stays_text(tmp_path):
    run = facts_run(tmp_path / "run", HOSTILE_FACTS)
    for form in ("table", "csv", "jsonl"):
        assert not {"\x1b", "\0"} & set(knowitall("show", run, "--format", form).out)
    rows = csv.DictReader(io.StringIO(knowitall("show", run, "--format", "csv").out))
    assert "'" + FORMULA in [row["name"] for row in rows]


def test_records(tmp_path):
    run = records_run(tmp_path / "run")
    assert "Product: 2 records, and 1 value standing alone" in knowitall("show", run).out
    shown = knowitall("show", run, "--class", "product", "--whole", "--format", "csv").out
    assert [(row["name"], row["price"], row["price_unit"]) for row in csv.DictReader(io.StringIO(shown))] == [
        ("Desk lamp", "1299.5", "USD"),
        ("Floor lamp", "80", "EUR"),
    ]
    assert [row["class"] for row in knowitall("show", run, "--match", "3 PM", "--format", "jsonl").rows] == [
        "Talk"
    ]


def test_rejects(run):
    assert "unknown format: 2 inputs" in knowitall("show", run, "--rejects").out
    rows = knowitall("show", run, "--rejects", "--match", "large", "--format", "jsonl").rows
    assert [row["source"] for row in rows] == ["huge.txt"]


@pytest.mark.parametrize("make", [facts_run, records_run])
def test_every_command_takes_a_run_that_found_nothing(tmp_path, make):
    run = make(tmp_path / "run", ())
    print_summary(str(run))
    assert "There is no" in knowitall("show", run, "--match", "a").err
    assert "report.html: 0 " in knowitall("report", run).out
    for ending in ("csv", "jsonl", "parquet", "ttl", "sqlite"):
        assert " 0 " in knowitall("export", run, "--out", tmp_path / f"out.{ending}").out
    assert "no " in knowitall("explain", run, "Paris", status=2).err


def test_a_table_may_be_a_folder_of_parts(run):
    whole = names(run)
    (run / "facts.parquet").unlink()
    (run / "facts.parquet").mkdir()
    for number, part in enumerate((FACTS[:3], FACTS[3:])):
        write_table(run / "facts.parquet" / f"part-{number:05}.parquet", Fact, part)
    assert names(run) == whole
    assert "Oslo: City" in knowitall("explain", run, "Oslo").out
    assert open_run(run).facts.num_rows == len(FACTS)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda run: (run / "run.json").unlink(), "no run.json here"),
        (lambda run: (run / "run.json").write_text("[]"), "damaged"),
        (lambda run: (run / "run.json").write_text('{"format": 99}'), "later release"),
        (lambda run: (run / "facts.parquet").unlink(), "facts.parquet is missing"),
        (lambda run: (run / "facts.parquet").write_text("cut short"), "damaged"),
        (lambda run: (run / "verdicts.json").write_text("{"), "verdicts.json: the file is damaged"),
    ],
)
def test_damaged_runs(run, damage, message):
    damage(run)
    assert message in knowitall("show", run, status=2).err


def test_wrong_requests(run):
    assert "Did you mean 'City'?" in knowitall("show", run, "--class", "Citty", status=2).err
    assert "choose records" in knowitall("show", run, "--whole", status=2).err
    assert "no run.json here" in knowitall("show", run / "facts.parquet", status=2).err
    with pytest.raises(InputError, match="only 'extract' writes"):
        _ = open_run(run).records
    manifest = json.loads((run / "run.json").read_text())
    (run / "run.json").write_text(json.dumps({**manifest, "finished": False}))
    assert "not finished" in knowitall("show", run, status=2).err


def test_summary(run, tmp_path, capsys):
    print_summary(str(run))
    print_summary(str(records_run(tmp_path / "records")))
    printed = capsys.readouterr().out
    assert "City: 6 facts, 3 at probability 0.9 or more (stopped: no new pages)" in printed
    assert "name: Floor lamp; price: 80 EUR" in printed
    assert "2  unknown format" in printed


@pytest.mark.parametrize("make", [facts_run, records_run, lambda path: facts_run(path, HOSTILE_FACTS[2:])])
def test_the_commands_that_the_summary_offers_can_be_pasted(tmp_path, monkeypatch, capsys, make):
    monkeypatch.chdir(tmp_path)
    print_summary(make(tmp_path / "my run").name)
    offered = [
        shlex.split(line, comments=True) for line in capsys.readouterr().out.split("Next:\n")[1].splitlines()
    ]
    assert [words[1] for words in offered] == ["show", "explain", "report", "export", "show"]
    assert all(knowitall(*words[1:]).out for words in offered)


def test_the_summary_leaves_out_rejected_facts(run, capsys):
    knowitall("review", run, "--reject", "Tuesday")
    print_summary(str(run))
    printed = capsys.readouterr().out
    assert "Oslo" in printed and "Tuesday" not in printed


def test_quick_commands_import_neither_beam_nor_spacy(run):
    program = f"""
import sys
import knowitall
from knowitall.cli import build_parser, main
build_parser().format_help()
assert main(["show", {str(run)!r}]) == main(["explain", {str(run)!r}, "Paris"]) == 0
assert knowitall.open_run({str(run)!r}).facts.num_rows
sys.exit(", ".join({{"apache_beam", "spacy", "sqlalchemy", "sklearn", "pydantic"}} & set(sys.modules)) or 0)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
