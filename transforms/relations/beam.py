"""Finding and reading statements of relations, as PTransforms."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, groupby, islice

import apache_beam as beam
from apache_beam.metrics import Metrics
from apache_beam.pvalue import AsDict, AsSingleton

from schemas.corpus import Reject
from schemas.focus import Focus
from schemas.mentions import Mention
from transforms.index.portions import Portion
from transforms.learn.beam import ROUNDS, Deal
from transforms.models.hub import Models
from transforms.models.server import ChatServer
from transforms.names.members import Members
from transforms.relations import reading
from transforms.relations.claims import Claim
from transforms.relations.reading import Answer, Answers, Phrasings
from transforms.relations.statements import Statement, StatementFinder
from transforms.storage.beam import Composite, Outcome, SplitRejects, WriteDataset
from transforms.storage.dataset import Dataset
from transforms.storage.grouping import register_records
from transforms.storage.summary import Summarise, Summary

register_records(Statement)

_BATCH = 5_000
_READ = Metrics.counter("knowitall", "statements read")


@dataclass(frozen=True)
class StatementReader:
    focus: Focus
    claims: Mapping[str, Sequence[Claim]]
    models: Models
    server: ChatServer | None
    budget: int


@dataclass(frozen=True, slots=True)
class _RoutedMention:
    portion: int
    mention: Mention


class FindStatements(beam.PTransform):
    """The Mentions that rules found to all the text's Statements, theirs among them."""

    def __init__(
        self, finder: StatementFinder, portions: list[Portion], members: beam.PCollection, scratch: str
    ) -> None:
        super().__init__()
        self._finder, self._portions, self._members = finder, portions, members
        self._routed = Dataset(scratch, _RoutedMention, max(1, len(portions)))

    def expand(self, mentions: beam.PCollection) -> beam.PCollection:
        stored, known = self._routed, (self._portions, self._finder, AsSingleton(self._members))
        return (
            mentions
            | beam.Filter(lambda mention, names: mention.predicate in names, set(self._finder.claims))
            | beam.BatchElements(2_000, 2_000)
            | beam.FlatMap(_route, self._portions)
            | WriteDataset(stored, lambda routed: routed.portion)
            | "Find" >> beam.FlatMap(lambda number, *rest: _find(number, stored.read(number), *rest), *known)
        )


def _find(
    number: int,
    routed: Iterable[_RoutedMention],
    portions: list[Portion],
    finder: StatementFinder,
    members: Members,
) -> Iterator[Statement]:
    ruled: dict[str, list[Mention]] = {}
    for each in routed:
        ruled.setdefault(each.mention.document, []).append(each.mention)
    for document in portions[number].documents() if portions else ():
        yield from finder.statements(document, members, ruled.get(document.id, ()))


def _route(mentions: list[Mention], portions: list[Portion]) -> list[_RoutedMention]:
    route = Portion.router(portions)
    return [_RoutedMention(number, mention) for mention in mentions for number in route(mention.document)]


class DrawPool(beam.PTransform):
    """Statements to those that the reader's are chosen from."""

    def __init__(self, claims: Mapping[str, Sequence[Claim]]) -> None:
        super().__init__()
        self._sizes = {name: reading.POOL_STATEMENTS // len(claims) for name in claims if claims[name]}

    def expand(self, statements: beam.PCollection) -> beam.PCollection:
        best = statements | Summarise(_offer, self._sizes)
        return best | "Each" >> beam.FlatMap(lambda summary: chain.from_iterable(summary.lists.values()))


def _offer(summary: Summary, statement: Statement, sizes: Mapping[str, int]) -> None:
    if size := sizes.get(statement.mention.predicate):
        summary.offer(statement.mention.predicate, size, reading.rank(statement), statement)


class ReadStatements(Composite):
    """The pool's one dataset to pairs of a key and an Answer. A round reads what the last made promising."""

    def __init__(self, reader: StatementReader) -> None:
        super().__init__()
        self._reader = reader

    def expand(self, pool: beam.PCollection) -> Outcome:
        answers, rejects = pool | "None" >> beam.FlatMap(lambda _: ()), []
        for number in range(ROUNDS):
            count = (self._reader.budget + number) // ROUNDS
            new = (
                pool
                | f"Choose{number}" >> beam.Map(reading.next_statements, AsDict(answers), count)
                | f"Deal{number}" >> Deal()
                | f"Read{number}" >> beam.FlatMap(_read, self._reader)
                | f"Split{number}" >> SplitRejects()
            )
            answers = (answers, new.results) | f"Answers{number}" >> beam.Flatten()
            rejects.append(new.rejects)
        return Outcome(answers, rejects | "Rejects" >> beam.Flatten())


def _read(statements: Sequence[Statement], reader: StatementReader) -> Iterator[tuple[int, Answer] | Reject]:
    _READ.inc(len(statements))
    return reading.read(statements, reader.claims, reader.models, reader.server, reader.focus)


class WeighStatements(beam.PTransform):
    """The numbers of a dataset's partitions to the Mentions of its Statements that may hold."""

    def __init__(
        self,
        stored: Dataset[Statement],
        focus: Focus,
        backlog: float,
        pool: beam.PCollection,
        answers: beam.PCollection,
    ) -> None:
        super().__init__()
        self._stored, self._focus, self._backlog = stored, focus, backlog
        self._pool, self._answers = pool, answers

    def expand(self, partitions: beam.PCollection) -> beam.PCollection:
        stored = self._stored
        students = self._pool | beam.Map(_learn, AsDict(self._answers))
        return partitions | beam.FlatMap(
            lambda number, *known: _weigh(stored.read(number), *known),
            self._focus,
            self._backlog,
            AsDict(self._answers),
            AsSingleton(students),
        )


def _learn(pool: Iterable[Statement], answers: Answers) -> dict[str, Phrasings]:
    return {name: Phrasings.learn(statements, answers) for name, statements in reading.ranked(pool).items()}


def _weigh(
    statements: Iterator[Statement],
    focus: Focus,
    backlog: float,
    answers: Answers,
    students: Mapping[str, Phrasings],
) -> Iterator[Mention]:
    while batch := sorted(islice(statements, _BATCH), key=_relation):
        for name, group in groupby(batch, _relation):
            yield from reading.weighed(
                list(group), answers, students.get(name), focus.relations[name].arguments, backlog
            )


def _relation(statement: Statement) -> str:
    return statement.mention.predicate
