"""What every condition is made of."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from schemas.ontology import AttributeSpec, ValueType
from transforms.records.expressions import Expression, Functions
from transforms.records.page import Span
from transforms.records.patterns import PatternParser
from transforms.records.probability import Outcome
from transforms.records.values import ValueReader
from transforms.records.view import Occurrence, PageView

CONTEXT_TOKENS = 30

Judge = Callable[[Occurrence], Outcome]


@dataclass(frozen=True)
class Scope:
    """The attribute whose tests are being compiled."""

    label: str
    spec: AttributeSpec
    reader: ValueReader
    parser: PatternParser
    functions: Functions
    expressions: list[Expression]
    landmarks: Mapping[str, str]
    """By name, the labels of the attributes whose likeliest value is known when this one is judged."""


@dataclass(frozen=True)
class Condition:
    judge: Callable[[PageView], Judge | None]
    """None where the page gives it nothing to go on."""
    find: Callable[[PageView], Iterable[Span | Occurrence]] | None = None
    needs_place: bool = True
    """Whether it says nothing of a value that is not printed."""
    reads_value: bool = False
    """Whether it needs more of a printed value than its place."""
    only_weighs: bool = False
    """Whether it cannot be judged yet when candidates are proposed."""


def at_spans(scope: Scope, find: Callable[[PageView], Iterable[Span]], key: object = None) -> Condition:
    """A condition that holds at the spans that `find` gives."""

    def spans(view: PageView) -> dict[Span, None]:
        return view.once((scope.label, key or find), lambda: dict.fromkeys(find(view)))

    def judge(view: PageView) -> Judge:
        found = spans(view)
        return lambda mention: (mention.start, mention.end) in found

    return Condition(judge, spans)


def for_values(scope: Scope, find: Callable[[PageView], Iterable[Occurrence]]) -> Condition:
    """A condition that holds for the values that `find` gives, wherever they are printed."""

    def mentions(view: PageView) -> list[Occurrence]:
        return view.once((scope.label, find), lambda: list(find(view)))

    def judge(view: PageView) -> Judge | None:
        keys = {mention.value.key for mention in mentions(view)}
        return (lambda mention: mention.value.key in keys) if keys else None

    return Condition(judge, mentions, needs_place=False)


def blocks(scope: Scope) -> Callable[[PageView], Iterable[Span]]:
    """Where to look when a condition says nothing of a value's edges."""
    if scope.spec.type == "text":
        return lambda view: view.runs
    return lambda view: (*typed_spans(scope, view), *view.runs)


def typed_spans(scope: Scope, view: PageView) -> list[Span]:
    return spans_of_type(view, scope.reader, scope.spec.type)


def spans_of_type(view: PageView, reader: ValueReader, kind: ValueType) -> list[Span]:
    key = reader if kind == "quantity" else kind
    return view.once(("typed", key), lambda: list(reader.find(view.page, kind)))
