"""The labels of a page, each with the stretch of text that it announces. No attribute is known here."""

from collections.abc import Iterator
from enum import Enum
from functools import cache
from typing import NamedTuple

from transforms.records.derived.meaning import words_of
from transforms.records.page import LINE, SPACE, TAG, Span, TokenPage
from transforms.records.view import PageView

HEADINGS = {f"h{level}": level for level in range(1, 7)}
COLONS = frozenset(":：")
BARS = frozenset("|·•›»")

_LABEL_TOKENS = 8
_BARE_TOKENS = 5
_BYLINE_TOKENS = 40
_STOPS = BARS | COLONS | frozenset(",;!?")


class Tie(Enum):
    """How a label is tied to its value."""

    FIRM = "a colon, a table's header or a definition list"
    BY = "the word by"
    BARE = "standing next to it"


class Labelled(NamedTuple):
    label: str
    tie: Tie
    start: int
    end: int
    at: Span
    """Where the label itself stands."""


def wording(page: TokenPage, start: int, end: int) -> str:
    return " ".join(words_of(page.printed(start, end).lower())) if start < end else ""


def find_labels(view: PageView) -> list[Labelled]:
    return view.once(
        "labels", lambda: [each for each in _labels(view) if each.label and each.start < each.end]
    )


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
        if 1 < end - start <= _LABEL_TOKENS and _opens_with_a_word(page, start):
            yield Labelled(tokens[0].lower(), Tie.BARE, start + 1, end, (start, start + 1))
    yield from _headers(view)
    yield from _bare(view)


def _opens_with_a_word(page: TokenPage, start: int) -> bool:
    """As "Weight 205 lb" does."""
    word, following = page.tokens[start : start + 2]
    is_apart = page.gaps[start + 1] == SPACE and (following[0].isdigit() or following.isupper())
    return is_apart and word.isalpha() and word[0].isupper()


def _headers(view: PageView) -> Iterator[Labelled]:
    page = view.page

    @cache
    def tie(first: int, last: int, row: int) -> Tie | None:
        cell = next(
            (e for e in page.ancestors(page.container(first, last), 8) if page.tags[e] in ("td", "th", "dt")),
            0,
        )
        if page.tags[cell] != "td":
            return Tie.FIRM
        # A first row with figures in it is no row of headers.
        own = page.parents[cell]
        is_above = own != row and any(map(str.isdigit, page.tokens[page.firsts[own] : page.lasts[own]][:100]))
        return None if is_above else Tie.BARE

    for cell, headers in view.layout.headers.items():
        for first, last in headers:
            row = page.parents[cell] if page.firsts[page.parents[cell]] <= first else -1
            if 0 < last - first <= _LABEL_TOKENS and (found := tie(first, last, row)):
                span = page.trim(page.firsts[cell], page.lasts[cell])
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
    """Short texts in an element of their own, before a value or in brackets after it."""
    page, runs = view.page, view.runs
    tokens, linked = page.tokens, view.layout.around("a[href], button, select")
    headed = view.layout.around(", ".join(HEADINGS))
    for number, (start, end) in enumerate(runs):
        if end - start > _BARE_TOKENS or linked[start] or not COLONS.isdisjoint(tokens[end : end + 1]):
            continue
        if tokens[start] == "(" and number and page.lines[runs[number - 1][0]] == page.lines[start]:
            yield Labelled(wording(page, start, end), Tie.BARE, *runs[number - 1], (start, end))
        elif tokens[start].isalpha() and number + 1 < len(runs):
            first = runs[number + 1][0]
            if headed[start] and headed[first] > headed[start]:  # A heading above a subheading.
                continue
            if page.lines[first] == page.lines[start] and not page.gaps[start] & LINE:
                value = runs[number + 1]
            else:
                last = view.edge(first, LINE, 1, 200)
                value = _value_below(page, start, (first, max(last, runs[number + 1][1])))
            yield Labelled(wording(page, start, end), Tie.BARE, *value, (start, end))


def words_beside(page: TokenPage, start: int, end: int) -> list[str]:
    """What may label an amount or a date in running text: "Posted on" before it, or "pages" after it."""
    tokens, first = page.tokens, start
    while start - first < 3 and not page.gaps[first] & LINE and tokens[first - 1].isalpha():
        first -= 1
        if page.gaps[first] & TAG:
            break
    follows = end < len(tokens) and not page.gaps[end] & LINE and tokens[end].isalpha()
    return [text for text in (wording(page, first, start), follows and tokens[end].lower()) if text]
