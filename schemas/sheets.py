"""Lists and tables as people type them and as spreadsheets save them."""

import csv
import gzip
import io
import zlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from schemas.cells import BadWorkbook, sniff_delimiter, stated_delimiter, workbook_sheets
from schemas.errors import InputError
from schemas.identity import name_key
from schemas.sheet_layout import TOTAL, SheetRow, choose_columns, find_header, is_table, sums_up
from schemas.user_files import MAX_FILE_BYTES, decode_text, read_text

__all__ = ["NameList", "SheetRow", "read_name_list", "read_names", "read_plain_or_gzip", "read_sheet"]

_DELIMITERS = "\t;,"
_NAME_HEADERS = ("name", "names", "seed", "seeds", "instance", "instances")
_ARGUMENT_HEADERS = ("first", "subject", "argument 1", "second", "object", "argument 2", "argument 3")


@dataclass(frozen=True, slots=True)
class NameList:
    header: list[str]
    """Empty when the file has none."""
    columns: list[int]
    """Where the names stand."""
    rows: list[SheetRow]
    is_guess: bool = False
    """Whether no heading says so, and the names may stand in another column or be missing."""


def read_sheet(path: Path) -> list[SheetRow]:
    """Trimmed cells, without blank rows. Of a workbook, the first sheet that has any."""
    return _read_workbook(path) if _is_workbook(path) else _split(path, *_read(path))


def read_names(path: Path, columns: int = 1, headers: Collection[str] = ()) -> list[tuple[str, ...]]:
    """The names of a list, or the tuples of a table with `columns` arguments. Repeats are dropped.

    They are trained on, so nothing is guessed.
    """
    names = read_name_list(path, columns, headers)
    if not names.rows:
        raise InputError(f"{path}: there is no name in it. Write one a line, or leave the file out.")
    if names.is_guess:
        first = names.header or names.rows[0].cells
        wanted = "it 'name'" if columns == 1 else f"them {' and '.join(map(repr, list(headers)[-columns:]))}"
        raise InputError(
            f"{path}: it does not say which column has the names; its first row is: {', '.join(first)}. "
            f"Head {wanted}, or remove the other columns."
        )
    found = {tuple(row.cell(column) for column in names.columns): row.line for row in names.rows}
    for cells, line in found.items():
        if "\ufffd" in "".join(cells):
            raise InputError(f"{path}:{line}: some of these bytes are no text. Save the file as UTF-8.")
    if TOTAL.fullmatch(label := names.rows[-1].cell(names.columns[0])):
        raise InputError(
            f"{path}:{names.rows[-1].line}: '{label}' may sum up the column. "
            "Remove this row, or move it up if it is a name."
        )
    return list(found)


def read_name_list(path: Path, columns: int = 1, headers: Collection[str] = ()) -> NameList:
    """The rows of a list, and where its names stand in them.

    A row is the header if it has "name" or one of `headers`. Those say which columns to read, in their order.
    """
    given = list(headers) if isinstance(headers, Sequence) else sorted(headers)
    known = [*_NAME_HEADERS, *given] if columns == 1 else [*given, *_ARGUMENT_HEADERS, *_NAME_HEADERS]
    known = [name_key(header) for header in known]
    if _is_workbook(path):
        rows = _read_workbook(path)
    else:
        text, delimiter = _read(path)
        rows = _split(path, text, delimiter)
        if columns == 1 and not is_table(text, delimiter, rows, find_header(rows, known)):
            rows = _split(path, text, "\0")
    rows = [row for row in rows if not row.cells[0].startswith("# ")]
    start = find_header(rows, known)
    header = [] if start is None else rows[start].cells
    rows = [row for row in rows[0 if start is None else start + 1 :] if row.cells != header]
    if len(rows) > 1 and sums_up(rows[-1], rows[:-1]):
        rows.pop()
    chosen, is_guess = choose_columns(header, rows, known, columns)
    for row in rows:
        if not all(row.cell(column) for column in chosen):
            wanted = "a name" if columns == 1 else f"{columns} names, separated by commas or tabs,"
            raise InputError(f"{path}:{row.line}: expected {wanted} in this row. Complete it, or remove it.")
    return NameList(header, chosen, rows, is_guess)


def read_plain_or_gzip(path: Path) -> str:
    return _read_gzip(path) if path.suffix.lower() == ".gz" else read_text(path)


def _is_workbook(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"


def _read_workbook(path: Path) -> list[SheetRow]:
    try:
        with path.open("rb") as stream:
            for _, rows in workbook_sheets(stream):
                typed = ([_tidy("" if cell is None else str(cell)) for cell in cells] for cells in rows)
                if found := [SheetRow(line, cells) for line, cells in enumerate(typed, 1) if any(cells)]:
                    return found
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from error
    except BadWorkbook as error:
        raise InputError(f"{path}: {', '.join(error.args)}.") from error
    return []


def _tidy(cell: str) -> str:
    return " ".join(cell.split())


def _read(path: Path) -> tuple[str, str]:
    text = read_plain_or_gzip(path)
    if stated := stated_delimiter(text):
        return "\n" + text.partition("\n")[2], stated
    return text, sniff_delimiter(text, _DELIMITERS)


def _read_gzip(path: Path) -> str:
    try:
        with gzip.open(path) as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}. Check the file.") from error
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{path}: it unpacks to over the limit of {MAX_FILE_BYTES // 2**20} MB.")
    return decode_text(data).replace("\r\n", "\n").replace("\r", "\n")


def _split(path: Path, text: str, delimiter: str) -> list[SheetRow]:
    def parse(quoting: bool) -> list[SheetRow]:
        reader = csv.reader(
            io.StringIO(text),
            delimiter=delimiter,
            skipinitialspace=True,
            quoting=csv.QUOTE_MINIMAL if quoting else csv.QUOTE_NONE,
        )
        rows, line = [], 1
        try:
            for cells in reader:
                if any(trimmed := [_tidy(cell) for cell in cells]):
                    rows.append(SheetRow(line, trimmed))
                # A quote that is never closed takes in every line after it.
                if reader.line_num > line and cells[-1].endswith("\n") and text.endswith(cells[-1]):
                    raise csv.Error
                line = reader.line_num + 1
        except csv.Error as error:
            raise InputError(
                f"{path}:{line}: a cell begins with a quotation mark and has none at its end, "
                f"or is over {csv.field_size_limit():,} characters long. Correct this row."
            ) from error
        return rows

    # Programs that write tab-separated lists seldom quote, so there a lone quote belongs to the name.
    return parse(quoting=delimiter != "\t" or all(line.count('"') % 2 == 0 for line in text.split("\n")))
