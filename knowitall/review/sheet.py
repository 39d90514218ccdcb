"""The review sheet: a CSV file whose verdict column is filled in with a spreadsheet."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

import pyarrow as pa

from knowitall.results.facts import rows_of
from knowitall.results.formats import flat_fact, save_csv
from knowitall.results.names import key_of, resolve_names, split_name
from knowitall.results.text import fact_name
from knowitall.review.store import Decision
from knowitall.terminal import printable
from schemas.codec import Row
from schemas.errors import InputError
from schemas.identity import name_key
from schemas.sheets import read_sheet
from schemas.verdicts import VerdictKey, verdict_key

_HEADER = ("predicate", "name", "verdict", "probability", "documents", "sentence", "url", "id")
# The prefix keeps a spreadsheet from reading an id such as 123e456 as a number.
_ID_PREFIX = "id:"
VERDICT_WORDS: dict[str, bool | None] = {
    **dict.fromkeys(("y", "yes", "accept", "accepted", "true", "right", "correct", "ok", "1", "1.0"), True),
    **dict.fromkeys(("n", "no", "reject", "rejected", "false", "wrong", "incorrect", "0", "0.0"), False),
    "clear": None,
}
_UNDECIDED = ("", "?", "skip")
# Spreadsheets turn names into dates, numbers and truth values, and lose letters their encoding lacks.
_MANGLED = re.compile(r"[\d?#]|[^\x00-\x7f]|^(true|false)$", re.IGNORECASE)


def write_sheet(path: Path, facts: Iterable[Row]) -> None:
    save_csv(path, _HEADER, map(_sheet_row, facts))


def _sheet_row(fact: Row) -> Row:
    verdict = {"accepted": "yes", "rejected": "no"}.get(fact["verdict"])
    identifier = _ID_PREFIX + fact["fact_id"]
    return {
        **flat_fact(fact),
        "verdict": verdict,
        "probability": round(fact["probability"], 3),
        "id": identifier,
    }


def load_sheet(path: Path, facts: pa.Table, arities: Mapping[str, int]) -> list[Decision]:
    """`arities` has the predicates that the sheet may name."""
    rows = read_sheet(path)
    start = next(
        (at for at, row in enumerate(rows) if {"name", "verdict"} <= set(map(name_key, row.cells))), None
    )
    if start is None:
        raise InputError(
            f"{path}: no row has the headings 'name' and 'verdict'. Keep those that review wrote."
        )
    columns = {name_key(heading): column for column, heading in reversed(list(enumerate(rows[start].cells)))}
    if "predicate" not in columns and len(arities) > 1:
        raise InputError(f"{path}: there is no 'predicate' column. Add one, or give --predicate.")
    by_id = {fact["fact_id"]: fact for fact in rows_of(facts.select(["fact_id", "predicate", "arguments"]))}
    decisions: dict[VerdictKey, tuple[int, Decision]] = {}
    for row in rows[start + 1 :]:
        cells = {heading: row.cell(column) for heading, column in columns.items()}
        if cells["verdict"].casefold() in _UNDECIDED or row.cells == rows[start].cells:
            continue
        try:
            decision = _decision(
                cells, by_id.get(cells.get("id", "").lower().removeprefix(_ID_PREFIX)), arities
            )
        except InputError as error:
            raise InputError(f"{path}:{row.line}: {printable(str(error))} Nothing was loaded.") from error
        line, first = decisions.setdefault(
            verdict_key(decision.predicate, decision.arguments), (row.line, decision)
        )
        if first.accepted != decision.accepted:
            raise InputError(
                f"{path}:{row.line}: '{printable(cells['name'])}' has another verdict on line {line}. "
                "Keep one of the two. Nothing was loaded."
            )
    return [decision for _, decision in decisions.values()]


def _decision(cells: Mapping[str, str], fact: Row | None, arities: Mapping[str, int]) -> Decision:
    word = cells["verdict"].casefold().rstrip(".")
    if word not in VERDICT_WORDS:
        raise InputError(f"'{cells['verdict']}' is not a verdict. Write yes, no or clear, or leave it empty.")
    if not cells.get("predicate") and len(arities) > 1:
        raise InputError("the predicate is empty. Name the class or relation.")
    (predicate,) = resolve_names([cells["predicate"]] if cells.get("predicate") else [], arities)
    name = cells["name"]
    if fact is None:
        return Decision(
            predicate, checked_arguments(name, predicate, arities[predicate]), VERDICT_WORDS[word]
        )
    if key_of(name) != key_of(fact_name(fact["arguments"])) and not _MANGLED.search(name):
        raise InputError(
            f"the row's id is that of '{fact_name(fact['arguments'])}', not '{name}'. "
            "Restore the name, or empty the id to judge another name."
        )
    return Decision(
        predicate,
        checked_arguments(fact_name(fact["arguments"]), predicate, arities[predicate]),
        VERDICT_WORDS[word],
    )


def checked_arguments(name: str, predicate: str, arity: int) -> tuple[str, ...]:
    arguments = (name,) if arity == 1 else split_name(name)
    if not all(map(name_key, arguments)):
        raise InputError(f"'{name}' is not a name. Give one with a letter or a digit.")
    if len(arguments) != arity:
        raise InputError(
            f"{predicate} takes {arity} names, and '{name}' is not that. Write them as 'first | second'."
        )
    return arguments
