"""The user's lists of true facts."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

from knowitall.results.names import NameKey, split_name
from knowitall.results.text import counted, note
from knowitall.review.sheet import VERDICT_WORDS
from schemas.errors import InputError
from schemas.identity import name_key
from schemas.sheets import NameList, SheetRow, read_name_list

_ENDINGS = re.compile(r"\.(csv|tsv|txt)(\.gz)?$", re.IGNORECASE)
_ALIAS_HEADINGS = ("alias", "aliases", "other names", "synonyms")


@dataclass
class GoldList:
    entries: dict[NameKey, tuple[str, ...]] = field(default_factory=dict)
    """Each entry's arguments as the list spells them."""
    aliases: dict[NameKey, list[NameKey]] = field(default_factory=dict)
    """The entries that have each alias."""

    def add(self, arguments: Sequence[str], aliases: Sequence[str] = ()) -> None:
        key = tuple(map(name_key, arguments))
        if all(key):
            self.entries.setdefault(key, tuple(arguments))
            for alias in filter(None, map(name_key, aliases)):
                self.aliases.setdefault((alias,), []).append(key)

    def meanings(self, key: NameKey) -> list[NameKey]:
        return [key] * (key in self.entries) + self.aliases.get(key, [])

    def find(self, arguments: Sequence[str], classes: Sequence["GoldList | None"]) -> NameKey | None:
        """The entry that a spelling stands for. A relation's arguments may use their classes' aliases."""
        key = tuple(map(name_key, arguments))
        if found := self.meanings(key):
            return found[0]
        if len(classes) != len(key):
            return None
        readings = (
            [part, *(meaning[0] for meaning in (own.meanings((part,)) if own else ()))]
            for part, own in zip(key, classes, strict=True)
        )
        return next((reading for reading in product(*readings) if reading in self.entries), None)


def read_gold_list(paths: Sequence[Path], arguments: Mapping[str, Sequence[str]]) -> dict[str, GoldList]:
    """`arguments` has the predicates to look for, each with its arguments' classes; a class is its own."""
    lists: dict[str, GoldList] = {}
    for path in paths:
        for file in _files(path, arguments):
            _read_file(file, arguments, lists)
    return {predicate: lists[predicate] for predicate in arguments if predicate in lists}


def read_class_lists(paths: Sequence[Path], classes: Collection[str]) -> dict[str, GoldList]:
    """The lists that folders have of these classes, whose aliases serve a relation's arguments."""
    files = [file for path in paths if path.is_dir() for file in _named_after(path, classes)]
    return read_gold_list(files, {name: [name] for name in classes})


def _named_after(folder: Path, predicates: Collection[str]) -> list[Path]:
    return [
        file for file in sorted(folder.iterdir()) if _ENDINGS.search(file.name) and _owner(file, predicates)
    ]


def _files(path: Path, predicates: Collection[str]) -> list[Path]:
    if not path.is_dir():
        return [path]
    if not (files := _named_after(path, predicates)):
        raise InputError(
            f"{path}: no file in it is named after a class or relation, as {next(iter(predicates))}.csv is. "
            "Rename the files, or give one of them with --predicate."
        )
    return files


def _owner(path: Path, predicates: Collection[str]) -> str | None:
    stem = _ENDINGS.sub("", path.name).casefold()
    return next((predicate for predicate in predicates if predicate.casefold() == stem), None)


def _read_file(path: Path, arguments: Mapping[str, Sequence[str]], lists: dict[str, GoldList]) -> None:
    owner = next(iter(arguments)) if len(arguments) == 1 else _owner(path, arguments)
    headings = [owner] if owner and len(arguments[owner]) == 1 else []
    sheet = read_name_list(path, 1, headings)
    columns = {name_key(heading): column for column, heading in enumerate(sheet.header)}
    if "predicate" not in columns:
        if owner is None:
            raise InputError(
                f"{path}: it does not say which of {', '.join(arguments)} it lists. "
                "Give --predicate, name the file after one, or add a 'predicate' column."
            )
        if len(arguments[owner]) > 1 and not all(_joined(sheet, row) for row in sheet.rows):
            sheet = read_name_list(path, len(arguments[owner]), arguments[owner])
    alias_column = _alias_column(path, sheet)
    spellings, others, read = {name.casefold(): name for name in arguments}, set(), False
    for row in _true_rows(sheet, columns.get("verdict")):
        written = row.cell(columns["predicate"]) if "predicate" in columns else owner or ""
        if (predicate := spellings.get(written.casefold())) is None:
            others.add(written)
            continue
        names, arity = [row.cell(column) for column in sheet.columns], len(arguments[predicate])
        names = list(split_name(names[0])) if len(names) < arity else names
        if len(names) != arity:
            raise InputError(f"{path}:{row.line}: {predicate} takes {arity} names. Write 'first | second'.")
        aliases = [] if alias_column is None or arity > 1 else re.split("[|;]", row.cell(alias_column))
        lists.setdefault(predicate, GoldList()).add(names, aliases)
        read = True
    if not read:
        raise InputError(f"{path}: it has no name of {' or '.join([owner] if owner else arguments)}.")
    if others:
        note(f"{path}: rows of {counted(len(others), 'other predicate')} are left out: {sorted(others)[:5]}")


def _joined(sheet: NameList, row: SheetRow) -> bool:
    return len(split_name(row.cell(sheet.columns[0]))) > 1


def _true_rows(sheet: NameList, verdict: int | None) -> Iterator[SheetRow]:
    """An exported list or a review sheet also has the facts that were rejected."""
    for row in sheet.rows:
        if verdict is None or VERDICT_WORDS.get(row.cell(verdict).casefold()) is not False:
            yield row


def _alias_column(path: Path, sheet: NameList) -> int | None:
    if sheet.header:
        return next((at for at, cell in enumerate(sheet.header) if name_key(cell) in _ALIAS_HEADINGS), None)
    if sheet.columns != [0] or not any(row.cell(1) for row in sheet.rows):
        return None
    # Without a heading, "Paris,France" must not make France a city.
    if any("|" in row.cell(1) for row in sheet.rows):
        return 1
    note(f"{path}: only the first column is read. To give aliases, head the columns 'name' and 'aliases'.")
    return None
