"""Cutting a stretch of a page into values: one, the items of a list, or a passage."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from transforms.records.derived.labels import BARS, COLONS, HEADINGS, wording
from transforms.records.page import LINE, TAG, Span, TokenPage
from transforms.records.view import NOWHERE, PageView

_JOINERS = frozenset((",", ";", "/", "&", "and", *BARS))
_NAME_PARTS = frozenset(
    ("&", "-", "–", ".", "'", "’", "and", "de", "del", "van", "von", "der", "la", "of", "the")
)
_STREET_LINE = re.compile(r"^\d.* [^\W\d]{2}|[^\W\d]{3}\.? \d{1,3}[a-z]?$")
# A town with a postal code of figures before or after it, or one of Britain or Canada.
_TOWN_LINE = re.compile(
    r"[^\W\d],? \d{4,6}(?:-\d{4})?$|^\d{4,6} [^\W\d]+$|\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z][A-Z\d]\b"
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
    stop = next((at for at in range(start + 1, end) if page.gaps[at] & LINE or _is_bar(page, at)), end)
    slashes = [
        at
        for at in range(start + 1, stop - 1)
        if page.tokens[at] == "/" and page.gaps[at] and page.gaps[at + 1]
    ]
    # One slash between two elements parts two ways of saying a thing, such as feet and metres.
    if len(slashes) > 1 or (slashes and page.gaps[slashes[0]] & page.gaps[slashes[0] + 1] & TAG):
        stop = slashes[0]
    runs = runs_within(view, start, stop)
    while len(runs) > 1 and _is_aside(view, runs[0], runs[-1]):
        stop = runs.pop()[0]
    # A remark in brackets of its own element may have a link in it.
    if page.tokens[stop - 1] == ")":
        stop = next((first for first, _ in runs[:0:-1] if page.tokens[first] == "("), stop)
    # So is a link of several words that fills its brackets.
    if page.tokens[stop - 1] == ")" and stop - start > 5:
        first = page.firsts[link := page.owners[stop - 2]]
        if page.tags[link] == "a" and start + 1 < first < stop - 3 and page.tokens[first - 1] == "(":
            stop = first - 1
    return page.trim(start, stop)


def _is_bar(page: TokenPage, at: int) -> bool:
    """One within a word, as in "on|off", parts nothing."""
    return page.tokens[at] in BARS and bool(page.gaps[at] or page.gaps[at + 1])


def _is_aside(view: PageView, first: Span, last: Span) -> bool:
    page, links = view.page, view.layout.around("a[href]")
    if page.tokens[last[0]] in "([" and page.tokens[last[1] - 1] in ")]":
        return True
    # One word may be a unit.
    is_remark = (links[last[0]] or last[1] - last[0] > 2) and page.tokens[last[0] - 1] not in _JOINERS
    styles = {view.layout.style(page.owners[start]) for start, _ in (first, last)}
    stands_out = len(styles) > 1 or not view.template.share(view, *first)
    return bool(is_remark and view.template.share(view, *last) and stands_out)


def runs_within(view: PageView, start: int, end: int) -> list[Span]:
    return [(max(first, start), min(last, end)) for first, last in view.runs_over(start, end)]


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


def without_details(page: TokenPage, start: int, end: int) -> Span:
    """A person's name, without the number, employer or remark in brackets that follows it."""
    after = (at for at in range(start + 2, end) if page.tokens[at] in "([<," or page.tokens[at].isdigit())
    stop = next(after, end)
    is_name = stop < end and page.tokens[start].istitle() and leading_name(page, start, stop)[1] >= stop - 1
    return page.trim(start, stop) if is_name else (start, end)


def with_town(view: PageView, start: int, end: int) -> Span:
    """A street's line, with the lines below it in its element up to one that has a postal code."""
    page, number = view.page, bisect_left(view.lines, (end, 0))
    if (
        start == end
        or not _STREET_LINE.search(page.printed(start, end))
        or _has_postal_code(page, start, end)
    ):
        return start, end
    holder = page.parents[element] if page.lasts[element := page.container(start, end)] <= end else element
    for first, last in view.lines[number : number + 2]:
        if (
            last > page.lasts[holder]
            or last - first > 2 * _TITLE_TOKENS
            or not COLONS.isdisjoint(page.tokens[first:last])
        ):
            break
        if _has_postal_code(page, first, last):
            return start, last
    return start, end


def _has_postal_code(page: TokenPage, start: int, end: int) -> bool:
    return start < end and bool(_TOWN_LINE.search(page.printed(start, end)))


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
            token not in "&/" or page.gaps[at] & TAG or (is_series if token == "&" else page.gaps[at])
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
    groups: dict[Hashable, dict[Span, int]] = defaultdict(dict)
    for start, end in view.lines:
        if controls[start] or page.tokens[end : end + 1] in ([":"], ["："]):
            continue
        element, span = _item_around(page, start, end)
        if span[0] < span[1] and not any(
            page.tags[e] in HEADINGS for e in page.ancestors(page.owners[start], 3)
        ):
            shares_element = page.lines[page.lasts[element] - 1] - page.lines[page.firsts[element]] > 0
            is_loose = shares_element and page.tags[element] not in ("li", "tr", "dd")
            holder = element if is_loose else page.parents[element]
            # Each term of a definition list has a list of its own.
            term = view.layout.headers.get(element, []) if page.tags[element] == "dd" else []
            groups[holder, page.tags[element], tuple(term)][span] = element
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
    if level == 6:
        alike = view.layout.paths[page.owners[start]], view.layout.style(page.owners[start])
        is_styled = page.owners[start] != page.owners[first] and page.tags[page.owners[start]] != "p"
        for begin, last in runs_within(view, first + 1, stop) if is_styled else ():
            owner = page.owners[begin]
            if (
                view.layout.paths[owner],
                view.layout.style(owner),
            ) == alike and last - begin <= _TITLE_TOKENS:
                stop = min(stop, begin) if page.gaps[begin] & page.gaps[last] & LINE else stop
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
