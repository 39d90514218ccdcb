"""What a generation of a run has stored, which is all that the next one starts from."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeVar

from beam_pipelines.run.directory import Run
from schemas.codec import from_row, to_row
from schemas.errors import InputError
from transforms.assess.assessor import Assessor
from transforms.index.store import Shard, shards_in
from transforms.storage import files
from transforms.storage.dataset import Dataset

T = TypeVar("T")

STATE_FORMAT = 2


@dataclass(frozen=True, slots=True)
class StepOutput:
    """It is named by its step, so that a run directory can be moved."""

    step: str
    partitions: int = 1
    run: str | None = None
    """The index that has it, if this run does not."""

    def folder(self, run_path: str) -> str:
        return files.join(self.run or run_path, "state", self.step)

    def dataset(self, run_path: str, record_type: type[T]) -> Dataset[T]:
        folder = files.join(self.folder(run_path), record_type.__name__.lower())
        return Dataset(folder, record_type, self.partitions)


Outputs = tuple[StepOutput, ...]


@dataclass(frozen=True, slots=True)
class Learned:
    """The full method's. New documents change all of it."""

    profiles: StepOutput
    readings: StepOutput
    """The sample, what the reader said of it, and what the focus's words mean."""
    mentions: StepOutput
    """Of terms in their contexts, and of relations."""


@dataclass(frozen=True, slots=True)
class RunState:
    indexed: Outputs = ()
    downloaded: Outputs = ()
    """Pages from outside engines: stored, but not searchable."""
    mentions: Outputs = ()
    """Those that rules found."""
    visited: Outputs = ()
    """The local pages that were read, if a budget kept that from being all."""
    learned: Learned | None = None
    counts: Outputs = ()
    rejects: Outputs = ()
    assessors: dict[str, Assessor] = field(default_factory=dict)
    background: dict[str, list[str]] = field(default_factory=dict)
    """Samples of the corpus's "names" and "nouns", as negative examples, and of its "sites"."""
    documents: int = 0
    characters: int = 0
    counted: int = 0
    """How much of the budget of counts is spent."""
    cycles: int = 0


def shards_of(outputs: Iterable[StepOutput], run_path: str) -> list[Shard]:
    return [shard for output in outputs for shard in shards_in(output.folder(run_path), output.partitions)]


def save_state(run: Run, state: RunState, generation: int) -> None:
    files.write_json(_path(run.path, generation), {"format": STATE_FORMAT, **to_row(state)})


def load_state(run_path: str, generation: int) -> RunState:
    if not files.exists(_path(run_path, generation)):
        raise InputError(f"{run_path}: its state folder is gone, so it can be read but not built on.")
    row = files.read_json(_path(run_path, generation))
    if row["format"] > STATE_FORMAT:
        raise InputError(f"{run_path}: its state was written by a later release. Upgrade knowitall.")
    # What version 1 learned served a method without a reader. Its facts stand in the tables.
    return from_row(RunState, row | {"learned": None} if row["format"] == 1 else row)


def _path(run_path: str, generation: int) -> str:
    return files.join(run_path, "state", f"generation-{generation}.json")
