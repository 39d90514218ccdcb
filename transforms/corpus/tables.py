"""The readers of CSV, TSV and XLSX files, in which each row is a document."""

import csv
import io
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import IO
from urllib.parse import quote

from schemas.cells import BadWorkbook, Cells, sniff_delimiter, stated_delimiter, workbook_sheets
from schemas.corpus import Page, ReadOptions, Reject
from schemas.user_files import decode_with_encoding
from transforms.corpus.own_output import OWN_OUTPUT, is_own_table
from transforms.corpus.payloads import STAGE, too_large
from transforms.corpus.readers import FileSlice
from transforms.corpus.rows import (
    SAMPLE_ROWS,
    NoTextColumn,
    columns_for,
    is_prose,
    page_from_row,
    with_text_column,
)

_BLOCK_BYTES = 2**18
_HEADER_WITHIN = 10

_Numbered = tuple[int, Cells]


def read_csv(stream: IO[bytes], piece: FileSlice, options: ReadOptions) -> Iterator[Page | Reject]:
    return _read_delimited(stream, piece, options, sniff_delimiter)


def read_tsv(stream: IO[bytes], piece: FileSlice, options: ReadOptions) -> Iterator[Page | Reject]:
    return _read_delimited(
        stream, piece, options, lambda text: "\t" if "\t" in text else sniff_delimiter(text)
    )


def read_workbook(stream: IO[bytes], piece: FileSlice, options: ReadOptions) -> Iterator[Page | Reject]:
    try:
        for name, rows in workbook_sheets(stream):
            source, url = f"{piece.file.path} sheet {name}", f"{piece.url}#sheet={quote(name)}&"
            for read in _pages(rows, piece, source, url, options):
                yield read
                if isinstance(read, Reject) and read.reason == OWN_OUTPUT:
                    return  # Its other sheets are too.
    except BadWorkbook as error:
        yield Reject(piece.file.path, STAGE, *error.args)


def _read_delimited(
    stream: IO[bytes], piece: FileSlice, options: ReadOptions, delimiter_of: Callable[[str], str]
) -> Iterator[Page | Reject]:
    # A file may be too large to decode at once, and its first block that is not ASCII tells the encoding.
    blocks = iter(lambda: stream.read(_BLOCK_BYTES), b"")
    encoding, _ = decode_with_encoding(next((block for block in blocks if not block.isascii()), b""))
    stream.seek(0)
    text = io.TextIOWrapper(stream, encoding, "replace", newline="")
    limit = 2 * options.max_document_bytes + _BLOCK_BYTES
    csv.field_size_limit(max(csv.field_size_limit(), limit))
    lines = _lines(text, limit)
    head = list(islice(lines, SAMPLE_ROWS))
    head[:1] = [line.removeprefix("\ufeff") for line in head[:1]]
    if delimiter := stated_delimiter("".join(head[:1])):
        del head[0]
    delimiter = delimiter or delimiter_of("".join(head))
    rows = _records(chain(head, lines), delimiter)
    yield from _pages(rows, piece, piece.file.path, f"{piece.url}#", options, delimiter)


def _lines(text: IO[str], limit: int) -> Iterator[str]:
    """One that is too long for any document loses its end, and its row is then rejected as too large."""
    while line := text.readline(limit):
        yield line.removesuffix("\x1a")
        while len(line) == limit and line[-1] not in "\r\n":
            line = text.readline(limit)


def _records(lines: Iterator[str], delimiter: str) -> Iterator[Cells]:
    """Where quotation marks do not pair up they are part of the text, and take in no later line."""
    again: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while (line := again.popleft() if again else next(lines, None)) is not None:
            taken.append(line)
            yield line

    while True:
        try:
            for cells in csv.reader(feed(), delimiter=delimiter, skipinitialspace=True, strict=True):
                taken.clear()
                yield cells
            return
        except csv.Error:
            yield taken[0].rstrip("\r\n").split(delimiter)
            again.extendleft(reversed(taken[1:]))
            taken.clear()


def _pages(
    rows: Iterable[Cells], piece: FileSlice, source: str, url: str, options: ReadOptions, delimiter: str = ""
) -> Iterator[Page | Reject]:
    """Rows are numbered as a spreadsheet shows them."""
    numbered = ((number, cells) for number, cells in enumerate(rows, 1) if _filled(cells))
    if not (sample := list(islice(numbered, SAMPLE_ROWS))):
        return
    start, header = _find_header(sample, options)
    names = _column_names(header, max(len(cells) for _, cells in sample) if not header else len(header))
    try:
        if is_own_table(names):
            raise NoTextColumn(OWN_OUTPUT)
        columns = {name: [_cell(cells, at) for _, cells in sample[start:]] for at, name in enumerate(names)}
        options = with_text_column(columns, options)
    except NoTextColumn as error:
        yield from [Reject(source, STAGE, *error.args)] * (piece.part == 0)
        return
    content = columns_for(names, options.text_field, options.html_field)
    for number, cells in chain(sample[start:], numbered):
        if not piece.takes(number) or cells == header:
            continue
        place, row = f"{source} row {number}", dict(zip(names, cells, strict=False))
        if delimiter and _filled(cells[len(names) :]):
            if sum(map(len, cells)) > options.max_document_bytes:
                yield too_large(place, options)
                continue
            if names[-1] not in content:
                yield Reject(
                    place, STAGE, "bad row", f"it has too many cells; quote text that has '{delimiter}'"
                )
                continue
            # Typed by hand, with no quotes around the last column.
            row[names[-1]] = f"{delimiter} ".join(cells[len(names) - 1 :])
        row |= {name: "" if row.get(name) is None else str(row[name]) for name in content}
        yield page_from_row(row, place, f"{url}row={number}", options)


def _find_header(sample: list[_Numbered], options: ReadOptions) -> tuple[int, Cells]:
    """Where the rows begin, and the header, which is empty if there is none. Titles may stand above it."""
    top = [cells for _, cells in sample[:_HEADER_WITHIN]]
    usual = Counter(_filled(cells) for _, cells in sample).most_common(1)[0][0]
    for position, cells in enumerate(top):
        words = [str(cell).strip() for cell in cells]
        is_full = _filled(cells) >= usual
        if columns_for(words, *(options.fields if is_full else (options.text_field, options.html_field))):
            return position + 1, cells
        if is_full and usual > 1:  # Below a full row, "text" is a value.
            break
    position = next((n for n, cells in enumerate(top) if _filled(cells) >= min(2, usual)), 0)
    # A survey heads a column with its question, but nothing heads one with a statement or a number.
    is_data = any(_is_statement(cell) or str(cell).isdecimal() for cell in top[position])
    return (position, []) if is_data and any(map(is_prose, top[position])) else (position + 1, top[position])


def _is_statement(cell: object) -> bool:
    return is_prose(cell) and not str(cell).rstrip().endswith(("?", ":"))


def _column_names(header: Cells, width: int) -> list[str]:
    names: dict[str, None] = {}
    for column in range(width):
        name = " ".join(str(_cell(header, column) or "").split())
        names[f"column {column + 1}" if not name or name in names else name] = None
    return list(names)


def _cell(cells: Cells, column: int) -> object:
    return cells[column] if column < len(cells) else None


def _filled(cells: Cells) -> int:
    return sum(cell is not None and cell != "" and not str(cell).isspace() for cell in cells)
