"""Conditions on a value's size, and axioms."""

import math
from bisect import bisect_left
from collections.abc import Callable

from schemas.ontology import OntologyError, Test
from transforms.records.conditions.base import (
    CONTEXT_TOKENS,
    Condition,
    Judge,
    Scope,
)
from transforms.records.expressions import Expression
from transforms.records.page import LINE
from transforms.records.probability import Outcome
from transforms.records.view import NOWHERE, Occurrence, PageView

_NEIGHBOUR_TOKENS = 5

_NUMERIC = ("number", "price", "quantity")


def _of_value(judge: Judge) -> Condition:
    return Condition(lambda view: judge, needs_place=False)


def length(test: Test, scope: Scope) -> Condition:
    least, most = test.length or (0, 0)
    return _of_value(lambda mention: least <= len(mention.text.split()) <= most)


def _require_numbers(scope: Scope) -> None:
    if scope.spec.type not in _NUMERIC:
        raise OntologyError(
            f"this needs a number. Give the attribute one of the types {', '.join(_NUMERIC)}."
        )


def in_range(test: Test, scope: Scope) -> Condition:
    _require_numbers(scope)
    least, most = test.range or (0, 0)
    return _of_value(lambda mention: least <= (mention.value.number or 0) <= most)


def distribution(test: Test, scope: Scope) -> Condition:
    normal = test.distribution
    assert normal is not None
    if normal.of == "number":
        _require_numbers(scope)

    def closeness(mention: Occurrence) -> float:
        measured = len(mention.text.split()) if normal.of == "length" else mention.value.number or 0
        return round(math.exp(-(min(abs(measured - normal.mean) / normal.deviation, 10) ** 2) / 2), 2)

    return _of_value(closeness)


def _line(view: PageView, mention: Occurrence) -> str:
    start = view.edge(mention.start + 1, LINE, -1, CONTEXT_TOKENS)
    end = view.edge(mention.end - 1, LINE, 1, CONTEXT_TOKENS)
    start = mention.start - CONTEXT_TOKENS + 1 if start == NOWHERE else start
    return view.page.printed(start, mention.end + CONTEXT_TOKENS - 1 if end == NOWHERE else end)


def _neighbour(view: PageView, mention: Occurrence, label: str) -> float | None:
    """The number of the closest other value within a few tokens, or else the mention's own."""
    mentions = view.mentions.get(label, ())
    ordered = view.once(
        ("in order", label, len(mentions)),
        lambda: sorted((m for m in mentions if m.start != NOWHERE), key=lambda m: m.start),
    )
    at = bisect_left(ordered, mention.start, key=lambda m: m.start)
    near = [
        (gap, other.start - other.end, other.value.number)
        for other in ordered[max(at - _NEIGHBOUR_TOKENS, 0) : at + _NEIGHBOUR_TOKENS]
        if 0 <= (gap := max(other.start - mention.end, mention.start - other.end)) <= _NEIGHBOUR_TOKENS
        and other.value.number not in (None, mention.value.number)
    ]
    return min(near)[2] if near else mention.value.number


_VARIABLES: dict[str, Callable[[PageView, Occurrence, str], object]] = {
    "value": lambda view, mention, label: mention.value.normal,
    "text": lambda view, mention, label: mention.text,
    "number": lambda view, mention, label: mention.value.number,
    "unit": lambda view, mention, label: mention.value.unit or "",
    "url": lambda view, mention, label: view.page.url[:2_000],
    "title": lambda view, mention, label: view.page.title[:2_000],
    "mentions": lambda view, mention, label: view.mention_counts(label)[mention.value.key],
    "line": lambda view, mention, label: _line(view, mention),
    "neighbour": _neighbour,
    "position": lambda view, mention, label: mention.start / len(view.page.tokens),
}

_VARIABLES_OF_PLACE = frozenset(("line", "neighbour", "position"))


def axiom(test: Test, scope: Scope) -> Condition:
    expression = Expression(str(test.axiom), _VARIABLES, scope.functions)
    scope.expressions.append(expression)
    variables = [(name, _VARIABLES[name]) for name in expression.names]

    def judge(view: PageView) -> Judge:
        def holds(mention: Occurrence) -> Outcome:
            result = expression({name: read(view, mention, scope.label) for name, read in variables})
            return None if result is None else bool(result)

        return holds

    return Condition(judge, needs_place=bool(expression.names & _VARIABLES_OF_PLACE), reads_value=True)
