import csv
import io

import openpyxl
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


def seeds(tmp_path, text, columns=1, encoding="utf-8"):
    (tmp_path / "list.csv").write_bytes(text.encode(encoding))
    found = read_names(tmp_path / "list.csv", columns, ["city", "country"][:columns])
    return [" ".join(names) for names in found]


@pytest.mark.parametrize(
    "text",
    [
        "id,City name,Country\n1,Mexico City,Mexico\n2,Oslo,Norway\n",
        "Country name;city_name\nMexico;Mexico City\nNorway;Oslo\n",
        "id,Name\n1,Mexico City\n2,Oslo\nTotal,2\n",
        "City,People\nMexico City,9\nOslo,1\nTotal,10\n",
        ",City\n0,Mexico City\n1,Oslo\n",
        "1,Mexico City\n2,Oslo\n",
        "Mexico City\nOslo\n",
        "Cities\nMexico City\nOslo\nTotal: 2\n",
        "List of cities:\n\nMexico City\nOslo\n",
        "Our cities\nMexico City\nOslo\n",
        "City,Country\nMexico City,Mexico\nOslo,Norway\nTotal,\n",
    ],
)
def test_headings_ids_and_totals_are_no_names(tmp_path, text):
    assert seeds(tmp_path, text) == ["Mexico City", "Oslo"]


def test_a_relation_s_columns_are_found_by_their_headings(tmp_path):
    assert seeds(tmp_path, "id,Countries,City name\n1,Norway,Oslo\n", columns=2) == ["Oslo Norway"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "there is no name in it"),
        ("Cities\n", "there is no name in it"),
        ("id,Place,Region\n1,Oslo,East\n", "which column .* id, Place, Region. Head it 'name'"),
        ("id,Country,People\n1,Norway,5\n", "which column"),
        ("Place,Region\nOslo,East\n", "which column"),
        ("Oslo\nBern\nTotal\n", "list.csv:3: 'Total' may sum up"),
    ],
)
def test_a_list_that_leaves_doubt_gets_a_question(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        seeds(tmp_path, text)


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        (["Москва", "Казань"], "cp1251"),
        (["東京", "大阪", "京都"], "shift_jis"),
        (["Málaga", "Bogotá"], "cp1252"),
    ],
)
def test_names_in_an_encoding_that_nothing_states(tmp_path, names, encoding):
    assert seeds(tmp_path, "\n".join(names), encoding=encoding) == names


def test_a_workbook_is_a_list_too(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Our offices"], [], ["id", "Name"], *([n, name] for n, (name,) in enumerate(NAMES))):
        book.active.append(row)
    book.save(tmp_path / "list.xlsx")
    assert read_names(tmp_path / "list.xlsx") == NAMES


def test_commas_and_quotes_in_cells_do_not_outweigh_an_even_table(tmp_path):
    text = 'class;price;tag;said\nLamp;1299.5;"=F(""x"",""y"")";a=\'b\' $1,299.50\nLamp;;;c=\'d\' $1,299.50\n'
    (tmp_path / "table.csv").write_text(text)
    assert [len(row.cells) for row in read_sheet(tmp_path / "table.csv")] == [4, 4, 4]
