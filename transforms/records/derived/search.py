"""One attribute's candidates on one page, with the clues that speak for each."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice, pairwise

from transforms.records.attributes import Candidate, Pool
from transforms.records.conditions.base import spans_of_type
from transforms.records.derived import links, pieces
from transforms.records.derived.clues import Clue, Clues, total
from transforms.records.derived.fields import NO_MATCH, Field, Match
from transforms.records.derived.labels import (
    BARS,
    HEADINGS,
    Labelled,
    Tie,
    find_labels,
    split_at,
    words_beside,
)
from transforms.records.derived.meaning import ramp
from transforms.records.derived.prose import names_in_prose
from transforms.records.derived.site import Matches, SiteWording
from transforms.records.derived.subject import Subject
from transforms.records.markup import Stated
from transforms.records.page import LINE, Span
from transforms.records.view import NOWHERE, Mention

_HINTED_TOKENS = 60
_NEIGHBOURS = 16
_NEIGHBOUR_TOKENS = 20
_CARD_PIECES = 6
_LINES_TRIED = 40
_PASSAGE_TOKENS = 25
_PARAGRAPH_TOKENS = 18
_TYPED_READ = 40
_NAMES_READ = 40
_RANGE_MARKS = ("-", "–", "—", "to", "until", "till", "through")
STRUCK = "del, s, strike, [style*=line-through], [class*=strike i]"


class Search:
    def __init__(self, pool: Pool, field: Field, number: int, wording: SiteWording, subject: Subject) -> None:
        """`number` is the attribute's place in its class."""
        self.pool, self.field, self.subject = pool, field, subject
        self.number, self.wording = number, wording
        self._view, self._page = pool.view, pool.view.page
        self.is_text = field.written_as == "text"
        self.label_strengths: dict[Candidate, float] = {}

    def note(self, place: Span | Mention, clues: Clues) -> Candidate | None:
        if candidate := self.pool.candidate_at(place):
            known = candidate.clues
            for clue, degree in clues.items():
                if degree > known.get(clue, 0):
                    known[clue] = round(degree, 2)
        return candidate

    def note_stated(self, stated: Stated, clues: Clues, element: int = NOWHERE) -> None:
        # Markup often gives a person as the address of their page.
        if self.is_text and "://" in stated.text[:8] and "schema.org/" not in stated.text:
            return
        if value := self.pool.attribute.reader.read_stated(stated.text, stated.currency, self._page):
            self.note(Mention(NOWHERE, NOWHERE, stated.text, value, element, stated.item), clues)

    def find_announced(self) -> None:
        """The values that a label, a class name or their notation points to."""
        for labelled in find_labels(self._view):
            if (matches := self.wording.label(labelled.label)) and matches[self.number].strength:
                for place in self._values_after(labelled):
                    if candidate := self._note_label(place, matches, labelled.tie):
                        candidate.series, candidate.label = labelled.at, labelled.label
        self._find_hinted()
        if self.field.spec.type == "passage":
            self._find_passages()
        elif self.is_text and self.field.many:
            self._find_lists()
        elif self.field.written_as not in ("text", "image"):
            self._find_typed()

    @cached_property
    def _typed(self) -> list[Span]:
        spans = sorted(spans_of_type(self._view, self.pool.attribute.reader, self.field.written_as))
        if not self.field.ends_range:
            return spans
        tokens = self._page.tokens
        ranges = {
            a: b for a, b in pairwise(spans) if b[0] - a[1] == 1 and tokens[a[1]].lower() in _RANGE_MARKS
        }
        for span in ranges.values():
            self.note(span, {Clue.ENDS_RANGE: 1.0})
        return [span for span in spans if span not in ranges]

    def _values_after(self, labelled: Labelled) -> Iterable[Span | Mention]:
        start, end = labelled.start, labelled.end
        if self.field.spec.type == "passage":
            return [(start, end)] if end - start > 3 and labelled.tie is Tie.FIRM else []
        # A title above a long list is not the label of its first item.
        is_list = self._page.lines[end - 1] - self._page.lines[start] > 1 and labelled.tie in (
            Tie.BARE,
            Tie.FIXED,
        )
        if is_list and self.is_text and not self.field.many and self._fit(labelled).words < 0.4:
            return []
        if labelled.tie is Tie.BY and self.is_text:
            if self.field.many:
                return pieces.items(self._view, start, end, only_names=True)
            return [pieces.leading_name(self._page, *pieces.head(self._view, start, end))]
        return self._values_in(start, end)

    def _values_in(self, start: int, end: int) -> Iterable[Span | Mention]:
        view, field = self._view, self.field
        if field.spec.type in ("url", "image") and (found := list(self._addresses_in(start, end))):
            return found if field.many else found[:1]
        if not self.is_text and field.written_as != "image":
            typed = self._typed[bisect_left(self._typed, (start, 0)) : bisect_left(self._typed, (end, 0))]
            struck = view.layout.around(STRUCK)
            if typed := [span for span in typed if not struck[span[0]]] or typed:
                return typed if field.many else typed[:1]
            # The label was a part of the value, as a month is.
            if (at := bisect_left(self._typed, (start, 0))) and self._typed[at - 1][1] > start:
                return []
            # A count in brackets, as in a shop's filters, is no amount.
            if self._page.tokens[start].isalpha() and "(" in self._page.tokens[start : start + 3]:
                return []
        if field.many:
            return pieces.items(view, start, end)
        first = self._whole_address(pieces.head(view, start, end))
        return [
            pieces.without_details(self._page, *first)
            if field.asks_person > max(0.3, *field.kinds[1:])
            else first
        ]

    def _whole_address(self, line: Span) -> Span:
        return pieces.with_town(self._view, *line) if self.field.asks_whole_address else line

    def _addresses_in(self, start: int, end: int) -> Iterator[Mention]:
        page, layout = self._page, self._view.layout
        elements = layout.select("img" if self.field.spec.type == "image" else "a[href]")
        for element in elements[bisect_left(elements, start, key=page.firsts.__getitem__) :]:
            if page.firsts[element] >= end + (self.field.spec.type == "image"):
                break
            if mention := self._address(element):
                yield mention

    def _address(self, element: int) -> Mention | None:
        written = self._view.layout.address(element)
        value = self.pool.attribute.reader.read_stated(written, None, self._page)
        return Mention(NOWHERE, NOWHERE, written, value, element) if value else None

    def _note_label(
        self, place: Span | Mention, matches: Matches, tie: Tie, trust: float = 1.0
    ) -> Candidate | None:
        match = matches[self.number]
        if tie is Tie.BARE:
            # Any word may stand next to any other, so the meaning has to be close.
            match = Match(0.9 * match.words**2, 0.9 * ramp(match.meaning, 0.45, 1))
        elif tie is Tie.FIXED:
            match = Match(0.9 * match.words, 0.9 * ramp(match.meaning, 0.15, 1))
        if 0 < self.field.subject < 1 and self.subject.place and self._is_a_detail(place):
            trust *= 0.4
        clues = {Clue.LABEL_WORDS: trust * match.words, Clue.LABEL_MEANING: trust * match.meaning}
        # Between two texts that a label only resembles, the values' looks decide.
        margin = 0.45 if self.field.goes_by_looks and not any(each.words for each in matches) else 0.1
        if self._rival(matches) > matches[self.number].strength + margin:
            if self.is_text:
                return None
            # Such as the date in "Publisher: Penguin (May 2010)".
            clues = {Clue.LABEL_MEANING: trust * match.meaning}
        if (
            match.strength
            and (match.words or self._has_own_notation(place))
            and (candidate := self.note(place, clues))
        ):
            if self.field.spec.type not in ("text", "passage", "number") and match.strength > 0.5:
                candidate.clues[Clue.TYPED] = 1.0
            elif self.field.spec.type == "number" and match.strength > 0.5:
                candidate.clues[Clue.TYPED] = 0.4
            strength = trust * match.strength
            self.label_strengths[candidate] = max(strength, self.label_strengths.get(candidate, 0))
            return candidate
        return None

    def _has_own_notation(self, place: Span | Mention) -> bool:
        """A label that only resembles the name makes no number of a price, and no price of a number."""
        kind = self.field.written_as
        if kind not in ("price", "number") or not isinstance(place, tuple) or place[0] >= place[1]:
            return True
        prices = spans_of_type(self._view, self.pool.attribute.reader, "price")
        is_price = place[0] in self._view.once(
            "in prices", lambda: {at for each in prices for at in range(*each)}
        )
        return is_price == (kind == "price") or (kind == "price" and not prices)

    def _is_a_detail(self, place: Span | Mention) -> bool:
        """Whether a labelled value is a code or a part of the subject, which then names the record better."""
        text = self._page.printed(*place) if isinstance(place, tuple) else place.text
        return any(map(str.isdigit, text)) or self.subject.names(text)

    def _find_hinted(self) -> None:
        page, is_passage = self._page, self.field.spec.type == "passage"
        hinted = [
            (element, *found[self.number])
            for element, hint in enumerate(self._view.layout.hints)
            if hint and (found := self.wording.hint(hint)) and found[self.number][0].strength
        ]
        for at, (element, match, of_class) in enumerate(hinted):
            start, end = page.firsts[element], page.lasts[element]
            # Titles and names are everywhere, but one that is a part of the heading is singled out.
            is_singled_out = self.field.subject and Clue.PART in self.subject.spans.get((start, end), ())
            trust = 0.5 if self.field.subject and not is_singled_out else 1.0
            clues = {
                Clue.HINT_WORDS: trust * match.words,
                Clue.HINT_MEANING: trust * match.meaning,
                Clue.HINT_OF_CLASS: of_class * match.words,
            }
            if self.field.subject and of_class and match.words == 1:
                clues[Clue.NAMES_RECORD] = float(
                    sum(other and m.words == 1 for _, m, other in hinted[:50]) < 3
                )
            inner = hinted[at + 1] if at + 1 < len(hinted) else None
            holds_better = inner and page.firsts[inner[0]] < end and inner[1].strength >= match.strength
            if is_passage:
                places: Iterable[Span | Mention] = [(start, end)] * (end - start >= _PASSAGE_TOKENS / 2)
            elif page.tags[element] in ("a", "img") and self.field.spec.type in ("url", "image"):
                places = filter(None, [self._address(element)])
            elif start == end or end - start > _HINTED_TOKENS or (holds_better and self.is_text):
                continue
            elif self.is_text and self.field.many and page.tags[element] in ("li", "tr"):
                places = [pieces.tidy(page, start, end)]
            else:
                places = self._values_of_element(start, end)
            for place in places:
                self.note(place, clues)

    def _values_of_element(self, start: int, end: int) -> Iterable[Span | Mention]:
        """Without the label that the element may open with."""
        labelled = self.labels_by_place.get(start)
        if labelled and labelled.start < end and (labelled.tie is not Tie.BARE or self._fit(labelled).words):
            return self._values_after(labelled._replace(end=min(end, labelled.end)))
        return self._values_in(start, end)

    @cached_property
    def labels_by_place(self) -> dict[int, Labelled]:
        return self._view.once(
            "labels by place", lambda: {each.at[0]: each for each in reversed(find_labels(self._view))}
        )

    def _fit(self, labelled: Labelled) -> Match:
        return matches[self.number] if (matches := self.wording.label(labelled.label)) else NO_MATCH

    def _find_typed(self) -> None:
        for number, span in enumerate(self._typed):
            # A bare number is everywhere.
            if self.field.written_as != "number":
                self.note(span, {Clue.TYPED: 1.0})
            for words in words_beside(self._page, *span):
                read = self.wording.beside if number < _TYPED_READ else self.wording.label
                # "12 reviews" is near a rating in meaning, but counts something else.
                least = 0.8 * (self.field.written_as == "number")
                if (matches := read(words)) and (
                    matches[self.number].words or matches[self.number].meaning > least
                ):
                    self._note_label(span, matches, Tie.BARE)
        if self.field.spec.type in ("email", "phone"):
            for place in self.pool.attribute.linked.find(self._view):
                if isinstance(place, Mention) or self._page.owners[place[0]] in self._contact_links:
                    self.note(place, {Clue.TYPED: 1.0, Clue.HINT_MEANING: 1.0})

    @cached_property
    def _contact_links(self) -> set[int]:
        scheme = "mailto" if self.field.spec.type == "email" else "tel"
        return {link.element for link in self._page.links if link.scheme == scheme}

    def _find_lists(self) -> None:
        page, hints = self._page, self._view.layout.hints
        for series in pieces.find_series(self._view):
            titles = [
                (matches, trust) for title, trust in series.titles if (matches := self.wording.label(title))
            ]
            around = page.ancestors(series.elements[0], 4)
            hinted = [
                found[self.number] for e in around if hints[e] and (found := self.wording.hint(hints[e]))
            ]
            clues = {
                Clue.LISTED: ramp(len(series.spans), 0, 5)
                * (page.tags[series.elements[0]] in ("li", "tr", "dd"))
            }
            if best := max(hinted, key=lambda pair: pair[0].strength, default=None):
                match, of_class = best
                clues |= {
                    Clue.HINT_WORDS: match.words,
                    Clue.HINT_MEANING: match.meaning,
                    Clue.HINT_OF_CLASS: of_class,
                }
            is_announced = any(matches[self.number].meaning > 0.5 for matches, _ in titles)
            for span in series.spans if is_announced or clues.get(Clue.HINT_WORDS) else ():
                if candidate := self.note(span, clues):
                    candidate.series = self._view.layout.paths[series.elements[0]]
                    for matches, trust in titles:
                        self._note_label(span, matches, Tie.BARE, trust)

    def _find_passages(self) -> None:
        view = self._view
        for title, span in pieces.passage_titles(view):
            if (matches := self.wording.label(title)) and matches[self.number].strength:
                self._note_label(self._before_rivals(*pieces.section(view, *span)), matches, Tie.FIRM, 0.9)
        words: Counter[int] = Counter()
        blocks: dict[int, list[Span]] = {}
        for start, end in view.lines:
            element = self._page.container(start, end)
            if end - start >= _PARAGRAPH_TOKENS and not self.subject.is_frame(element):
                holder = self._page.parents[element] if self._page.tags[element] == "p" else element
                if not view.template.share(view, start, end):
                    words[holder] += end - start
                    blocks.setdefault(holder, []).append((start, end))
        for holder, _ in words.most_common(1) if max(self.label_strengths.values(), default=0) < 0.8 else ():
            self.note((blocks[holder][0][0], blocks[holder][-1][1]), {Clue.LONG_TEXT: 1.0})

    def _before_rivals(self, start: int, end: int) -> Span:
        """A passage ends where a line opens with another attribute's label."""
        openings = (e for e in find_labels(self._view) if e.tie is Tie.FIRM and start < e.at[0] < end)
        rivals = (e.at[0] for e in openings if self._page.gaps[e.at[0]] & LINE and self.is_rivals(e.label))
        return start, min(rivals, default=end)

    def is_rivals(self, label: str) -> bool:
        return self._rival(self.wording.label(label)) > 0.7

    def _rival(self, matches: Matches) -> float:
        """How well a label fits another attribute that has no far better one on this page."""
        best = self.wording.best_on(self._view)
        others = ((m, best[number]) for number, m in enumerate(matches) if number != self.number)
        return max((m.strength for m, own in others if m.words or m.strength > own - 0.5), default=0.0)

    def find_in_prose(self) -> None:
        """For a text that nothing else announces, a name that the words beside it do."""
        if not (self.is_text and self.field.meaning) or self.field.subject == 1 or self._has_strong_candidate:
            return
        for labelled in islice(
            (e for e in names_in_prose(self._view) if not self._is_framed(e)), _NAMES_READ
        ):
            if (matches := self.wording.beside(labelled.label)) and matches[self.number].meaning > 0.3:
                self._note_label((labelled.start, labelled.end), matches, Tie.BARE)

    def _is_framed(self, labelled: Labelled) -> bool:
        return self.subject.is_frame(self._page.owners[labelled.start])

    @property
    def _has_strong_candidate(self) -> bool:
        return any(
            total(c.clues) >= 5 and not self._view.template.share(self._view, c.start, c.end)
            for c in self.pool.candidates
        )

    def find_subject(self) -> None:
        """On a page that is about one record."""
        trust, subject = self.field.subject, self.subject
        if trust < 1 and max(self.label_strengths.values(), default=0) > 0.82:
            trust = 0.4
        for span, clues in subject.spans.items():
            self.note(
                span, {clue: degree * (trust if clue.adds > 0 else 1) for clue, degree in clues.items()}
            )
        if subject.title and not subject.place:
            self.note_stated(Stated(subject.title, -1), {Clue.ONLY_TITLE: float(self.field.subject == 1)})

    def find_unannounced(self, *, with_subject: bool) -> None:
        """The short texts around the subject and, if nothing else is found, the page's other short lines."""
        view, place = self._view, self.subject.place
        if not self._goes_by_looks:
            return
        at = bisect_left(view.runs, (place[1], 0)) if place else 0
        beside = (*view.runs[at : at + 4 * _NEIGHBOURS], *view.runs[max(at - 4, 0) : max(at - 1, 0)])
        spans = list(islice(filter(self._may_be_a_value, beside), _NEIGHBOURS))
        if not self._has_strong_candidate:
            linked = view.layout.around("a[href]")
            lines = (line for line in view.lines if not linked[line[0]] and self._may_be_a_value(line))
            spans += view.once("short lines", lambda: list(islice(lines, _LINES_TRIED)))
            self._find_under_other_labels()
        outside = (span for span in spans if not place or span[1] <= place[0] or span[0] >= place[1])
        parts = {
            part: self._whole_address(part) for span in outside for part in split_at(self._page, *span, BARS)
        }
        joined = {at for part, whole in parts.items() for at in range(part[1], whole[1])}
        for whole in (whole for whole in parts.values() if whole[0] not in joined):
            self.note(whole, {})
        if place and with_subject:
            self.note(place, {})

    def _find_under_other_labels(self) -> None:
        """A site may have a word of its own for the attribute, and then its values have to show it."""
        sure = (each for each in find_labels(self._view) if each.tie in (Tie.FIRM, Tie.FIXED))
        for labelled in islice(
            (e for e in sure if self._may_be_a_value((e.start, e.start + 1))), _LINES_TRIED
        ):
            for place in islice(self._values_after(labelled), _LINES_TRIED):
                if (candidate := self.note(place, {})) and not candidate.label:
                    candidate.series, candidate.label = candidate.series or labelled.at, labelled.label

    def find_in_cards(self, pieces_of_cards: Iterable[Iterable[Span]]) -> None:
        for own in pieces_of_cards if self._goes_by_looks else ():
            for piece in islice(filter(self._is_short_text, own), _CARD_PIECES):
                self.note(piece, {Clue.NEAR_SUBJECT: 0.8})

    @property
    def _goes_by_looks(self) -> bool:
        return bool(self._page.tree) and self.field.goes_by_looks

    def _may_be_a_value(self, span: Span) -> bool:
        return self._view.template.share(self._view, *span) < 1 and self._is_short_text(span)

    def _is_short_text(self, span: Span) -> bool:
        start, end = span
        labelled = self.labels_by_place.get(start)
        return (
            end - start <= _NEIGHBOUR_TOKENS
            and (not labelled or labelled.tie is Tie.BARE)
            and self._page.tokens[end - 1] != "?"
            and any(map(str.isalnum, self._page.tokens[start:end]))
            and not (
                end - start > 5
                and (self._page.tokens[start].islower() or self._page.tokens[end - 1] in ".!?")
            )
            and not self.subject.is_frame(self._page.owners[start])
            and not self._view.layout.around("button")[start]
        )

    def find_addresses(self, *, in_list: bool) -> None:
        view, page = self._view, self._page
        if self.field.spec.type == "image":
            for element, address, clues in links.pictures(view, self.subject, in_list=in_list):
                self.note_stated(Stated(address, NOWHERE), clues, element)
            return
        if self.field.is_own_link and not in_list:
            for address, clues in links.own_links(view):
                self.note_stated(Stated(address, NOWHERE), clues)
        headed = view.layout.around(", ".join(HEADINGS))
        for element in view.layout.select("a[href]"):
            start, end = page.firsts[element], page.lasts[element]
            if self.field.is_own_link and in_list and (mention := self._address(element)):
                self.note(mention, {Clue.OWN_LINK: 1.0 if start < end and headed[start] else 0.8})
            elif self._is_named(start, end) and (mention := self._address(element)):
                self.note(mention, {Clue.LABEL_WORDS: 0.7, Clue.LABEL_MEANING: 1.0})

    def _is_named(self, start: int, end: int) -> bool:
        return 0 < end - start <= 4 and self.field.by_words(self._page.printed(start, end)) > 0.4

    def likely_spans(self) -> list[Span]:
        prior = self.pool.attribute.prior_odds
        return [
            (c.start, c.end)
            for c in self.pool.candidates
            if c.start != NOWHERE
            and not self.subject.is_frame(c.element)
            and (not c.clues or Clue.TYPED in c.clues or prior + total(c.clues) > -0.5)
        ]
