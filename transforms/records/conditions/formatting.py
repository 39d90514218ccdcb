"""Conditions on where a value stands in the page's tree."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator

import numpy as np

from schemas.ontology import OntologyError, Test
from transforms.records.conditions.base import (
    Condition,
    Judge,
    Scope,
    at_spans,
    blocks,
    for_values,
    spans_of_type,
    typed_spans,
)
from transforms.records.conditions.wording import containing
from transforms.records.derived.cards import find_cards
from transforms.records.layout import check_selector
from transforms.records.page import Span
from transforms.records.view import NOWHERE, Occurrence, PageView

_HINT_REACH, _TOKEN_REACH = 3, 100
_LIST_LENGTH = 3


def whole_piece(test: Test, scope: Scope) -> Condition:
    return at_spans(scope, lambda view: view.lines if test.whole == "line" else view.runs, test.whole)


def fills(test: Test, scope: Scope) -> Condition:
    selector = check_selector(str(test.fills))

    def find(view: PageView) -> Iterator[Span]:
        page = view.page
        return (page.trim(page.firsts[e], page.lasts[e]) for e in view.layout.select(selector))

    return at_spans(scope, find)


def address_of(test: Test, scope: Scope) -> Condition:
    selector = check_selector(str(test.address_of))
    if scope.spec.type not in ("url", "image"):
        raise OntologyError("'address_of' gives a link or a picture. Add 'type: url' or 'type: image'.")

    def find(view: PageView) -> Iterator[Occurrence]:
        for element in view.layout.select(selector):
            written = view.layout.address(element)
            if value := scope.reader.read_stated(written, None, view.page):
                yield Occurrence(NOWHERE, NOWHERE, written, value, element)

    return for_values(scope, find)


def listed(test: Test, scope: Scope) -> Condition:
    def in_cards(view: PageView) -> tuple[list[int], list[bool]]:
        """Where each value of the type starts, and whether it is in a list."""
        page, linked = view.page, view.layout.around("a[href], h2, h3, h4")
        spans = sorted(spans_of_type(view, scope.reader, test.listed or "price"))
        starts, inside = [start for start, _ in spans], [False] * len(spans)
        for cards in find_cards(view, [spans]) if len(spans) >= _LIST_LENGTH else ():
            edges = [(page.firsts[card], page.lasts[card]) for card in cards]
            named = [(first, last) for first, last in edges if any(linked[first:last])]
            for first, last in named if len(named) >= _LIST_LENGTH else ():
                for number in range(bisect_left(starts, first), bisect_left(starts, last)):
                    inside[number] = True
        return starts, [*inside, False]

    def judge(view: PageView) -> Judge:
        starts, inside = view.once(("listed", test.listed), lambda: in_cards(view))
        return lambda mention: inside[bisect_left(starts, mention.start)]

    return Condition(judge)


def site_wide(test: Test, scope: Scope) -> Condition:
    return Condition(lambda view: lambda mention: view.template.share(view, mention.start, mention.end))


def header(test: Test, scope: Scope) -> Condition:
    contained = containing(str(test.header), scope)

    def judge(view: PageView) -> Judge:
        within, headers_of = contained(view), view.layout.headers_of
        return lambda mention: any(within(*header) for header in headers_of(mention.element))

    def find(view: PageView) -> Iterator[Span]:
        page, within = view.page, contained(view)
        for cell, headers in view.layout.headers.items():
            if any(within(*header) for header in headers):
                yield page.trim(page.firsts[cell], page.lasts[cell])
        if scope.spec.type != "text":
            yield from typed_spans(scope, view)

    return Condition(judge, find)


def inside(test: Test, scope: Scope) -> Condition:
    selector = check_selector(str(test.inside))

    def judge(view: PageView) -> Judge:
        ends = view.layout.around(selector)
        return lambda mention: ends[mention.start] >= mention.end

    return Condition(judge, blocks(scope))


def near(source: str, written_reach: int | None, scope: Scope, *, before: bool) -> Condition:
    reach = written_reach or _TOKEN_REACH
    if source.startswith("$"):
        return _near_value(source[1:], reach, scope, before=before)
    selector = check_selector(source)

    def judge(view: PageView) -> Judge:
        page = view.page
        # A button often has no text, but a heading with none is a logo.
        firsts = [
            page.firsts[e]
            for e in view.layout.select(selector)
            if page.firsts[e] < page.lasts[e] or not before
        ]

        def holds(mention: Occurrence) -> bool:
            first = mention.start - reach if before else mention.end
            return bisect_left(firsts, first) < bisect_right(firsts, first + reach)

        return holds

    return Condition(judge, blocks(scope))


def _near_value(name: str, reach: int, scope: Scope, *, before: bool) -> Condition:
    if name not in scope.landmarks:
        raise OntologyError(
            f"'${name}' must name an attribute that is written above this one, in a class with "
            "'per_page: one'. Move it up, or give a CSS selector."
        )

    def judge(view: PageView) -> Judge | None:
        if (landmark := view.likeliest.get(scope.landmarks[name])) is None:
            return None
        if before:
            return lambda mention: landmark.start <= mention.start <= landmark.end + reach
        return lambda mention: mention.end <= landmark.start <= mention.end + reach

    return Condition(judge, only_weighs=True)


def hinted(test: Test, scope: Scope) -> Condition:
    vocabulary = scope.parser.vocabulary
    bit, reach = vocabulary.hint(str(test.hint)), test.reach or _HINT_REACH

    def within_reach(view: PageView) -> list[bool]:
        """For each element, whether it or one of those around it has such a name."""
        distinct, numbers = view.layout.distinct_hints
        masks = view.once("hint masks", lambda: [*map(vocabulary.hint_mask, distinct)])
        found = np.array([mask & bit != 0 for mask in masks])[numbers]
        parents = view.once("parents", lambda: np.maximum(view.page.parents, 0))
        for _ in range(reach - 1):
            if not (more := found[parents] & ~found).any():
                break
            found |= more
        holding: list[bool] = found.tolist()
        return holding

    def judge(view: PageView) -> Judge:
        holding = view.once(("hint", bit, reach), lambda: within_reach(view))
        return lambda mention: holding[mention.element]

    return Condition(judge, blocks(scope))
