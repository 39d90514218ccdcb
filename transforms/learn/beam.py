"""Reading a sample of terms and appraising all of them, as PTransforms."""

from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import apache_beam as beam
import numpy as np
from apache_beam.metrics import Metrics
from apache_beam.pvalue import AsList, AsSingleton

from schemas.corpus import Reject
from schemas.focus import Focus
from schemas.identity import name_key
from schemas.mentions import Appraisal
from transforms.learn.appraisal import appraise, first_guess
from transforms.learn.meaning import Meaning
from transforms.learn.questions import next_questions
from transforms.learn.reader import Reading, TermQuestion, read_with_filler, read_with_server
from transforms.learn.sample import Drawn, Sample, draw, highest, priorities
from transforms.models.hub import Models
from transforms.models.server import ChatServer
from transforms.names.beam import ProfileBlock
from transforms.names.members import Members
from transforms.names.profiles import Profiles, key_hash
from transforms.storage.beam import Composite, Outcome, SplitRejects
from transforms.storage.dataset import Dataset

T = TypeVar("T")
ROUNDS = 3

_HAND = 100
_READ = Metrics.counter("knowitall", "names read")


class Deal(beam.PTransform):
    """Cuts a list into short ones, and spreads those over the workers."""

    def __init__(self, size: int = _HAND) -> None:
        super().__init__()
        self._size = size

    def expand(self, lists: beam.PCollection) -> beam.PCollection:
        return lists | beam.FlatMap(_cut, self._size).with_output_types(Any) | beam.Reshuffle()


def _cut(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


class DrawTerms(beam.PTransform):
    """The numbers of a dataset's partitions to what is Drawn. A first pass finds the priority needed."""

    def __init__(self, stored: Dataset[ProfileBlock], embedder: str, judged: Container[str]) -> None:
        super().__init__()
        self._stored, self._embedder, self._judged = stored, embedder, judged

    def expand(self, partitions: beam.PCollection) -> beam.PCollection:
        stored, embedder, judged = self._stored, self._embedder, self._judged
        best = (
            partitions
            | "Rank" >> beam.Map(lambda n: highest(priorities(p, judged) for p in _read_all(stored, n)))
            | beam.CombineGlobally(highest)
        )
        return partitions | "Draw" >> beam.FlatMap(
            lambda n, best: (draw(p, judged, best, embedder) for p in _read_all(stored, n)), AsSingleton(best)
        )


@dataclass(frozen=True)
class NameReader:
    focus: Focus
    meaning: Meaning
    models: Models
    server: ChatServer | None
    budget: int


class ReadNames(Composite):
    """The one dataset of what was Drawn to Readings. Each round reads what the earlier ones left in doubt."""

    def __init__(self, reader: NameReader) -> None:
        super().__init__()
        self._reader = reader

    def expand(self, drawn: beam.PCollection) -> Outcome:
        reader = self._reader
        readings, rejects = drawn | "None" >> beam.FlatMap(lambda _: ()), []
        for number in range(ROUNDS):
            count = (reader.budget + number) // ROUNDS
            new = (
                drawn
                | f"Choose{number}"
                >> beam.Map(_choose, AsList(readings), reader.focus, reader.meaning, count)
                | f"Deal{number}" >> Deal()
                | f"Read{number}" >> beam.FlatMap(_read, reader.focus, reader.models, reader.server)
                | f"Split{number}" >> SplitRejects()
            )
            readings = (readings, new.results) | f"Readings{number}" >> beam.Flatten()
            rejects.append(new.rejects)
        return Outcome(readings, rejects | "Rejects" >> beam.Flatten())


def _choose(
    drawn: Iterable[Drawn], readings: list[Reading], focus: Focus, meaning: Meaning, count: int
) -> list[TermQuestion]:
    return next_questions(Sample.of(drawn), readings, list(focus.name_classes), meaning, count)


def _read(
    questions: Sequence[TermQuestion], focus: Focus, models: Models, server: ChatServer | None
) -> Iterator[Reading | Reject]:
    _READ.inc(len(questions))
    if server:
        return read_with_server(questions, server, list(focus.name_classes.values()))
    return read_with_filler(questions, models.filler)


class AppraiseTerms(beam.PTransform):
    """The numbers of a dataset's partitions to Appraisals. A first pass finds the likely members."""

    def __init__(self, stored: Dataset[ProfileBlock], lesson: beam.PCollection) -> None:
        super().__init__()
        self._stored, self._lesson = stored, AsSingleton(lesson)

    def expand(self, partitions: beam.PCollection) -> beam.PCollection:
        stored = self._stored
        members = (
            partitions
            | "Guess"
            >> beam.FlatMap(
                lambda n, lesson: (first_guess(p, lesson) for p in _read_all(stored, n)), self._lesson
            )
            | MergeMembers()
        )
        return partitions | "Appraise" >> beam.FlatMap(
            lambda n, *known: (each for p in _read_all(stored, n) for each in appraise(p, *known)),
            self._lesson,
            AsSingleton(members),
        )


class MergeMembers(beam.PTransform):
    """Tables of Members to one."""

    def expand(self, tables: beam.PCollection) -> beam.PCollection:
        return tables | beam.CombineGlobally(Members.merged).without_defaults()


class TabulateMembers(beam.PTransform):
    """Appraisals to one table of Members, which has each key alone and with each of its senses."""

    def __init__(self, classes: list[str]) -> None:
        super().__init__()
        self._classes = classes

    def expand(self, appraisals: beam.PCollection) -> beam.PCollection:
        batches = appraisals | beam.BatchElements(5_000, 5_000), appraisals.pipeline | beam.Create([[]])
        return batches | beam.Flatten() | beam.Map(_tabulate, self._classes) | MergeMembers()


def _tabulate(appraisals: list[Appraisal], classes: list[str]) -> Members:
    chances = np.zeros((len(appraisals), len(classes)), np.float32)
    for row, appraisal in enumerate(appraisals):
        chances[row, classes.index(appraisal.predicate)] = appraisal.chance
    keys = [(name_key(appraisal.name), appraisal.sense) for appraisal in appraisals]
    hashes = np.array([key_hash(key) for key, _ in keys] + [key_hash(*key) for key in keys], np.int64)
    # A name that several documents print can stand for the longer one that a biography opens with.
    is_known = [len({place[:16] for place in appraisal.places.split("\n")}) > 1 for appraisal in appraisals]
    return Members.of(hashes, np.r_[chances, chances], np.array(2 * is_known, np.float32))


def _read_all(stored: Dataset[ProfileBlock], partition: int) -> Iterator[Profiles]:
    return (Profiles.from_bytes(block.data) for block in stored.read(partition))
