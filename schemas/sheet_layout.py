"""Where the names stand in a sheet that a person laid out: under which heading, and above which total."""

import re
from dataclasses import dataclass

from schemas.identity import name_key

_SAMPLE_ROWS = 200
_HEADER_WITHIN = 10
_HEADER_FILLERS = {"name", "seed", "list", "of", "the", "known", "example", "my", "our", "all"}
_ID_HEADERS = ("id", "no", "nr", "number", "rank", "index", "#")
_NUMBER = re.compile(r"[-+$€£]?[\d.,/: -]*\d%?")
TOTAL = re.compile(r"(grand |sub-?)?totals?\W*(\d.*)?|sum\W*", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class SheetRow:
    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def find_header(rows: list[SheetRow], known: list[str]) -> int | None:
    """Only a title may stand above it: lone cells over a table, or lines set off by a blank one."""
    title = None  # Such as "Cities", which is the header unless one follows.
    for position, row in enumerate(rows[:_HEADER_WITHIN]):
        if all(_heads(cell, known) is None for cell in row.cells) and not _heads_numbers(rows, position):
            continue
        above = rows[:position]
        if not above and _filled(row) == 1:
            title = position
            continue
        if not above:
            return position
        set_off = position <= 3 and row.line > above[-1].line + 1 and position + 1 < len(rows)
        if all(_filled(title) == 1 for title in above) and _filled(row) > 1:
            return position
        if set_off and rows[position + 1].line == row.line + 1:
            return position
    return title


def _heads(cell: str, known: list[str]) -> int | None:
    """Which of the known headers it is. "Cities" and "City name" are "city", and "Mexico City" is not."""
    words = name_key(cell).split()
    stems = {"".join(map(_singular, each)) for each in (words, _without_fillers(words))} - {""}
    return next(
        (n for n, header in enumerate(known) if "".join(map(_singular, header.split())) in stems), None
    )


def _without_fillers(words: list[str]) -> list[str]:
    return [word for word in words if word.removesuffix("s") not in _HEADER_FILLERS]


def _singular(word: str) -> str:
    """A stem that a noun shares with its regular plural."""
    return re.sub(r"(ies|ie|y|e?s|e)$", "", word).removesuffix("s")


def _heads_numbers(rows: list[SheetRow], position: int) -> bool:
    """Whether the row has a word above a column of numbers, whatever else it says."""
    row, below = rows[position], rows[position + 1 : position + _HEADER_WITHIN]
    return (
        _filled(row) > 1
        and any(
            cell and not _NUMBER.fullmatch(cell) and _are_numbers(below, column)
            for column, cell in enumerate(row.cells)
        )
        and not any(map(_NUMBER.fullmatch, row.cells))
    )


def _are_numbers(rows: list[SheetRow], column: int) -> bool:
    cells = [cell for row in rows if (cell := row.cell(column)) and not TOTAL.fullmatch(cell)]
    return bool(cells) and all(map(_NUMBER.fullmatch, cells))


def sums_up(last: SheetRow, rows: list[SheetRow]) -> bool:
    """Total is also a firm, so a row is only a sum if it is not shaped like the others, or does add up."""
    column, label = next((column, cell) for column, cell in enumerate(last.cells) if cell)
    if not TOTAL.fullmatch(label):
        return False
    if not label.isalpha() or _filled(last) != _filled(rows[-1]) or _are_numbers(rows, column):
        return True
    sums = (sum(_whole(row.cell(column)) for row in rows) for column in range(len(last.cells)))
    return any(0 < _whole(cell) in (total, len(rows)) for cell, total in zip(last.cells, sums, strict=True))


def _whole(cell: str) -> int:
    return int(re.sub(r"\D", "", cell)[:30]) if _NUMBER.fullmatch(cell) else 0


def is_table(text: str, delimiter: str, rows: list[SheetRow], header: int | None) -> bool:
    """Whether the delimiter separates cells, or stands in names such as "Washington, D.C."."""
    if delimiter == "\t":
        return True
    if header is not None:
        return len(rows[header].cells) > 1
    # A spreadsheet gives each row its delimiters, and puts no space after them.
    spaced = text.count(delimiter + " ") == text.count(delimiter)
    return not spaced and 2 * sum(len(row.cells) > 1 for row in rows) > len(rows)


def choose_columns(
    header: list[str], rows: list[SheetRow], known: list[str], columns: int
) -> tuple[list[int], bool]:
    """Those that are headed so, or else the first that have words; and whether that is a guess."""
    ranks = ((_heads(cell, known), column) for column, cell in enumerate(header))
    named = sorted(
        (rank, name_key(header[column]) not in known, column) for rank, column in ranks if rank is not None
    )
    if len(named) >= columns:
        return [column for *_, column in named[:columns]], False
    rows = rows[:_SAMPLE_ROWS]
    worded = [
        column
        for column in range(max((len(row.cells) for row in rows), default=0))
        if any(row.cell(column) for row in rows)
        and not _are_numbers(rows, column)
        and "".join(header[column : column + 1]).lower().rstrip(".") not in _ID_HEADERS
    ]
    chosen = worded[:columns] if len(worded) >= columns else list(range(columns))
    return chosen, len(worded) > columns or (bool(header) and not named)


def _filled(row: SheetRow) -> int:
    return sum(map(bool, row.cells))
