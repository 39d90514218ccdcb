"""Conditions on the words of a value and on those around it."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import accumulate

from schemas.ontology import MAX_VALUE_TOKENS, OntologyError, Test
from transforms.records.automaton import Automaton
from transforms.records.conditions.base import (
    CONTEXT_TOKENS,
    Condition,
    Judge,
    Scope,
    at_spans,
    blocks,
    typed_spans,
)
from transforms.records.page import LINE, TAG, Span
from transforms.records.regexes import RegexSet, compile_regex, find_all
from transforms.records.view import NOWHERE, PageView


def pattern(test: Test, scope: Scope) -> Condition:
    automaton = Automaton(scope.parser.parse(str(test.pattern)))
    longest = scope.spec.max_tokens
    return at_spans(scope, lambda view: automaton.find(view.symbols, longest, view.budgets.matching))


def matches_regex(test: Test, scope: Scope) -> Condition:
    regex = compile_regex(str(test.regex))
    whole = RegexSet(whole=True)
    whole.add(str(test.regex), 1)

    def find(view: PageView) -> Iterator[Span]:
        return filter(None, (view.page.span_at(*offsets) for offsets in find_all(regex, view.page.text)))

    if regex.groups:
        return at_spans(scope, find)
    return Condition(lambda view: lambda mention: bool(whole.matches(mention.text)), find, needs_place=False)


def typed(test: Test, scope: Scope) -> Condition:
    if scope.spec.type in ("text", "passage", "image"):
        raise OntologyError("'typed' needs a type with a notation. Add one, such as 'type: price'.")
    return at_spans(scope, lambda view: typed_spans(scope, view), "typed")


def entity(test: Test, scope: Scope) -> Condition:
    labels = {label.upper() for label in test.entity}
    return at_spans(scope, lambda view: (span for span, label in view.entities.items() if label in labels))


def classifier(test: Test, scope: Scope) -> Condition:
    def judge(view: PageView) -> Judge | None:
        if (tags := view.tags) is None or not tags.knows(scope.label):
            return None
        return lambda mention: tags.confidence(scope.label, mention.start, mention.end) >= 0.5

    return Condition(
        judge, lambda view: view.tags.spans(scope.label, scope.spec.max_tokens) if view.tags else ()
    )


def containing(source: str, scope: Scope) -> Callable[[PageView], Callable[[int, int], bool]]:
    automaton = Automaton(scope.parser.parse(source))

    def index(view: PageView) -> Callable[[int, int], bool]:
        spans = automaton.find(view.symbols, MAX_VALUE_TOKENS, view.budgets.matching, shortest=True)
        starts = [start for start, _ in spans]
        earliest_ends = list(accumulate((end for _, end in reversed(spans)), min, initial=math.inf))[::-1]
        return lambda start, end: earliest_ends[bisect_left(starts, start)] <= end

    return lambda view: view.once(automaton, lambda: index(view))


def contains(test: Test, scope: Scope) -> Condition:
    contained = containing(str(test.contains), scope)

    def judge(view: PageView) -> Judge:
        within = contained(view)
        return lambda mention: within(mention.start, mention.end)

    return Condition(judge, blocks(scope))


def context(source: str, scope: Scope, *, before: bool) -> Condition:
    node = scope.parser.parse(source)
    forward = Automaton(node)
    outward = Automaton(node, backward=True) if before else forward

    def judge(view: PageView) -> Judge:
        return view.once((outward, before), lambda: judge_page(view))

    def judge_page(view: PageView) -> Judge:
        symbols, size = view.symbols.backward if before else view.symbols.forward, len(view.page.tokens)
        holds = lru_cache(maxsize=None)(lambda at: outward.begins(symbols, at, CONTEXT_TOKENS))
        return (lambda mention: holds(size - mention.start)) if before else lambda mention: holds(mention.end)

    def find(view: PageView) -> Iterator[Span]:
        """The value reaches from its context to the next tag, or to the end of the line."""
        matches = forward.find(view.symbols, CONTEXT_TOKENS, view.budgets.matching)
        for at in dict.fromkeys(end if before else start for start, end in matches):
            for gap in (TAG, LINE):
                edge = view.edge(at, gap, 1 if before else -1, scope.spec.max_tokens)
                if edge != NOWHERE:
                    yield view.page.trim(min(at, edge), max(at, edge))
        if scope.spec.type != "text":
            yield from typed_spans(scope, view)

    return Condition(judge, find)
