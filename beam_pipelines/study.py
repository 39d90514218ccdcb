"""One generation of a discover run, as its pipelines see it."""

import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import apache_beam as beam

from beam_pipelines.holdings import Holdings, Part, shards_of
from beam_pipelines.run.directory import Run
from schemas.discover import DiscoverSettings
from schemas.focus import Focus
from transforms.assess.homes import Homes
from transforms.assess.verdicts import Verdicts
from transforms.index.beam import EmbeddedEngine
from transforms.rules.model import Rule
from transforms.search.interfaces import PhraseCounter
from transforms.storage import files
from transforms.storage.beam import Spread
from transforms.storage.dataset import Dataset

T = TypeVar("T")


@dataclass
class Study:
    run: Run
    focus: Focus
    settings: DiscoverSettings
    rules: list[Rule]
    holdings: Holdings
    verdicts: Verdicts
    partitions: int
    prefix: str = ""
    """Keeps the steps of one generation apart from the others'."""
    model: str = ""
    counter: PhraseCounter | None = None
    max_counts: int | None = None
    seconds: float = 0.0
    """What its steps took, whether now or before the run was resumed."""
    modelled: tuple[str, ...] = ()
    """The classes that have a context model."""
    expendable: list[Part] = field(default_factory=list)
    """Large, and of no use once the tables are written."""

    def step(self, name: str, title: str, build: Callable[[beam.Pipeline, str], object]) -> Part:
        """Run the pipeline that `build` makes, given its folder, unless that was done before."""

        def work(folder: str) -> Mapping[str, float]:
            began = time.monotonic()
            with self.run.launcher.pipeline(name) as pipeline:
                build(pipeline, folder)
            return {"seconds": time.monotonic() - began}

        self.seconds += self.run.step(self.prefix + name, title, work)["seconds"]
        return Part(self.prefix + name, self.partitions)

    def folder(self, part: Part) -> str:
        return part.folder(self.run.path)

    def output(self, folder: str, record_type: type[T]) -> Dataset[T]:
        return Dataset(files.join(folder, record_type.__name__.lower()), record_type, self.partitions)

    def stored(self, part: Part, record_type: type[T]) -> Dataset[T]:
        folder = files.join(self.folder(part), record_type.__name__.lower())
        return Dataset(folder, record_type, part.partitions)

    def homes(self, parts: Iterable[Part], record_type: type[T]) -> Homes[T]:
        return Homes(tuple(self.stored(part, record_type) for part in parts), self.partitions)

    def each_partition(self) -> Any:
        return Spread(range(self.partitions))

    def engine(self, parts: list[Part]) -> EmbeddedEngine:
        return EmbeddedEngine(tuple(shards_of(parts, self.run.path)), self.run.launcher.workers)
