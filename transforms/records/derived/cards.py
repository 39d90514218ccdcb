"""The like elements that each hold one record of a list, such as cards or rows."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from transforms.records.derived.labels import BARS, HEADINGS, Tie, find_labels, split_at
from transforms.records.derived.pieces import head, runs_within
from transforms.records.page import TAG, Span
from transforms.records.view import PageView

_CARD_TOKENS = 600
_LEVELS = 10
_RUNS_RANKED = 30
_ADDRESS = re.compile(r"^www\.|://|\w@\w")
_TITLE_NAME = re.compile(r"(?<!sub)(?<!sub-)title|name")


def find_cards(view: PageView, values: Iterable[Sequence[Span]]) -> list[list[int]]:
    """In groups, the largest first. `values` has the likely values of each attribute."""
    page, paths = view.page, view.layout.paths
    groups: dict[int, set[int]] = defaultdict(set)
    for spans in values:
        chains = [list(page.ancestors(page.container(*span), _LEVELS)) for span in spans]
        holders: dict[int, set[int]] = defaultdict(set)
        for chain in chains:
            for element in chain:
                holders[paths[element]].add(element)
        covered = {position for start, end in spans for position in range(start, end)}
        for chain in chains:
            fitting = [
                element
                for element in chain
                if len(holders[paths[element]]) > 1
                and page.lasts[element] - page.firsts[element] <= _CARD_TOKENS
            ]
            card = None
            for element in (e for e in fitting if _is_card(view, e, covered, holders[paths[e]])):
                if card is None or _adds_a_name(view, card, element):
                    card = element
            if card is not None:
                groups[paths[card]].add(card)
    found = (sorted(cards) for cards in groups.values() if len(cards) > 1 and not _are_details(view, cards))
    return sorted(found, key=lambda cards: (-len(cards), cards))


def _are_details(view: PageView, elements: set[int]) -> bool:
    """Whether each opens with a label of its own, as the rows about one record do."""
    page, is_linked = view.page, view.layout.around("a[href]")
    openings = [run for e in elements for run in runs_within(view, page.firsts[e], page.lasts[e])[:1]]
    # Finding the page's labels takes longest, so it comes last.
    return (
        not any(is_linked[start] for start, _ in openings)
        and len({page.printed(*run) for run in openings}) == len(openings)
        and all(start in _label_tokens(view) for start, _ in openings)
    )


def _is_card(view: PageView, element: int, covered: set[int], alike: set[int]) -> bool:
    """It has words of its own, and a sibling like it."""
    page = view.page
    tokens = range(page.firsts[element], page.lasts[element])
    has_words = any(at not in covered and page.tokens[at].isalpha() for at in tokens)
    return has_words and any(
        other in alike and _are_alike(view, element, other) for other in _beside(view, element)
    )


def _are_alike(view: PageView, one: int, other: int) -> bool:
    """Two columns of a page have one parent and one tag too, but are built differently."""
    page, paths = view.page, view.layout.paths
    if (style := view.layout.style(one)) and style == view.layout.style(other):
        return True
    built = [
        {paths[e] for e in page.owners[page.firsts[c] : page.lasts[c]][:_CARD_TOKENS]} for c in (one, other)
    ]
    return 2 * len(built[0] & built[1]) > len(built[0] | built[1])


def _adds_a_name(view: PageView, inner: int, outer: int) -> bool:
    """Whether the inner element is only a part of a card, such as one of its two prices."""
    page, marked = view.page, view.layout.around("a[href], h2, h3, h4, h5, h6")
    return not any(marked[page.firsts[inner] : page.lasts[inner]]) and any(
        marked[page.firsts[outer] : page.lasts[outer]]
    )


def _beside(view: PageView, element: int) -> list[int]:
    def children() -> dict[int, list[int]]:
        found = defaultdict(list)
        for child, parent in enumerate(view.page.parents):
            found[parent].append(child)
        return found

    siblings = view.once("children", children)[view.page.parents[element]]
    at = bisect_left(siblings, element)
    return siblings[max(at - 3, 0) : at] + siblings[at + 1 : at + 4]


def outermost(view: PageView, groups: Sequence[Sequence[int]]) -> list[int]:
    """In reading order. Of cards that overlap, those of the group with the most text stay."""
    page, covered, kept = view.page, set[int](), []
    for cards in sorted(
        groups, key=lambda cards: -len(cards) * sum(page.lasts[c] - page.firsts[c] for c in cards) ** 2
    ):
        for card in cards:
            if covered.isdisjoint(tokens := range(page.firsts[card], page.lasts[card])):
                covered.update(tokens)
                kept.append(card)
    return sorted(kept)


def leading_texts(view: PageView, cards: Sequence[int], taken: set[int]) -> list[Span]:
    """What names each card: its heading, or else what is styled as a title, linked, bold or first."""
    page, controls, labels = view.page, view.layout.around("button, select"), _label_tokens(view)
    runs = {card: runs_within(view, page.firsts[card], page.lasts[card])[:_RUNS_RANKED] for card in cards}
    repeats = Counter(text for own in runs.values() for text in {page.printed(*run) for run in own})
    found = []
    for card, own in runs.items():
        ranked = [
            (_rank(view, card, run, number) - 5 * (repeats[page.printed(*run)] > max(len(cards) / 2, 1)), run)
            for number, run in enumerate(own)
            if not (run[0] in taken or run[0] in labels or controls[run[0]])
            and any(map(str.isalpha, page.tokens[run[0] : run[1]]))
        ]
        if ranked:
            run = max(ranked, key=lambda pair: pair[0])[1]
            heading = _heading(view, card, run)
            whole = head(view, page.firsts[heading], page.lasts[heading]) if heading else run
            found.append(whole if whole[0] < whole[1] and taken.isdisjoint(range(*whole)) else run)
    return found


def other_texts(view: PageView, cards: Sequence[int], taken: set[int]) -> list[list[Span]]:
    """Of each card, those that are not taken, and that most cards do not share as they do a button."""
    page = view.page
    parts = [
        [
            part
            for run in runs_within(view, page.firsts[c], page.lasts[c])
            for part in split_at(page, *run, BARS)
        ]
        for c in cards
    ]
    repeats = Counter(text for own in parts for text in {page.printed(*part) for part in own})
    most = max(0.8 * len(cards), 2)
    return [[p for p in own if p[0] not in taken and repeats[page.printed(*p)] <= most] for own in parts]


def _heading(view: PageView, card: int, run: Span) -> int | None:
    page = view.page
    return next(
        (e for e in page.ancestors(page.owners[run[0]], 3) if e > card and page.tags[e] in HEADINGS), None
    )


def _rank(view: PageView, card: int, run: Span, number: int) -> float:
    page, layout, (start, end) = view.page, view.layout, run
    hints = (layout.hint(e).lower() for e in page.ancestors(page.owners[start], 3) if e > card)
    return (
        4 * bool(_heading(view, card, run))
        + 2 * any(_TITLE_NAME.search(hint) for hint in hints)
        + 1.5 * bool(layout.around("a[href]")[start])
        + bool(layout.around("b, strong, th")[start])
        - 3 * bool(_ADDRESS.search(page.printed(start, end)))
        + min(end - start, 5) / 5
        - 0.9 * bool(number)
        - number / 50
    )


def _label_tokens(view: PageView) -> set[int]:
    """Only those of labels that end their element, since a title may have a colon in it."""
    gaps = view.page.gaps
    return view.once(
        "label tokens",
        lambda: {
            at
            for each in find_labels(view)
            if each.tie in (Tie.FIRM, Tie.FIXED) and gaps[each.at[1]] & TAG
            for at in range(*each.at)
        },
    )
