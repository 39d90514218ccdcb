"""One attribute's values in a stretch of a page that a label or a class name points to."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise

from transforms.records.attributes import Pool
from transforms.records.conditions.base import spans_of_type
from transforms.records.derived import pieces
from transforms.records.derived.fields import Field
from transforms.records.derived.labels import Labelled, Tie, label_at
from transforms.records.page import TAG, Span
from transforms.records.view import NOWHERE, Occurrence

STRUCK = "del, s, strike, [style*=line-through], [class*=strike i]"
_RANGE_MARKS = ("-", "–", "—", "to", "until", "till", "through")


class Cutter:
    def __init__(self, pool: Pool, field: Field) -> None:
        self._field, self._reader = field, pool.attribute.reader
        self._view, self._page = pool.view, pool.view.page
        self._is_text = field.written_as == "text"

    @cached_property
    def _all_typed(self) -> list[Span]:
        return sorted(spans_of_type(self._view, self._reader, self._field.written_as))

    @cached_property
    def range_ends(self) -> dict[Span, Span]:
        """By their starts. Empty unless the attribute asks for an end."""
        pairs, tokens = pairwise(self._all_typed if self._field.ends_range else ()), self._page.tokens
        return {a: b for a, b in pairs if b[0] - a[1] == 1 and tokens[a[1]].lower() in _RANGE_MARKS}

    @cached_property
    def typed(self) -> list[Span]:
        """The texts of the page that are written as its type."""
        return [span for span in self._all_typed if span not in self.range_ends]

    def after(self, labelled: Labelled) -> Iterable[Span | Occurrence]:
        view, field, start, end = self._view, self._field, labelled.start, labelled.end
        if field.spec.type == "passage":
            return [(start, end)] if end - start > 3 and labelled.tie is Tie.FIRM else []
        if labelled.tie is Tie.BY and self._is_text:
            if field.many:
                return pieces.items(view, start, end, only_names=True)
            return [pieces.leading_name(self._page, *pieces.head(view, start, end))]
        # A title above a long list is not the label of its first item.
        is_title = labelled.tie is not Tie.FIRM and self._page.lines[end - 1] - self._page.lines[start] > 1
        if is_title and self._is_text and not field.many and field.by_words(labelled.label) < 0.4:
            return []
        return [] if self._is_text and self._heads_other_labels(labelled) else self.within(start, end)

    def _heads_other_labels(self, labelled: Labelled) -> bool:
        """As "About this edition:" does, above "ISBN: ..."."""
        page, inner = self._page, label_at(self._view, labelled.start)
        is_below = page.lines[labelled.start] != page.lines[labelled.at[0]] and not self._field.many
        is_pair = inner and inner.tie is Tie.FIRM and page.gaps[inner.at[1]] & TAG
        return bool(is_below and is_pair and page.tags[page.owners[labelled.at[0]]] not in ("td", "th", "dt"))

    def within(self, start: int, end: int) -> Iterable[Span | Occurrence]:
        view, field, tokens = self._view, self._field, self._page.tokens
        if field.spec.type in ("url", "image") and (found := list(self._addresses_in(start, end))):
            return found if field.many else found[:1]
        if not self._is_text and field.written_as != "image":
            at, struck = bisect_left(self.typed, (start, 0)), view.layout.around(STRUCK)
            typed = self.typed[at : bisect_left(self.typed, (end, 0))]
            if typed := [span for span in typed if not struck[span[0]]] or typed:
                return typed if field.many else typed[:1]
            # The label was a part of the value, as a month is; or this is a count, as in a shop's filters.
            is_count = tokens[start].isalpha() and "(" in tokens[start : start + 3]
            if is_count or (at and self.typed[at - 1][1] > start):
                return []
        if field.many:
            return pieces.items(view, start, end)
        first = self.whole(pieces.head(view, start, end))
        is_person = field.asks_person > max(0.3, *field.kinds[1:])
        return [pieces.without_details(self._page, *first) if is_person else first]

    def whole(self, line: Span) -> Span:
        """A postal address may go on in the next lines."""
        return pieces.with_town(self._view, *line) if self._field.asks_whole_address else line

    def has_own_notation(self, place: Span | Occurrence) -> bool:
        """A price is no number, and a bare number is no price on a page whose prices have a currency."""
        kind = self._field.written_as
        if kind not in ("price", "number") or not isinstance(place, tuple):
            return True
        prices = spans_of_type(self._view, self._reader, "price")
        in_prices = self._view.once("in prices", lambda: {at for each in prices for at in range(*each)})
        return (place[0] in in_prices or not prices) if kind == "price" else place[0] not in in_prices

    def _addresses_in(self, start: int, end: int) -> Iterator[Occurrence]:
        firsts, is_image = self._page.firsts, self._field.spec.type == "image"
        elements = self._view.layout.select("img" if is_image else "a[href]")
        for element in elements[bisect_left(elements, start, key=firsts.__getitem__) :]:
            if firsts[element] >= end + is_image:
                break
            if mention := self.address(element):
                yield mention

    def address(self, element: int) -> Occurrence | None:
        """Of a link or a picture."""
        written = self._view.layout.address(element)
        value = self._reader.read_stated(written, None, self._page)
        return Occurrence(NOWHERE, NOWHERE, written, value, element) if value else None
