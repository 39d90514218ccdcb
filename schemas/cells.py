"""The cells of CSV files and workbooks, for lists and corpora alike."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import dropwhile
from typing import IO, Any

DELIMITERS = "\t;,|"
MAX_WORKBOOK_BYTES = 2**30
"""Unpacked. Its strings are all held in memory."""

_SAMPLE_CHARACTERS = 16_000
# Excel reads such a first line as the name of the delimiter.
_HINT = re.compile(r'"?sep=(.)"?[\r\n]', re.IGNORECASE)
OLD_OFFICE_FILE = b"\xd0\xcf\x11\xe0"

Cells = list[Any]


class BadWorkbook(Exception):
    """Its arguments are what is wrong, in a short fixed phrase, and the detail."""


def stated_delimiter(text: str) -> str | None:
    hint = _HINT.match(text)
    return hint[1] if hint else None


def sniff_delimiter(text: str, choices: str = DELIMITERS) -> str:
    """The first that makes an even table below any titles, or else CleverCSV's choice."""
    sample = text[:_SAMPLE_CHARACTERS]
    found = [delimiter for delimiter in choices if delimiter in sample]
    if len(found) < 2:
        return found[0] if found else ","
    lines = list(dropwhile(lambda line: not set(found) & set(line), io.StringIO(sample, newline="")))
    for delimiter in found:
        widths = [len(row) for row in csv.reader(lines, delimiter=delimiter) if row]
        whole = widths[:-1] if len(text) > len(sample) and len(widths) > 1 else widths
        if len(set(whole)) == 1 and whole[0] > 1:
            return delimiter
    import clevercsv

    try:
        dialect = clevercsv.Detector().detect("".join(lines), delimiters=found)
    except clevercsv.Error:
        dialect = None
    return dialect.delimiter if dialect and dialect.delimiter else ","


def workbook_sheets(stream: IO[bytes]) -> Iterator[tuple[str, Iterator[Cells]]]:
    """The name and the rows, from row 1, of each sheet that is shown. A formula gives its last result."""
    if stream.read(4) == OLD_OFFICE_FILE:
        raise BadWorkbook("encrypted document", "or an old .xls file; save it as .xlsx without a password")
    import openpyxl

    with _as_bad_workbook(), zipfile.ZipFile(stream) as archive:
        size = sum(member.file_size for member in archive.infolist())
    if size > MAX_WORKBOOK_BYTES:
        raise BadWorkbook(
            "workbook too large", f"it unpacks to over {MAX_WORKBOOK_BYTES >> 30} GB; save it as CSV"
        )
    with _as_bad_workbook(), warnings.catch_warnings(action="ignore"):  # Of styles that it does not know.
        book = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
    with closing(book):
        yield from (
            (sheet.title, _rows(sheet)) for sheet in book.worksheets if sheet.sheet_state == "visible"
        )


def _rows(sheet: Any) -> Iterator[Cells]:
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()  # Some programs state them wrongly.
    with _as_bad_workbook():
        for row in sheet.iter_rows(values_only=True):
            yield [unescape(cell) if isinstance(cell, str) else cell for cell in row]


@contextmanager
def _as_bad_workbook() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The library lets through whatever its zip and XML readers raise.
        raise BadWorkbook("unreadable file", f"not a whole XLSX file: {error}"[:200]) from error
