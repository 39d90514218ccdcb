"""Readers of single documents, JSON Lines and Parquet."""

import codecs
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import IO

import orjson
import pyarrow as pa
import pyarrow.parquet as pq

from schemas.corpus import CorpusFile, Page, ReadOptions, Reject
from schemas.user_files import decode_text
from transforms.corpus.json_tables import NotATable, rows_in
from transforms.corpus.own_output import OWN_OUTPUT, is_report
from transforms.corpus.payloads import HTML, STAGE, page_from_payload, too_large
from transforms.corpus.rows import columns_for, no_text, page_from_row
from transforms.storage import files

MAX_WHOLE_JSON_BYTES = 256 * 2**20
# Each interleaved slice unpacks the whole. With more than this, that would be most of its work.
MOST_INTERLEAVED = 8

_BATCH_ROWS = 256
# JSON's escapes can make a line several times longer than the document in it.
_JSON_OVERHEAD = 6
# An array of objects, an object laid out over several lines, or UTF-16.
_NOT_LINES = re.compile(rb"(\xef\xbb\xbf)?\s*(\[\s*\{|\{[ \t]*[\r\n]\s*\")|\xff\xfe|\xfe\xff")
_MAY_BE_A_TABLE = re.compile(rb'(\xef\xbb\xbf)?\s*\{.*?"\s*:\s*[\[{]')
_BLANK = re.compile(r"[\s\x1a]*")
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
        return self.file.name or (Path(path).absolute().as_uri() if files.is_local(path) else path)


@dataclass(frozen=True)
class OneDocument:
    """The reader of files that each hold one document of a media type."""

    media_type: str

    def __call__(self, stream: IO[bytes], piece: FileSlice, options: ReadOptions) -> Iterator[Page | Reject]:
        data = stream.read(options.max_document_bytes + 1)
        if self.media_type == HTML and is_report(data):
            yield Reject(piece.file.path, STAGE, OWN_OUTPUT)
        else:
            yield page_from_payload(piece.url, data, self.media_type, options)


def read_json_lines(stream: IO[bytes], piece: FileSlice, options: ReadOptions) -> Iterator[Page | Reject]:
    url, path = piece.url, piece.file.origin
    head = stream.read1(4096)  # type: ignore[attr-defined]
    stream.seek(0)
    in_lines = not (_NOT_LINES.match(head) or (_MAY_BE_A_TABLE.match(head) and _is_one_line(stream)))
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
            yield from _read_text(text, source, f"{url}#byte={offset}", options, "bad JSON line")
        else:
            if type(row) is dict and type(row.get(options.text_field)) is str:
                yield page_from_row(row, source, f"{url}#byte={offset}", options)
            else:
                yield from _read_values([row], source, f"{url}#byte={offset}", options)


def _is_one_line(stream: IO[bytes]) -> bool:
    _skip_line(stream)
    return not stream.read(4096).strip(b" \t\r\n\x1a")


def _skip_line(stream: IO[bytes]) -> int:
    skipped = 0
    while chunk := stream.readline(2**20):
        skipped += len(chunk)
        if chunk.endswith(b"\n"):
            break
    return skipped


def _read_whole_json(stream: IO[bytes], piece: FileSlice, options: ReadOptions) -> Iterator[Page | Reject]:
    data = stream.read(MAX_WHOLE_JSON_BYTES + 1)
    if len(data) > MAX_WHOLE_JSON_BYTES:
        detail = f"over {MAX_WHOLE_JSON_BYTES // 2**20} MB; write one object a line, in UTF-8"
        yield Reject(piece.file.path, STAGE, "JSON file too large", detail)
    else:
        yield from _read_text(decode_text(data), piece.file.path, f"{piece.url}#", options, "bad JSON")


def _read_text(
    text: str, source: str, url: str, options: ReadOptions, reason: str
) -> Iterator[Page | Reject]:
    """The objects, or arrays of them, that follow one another in `text`."""
    position, values, damage = 0, [], []
    try:
        while (blank := _BLANK.match(text, position)) and blank.end() < len(text):
            value, position = _LENIENT_JSON.raw_decode(text, blank.end())
            values.append(value)
    except (ValueError, RecursionError) as error:
        damage.append(Reject(source, STAGE, reason, f"{error}; expected one JSON object a line"))
    yield from _read_values(values, source, url, options, scrub=True)
    yield from damage


def _read_values(
    values: Sequence[object], source: str, url: str, options: ReadOptions, scrub: bool = False
) -> Iterator[Page | Reject]:
    numbers, whole_file = count(1), url.endswith("#")
    for value in values:
        try:
            rows = rows_in(value, options, is_alone=whole_file and len(values) == 1)
        except NotATable as error:
            yield Reject(source, STAGE, "bad JSON", str(error))
            continue
        for row, number in zip(rows, numbers, strict=False):
            if whole_file:
                place = f"{source} item {number}", f"{url}item={number}"
            else:
                place = source, url if number == 1 else f"{url}&item={number}"
            if isinstance(row, dict):
                yield page_from_row(row, *place, options, scrub)
            else:
                yield Reject(place[0], STAGE, "bad JSON line", "expected one object a line")


def _lines(stream: IO[bytes], piece: FileSlice, options: ReadOptions) -> Iterator[tuple[int, bytes | None]]:
    """The lines that begin in the slice, by offset. One that is too long is passed over and given as None."""
    limit = _JSON_OVERHEAD * options.max_document_bytes + 2**16
    part, parts = (0, 1) if piece.interleaved else (piece.part, piece.parts)
    offset = piece.file.size * part // parts
    end = piece.file.size * (part + 1) // parts if part + 1 < parts else None

    if offset:
        stream.seek(offset - 1)
        offset += _skip_line(stream) - 1
    while (end is None or offset < end) and (line := stream.readline(limit)):
        whole = len(line) < limit or line.endswith(b"\n")
        yield offset, line if whole else None
        offset += len(line) + (0 if whole else _skip_line(stream))


def read_parquet(stream: IO[bytes], piece: FileSlice, options: ReadOptions) -> Iterator[Page | Reject]:
    try:
        table, url, path = pq.ParquetFile(stream), piece.url, piece.file.origin
    except pa.ArrowInvalid:
        if piece.part == 0:  # Every slice meets the same damage.
            raise
        return
    names = table.schema_arrow.names
    if not columns_for(names, options.text_field, options.html_field):
        yield from [Reject(path, STAGE, *no_text(names, options).args)] if piece.part == 0 else []
        return
    columns = columns_for(names, *options.fields)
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
                    yield page_from_row(row, f"{path} row {number}", f"{url}#row={number}", options)
                start += len(batch)
        except (OSError, UnicodeError, pa.ArrowException) as error:
            if turn == 0 or isinstance(error, UnicodeError):
                yield Reject(f"{path} rows {start + 1} to {end}", STAGE, "unreadable rows", str(error)[:200])
