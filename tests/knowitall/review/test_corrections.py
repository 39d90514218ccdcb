from dataclasses import replace

import pyarrow as pa

from knowitall.results.folder import Folder
from knowitall.review.corrections import missed_records, read_corrections, values_of, with_verdicts
from schemas.codec import to_row
from schemas.facts import Verdict
from schemas.verdicts import RecordValue, RecordVerdict, Reviews, dump_reviews, parse_reviews
from tests.made_runs import PAGES, RECORDS, records_run


def judged(record, right=None):
    found = values_of(to_row(record))
    return RecordVerdict(
        record.record_id, record.url, record.class_, found, found if right is None else right
    )


def pages_with(run, *verdicts):
    (run / "verdicts.json").write_bytes(dump_reviews(Reviews(records=verdicts)))
    return read_corrections(Folder(str(run)))


def test_the_first_format_opens():
    stored = b'{"format": 1, "verdicts": [{"predicate": "City", "arguments": ["Oslo"], "accepted": false}]}'
    assert parse_reviews(stored) == Reviews((Verdict("City", ("Oslo",), False),))


def test_a_page_has_its_verdicts_and_the_records_that_have_none(tmp_path):
    run = records_run(tmp_path / "run")
    assert read_corrections(Folder(str(run))) == []
    start = PAGES[0].text.index("Floor")
    corrected = judged(RECORDS[1], (RecordValue("name", "Floor", None, "Floor", start, start + 5),))
    (page,) = pages_with(run, corrected, judged(RECORDS[2], ()))
    assert page.verdicts == [corrected, judged(RECORDS[2], ())]
    assert [row["record_id"] for row in page.unjudged] == [RECORDS[0].record_id]


def test_a_verdict_follows_its_record_when_the_page_is_edited(tmp_path):
    moved = tuple(replace(own, start=own.start - 3, end=own.end - 3) for own in RECORDS[3].attributes)
    before = judged(replace(RECORDS[3], record_id="earlier", attributes=moved))
    (page,) = pages_with(records_run(tmp_path / "run"), before)
    assert page.unjudged == []
    assert page.verdicts == [judged(RECORDS[3])]


def test_a_correction_loses_its_place_when_the_page_has_other_text_there(tmp_path):
    stale = judged(RECORDS[3], (RecordValue("who", "Lovelace", None, "Lovelace", 7, 15),))
    (page,) = pages_with(records_run(tmp_path / "run"), stale)
    assert page.verdicts[0].right == (RecordValue("who", "Lovelace", None, "Lovelace"),)


def test_the_table_takes_corrections_and_keeps_its_order(tmp_path):
    name, unreadable = RecordValue("name", "Post", None, "Post"), RecordValue("at", None, None, "teatime")
    verdicts = (
        judged(RECORDS[0], ()),
        judged(RECORDS[2], (*values_of(to_row(RECORDS[2])), name)),
        RecordVerdict("added", PAGES[1].url, "Talk", (), (replace(name, name="who"), unreadable)),
    )
    by_id = {verdict.record_id: verdict for verdict in verdicts}
    stored = Folder(str(records_run(tmp_path / "run"))).table("records.parquet")
    rows = with_verdicts(pa.concat_tables([stored, missed_records(by_id, stored.schema)]), by_id).to_pylist()
    assert [row["verdict"] for row in rows] == ["rejected", None, "accepted", None, "accepted"]
    assert [(own["value"], own["probability"]) for own in rows[2]["attributes"]] == [("5", 0.55), ("Post", 1)]
    assert not rows[2]["standalone"]
    assert [own["name"] for own in rows[4]["attributes"]] == ["who"]
    assert with_verdicts(stored.select(["record_id"]), {})["verdict"].null_count == 4
