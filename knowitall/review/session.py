"""What the review command does."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from knowitall.results.explain import find_facts, no_such_fact
from knowitall.results.facts import (
    argument_classes,
    read_facts,
    rows_of,
    select_facts,
    split_by,
    with_evidence,
)
from knowitall.results.formats import output_path
from knowitall.results.names import key_of, resolve_names, spelled_as
from knowitall.results.reviews import read_reviews
from knowitall.results.run import open_results
from knowitall.results.text import counted, fact_name, heading, note, print_table
from knowitall.review.prompt import ask_about
from knowitall.review.queue import most_worth_asking
from knowitall.review.sampling import draw, draw_order, estimate
from knowitall.review.sheet import checked_arguments, load_sheet, write_sheet
from knowitall.review.store import Decision, save_decisions, save_sample
from knowitall.selection import ANY, UNJUDGED, Selection
from schemas.errors import InputError
from schemas.verdicts import Stratum, standing, verdict_key

_SENTENCES = 3


class Review:
    def __init__(self, path: str, selection: Selection) -> None:
        self._folder, self._manifest = open_results(path)
        if self._manifest.job != "discover":
            raise InputError(
                f"{path}: review judges facts, and this run has records. Check those with evaluate."
            )
        self._command = f"knowitall review {shlex.quote(path)}"
        self._rescore = f"knowitall rescore {shlex.quote(path)}"
        self._selection = selection
        self._predicates = resolve_names(selection.names, self._manifest.predicates)
        classes = argument_classes(self._manifest)
        self._arities = {predicate: len(classes[predicate]) for predicate in self._predicates}

    def listed(self, limit: int | None, seeds: bool) -> pa.Table:
        """The facts that have no verdict yet, unless the selection asks for others."""
        selection = replace(self._selection, verdict=self._selection.verdict or UNJUDGED)
        facts = select_facts(self._folder, self._manifest, selection)
        if seeds:
            parts = [facts.slice(0, 0)]
            for predicate, own in split_by(facts, "predicate").items():
                keys = {key_of(fact_name(seed)) for seed in self._manifest.predicates[predicate].seeds}
                parts.append(
                    own.take(pa.array(sorted({row for row, _ in spelled_as(own, keys)}), pa.int64()))
                )
            facts = pa.concat_tables(parts)
        return facts if limit is None else most_worth_asking(facts, limit)

    def sampled(self, size: int) -> pa.Table:
        """Draw a sample and keep it with the run. Gives its facts that need a verdict, shuffled."""
        floor = self._selection.min_probability
        if self._selection != Selection(self._selection.names, floor):
            raise InputError(
                "--sample takes no filter but --predicate and --min-probability. Leave the others out."
            )
        facts = select_facts(self._folder, self._manifest, Selection(self._selection.names, verdict=ANY))
        accepted = self._accepted()
        strata: list[Stratum] = []
        parts = [facts.slice(0, 0)]
        for predicate, own in split_by(facts, "predicate").items():
            names = list(map(tuple, own["arguments"].to_pylist()))
            candidates = list(zip(names, own["probability"].to_pylist(), strict=True))
            drawn = draw(predicate, candidates, size, floor, self._manifest.generation)
            strata += drawn
            pending = {
                name for band in drawn for name in band.drawn if verdict_key(predicate, name) not in accepted
            }
            rows = [row for row, name in enumerate(names) if name in pending]
            # Shuffled, so that a review that stops halfway has still seen a random sample of every band.
            rows.sort(key=lambda row: draw_order("", names[row]))
            parts.append(own.take(pa.array(rows, pa.int64())))
        save_sample(self._folder, strata)
        return pa.concat_tables(parts)

    def ask(self, facts: pa.Table) -> None:
        if not len(facts):
            note("Nothing is left to review here. --verdict any includes facts that have a verdict.")
            self.print_estimates()
            return
        rows = with_evidence(self._folder, facts, _SENTENCES)
        self._report(ask_about(rows, len(facts), lambda decision: save_decisions(self._folder, [decision])))

    def sheet_path(self, out: str) -> Path:
        path = output_path(out, self._folder, "", ".csv")
        if path.exists():
            raise InputError(
                f"--out {out}: the file exists, and may hold verdicts. Name another, or remove it."
            )
        return path

    def write(self, facts: pa.Table, path: Path) -> None:
        write_sheet(path, with_evidence(self._folder, facts, 1))
        print(
            f"Wrote {counted(len(facts), 'fact')} to {path}. Put yes or no in its verdict column, and then:"
        )
        print(f"  {self._command} --load {shlex.quote(str(path))}")

    def load(self, path: Path) -> None:
        facts = read_facts(self._folder)
        decisions = load_sheet(path, facts, self._arities)
        if not decisions:
            note(f"{path}: the verdict column is empty. Put yes or no in it, and save the file as CSV.")
        self._save(facts, decisions)

    def decide(self, names: Sequence[tuple[str, bool | None]]) -> None:
        facts = read_facts(self._folder)
        facts = facts.filter(pc.is_in(facts["predicate"], pa.array(self._predicates, pa.string())))
        decisions = [self._decision(facts, name, accepted) for name, accepted in names]
        keys = {
            (verdict_key(decision.predicate, decision.arguments), decision.accepted) for decision in decisions
        }
        if len(keys) > len(dict(keys)):
            raise InputError("a name was given two different verdicts. Keep one of the two.")
        self._save(facts, decisions)

    def print_estimates(self, required: bool = False) -> None:
        accepted, strata = self._accepted(), read_reviews(self._folder).strata
        printed = False
        for predicate in self._predicates:
            own = [stratum for stratum in strata if stratum.predicate == predicate]
            if not (estimates := estimate(own, accepted)):
                continue
            printed = True
            older = own[0].generation != self._manifest.generation
            print(
                f"\n{heading(predicate)}: precision from the sample"
                + f" of generation {own[0].generation}" * older
            )
            rows = [
                (
                    f"{e.threshold:g}",
                    f"{e.facts:,}",
                    f"{e.reviewed:,}",
                    f"{e.precision:.2f}",
                    f"{e.low:.2f} to {e.high:.2f}",
                )
                for e in estimates
            ]
            print_table(
                ("threshold", "facts", "reviewed", "precision", "95% interval"), rows, range(4), indent=2
            )
            drawn = [verdict_key(predicate, name) for stratum in own for name in stratum.drawn]
            if waiting := sum(key not in accepted for key in drawn):
                print(f"  {waiting:,} of the {len(drawn):,} drawn have no verdict, which may bias this.")
        if required and not printed:
            raise InputError(
                f"no random sample has been reviewed yet. Begin with: {self._command} --sample 50"
            )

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
        (predicate,) = self._predicates
        return Decision(predicate, checked_arguments(name, predicate, self._arities[predicate]), accepted)

    def _save(self, facts: pa.Table, decisions: Sequence[Decision]) -> None:
        found = spelled_as(facts, {key_of(fact_name(decision.arguments)) for decision in decisions})
        predicates = facts["predicate"].to_pylist()
        spellings: dict[tuple[str, ...], int] = {}
        for row, key in found:
            spellings.setdefault((predicates[row], *key), row)
        withdrawn, unknown = [], []
        for decision in decisions:
            position = spellings.get((decision.predicate, *key_of(fact_name(decision.arguments))))
            if position is None and decision.accepted is not None:
                unknown.append(fact_name(decision.arguments))
            elif position is not None and decision.accepted is None:
                # The verdict may be on a spelling that has since become an alias.
                aliases = facts["aliases"][position].as_py()
                withdrawn += [Decision(decision.predicate, key_of(alias), None) for alias in aliases]
            elif position is not None:
                _note_other_name(fact_name(decision.arguments), facts["arguments"][position].as_py())
        save_decisions(self._folder, [*withdrawn, *decisions])
        if unknown:
            listed = "; ".join(unknown[:10]) + "; …" * (len(unknown) > 10)
            note(f"Kept as examples for rescore, though not among the facts: {listed}")
        self._report(decisions)

    def _report(self, decisions: Sequence[Decision]) -> None:
        answers = [decision.accepted for decision in decisions]
        cleared = f", {answers.count(None):,} cleared" if None in answers else ""
        total = f"The run has {counted(len(self._accepted()), 'verdict')}"
        print(f"{answers.count(True):,} accepted, {answers.count(False):,} rejected{cleared}. {total}.")
        self.print_estimates()
        if decisions:
            note(f"show, report and export use them now. To train on them too: {self._rescore}")

    def _accepted(self) -> dict[tuple[str, ...], bool]:
        return {
            key: verdict.accepted for key, verdict in standing(read_reviews(self._folder).verdicts).items()
        }


def _note_other_name(given: str, arguments: Sequence[str]) -> None:
    """Someone who rejects a wrong alias may not mean to reject the fact that has it."""
    if key_of(given) != key_of(name := fact_name(arguments)):
        note(f"'{given}' stands for '{name}' in this run, so the verdict bears on that fact.")
