"""Reading a sample of terms and appraising all of them, as PTransforms."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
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
from transforms.learn.reader import Question, Reading, read_with_filler, read_with_server
from transforms.learn.sample import EXAMPLE_TERMS, Sample, draw, draw_examples
from transforms.learn.teacher import next_questions
from transforms.models.encoder import embed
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


class DrawSample(beam.PTransform):
    """ProfileBlocks to one Sample. The keys in `judged` are sure to be in it."""

    def __init__(self, embedder: str, judged: Container[str]) -> None:
        super().__init__()
        self._embedder, self._judged = embedder, judged

    def expand(self, blocks: beam.PCollection) -> beam.PCollection:
        drawn = blocks | beam.CombineGlobally(_Draw(partial(draw, judged=self._judged))).without_defaults()
        names = drawn | "Names" >> beam.Map(lambda profiles: sorted({term.name for term in profiles.terms}))
        vectors = names | Deal(10 * _HAND) | beam.Map(_embed, self._embedder)
        return drawn | beam.Map(_with_vectors, AsList(vectors))


class DrawExamples(beam.PTransform):
    """ProfileBlocks to the one Profiles that the rules' student is trained on."""

    def expand(self, blocks: beam.PCollection) -> beam.PCollection:
        return blocks | beam.CombineGlobally(_Draw(draw_examples)).without_defaults()


class _Draw(beam.CombineFn):
    def __init__(self, choose: Callable[[Iterable[Profiles]], Profiles]) -> None:
        self._choose = choose

    def create_accumulator(self) -> list[Profiles]:
        return []

    def add_input(self, parts: list[Profiles], block: ProfileBlock) -> list[Profiles]:
        parts.append(Profiles.from_bytes(block.data))
        return self.compact(parts) if sum(len(part.terms) for part in parts) > 2 * EXAMPLE_TERMS else parts

    def merge_accumulators(self, lists: Iterable[list[Profiles]]) -> list[Profiles]:
        merged: list[Profiles] = []
        for parts in lists:
            merged = self.compact(merged + parts)
        return merged

    def compact(self, parts: list[Profiles]) -> list[Profiles]:
        return [self._choose(parts)] if parts else []

    def extract_output(self, parts: list[Profiles]) -> Profiles:
        return self._choose(parts)


def _embed(names: list[str], embedder: str) -> tuple[list[str], bytes]:
    return names, embed(names, embedder).astype(np.float16).tobytes()


def _with_vectors(profiles: Profiles, embedded: list[tuple[list[str], bytes]]) -> Sample:
    rows = (
        zip(names, np.frombuffer(data, np.float16).reshape(len(names), -1), strict=True)
        for names, data in embedded
    )
    vectors = {name: vector for pairs in rows for name, vector in pairs}
    return Sample(profiles, np.array([vectors[term.name] for term in profiles.terms], np.float32))


@dataclass(frozen=True)
class NameReader:
    focus: Focus
    meaning: Meaning
    models: Models
    server: ChatServer | None
    budget: int


class ReadNames(Composite):
    """A Sample to Readings. Each round reads what the earlier ones left in doubt."""

    def __init__(self, reader: NameReader) -> None:
        super().__init__()
        self._reader = reader

    def expand(self, sample: beam.PCollection) -> Outcome:
        reader = self._reader
        readings, rejects = sample | "None" >> beam.FlatMap(lambda _: ()), []
        for number in range(ROUNDS):
            count = (reader.budget + number) // ROUNDS
            new = (
                sample
                | f"Choose{number}" >> beam.Map(next_questions, AsList(readings), reader.meaning, count)
                | f"Deal{number}" >> Deal()
                | f"Read{number}" >> beam.FlatMap(_read, reader.focus, reader.models, reader.server)
                | f"Split{number}" >> SplitRejects()
            )
            readings = (readings, new.results) | f"Readings{number}" >> beam.Flatten()
            rejects.append(new.rejects)
        return Outcome(readings, rejects | "Rejects" >> beam.Flatten())


def _read(
    questions: Sequence[Question], focus: Focus, models: Models, server: ChatServer | None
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
    """Appraisals to one table of Members."""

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
    hashes = np.array([key_hash(name_key(appraisal.name)) for appraisal in appraisals], np.int64)
    # A name that several documents print can stand for the longer one that a biography opens with.
    is_known = [len({place[:16] for place in appraisal.places.split("\n")}) > 1 for appraisal in appraisals]
    return Members.of(hashes, chances, np.array(is_known, np.float32))


def _read_all(stored: Dataset[ProfileBlock], partition: int) -> Iterator[Profiles]:
    return (Profiles.from_bytes(block.data) for block in stored.read(partition))
