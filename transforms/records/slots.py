"""Slots: the places in a site's template that hold an attribute, learned from some pages for the rest."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from schemas.ontology_model import Mark, Slot
from transforms.records.page import LINE, SEPARATORS, TAG, Span
from transforms.records.view import PageView

Shape = tuple[str, str, str]
"""The element's tags, and what bounds the value in it on the left and on the right."""

_EDGE, _AT_LINE, _AT_TAG = "<element>", "<line>", "<tag>"
_DIGITS = re.compile(r"\d+")
_NUMBER = re.compile(r"(?<![a-z]-)(?<![a-z\d])\d+")
_MOST_SPANS = 2_000
_LEAST_QUALITY = 0.3


@dataclass(frozen=True)
class Example:
    view: PageView
    values: Mapping[Span, str]
    """Where the values stand. Mentions of one value have the same key."""
    undecided: Callable[[Span], bool] = lambda span: False
    """Any other span is known not to be a value."""


def _words(view: PageView, start: int, end: int) -> str:
    return _DIGITS.sub("0", " ".join(view.page.tokens[max(start, 0) : end]).casefold())[:60]


def _before(view: PageView, span: Span, element: int) -> str:
    """The words that lead up to it, within their own line. Digits that end a word, as in "ISBN-13", stay."""
    page, first = view.page, span[0] - 1
    while first > max(span[0] - 4, 0) and not page.gaps[first] & LINE:
        first -= 1
    text = page.printed(first, span[0]) if first >= 0 else ""
    return _NUMBER.sub("0", " ".join(text.casefold().split()))[:60]


def _line(view: PageView, span: Span, element: int) -> str:
    """How its line opens or, where it opens one, the line above."""
    lines = view.lines
    number = bisect_right(lines, (span[0], len(view.page.tokens))) - 1
    number -= lines[number][0] == span[0]
    return _words(view, lines[number][0], min(lines[number][0] + 2, lines[number][1], span[0]))


def _styles(view: PageView, span: Span, element: int) -> str:
    return " ".join(map(view.layout.style, view.page.ancestors(element, 5)))


def _position(view: PageView, element: int, free: int) -> str:
    page, ordinals = view.page, view.layout.ordinals
    chain = enumerate(page.ancestors(element, 10))
    return " ".join(page.tags[e] + (str(ordinals[e]) if level >= free else "") for level, e in chain)


# What may tell a slot from other text of its shape, and how much each is believed. The first four hold for
# all values of a list.
_MARKS: dict[str, tuple[Callable[[PageView, Span, int], str], float]] = {
    "shape": (lambda view, span, element: "", 3.0),
    "styles": (_styles, 2.0),
    "line": (_line, 1.5),
    "within": (lambda view, span, element: _position(view, element, 2), 1.0),
    "before": (_before, 2.5),
    "after": (lambda view, span, element: _words(view, span[1], span[1] + 1), 0.5),
    "position": (lambda view, span, element: _position(view, element, 0), 1.0),
}
_ORDER = "order"
_OF_LISTS = ("shape", "styles", "line", "within")


def _path(view: PageView, element: int) -> str:
    tags = view.page.tags
    return "<".join(tags[e] for e in view.page.ancestors(element, 3)) + "." + view.layout.style(element)


def shape_of(view: PageView, span: Span) -> Shape:
    page, (start, end) = view.page, span
    element = page.container(start, end)
    first, last = page.trim(page.firsts[element], page.lasts[element])

    def bound(at: int, edge: int, outside: int) -> str:
        if at == edge:
            return _EDGE
        if page.gaps[at] & (LINE | TAG):
            return _AT_LINE if page.gaps[at] & LINE else _AT_TAG
        return _words(view, outside, outside + 1)

    return _path(view, element), bound(start, first, start - 1), bound(end, last, end)


def _spans(view: PageView, shape: Shape) -> Iterator[tuple[Span, int]]:
    page, (path, left, right) = view.page, shape
    tag = path.partition("<")[0].partition(".")[0]
    for element in view.layout.by_tag.get(tag, ()):
        if page.firsts[element] == page.lasts[element] or _path(view, element) != path:
            continue
        first, last = page.trim(page.firsts[element], page.lasts[element])
        starts = [first] if left == _EDGE else _bounds(view, first + 1, last, left, -1)
        ends = [last] if right == _EDGE else _bounds(view, first + 1, last, right, 0)
        for start in starts:
            if (at := bisect_right(ends, start)) < len(ends):
                span = start, ends[at]
                if page.container(*span) == element and page.tokens[start] not in SEPARATORS - {"-"}:
                    yield span, element


def _bounds(view: PageView, first: int, last: int, bound: str, offset: int) -> list[int]:
    gaps, tokens = view.page.gaps, view.page.tokens
    if bound in (_AT_LINE, _AT_TAG):
        return [at for at in range(first, last) if gaps[at] & (LINE if bound == _AT_LINE else TAG)]
    if bound == "0":
        return [at for at in range(first, last) if tokens[at + offset].isdecimal()]
    return [at for at in range(first, last) if tokens[at + offset].casefold() == bound]


def _marked(
    view: PageView, shape: Shape, kinds: Iterable[str]
) -> Iterator[tuple[Span, list[tuple[str, str]]]]:
    for number, (span, element) in zip(range(_MOST_SPANS), _spans(view, shape), strict=False):
        yield span, [(k, str(number) if k == _ORDER else _MARKS[k][0](view, span, element)) for k in kinds]


def learn_slots(examples: Sequence[Example], *, many: bool, least_precision: float, most: int) -> list[Slot]:
    """The best first. With `many`, a page may have several values."""
    total = sum(len(set(example.values.values())) for example in examples)
    shapes = Counter(shape_of(example.view, span) for example in examples for span in example.values)
    kinds = _OF_LISTS if many else (*_MARKS, _ORDER)
    slots = []
    for shape, _ in shapes.most_common(4 * most):
        seen, right = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
        found: dict[tuple[str, str], set[tuple[int, str]]] = defaultdict(set)
        for number, example in enumerate(examples):
            for span, marks in _marked(example.view, shape, kinds):
                if span in example.values:
                    right.update(marks)
                    for mark in marks:
                        found[mark].add((number, example.values[span]))
                if span in example.values or not example.undecided(span):
                    seen.update(marks)
        figures = {mark: (right[mark] / seen[mark], len(found[mark]) / total) for mark in right}
        figures = {
            mark: pair for mark, pair in figures.items() if pair[0] >= least_precision and pair[1] > 0.1
        }
        if figures and (quality := max(p * r**0.5 for p, r in figures.values())) >= _LEAST_QUALITY:
            marks_kept = tuple(
                Mark(kind, text, round((_MARKS[kind][1] if kind in _MARKS else 1.0) * p**3 * r, 3))
                for (kind, text), (p, r) in sorted(figures.items())
            )
            slots.append(Slot(*shape, round(quality, 3), marks_kept))
    return sorted(slots, key=lambda slot: (-slot.quality, -sum(mark.weight for mark in slot.marks)))[:most]


def fill_slots(view: PageView, slots: Iterable[Slot]) -> dict[Span, float]:
    """The spans that stand in these slots, each with how surely, from 0 to 1."""
    fits: dict[Span, float] = {}
    for slot in slots if view.lines else ():
        weights = {(mark.kind, mark.text): mark.weight for mark in slot.marks}
        best = {kind: weight for (kind, _), weight in sorted(weights.items(), key=lambda pair: pair[1])}
        for span, marks in _marked(view, (slot.path, slot.left, slot.right), best):
            fit = slot.quality * sum(weights.get(mark, 0) for mark in marks) / sum(best.values())
            if fit > max(fits.get(span, 0), 0.15):
                fits[span] = round(fit, 3)
    return fits
