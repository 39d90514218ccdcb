"""From documents to profiles of terms, and back to the sentences that have them, as PTransforms."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import apache_beam as beam
from apache_beam.metrics import Metrics

from schemas.identity import name_key
from schemas.mentions import BY_CONTEXT, Appraisal, Mention
from transforms.chunk.tokens import Sentence
from transforms.evidence.gathering import Alias
from transforms.index.portions import Portion
from transforms.language.sentences import sentence_around
from transforms.names.aliases import elect
from transforms.names.profiles import Profiler
from transforms.names.thinning import Thinner, uses_by_key
from transforms.names.uses import ALIAS, Scanner, Use, rule_line
from transforms.rules.extractor import make_mention
from transforms.storage.beam import Composite
from transforms.storage.grouping import Join, Spill

_TERMS_A_BLOCK = 8_000
_PLACES_OF_THE_UNLIKELY = 2
_PROFILED = Metrics.counter("knowitall", "terms profiled")


@dataclass(frozen=True, slots=True)
class ProfileBlock:
    """Some thousands of Profiles, as bytes."""

    partition: int
    data: bytes


class ProfileTerms(Composite):
    """Takes Portions of the text, and the Mentions that rules found. Gives ProfileBlocks and Aliases."""

    def __init__(
        self,
        scanner: Scanner,
        profiler: Profiler,
        vouching: frozenset[tuple[str, str]],
        partitions: int,
        spill: Spill | None,
    ) -> None:
        super().__init__()
        self._scanner, self._profiler, self._vouching = scanner, profiler, vouching
        self._partitions, self._spill = partitions, spill

    def expand(self, inputs: tuple[beam.PCollection, beam.PCollection]) -> tuple[beam.PCollection, ...]:
        portions, mentions = inputs
        scanned = portions | beam.FlatMap(_scan, self._scanner, self._partitions)
        ruled = (
            mentions
            | beam.BatchElements(5_000, 5_000)
            | beam.FlatMap(_ruled, self._vouching, self._partitions)
        )
        mixed = (scanned, ruled) | Join(self._spill) | beam.FlatMap(_profile, self._profiler)
        return tuple(mixed | beam.Partition(lambda item, _: int(isinstance(item, Alias)), 2))


def _scan(portion: Portion, scanner: Scanner, partitions: int) -> Iterator[tuple[int, str]]:
    thinner = Thinner()
    return thinner.blocks((scanner.lines(each, thinner.wants) for each in portion.documents()), partitions)


def _ruled(
    mentions: list[Mention], vouching: frozenset[tuple[str, str]], partitions: int
) -> Iterator[tuple[int, str]]:
    lines = (rule_line(m, (m.predicate, m.rule) in vouching) for m in mentions if len(m.arguments) == 1)
    return Thinner().blocks([lines], partitions)


def _profile(keyed: tuple[int, tuple[Iterable[str], ...]], profiler: Profiler) -> Iterator[object]:
    partition, blocks = keyed
    aliases = []

    def terms() -> Iterator[tuple[list[Use], int, list[Use]]]:
        for senses in uses_by_key(block for source in blocks for block in source):
            if senses[0][0][0].sense == ALIAS:
                votes = senses.pop(0)[0]
                if elected := elect((name_key(vote.name), vote.name, int(vote.offset)) for vote in votes):
                    aliases.append(Alias(votes[0].printed, *elected))
            yield from profiler.worth_profiling(senses)

    every = terms()
    while (profiles := profiler.profiles(islice(every, _TERMS_A_BLOCK))).terms:
        _PROFILED.inc(len(profiles.terms))
        yield ProfileBlock(partition, profiles.to_bytes())
    yield from aliases


class QuoteAppraisals(beam.PTransform):
    """Appraisals to Mentions: the sentences at which their terms were seen."""

    def __init__(self, portions: list[Portion], spill: Spill | None, cycle: int) -> None:
        super().__init__()
        self._portions, self._spill, self._cycle = portions, spill, cycle

    def expand(self, appraisals: beam.PCollection) -> beam.PCollection:
        places = appraisals | beam.BatchElements(2_000, 2_000) | beam.FlatMap(_places, self._portions)
        return (places,) | Join(self._spill) | beam.FlatMap(_quote, self._portions, self._cycle)


_Place = tuple[str, int, str, str, str]
"""A document, an offset, the printed form, the class and the name."""


def _places(appraisals: list[Appraisal], portions: list[Portion]) -> Iterable[tuple[int, list[_Place]]]:
    route = Portion.router(portions)
    parted: dict[int, list[_Place]] = {}
    for a in appraisals:
        for line in a.places.split("\n")[: None if a.chance > 0.3 else _PLACES_OF_THE_UNLIKELY]:
            document, offset, printed = line.split("\t")
            for number in route(document):
                parted.setdefault(number, []).append((document, int(offset), printed, a.predicate, a.name))
    return parted.items()


def _quote(
    keyed: tuple[int, tuple[Iterable[list[_Place]]]], portions: list[Portion], cycle: int
) -> Iterator[Mention]:
    number, group = keyed
    wanted: dict[str, list[_Place]] = {}
    for place in (place for places in group[0] for place in places):
        wanted.setdefault(place[0], []).append(place)
    for document in portions[number].documents(wanted.keys()):
        for _, offset, printed, predicate, name in wanted[document.id]:
            start, end = sentence_around(document.text, offset)
            sentence = Sentence(document.text[start : max(end, offset + len(printed))], (), document, start)
            span = offset - start, offset - start + len(printed)
            yield make_mention(predicate, (name,), (printed,), BY_CONTEXT, sentence, span, cycle)
