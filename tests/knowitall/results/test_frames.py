import tarfile
from dataclasses import replace
from datetime import time
from operator import attrgetter

import pandas as pd
import pytest

from knowitall import InputError, open_run
from schemas.facts import Evidence
from tests.made_runs import FACTS, RECORDS, fact, facts_run, knowitall, mentions, records_run, write_table
from tests.manual import ROOT


def with_row_ids(run, id_of):
    rows = [replace(row, row_id=id_of(n)) for own in FACTS for n, row in enumerate(mentions(own))]
    write_table(run / "evidence.parquet", Evidence, rows)
    return open_run(run)


def test_a_row_for_each_fact_and_a_column_for_each_argument(tmp_path):
    run = open_run(facts_run(tmp_path / "run"))
    assert len(run.to_pandas()) == len(FACTS)
    capitals = run.to_pandas("capitalof")
    assert capitals[["argument_1", "argument_2", "probability", "documents"]].values.tolist() == [
        ["Paris", "France", 0.97, 2],
        ["Sampa", "Brazil", 0.4, 1],
    ]
    cities = run.to_pandas("City", min_probability=0.9)
    assert list(cities["name"]) == ["Paris", "São Paulo", "Washington, D.C."]
    assert cities["aliases"][1] == ["Sampa"] and cities["sentence"].str.contains("such as").all()


def test_a_frame_with_no_rows_has_the_same_columns(tmp_path):
    for run in open_run(facts_run(tmp_path / "facts")), open_run(records_run(tmp_path / "records")):
        empty, whole = run.to_pandas(min_probability=1), run.to_pandas()
        assert empty.empty and empty.dtypes.map(attrgetter("kind")).equals(
            whole.dtypes.map(attrgetter("kind"))
        )


def test_prices_are_numbers_beside_their_currency(tmp_path):
    priced = replace(fact("capitalOf", "Acme | £85m", 0.9), values=(None, "85000000"), units=(None, "GBP"))
    run = open_run(facts_run(tmp_path / "run", [*FACTS[:2], priced]))
    run.manifest.settings["focus"]["classes"]["Country"]["type"] = "price"
    frame = run.to_pandas()
    assert frame["value_2"].sum() == 85e6 and frame["unit_2"].dropna().tolist() == ["GBP"]


@pytest.mark.parametrize("id_of", [int, lambda n: f"{n:03}", lambda n: str(10**19 + n)])
def test_evidence_joins_back_to_the_users_rows(tmp_path, id_of):
    run = with_row_ids(facts_run(tmp_path / "run"), lambda n: str(id_of(n)))
    own = pd.DataFrame({"id": list(map(id_of, range(9))), "author": list("abcdefghi")})
    joined = run.to_pandas("City", evidence=True).merge(own, left_on="row_id", right_on="id")
    assert joined.groupby("name")["author"].sum()[["Paris", "Oslo"]].tolist() == ["abcdefg", "a"]
    assert all(row.sentence[row.start : row.end] == row.name for row in joined.itertuples())
    assert run.to_pandas()["row_id"].isin(own["id"]).all()


def test_a_row_for_each_record_with_typed_columns(tmp_path):
    lamp = RECORDS[1]
    cheap = replace(lamp, attributes=(lamp.attributes[0], replace(lamp.attributes[1], value="19.99")))
    run = open_run(records_run(tmp_path / "run", [RECORDS[0], cheap, *RECORDS[2:]]))
    products = run.to_pandas("Product")
    assert list(products) == [
        "record_id",
        "class",
        "name",
        "price",
        "price_unit",
        "tag",
        "probability",
        "url",
    ]
    assert products["price"].tolist() == [1299.5, 19.99] and products["tag"][1] == []
    talks = run.to_pandas("Talk")
    assert (talks["on"].dt.year[0], talks["at"][0]) == (2024, time(15))
    assert len(run.to_pandas()) == 3
    assert run.to_pandas("Product", lone_values=True)["standalone"].tolist() == [False, False, True]


def test_a_value_that_does_not_fit_its_type_is_missing_with_a_remark(tmp_path, capsys):
    talk = replace(RECORDS[3], attributes=(replace(RECORDS[3].attributes[2], value="2024-05"),))
    assert open_run(records_run(tmp_path / "run", [talk])).to_pandas()["on"].isna().all()
    assert "Values of 'on' that do not fit its type are null: 1." in capsys.readouterr().err


def test_records_join_back_too(tmp_path):
    rows = [replace(record, row_id=str(number)) for number, record in enumerate(RECORDS)]
    assert open_run(records_run(tmp_path / "run", rows)).to_pandas()["row_id"].tolist() == [0, 1, 3]


def test_the_runs_of_the_first_release(tmp_path):
    with tarfile.open(ROOT / "tests/releases/0.1.0.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    facts, records = open_run(tmp_path / "facts"), open_run(tmp_path / "records")
    assert "France" in set(facts.to_pandas("capitalOf", evidence=True)["argument_2"])
    assert len(records.to_pandas(lone_values=True)) == len(records.records) > 0


def test_verdicts_are_obeyed(tmp_path):
    run = facts_run(tmp_path / "run")
    knowitall("review", run, "--accept", "Oslo", "--reject", "São Paulo")
    assert list(open_run(run).to_pandas("City", min_probability=0.95)["name"]) == ["Paris", "Oslo"]


@pytest.mark.parametrize(
    ("make", "options", "message"),
    [
        (facts_run, {"name": "Citty"}, "Did you mean 'City'"),
        (facts_run, {"min_probability": 90}, "from 0 to 1"),
        (facts_run, {"lone_values": True}, "not for a run of 'discover'"),
        (records_run, {"evidence": True}, "not for a run of 'extract'"),
    ],
)
def test_wrong_requests(tmp_path, make, options, message):
    with pytest.raises(InputError, match=message):
        open_run(make(tmp_path / "run")).to_pandas(**options)
