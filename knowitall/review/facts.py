"""Reviewing the facts of a discover run."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from knowitall.results.counts import shown_probability
from knowitall.results.explain import find_facts, no_such_fact, print_mentions
from knowitall.results.facts import (
    argument_classes,
    read_facts,
    rows_of,
    select_facts,
    split_by,
    with_evidence,
)
from knowitall.results.folder import Folder
from knowitall.results.names import resolve_names, search_key, spelled_as
from knowitall.results.reviews import read_reviews
from knowitall.results.text import counted, fact_name, heading, note
from knowitall.review.prompt import Question
from knowitall.review.session import OUTCOMES, Review, note_names
from knowitall.review.sheet import FilledSheet, checked_arguments, load_facts, write_sheet
from knowitall.review.store import Decision, save_decisions
from knowitall.selection import ACCEPTED, Selection
from knowitall.terminal import printable
from schemas.codec import Row
from schemas.errors import InputError
from schemas.verdicts import VerdictKey, standing, verdict_key

_SENTENCES = 3


class FactReview(Review):
    noun = "fact"
    headings = ("name", "verdict")

    def _predicates(self) -> list[str]:
        return resolve_names(self._selection.names, self._manifest.predicates)

    def _arities(self) -> dict[str, int]:
        classes = argument_classes(self._manifest)
        return {predicate: len(classes[predicate]) for predicate in self._predicates()}

    def _select(self, selection: Selection) -> pa.Table:
        return select_facts(self._folder, self._manifest, selection)

    def _seeds(self, rows: pa.Table) -> pa.Table:
        parts = [rows.slice(0, 0)]
        for predicate, own in split_by(rows, "predicate").items():
            keys = {search_key(fact_name(seed)) for seed in self._manifest.predicates[predicate].seeds}
            parts.append(own.take(pa.array(sorted({row for row, _ in spelled_as(own, keys)}), pa.int64())))
        return pa.concat_tables(parts)

    def _accepted(self) -> dict[VerdictKey, bool]:
        verdicts = standing(read_reviews(self._folder).verdicts)
        return {key: verdict.accepted for key, verdict in verdicts.items()}

    def _questions(self, rows: pa.Table) -> Iterator[Question]:
        return (_FactQuestion(self._folder, fact) for fact in with_evidence(self._folder, rows, _SENTENCES))

    def _write_sheet(self, rows: pa.Table, path: Path) -> str:
        write_sheet(path, with_evidence(self._folder, rows, 1))
        return f"Wrote {counted(len(rows), 'fact')} to {path}. Put yes or no in its verdict column, and then:"

    def _load_sheet(self, sheet: FilledSheet) -> list[str]:
        facts, before = read_facts(self._folder), self._accepted()
        decisions = load_facts(sheet, facts, self._arities())
        overturned = [
            fact_name(decision.arguments)
            for decision in decisions
            if before.get(verdict_key(decision.predicate, decision.arguments))
            not in (None, decision.accepted)
        ]
        note_names("The run had another verdict on", overturned)
        return self._save(facts, decisions)

    def _decide(self, names: Sequence[tuple[str, bool | None]]) -> list[str]:
        facts = read_facts(self._folder)
        facts = facts.filter(pc.is_in(facts["predicate"], pa.array(self._predicates(), pa.string())))
        decisions = [self._decision(facts, name, accepted) for name, accepted in names]
        keys = {
            (verdict_key(decision.predicate, decision.arguments), decision.accepted) for decision in decisions
        }
        if len(keys) > len(dict(keys)):
            raise InputError("a name was given two different verdicts. Keep one of the two.")
        return self._save(facts, decisions)

    def _decision(self, facts: pa.Table, name: str, accepted: bool | None) -> Decision:
        found = find_facts(facts, name)
        # Names come before aliases, so this is each predicate's closest fact.
        owners = {fact["predicate"]: tuple(fact["arguments"]) for fact in reversed(list(rows_of(found)))}
        if len(owners) > 1:
            raise InputError(
                f"'{name}' is a fact of {' and '.join(sorted(owners))}. Choose one with --predicate."
            )
        if owners:
            predicate, arguments = owners.popitem()
            _note_other_name(name, arguments)
            return Decision(predicate, arguments, accepted)
        if len(self._selection.names) != 1:
            raise InputError(
                f"{no_such_fact(facts, name)} To judge a name that was not found, give --predicate."
            )
        ((predicate, arity),) = self._arities().items()
        return Decision(predicate, checked_arguments(name, predicate, arity), accepted)

    def _save(self, facts: pa.Table, decisions: Sequence[Decision]) -> list[str]:
        found = spelled_as(facts, {search_key(fact_name(decision.arguments)) for decision in decisions})
        predicates = facts["predicate"].to_pylist()
        spellings: dict[tuple[str, ...], int] = {}
        for row, key in found:
            spellings.setdefault((predicates[row], *key), row)
        withdrawn, unknown = [], []
        for decision in decisions:
            position = spellings.get((decision.predicate, *search_key(fact_name(decision.arguments))))
            if position is None and decision.accepted is not None:
                unknown.append(fact_name(decision.arguments))
            elif position is not None and decision.accepted is None:
                # The verdict may be on a spelling that has since become an alias.
                aliases = facts["aliases"][position].as_py()
                withdrawn += [Decision(decision.predicate, search_key(alias), None) for alias in aliases]
            elif position is not None:
                _note_other_name(fact_name(decision.arguments), facts["arguments"][position].as_py())
        save_decisions(self._folder, [*withdrawn, *decisions])
        note_names("Kept as examples for rescore, though not among the facts", unknown)
        return [OUTCOMES[decision.accepted] for decision in decisions]


class _FactQuestion(Question):
    def __init__(self, folder: Folder, fact: Row) -> None:
        self._folder, self._fact = folder, fact

    def show(self, place: str) -> None:
        fact = self._fact
        figures = [
            f"probability {shown_probability(fact['probability'])}",
            counted(fact["documents"], "document"),
        ]
        figures += [f"{fact['verdict']} before"] if fact["verdict"] else []
        name = heading(fact_name(fact["arguments"]))
        print(f"{place}  {printable(fact['predicate'])}: {name}  ({', '.join(figures)})")
        print_mentions(fact["evidence"])

    def answer(self, key: str) -> None:
        self._save(key == "y")
        self.outcome = OUTCOMES[key == "y"]

    def undo(self) -> None:
        self._save(self._fact["verdict"] == ACCEPTED if self._fact["verdict"] else None)
        self.outcome = None

    def _save(self, accepted: bool | None) -> None:
        fact = self._fact
        save_decisions(self._folder, [Decision(fact["predicate"], tuple(fact["arguments"]), accepted)])


def _note_other_name(given: str, arguments: Sequence[str]) -> None:
    """Someone who rejects a wrong alias may not mean to reject the fact that has it."""
    if search_key(given) != search_key(name := fact_name(arguments)):
        note(f"'{given}' stands for '{name}' in this run, so the verdict bears on that fact.")
