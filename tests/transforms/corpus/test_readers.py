import io
import json
import random

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from schemas.corpus import CorpusFile, ReadOptions
from transforms.corpus.formats import FileSlice, read_slice, zstd

ROWS = [
    {"url": "https://www.a.example/1", "title": "Zürich", "text": "Cities such as Zürich."},
    {"url": "https://b.example/2", "html": "<title>Films</title><p>Films like <i>Jaws</i>."},
]
TEXTS = ["Cities such as Zürich.", "Films like [Jaws]."]
ENDINGS = ["", ".gz", ".zst", ".bz2", ".xz"]


def lines(rows, **options):
    return "".join(json.dumps(row, **options) + "\n" for row in rows)


def parquet(rows, **options):
    stream = io.BytesIO()
    pq.write_table(pa.Table.from_struct_array(pa.array(rows)), stream, **options)
    return stream.getvalue()


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize(("name", "write"), [("a.jsonl", lines), ("A.NDJSON", lines), ("a.parquet", parquet)])
def test_rows_in_every_compression(read, name, write, ending):
    got = read(name + ending, write(ROWS))
    assert (got.texts, got.rejects) == (TEXTS, [])
    assert [(d.title, d.site) for d in got.documents] == [("Zürich", "a.example"), ("Films", "b.example")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        lines(ROWS, ensure_ascii=False).replace("\n", "\r\n\r\n"),
        lines(ROWS, ensure_ascii=False).replace("\n", "\r"),
        lines(ROWS).rstrip() + "\x1a",
        lines(ROWS, indent=2),
        lines({key.upper(): value for key, value in row.items()} for row in ROWS),
        lines({**row, "score": float("nan")} for row in ROWS),
        json.dumps(ROWS, ensure_ascii=False),
        json.dumps(ROWS, indent=1),
    ],
    ids=["crlf", "cr", "ctrl-z", "indented", "upper", "nan", "array", "indented-array"],
)
def test_json_as_programs_write_it(read, text, encoding):
    got = read("a.json", text.encode(encoding))
    assert (got.texts, got.rejects) == (TEXTS, [])


@pytest.mark.parametrize(("name", "write"), [("a.jsonl", lines), ("a.parquet", parquet)])
def test_fields_can_be_named_and_nested(read, name, write):
    rows = [{"body": ["One.", "Two."], "meta": {"link": "https://a.example/", "shop": "A"}}]
    got = read(name, write(rows), text_field="body", url_field="meta.link", site_field="meta.shop")
    assert (got.texts, got.pages[0].url, got.pages[0].site) == (["One.\nTwo."], "https://a.example/", "A")
    (reject,) = read(name, write(rows)).rejects
    assert reject.reason == "no text field"
    assert "--text-field" in reject.detail and "body, meta" in reject.detail


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", lines([{"text": "A"}, {"text": "B"}])),
        ("a.json", '[{"text": "A"}, {"text": "B"}]'),
        ("a.jsonl", '{"text": "A"}{"text": "B"}\n'),
        ("a.parquet", parquet([{"text": b"A"}, {"text": b"B"}])),
    ],
    ids=["lines", "array", "run-together", "parquet"],
)
def test_rows_without_an_address_each_get_their_own(read, tmp_path, name, content):
    got = read(name, content)
    assert got.texts == ["A", "B"]
    assert len({page.url for page in got.pages}) == 2
    assert all(page.url.startswith((tmp_path / name).as_uri() + "#") for page in got.pages)


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ('{"text": "cut', "bad JSON line"),
        ("{", "bad JSON line"),
        ("Plain words", "bad JSON line"),
        ("7", "bad JSON line"),
        pytest.param("[" * 100_000, "document too large", id="endless"),
        pytest.param("[" * 5_000, "bad JSON line", id="deep"),
        ('{"text": null}', "no text field"),
        ('{"text": 7}', "no text field"),
        pytest.param('{"text": "' + "é" * 501 + '"}', "document too large", id="large"),
    ],
)
@pytest.mark.parametrize("place", [0, 1, 2])
def test_a_bad_line_is_rejected_by_number_and_the_rest_is_read(read, line, reason, place):
    rows = lines(ROWS).splitlines()
    rows.insert(place, line)
    got = read("a.jsonl", "\n".join(rows), max_document_bytes=1000)
    assert (got.texts, got.reasons) == (TEXTS, [reason])
    assert got.rejects[0].source.endswith(f"a.jsonl:{place + 1}")


def test_half_a_surrogate_pair_is_replaced(read):
    assert read("a.jsonl", '{"text": "Smile \\ud83d"}').texts == ["Smile \ufffd"]


@pytest.mark.parametrize("ending", ENDINGS[1:])
def test_a_cut_off_archive_is_reported_and_what_precedes_the_cut_is_kept(read, ending):
    rng = random.Random(1)
    texts = [rng.randbytes(500).hex() for _ in range(1200)]
    got = read("a.jsonl" + ending, lines({"text": text} for text in texts), keep=0.9)
    assert got.reasons == ["cut-off archive"]
    assert 800 < len(got.pages) < 1200 and got.texts == texts[: len(got.pages)]


@pytest.mark.parametrize(
    "name", ["a.jsonl-00000-of-00004.zst", "a.jsonl.zst-00000-of-00004", "a.0-of-4.json.zst"]
)
def test_parts_that_are_numbered(read_path, tmp_path, name):
    (tmp_path / name).write_bytes(zstd.compress(lines(ROWS).encode()))
    assert read_path(tmp_path).texts == TEXTS


def test_archives_that_were_concatenated(read_path, tmp_path):
    (tmp_path / "a.jsonl.zst").write_bytes(b"".join(zstd.compress(lines([row]).encode()) for row in ROWS))
    assert read_path(tmp_path).texts == TEXTS


@pytest.mark.parametrize(
    "name",
    [
        "a.parquet",
        "a.warc",
        "a.pdf",
        "a.docx",
        "a.xlsx",
        "a.zip",
        "a.tar",
        *(f"a.txt{ending}" for ending in ENDINGS[1:]),
    ],
)
def test_a_file_that_is_not_what_its_name_says(read_path, tmp_path, name):
    (tmp_path / name).write_text("<html>The download failed. Please try again later.</html>")
    got = read_path(tmp_path)
    assert (got.pages, got.reasons) == ([], ["unreadable file"])


@pytest.mark.parametrize("name", ["a.jsonl", "a.jsonl.gz", "a.parquet"])
@settings(max_examples=15)
@given(sizes=st.lists(st.integers(1, 90), min_size=12, max_size=30), workers=st.integers(2, 4))
def test_slices_give_each_row_once_under_the_same_address(read, name, sizes, workers):
    rows = [{"text": f"{number} " + "é" * size} for number, size in enumerate(sizes)]
    content = parquet(rows, row_group_size=5) if "parquet" in name else lines(rows, ensure_ascii=False)
    whole, sliced = read(name, content), read(name, content, workers=workers)
    assert len(whole.pages) == len(rows) and sliced.rejects == []
    assert sorted(sliced.pages, key=repr) == sorted(whole.pages, key=repr)


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.jsonl.gz", lines(ROWS * 2000)), ("a.parquet", parquet(ROWS * 20))],
    ids=["jsonl", "parquet"],
)
def test_damage_is_reported_once_however_the_file_is_sliced(read, name, content):
    assert len(read(name, content, keep=0.9, workers=3).rejects) == 1


def test_one_large_row_group_is_shared(tmp_path):
    size = (tmp_path / "a.parquet").write_bytes(parquet([{"text": f"Row {n}"} for n in range(1, 1001)]))
    file = CorpusFile(str(tmp_path / "a.parquet"), size)
    first, second = (list(read_slice(FileSlice(file, part, 2), ReadOptions())) for part in (0, 1))
    assert 400 < len(first) < 600 and len({*first, *second}) == len(first + second) == 1000
    assert all(page.url.endswith(page.text.replace("Row ", "#row=")) for page in first + second)


def test_a_damaged_row_group_spares_the_others(read):
    data = parquet([{"text": f"Row {n}"} for n in range(30)], row_group_size=10)
    start = pq.read_metadata(io.BytesIO(data)).row_group(1).column(0).dictionary_page_offset
    got = read("a.parquet", data[:start] + b"\xff" * 20 + data[start + 20 :])
    assert (len(got.pages), got.reasons) == (20, ["unreadable rows"])
    assert got.rejects[0].source.endswith("rows 11 to 20")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "“Zürich”\r\n"),
        ("a.md", "# “Zürich”"),
        ("a.HTM", "<p>“Zürich”"),
        ("a.html", '<meta charset="iso-8859-1"><p>“Zürich”'),
    ],
)
def test_single_documents_in_the_usual_encodings(read, name, text, encoding):
    assert read(name, text.encode(encoding)).texts == ["“Zürich”"]


def test_a_saved_page_in_the_encoding_that_it_names(read):
    assert read("a.html", '<meta charset="koi8-r"><p>Москва'.encode("koi8-r")).texts == ["Москва"]


def test_markdown_keeps_its_italics_and_lists(read):
    got = read("a.md", "Films like *Jaws* and\n[Alien](a.html).\n\n- Oslo\n- Rome\n- Bern\n")
    assert got.texts == ["Films like [Jaws] and Alien.\nOslo\nRome\nBern"]
    assert got.documents[0].lists == (("Oslo", "Rome", "Bern"),)


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.txt", random.Random(1).randbytes(900), "undecodable page"),
        ("a.html", "<p>No byte-order mark".encode("utf-16-le"), "undecodable page"),
        ("a.txt.gz", "x" * 10**6, "document too large"),
        ("a.txt", "", "empty file"),
        ("a.PNG", "x", "unsupported file type (.png)"),
        ("a.iso.gz", "x", "unsupported file type (.iso)"),
        ("LICENSE", "x", "unsupported file type (no extension)"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_files_that_are_skipped(read, name, content, reason):
    got = read(name, content, max_document_bytes=1000)
    assert (got.pages, got.reasons) == ([], [reason])


@given(
    name=st.sampled_from(
        ["a.jsonl", "a.txt", "a.html", "a.md", "a.warc", "a.xml", "a.eml", "a.mbox", "a.csv", "a.zip"]
    ),
    data=st.binary(min_size=1, max_size=200),
)
def test_any_bytes_give_pages_or_rejects_that_can_be_stored(read, name, data):
    got = read(name, data)
    items = [*got.documents, *got.rejects]
    assert items
    for item in items:
        for name in item.__slots__:
            str(getattr(item, name)).encode()


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("layout", ["columns", "index", "split", "table", "records", "lists", "wrapped"])
def test_json_by_columns_gives_a_document_for_each_row(read, layout, indent):
    frame = pd.DataFrame({"url": ["https://a.example/", "https://b.example/"], "text": ["One.", "Two."]})
    other = {"lists": frame.to_dict("list"), "wrapped": {"count": 2, "posts": frame.to_dict("records")}}
    text = (
        json.dumps(other[layout], indent=indent)
        if layout in other
        else frame.to_json(orient=layout, indent=indent)
    )
    got = read("a.json", text)
    assert (got.texts, [page.url for page in got.pages]) == (list(frame.text), list(frame.url))
    if layout in ("columns", "index", "split"):
        assert [page.row_id for page in got.pages] == ["0", "1"]


def test_lists_of_text_are_paragraphs_only_within_a_row(read):
    assert read("a.json", '{"text": ["One.", "Two."]}').texts == ["One.", "Two."]
    assert read("a.json", '{"url": "a", "text": ["One.", "Two."]}').texts == ["One.\nTwo."]
    assert read("a.jsonl", '{"text": ["One.", "Two."], "tags": [1, 2]}\n' * 2).texts == ["One.\nTwo."] * 2
    assert read("a.jsonl", '{"text": ["One.", "Two."], "id": [1, 2]}\n' * 2).texts == ["One.", "Two."] * 2


@pytest.mark.parametrize(
    ("text", "detail"),
    [
        ('{"url": ["a"], "text": ["One.", "Two."]}', "columns differ in length: 'url' has 1"),
        ('{"url": "a", "text": {"en": "One."}}', "in place of text it holds {'en'"),
    ],
)
def test_json_that_makes_no_rows_says_why(read, text, detail):
    (reject,) = read("a.json", text).rejects
    assert detail in reject.detail


@pytest.mark.parametrize("name", ["a.txt", "a.html"])
@pytest.mark.parametrize(
    ("data", "text"),
    [
        (b"S\xc3\xa3o Paulo \x92 is big.", "São Paulo \ufffd is big."),
        ("São Paulo is “big”".encode()[:-1], "São Paulo is “big\ufffd"),
        ("Директор завода".encode("cp1251"), "Директор завода"),
        ("東京や大阪などの都市".encode("shift_jis"), "東京や大阪などの都市"),
    ],
    ids=["stray", "cut", "cp1251", "sjis"],
)
def test_documents_with_a_bad_byte_or_with_no_label(read, name, data, text):
    assert read(name, data).texts == [text]
