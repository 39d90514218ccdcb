import pytest

import knowitall
from knowitall.cli import main
from knowitall.review.corrections import values_of
from schemas.errors import InputError
from schemas.verdicts import RecordValue, RecordVerdict, Reviews, dump_reviews
from tests.ontologies import EXAMPLES

ONE = knowitall.RunnerSettings(workers=1)
BOOKS = str(EXAMPLES / "books")


def test_fields_need_no_file_and_one_correction_teaches_the_site(tmp_path):
    run, model = tmp_path / "run", tmp_path / "model"
    command = ["extract", "--fields", "title,author,price:price,k", "--corpus", BOOKS, "--workers", "1"]
    assert main([*command, "--out", str(run)]) == 0
    (record,) = (row for row in knowitall.open_run(run).records.to_pylist() if "salt-road" in row["url"])
    found = values_of(record)
    assert [value.value for value in found] == ["The Salt Road", "Mara Quill", "12.99"]
    with pytest.raises(InputError, match="no record of this run has a verdict"):
        knowitall.train(gold=run, out=model, runner=ONE)

    right = (*found, RecordValue("k", "B-2231", None, "B-2231", None, None))
    verdict = RecordVerdict(record["record_id"], record["url"], record["class"], found, right)
    (run / "verdicts.json").write_bytes(dump_reviews(Reviews(records=(verdict,))))
    assert main(["train", "--gold", str(run), "--out", str(model), "--workers", "1"]) == 0
    again = knowitall.extract(model=model, corpus=BOOKS, out=tmp_path / "again", runner=ONE)
    codes = [a["value"] for row in again.records.to_pylist() for a in row["attributes"] if a["name"] == "k"]
    assert sorted(codes) == ["B-0417", "B-2231", "B-9902"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({}, "Say what to extract"), ({"ontology": {}, "fields": "title"}, "not both")],
)
def test_what_to_extract_is_said_once(tmp_path, arguments, message):
    with pytest.raises(InputError, match=message):
        knowitall.extract(**arguments, corpus=BOOKS, out=tmp_path / "run")
