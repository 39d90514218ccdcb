"""Cutting a stretch of a page into values: one, the items of a list, or a passage."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from transforms.records.derived.labels import BARS, COLONS, HEADINGS, wording
from transforms.records.page import LINE, TAG, Span, TokenPage
from transforms.records.view import NOWHERE, PageView

_JOINERS = frozenset((",", ";", "/", "&", "and", *BARS))
_NAME_PARTS = frozenset(
    ("&", "-", "–", ".", "'", "’", "and", "de", "del", "van", "von", "der", "la", "of", "the")
)
_ITEM_LINES = 4
_LINES_ABOVE = 8
_TITLE_TOKENS = 8
_CONTROLS = "button, select, nav"


def tidy(page: TokenPage, start: int, end: int) -> Span:
    """Without separators and bullets at its edges."""
    start, end = page.trim(start, end)
    while start < end and "\u2190" <= page.tokens[start][0] <= "\u27bf":
        start += 1
    return page.trim(start, end)


def head(view: PageView, start: int, end: int) -> Span:
    """The first value: up to a line's end or a bar, and without the site's own words after it."""
    page = view.page
    start, end = tidy(page, start, end)
    if start == end:
        return start, end
    stop = next((at for at in range(start + 1, end) if page.gaps[at] & LINE or page.tokens[at] in BARS), end)
    slashes = [
        at
        for at in range(start + 1, stop - 1)
        if page.tokens[at] == "/" and page.gaps[at] and page.gaps[at + 1]
    ]
    stop = slashes[0] if len(slashes) > 1 else stop
    runs = runs_within(view, start, stop)
    while len(runs) > 1 and _is_aside(view, runs[0], runs[-1]):
        stop = runs.pop()[0]
    return page.trim(start, stop)


def _is_aside(view: PageView, first: Span, last: Span) -> bool:
    page, links = view.page, view.layout.around("a[href]")
    if page.tokens[last[0]] in "([" and page.tokens[last[1] - 1] in ")]":
        return True
    is_control = links[last[0]] and page.tokens[last[0] - 1] not in _JOINERS
    return bool(is_control and view.template.share(view, *last) and not view.template.share(view, *first))


def runs_within(view: PageView, start: int, end: int) -> list[Span]:
    runs = view.runs
    inside = runs[max(bisect_right(runs, (start, end)) - 2, 0) : bisect_left(runs, (end, 0))]
    return [(max(first, start), min(last, end)) for first, last in inside if last > start]


def leading_name(page: TokenPage, start: int, end: int) -> Span:
    """After "by": the first element, or the words with capitals."""
    stop = start + 1
    while stop < end and not page.gaps[stop] & TAG:
        stop += 1
    if page.gaps[start] & TAG:
        return page.trim(start, stop)
    last = start
    for at in range(start, stop):
        if page.tokens[at][0].isupper() or (not page.gaps[at] and page.tokens[at].isalpha()):
            last = at + 1
        elif page.tokens[at] not in _NAME_PARTS:
            break
    return start, last


def items(view: PageView, start: int, end: int, *, only_names: bool = False) -> list[Span]:
    """The values of a list that is set in lines, in links, or with commas."""
    page, links = view.page, view.layout.around("a[href]")
    start, end = tidy(page, start, end)
    if start == end:
        return []
    lines = view.lines[bisect_left(view.lines, (start + 1, 0)) : bisect_left(view.lines, (end, 0))]
    if lines and not only_names:
        starts = [start, *(first for first, _ in lines), end]
        return [tidy(page, first, last) for first, last in pairwise(starts)]
    end = lines[0][0] if lines else end
    found, first, depth = [], start, 0
    is_series = any(token in ",;" for token in page.tokens[start:end])
    for at in range(start, end + 1):
        token = page.tokens[at] if at < end else ","
        depth += (token == "(") - (token == ")")
        parts = token in _JOINERS and (
            token not in "&/" or page.gaps[at] & TAG or (token == "&" and is_series)
        )
        if at == end or (parts and depth <= 0 and not (links[at] and links[at] == links[at - 1])):
            if first < at:
                found += _entries(view, first, at, only_names)
            first = at + 1
            if only_names and (
                token in BARS or (found and found[-1][1] < at and page.tokens[found[-1][1]] != "(")
            ):
                break
    return found


def _entries(view: PageView, start: int, end: int, only_names: bool) -> list[Span]:
    page, links = view.page, view.layout.around("a[href]")
    if only_names:
        return [leading_name(page, start, end)] if not page.tokens[start].islower() else []
    runs = runs_within(view, start, end)
    if len(runs) > 1 and all(links[first] for first, _ in runs):
        return [run for run in runs if run == runs[0] or not _is_aside(view, runs[0], run)]
    return [head(view, start, end)]


@dataclass(frozen=True, slots=True)
class Series:
    """Elements of one style that follow one another."""

    elements: list[int]
    spans: list[Span]
    titles: list[tuple[str, float]]
    """The texts that stand above it, each with how surely it is the series' title."""


def find_series(view: PageView) -> list[Series]:
    return view.once("series", lambda: list(_series(view)))


def _series(view: PageView) -> Iterator[Series]:
    page, controls = view.page, view.layout.around(_CONTROLS)
    groups: dict[tuple[int, str], dict[Span, int]] = defaultdict(dict)
    for start, end in view.lines:
        if controls[start] or page.tokens[end : end + 1] in ([":"], ["："]):
            continue
        element, span = _item_around(page, start, end)
        if span[0] < span[1] and not any(
            page.tags[e] in HEADINGS for e in page.ancestors(page.owners[start], 3)
        ):
            shares_element = page.lines[page.lasts[element] - 1] - page.lines[page.firsts[element]] > 0
            is_loose = shares_element and page.tags[element] not in ("li", "tr", "dd")
            groups[element if is_loose else page.parents[element], page.tags[element]][span] = element
    for members in groups.values():
        spans, elements = list(members), list(members.values())
        if len(spans) > 1 or page.tags[elements[0]] == "li":
            yield from _between_headings(view, spans, elements)


def _item_around(page: TokenPage, start: int, end: int) -> tuple[int, Span]:
    """A short list item or table row is one value, though it has several lines."""
    inner = element = page.container(start, end)
    for outer in page.ancestors(inner, 5):
        first, last = page.firsts[outer], page.lasts[outer]
        if page.lines[last - 1] - page.lines[first] >= _ITEM_LINES:
            break
        if page.tags[outer] in ("li", "tr", "dd"):
            return outer, tidy(page, first, last)
        if page.lines[last - 1] == page.lines[first]:
            element = outer
    return element, tidy(page, start, end)


def _between_headings(view: PageView, spans: list[Span], elements: list[int]) -> Iterator[Series]:
    sections: dict[int, list[int]] = defaultdict(list)
    for number, (start, _) in enumerate(spans):
        sections[bisect_left(headings(view), (start + 1, 0, 0))].append(number)
    for numbers in sections.values():
        own = [spans[n] for n in numbers]
        yield Series([elements[n] for n in numbers], own, _titles_above(view, own[0][0]))


def headings(view: PageView) -> list[tuple[int, int, int]]:
    """The start, end and level of each."""
    page = view.page
    return view.once(
        "headings",
        lambda: [
            (page.firsts[e], page.lasts[e], HEADINGS[tag])
            for e, tag in enumerate(page.tags)
            if tag in HEADINGS and page.firsts[e] < page.lasts[e]
        ],
    )


def _titles_above(view: PageView, position: int) -> list[tuple[str, float]]:
    page, lines, found = view.page, view.lines, headings(view)
    number = bisect_left(lines, (position, 0))
    number -= number > 0 and lines[number - 1][1] > position
    above = [line for line in lines[max(number - 2, 0) : number] if line[1] - line[0] <= _TITLE_TOKENS]
    titles = [
        (wording(page, *line), 1.0) for line in above[-1:] if page.lines[position] - page.lines[line[0]] <= 2
    ]
    level, last = 7, bisect_left(found, (position, 0, 0))
    for start, end, own in reversed(found[max(last - _LINES_ABOVE, 0) : last]):
        if own < level and own > 1:
            end = min(
                end, start + _TITLE_TOKENS + 1, view.edge(start, TAG, 1, _TITLE_TOKENS) % (end + 1) or end
            )
            titles.append((wording(page, start, end), 1.0 if level == 7 else 0.9))
            level = own
    return titles


def section(view: PageView, start: int, end: int) -> Span:
    """What a title announces: up to the next one of its rank, within the element that holds both."""
    page, found = view.page, headings(view)
    first, _ = page.trim(end, len(page.tokens))
    if first >= len(page.tokens):
        return first, first
    number = bisect_right(found, (start, len(page.tokens), 7))
    level = found[number - 1][2] if number and found[number - 1][1] >= end else 6
    stop = page.lasts[page.container(start, first + 1)]
    stop = min(
        stop, next((begin for begin, _, own in found[number:] if own <= level and begin >= first), stop)
    )
    outside = view.layout.around("footer, nav, aside, button")
    stop = next((at for at in range(first, stop) if outside[at] and not outside[start]), stop)
    if level == 6 and page.tokens[end - 1] in COLONS and page.lines[first] == page.lines[start]:
        edge = view.edge(first, LINE, 1, stop - first)
        stop = stop if edge == NOWHERE else edge
    return first, max(stop, first)


def passage_titles(view: PageView) -> list[tuple[str, Span]]:
    """Headings, and the short lines that may serve as such, with their wording."""

    def find() -> Iterator[Span]:
        yield from ((start, end) for start, end, _ in headings(view))
        linked = view.layout.around("a[href], button, select")
        for line, following in pairwise(view.lines):
            if following[1] - following[0] > 2 * _TITLE_TOKENS and not linked[line[0]]:
                yield line

    return view.once(
        "passage titles",
        lambda: [(wording(view.page, *s), s) for s in dict.fromkeys(find()) if s[1] - s[0] <= _TITLE_TOKENS],
    )
