"""The reader of WARC and WET archives."""

import gzip
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Any, cast

import pyarrow as pa
from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecord, ArcWarcRecordLoader
from warcio.statusandheaders import StatusAndHeadersParserException

from schemas.corpus import Page, ReadOptions, Reject, language_code
from transforms.corpus.gzip_members import MAGIC, Damaged, open_members
from transforms.corpus.payloads import STAGE, UNDECODABLE, page_from_payload
from transforms.corpus.readers import FileSlice

# The address that a fetched page was asked for by, where that is not the one it came from.
REQUESTED_URI = "Knowitall-Requested-URI"

_WITH_CONTENT = ("response", "resource", "conversion")
_FIRST_LANGUAGE = re.compile(rb'^languages-cld2:.*?"code-iso-639-3": ?"(\w+)"', re.MULTILINE)
_METADATA_BYTES = _LINE_BYTES = 2**16
# Content-Encoding's names for what warcio does not unpack, and Arrow's.
_CODECS = {"br": "brotli", "zstd": "zstd", "x-gzip": "gzip"}
# An AttributeError is warcio's answer to a missing header.
_BROKEN = (Damaged, ArchiveLoadFailed, StatusAndHeadersParserException, AttributeError)


@dataclass
class _Capture:
    url: str
    served_from: str
    status: str
    content_type: str
    content_encoding: str
    data: bytes
    language: str
    """The first that the archive names, which is the page's main one."""


def read_warc(stream: IO[bytes], piece: FileSlice, options: ReadOptions) -> Iterator[Page | Reject]:
    # Common Crawl gives a response's language in the record after it, so each is held back until the next.
    held: _Capture | None = None
    number = 0
    try:
        for item in _captures(stream, piece, options):
            if isinstance(item, _Capture):
                if held:
                    yield _page(held, options)
                number += 1
                held = item if piece.takes(number) else None
            elif isinstance(item, Reject):
                if piece.part == 0:  # Every slice meets the same damage.
                    yield item
            elif held and held.url == item[0]:
                held.language = item[1]
    except Exception:
        if held:
            yield _page(held, options)
        raise
    if held:
        yield _page(held, options)


def _captures(
    stream: IO[bytes], piece: FileSlice, options: ReadOptions
) -> Iterator[_Capture | tuple[str, str] | Reject]:
    """Whole records with content, and the address and language from each metadata record that has them.

    Damage costs the records that it touches, and gives a Reject.
    """
    stream, loader = _unpacked(stream), ArcWarcRecordLoader(verify_http=False, arc2warc=False)
    records, damage = 0, ""
    while True:
        try:
            if not (line := stream.readline(_LINE_BYTES)):
                break
            if not line.strip():
                continue
            if not line.startswith(b"WARC/"):
                raise Damaged("a record does not begin with WARC/")
            record = loader.parse_record_stream(stream, line, "warc")
            item = _read_record(record, piece, options)
            _finish(record, stream)
        except _BROKEN as error:
            damage = damage or ascii(str(error))[1:-1][:200]
            continue
        if damage:
            detail = f"what follows record {records:,} was skipped, up to the next whole one: {damage}"
            yield Reject(piece.file.path, STAGE, "damaged archive", detail)
        records, damage = records + 1, ""
        if item:
            yield item
    if damage:
        raise OSError(f"not a whole WARC file: {damage}")


def _unpacked(stream: Any) -> Any:
    """Each record is usually a gzip member of its own, whatever the file is called."""
    if isinstance(stream, gzip.GzipFile):
        return open_members(cast(IO[bytes], stream.fileobj))
    if hasattr(stream, "peek"):
        head = stream.peek(len(MAGIC))
    else:  # A member of a ZIP or tar archive, which can seek.
        head = stream.read(len(MAGIC))
        stream.seek(0)
    return open_members(stream) if head.startswith(MAGIC) else stream


def _finish(record: ArcWarcRecord, stream: IO[bytes]) -> None:
    if not (record.rec_headers.get_header("Content-Length") or "").isdecimal():
        raise Damaged("a record has no length")
    while record.raw_stream.read(2**20):
        pass
    if record.raw_stream.limit:
        raise EOFError("the last record is incomplete")
    # Some crawlers state a length that is a few bytes short.
    if stream.readline(_LINE_BYTES).strip() and stream.readline(_LINE_BYTES).strip():
        raise Damaged("a record does not end where it says")


def _read_record(
    record: ArcWarcRecord, piece: FileSlice, options: ReadOptions
) -> _Capture | tuple[str, str] | None:
    header, http = record.rec_headers.get_header, record.http_headers
    target = header("WARC-Target-URI") or piece.url
    url = header(REQUESTED_URI) or target
    if record.rec_type == "metadata" and options.language:
        named = _FIRST_LANGUAGE.search(record.raw_stream.read(_METADATA_BYTES))
        return (url, named[1].decode()) if named else None
    if record.rec_type not in _WITH_CONTENT:
        return None
    content_type = (http or record.rec_headers).get_header("Content-Type") or ""
    if record.rec_type == "conversion" and "charset" not in content_type:
        content_type += "; charset=utf-8"
    encoding = ((http and http.get_header("Content-Encoding")) or "").strip().lower()
    data = _body(record, encoding, options.max_document_bytes + 1)
    language = (header("WARC-Identified-Content-Language") or "").partition(",")[0].strip()
    status = http.get_statuscode() if http else "200"
    return _Capture(url, target, status, content_type, encoding, data, language)


def _body(record: ArcWarcRecord, encoding: str, most: int) -> bytes:
    if encoding in _CODECS:
        record.http_headers.remove_header("Content-Encoding")
    data: bytes = record.content_stream().read(most)
    if encoding in _CODECS and len(data) < most:
        with suppress(OSError):  # Some archivers store the unpacked body under the old header.
            data = pa.CompressedInputStream(pa.BufferReader(data), _CODECS[encoding]).read(most) or data
    return data


def _page(capture: _Capture, options: ReadOptions) -> Page | Reject:
    if not capture.status.startswith("2"):
        return Reject(capture.url, STAGE, f"HTTP status {capture.status[:3]}")
    if options.language and capture.language and capture.language != language_code(options.language):
        return Reject(capture.url, STAGE, "other language", capture.language)
    page = page_from_payload(capture.url, capture.data, capture.content_type, options, capture.served_from)
    if isinstance(page, Reject) and page.reason == UNDECODABLE:
        packing = capture.content_encoding[:40]
        detail = f"it cannot be unpacked as {packing}" if packing else "the archived bytes are not text"
        return Reject(capture.url, STAGE, UNDECODABLE, detail)
    return page
