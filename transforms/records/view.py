"""A page with everything that tests ask about it, and the values that they ask about."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from transforms.records.budget import Budgets
from transforms.records.layout import Layout
from transforms.records.markup import Markup
from transforms.records.page import LINE, TAG, Span, TokenPage
from transforms.records.styles import Styles
from transforms.records.tags import Tags
from transforms.records.template import Template
from transforms.records.values import Value
from transforms.records.vocabulary import PatternVocabulary, Symbols

T = TypeVar("T")

NOWHERE = -1


@dataclass(slots=True, eq=False)
class Occurrence:
    """A value at a span of tokens. One that only markup or the URL gives is NOWHERE."""

    start: int
    end: int
    text: str
    value: Value
    element: int = NOWHERE
    """The smallest one around it, or the link or picture whose address it is."""
    item: int = NOWHERE
    """For a value from markup, the thing that it is said of."""


M = TypeVar("M", bound=Occurrence)


class PageView:
    def __init__(self, page: TokenPage, vocabulary: PatternVocabulary) -> None:
        self.page, self._vocabulary = page, vocabulary
        self.layout = Layout(page)
        self.template = Template(())
        self.lists: set[str] = set()
        """The classes with `per_page: auto` of which this page lists several records."""
        self.cards: dict[str, list[int]] = {}
        """By class, the elements that each hold one record, where derived evidence has found such."""
        self.budgets = Budgets()
        self.entities: dict[Span, str] = {}
        self.unreadable_markup = 0
        self.tags: Tags | None = None
        self.mentions: dict[str, Sequence[Occurrence]] = {}
        """By attribute, the candidates so far."""
        self.likeliest: dict[str, Occurrence] = {}
        """By attribute, the printed candidate that its written figures favour. Only with `per_page: one`."""
        self._remembered: dict[Hashable, Any] = {}

    def once(self, key: Hashable, work: Callable[[], T]) -> T:
        if key not in self._remembered:
            self._remembered[key] = work()
        result: T = self._remembered[key]
        return result

    def forget(self) -> None:
        """Drop what refers back to the page, so that its memory is freed as soon as it is let go."""
        self._remembered.clear()
        self.template = Template(())

    def by_card(self, class_name: str, mentions: Sequence[M]) -> list[list[M]]:
        """Those in each of the class's cards, and last those in none."""
        cards, page = self.cards.get(class_name, ()), self.page
        if not cards:
            return [list(mentions)]
        found: list[list[M]] = [[] for _ in range(len(cards) + 1)]
        for mention in mentions:
            number, element = bisect_right(cards, mention.element) - 1, mention.element
            while number >= 0 and element > cards[number]:
                element = page.parents[element]
            found[number if element == cards[number] else -1].append(mention)
        return found

    def mention_counts(self, label: str) -> Counter[str]:
        """In how many places each value of an attribute is printed."""
        mentions = self.mentions.get(label, ())

        def count() -> Counter[str]:
            return Counter(key for key, _ in {(m.value.key, m.start) for m in mentions if m.start != NOWHERE})

        return self.once(("mentions", label, len(mentions)), count)

    @cached_property
    def symbols(self) -> Symbols:
        return self._vocabulary.symbols(self.page)

    @cached_property
    def markup(self) -> Markup:
        markup = Markup(self.page.tree)
        self.unreadable_markup = markup.unreadable
        return markup

    @cached_property
    def styles(self) -> Styles:
        return Styles(self.page)

    @cached_property
    def lines(self) -> list[Span]:
        return self._trimmed(LINE)

    @cached_property
    def runs(self) -> list[Span]:
        """The stretches of text between two tags."""
        return self._trimmed(TAG)

    def runs_over(self, start: int, end: int) -> list[Span]:
        """Those that a span has a part of."""
        runs = self.runs
        near = runs[max(bisect_right(runs, (start, end)) - 2, 0) : bisect_left(runs, (end, 0))]
        return [run for run in near if run[1] > start]

    def edge(self, position: int, gap: int, step: int, most: int) -> int:
        """The nearest gap of this kind after a position, or before it; NOWHERE if it is too far."""
        gaps = self.page.gaps
        for at in range(position + step, position + step * (most + 1), step):
            if not 0 <= at < len(gaps):
                break
            if gaps[at] & gap:
                return at
        return NOWHERE

    def _trimmed(self, gap: int) -> list[Span]:
        spans = (self.page.trim(*piece) for piece in self.page.pieces(gap) if self.page.tokens)
        return [span for span in spans if span[0] < span[1]]
