"""Instantiating and applying rules as PTransforms."""

from collections.abc import Iterator, Sequence

import apache_beam as beam
from apache_beam.metrics import Metrics
from apache_beam.pvalue import AsList

from schemas.corpus import Document
from schemas.focus import Focus
from schemas.mentions import Mention
from schemas.search import QuerySlice
from transforms.chunk.beam import ChunkNounPhrases
from transforms.chunk.phrases import TaggedSentence
from transforms.chunk.tokens import Sentence
from transforms.rules.extractor import RuleExtractor
from transforms.rules.instantiate import instantiate
from transforms.rules.keywords import queries_for
from transforms.rules.model import Rule
from transforms.rules.parser import parse_rules
from transforms.rules.screen import Screen

_SCREENED = Metrics.counter("knowitall", "pages screened")
_TAGGED = Metrics.counter("knowitall", "sentences tagged")


class InstantiateRules(beam.PTransform):
    """Turns templates, as text in the rule language, into the Rules of a focus's classes and relations."""

    def __init__(self, focus: Focus) -> None:
        super().__init__()
        self._focus = focus

    def expand(self, templates: beam.PCollection) -> beam.PCollection:
        return templates | beam.FlatMap(_instantiate, self._focus)


def _instantiate(text: str, focus: Focus) -> Iterator[Rule]:
    for template in parse_rules(text):
        yield from instantiate(template, focus)


class PlanQueries(beam.PTransform):
    """Rules to QuerySlices without a limit. `loose` queries leave room for modifiers."""

    def __init__(self, loose: bool) -> None:
        super().__init__()
        self._loose = loose

    def expand(self, rules: beam.PCollection) -> beam.PCollection:
        return rules | beam.combiners.ToList().without_defaults() | beam.FlatMap(_slices, self._loose)


def _slices(rules: Sequence[Rule], loose: bool) -> list[QuerySlice]:
    return sorted(
        {QuerySlice(q, rule.target.predicate) for rule in rules for q in queries_for(rule, loose)}, key=repr
    )


class ExtractMentions(beam.PTransform):
    """Documents to Mentions. All rules run in one pass, and only sentences with their keywords are tagged."""

    def __init__(self, rules: beam.PCollection, model: str, resolve: bool, cycle: int) -> None:
        super().__init__()
        self._rules, self._model, self._resolve, self._cycle = AsList(rules), model, resolve, cycle

    def expand(self, documents: beam.PCollection) -> beam.PCollection:
        return (
            documents
            | beam.ParDo(_SelectSentences(), self._rules)
            | ChunkNounPhrases(self._model)
            | beam.ParDo(_ApplyRules(self._resolve, self._cycle), self._rules)
        )


def _in_order(rules: Sequence[Rule]) -> list[Rule]:
    return sorted(set(rules), key=str)


class _SelectSentences(beam.DoFn):
    _screen: Screen | None = None

    def process(self, document: Document, rules: Sequence[Rule]) -> Iterator[Sentence]:
        self._screen = self._screen or Screen(_in_order(rules))
        _SCREENED.inc()
        return self._screen.sentences(document)


class _ApplyRules(beam.DoFn):
    _extractor: RuleExtractor | None = None

    def __init__(self, resolve: bool, cycle: int) -> None:
        self._resolve, self._cycle = resolve, cycle

    def process(self, sentence: TaggedSentence, rules: Sequence[Rule]) -> Iterator[Mention]:
        self._extractor = self._extractor or RuleExtractor(_in_order(rules), self._resolve, self._cycle)
        _TAGGED.inc()
        return self._extractor.mentions(sentence)
