"""What reviewing facts and reviewing records have in common: choosing, sampling and estimating."""

import shlex
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from knowitall.results.facts import split_by
from knowitall.results.folder import Folder
from knowitall.results.formats import output_path
from knowitall.results.reviews import read_reviews
from knowitall.results.spreadsheets import SPREADSHEET_ENDINGS, require_room
from knowitall.results.text import counted, heading, note, print_table
from knowitall.review.prompt import Question, ask_about
from knowitall.review.queue import draw_from, most_worth_asking
from knowitall.review.sampling import draw_order, estimate_precision, in_turn, sample_name
from knowitall.review.sheet import FilledSheet, read_filled_sheet
from knowitall.review.store import save_sample
from knowitall.selection import ACCEPTED, ANY, REJECTED, UNJUDGED, Selection
from schemas.errors import InputError
from schemas.manifest import Manifest
from schemas.verdicts import Stratum, VerdictKey, verdict_key

CORRECTED, CLEARED = "corrected", "cleared"
OUTCOMES = {True: ACCEPTED, False: REJECTED, None: CLEARED}
_NAMES_LISTED = 10


class Review(ABC):
    """Its tables have a fact's `predicate` and `arguments`. A record's are its class and its id."""

    noun: str
    headings: tuple[str, ...]
    """The columns that a sheet must have."""

    def __init__(self, path: str, folder: Folder, manifest: Manifest, selection: Selection) -> None:
        self._run, self._folder, self._manifest = shlex.quote(path), folder, manifest
        self._selection = selection

    def listed(self, limit: int | None, seeds: bool) -> pa.Table:
        """Those that have no verdict yet, unless the selection asks for others."""
        rows = self._select(replace(self._selection, verdict=self._selection.verdict or UNJUDGED))
        rows = self._seeds(rows) if seeds else rows
        return rows if limit is None else most_worth_asking(rows, limit)

    def sampled(self, size: int) -> pa.Table:
        """Draw a sample and keep it with the run. Gives those of it that need a verdict, shuffled."""
        floor = self._selection.min_probability
        if self._selection != Selection(self._selection.names, floor):
            raise InputError(
                "--sample takes no filter but --predicate and --min-probability. Leave the others out."
            )
        everything = self._select(Selection(self._selection.names, verdict=ANY))
        accepted = self._accepted()
        strata: list[Stratum] = []
        parts = [everything.slice(0, 0)]
        for predicate, own in split_by(everything, "predicate").items():
            drawn = draw_from(own, size, floor, self._manifest.generation)
            strata += drawn
            pending = {name for name in in_turn(drawn) if verdict_key(predicate, name) not in accepted}
            names = list(map(tuple, own["arguments"].to_pylist()))
            rows = [row for row, name in enumerate(names) if name in pending]
            # Shuffled, so that a review that stops halfway has still seen a random sample of every band.
            rows.sort(key=lambda row: draw_order("", names[row]))
            parts.append(own.take(pa.array(rows, pa.int64())))
        save_sample(self._folder, strata)
        return pa.concat_tables(parts)

    def ask(self, rows: pa.Table) -> None:
        if len(rows):
            self._report(ask_about(self._questions(rows), len(rows)))
        else:
            note(f"Nothing is left to review here. --verdict any includes {self.noun}s that have a verdict.")
            self.print_estimates()

    def sheet_path(self, out: str) -> Path:
        path = output_path(out, self._folder, "", SPREADSHEET_ENDINGS)
        if path.exists():
            raise InputError(
                f"--out {out}: the file exists, and may hold verdicts. Name another, or remove it."
            )
        return path

    def write(self, rows: pa.Table, path: Path) -> None:
        if path.suffix.lower() == ".xlsx":
            require_room(path, len(rows))
        print(self._write_sheet(rows, path))
        print(f"  knowitall review {self._run} --load {shlex.quote(str(path))}")

    def load(self, path: Path) -> None:
        sheet = read_filled_sheet(path, self.headings)
        outcomes = self._load_sheet(sheet)
        if not outcomes:
            note(f"{sheet.path}: it has no verdict. Put yes or no in the verdict column, and save the file.")
        self._keep_samples(sheet)
        self._report(outcomes)

    def decide(self, names: Sequence[tuple[str, bool | None]]) -> None:
        self._report(self._decide(names))

    def print_estimates(self, required: bool = False) -> None:
        accepted, strata = self._accepted(), read_reviews(self._folder).strata
        printed = False
        for predicate in self._predicates():
            own = [stratum for stratum in strata if stratum.predicate == predicate]
            if not (estimates := estimate_precision(own, accepted)):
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
            header = ("threshold", f"{self.noun}s", "reviewed", "precision", "95% interval")
            print_table(header, rows, range(4), indent=2)
            drawn = [verdict_key(predicate, name) for name in in_turn(own)]
            if waiting := sum(key not in accepted for key in drawn):
                print(f"  {waiting:,} of the {len(drawn):,} drawn have no verdict, which may bias this.")
        if required and not printed:
            command = f"knowitall review {self._run} --sample 50"
            raise InputError(f"no random sample has been reviewed yet. Begin with: {command}")

    def _keep_samples(self, sheet: FilledSheet) -> None:
        """Draws again what a report's queue drew, so that the run has the estimate that the page showed."""
        if not (sizes := sheet.samples()):
            return
        generation = self._manifest.generation
        stored = [band for band in read_reviews(self._folder).strata if band.generation == generation]
        everything = self._select(Selection(self._selection.names, verdict=ANY))
        for predicate, own in split_by(everything, "predicate").items():
            largest = len(in_turn([band for band in stored if band.predicate == predicate]))
            for floor in sorted({floor for _, floor in sizes}):
                bands = draw_from(own, 0, floor, generation)
                if bands and (size := sizes.get((sample_name(bands), floor), 0)) > largest:
                    save_sample(self._folder, draw_from(own, size, floor, generation))
                    largest = size

    def _report(self, outcomes: Sequence[str]) -> None:
        tally = Counter(outcomes)
        words = [ACCEPTED, REJECTED, *(word for word in (CORRECTED, CLEARED) if tally[word])]
        total = f"The run has {counted(len(self._accepted()), 'verdict')}"
        print(f"{', '.join(f'{tally[word]:,} {word}' for word in words)}. {total}.")
        self.print_estimates()
        if outcomes:
            training = training_command(self._manifest, self._run)
            note(f"show, report and export use them now. To train on them too: {training}")

    @abstractmethod
    def _predicates(self) -> list[str]:
        """Those that the selection names."""

    @abstractmethod
    def _select(self, selection: Selection) -> pa.Table: ...

    @abstractmethod
    def _seeds(self, rows: pa.Table) -> pa.Table: ...

    @abstractmethod
    def _accepted(self) -> dict[VerdictKey, bool]:
        """Whether the run had it right, for each that has a verdict."""

    @abstractmethod
    def _questions(self, rows: pa.Table) -> Iterator[Question]: ...

    @abstractmethod
    def _write_sheet(self, rows: pa.Table, path: Path) -> str:
        """Gives the words that say how to fill it in."""

    @abstractmethod
    def _load_sheet(self, sheet: FilledSheet) -> list[str]:
        """Saves its verdicts, and gives their outcomes."""

    @abstractmethod
    def _decide(self, names: Sequence[tuple[str, bool | None]]) -> list[str]:
        """The same for verdicts by name."""


def training_command(manifest: Manifest, run: str) -> str:
    return (
        f"knowitall rescore {run}"
        if manifest.job == "discover"
        else f"knowitall train --gold {run} --out model"
    )


def note_names(remark: str, names: Sequence[str]) -> None:
    if names:
        note(f"{remark}: {'; '.join(names[:_NAMES_LISTED])}" + "; …" * (len(names) > _NAMES_LISTED))
