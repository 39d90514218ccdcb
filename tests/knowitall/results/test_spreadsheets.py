import csv
import io
from datetime import date, datetime, time
from decimal import Decimal

import openpyxl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from knowitall import InputError
from knowitall.results import spreadsheets
from knowitall.results.spreadsheets import Sheet, save_sheet, save_workbook, write_csv

AWKWARD = st.text("=+-@;,\"' \t\n\ra1", max_size=8)


def as_csv(*values):
    stream, names = io.StringIO(), [f"c{number}" for number in range(len(values))]
    write_csv(stream, ["id", *names], [{"id": "a", **dict(zip(names, values, strict=True))}] * 2)
    return stream.getvalue()


@pytest.mark.parametrize("separator", ",;\t")
@given(st.lists(AWKWARD, min_size=1, max_size=3))
@example(["Oak bench;=1+1;more"])
@example(['a;"=1+1', "b; @SUM(1)"])
def test_no_cell_is_a_formula_whatever_the_separator(separator, values):
    for row in csv.reader(io.StringIO(as_csv(*values)), delimiter=separator):
        for cell in row:
            assert not cell.strip().startswith(tuple("=+-@")) or cell[1:].isdigit()


@given(st.lists(AWKWARD, min_size=1, max_size=3))
def test_csv_changes_only_apostrophes_and_control_characters(values):
    def plain(text):
        return text.translate(str.maketrans("\t\n\r", "   ", "'"))

    _, row, _ = csv.reader(io.StringIO(as_csv(*values)))
    assert list(map(plain, row[1:])) == list(map(plain, values))


def test_csv_cells():
    line = as_csv("Oak bench;=1+1;more", "a; b", "-5.5", -1e-7, Decimal("100.00"), True, None, ["x", None])
    assert line.splitlines()[1] == """a,"Oak bench;'=1+1;more","a; b",-5.5,-1e-07,100,true,,x | """


def read_back(tmp_path, values):
    save_sheet(tmp_path / "a.XLSX", Sheet("One", ["=a"], [{"=a": value} for value in values]))
    with open(tmp_path / "a.XLSX", "rb") as stream:
        heading, *cells = (row[0] for row in openpyxl.load_workbook(stream)["One"])
    assert (heading.value, heading.data_type) == ("=a", "s")
    return cells


def test_text_in_xlsx_is_exact_and_is_text(tmp_path):
    texts = [
        "=1+1",
        "{=A1}",
        "a;=1",
        "007",
        "1e5",
        "MARCH1",
        "#N/A",
        "https://example.org",
        "<r>&</r>",
        " é 🧭",
    ]
    assert [(c.value, c.data_type, c.number_format, c.hyperlink) for c in read_back(tmp_path, texts)] == [
        (text, "s", "@", None) for text in texts
    ]


def test_other_values_keep_their_types_where_excel_can_hold_them(tmp_path):
    pairs = [
        (0.25, 0.25),
        (Decimal("1299.50"), 1299.5),
        (False, False),
        (date(2024, 5, 1), datetime(2024, 5, 1)),
        (time(15), time(15)),
        (None, None),
        (date(1815, 12, 10), "1815-12-10"),
        (12345678901234567, "12345678901234567"),
        (float("inf"), "inf"),
    ]
    given, expected = zip(*pairs, strict=True)
    assert tuple(cell.value for cell in read_back(tmp_path, given)) == expected


def test_a_cell_past_excels_limit_is_cut_with_a_remark(tmp_path, capsys):
    assert read_back(tmp_path, ["🧭" * 20_000])[0].value == "🧭" * 16_383 + "…"
    assert "1 cell had to be cut" in capsys.readouterr().err


def test_rows_past_excels_limit_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(spreadsheets, "MAX_SHEET_ROWS", 2)
    with pytest.raises(InputError, match="at most 2 rows"):
        read_back(tmp_path, "abc")
    assert not list(tmp_path.iterdir())


def test_titles_and_choices(tmp_path):
    titles = ["a/b", "A_b", "History", "x" * 40, "x" * 41]
    save_workbook(
        tmp_path / "a.xlsx", [Sheet(title, ["a", "b"], [{}], {"b": ["yes", "no"]}) for title in titles]
    )
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    assert book.sheetnames == ["a_b", "A_b 2", "History 3", "x" * 31, "x" * 29 + " 5"]
    (offer,) = book["a_b"].data_validations.dataValidation
    assert (str(offer.sqref), offer.formula1) == ("B2", '"yes,no"')
