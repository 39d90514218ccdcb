import csv
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

TEXTS = ['They saw Zürich, Bern; and "Oslo".', "She left Rome for good.\nThen she came back."]
ROWS = [["id", "Author", "Comment"], [7, "Ann Lee", TEXTS[0]], [9, "Bo Chan", TEXTS[1]]]


def delimited(rows, delimiter=",", **options):
    csv.writer(text := io.StringIO(), delimiter=delimiter, **options).writerows(rows)
    return text.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(stream := io.BytesIO())
    return stream.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", delimited(ROWS)),
        ("a.csv.gz", delimited(ROWS, quoting=csv.QUOTE_ALL).encode("utf-8-sig")),
        ("a.csv", ("sep=;\r\n" + delimited(ROWS, ";")).encode("cp1252")),
        ("a.csv", delimited([["Our survey"], [], *ROWS, [], ["", "", ""]], ";")),
        ("a.csv", delimited(ROWS[:2] + ROWS[::2], "|")),
        ("a.tsv", delimited(ROWS, "\t").encode("utf-16")),
        ("a.xlsx", workbook(Survey=[["Our survey"], [], *ROWS], Empty=[])),
    ],
    ids=["plain", "quoted", "sep", "title", "joined", "tsv", "xlsx"],
)
def test_the_one_text_column_needs_no_option(read, name, content):
    got = read(name, content)
    assert ([page.text for page in got.pages], got.rejects) == (TEXTS, [])
    assert [document.row_id for document in got.documents] == ["7", "9"]


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_several_text_columns_are_listed_and_one_can_be_named(read, name):
    rows = [["Question", "Answer"], TEXTS]
    content = delimited(rows) if name == "a.csv" else workbook(Sheet=rows)
    (reject,) = read(name, content).rejects
    assert reject.reason == "several text columns (Question, Answer)" and "--text-field" in reject.detail
    assert [page.text for page in read(name, content, text_field="answer").pages] == TEXTS[1:]
    assert "Question, Answer" in read(name, content, text_field="body").rejects[0].detail


def test_rows_are_numbered_as_a_spreadsheet_shows_them(read):
    got = read("a.xlsx", workbook(**{"Q 1": [["text", "n"], [], ["One."], [None, 1]], "Sums": [["n"], [1]]}))
    assert [page.url.partition("#")[2] for page in got.pages] == ["sheet=Q%201&row=3", "sheet=Q%201&row=4"]
    assert got.documents[1].reason == "empty document"
    assert got.rejects[0].source.endswith("a.xlsx sheet Sums")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'text\n"Jaws" is a film, they say.\nOslo, Bern and Rome are big.\n'),
        ("a.csv", 'id,body\n1,"Jaws" is a film, they say.\n2,Oslo, Bern and Rome are big.\n'),
        ("a.tsv", '1\t"Jaws" is a film, they say.\n2\tOslo, Bern and Rome are big.\n'),
    ],
)
def test_tables_that_were_typed_without_quotes_or_headings(read, name, content):
    texts = [" ".join(page.text.split()) for page in read(name, content).pages]
    assert texts == ['"Jaws" is a film, they say.', "Oslo, Bern and Rome are big."]


def test_a_quote_that_is_never_closed_takes_in_no_other_row(read):
    assert read("a.csv", 'id,text\n1,"One\n2,Two\n3,"Three"\n').texts == ['"One', "Two", "Three"]


def test_a_row_that_is_too_wide_or_too_long_is_rejected_alone(read):
    got = read("a.csv", f"text,id\nOne, two,1\n{'x' * 10**6},2\nThree,3\n", max_document_bytes=1000)
    assert (got.texts, got.reasons) == (["Three"], ["bad row", "document too large"])


def test_a_column_of_markup_is_read_as_markup(read):
    assert read("a.csv", "page\n<p>They like films such as <i>Jaws</i>.</p>").texts[0].endswith("[Jaws].")


def test_an_accent_after_much_ascii(read):
    content = "text\n" + "Plain words.\n" * 30_000 + "Zürich\n"
    assert read("a.csv", content.encode("cp1252")).pages[-1].text == "Zürich"


@given(st.lists(st.text('aé ,;\t"\n', max_size=9).map("x{}x".format), min_size=3), st.sampled_from(",;\t"))
def test_any_cells_read_back_as_written_however_many_workers_share_them(read, texts, delimiter):
    content = delimited(
        [["id", "text", "a long heading" * 20], *([n, t, 1] for n, t in enumerate(texts))], delimiter
    )
    got = read("a.csv", content, workers=2)
    assert sorted((int(page.row_id), page.text) for page in got.pages) == list(enumerate(texts))


@pytest.mark.parametrize("header", ["key,kind,body", "id,kind,Please say what you saw there."])
def test_the_header_is_told_from_the_rows(read, header):
    got = read("a.csv", f"{header}\n1,text,They saw a lot of Oslo.\n")
    assert (got.texts, got.rejects) == (["They saw a lot of Oslo."], [])
