from dataclasses import replace

from knowitall.results.folder import Folder
from knowitall.review.corrections import read_corrections, values_of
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
    assert [(own.text, own.start) for own in page.verdicts[0].right] == [
        ("Ada Lovelace", None),
        ("3 pm", None),
        ("1 May 2024", None),
    ]
