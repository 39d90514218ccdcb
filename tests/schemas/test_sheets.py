import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas.errors import InputError
from schemas.sheets import read_names, read_sheet

NAMES = [("Zürich",), ("Washington, D.C.",), ("St. John's",)]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Zürich\nWashington, D.C.\nSt. John's", "utf-8"),
        ("\r\n Zürich\xa0\r\n\r\nWashington,  D.C.\r\nSt. John's\r\nZürich\r\n", "utf-8-sig"),
        ("# From the atlas\rZürich\rWashington, D.C.\rSt. John's\r", "cp1252"),
        ('NAME,people\nZürich,1\n"Washington, D.C.",2\n,\nSt. John\'s,3\n', "utf-8"),
        ("sep=;\nid;Name\n1;Zürich\n2;Washington, D.C.\n3;St. John's\n", "cp1252"),
        ("Our offices\t\n\t\nname\tsince\nZürich\t1\nWashington, D.C.\t2\nSt. John's\t3\n", "utf-16"),
        ("Zürich;;\nWashington, D.C.;;\nSt. John's;;\n;;\n", "utf-8"),
    ],
)
def test_word_lists_as_people_save_them(tmp_path, text, encoding):
    (tmp_path / "list.csv").write_bytes(text.encode(encoding))
    assert read_names(tmp_path / "list.csv") == NAMES


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'a,b\n"c,d\ne,f\n', "list.csv:2: a cell begins with a quotation mark"),
        (b"a,b\nc\n", "list.csv:2: expected 2 names"),
        (b"PK\x03\x04\x00\x00", "not a text file"),
    ],
)
def test_faults_name_their_place(tmp_path, data, message):
    (tmp_path / "list.csv").write_bytes(data)
    with pytest.raises(InputError, match=message):
        read_names(tmp_path / "list.csv", columns=2)


cells = st.text('aé,;" ', min_size=1, max_size=6).map(lambda text: " ".join(f"x{text}".split()))


@given(st.lists(st.lists(cells, min_size=2, max_size=2), max_size=6), st.sampled_from(",;\t"))
def test_a_table_with_a_header_reads_back_as_written(tmp_path, rows, delimiter):
    rows, text = [["name", "note"], *rows], io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    (tmp_path / "table.csv").write_bytes(text.getvalue().encode())
    assert [row.cells for row in read_sheet(tmp_path / "table.csv")] == rows
