import csv
import os
import subprocess
import sys

import pytest

from schemas.facts import Verdict
from schemas.verdicts import parse_verdicts
from tests.knowitall.review.workbooks import read_workbook, write_workbook
from tests.made_runs import (
    FACTS,
    FORMULA,
    HOSTILE_FACTS,
    fact,
    facts_run,
    knowitall,
    many_facts,
    read_csv,
    verdicts_of,
)


@pytest.fixture
def run(tmp_path):
    return facts_run(tmp_path / "run")


def fill_in(sheet, verdict, encoding="utf-8", **dialect):
    rows = read_csv(sheet)
    with open(sheet, "w", encoding=encoding, errors="replace", newline="") as stream:
        writer = csv.DictWriter(stream, list(rows[0]), **dialect)
        writer.writeheader()
        writer.writerows({**row, "verdict": verdict(row)} for row in rows)


def test_verdicts_by_name_are_kept_for_rescore(run):
    knowitall("review", run, "--accept", "oslo", "Paris | France", "--reject", "Tuesday")
    assert set(parse_verdicts((run / "verdicts.json").read_bytes())) == {
        Verdict("City", ("Oslo",), True),
        Verdict("capitalOf", ("Paris", "France"), True),
        Verdict("City", ("Tuesday",), False),
    }
    knowitall("review", run, "--clear", "Paris | France", "--reject", "Oslo")
    assert verdicts_of(run) == {"Oslo": "rejected", "Tuesday": "rejected"}


def test_verdicts_overrule_the_threshold(run):
    knowitall("review", run, "--accept", "Oslo", "--reject", "Paris")
    shown = knowitall("show", run, "--class", "City", "--min-probability", "0.95", "--format", "jsonl")
    assert [row["arguments"] for row in shown.rows] == [["São Paulo"], ["Oslo"]]
    assert "Leaving out 1 rejected fact" in shown.err


def test_a_verdict_survives_a_merge(run):
    knowitall("review", run, "--reject", "Oslo", "--accept", "Paris")
    facts_run(
        run,
        [fact("City", "Christiania", 0.5, aliases=("Oslo",)), fact("City", "Paris", 0.5, aliases=("Oslo",))],
    )
    assert verdicts_of(run) == {"Christiania": "rejected", "Paris": "accepted"}
    knowitall("review", run, "--clear", "Christiania")
    assert verdicts_of(run) == {"Paris": "accepted"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--accept", "Georgia"], "is a fact of City and Country"),
        (["--accept", "Lima"], "give --predicate"),
        (["--accept", "Oslo", "--reject", "OSLO"], "two different verdicts"),
        (["--accept", "Lima", "--predicate", "capitalOf"], "takes 2 names"),
        (["--accept", "Oslo", "--sample", "5"], "each go alone"),
        (["--estimate"], "no random sample"),
        (["--out", "sheet.ods"], "End the file's name with .csv or .xlsx"),
    ],
)
def test_unclear_requests_change_nothing(run, arguments, message):
    assert message in knowitall("review", run, *arguments, status=2).err
    assert verdicts_of(run) == {}


def test_answers_at_the_prompt(run):
    knowitall("review", run, "--class", "City", typed="y\nn\nu\ny\nwhat\ns\nn\n")
    assert verdicts_of(run) == {"Paris": "accepted", "São Paulo": "accepted", "Georgia": "rejected"}
    assert "1 of 3  City: Washington, D.C." in knowitall("review", run, "--class", "City").out


def test_single_keys_in_a_real_terminal(run):
    pty = pytest.importorskip("pty")
    keyboard, terminal = pty.openpty()
    command = [sys.executable, "-m", "knowitall", "review", run, "--seeds"]
    with subprocess.Popen(command, stdin=terminal, stdout=subprocess.PIPE) as review:
        prompt = b""
        while b"q quit" not in prompt:
            prompt += (more := os.read(review.stdout.fileno(), 4096))
            assert more
        os.write(keyboard, b"yn")
        assert b"1 accepted, 1 rejected" in review.communicate(timeout=120)[0]
    os.close(keyboard)
    os.close(terminal)
    assert verdicts_of(run) == {"Paris": "accepted", "São Paulo": "rejected"}


@pytest.mark.parametrize(
    ("encoding", "dialect"),
    [
        ("utf-8", {}),
        ("utf-8-sig", {"quoting": csv.QUOTE_ALL}),
        ("cp1252", {"delimiter": ";"}),
        ("utf-16", {"delimiter": "\t"}),
        ("ascii", {"lineterminator": "\r"}),
    ],
)
def test_a_sheet_as_spreadsheets_save_it(tmp_path, encoding, dialect):
    run, sheet = facts_run(tmp_path / "run", FACTS + HOSTILE_FACTS), tmp_path / "sheet.csv"
    knowitall("review", run, "--out", sheet)
    fill_in(sheet, lambda row: " YES" if float(row["probability"]) >= 0.5 else "No", encoding, **dialect)
    assert "11 accepted, 3 rejected" in knowitall("review", run, "--load", sheet).out
    assert verdicts_of(run) == {
        " | ".join(own.arguments): "accepted" if own.probability >= 0.5 else "rejected"
        for own in FACTS + HOSTILE_FACTS
    }
    assert "may hold verdicts" in knowitall("review", run, "--out", sheet, status=2).err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("predicate,name,verdict\nCity,Paris,yes\nCity,Oslo,maybe\n", ":3: 'maybe' is not a verdict"),
        (
            "predicate,name,verdict\nCity,Paris,yes\n\ncity,PARIS,no\n",
            ":4: 'PARIS' has another verdict on line 2",
        ),
        ("predicate,name,verdict\nTown,Paris,yes\n", ":2: this run has no class or relation 'Town'"),
        (f"predicate,name,verdict,id\nCity,Oslo,yes,id:{FACTS[0].fact_id}\n", "id is that of 'Paris'"),
        ("name,verdict\nParis,yes\n", "no 'predicate' column"),
        ("City,Paris,yes\n", "no row has the headings"),
    ],
)
def test_a_faulty_sheet_loads_nothing(run, tmp_path, text, message):
    (tmp_path / "sheet.csv").write_text(text)
    assert message in knowitall("review", run, "--load", tmp_path / "sheet.csv", status=2).err
    assert verdicts_of(run) == {}


def test_a_reviewed_sample_gives_precision_by_threshold(tmp_path):
    facts = many_facts(1000)
    run, sheet = facts_run(tmp_path / "run", facts), tmp_path / "sheet.csv"
    right = {own.arguments[0] for own in facts if own.probability >= 0.5}
    knowitall("review", run, "--sample", "50", "--out", sheet)
    assert len(read_csv(sheet)) == 50
    fill_in(sheet, lambda row: "yes" if row["name"] in right else "no")
    knowitall("review", run, "--load", sheet)
    lines = [line.split() for line in knowitall("review", run, "--estimate").out.splitlines()]
    assert lines[-3][:4] == ["0.5", str(len(right)), "30", "1.00"]
    assert lines[-1][:4] == ["0", "1,000", "50", f"{len(right) / 1000:.2f}"]
    knowitall("review", run, "--sample", "80", "--out", tmp_path / "more.csv")
    assert len(read_csv(tmp_path / "more.csv")) == 30


def test_a_verdict_on_an_alias_says_whose_it_is(tmp_path):
    run = facts_run(tmp_path / "run")
    (tmp_path / "sheet.csv").write_text("predicate,name,verdict\nCity,Sampa,no\n")
    for how in (("--reject", "Sampa"), ("--load", tmp_path / "sheet.csv")):
        assert knowitall("review", run, *how).err.count("'Sampa' stands for 'São Paulo'") == 1
    assert "stands for" not in knowitall("review", run, "--accept", "sao paulo").err


def test_a_workbook_keeps_text_as_text_and_loads(tmp_path):
    facts = FACTS + HOSTILE_FACTS + tuple(fact("City", name, 0.5) for name in ("007", "1e5", "MAR-1"))
    run, sheet = facts_run(tmp_path / "run", facts), tmp_path / "sheet.xlsx"
    knowitall("review", run, "--out", sheet)
    rows = read_workbook(sheet)
    assert {FORMULA, "007", "1e5", "MAR-1"} <= {row["name"] for row in rows}
    # Excel keeps what is typed as TRUE or 0 as a truth value or a number.
    write_workbook(sheet, [{**row, "verdict": row["probability"] >= 0.5 or 0} for row in rows])
    knowitall("review", run, "--load", sheet)
    assert verdicts_of(run) == {
        " | ".join(own.arguments): "accepted" if own.probability >= 0.5 else "rejected" for own in facts
    }


def test_a_sheet_that_overturns_a_verdict_says_so(run, tmp_path):
    knowitall("review", run, "--reject", "Oslo", "Tuesday")
    (tmp_path / "sheet.csv").write_text("predicate,name,verdict\nCity,Oslo,yes\nCity,Tuesday,no\n")
    assert "another verdict on: Oslo\n" in knowitall("review", run, "--load", tmp_path / "sheet.csv").err


def test_only_a_file_of_the_report_is_looked_for_among_the_downloads(run, tmp_path, monkeypatch):
    (downloads := tmp_path / "Downloads").mkdir()
    monkeypatch.setattr("knowitall.review.sheet.user_downloads_path", lambda: downloads)
    monkeypatch.chdir(tmp_path)
    for name in ("run-verdicts-20240501-093000.csv", "sheet.csv"):
        (downloads / name).write_text("predicate,name,verdict\nCity,Oslo,yes\n")
    knowitall("review", run, "--load", "sheet.csv", status=2)
    assert str(downloads) in knowitall("review", run, "--load", "run-verdicts-20240501-093000.csv").err
    assert verdicts_of(run) == {"Oslo": "accepted"}
