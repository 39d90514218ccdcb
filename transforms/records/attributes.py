"""An attribute, compiled, and its candidates on a page (the paper's section 3.1)."""

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from schemas.ontology import (
    DEFAULT_TOKENS,
    MAX_PASSAGE_CHARACTERS,
    MAX_VALUE_TOKENS,
    AttributeSpec,
    Ontology,
    OntologyError,
    Test,
)
from schemas.records import Share
from transforms.records.checks import Check, located
from transforms.records.conditions import Scope
from transforms.records.conditions.base import spans_of_type
from transforms.records.derived import clues
from transforms.records.derived.clues import Clues
from transforms.records.derived.fields import is_derived
from transforms.records.expressions import Expression, Functions
from transforms.records.page import Span
from transforms.records.patterns import PatternParser
from transforms.records.probability import Outcome, logit, sigmoid
from transforms.records.scoring import Scorer, written_scorer
from transforms.records.values import ValueReader
from transforms.records.view import NOWHERE, Occurrence, PageView

_SMALLEST = 1e-9
_FORMATTED_ODDS = 1.5


class CompiledAttribute:
    def __init__(
        self, class_name: str, name: str, ontology: Ontology, parser: PatternParser, functions: Functions
    ) -> None:
        self.name, self.label = name, f"{class_name}.{name}"
        self.spec = spec = ontology.classes[class_name].attributes[name]
        self.in_lattice = ontology.classes[class_name].per_page == "many"
        self.is_derived = is_derived(spec)
        self.prior_odds = logit(spec.prior)
        self.max_tokens, self.max_lines = _limits(spec)
        self.least, self.most = map(int, spec.cardinality.split(".."))
        self.expressions: list[Expression] = []
        self.reader = ValueReader(spec, ontology, self._expression("transform", ("value", "text"), functions))
        self._corefer = self._expression("corefer", ("a", "b"), functions)
        earlier = () if self.in_lattice else takewhile(name.__ne__, ontology.classes[class_name].attributes)
        landmarks = {each: f"{class_name}.{each}" for each in earlier}
        scope = Scope(self.label, spec, self.reader, parser, functions, self.expressions, landmarks)
        evidence = spec.evidence
        self.evidence: list[Check] = []
        self.required: list[Check] = []
        for key, tests, checks in (
            ("evidence", evidence, self.evidence),
            ("require", spec.require, self.required),
        ):
            for number, test in enumerate(tests):
                with located(key, number):
                    checks.append(Check(test, scope))
        self.written = written_scorer(spec.prior, evidence)
        if self.is_derived:
            self.written = Scorer(spec.prior, (*self.written.weights, *clues.WEIGHTS))
        self.linked = Check(Test(link="tel" if spec.type == "phone" else "mailto"), scope)
        self.sure = {
            check
            for check, piece in zip(self.evidence, evidence, strict=True)
            if (piece.precision or 0) >= 0.5
        }
        self.proposers = [
            check
            for check, piece in zip(self.evidence, evidence, strict=True)
            if check.can_find and piece.propose and (piece.precision is None or piece.precision > spec.prior)
        ]
        if not (self.proposers or self.is_derived):
            raise OntologyError(
                "no evidence says where to look. Add a piece with a condition such as 'pattern', 'typed' or "
                "'follows', and a precision above the prior.",
                ("evidence",),
            )
        every = (*self.evidence, *self.required)
        self.asks_classifier = any(check.asks_classifier for check in every)
        self.entity_labels = {label for check in every for label in check.entity_labels}
        most = max(spec.engagement, 1 - spec.engagement)
        self.log_engaged = math.log(max(spec.engagement / most, _SMALLEST))
        self.log_alone = math.log((1 - spec.engagement) / most) if spec.engagement < 1 else -math.inf

    def corefers(self, one: Occurrence, other: Occurrence) -> bool:
        if one.value.key == other.value.key:
            return True
        return bool(self._corefer and self._corefer({"a": one.value.normal, "b": other.value.normal}))

    def refers_to(self, mention: Occurrence, values: Sequence[Occurrence]) -> bool:
        if self._corefer:
            return any(self.corefers(value, mention) for value in values)
        return mention.value.key in [value.value.key for value in values]

    def _expression(self, key: str, names: Sequence[str], functions: Functions) -> Expression | None:
        if not (source := getattr(self.spec, key)):
            return None
        with located(key):
            self.expressions.append(Expression(source, names, functions))
        return self.expressions[-1]


def _limits(spec: AttributeSpec) -> tuple[int, int]:
    """The most tokens and lines. Derived values end where their elements do, and so may be longer."""
    tokens, lines = spec.max_tokens, spec.max_lines
    if spec.type == "passage":
        unbounded = MAX_PASSAGE_CHARACTERS // 4
        return unbounded if tokens == DEFAULT_TOKENS else tokens, unbounded if lines == 1 else lines
    if not spec.evidence and spec.type in ("text", "price"):
        return MAX_VALUE_TOKENS if tokens == DEFAULT_TOKENS else tokens, 4 if lines == 1 else lines
    return tokens, lines


@dataclass(slots=True, eq=False)
class ValueCandidate(Occurrence):
    attribute: CompiledAttribute = field(kw_only=True)
    outcomes: list[Outcome] = field(default_factory=list)
    clues: Clues = field(default_factory=dict)
    """The derived evidence, which is the last of its outcomes."""
    label: str = ""
    """The wording of the label that it stands after."""
    series: Hashable = None
    """For an item of a list, where such lists stand in the page's tree."""
    confidence: float | None = None
    """The classifier's."""
    formatting: Share | None = None
    """What induced formatting adds, before the scorer's weight for it."""
    slot: Share | None = None
    """What its place in the site's template adds."""
    rivals: tuple[Share, ...] = ()
    """What other candidates have taken from it since it was scored."""
    log_odds: float = 0.0
    """As the lattice sees them: above 0 it is worth taking."""
    threshold: float = 0.0
    """The log odds at which a value is worth taking, which have been subtracted from its own."""

    @property
    def probability(self) -> float:
        return sigmoid(self.log_odds + self.threshold)

    def lose(self, name: str, log_odds: float) -> None:
        if log_odds > 0.005:
            self.rivals += (Share(name, -log_odds),)
            self.log_odds -= log_odds


class Pool:
    """One attribute's candidates on one page."""

    def __init__(self, attribute: CompiledAttribute, view: PageView) -> None:
        self.attribute, self.view = attribute, view
        self.candidates: list[ValueCandidate] = []
        self.refused: dict[Span, str] = {}
        """Spans that were proposed and are no candidates, each with the reason."""
        self.scorer = attribute.written
        self._known: dict[object, ValueCandidate | None] = {}
        self._taken: set[ValueCandidate] = set()
        self._judged = 0
        self.is_taught = False
        """Whether a slot that was labelled on this site holds a value here."""
        self.has_sure_proposal = False
        """Whether precise written evidence has found a value, so that none need be derived."""

    def propose(self, checks: Iterable[Check]) -> None:
        for check in checks:
            fresh = self._unseen(check.find(self.view))
            outcomes = check.outcomes(self.view, fresh)
            matching = [candidate for candidate, outcome in zip(fresh, outcomes, strict=True) if outcome]
            self.has_sure_proposal |= bool(matching) and check in self.attribute.sure
            self._admit(matching)

    def add(self, spans: Iterable[Span]) -> None:
        self._admit(self._unseen(spans))

    def candidate_at(self, place: Span | Occurrence) -> ValueCandidate | None:
        """It is added if it is new."""
        if fresh := self._unseen([place]):
            self._admit(fresh)
        return self._known.get(_key(place))

    def candidate_around(self, span: Span) -> ValueCandidate | None:
        """For a text that a person labelled, which may have more in it than its one date or amount."""
        if (candidate := self.candidate_at(span)) or self.attribute.spec.type in ("text", "passage"):
            return candidate
        page, reader = self.view.page, self.attribute.reader
        typed = spans_of_type(self.view, reader, self.attribute.spec.type)
        inner = {
            reader.read(page.printed(*each), page)
            for each in typed
            if span[0] <= each[0] < each[1] <= span[1]
        }
        if len(inner) != 1 or not (value := inner.pop()):
            return None
        return self.candidate_at(Occurrence(*span, page.printed(*span), value, page.container(*span)))

    @property
    def takes_many(self) -> bool:
        """Whether the page may have several values."""
        class_name = self.attribute.label.partition(".")[0]
        return self.attribute.most > 1 or self.attribute.in_lattice or class_name in self.view.lists

    def judge(self) -> None:
        """Test the new candidates against all evidence."""
        view, attribute, fresh = self.view, self.attribute, self.candidates[self._judged :]
        view.mentions[attribute.label] = list(self.candidates)
        for check in attribute.required:
            outcomes = check.outcomes(view, fresh)
            for candidate, outcome in zip(fresh, outcomes, strict=True):
                if outcome == 0:
                    self.refused[candidate.start, candidate.end] = f"it fails the requirement '{check.name}'"
            fresh = [candidate for candidate, outcome in zip(fresh, outcomes, strict=True) if outcome != 0]
        columns = [check.outcomes(view, fresh) for check in attribute.evidence]
        for candidate, *row in zip(fresh, *columns, strict=True):
            candidate.outcomes = row + clues.outcomes(candidate.clues) if attribute.is_derived else row
        self.candidates[self._judged :] = fresh
        self._judged = len(self.candidates)
        self._note_confidence(fresh)
        if not attribute.in_lattice and attribute.label not in view.likeliest:
            self._note_likeliest()

    def consult_classifier(self) -> None:
        """Bring in what the page's tags say, now that there are some."""
        attribute, self._judged = self.attribute, 0
        self.propose(check for check in attribute.proposers if check.asks_classifier)
        self.judge()

    def score(self, scorer: Scorer) -> None:
        self.scorer = scorer
        threshold = logit(scorer.threshold) if self.attribute.in_lattice else 0.0
        for candidate in self.candidates:
            candidate.threshold = threshold
            candidate.log_odds = scorer.log_odds(candidate.outcomes, candidate.confidence) - threshold
            if candidate.formatting and not self.attribute.evidence:
                # A page repeats a guess as regularly as a fact, so formatting alone makes none sure.
                name, adds = candidate.formatting.name, candidate.formatting.log_odds
                candidate.formatting = Share(name, min(adds, max(_FORMATTED_ODDS - candidate.log_odds, 0.3)))
            if candidate.formatting:
                candidate.log_odds += scorer.formatting_weight * candidate.formatting.log_odds
            if candidate.slot:
                candidate.log_odds += candidate.slot.log_odds
            candidate.rivals = ()

    def explain(self, candidate: ValueCandidate) -> tuple[Share, ...]:
        terms = self.scorer.explain(candidate.outcomes, candidate.confidence)
        if induced := candidate.formatting:
            terms.append(Share(induced.name, induced.log_odds * self.scorer.formatting_weight))
        return (*terms, *filter(None, [candidate.slot]), *candidate.rivals)

    def refusal(self, span: Span) -> str | None:
        """Why a span could not be a candidate even if it were proposed."""
        return None if self._read(span) else self.refused.get(span)

    def _note_likeliest(self) -> None:
        odds = {c: self.attribute.written.log_odds(c.outcomes) for c in self.candidates if c.start != NOWHERE}
        best = max(odds, key=lambda c: (odds[c], -c.start), default=None)
        if best and odds[best] > logit(self.attribute.spec.prior):
            self.view.likeliest[self.attribute.label] = best

    def _note_confidence(self, candidates: list[ValueCandidate]) -> None:
        tags, label = self.view.tags, self.attribute.label
        if tags and tags.knows(label):
            for candidate in candidates:
                if candidate.start != NOWHERE:
                    candidate.confidence = tags.confidence(label, candidate.start, candidate.end)

    def _admit(self, candidates: list[ValueCandidate]) -> None:
        cost = len(self.attribute.evidence) + len(self.attribute.required) + 10 * self.attribute.is_derived
        for candidate in candidates:
            if not self.view.budgets.testing.spend(cost):
                break
            self._taken.add(candidate)
            self.candidates.append(candidate)

    def _unseen(self, places: Iterable[Span | Occurrence]) -> list[ValueCandidate]:
        fresh: dict[ValueCandidate, None] = {}
        for place in places:
            key = _key(place)
            if key not in self._known:
                if not self.view.budgets.testing.spend(1):
                    break
                self._known[key] = self._read(place)
            if (candidate := self._known[key]) and candidate not in self._taken:
                fresh[candidate] = None
        return list(fresh)

    def _read(self, place: Span | Occurrence) -> ValueCandidate | None:
        attribute, page = self.attribute, self.view.page
        if not isinstance(place, tuple):
            where = (place.start, place.end)
            return ValueCandidate(
                *where, place.text, place.value, place.element, place.item, attribute=attribute
            )
        start, end = place
        if start >= end:
            return None
        if end - start > attribute.max_tokens:
            self.refused[place] = "it is longer than max_tokens"
        elif page.lines[end - 1] - page.lines[start] >= attribute.max_lines:
            self.refused[place] = "it has more lines than max_lines"
        elif value := attribute.reader.read(text := page.printed(start, end), page):
            return ValueCandidate(start, end, text, value, page.container(start, end), attribute=attribute)
        else:
            self.refused[place] = f"it cannot be read as {attribute.spec.type}"
        return None


def _key(place: Span | Occurrence) -> object:
    return (
        place
        if isinstance(place, tuple)
        else (place.start, place.end, place.item, place.element, place.value)
    )
