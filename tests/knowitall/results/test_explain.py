from dataclasses import replace

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from knowitall.results.names import search_key, spelled_as
from tests.made_runs import ESCAPE, FACTS, HOSTILE_FACTS, RECORDS, facts_run, knowitall, records_run


@pytest.fixture
def run(tmp_path):
    return facts_run(tmp_path / "run", FACTS + HOSTILE_FACTS)


def test_a_fact_has_its_sentences_hits_and_shares(run):
    lines = [" ".join(line.split()) for line in knowitall("explain", run, "paris").out.splitlines()]
    assert lines[0] == "Paris: City, probability 0.990"
    assert [line for line in lines if "document" in line] == [
        "found in 7 documents: 7 mentions, 1 rule, first in cycle 1"
    ]
    assert "hits 40 in a search for the name alone, whatever the text says of it" in lines
    assert "prior prior -1.00 15% 0.269 ---" in lines
    assert "pmi city of X 12 +5.60 85% 0.990 ++++++++++++++++" in lines
    assert "Guide 0 🧭 lists places such as [Paris]." in lines
    assert "… and 2 more; --all shows them." in lines


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        (["sao", "paulo"], [1]),
        (["Sampa"], [1]),
        (["washington d.c"], [2]),
        (["Georgia"], [7, 3]),
        (["Georgia", "--predicate", "City"], [3]),
        (["paris|france"], [8]),
        ([FACTS[5].fact_id[:8]], [5]),
    ],
)
def test_ways_to_name_a_fact(run, asked, expected):
    rows = knowitall("explain", run, *asked, "--format", "jsonl").rows
    assert [row["fact_id"] for row in rows] == [FACTS[at].fact_id for at in expected]


def test_a_misspelt_name_gets_an_offer(run):
    assert "Did you mean 'Paris'?" in knowitall("explain", run, "Pariss", status=2).err


def test_control_characters_do_not_reach_the_terminal(run):
    assert "[Red [31m ville]" in knowitall("explain", run, ESCAPE).out


def test_records_by_id_url_or_value(tmp_path):
    run = records_run(tmp_path / "run")
    shown = knowitall("explain", run, RECORDS[0].record_id[:8]).out
    assert "price: 1299.5 USD, probability 0.950" in shown
    assert "Desk lamp [$1,299.50] Floor lamp" in shown
    assert "from markup: =HYPERLINK" in shown
    assert len(knowitall("explain", run, RECORDS[0].url, "--format", "jsonl").rows) == 3
    assert knowitall("explain", run, "lovelace", "--format", "jsonl").rows[0]["class"] == "Talk"


def test_a_records_shares_end_at_its_probability(tmp_path):
    shown = knowitall("explain", records_run(tmp_path / "run"), RECORDS[0].record_id).out
    lines = [" ".join(line.split()).rstrip("+ ") for line in shown.splitlines()]
    assert lines[3:5] == ["its values together +1.94 66% 0.875", "in one block +1.00 34% 0.950"]


def test_local_files_are_named_as_a_person_types_them(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = records_run(tmp_path / "run", [replace(RECORDS[3], url=(tmp_path / "my pages/é.html").as_uri())])
    assert "\n  my pages/é.html\n" in knowitall("explain", run, "my pages/é.html").out
    assert "  my pages/é.html\n" in knowitall("show", run, "--url", "my pages/é").out


@given(st.lists(st.text("the TÉé-ß|+1", max_size=8), min_size=1, max_size=12))
def test_the_quick_search_for_names_misses_none(spellings):
    facts = pa.table(
        {
            "arguments": [[name] for name in spellings],
            "aliases": pa.array([[]] * len(spellings), pa.list_(pa.string())),
        }
    )
    key = search_key(spellings[0])
    assert [row for row, _ in spelled_as(facts, {key})] == [
        row for row, name in enumerate(spellings) if search_key(name) == key
    ]
