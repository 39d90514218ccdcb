"""Readers of single documents, JSON Lines and Parquet."""

import codecs
import json
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import IO

import orjson
import pyarrow as pa
import pyarrow.parquet as pq

from schemas.corpus import CorpusFile, Page, ReadOptions, Reject
from schemas.user_files import decode_text
from transforms.corpus.payloads import HTML, STAGE, TEXT, page_from_payload, too_large
from transforms.corpus.sites import site_of
from transforms.storage import files

MAX_WHOLE_JSON_BYTES = 256 * 2**20
# Each interleaved slice unpacks the whole. With more than this, that would be most of its work.
MOST_INTERLEAVED = 8

_BATCH_ROWS = 256
# JSON's escapes can make a line several times longer than the document in it.
_JSON_OVERHEAD = 6
# An array of objects, an object laid out over several lines, or UTF-16.
_NOT_LINES = re.compile(rb"(\xef\xbb\xbf)?\s*(\[\s*\{|\{[ \t]*[\r\n]\s*\")|\xff\xfe|\xfe\xff")
_BLANK = re.compile(r"[\s\x1a]*")
_SURROGATE = re.compile("[\ud800-\udfff]")
_LENIENT_JSON = json.JSONDecoder(parse_constant=lambda _: None, strict=False)


@dataclass(frozen=True)
class FileSlice:
    """Part `part` of a file cut into `parts`."""

    file: CorpusFile
    part: int = 0
    parts: int = 1
    interleaved: bool = False
    """Whether each slice reads the whole file and takes its turn of the documents, having nowhere to seek."""

    def takes(self, number: int) -> bool:
        return not self.interleaved or number % self.parts == self.part

    @property
    def url(self) -> str:
        path = self.file.path
        return Path(path).absolute().as_uri() if files.is_local(path) else path


@dataclass(frozen=True)
class OneDocument:
    """The reader of files that each hold one document of a media type."""

    media_type: str

    def __call__(self, stream: IO[bytes], piece: FileSlice, options: ReadOptions) -> Iterator[Page | Reject]:
        yield page_from_payload(
            piece.url, stream.read(options.max_document_bytes + 1), self.media_type, options
        )


def read_json_lines(stream: IO[bytes], piece: FileSlice, options: ReadOptions) -> Iterator[Page | Reject]:
    url, path = piece.url, piece.file.path
    in_lines = not _NOT_LINES.match(stream.read1(4096))  # type: ignore[attr-defined]
    stream.seek(0)
    if not in_lines:
        yield from _read_whole_json(stream, piece, options) if piece.part == 0 else ()
        return
    for number, (offset, line) in enumerate(_lines(stream, piece, options), 1):
        if not piece.takes(number):
            continue
        # A slice from the middle of a file cannot know its line numbers.
        source = f"{path}:{number}" if piece.part == 0 or piece.interleaved else f"{path} at byte {offset}"
        if line is None:
            yield too_large(source, options)
            continue
        try:
            row = orjson.loads(line)
        except orjson.JSONDecodeError:
            # Python's own json writes NaN and half surrogate pairs, and reads them.
            text = decode_text(line.removeprefix(codecs.BOM_UTF8))
            yield from _read_values(text, source, f"{url}#byte={offset}", options, "bad JSON line")
        else:
            yield _page_from_row(row, source, f"{url}#byte={offset}", options)


def _read_whole_json(stream: IO[bytes], piece: FileSlice, options: ReadOptions) -> Iterator[Page | Reject]:
    data = stream.read(MAX_WHOLE_JSON_BYTES + 1)
    if len(data) > MAX_WHOLE_JSON_BYTES:
        detail = f"over {MAX_WHOLE_JSON_BYTES // 2**20} MB; write one object a line, in UTF-8"
        yield Reject(piece.file.path, STAGE, "JSON file too large", detail)
    else:
        yield from _read_values(decode_text(data), piece.file.path, f"{piece.url}#", options, "bad JSON")


def _read_values(
    text: str, source: str, url: str, options: ReadOptions, reason: str
) -> Iterator[Page | Reject]:
    """The objects, or arrays of them, that follow one another in `text`."""
    position, number, whole_file = 0, 0, url.endswith("#")
    while (blank := _BLANK.match(text, position)) and blank.end() < len(text):
        try:
            value, position = _LENIENT_JSON.raw_decode(text, blank.end())
        except (ValueError, RecursionError) as error:
            yield Reject(source, STAGE, reason, f"{error}; expected one JSON object a line")
            return
        for row in value if isinstance(value, list) else [value]:
            number += 1
            if whole_file:
                place = f"{source} item {number}", f"{url}item={number}"
            else:
                place = source, url if number == 1 else f"{url}&item={number}"
            yield _page_from_row(row, *place, options, scrub=True)


def _lines(stream: IO[bytes], piece: FileSlice, options: ReadOptions) -> Iterator[tuple[int, bytes | None]]:
    """The lines that begin in the slice, by offset. One that is too long is passed over and given as None."""
    limit = _JSON_OVERHEAD * options.max_document_bytes + 2**16
    part, parts = (0, 1) if piece.interleaved else (piece.part, piece.parts)
    offset = piece.file.size * part // parts
    end = piece.file.size * (part + 1) // parts if part + 1 < parts else None

    def skip_line() -> int:
        skipped = 0
        while chunk := stream.readline(2**20):
            skipped += len(chunk)
            if chunk.endswith(b"\n"):
                break
        return skipped

    if offset:
        stream.seek(offset - 1)
        offset += skip_line() - 1
    while (end is None or offset < end) and (line := stream.readline(limit)):
        whole = len(line) < limit or line.endswith(b"\n")
        yield offset, line if whole else None
        offset += len(line) + (0 if whole else skip_line())


def read_parquet(stream: IO[bytes], piece: FileSlice, options: ReadOptions) -> Iterator[Page | Reject]:
    try:
        table, url, path = pq.ParquetFile(stream), piece.url, piece.file.path
    except pa.ArrowInvalid:
        if piece.part == 0:  # Every slice meets the same damage.
            raise
        return
    names = table.schema_arrow.names

    def columns_for(*fields: str) -> list[str]:
        wanted = {name.lower() for field in fields for name in (field, field.partition(".")[0])}
        return [name for name in names if name.lower() in wanted]

    content = (options.text_field, options.html_field)
    if not columns_for(*content):
        yield from [_no_text(path, names, options)] if piece.part == 0 else []
        return
    columns = columns_for(
        *content, options.url_field, options.title_field, options.site_field, options.id_field
    )
    # Many programs write one row group, so where groups are few, slices share one and take turns at its rows.
    sharers = max(1, min(piece.parts // max(1, table.num_row_groups), MOST_INTERLEAVED))
    end = 0
    for group in range(table.num_row_groups):
        start, end = end, end + table.metadata.row_group(group).num_rows
        if (turn := (piece.part - group * sharers) % piece.parts) >= sharers:
            continue
        try:
            for index, batch in enumerate(table.iter_batches(_BATCH_ROWS, [group], columns)):
                for number, row in enumerate(batch.to_pylist() if index % sharers == turn else (), start + 1):
                    yield _page_from_row(row, f"{path} row {number}", f"{url}#row={number}", options)
                start += len(batch)
        except (OSError, UnicodeError, pa.ArrowException) as error:
            if turn == 0 or isinstance(error, UnicodeError):
                yield Reject(f"{path} rows {start + 1} to {end}", STAGE, "unreadable rows", str(error)[:200])


def _field(row: Mapping[str, object], name: str) -> object:
    """By its exact name, else in any case, else as a dotted path into nested objects."""
    if name in row:
        return row[name]
    if (key := _keys_in_lower_case(tuple(row)).get(name.lower())) is not None:
        return row[key]
    outer, dot, inner = name.partition(".")
    nested = _field(row, outer) if dot else None
    return _field(nested, inner) if isinstance(nested, dict) else None


@lru_cache(maxsize=64)
def _keys_in_lower_case(keys: tuple[str, ...]) -> dict[str, str]:
    return {key.lower(): key for key in reversed(keys)}


def _no_text(source: str, fields: list[str], options: ReadOptions) -> Reject:
    detail = f"no text in '{options.text_field}' or '{options.html_field}'; see --text-field"
    found = _SURROGATE.sub("\ufffd", ", ".join(fields[:20])[:300])
    return Reject(source, STAGE, "no text field", f"{detail}. The fields are: {found}")


def _page_from_row(
    row: object, source: str, default_url: str, options: ReadOptions, scrub: bool = False
) -> Page | Reject:
    if not isinstance(row, dict):
        return Reject(source, STAGE, "bad JSON line", "expected one object a line")
    html, text = _field(row, options.html_field), _field(row, options.text_field)
    content = html or (html if text is None else text)
    if isinstance(content, bytes):
        page = page_from_payload(source, content, HTML if html else TEXT, options)
        if isinstance(page, Reject):
            return page
        content = page.html or page.text
    elif isinstance(content, list) and all(isinstance(paragraph, str) for paragraph in content):
        content = "\n\n".join(content)
    if not isinstance(content, str):
        return _no_text(source, list(row), options)
    names = (options.url_field, options.title_field, options.site_field)
    values = [content, *[str(_field(row, name) or "").strip() for name in names]]
    content, url, title, site = [_SURROGATE.sub("\ufffd", value) for value in values] if scrub else values
    limit = options.max_document_bytes
    if len(content) * 4 > limit and len(content.encode()) > limit:
        return too_large(source, options)
    url = url or default_url
    site = site or site_of(url)
    row_id = _id_text(_field(row, options.id_field))
    return Page(url, title, site, "" if html else content, content if html else None, row_id=row_id)


def _id_text(value: object) -> str | None:
    """Spreadsheets, and pandas where a value is missing, hold whole numbers as floats."""
    if isinstance(value, float):
        value = int(value) if value.is_integer() else None if math.isnan(value) else value
    return None if value is None else _SURROGATE.sub("\ufffd", str(value)).strip() or None
