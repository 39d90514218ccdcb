"""The reader of WARC and WET archives."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any

from warcio.archiveiterator import ArchiveIterator
from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecord

from schemas.corpus import Page, ReadOptions, Reject, language_code
from transforms.corpus.payloads import STAGE, page_from_payload
from transforms.corpus.readers import FileSlice

# The address that a fetched page was asked for by, where that is not the one it came from.
REQUESTED_URI = "Knowitall-Requested-URI"

_WITH_CONTENT = ("response", "resource", "conversion")
_FIRST_LANGUAGE = re.compile(rb'^languages-cld2:.*?"code-iso-639-3": ?"(\w+)"', re.MULTILINE)
_METADATA_BYTES = 2**16


class _WatchedStream:
    """Remembers a decompressor's EOFError, which warcio takes for the archive's proper end."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream
        self.cut_off: EOFError | None = None

    def read(self, size: int = -1) -> bytes:
        try:
            data: bytes = b"" if self.cut_off else self._stream.read1(size)
        except EOFError as error:
            self.cut_off, data = error, b""
        return data

    def tell(self) -> int:
        return int(self._stream.tell())


@dataclass
class _Capture:
    url: str
    served_from: str
    status: str
    content_type: str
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
) -> Iterator[_Capture | tuple[str, str]]:
    """Whole records with content, and the address and language from each metadata record that has them."""
    watched = _WatchedStream(stream)
    try:
        for record in (records := ArchiveIterator(watched)):
            item = _read_record(record, piece, options)
            while record.raw_stream.read(2**20):
                pass
            if record.format != "warc":
                raise ArchiveLoadFailed("a record does not begin with WARC/")
            if not record.rec_headers.get_header("Content-Length") or record.raw_stream.limit:
                raise EOFError("the last record is incomplete")
            if item:
                yield item
        # warcio also takes a record that stops right after its headers for the proper end.
        if records.offset < watched.tell():
            raise EOFError("the last record is incomplete")
    except (ArchiveLoadFailed, AttributeError) as error:  # The latter is warcio's answer to a missing header.
        if not watched.cut_off:
            raise OSError(f"not a whole WARC file: {ascii(str(error))[:200]}") from error
    if watched.cut_off:
        raise watched.cut_off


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
    data = record.content_stream().read(options.max_document_bytes + 1)
    language = (header("WARC-Identified-Content-Language") or "").partition(",")[0].strip()
    return _Capture(url, target, http.get_statuscode() if http else "200", content_type, data, language)


def _page(capture: _Capture, options: ReadOptions) -> Page | Reject:
    if not capture.status.startswith("2"):
        return Reject(capture.url, STAGE, f"HTTP status {capture.status[:3]}")
    if options.language and capture.language and capture.language != language_code(options.language):
        return Reject(capture.url, STAGE, "other language", capture.language)
    return page_from_payload(capture.url, capture.data, capture.content_type, options, capture.served_from)
