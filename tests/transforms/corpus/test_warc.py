"""WARC and WET archives, and Common Crawl's lists of them."""

import gzip
import random

import pyarrow as pa
import pytest

from schemas.corpus import ReadOptions
from schemas.errors import InputError
from tests.loopback_sites import Reply, serve  # noqa: F401
from transforms.corpus import common_crawl
from transforms.corpus.listing import list_corpus


def record(kind, url, body, **fields):
    head = {"WARC-Type": kind, "WARC-Target-URI": url, "Content-Length": len(body)}
    head |= {name.replace("_", "-"): value for name, value in fields.items()}
    lines = "".join(f"{name}: {value}\r\n" for name, value in head.items())
    return f"WARC/1.0\r\n{lines}\r\n".encode() + body + b"\r\n\r\n"


def response(url, body, status=200, headers="Content-Type: text/html"):
    return record("response", url, f"HTTP/1.1 {status} X\r\n{headers}\r\n\r\n".encode() + body)


def conversion(url, text, languages):
    return record(
        "conversion",
        url,
        text.encode(),
        Content_Type="text/plain",
        WARC_Identified_Content_Language=languages,
    )


TEXTS = [random.Random(number).randbytes(100).hex() for number in range(30)]
RECORDS = [response(f"http://a.test/{number}", text.encode()) for number, text in enumerate(TEXTS)]
ARCHIVE = b"".join(map(gzip.compress, RECORDS))


@pytest.mark.parametrize("name", ["a.warc", "a.warc.gz", "a.warc.zst"])
def test_responses(read, name):
    packed = gzip.compress(b"<p>Packed")
    chunks = b"%x\r\n%s\r\n0\r\n\r\n" % (len(packed), packed)
    records = [
        record("request", "http://a.test/", b"GET / HTTP/1.1\r\n\r\n"),
        response(
            "http://a.test/", "Łódź".encode("iso-8859-2"), 200, "Content-Type: text/html; charset=latin2"
        ),
        response("<http://a.test/2>", chunks, 200, "Content-Encoding: gzip\r\nTransfer-Encoding: chunked"),
        response("http://a.test/gone", b"Sorry", 404),
        response("http://a.test/logo", b"GIF89a", 200, "Content-Type: image/gif"),
        response("http://a.test/long", b"x" * 1001),
    ]
    got = read(name, b"".join(records), max_document_bytes=1000)
    assert (got.texts, got.pages[1].url) == (["Łódź", "Packed"], "http://a.test/2")
    assert got.reasons == ["HTTP status 404", "unsupported content type (image/gif)", "document too large"]


@pytest.mark.parametrize(
    ("name", "data"), [("a.warc", b"".join(RECORDS)), ("a.warc.gz", ARCHIVE)], ids=["", "gz"]
)
def test_wherever_the_cut_it_is_reported_and_no_page_is_partial(read_path, tmp_path, name, data):
    start = len(b"".join(RECORDS[:20] if name == "a.warc" else map(gzip.compress, RECORDS[:20])))
    for length in range(start + 1, start + 240):
        (tmp_path / name).write_bytes(data[:length])
        got = read_path(tmp_path)
        assert [page.html for page in got.pages] in (TEXTS[:20], TEXTS[:21]), length
        assert got.reasons in (["cut-off archive"], ["unreadable file"]), length


@pytest.mark.parametrize(("encoding", "codec"), [("br", "brotli"), ("ZSTD", "zstd"), ("x-gzip", "gzip")])
def test_packed_bodies(read, encoding, codec):
    def pack(data):
        return pa.compress(data, codec, asbytes=True)

    headers = f"Content-Type: text/html\r\nContent-Encoding: {encoding}"
    packed = pack(b"<p>In chunks")
    chunks = b"%x\r\n%s\r\n0\r\n\r\n" % (len(packed), packed)
    records = [
        response("http://a.test/1", pack("<p>Łódź".encode()), 200, headers),
        response("http://a.test/2", chunks, 200, f"{headers}\r\nTransfer-Encoding: chunked"),
        response("http://a.test/3", b"<p>Stored unpacked", 200, headers),
        response("http://a.test/4", pack(b"x" * 10**7), 200, headers),
        response("http://a.test/5", pack("".join(TEXTS).encode())[:2000], 200, headers),
    ]
    got = read("a.warc", b"".join(records), max_document_bytes=50_000)
    assert got.texts == ["Łódź", "In chunks", "Stored unpacked"]
    assert got.reasons == ["document too large", "undecodable page"]
    assert got.rejects[1].detail == f"it cannot be unpacked as {encoding.lower()}"


def test_an_archive_that_is_packed_though_its_name_does_not_say_so(read):
    assert read("a.warc", ARCHIVE).texts == TEXTS


HARMS = {
    "flipped": lambda data, at: data[:at] + bytes([data[at] ^ 0xFF]) + data[at + 1 :],
    "zeroed": lambda data, at: data[:at] + bytes(len(data) - at),
    "cut": lambda data, at: data[:at],
}


@pytest.mark.parametrize("harm", HARMS.values(), ids=HARMS)
@pytest.mark.parametrize("number", [0, 10, 28])
def test_a_damaged_member_costs_only_its_own_record(read_path, tmp_path, harm, number):
    members = list(map(gzip.compress, RECORDS))
    for at in range(12, len(members[number]) - 4, 5):
        harmed = [*members[:number], harm(members[number], at), *members[number + 1 :]]
        (tmp_path / "a.warc.gz").write_bytes(b"".join(harmed))
        got = read_path(tmp_path)
        assert [page.html for page in got.pages] == TEXTS[:number] + TEXTS[number + 1 :], at
        assert got.reasons == ["damaged archive"], at


def test_damage_in_a_record_of_many_blocks_is_reported_once_by_all_slices(read_path, tmp_path):
    large = gzip.compress(response("http://a.test/", random.Random(0).randbytes(10**6).hex().encode()))
    (tmp_path / "a.warc.gz").write_bytes(HARMS["flipped"](large, 500_000) + ARCHIVE + bytes(100))
    got = read_path(tmp_path, workers=3)
    assert (sorted(got.texts), got.reasons) == (sorted(TEXTS), ["damaged archive"])


@pytest.mark.parametrize("harmed", [bytes(300) + b"\n", RECORDS[10].replace(b"Length: ", b"Length: x")])
def test_a_plain_archive_is_read_on_after_damage(read, harmed):
    got = read("a.warc", b"".join([*RECORDS[:10], harmed, *RECORDS[11:]]))
    assert (got.texts, got.reasons) == (TEXTS[:10] + TEXTS[11:], ["damaged archive"])
    assert "follows record 10 " in got.rejects[0].detail


@pytest.mark.parametrize("name", ["a.warc", "a.warc.gz"])
def test_what_is_no_archive_is_one_reject(read_path, tmp_path, name):
    (tmp_path / name).write_bytes(b"<html>\nNot found\n" * 50)
    assert read_path(tmp_path).reasons == ["unreadable file"]


def test_slices_share_the_records(read):
    assert sorted(read("a.warc.gz", b"".join(RECORDS), workers=3).texts) == sorted(TEXTS)


@pytest.mark.parametrize("language", ["eng", "en", "en-GB"])
def test_the_language_filter_goes_by_the_main_label(read, language):
    wet = conversion("http://a.test/", "Café", "eng,fra") + conversion("http://b.test/", "Ville", "fra,eng")
    got = read("a.warc.wet.gz", wet, language=language)
    assert (got.texts, got.reasons) == (["Café"], ["other language"])
    label = b'fetchTimeMs: 1\r\nlanguages-cld2: {"languages":[{"code":"de","code-iso-639-3":"deu"}]}\r\n'
    got = read(
        "a.warc", RECORDS[0] + record("metadata", "http://a.test/0", label) + RECORDS[1], language=language
    )
    assert (got.texts, got.reasons) == ([TEXTS[1]], ["other language"])


@pytest.mark.parametrize("language", ["English", "en,fr", "zz"])
def test_a_wrong_language_code(language):
    with pytest.raises(InputError, match="--language"):
        ReadOptions(language=language)


@pytest.fixture
def bucket(serve, monkeypatch, tmp_path):  # noqa: F811
    site = serve()
    monkeypatch.setenv(common_crawl.ROOT_VARIABLE, site.url)
    monkeypatch.setattr(common_crawl, "BACKOFF_SECONDS", 0)
    (tmp_path / "warc.paths.gz").write_bytes(gzip.compress(b"crawl-data/a.warc.gz\r\n\r\n"))
    return site


def breaks_off(handler):
    handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(ARCHIVE), ARCHIVE[:3000]))


@pytest.mark.parametrize("rest", [Reply(ARCHIVE[3000:], 206), Reply(ARCHIVE)], ids=["range", "whole"])
def test_a_download_waits_for_a_busy_server_and_goes_on_after_a_break(bucket, read_path, tmp_path, rest):
    bucket.pages["/crawl-data/a.warc.gz"] = [Reply(status=503), breaks_off, rest]
    got = read_path(tmp_path / "warc.paths.gz")
    assert (got.texts, got.rejects) == (TEXTS, [])
    assert [request.headers.get("Range") for request in bucket.log] == [None, None, "bytes=3000-"]


@pytest.mark.parametrize(("status", "requests"), [(404, 1), (503, common_crawl.ATTEMPTS)])
def test_a_failed_download_is_rejected(bucket, read_path, tmp_path, status, requests):
    bucket.pages["/crawl-data/a.warc.gz"] = Reply(status=status)
    (reject,) = read_path(tmp_path / "warc.paths.gz").rejects
    assert f"HTTP status {status}" in reject.detail and len(bucket.log) == requests


def test_a_list_in_a_folder_starts_no_download(bucket, read_path, tmp_path):
    assert read_path(tmp_path).reasons == ["unsupported file type (.paths)"]
    assert bucket.log == []


def test_a_list_in_a_copy_of_the_bucket_names_that_copy(tmp_path, monkeypatch):
    monkeypatch.delenv(common_crawl.ROOT_VARIABLE, raising=False)
    (listed := tmp_path / "crawl-data" / "wet.paths").parent.mkdir()
    listed.write_text("crawl-data/a.warc.wet.gz\n")
    assert [file.path for file in list_corpus(str(listed))] == [f"{tmp_path}/crawl-data/a.warc.wet.gz"]


@pytest.mark.parametrize(
    ("text", "message"), [("a.warc.gz\na.warc.wat.gz", ":2: .*wet.paths"), ("\n", "empty")]
)
def test_a_wrong_list(tmp_path, text, message):
    (tmp_path / "wat.paths").write_text(text)
    with pytest.raises(InputError, match=message):
        list_corpus(str(tmp_path / "wat.paths"))
