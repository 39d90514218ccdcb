"""A class of records, compiled, with the tests that it makes of a group of values."""

from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from schemas.ontology import Ontology, OntologyError, RecordTest
from schemas.user_files import did_you_mean
from transforms.records.attributes import CompiledAttribute, ValueCandidate
from transforms.records.automaton import Automaton
from transforms.records.checks import describe, located
from transforms.records.expressions import Expression, Functions
from transforms.records.layout import check_selector
from transforms.records.page import GAP_BITS, SPACE
from transforms.records.patterns import PatternParser
from transforms.records.probability import Outcome
from transforms.records.scoring import written_scorer
from transforms.records.view import NOWHERE, PageView

Members = Sequence[ValueCandidate]
"""In reading order."""


class Surroundings:
    """What tests of a record know of the rest of its page."""

    def __init__(self, view: PageView, likely: Sequence[ValueCandidate]) -> None:
        self.view = view
        self._starts: dict[str, list[int]] = {}
        for candidate in likely:
            self._starts.setdefault(candidate.attribute.label, []).append(candidate.start)
        self._nearest: dict[tuple[str, int], int] = {}

    def container(self, members: Members) -> int:
        page, element, end = self.view.page, members[0].element, members[-1].end
        while page.lasts[element] < end:
            element = page.parents[element]
        return element

    def nearest_with(self, label: str, element: int) -> int:
        """The smallest element, from this one outward, that holds a likely value of an attribute."""
        page, starts, passed = self.view.page, self._starts.get(label, ()), []
        while element and (label, element) not in self._nearest:
            if bisect_left(starts, page.firsts[element]) < bisect_left(starts, page.lasts[element]):
                break
            passed.append((label, element))
            element = page.parents[element]
        nearest = self._nearest.get((label, element), element)
        self._nearest.update(dict.fromkeys(passed, nearest))
        return nearest


RecordJudge = Callable[[Members, Surroundings], Outcome]


@dataclass(frozen=True)
class _Scope:
    attributes: Mapping[str, CompiledAttribute]
    parser: PatternParser
    functions: Functions
    expressions: list[Expression]

    def bits(self) -> dict[str, int]:
        vocabulary = self.parser.vocabulary
        return {
            name: vocabulary.bit(("attribute", name)) | vocabulary.shape("any") for name in self.attributes
        }


def _pattern(test: RecordTest, scope: _Scope) -> RecordJudge:
    automaton, bits = Automaton(scope.parser.parse(str(test.pattern), scope.attributes)), scope.bits()

    def judge(members: Members, around: Surroundings) -> Outcome:
        forward, symbols, at = around.view.symbols.forward, [], members[0].start
        for member in members:
            symbols += [
                *forward[at : member.start],
                bits[member.attribute.name] | forward[member.start] & GAP_BITS,
            ]
            at = member.end
        around.view.budgets.search.spend(len(symbols) // 10)
        return automaton.matches([*symbols, forward[at]], 0, len(symbols))

    return judge


def _order(test: RecordTest, scope: _Scope) -> RecordJudge:
    automaton, bits = Automaton(scope.parser.parse(str(test.order), scope.attributes)), scope.bits()

    @lru_cache(maxsize=10_000)
    def in_order(*names: str) -> bool:
        return automaton.matches([*(bits[name] | SPACE for name in names), GAP_BITS], 0, len(names))

    return lambda members, around: in_order(*[member.attribute.name for member in members])


def _axiom(test: RecordTest, scope: _Scope) -> RecordJudge:
    expression = Expression(str(test.axiom), scope.attributes, scope.functions)
    scope.expressions.append(expression)

    def judge(members: Members, around: Surroundings) -> Outcome:
        values = {member.attribute.name: member.value for member in reversed(members)}
        if not expression.names <= values.keys():
            return None
        result = expression({name: v.normal if v.number is None else v.number for name, v in values.items()})
        return None if result is None else bool(result)

    return judge


def _inside(test: RecordTest, scope: _Scope) -> RecordJudge:
    selector = check_selector(str(test.inside))
    return lambda members, around: around.view.layout.around(selector)[members[0].start] >= members[-1].end


def _closest(test: RecordTest, scope: _Scope) -> RecordJudge:
    name = str(test.closest)
    if name not in scope.attributes:
        raise OntologyError(f"'{name}' is no attribute here. {did_you_mean(name, scope.attributes)}")
    attribute = scope.attributes[name]

    def judge(members: Members, around: Surroundings) -> Outcome:
        anchors = [member.start for member in members if member.attribute is attribute]
        if not anchors:
            return None
        page = around.view.page
        for member in members:
            if member.attribute is not attribute:
                element = around.nearest_with(attribute.label, member.element)
                if bisect_left(anchors, page.firsts[element]) == bisect_left(anchors, page.lasts[element]):
                    return False
        return True

    return judge


def _container(test: RecordTest, scope: _Scope) -> RecordJudge:
    least, most = test.container or (0, 0)

    def judge(members: Members, around: Surroundings) -> Outcome:
        page, element = around.view.page, around.container(members)
        return least <= page.lasts[element] - page.firsts[element] <= most

    return judge


def _repeats(test: RecordTest, scope: _Scope) -> RecordJudge:
    def judge(members: Members, around: Surroundings) -> Outcome:
        layout = around.view.layout
        return layout.path_counts[layout.paths[around.container(members)]] >= (test.repeats or 0)

    return judge


def _lines(test: RecordTest, scope: _Scope) -> RecordJudge:
    least, most = test.lines or (0, 0)

    def judge(members: Members, around: Surroundings) -> Outcome:
        lines = around.view.page.lines
        return least <= lines[members[-1].end - 1] - lines[members[0].start] + 1 <= most

    return judge


def _values(test: RecordTest, scope: _Scope) -> RecordJudge:
    least, most = test.values or (0, 0)
    return lambda members, around: least <= len(members) <= most


_BUILDERS: dict[str, Callable[[RecordTest, _Scope], RecordJudge]] = {
    "values": _values,
    "order": _order,
    "lines": _lines,
    "container": _container,
    "repeats": _repeats,
    "inside": _inside,
    "closest": _closest,
    "pattern": _pattern,
    "axiom": _axiom,
}


class RecordCheck:
    def __init__(self, test: RecordTest, scope: _Scope) -> None:
        self.name = describe(test)
        self._judges: list[tuple[str, RecordJudge]] = []
        for key, build in _BUILDERS.items():
            if getattr(test, key):
                with located(key):
                    self._judges.append((key, build(test, scope)))
        if not self._judges:
            raise OntologyError("this tests nothing. Add a condition, such as 'order' or 'axiom'.")
        bounded_above = all(
            bounds is None or bounds[0] <= 1 for bounds in (test.lines, test.container, test.values)
        )
        self.is_final = bounded_above and not (test.order or test.pattern or test.repeats)
        """Whether a group that fails it also fails with more values."""

    def outcome(self, members: Members, around: Surroundings) -> Outcome:
        printed = members if members[0].start != NOWHERE else [m for m in members if m.start != NOWHERE]
        for key, judge in self._judges:
            judged = members if key in ("axiom", "values") else printed
            if not (outcome := judge(judged, around) if judged else None):
                return outcome
        return True


class RecordClass:
    def __init__(self, name: str, ontology: Ontology, parser: PatternParser, functions: Functions) -> None:
        self.name, self.spec = name, ontology.classes[name]
        self.attributes: dict[str, CompiledAttribute] = {}
        for attribute in self.spec.attributes:
            with located("attributes", attribute):
                self.attributes[attribute] = CompiledAttribute(name, attribute, ontology, parser, functions)
        self.expressions = [e for attribute in self.attributes.values() for e in attribute.expressions]
        scope = _Scope(self.attributes, parser, functions, self.expressions)
        self.evidence, self.required = self._checks("evidence", scope), self._checks("require", scope)
        self.written = written_scorer(self.spec.prior, self.spec.evidence)
        self.needed = [attribute for attribute in self.attributes.values() if attribute.least]

    def has_many(self, view: PageView) -> bool:
        return self.spec.per_page == "many" or (self.spec.per_page == "auto" and self.name in view.lists)

    def lacks(self, members: Members) -> CompiledAttribute | None:
        """An attribute of which the group has too few values."""
        for attribute in self.needed:
            if sum(member.attribute is attribute for member in members) < attribute.least:
                return attribute
        return None

    def _checks(self, key: str, scope: _Scope) -> list[RecordCheck]:
        checks = []
        for number, test in enumerate(getattr(self.spec, key)):
            with located(key, number):
                checks.append(RecordCheck(test, scope))
        return checks
