"""What all pipelines of one generation are given. It never changes: what they make is in the RunState."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

import apache_beam as beam

from beam_pipelines.run.directory import Run
from beam_pipelines.run.state import RunState, StepOutput, shards_of
from schemas.discover import DiscoverSettings
from schemas.focus import Focus
from schemas.search import SearchHit
from transforms.assess.verdicts import Verdicts
from transforms.evidence.gathering import witnesses_a_site
from transforms.index.beam import EmbeddedEngine
from transforms.index.portions import Portion, portions_of
from transforms.models.hub import Models
from transforms.models.server import ChatServer
from transforms.rules.model import Rule
from transforms.search.interfaces import PhraseCounter
from transforms.storage import files
from transforms.storage.beam import ReadDataset
from transforms.storage.dataset import SCRATCH, Dataset
from transforms.storage.grouping import Spill

T = TypeVar("T")

PAGE_CHARACTERS = 10_000
"""For sizing, before any page is seen."""
_CHARACTERS_A_PARTITION = 16 * 2**20


class Plan(NamedTuple):
    """What the user asked for."""

    focus: Focus
    settings: DiscoverSettings
    templates: Sequence[str]
    """In the rule language."""
    rules: Sequence[Rule]
    verdicts: Verdicts


@dataclass(frozen=True)
class Step:
    """Where one pipeline writes."""

    output: StepOutput
    run_path: str
    spills: bool

    @property
    def folder(self) -> str:
        return self.output.folder(self.run_path)

    def dataset(self, record_type: type[T]) -> Dataset[T]:
        return self.output.dataset(self.run_path, record_type)

    def scratch(self, name: str) -> str:
        return files.join(self.folder, SCRATCH, name)

    @property
    def spill(self) -> Spill | None:
        return Spill(self.scratch("spill"), self.output.partitions) if self.spills else None


@dataclass(frozen=True)
class Job:
    run: Run
    plan: Plan
    characters: int
    """How much text to expect."""
    prefix: str = ""
    """Keeps the steps of one generation apart from the others'."""
    models: Models = field(default_factory=Models)
    server: ChatServer | None = None
    counter: PhraseCounter | None = None
    max_counts: int | None = None

    def step(self, name: str, title: str, build: Callable[[beam.Pipeline, Step], object]) -> Step:
        """Run the pipeline that `build` makes, unless that was done before."""
        launcher = self.run.launcher

        def step_with(partitions: int) -> Step:
            return Step(
                StepOutput(self.prefix + name, partitions),
                self.run.path,
                launcher.spills and files.is_local(self.run.path),
            )

        def work(_: str) -> dict[str, float]:
            rounds = 1 + self.characters // (_CHARACTERS_A_PARTITION * launcher.workers)
            began, step = time.monotonic(), step_with(rounds * launcher.workers)
            with launcher.pipeline(name) as pipeline:
                build(pipeline, step)
            return {"seconds": time.monotonic() - began, "partitions": step.output.partitions}

        # A run may be resumed with other workers, so a finished step says how it was partitioned.
        return step_with(self.run.step(self.prefix + name, title, work)["partitions"])

    def seconds(self, outputs: Iterable[StepOutput]) -> float:
        """What their steps took, whether now or before the run was resumed."""
        return sum(self.run.result(output.step)["seconds"] for output in set(outputs))

    def read(self, outputs: Iterable[StepOutput], record_type: type, label: str = "") -> beam.PTransform:
        datasets: list[Dataset[object]] = [output.dataset(self.run.path, record_type) for output in outputs]
        return f"Read{label}{record_type.__name__}s" >> ReadDataset(*datasets)

    def engine(self, indexed: Iterable[StepOutput]) -> EmbeddedEngine:
        return EmbeddedEngine(tuple(shards_of(indexed, self.run.path)), self.run.launcher.workers)

    def portions(self, state: RunState) -> list[Portion]:
        """All the text that may be read."""
        path, workers = self.run.path, self.run.launcher.workers
        visited = [output.dataset(path, SearchHit) for output in state.visited]
        indexed = portions_of(shards_of(state.indexed, path), workers, visited)
        return indexed + portions_of(shards_of(state.downloaded, path), workers)

    def witnesses_a_site(self, state: RunState) -> int:
        most = witnesses_a_site(len(state.background.get("sites", ())))
        return min(most, self.plan.settings.max_per_site or most)
