"""The stages of extraction, in order, for the pages of one site."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from schemas.corpus import Page, Reject
from schemas.ontology import Ontology
from schemas.ontology_model import SiteLesson, TrainedModel
from transforms.corpus.html import NestedTooDeeply
from transforms.records.attributes import Pool, ValueCandidate
from transforms.records.batches import STAGE
from transforms.records.budget import SEARCH_STEPS, Budget
from transforms.records.checks import located
from transforms.records.classes import RecordClass
from transforms.records.derived.derivation import derive
from transforms.records.derived.fields import Field, class_fields, needs_encoder
from transforms.records.derived.meaning import load_meaning
from transforms.records.entities import find_entities
from transforms.records.expressions import Functions
from transforms.records.features import Features
from transforms.records.induction import induce_attribute, induce_class
from transforms.records.migration import as_trained_in_format_1
from transforms.records.page import PageTooLarge, read_page
from transforms.records.parsing import ClassFormatting, Parse, likely_candidates, parse_page
from transforms.records.patterns import PatternParser
from transforms.records.scoring import Scorer, trained_scorer
from transforms.records.tagger import Tagger
from transforms.records.teaching import apply_lesson, share_slots
from transforms.records.template import Template
from transforms.records.view import NOWHERE, PageView
from transforms.records.vocabulary import PatternVocabulary

Scorers = Mapping[str, Scorer]
"""By Class.attribute or Class. One that is absent has the figures that were written."""


@dataclass
class PageReading:
    """What has been worked out about one page."""

    view: PageView
    classes: Sequence[RecordClass]
    pools: dict[str, Pool]
    formatting: dict[str, ClassFormatting] = field(default_factory=dict)
    parse: Parse = field(default_factory=Parse)
    scorers: Scorers = field(default_factory=dict)


class Extractor:
    """A compiled ontology. Raises OntologyError for faults that its file's schema cannot show."""

    def __init__(self, ontology: Ontology, functions: Functions | None = None) -> None:
        self._functions = functions or {}
        self._compile(ontology)
        self.spacy_model = ""
        self.embedder = ""
        """The folder of the sentence encoder. Without it, labels are matched by their words alone."""
        self.tagger: Tagger | None = None
        self.first: Scorers = {}
        self.second: Scorers = {}
        self.lessons: dict[tuple[str, str], SiteLesson] = {}
        """By site and attribute."""
        self._taught_labels: Mapping[str, Sequence[str]] = {}

    def _compile(self, ontology: Ontology) -> None:
        self.ontology, self.vocabulary = ontology, PatternVocabulary(ontology.lists)
        parser = PatternParser(self.vocabulary, ontology.patterns)
        for name in ontology.patterns:
            parser.named(name)
        self.classes: list[RecordClass] = []
        for name in ontology.classes:
            with located("classes", name):
                self.classes.append(RecordClass(name, ontology, parser, self._functions))
        self.attributes = [attribute for each in self.classes for attribute in each.attributes.values()]
        self.entity_labels = {label for attribute in self.attributes for label in attribute.entity_labels}
        self.needs_encoder = any(map(needs_encoder, ontology.classes.values()))

    def use_model(self, model: TrainedModel, crf: bytes) -> None:
        if model.format == 1:
            self._compile(as_trained_in_format_1(self.ontology, model))
        self.tagger = Tagger(crf) if crf else None
        self.first = {label: trained_scorer(estimates) for label, estimates in model.first.items()}
        self.second = {label: trained_scorer(estimates) for label, estimates in model.second.items()}
        self.lessons = {(lesson.site, lesson.attribute): lesson for lesson in model.lessons}
        self._taught_labels = model.labels

    @cached_property
    def _fields(self) -> dict[RecordClass, list[Field]]:
        """Of the classes that have derived evidence."""
        found = {}
        for each in self.classes:
            if any(attribute.is_derived for attribute in each.attributes.values()):
                meaning = load_meaning(self.embedder) if self.embedder and needs_encoder(each.spec) else None
                found[each] = class_fields(each.name, each.spec, meaning)
                for own in (own for own in found[each] if not own.subject):
                    own.taught_labels = frozenset(self._taught_labels.get(f"{each.name}.{own.name}", ()))
        return found

    def read_site(self, pages: Sequence[Page], *, induce: bool = True) -> list[PageReading | Reject]:
        results = self.open(pages)
        readings = [result for result in results if isinstance(result, PageReading)]
        for reading in readings:
            self.classify(reading, self.tagger)
            self._teach(reading)
            self.parse(reading, self.first)
        if induce:
            for reading, changed in zip(readings, self.induce(readings), strict=True):
                if changed or self.second:
                    first = reading.parse
                    self.parse(reading, self.second)
                    if reading.view.budgets.search.left < 0 and len(first.records) > len(
                        reading.parse.records
                    ):
                        reading.parse = first
        for reading in readings:
            reading.view.forget()
        return results

    def open(self, pages: Sequence[Page]) -> list[PageReading | Reject]:
        """The candidates on one site's pages, by all evidence but the classifier."""
        results = [self._read(page) for page in pages]
        readings = [result for result in results if isinstance(result, PageReading)]
        template = Template([reading.view for reading in readings])
        for reading in readings:
            reading.view.template = template
        for reading in readings:
            for pool in reading.pools.values():
                pool.propose(
                    c for c in pool.attribute.proposers if not (c.entity_labels or c.asks_classifier)
                )
            if asking := [pool for pool in reading.pools.values() if pool.attribute.entity_labels]:
                self._add_entities(reading.view, asking)
        for record_class, fields in self._fields.items() if readings else ():
            derive(record_class, fields, [(reading.view, reading.pools) for reading in readings])
        for reading in readings:
            for pool in reading.pools.values():
                pool.judge()
        return results

    def _read(self, page: Page) -> PageReading | Reject:
        try:
            tokens = read_page(page)
        except NestedTooDeeply as error:
            return Reject(page.url, STAGE, "page nested too deeply", str(error))
        except PageTooLarge as error:
            return Reject(page.url, STAGE, "page too large", str(error))
        view = PageView(tokens, self.vocabulary)
        return PageReading(
            view, self.classes, {attribute.label: Pool(attribute, view) for attribute in self.attributes}
        )

    def _teach(self, reading: PageReading) -> None:
        for label, pool in reading.pools.items():
            if lesson := self.lessons.get((reading.view.page.site, label)):
                pool.scorer = self.second.get(label, pool.attribute.written)
                apply_lesson(pool, lesson)

    def _add_entities(self, view: PageView, pools: Sequence[Pool]) -> None:
        has_nothing_else = any(
            all(check.entity_labels or check.asks_classifier for check in pool.attribute.proposers)
            for pool in pools
        )
        near = [(c.start, c.end) for pool in pools for c in pool.candidates if c.start != NOWHERE]
        view.entities = find_entities(view, None if has_nothing_else else near, self.spacy_model)
        for pool in pools:
            pool.propose(c for c in pool.attribute.proposers if c.entity_labels and not c.asks_classifier)

    def features(self, reading: PageReading) -> Features:
        """Call it before `classify`."""
        for pool in reading.pools.values():
            pool.score(pool.attribute.written)
        candidates = (candidate for pool in reading.pools.values() for candidate in pool.candidates)
        return Features(reading.view, self.vocabulary, likely_candidates(reading.view, candidates)[0])

    def classify(self, reading: PageReading, tagger: Tagger | None) -> None:
        if tagger:
            reading.view.tags = tagger.tag(reading.view, self.features(reading))
            for pool in reading.pools.values():
                if pool.attribute.asks_classifier:
                    pool.consult_classifier()

    def parse(self, reading: PageReading, scorers: Scorers) -> None:
        for label, pool in reading.pools.items():
            pool.score(scorers.get(label, pool.attribute.written))
        reading.scorers = scorers
        reading.view.budgets.search = Budget(SEARCH_STEPS)
        reading.parse = parse_page(reading.view, self.classes, reading.pools, scorers, reading.formatting)

    def induce(self, readings: Sequence[PageReading]) -> list[bool]:
        """Turn the formatting of what was taken into evidence. Gives which pages gained any."""
        # Plain text has no formatting, and a page that ran out of budget keeps the parse that it has.
        formatted = [r for r in readings if r.view.page.tree and not r.view.budgets.exhausted]
        taken: dict[tuple[int, str], list[ValueCandidate]] = defaultdict(list)
        for number, reading in enumerate(formatted):
            for candidate in reading.parse.taken():
                taken[number, candidate.attribute.label].append(candidate)
        changed = set()
        for record_class in self.classes:
            for attribute in record_class.attributes.values():
                # Derived evidence on pages with one record has slots, which labels and not only tags define.
                by_method = defaultdict(list)
                for number, reading in enumerate(formatted):
                    has_slots = not (attribute.evidence or record_class.has_many(reading.view))
                    pool = reading.pools[attribute.label]
                    if not pool.is_taught:
                        by_method[share_slots if has_slots else induce_attribute].append(
                            (pool, taken[number, attribute.label])
                        )
                for method, pages in by_method.items():
                    changed |= {
                        id(p.view) for (p, _), gained in zip(pages, method(pages), strict=True) if gained
                    }
        for reading in formatted:
            for record_class in self.classes:
                records = [record for record in reading.parse.records if record.record_class is record_class]
                if induced := induce_class(record_class, records, reading.view):
                    reading.formatting[record_class.name] = induced
                    changed.add(id(reading.view))
        return [id(reading.view) in changed for reading in readings]
