import gzip
import io
import random
import tarfile
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from transforms.corpus import archives

FILES = {
    "notes/Zürich.txt": b"One.",
    "../b.csv": b"text\nTwo.\n",
    "c.jsonl.gz": gzip.compress(b'{"text": "Three."}\n'),
    "d.eml": b"Subject: Hello\n\nFour.",
    "e.png": random.Random(1).randbytes(3000),
    "__MACOSX/._b.csv": b"\0\5",
}


def zipped(files):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return stream.getvalue()


def tarred(files, mode="w"):
    with tarfile.open(fileobj=(stream := io.BytesIO()), mode=mode) as archive:
        for name, data in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return stream.getvalue()


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.zip", zipped(FILES)),
        ("a.tar", tarred(FILES)),
        ("a.tar.xz", tarred(FILES)),
        ("a.tgz", tarred(FILES, "w:gz")),
    ],
    ids=["zip", "tar", "xz", "tgz"],
)
def test_members_are_read_as_if_they_lay_in_a_folder(read, tmp_path, name, content, workers):
    got = read(name, content, workers=workers)
    assert sorted(got.texts) == ["Four.", "One.", "Three.", "Two."]
    assert sorted(got.reasons) == ["macOS metadata", "unsupported file type (.png)"]
    urls = {page.url.removeprefix((tmp_path / name).as_uri()) for page in got.pages}
    assert {"/notes/Z%C3%BCrich.txt", "/b.csv#row=2"} < urls


def test_members_whose_readers_seek_or_look_ahead(read):
    record = b"WARC/1.0\r\nWARC-Type: conversion\r\nWARC-Target-URI: http://a.test/\r\n"
    record += b"Content-Type: text/plain\r\nContent-Length: 4\r\n\r\nOne.\r\n\r\n"
    pq.write_table(pa.table({"text": ["Two."]}), table := io.BytesIO())
    members = {
        "a.warc": record,
        "b.warc": gzip.compress(record),
        "c.warc.gz": gzip.compress(record),
        "d.parquet": table.getvalue(),
        "e.json": b'[{"text": "Three."}]',
        "f.mbox": b"From a Mon Jan  1 00:00:00 2024\nSubject: Hello\n\nFour.",
    }
    got = read("a.zip", zipped(members))
    assert (sorted(got.texts), got.reasons) == (["Four.", "One.", "One.", "One.", "Three.", "Two."], [])


def test_nesting_has_a_limit(read):
    inner = zipped({"3.txt": b"Three.", "4.zip": zipped({"4.txt": b"Four."})})
    got = read("a.zip", zipped({"2.tar": tarred({"3.zip": inner})}))
    assert (got.texts, got.reasons) == (["Three."], ["archive nested too deeply"])


@pytest.mark.parametrize(
    "bomb",
    [
        {"b.jsonl": bytes(2**22)},
        {"b.jsonl.gz": gzip.compress(bytes(2**22))},
        {"b.zip": zipped({"c.jsonl": bytes(2**22)})},
    ],
    ids=["plain", "compressed", "nested"],
)
def test_unpacked_size_has_a_limit(read, monkeypatch, bomb):
    monkeypatch.setattr(archives, "LEAST_ROOM", 2**20)
    got = read("a.zip", zipped({"a.txt": b"One.", **bomb}))
    assert (got.texts, got.reasons) == (["One."], ["archive too large"])


@pytest.mark.parametrize("length", [1024, 1200, 1538])
def test_a_cut_off_tar_keeps_what_precedes_the_cut(read, length):
    got = read("a.tar", tarred({"a.txt": b"One.", "b.txt": b"Two."})[:length])
    assert got.texts == ["One."] and {"cut-off archive", "unreadable file"} >= set(got.reasons) != set()


def test_a_damaged_or_encrypted_member_spares_the_others(read):
    data = bytearray(zipped({"a.txt": b"One." * 9, "b.txt": b"Two.", "c.txt": b"Three."}))
    data[36] ^= 0xFF
    data[data.rindex(b"PK\1\2") + 8] |= 1
    got = read("a.zip", bytes(data))
    assert (got.texts, got.reasons) == (["Two."], ["unreadable file", "encrypted document"])
