"""The labels of a page, each with the stretch of text that it announces. No attribute is known here."""

import re
from collections.abc import Container, Iterator
from enum import Enum
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from transforms.records.derived.meaning import words_of
from transforms.records.page import LINE, SPACE, TAG, Span, TokenPage
from transforms.records.view import PageView

HEADINGS = {f"h{level}": level for level in range(1, 7)}
COLONS = frozenset(":：")
BARS = frozenset("|·•▪›»")

HEADING_TAGS = ", ".join(HEADINGS)
_CONTROLS = "a[href], button, select"
_CELLS = ("td", "th", "dt")
_LABEL_TOKENS = 8
_BARE_TOKENS = 5
_BYLINE_TOKENS = 40
_JOINED_RUNS = 50
# A row that is left out where it has no value is still a part of the template.
_PAGES_WITH_LABEL = 0.45
_STOPS = BARS | COLONS | frozenset(",;!?")
_NUMBER_SIGN = re.compile(r"(?:\bn[or]\.|(?<=\w) n[or]\b|#|№)\W*$")


class Tie(Enum):
    """How a label is tied to its value."""

    FIRM = "a colon, a table's header or a definition list"
    BY = "the word by"
    FIXED = "standing before it on many of the site's pages"
    BARE = "standing next to it"


_SURE = (Tie.FIRM, Tie.BY)


class Labelled(NamedTuple):
    label: str
    tie: Tie
    start: int
    end: int
    at: Span
    """Where the label itself stands."""


def wording(page: TokenPage, start: int, end: int) -> str:
    text = page.printed(start, end).lower() if start < end else ""
    return " ".join(words_of(_NUMBER_SIGN.sub(" number", text)))


def find_labels(view: PageView) -> list[Labelled]:
    def find() -> Iterator[Labelled]:
        found = [each for each in _labels(view) if each.label and each.start < each.end]
        firm = [each for each in found if each.tie is Tie.FIRM]
        values = {each.start for each in firm}
        # A title may have a colon in it, but not at an element's end.
        labels = {e.at[0] for e in found if e.tie in (Tie.FIRM, Tie.FIXED) and view.page.gaps[e.at[1]] & TAG}
        for each in found:
            is_value = each.at[0] in values and view.page.lines[each.start] != view.page.lines[each.at[0]]
            if each.tie in _SURE or not (is_value or each.start in labels):
                yield each
                yield from _of_compound(view.page, each) if each.tie is not Tie.BY else ()

    return view.once("labels", lambda: list(find()))


def label_at(view: PageView, position: int) -> Labelled | None:
    """The one that itself begins here."""
    return view.once("labels at", lambda: {e.at[0]: e for e in reversed(find_labels(view))}).get(position)


def label_before(view: PageView, position: int) -> Labelled | None:
    """The one that surely announces a value which begins at most a few tokens before."""

    def find() -> Iterator[tuple[int, Labelled]]:
        for each in reversed(find_labels(view)):
            for at in range(each.start, min(each.end, each.start + 4)) if each.tie in _SURE else ():
                if view.page.tokens[at] in BARS:
                    break
                yield at, each

    return view.once("labels before", lambda: dict(find())).get(position)


def _of_compound(page: TokenPage, whole: Labelled) -> Iterator[Labelled]:
    """The parts of a label such as "Width / depth", if its value has as many."""
    if "/" not in page.tokens[whole.at[0] : whole.at[1]] or whole.end - whole.start > _BYLINE_TOKENS:
        return
    names = split_at(page, *whole.at, "/")
    for mark in "/,":
        if len(values := split_at(page, whole.start, whole.end, mark)) == len(names):
            for name, value in zip(names, values, strict=True):
                yield Labelled(wording(page, *name), whole.tie, *value, name)
            return


def split_at(page: TokenPage, start: int, end: int, marks: Container[str]) -> list[Span]:
    cuts = [start - 1, *(at for at in range(start, end) if page.tokens[at] in marks), end]
    parts = (page.trim(before + 1, after) for before, after in pairwise(cuts))
    return [part for part in parts if part[0] < part[1]]


def _labels(view: PageView) -> Iterator[Labelled]:
    page = view.page
    if not page.tokens:
        return
    lines = list(page.pieces(LINE))
    for number, (start, end) in enumerate(lines):
        tokens, following = page.tokens[start:end], lines[number + 1 : number + 2]
        if not COLONS.isdisjoint(tokens):
            yield from _before_colons(page, start, end, following)
        if end - start <= _BYLINE_TOKENS and ("by" in tokens or "By" in tokens or "BY" in tokens):
            yield from _bylines(page, start, end, following)
        # "Order # 12", but not "Ann Lee #12".
        if end - start <= _LABEL_TOKENS and tokens[1:2] == ["#"] and tokens[0].isalpha():
            at = start, start + 2
            yield Labelled(wording(page, *at), Tie.FIRM, *page.trim(at[1], end), at)
        elif 1 < end - start <= _LABEL_TOKENS and (first := _after_opening_word(page, start, end)):
            yield Labelled(wording(page, start, first), Tie.BARE, first, end, (start, first))
    yield from _headers(view)
    yield from _bare(view)


def _after_opening_word(page: TokenPage, start: int, end: int) -> int | None:
    """Where the value begins in a line such as "Width 20 cm" or "Ed. Ann Lee"."""
    word, is_short = page.tokens[start], page.tokens[start + 1] == "."
    first = start + 1 + is_short
    if first == end or page.gaps[first] != SPACE or not (word.isalpha() and word[0].isupper()):
        return None
    following = page.tokens[first]
    return first if following[0].isdigit() or following[: 1 if is_short else None].isupper() else None


def _cell_around(page: TokenPage, start: int, end: int) -> int:
    return next((e for e in page.ancestors(page.container(start, end), 8) if page.tags[e] in _CELLS), 0)


def _is_in_data_row(page: TokenPage, start: int, end: int) -> bool:
    """A first row with figures in it is no row of headers."""
    row = page.parents[cell := _cell_around(page, start, end)]
    return page.tags[cell] == "td" and any(
        map(str.isdigit, page.tokens[page.firsts[row] : page.lasts[row]][:100])
    )


def _headers(view: PageView) -> Iterator[Labelled]:
    page = view.page

    @cache
    def tie(first: int, last: int, row: int) -> Tie | None:
        if page.tags[cell := _cell_around(page, first, last)] != "td":
            return Tie.FIRM
        return None if page.parents[cell] != row and _is_in_data_row(page, first, last) else Tie.BARE

    for cell, headers in view.layout.headers.items():
        for first, last in headers:
            row = page.parents[cell] if page.firsts[page.parents[cell]] <= first else -1
            if 0 < last - first <= _LABEL_TOKENS and (found := tie(first, last, row)):
                span = page.trim(page.firsts[cell], page.lasts[cell])
                if found is Tie.BARE and _is_fixed(view, (first, last), span):
                    found = Tie.FIRM if row >= 0 else Tie.FIXED
                yield Labelled(wording(page, first, last), found, *span, (first, last))


def _before_colons(page: TokenPage, start: int, end: int, following: list[Span]) -> Iterator[Labelled]:
    tokens, labels, floor = page.tokens, list[Span](), start
    for at in range(start + 1, end):
        is_joined = at + 1 < end and not page.gaps[at + 1] and not tokens[at + 1].isalpha()
        if tokens[at] not in COLONS or (is_joined and (tokens[at - 1].isdigit() or tokens[at + 1] == "/")):
            continue
        if (first := _label_start(page, floor, at, follows_value=bool(labels))) < at:
            labels.append((first, at))
            floor = at + 1
    for (first, colon), (stop, _) in zip(labels, [*labels[1:], (end, end)], strict=False):
        value = page.trim(colon + 1, stop)
        if value[0] == value[1] and stop == end and following:
            value = _value_below(page, colon, following[0])
        yield Labelled(wording(page, first, colon), Tie.FIRM, *value, (first, colon + 1))


def _label_start(page: TokenPage, floor: int, colon: int, *, follows_value: bool) -> int:
    tokens, first = page.tokens, colon - 1
    while first > floor and tokens[first - 1] not in _STOPS and colon - first <= _LABEL_TOKENS:
        has_word = any(token.isalpha() and len(token) > 1 for token in tokens[first:colon])
        if has_word and (page.gaps[first] & TAG or (tokens[first - 1] == "." and len(tokens[first - 2]) > 4)):
            break
        first -= 1
    if follows_value and first == floor:
        # Nothing parts it from the last value, so it begins at its last capital.
        capitals = [at for at in range(floor + 1, colon) if tokens[at][0].isupper() and page.gaps[at] & SPACE]
        return capitals[-1] if capitals else colon
    is_label = colon - first <= _LABEL_TOKENS and any(token.isalpha() for token in tokens[first:colon])
    return first if is_label else colon


def _value_below(page: TokenPage, label_token: int, line: Span) -> Span:
    """The next line, or all of the block that it opens. Another label is no value."""
    start, end = line
    opening = page.tokens[start : min(end, start + 4)]
    is_label = opening[0].isalpha() and not opening[0].startswith("http") and not COLONS.isdisjoint(opening)
    if is_label and page.tags[page.owners[label_token]] == page.tags[page.owners[start]]:
        return start, start
    element = page.owners[start]
    while element > 0 and page.firsts[element] > label_token:
        end, element = max(end, page.lasts[element]), page.parents[element]
    return page.trim(start, end)


def _bylines(page: TokenPage, start: int, end: int, following: list[Span]) -> Iterator[Labelled]:
    tokens = page.tokens
    for at in range(start, end):
        if tokens[at] not in ("by", "By", "BY"):
            continue
        verb = at > start and not page.gaps[at] & TAG and tokens[at - 1].isalpha()
        opens = verb and (at - 1 == start or bool(page.gaps[at - 1] & TAG))
        first = at - (opens or (verb and tokens[at - 1].lower().endswith(("ed", "en"))))
        value = page.trim(at + 1, end)
        if value[0] == value[1] and following:
            value = page.trim(*following[0])
        if value[0] < value[1] and not tokens[value[0]].islower():
            yield Labelled(wording(page, first, at + 1), Tie.BY, *value, (first, at + 1))


def _bare(view: PageView) -> Iterator[Labelled]:
    """Short texts in an element of their own, before a value or after it."""
    page, runs = view.page, view.runs
    linked = view.layout.around(_CONTROLS)
    for number, (start, end) in enumerate(runs):
        if end - start > _BARE_TOKENS or not COLONS.isdisjoint(page.tokens[end : end + 1]):
            continue
        text, before = (start, end), runs[number - 1]
        follows = number and page.lines[before[0]] == page.lines[start]
        if follows and (page.tokens[start] == "(" or _is_apposition(page, start, end)):
            if not linked[start]:
                yield Labelled(wording(page, *text), Tie.BARE, *before, text)
        elif number and not follows and _is_caption(view, before, text):
            tie = Tie.FIXED if _is_fixed(view, text, before) else Tie.BARE
            yield Labelled(wording(page, *text), tie, *before, text)
        elif number + 1 < len(runs) and (tie_to_next := _tie_to_next(view, text, runs[number + 1])):
            value = _value_after(view, number)
            is_firm = tie_to_next is Tie.FIXED and _are_a_pair(view, start, value)
            is_firm = is_firm and not view.layout.around(HEADING_TAGS)[start]
            yield Labelled(wording(page, *text), Tie.FIRM if is_firm else tie_to_next, *value, text)


def _tie_to_next(view: PageView, text: Span, following: Span) -> Tie | None:
    page, layout, (start, end), first = view.page, view.layout, text, following[0]
    if not page.tokens[start].isalpha():
        return None
    # The unit that closes "6 portions" is no label of the next line.
    if page.gaps[end] & LINE and not page.gaps[start] & LINE and page.tokens[start - 1].isdigit():
        return None
    headed, tops = layout.around(HEADING_TAGS), _column_headers(view)
    # A heading above a subheading, or a column's header before the next one or before the rows.
    if (headed[start] and headed[first] > headed[start]) or (
        start in tops and (first in tops or first >= tops[start])
    ):
        return None
    is_link, owner = layout.around(_CONTROLS)[start], page.owners[start]
    if _is_fixed(view, text, following):
        # A link is a label only by the template's word, and never that of its neighbour in a menu.
        is_in_menu = layout.paths[owner] == layout.paths[page.owners[first]]
        return Tie.FIXED if not is_link else None if is_in_menu else Tie.BARE
    ends_in_figure = page.tokens[end - 1].isdigit() and len(page.tokens[end - 1]) > 2
    is_next_line = owner == page.owners[first] and page.tokens[first].isalpha()
    return None if is_link or ends_in_figure or is_next_line else Tie.BARE


def _column_headers(view: PageView) -> dict[int, int]:
    """Where each begins, with the start of the first row under it."""

    def find() -> dict[int, int]:
        page = view.page
        above = {
            header: page.firsts[page.parents[cell]]
            for cell, headers in reversed(view.layout.headers.items())
            for header in headers
            if header[0] < min(header[1], page.firsts[page.parents[cell]])
        }
        return {header[0]: row for header, row in above.items() if not _is_in_data_row(page, *header)}

    return view.once("column headers", find)


def _is_apposition(page: TokenPage, start: int, end: int) -> bool:
    """As in "Ann Lee, Staff Writer"."""
    is_last = page.tokens[start - 1] == "," and page.gaps[end] & LINE
    return bool(is_last) and all(map(str.isalpha, page.tokens[start:end]))


def _is_caption(view: PageView, above: Span, text: Span) -> bool:
    """Whether it closes a box that has only one other text, as a role does under a name."""
    page = view.page
    is_words = all(map(str.isalpha, page.tokens[text[0] : text[1]])) and page.gaps[text[1]] & LINE
    return bool(is_words) and _are_a_pair(view, above[0], text) and not view.template.share(view, *above)


def _is_fixed(view: PageView, label: Span, value: Span) -> bool:
    """Whether the site's pages repeat the one and vary the other."""
    share = view.template.share
    return share(view, *label, _PAGES_WITH_LABEL) == 1 and not share(view, *value)


def _are_a_pair(view: PageView, label_start: int, value: Span) -> bool:
    """Whether one element holds the two and no more."""
    page = view.page
    element = page.container(label_start, value[1])
    return page.trim(page.firsts[element], page.lasts[element]) == (label_start, value[1])


def _value_after(view: PageView, number: int) -> Span:
    """Of the label that is this run: the next run with any that commas join to it, or the next block."""
    page, runs = view.page, view.runs
    start, (first, last) = runs[number][0], runs[number + 1]
    if page.lines[first] != page.lines[start] or page.gaps[start] & LINE:
        return _value_below(page, start, (first, max(view.edge(first, LINE, 1, 200), last)))
    for begin, end in runs[number + 2 : number + _JOINED_RUNS]:
        if page.tokens[last:begin] != [","] or page.lines[begin] != page.lines[first]:
            break
        last = end
    return first, last


def words_beside(page: TokenPage, start: int, end: int) -> list[str]:
    """What may label an amount or a date in running text: "Posted on" before it, or "pages" after it."""
    tokens, first = page.tokens, start
    while start - first < 3 and not page.gaps[first] & LINE and tokens[first - 1].isalpha():
        first -= 1
        if page.gaps[first] & TAG:
            break
    follows = end < len(tokens) and not page.gaps[end] & LINE and tokens[end].isalpha()
    return [text for text in (wording(page, first, start), follows and tokens[end].lower()) if text]
