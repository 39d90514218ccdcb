import csv
import os
import subprocess
import sys
from dataclasses import replace
from datetime import date, time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from knowitall.results.folder import Folder
from knowitall.review.corrections import read_corrections
from knowitall.review.record_sheet import attribute_headings
from knowitall.review.values import find_text
from schemas.records import Attribute, PageText
from schemas.verdicts import RecordValue
from tests.knowitall.review.correctable import correctable_run, right_texts
from tests.knowitall.review.workbooks import read_workbook, write_workbook
from tests.made_runs import FORMULA, PAGES, RECORDS, knowitall, read_csv, write_table

TALK = ["who=Ada Lovelace", "at=3 pm", "on=1 May 2024"]


@pytest.fixture
def run(tmp_path):
    return correctable_run(tmp_path / "run")


@pytest.fixture
def sheet(run, tmp_path):
    knowitall("review", run, "--out", tmp_path / "sheet.csv")
    return tmp_path / "sheet.csv"


def edit(sheet, changes, added=()):
    """`changes` are by the record's place in RECORDS."""
    by_id = {f"id:{RECORDS[place].record_id}": cells for place, cells in changes.items()}
    rows = [row | by_id.get(row["id"], {}) for row in read_csv(sheet)]
    with open(sheet, "w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, list(rows[0]), delimiter=";")
        writer.writeheader()
        writer.writerows([*rows, *added])
    return sheet


def test_a_sheet_accepts_rejects_and_corrects(run, sheet):
    changes = {
        0: {"tag": "Sale"},
        1: {"verdict": "no", "price": "5"},
        2: {"verdict": "no"},
        3: {"verdict": "y"},
    }
    edit(sheet, changes)
    for _ in range(2):
        outcome = knowitall("review", run, "--load", sheet)
        assert "1 accepted, 1 rejected, 2 corrected" in outcome.out and "another verdict" not in outcome.err
    assert right_texts(run) == {
        "Desk lamp": ["name=Desk lamp", "price=$1,299.50", "tag=Sale"],
        "Floor lamp": ["name=Floor lamp", "price=$5"],
        "$5": [],
        "Ada Lovelace": TALK,
    }
    start = PAGES[0].text.index("$5")
    floor = read_corrections(Folder(str(run)))[1].verdicts[1]
    assert floor.right[1] == RecordValue("price", "5", "$", "$5", start, start + 2)
    shown = knowitall("show", run, "--class", "Product", "--format", "jsonl").rows
    assert [[own["value"] for own in row["attributes"]] for row in shown] == [
        ["Desk lamp", "1299.5", "Sale"],
        ["Floor lamp", "5"],
    ]


def test_an_untouched_row_undoes_no_later_correction(run, sheet):
    knowitall("review", run, "--match", "Ada", typed="c\nwho\nLovelace\ny\n")
    assert "it has no verdict" in knowitall("review", run, "--load", sheet).err
    assert right_texts(run)["Ada Lovelace"][-1] == "who=Lovelace"


def test_a_corrected_record_can_be_rejected_or_cleared_later(run, tmp_path):
    knowitall("review", run, "--match", "Ada", typed="c\nwho\nLovelace\ny\n")
    knowitall("review", run, "--verdict", "accepted", "--out", tmp_path / "again.csv")
    assert [(row["who"], row["verdict"]) for row in read_csv(tmp_path / "again.csv")] == [("Lovelace", "yes")]
    knowitall("review", run, "--load", edit(tmp_path / "again.csv", {3: {"verdict": "no"}}))
    assert right_texts(run) == {"Ada Lovelace": []}
    knowitall("review", run, "--clear", RECORDS[3].record_id[:8])
    assert right_texts(run) == {}


@pytest.mark.parametrize(
    ("place", "cells"),
    [
        (0, {"price": "1299.5", "tag": f"{FORMULA} | Sale"}),
        (0, {"price": "$1299.5"}),
        (1, {"price": "€80.00"}),
        (1, {"price": "?80"}),
        (3, {"at": "3:00 PM", "on": "01-May-24"}),
        (3, {"at": "15:00:00", "on": "5/1/2024"}),
        (3, {"on": "01.05.2024"}),
        (3, {"on": "1/5/2024"}),
    ],
)
def test_what_a_spreadsheet_rewrote_is_no_correction(run, sheet, place, cells):
    outcome = knowitall("review", run, "--load", edit(sheet, {place: {"verdict": "yes", **cells}}))
    assert "1 accepted, 0 rejected." in outcome.out


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"verdict": "yes", "name": "1.23E+11"}, "looks like a spreadsheet's rewriting"),
        ({"price": "cheap"}, "'cheap' is not on the page, and is no price"),
        ({"who": "Floor"}, "a Product has no who"),
        ({"verdict": "maybe"}, "is not a verdict"),
        ({"verdict": "yes", "id": "", "url": ""}, "it has no id"),
    ],
)
def test_a_faulty_row_loads_nothing(run, sheet, cells, message):
    edit(sheet, {3: {"verdict": "yes"}, 1: cells})
    error = knowitall("review", run, "--load", sheet, status=2).err
    assert message in error and "sheet.csv:4:" in error
    assert right_texts(run) == {}


def test_digits_that_a_spreadsheet_drops_from_a_text_are_no_correction_but_another_amount_is(tmp_path):
    texts = (("name", "0071", "0071"), ("tag", "2,500", "2,500"), ("price", "1000", "1,000"))
    values = tuple(Attribute(name, value, None, text, None, None, 0.9) for name, value, text in texts)
    run = correctable_run(tmp_path / "run", [replace(RECORDS[0], attributes=values)])
    knowitall("review", run, "--out", sheet := tmp_path / "sheet.csv")
    knowitall("review", run, "--load", edit(sheet, {0: {"name": "71", "tag": "2500", "price": "1"}}))
    assert right_texts(run) == {"0071": ["name=0071", "tag=2,500", "price=1"]}


def test_a_date_that_the_page_prints_is_a_correction_even_if_it_could_be_the_old_one(run, sheet):
    talk = replace(PAGES[1], text=PAGES[1].text + " Moved to 01/05/2024.")
    write_table(run / "documents.parquet", PageText, [PAGES[0], talk])
    knowitall("review", run, "--load", edit(sheet, {3: {"on": "01/05/2024"}}))
    assert right_texts(run)["Ada Lovelace"][-1] == "on=01/05/2024"


def test_text_that_is_no_value_of_its_type_is_kept_only_for_training(run, sheet):
    assert (
        "left out of the tables" in knowitall("review", run, "--load", edit(sheet, {3: {"at": "speaks"}})).err
    )
    assert "at=speaks" in right_texts(run)["Ada Lovelace"]
    (talk,) = knowitall("show", run, "--class", "Talk", "--format", "jsonl").rows
    assert [own["name"] for own in talk["attributes"]] == ["who", "on"]


def test_a_row_without_an_id_adds_a_record_once(run, sheet):
    edit(sheet, {}, [{"class": "product", "url": PAGES[0].url, "name": "shipping", "price": "$5"}])
    for _ in range(2):
        knowitall("review", run, "--load", sheet)
    assert right_texts(run) == {"Shipping": ["name=Shipping", "price=$5"]}
    (added,) = knowitall("show", run, "--match", "Shipping", "--format", "jsonl").rows
    knowitall("review", run, "--reject", added["record_id"])
    assert right_texts(run) == {}


def test_a_row_whose_record_is_gone_is_named_and_the_rest_loads(run, sheet):
    edit(sheet, {1: {"verdict": "yes", "id": "id:0123456789abcdef"}, 3: {"verdict": "yes"}})
    assert "no record with the id on: line 4" in knowitall("review", run, "--load", sheet).err
    assert right_texts(run) == {"Ada Lovelace": TALK}


def test_a_workbook_takes_corrections(run, tmp_path):
    knowitall("review", run, "--out", tmp_path / "sheet.xlsx")
    talk, desk, floor, _ = rows = read_workbook(tmp_path / "sheet.xlsx")
    assert desk["tag"] == f"{FORMULA} | Sale" and "Shipping" in floor["context"]
    talk |= {"verdict": True, "at": time(15), "on": date(2024, 5, 1)}
    floor |= {"price": 5}
    write_workbook(tmp_path / "sheet.xlsx", rows)
    knowitall("review", run, "--load", tmp_path / "sheet.xlsx")
    assert right_texts(run) == {"Ada Lovelace": TALK, "Floor lamp": ["name=Floor lamp", "price=$5"]}


def test_answers_and_corrections_at_the_prompt(run):
    typed = "n\nu\ny\n" + "c\n9\n3\n-\nc\nprice\ncheap\n€80\ny\n" + "c\nname\nlamp\nu\ns\n" + "n\n"
    outcome = knowitall("review", run, typed=typed)
    assert "1 accepted, 1 rejected, 1 corrected" in outcome.out and "is no price" in outcome.err
    assert "Product value standing alone" in outcome.out
    assert right_texts(run) == {"Ada Lovelace": TALK, "Desk lamp": ["name=Desk lamp", "price=€80"], "$5": []}


def test_a_correction_is_typed_as_a_line_in_a_real_terminal(run):
    pty = pytest.importorskip("pty")
    keyboard, terminal = pty.openpty()
    command = [sys.executable, "-m", "knowitall", "review", run, "--class", "Talk"]
    steps = ((b"q quit", b"c"), (b"its name", b"1\r"), (b"go back", b"Adx\x7fa\r"), (b"q quit", b"y"))
    with subprocess.Popen(command, stdin=terminal, stdout=subprocess.PIPE) as review:
        for awaited, keys in steps:
            prompt = b""
            while awaited not in prompt:
                prompt += (more := os.read(review.stdout.fileno(), 4096))
                assert more
            os.write(keyboard, keys)
        assert b"1 corrected" in review.communicate(timeout=120)[0]
    os.close(keyboard)
    os.close(terminal)
    assert right_texts(run)["Ada Lovelace"][-1] == "who=Ada"


def test_a_sample_has_no_lone_value_and_counts_a_corrected_record_as_wrong(run):
    outcome = knowitall("review", run, "--class", "Product", "--sample", "9", typed="y\nc\nprice\n$5\ny\n")
    assert outcome.out.splitlines()[-1].split() == ["0.7", "2", "2", "0.50", "0.50", "to", "0.50"]


def test_an_attribute_named_like_a_column_of_the_sheet_has_its_own():
    headings = attribute_headings({"Link": {"URL": {}, "url": {}, "name": {}}})
    assert headings == {"URL": "URL_", "url": "url__", "name": "name"}


@pytest.mark.parametrize(
    ("page", "text", "found"),
    [
        ("1,299.5 or 5.10 or 5.", "5", (19, 20)),
        ("Mr O’Brien\nJr", "o'brien jr", (3, 13)),
        ("lamps, Lamp, lamp", "lamp", (13, 17)),
        ("東京都港区", "港区", (3, 5)),
        ("clamp", "lamp", None),
    ],
)
def test_text_is_found_as_whole_words(page, text, found):
    assert find_text(page, text, ()) == found


@given(st.text(min_size=1).filter(str.strip))
def test_any_text_is_found_nearest_to_its_record(text):
    text = text.strip()
    page = f"{text}\n\n{text}"
    near = RecordValue("name", "", None, "", len(page), len(page))
    assert find_text(page, text, [near]) == (len(text) + 2, len(page))
