"""Lists and tables as people type them and as spreadsheets save them."""

import csv
import gzip
import io
import zlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from schemas.errors import InputError
from schemas.identity import name_key
from schemas.user_files import MAX_FILE_BYTES, decode_text, read_text

_DELIMITERS = "\t;,"
_SAMPLE_LINES = 200
_HEADER_WITHIN = 10
_NAME_HEADERS = ("name", "names", "seed", "seeds", "instance", "instances")
_ARGUMENT_HEADERS = ("first", "subject", "argument 1", "second", "object", "argument 2", "argument 3")


@dataclass(frozen=True, slots=True)
class SheetRow:
    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


@dataclass(frozen=True, slots=True)
class NameList:
    header: list[str]
    """Empty when the file has none."""
    columns: list[int]
    """Where the names stand."""
    rows: list[SheetRow]


def read_sheet(path: Path) -> list[SheetRow]:
    """Trimmed cells, without blank rows."""
    text, delimiter = _read(path)
    return _split(path, text, delimiter)


def read_names(path: Path, columns: int = 1, headers: Collection[str] = ()) -> list[tuple[str, ...]]:
    """The names of a list, or the tuples of a table with `columns` arguments. Repeats are dropped."""
    names = read_name_list(path, columns, headers)
    return list(dict.fromkeys(tuple(row.cell(column) for column in names.columns) for row in names.rows))


def read_name_list(path: Path, columns: int = 1, headers: Collection[str] = ()) -> NameList:
    """As `read_names`, with the other cells of each row.

    A row is the header if it has "name" or one of `headers`. Those say which columns to read, in their order.
    """
    given = list(headers) if isinstance(headers, Sequence) else sorted(headers)
    known = [*_NAME_HEADERS, *given] if columns == 1 else [*given, *_ARGUMENT_HEADERS, *_NAME_HEADERS]
    known = [name_key(header) for header in known]
    text, delimiter = _read(path)
    rows = _split(path, text, delimiter)
    start = _find_header(rows, known)
    if columns == 1 and not _is_table(text, delimiter, rows, start):
        rows = _split(path, text, "\0")
        start = _find_header(rows, known)
    header = [] if start is None else rows[start].cells
    chosen = _choose_columns(header, known, columns)
    rows = [row for row in rows[0 if start is None else start + 1 :] if not _is_remark(row, header)]
    for row in rows:
        if not all(row.cell(column) for column in chosen):
            wanted = "a name" if columns == 1 else f"{columns} names, separated by commas or tabs,"
            raise InputError(f"{path}:{row.line}: expected {wanted} in this row. Complete it, or remove it.")
    return NameList(header, chosen, rows)


def read_plain_or_gzip(path: Path) -> str:
    return _read_gzip(path) if path.suffix.lower() == ".gz" else read_text(path)


def _read(path: Path) -> tuple[str, str]:
    text = read_plain_or_gzip(path)
    first, _, rest = text.partition("\n")
    # Excel reads a first line of "sep=;" as the name of the delimiter.
    if len(hint := first.strip('"')) == 5 and hint.lower().startswith("sep="):
        return "\n" + rest, hint[4]
    lines = list(islice((line for line in io.StringIO(text) if line.strip()), _SAMPLE_LINES))

    # csv.Sniffer gives up on a title above a table, and splits "Paris, Texas;USA" at the comma.
    def lines_split(delimiter: str) -> int:
        cut = (line[: csv.field_size_limit()] for line in lines)
        return sum(
            len(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))) > 1 for line in cut
        )

    return text, max(_DELIMITERS, key=lines_split)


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
                if any(trimmed := [" ".join(cell.split()) for cell in cells]):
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


def _find_header(rows: list[SheetRow], known: list[str]) -> int | None:
    """Only a title may stand above it: lone cells over a table, or lines set off by a blank one."""
    for position, row in enumerate(rows[:_HEADER_WITHIN]):
        if not any(name_key(cell) in known for cell in row.cells):
            continue
        above = rows[:position]
        if not above:
            return position
        set_off = position <= 3 and row.line > above[-1].line + 1 and position + 1 < len(rows)
        if all(_filled(title) == 1 for title in above) and _filled(row) > 1:
            return position
        if set_off and rows[position + 1].line == row.line + 1:
            return position
    return None


def _is_table(text: str, delimiter: str, rows: list[SheetRow], header: int | None) -> bool:
    """Whether the delimiter separates cells, or stands in names such as "Washington, D.C."."""
    if delimiter == "\t":
        return True
    if header is not None:
        return len(rows[header].cells) > 1
    # A spreadsheet gives each row its delimiters, and puts no space after them.
    spaced = text.count(delimiter + " ") == text.count(delimiter)
    return not spaced and 2 * sum(len(row.cells) > 1 for row in rows) > len(rows)


def _choose_columns(header: list[str], known: list[str], columns: int) -> list[int]:
    keys = [name_key(cell) for cell in header]
    named = sorted((known.index(key), column) for column, key in enumerate(keys) if key in known)
    return [column for _, column in named[:columns]] if len(named) >= columns else list(range(columns))


def _is_remark(row: SheetRow, header: list[str]) -> bool:
    return row.cells[0].startswith("# ") or row.cells == header


def _filled(row: SheetRow) -> int:
    return sum(map(bool, row.cells))
