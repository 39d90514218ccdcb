"""What a generation of a run has stored, which is all that the next one starts from."""

from dataclasses import dataclass, field

from beam_pipelines.run.directory import Run
from schemas.codec import from_row, to_row
from schemas.errors import InputError
from transforms.assess.assessor import Assessor
from transforms.index.store import Shard, shards_in
from transforms.storage import files

HOLDINGS_FORMAT = 1


@dataclass(frozen=True, slots=True)
class Part:
    """One step's output. It is named by its step, so that a run directory can be moved."""

    step: str
    partitions: int = 1
    run: str | None = None
    """The index that has it, if this run does not."""

    def folder(self, run_path: str) -> str:
        return files.join(self.run or run_path, "state", self.step)


@dataclass(frozen=True, slots=True)
class Learned:
    """The full method's. New documents change all of it."""

    mentions: Part
    """Of the given and the learned rules, under their merged names."""
    profiles: Part
    rules: str
    subclasses: dict[str, list[str]]
    counted_outside: bool
    exclusive: dict[str, list[int]]
    """By relation, the positions of the arguments that have one partner."""


@dataclass(slots=True)
class Holdings:
    indexed: list[Part] = field(default_factory=list)
    downloaded: list[Part] = field(default_factory=list)
    """Pages from outside engines: stored, but not searchable."""
    mentions: list[Part] = field(default_factory=list)
    visited: list[Part] = field(default_factory=list)
    """The local pages that were read, if a budget kept that from being all."""
    learned: Learned | None = None
    counts: list[Part] = field(default_factory=list)
    rejects: list[Part] = field(default_factory=list)
    assessors: dict[str, Assessor] = field(default_factory=dict)
    background: dict[str, list[str]] = field(default_factory=dict)
    """A sample of the corpus's names and nouns, as negative examples."""
    documents: int = 0
    characters: int = 0
    counted: int = 0
    """How much of the budget of counts is spent."""
    cycles: int = 0


def shards_of(parts: list[Part], run_path: str) -> list[Shard]:
    return [shard for part in parts for shard in shards_in(part.folder(run_path), part.partitions)]


def save_holdings(run: Run, holdings: Holdings, generation: int) -> None:
    files.write_json(_path(run.path, generation), {"format": HOLDINGS_FORMAT, **to_row(holdings)})


def load_holdings(run_path: str, generation: int) -> Holdings:
    if not files.exists(_path(run_path, generation)):
        raise InputError(f"{run_path}: its state folder is gone, so it can be read but not built on.")
    row = files.read_json(_path(run_path, generation))
    if row["format"] > HOLDINGS_FORMAT:
        raise InputError(f"{run_path}: its state was written by a later release. Upgrade knowitall.")
    return from_row(Holdings, row)


def _path(run_path: str, generation: int) -> str:
    return files.join(run_path, "state", f"generation-{generation}.json")
