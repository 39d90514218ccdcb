"""Rows as CSV or XLSX, in which text from pages is never taken for a formula."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, time
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TextIO

from knowitall.results.formats import new_file
from knowitall.results.text import ARGUMENT_SEPARATOR, counted, note
from knowitall.terminal import printable
from schemas.codec import Row
from schemas.errors import InputError

SPREADSHEET_ENDINGS = (".csv", ".xlsx")
MAX_SHEET_ROWS = 2**20 - 1
"""Excel's limit, less the headings."""
MAX_CELL_CHARACTERS = 32_767

# Where semicolons separate cells, a spreadsheet begins one after each of them, also within our quotes.
_CELL_START, _FORMULA = r"(?:^|(?<=;))", r"""(?=[\s"]*[=+\-@＝＋－＠])"""
_FORMULA_START = re.compile(_CELL_START + _FORMULA)
GUARD = re.compile(f"{_CELL_START}'{_FORMULA}")
"""The apostrophe that a CSV file has before what would be taken for a formula."""
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")
_NEEDS_QUOTES = re.compile(r'[,;"]')
_NEEDS_CARE = re.compile(r'[,;"=+\-@＝＋－＠]')
_NOT_IN_TITLES = re.compile(r"[\[\]:*?/\\'\x00-\x1f]")
_TITLE_CHARACTERS = 31
_EXACT_BELOW = 10**15
_FIRST_DATE = date(1900, 3, 1)
_WIDTH_FROM_ROWS, _WIDEST = 200, 60


@dataclass(frozen=True)
class Sheet:
    title: str
    header: Sequence[str]
    rows: Iterable[Row]
    choices: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """By column: what XLSX offers in a drop-down list. Other entries are allowed too."""


def save_sheet(path: Path, sheet: Sheet) -> None:
    """As XLSX if the name ends so, and else as CSV."""
    if path.suffix.lower() == ".xlsx":
        save_workbook(path, [sheet])
        return
    # Without the byte-order mark, Excel does not read a CSV file as UTF-8.
    with new_file(path) as partial, partial.open("w", encoding="utf-8-sig", newline="") as stream:
        write_csv(stream, sheet.header, sheet.rows)


def write_csv(stream: TextIO, header: Sequence[str], rows: Iterable[Row]) -> None:
    # The csv module cannot be told to quote a second separator.
    lines = chain([header], ([row.get(name) for name in header] for row in rows))
    stream.writelines(",".join(map(_csv_cell, line)) + "\n" for line in lines)


def _csv_cell(value: object) -> str:
    text = _as_text(value)
    if not _NEEDS_CARE.search(text):
        return text
    if isinstance(value, str | list) and not _NUMBER.fullmatch(text):
        text = _FORMULA_START.sub("'", text)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _as_text(value: object) -> str:
    if isinstance(value, str):
        return value if value.isprintable() else printable(value)
    if isinstance(value, list):
        return ARGUMENT_SEPARATOR.join(map(_as_text, value))
    if isinstance(value, Decimal):
        return f"{value.normalize():f}"
    return str(value).lower() if isinstance(value, bool) else "" if value is None else str(value)


def require_room(path: Path, rows: int) -> None:
    """Refuses early what `save_workbook` would refuse after a million rows."""
    if rows > MAX_SHEET_ROWS:
        raise InputError(
            f"{path}: a sheet holds at most {MAX_SHEET_ROWS:,} rows. "
            "Choose fewer with --min-probability or --class, or write a .csv file."
        )


def save_workbook(path: Path, sheets: Iterable[Sheet]) -> None:
    """Strings become cells of text. Numbers, dates, times and truth values keep their types."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    with new_file(path) as partial, TemporaryDirectory() as scratch:
        book = Workbook(partial, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        writer = _SheetWriter(book, path)
        try:
            for sheet in sheets:
                writer.add(sheet)
        finally:
            try:
                book.close()
            except FileCreateError as error:
                raise error.args[0] from error
    if writer.cut:
        note(f"{counted(writer.cut, 'cell')} had to be cut to Excel's {MAX_CELL_CHARACTERS:,} characters.")


class _SheetWriter:
    def __init__(self, book: Any, path: Path) -> None:
        self._book, self._path, self._titles, self.cut = book, path, {"history"}, 0
        # The text format keeps a cell text when somebody edits it.
        self._text, self._date, self._time = (
            book.add_format({"num_format": form}) for form in ("@", "yyyy-mm-dd", "hh:mm:ss")
        )
        self._heading = book.add_format({"num_format": "@", "bold": True})

    def add(self, sheet: Sheet) -> None:
        page, rows = self._book.add_worksheet(self._unused_title(sheet.title)), iter(sheet.rows)
        first = list(islice(rows, _WIDTH_FROM_ROWS))
        for column, name in enumerate(sheet.header):
            longest = max((len(_as_text(row.get(name))) for row in first), default=0)
            page.set_column(column, column, min(_WIDEST, max(longest, len(name) + 2) + 2))
            self._write_text(page, 0, column, printable(name), self._heading)
        last = 0
        for last, row in enumerate(chain(first, rows), 1):
            require_room(self._path, last)
            for column, name in enumerate(sheet.header):
                self._write(page, last, column, row.get(name))
        page.freeze_panes(1, 0)
        page.autofilter(0, 0, last, len(sheet.header) - 1)
        for name, offered in sheet.choices.items():
            column, rule = sheet.header.index(name), {"source": list(offered), "show_error": False}
            page.data_validation(1, column, max(last, 1), column, {"validate": "list", **rule})

    def _write(self, page: Any, row: int, column: int, value: object) -> None:
        if isinstance(value, bool):
            page.write_boolean(row, column, value)
        elif isinstance(value, int | Decimal) and -_EXACT_BELOW < value < _EXACT_BELOW:
            page.write_number(row, column, float(value))
        elif isinstance(value, float) and math.isfinite(value):
            page.write_number(row, column, value)
        elif isinstance(value, date) and value >= _FIRST_DATE:
            page.write_datetime(row, column, value, self._date)
        elif isinstance(value, time):
            page.write_datetime(row, column, value, self._time)
        elif text := _as_text(value):
            self._write_text(page, row, column, text, self._text)

    def _write_text(self, page: Any, row: int, column: int, text: str, style: Any) -> None:
        # Excel counts in UTF-16.
        if len(units := text.encode("utf-16-le", "replace")) > 2 * MAX_CELL_CHARACTERS:
            text = units[: 2 * MAX_CELL_CHARACTERS - 2].decode("utf-16-le", "ignore") + "…"
            self.cut += 1
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter would take this for its own markup, and write it unescaped.
            page.write_rich_string(row, column, text[0], text[1], text[2:], style)
        else:
            page.write_string(row, column, text, style)

    def _unused_title(self, wanted: str) -> str:
        """Excel's titles are short, differ in more than case, and are never "History"."""
        title = stem = _NOT_IN_TITLES.sub("_", wanted)[:_TITLE_CHARACTERS] or "Sheet"
        while title.lower() in self._titles:
            ending = f" {len(self._titles)}"
            stem = stem[: _TITLE_CHARACTERS - len(ending)]
            title, stem = stem + ending, stem[:-1]
        self._titles.add(title.lower())
        return title
