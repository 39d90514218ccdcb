"""What one step takes in: the files that it reads, and what it carries over from earlier steps."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import apache_beam as beam

from beam_pipelines.run.directory import Run
from beam_pipelines.run.ledger import HeldFile, Ledger
from beam_pipelines.run.state import StepOutput
from schemas.corpus import CorpusFile, ReadOptions, Unread
from transforms.corpus.beam import ReadPages
from transforms.corpus.listing import estimate_bytes
from transforms.storage import files
from transforms.storage.beam import Outcome, ReadDataset, WriteDataset
from transforms.storage.dataset import Dataset

FETCHED = "fetched:"
"""How the origin of the pages that a run fetched itself begins."""


@dataclass(frozen=True)
class Intake:
    to_read: Sequence[HeldFile]
    options: ReadOptions
    carried: Sequence[StepOutput] = ()
    """The steps that it replaces."""
    kept: Sequence[HeldFile] = ()
    """Their files that stay."""
    withdrawn: frozenset[str] = frozenset()
    """The origins of their others."""

    @classmethod
    def of(cls, corpus: Iterable[CorpusFile], options: ReadOptions) -> "Intake":
        return cls([HeldFile(file, options) for file in corpus], options)

    @property
    def held(self) -> list[HeldFile]:
        return [*self.kept, *self.to_read]

    @property
    def has_fetched(self) -> bool:
        return any(held.file.origin.startswith(FETCHED) for held in self.kept)

    @property
    def size(self) -> int:
        return int(estimate_bytes([held.file for held in self.held]) * self.options.sample)

    def read(self, pipeline: beam.Pipeline, run: Run, step: str) -> Outcome:
        """Pages and Unread."""
        ledger = Ledger(run.path, step)
        ledger.begin(self.held)
        own = {held.file.path: held.read for held in self.to_read if held.read != self.options}
        corpus = [held.file for held in self.to_read]
        pages: Outcome = pipeline | ReadPages(
            corpus, self.options, run.launcher.workers, own, ledger.digests_folder
        )
        return pages

    def carry(
        self, pipeline: beam.Pipeline, name: str, stored: Sequence[Dataset[Any]]
    ) -> list[beam.PCollection]:
        """What stays of the replaced steps' records, which have an origin."""
        if not stored:
            return []
        records = pipeline | f"Earlier{name}" >> ReadDataset(*stored)
        return [records | f"Kept{name}" >> beam.Filter(_stays, self.withdrawn)]

    def store_unread(self, run: Run, step: str, unread: beam.PCollection) -> beam.PCollection:
        """Adds what the kept files had of it, and stores all for the next `add`."""
        earlier = [_unread_in(output.folder(run.path)) for output in self.carried]
        if carried := self.carry(unread.pipeline, "Unread", earlier):
            unread = (unread, *carried) | "AllUnread" >> beam.Flatten()
        _ = unread | "WriteUnread" >> WriteDataset(_unread_in(run.folder(step)))
        return unread


def as_fetched(archives: Iterable[CorpusFile]) -> tuple[CorpusFile, ...]:
    return tuple(replace(file, name=FETCHED + file.path.rpartition("/")[2]) for file in archives)


def _stays(record: Any, withdrawn: frozenset[str]) -> bool:
    return record.origin not in withdrawn


def _unread_in(step_folder: str) -> Dataset[Unread]:
    return Dataset(files.join(step_folder, "unread"), Unread)
