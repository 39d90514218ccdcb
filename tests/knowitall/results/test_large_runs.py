"""Tables are read in pieces and sorted on disk. benchmarks/large_results.py measures the memory."""

import json
import random
from dataclasses import replace

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from knowitall.results import folder, ordering
from knowitall.results.summary import print_summary
from schemas.facts import Evidence
from tests.made_runs import RECORDS, facts_run, knowitall, many_facts, mentions, records_run, write_table


def shrink(patch):
    patch.setattr(ordering, "HELD_BYTES", 1_000)
    patch.setattr(ordering, "_BLOCK_ROWS", 4)
    patch.setattr(folder, "_PIECE_ROWS", 23)
    patch.setattr(ordering, "_FEW_IDS", 1)


@given(st.lists(st.lists(st.integers(0, 200), max_size=80), max_size=12))
def test_rows_come_in_order_and_a_place_is_never_split(parts):
    with pytest.MonkeyPatch.context() as patch:
        shrink(patch)
        tables = [
            pa.table({"place": pa.array(part, pa.int64()), "copy": pa.array(part, pa.int64())})
            for part in parts
        ]
        found = [table["copy"].to_pylist() for table in ordering.by_place(tables)]
    assert [place for own in found for place in own] == sorted(place for part in parts for place in part)
    assert sum(len(set(own)) for own in found) == len(set().union(*found))


def test_what_is_held_does_not_grow_with_the_rows(monkeypatch):
    monkeypatch.setattr(ordering, "HELD_BYTES", 2**20)
    chance, before = random.Random(0), pa.total_allocated_bytes()
    held = []

    def parts():
        for _ in range(400):
            held.append(pa.total_allocated_bytes())
            yield pa.table({"place": chance.sample(range(10**6), 1_000), "text": ["x" * 92] * 1_000})

    held += (pa.total_allocated_bytes() for _ in ordering.by_place(parts()))
    assert max(held) - before < 12 * 2**20  # The rows take 40 MB.


def everything_printed(run, name, capsys):
    printed = [knowitall("show", run, *options).out for options in (["--limit", "7"], ["--format", "csv"])]
    printed.append(knowitall("explain", run, name, "--sentences", "2").out)
    for ending in ("csv", "jsonl"):
        knowitall("export", run, "--min-probability", "0.2", "--out", run / f"a.{ending}")
        printed.append((run / f"a.{ending}").read_text())
    print_summary(str(run))
    return [*printed, capsys.readouterr().out]


def test_facts_are_the_same_in_small_pieces(tmp_path, monkeypatch, capsys):
    made = many_facts(150)
    run, evidence = facts_run(tmp_path / "run", made), [row for own in made for row in mentions(own)]
    random.Random(0).shuffle(evidence)
    write_table(run / "evidence.parquet", Evidence, evidence)
    name = max(made, key=lambda own: own.documents).arguments[0]
    whole = everything_printed(run, name, capsys)
    shrink(monkeypatch)
    assert everything_printed(run, name, capsys) == whole
    rows = list(map(json.loads, whole[4].splitlines()))
    assert len(rows) == sum(own.probability >= 0.2 for own in made)
    assert all(sum(row["fact_id"] in m["url"] for m in row["evidence"]) == row["documents"] for row in rows)


def test_records_are_the_same_in_small_pieces(tmp_path, monkeypatch, capsys):
    chance = random.Random(0)
    made = [
        replace(chance.choice(RECORDS), record_id=f"{n:016x}", probability=chance.random()) for n in range(90)
    ]
    run = records_run(tmp_path / "run", made)
    whole = everything_printed(run, "Desk lamp", capsys)
    shrink(monkeypatch)
    assert everything_printed(run, "Desk lamp", capsys) == whole
    order = [
        (row["class"], row["standalone"], -row["probability"])
        for row in map(json.loads, whole[4].splitlines())
    ]
    assert order == sorted((r.class_, r.standalone, -r.probability) for r in made if r.probability >= 0.2)
