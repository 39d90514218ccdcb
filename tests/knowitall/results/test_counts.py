"""Every command gives the same figure for the same question."""

import re
from dataclasses import replace

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from knowitall import open_run
from knowitall.results.counts import shown_probability
from knowitall.results.folder import Folder
from knowitall.results.summary import print_summary
from knowitall.review.corrections import values_of
from schemas.codec import to_row
from schemas.verdicts import VERDICTS, RecordVerdict, Reviews, dump_reviews
from tests.made_runs import FACTS, RECORDS, fact, facts_run, knowitall, read_csv, records_run


@pytest.mark.parametrize(
    ("review", "in_all", "likely"),
    [([], 7, 3), (["--accept", "Oslo", "Tuesday"], 7, 5), (["--reject", "Paris"], 6, 2)],
)
def test_facts_at_a_threshold(tmp_path, capsys, review, in_all, likely):
    run = facts_run(tmp_path / "run", [*FACTS[:6], fact("City", "Nearly", 0.8997)])
    if review:
        knowitall("review", run, *review)
    print_summary(str(run))
    assert f"City: {in_all} facts, {likely} at probability 0.9 or more" in capsys.readouterr().out
    for threshold, expected in (0, in_all), (0.9, likely):
        cut = "--min-probability", threshold
        assert f"City: {expected} facts" in knowitall("show", run, *cut).out
        assert f": {expected} facts" in knowitall("report", run, *cut).out
        for ending in ("csv", "sqlite"):
            assert (
                f" {expected} facts " in knowitall("export", run, *cut, "--out", tmp_path / f"a.{ending}").out
            )
        assert len(open_run(run).to_pandas(min_probability=threshold)) == expected
    assert re.search(r"0\.899 +1 +Nearly", knowitall("show", run).out)


@given(st.floats(0, 1), st.integers(0, 100))
@example(0.9, 90)
@example(0.89999, 90)
@example(0.99999, 100)
def test_a_probability_is_shown_on_its_own_side_of_a_threshold(probability, percent):
    shown = float(shown_probability(probability))
    assert (shown >= percent / 100) == (probability >= percent / 100)
    assert shown == pytest.approx(probability, abs=0.001001)


def test_lone_values_are_not_counted_as_records(tmp_path, capsys):
    run = records_run(tmp_path / "run")
    print_summary(str(run))
    assert "Product: 2 records, and 1 value standing alone" in capsys.readouterr().out
    assert "Showing 2 of 3 records, and 1 value standing alone" in knowitall("show", run, "--limit", "1").err
    assert ": 3 records, and 1 value standing alone" in knowitall("report", run).out
    for ending in ("csv", "xlsx", "jsonl", "ttl", "sqlite"):
        printed = knowitall("export", run, "--out", tmp_path / f"a.{ending}").out
        assert " 3 records, and 1 value standing alone " in printed


def test_verdicts_on_records_are_obeyed(tmp_path, capsys):
    def verdict(record, right):
        found = values_of(to_row(record))
        return RecordVerdict(record.record_id, record.url, record.class_, found, right(found))

    run = records_run(tmp_path / "run")
    verdicts = verdict(RECORDS[0], lambda _: ()), verdict(RECORDS[1], lambda found: found[:1])
    Folder(str(run)).write_bytes(VERDICTS, dump_reviews(Reviews(records=verdicts)))
    done = knowitall("export", run, "--min-probability", "0.9", "--out", tmp_path / "a.csv")
    assert done.err.count("Leaving out 1 rejected record") == 1
    assert [(row["name"], row["price"], row["verdict"]) for row in read_csv(tmp_path / "a.csv")] == [
        ("Floor lamp", "", "accepted"),
        ("", "", ""),
    ]
    assert "probability 0.950, rejected" in knowitall("explain", run, RECORDS[0].record_id).out
    print_summary(str(run))
    assert "Product: 1 record, and 1 value" in capsys.readouterr().out


def test_an_attribute_named_verdict_keeps_its_column_after_a_review(tmp_path):
    case = replace(
        RECORDS[3], attributes=(replace(RECORDS[3].attributes[0], name="verdict", value="guilty"),)
    )
    run, values = records_run(tmp_path / "run", [case]), values_of(to_row(case))
    verdict = RecordVerdict(case.record_id, case.url, case.class_, values, values)
    Folder(str(run)).write_bytes(VERDICTS, dump_reviews(Reviews(records=(verdict,))))
    assert open_run(run).to_pandas()[["verdict", "verdict_"]].values.tolist() == [["guilty", "accepted"]]
