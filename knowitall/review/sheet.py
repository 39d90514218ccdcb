"""The review sheet: a CSV or XLSX file whose verdict column is filled in, by hand or by the report."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from platformdirs import user_downloads_path

from knowitall.results.counts import shown_probability
from knowitall.results.facts import rows_of
from knowitall.results.formats import flat_fact
from knowitall.results.names import resolve_names, search_key, split_name
from knowitall.results.spreadsheets import Sheet, save_sheet
from knowitall.results.text import fact_name, note
from knowitall.review.store import Decision
from knowitall.terminal import printable
from schemas.codec import Row
from schemas.errors import InputError
from schemas.identity import name_key
from schemas.sheets import read_sheet
from schemas.verdicts import VerdictKey, verdict_key

_HEADER = ("predicate", "name", "verdict", "probability", "documents", "sentence", "url", "id")
# The prefix keeps a spreadsheet from reading an id such as 123e456 as a number.
ID_PREFIX = "id:"
CHOICES = {"verdict": ("yes", "no", "clear")}
VERDICT_WORDS: dict[str, bool | None] = {
    **dict.fromkeys(("y", "yes", "accept", "accepted", "true", "right", "correct", "ok", "1", "1.0"), True),
    **dict.fromkeys(("n", "no", "reject", "rejected", "false", "wrong", "incorrect", "0", "0.0"), False),
    "clear": None,
}
_UNDECIDED = ("", "?", "skip")
# Spreadsheets turn names into dates, numbers and truth values, and lose letters their encoding lacks.
_MANGLED = re.compile(r"[\d?#]|[^\x00-\x7f]|^(true|false)$", re.IGNORECASE)
# The report's page names its files so, and cannot know where the browser puts them.
_SAVED_BY_REPORT = re.compile(r"[\w-]*verdicts-\d{8}-\d{6}\.csv")
_SAMPLE = re.compile(r"((\d(?:\.\d+)?(?:e-\d+)?):\w+):(\d{1,9})")


@dataclass(frozen=True)
class FilledRow:
    line: int
    cells: dict[str, str]
    """By heading, in lower case."""

    @property
    def id(self) -> str:
        return self.cells.get("id", "").lower().removeprefix(ID_PREFIX)

    @property
    def is_decided(self) -> bool:
        return self.cells["verdict"].casefold() not in _UNDECIDED

    @property
    def accepted(self) -> bool | None:
        """Of a decided row. None withdraws a verdict."""
        word = self.cells["verdict"].casefold().rstrip(".")
        if word not in VERDICT_WORDS:
            raise InputError(
                f"'{self.cells['verdict']}' is not a verdict. Write yes, no or clear, or leave it empty."
            )
        return VERDICT_WORDS[word]


@dataclass(frozen=True)
class FilledSheet:
    path: Path
    headings: list[str]
    rows: list[FilledRow]

    @contextmanager
    def at(self, row: FilledRow) -> Iterator[None]:
        """Gives an error the place of the row."""
        try:
            yield
        except InputError as error:
            raise InputError(
                f"{self.path}:{row.line}: {printable(str(error))} Nothing was loaded."
            ) from error

    def samples(self) -> dict[tuple[str, float], int]:
        """The size of each sample that a report's queue went through, by its name and lowest probability."""
        sizes: dict[tuple[str, float], int] = {}
        for found in filter(None, (_SAMPLE.fullmatch(row.cells.get("sample", "")) for row in self.rows)):
            sample = found[1], float(found[2])
            sizes[sample] = max(sizes.get(sample, 0), int(found[3]))
        return sizes


def read_filled_sheet(path: Path, required: Sequence[str]) -> FilledSheet:
    if (
        _SAVED_BY_REPORT.fullmatch(str(path))
        and not path.exists()
        and (user_downloads_path() / path).exists()
    ):
        path = user_downloads_path() / path
        note(f"Reading {path}")
    rows = read_sheet(path)
    start = next(
        (at for at, row in enumerate(rows) if set(required) <= set(map(heading_key, row.cells))), None
    )
    if start is None:
        wanted = " and ".join(map(repr, required))
        raise InputError(f"{path}: no row has the headings {wanted}. Keep those that review wrote.")
    header = rows[start].cells
    columns = {heading_key(cell): column for column, cell in reversed(list(enumerate(header)))}
    filled = [
        FilledRow(row.line, {heading: row.cell(column) for heading, column in columns.items()})
        for row in rows[start + 1 :]
        if row.cells != header
    ]
    return FilledSheet(path, list(columns), filled)


def heading_key(cell: str) -> str:
    """A last underscore sets an attribute named url apart from the sheet's own column."""
    return name_key(cell).replace(" ", "_") + "_" * (len(cell) - len(cell.rstrip("_")))


def write_sheet(path: Path, facts: Iterable[Row]) -> None:
    save_sheet(path, Sheet("Facts", _HEADER, map(_sheet_row, facts), CHOICES))


def _sheet_row(fact: Row) -> Row:
    return {**flat_fact(fact), **judging_cells(fact), "id": ID_PREFIX + fact["fact_id"]}


def judging_cells(row: Row) -> Row:
    verdict = {"accepted": "yes", "rejected": "no"}.get(row["verdict"])
    return {"verdict": verdict, "probability": float(shown_probability(row["probability"]))}


def load_facts(sheet: FilledSheet, facts: pa.Table, arities: Mapping[str, int]) -> list[Decision]:
    """`arities` has the predicates that the sheet may name."""
    if "predicate" not in sheet.headings and len(arities) > 1:
        raise InputError(f"{sheet.path}: there is no 'predicate' column. Add one, or give --predicate.")
    decided = [row for row in sheet.rows if row.is_decided]
    named = facts.filter(pc.is_in(facts["fact_id"], pa.array([row.id for row in decided], pa.string())))
    by_id = {fact["fact_id"]: fact for fact in rows_of(named)}
    decisions: dict[VerdictKey, tuple[int, Decision]] = {}
    for row in decided:
        with sheet.at(row):
            decision = _decision(row, by_id.get(row.id), arities)
            key = verdict_key(decision.predicate, decision.arguments)
            line, first = decisions.setdefault(key, (row.line, decision))
            if first.accepted != decision.accepted:
                raise InputError(
                    f"'{row.cells['name']}' has another verdict on line {line}. Keep one of the two."
                )
    return [decision for _, decision in decisions.values()]


def _decision(row: FilledRow, fact: Row | None, arities: Mapping[str, int]) -> Decision:
    accepted, name, written = row.accepted, row.cells["name"], row.cells.get("predicate")
    if not written and len(arities) > 1:
        raise InputError("the predicate is empty. Name the class or relation.")
    (predicate,) = resolve_names([written] if written else [], arities)
    if fact and search_key(name) != search_key(fact_name(fact["arguments"])) and not _MANGLED.search(name):
        raise InputError(
            f"the row's id is that of '{fact_name(fact['arguments'])}', not '{name}'. "
            "Restore the name, or empty the id to judge another name."
        )
    if fact and fact["predicate"] == predicate:
        return Decision(predicate, tuple(fact["arguments"]), accepted)
    name = fact_name(fact["arguments"]) if fact else name
    return Decision(predicate, checked_arguments(name, predicate, arities[predicate]), accepted)


def checked_arguments(name: str, predicate: str, arity: int) -> tuple[str, ...]:
    arguments = (name,) if arity == 1 else split_name(name)
    if not all(map(name_key, arguments)):
        raise InputError(f"'{name}' is not a name. Give one with a letter or a digit.")
    if len(arguments) != arity:
        raise InputError(
            f"{predicate} takes {arity} names, and '{name}' is not that. Write them as 'first | second'."
        )
    return arguments
