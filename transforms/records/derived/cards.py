"""The like elements that each hold one record of a list, such as cards or rows."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence

from transforms.records.derived.labels import HEADINGS, Tie, find_labels
from transforms.records.derived.pieces import head, runs_within
from transforms.records.page import Span
from transforms.records.view import PageView

_CARD_TOKENS = 600
_LEVELS = 10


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
    return sorted((sorted(cards) for cards in groups.values() if len(cards) > 1), key=lambda g: (-len(g), g))


def _is_card(view: PageView, element: int, covered: set[int], alike: set[int]) -> bool:
    """It has words of its own, and a sibling like it."""
    page = view.page
    tokens = range(page.firsts[element], page.lasts[element])
    has_words = any(at not in covered and page.tokens[at].isalpha() for at in tokens)
    return has_words and any(other in alike for other in _beside(view, element))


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


def leading_text(view: PageView, card: int, taken: set[int]) -> Span | None:
    """What names a card: its heading, or else what is styled as a title, linked, bold or first."""
    page, layout = view.page, view.layout
    links, bold = layout.around("a[href]"), layout.around("b, strong, th")
    controls = layout.around("button, select")
    labels = view.once("label tokens", lambda: _label_tokens(view))
    best: tuple[float, Span] | None = None
    for number, (start, end) in enumerate(runs_within(view, page.firsts[card], page.lasts[card])[:30]):
        if (
            start in taken
            or start in labels
            or controls[start]
            or not any(map(str.isalpha, page.tokens[start:end]))
        ):
            continue
        around = [e for e in page.ancestors(page.owners[start], 3) if e > card]
        heading = next((e for e in around if page.tags[e] in HEADINGS), None)
        styled = any(word in layout.hint(e).lower() for e in around for word in ("title", "name"))
        rank = 4 * bool(heading) + 2 * styled + 1.5 * bool(links[start]) + bool(bold[start])
        rank += (
            min(end - start, 5) / 5
            - 0.9 * bool(number)
            - number / 50
            - 5 * view.template.share(view, start, end)
        )
        if not best or rank > best[0]:
            whole = heading and head(view, page.firsts[heading], page.lasts[heading])
            best = rank, whole if whole and taken.isdisjoint(range(*whole)) else (start, end)
    return best[1] if best else None


def _label_tokens(view: PageView) -> set[int]:
    """Only those of labels that end their element, since a title may have a colon in it."""
    gaps = view.page.gaps
    return {each.at[0] for each in find_labels(view) if each.tie is Tie.FIRM and gaps[each.at[1]] > 1}
