"""One attribute's candidates on one page, with the clues that speak for each."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from transforms.language.words import singular
from transforms.records.attributes import Pool, ValueCandidate
from transforms.records.derived import pieces
from transforms.records.derived.clues import Clues, FieldClue, total
from transforms.records.derived.cutting import Cutter
from transforms.records.derived.fields import Field, Match
from transforms.records.derived.labels import (
    Tie,
    find_labels,
    label_at,
    words_beside,
)
from transforms.records.derived.meaning import ramp
from transforms.records.derived.site import Matches, SiteWording
from transforms.records.derived.subject import Subject
from transforms.records.markup import Stated
from transforms.records.page import LINE, Span
from transforms.records.view import NOWHERE, Occurrence

_HINTED_TOKENS = 60
_PASSAGE_TOKENS = 25
_PARAGRAPH_TOKENS = 18
_TYPED_READ = 40


class Search:
    def __init__(self, pool: Pool, field: Field, number: int, wording: SiteWording, subject: Subject) -> None:
        """`number` is the attribute's place in its class."""
        self.pool, self.field, self.subject = pool, field, subject
        self.number, self.wording = number, wording
        self._view, self._page = pool.view, pool.view.page
        self.is_text = field.written_as == "text"
        self.cutter = Cutter(pool, field)
        self.label_strengths: dict[ValueCandidate, float] = {}

    def note(self, place: Span | Occurrence, clues: Clues) -> ValueCandidate | None:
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
            self.note(Occurrence(NOWHERE, NOWHERE, stated.text, value, element, stated.item), clues)

    def find_announced(self) -> None:
        """The values that a label, a class name or their notation points to."""
        for labelled in find_labels(self._view):
            if (matches := self.wording.label(labelled.label)) and matches[self.number].strength:
                for place in self.cutter.after(labelled):
                    if candidate := self.note_label(place, matches, labelled.tie):
                        candidate.series, candidate.label = labelled.at, labelled.label
        self._find_hinted()
        if self.field.spec.type == "passage":
            self._find_passages()
        elif self.is_text and self.field.many:
            self._find_lists()
        elif self.field.written_as not in ("text", "image"):
            self._find_typed()

    def note_label(
        self, place: Span | Occurrence, matches: Matches, tie: Tie, trust: float = 1.0
    ) -> ValueCandidate | None:
        match = matches[self.number]
        if tie is Tie.BARE:
            # Any word may stand next to any other, so the meaning has to be close.
            match = Match(0.9 * match.words**2, 0.9 * ramp(match.meaning, 0.45, 1))
        elif tie is Tie.FIXED:
            match = Match(0.9 * match.words, 0.9 * ramp(match.meaning, 0.15, 1))
        if 0 < self.field.subject < 1 and self.subject.place and self._is_a_detail(place):
            trust *= 0.4
        clues = {FieldClue.LABEL_WORDS: trust * match.words, FieldClue.LABEL_MEANING: trust * match.meaning}
        # Between two texts that a label only resembles, the values' looks decide.
        margin = 0.45 if self.field.goes_by_looks and not any(each.words for each in matches) else 0.1
        if self._rival(matches) > matches[self.number].strength + margin:
            if self.is_text:
                return None
            # Such as the date in "Publisher: Penguin (May 2010)".
            clues = {FieldClue.LABEL_MEANING: trust * match.meaning}
        is_meant = match.words or (match.meaning and self.cutter.has_own_notation(place))
        if is_meant and (candidate := self.note(place, clues)):
            if self.field.spec.type not in ("text", "passage", "number") and match.strength > 0.5:
                candidate.clues[FieldClue.TYPED] = 1.0
            elif self.field.spec.type == "number" and match.strength > 0.5:
                candidate.clues[FieldClue.TYPED] = 0.4
            strength = trust * match.strength
            self.label_strengths[candidate] = max(strength, self.label_strengths.get(candidate, 0))
            return candidate
        return None

    def _is_a_detail(self, place: Span | Occurrence) -> bool:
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
            is_singled_out = self.field.subject and FieldClue.PART in self.subject.spans.get((start, end), ())
            trust = 0.5 if self.field.subject and not is_singled_out else 1.0
            clues = {
                FieldClue.HINT_WORDS: trust * match.words,
                FieldClue.HINT_MEANING: trust * match.meaning,
                FieldClue.HINT_OF_CLASS: of_class * match.words,
            }
            if self.field.subject and of_class and match.words == 1:
                clues[FieldClue.NAMES_RECORD] = float(
                    sum(other and m.words == 1 for _, m, other in hinted[:50]) < 3
                )
            inner = hinted[at + 1] if at + 1 < len(hinted) else None
            holds_better = inner and page.firsts[inner[0]] < end and inner[1].strength >= match.strength
            if is_passage:
                places: Iterable[Span | Occurrence] = [(start, end)] * (end - start >= _PASSAGE_TOKENS / 2)
            elif page.tags[element] in ("a", "img") and self.field.spec.type in ("url", "image"):
                places = filter(None, [self.cutter.address(element)])
            elif start == end or end - start > _HINTED_TOKENS or (holds_better and self.is_text):
                continue
            elif self.is_text and self.field.many and page.tags[element] in ("li", "tr"):
                places = [pieces.tidy(page, start, end)]
            else:
                places = self._values_of_element(start, end)
            for place in places:
                self.note(place, clues)

    def _values_of_element(self, start: int, end: int) -> Iterable[Span | Occurrence]:
        """Without the label that the element may open with."""
        labelled = label_at(self._view, start)
        if (
            labelled
            and labelled.start < end
            and (labelled.tie is not Tie.BARE or self.field.by_words(labelled.label))
        ):
            return self.cutter.after(labelled._replace(end=min(end, labelled.end)))
        return self.cutter.within(start, end)

    def _find_typed(self) -> None:
        for span in self.cutter.range_ends.values():
            self.note(span, {FieldClue.ENDS_RANGE: 1.0})
        for number, span in enumerate(self.cutter.typed):
            # A bare number is everywhere.
            if self.field.written_as != "number":
                self.note(span, {FieldClue.TYPED: 1.0})
            for words in words_beside(self._page, *span):
                read = self.wording.beside if number < _TYPED_READ else self.wording.label
                # "12 reviews" is near a rating in meaning, but counts something else.
                least = 0.8 * (self.field.written_as == "number")
                if least and self._counts_them(span, words):
                    continue
                if (matches := read(words)) and (
                    matches[self.number].words or matches[self.number].meaning > least
                ):
                    self.note_label(span, matches, Tie.BARE)
        if self.field.spec.type in ("email", "phone"):
            for place in self.pool.attribute.linked.find(self._view):
                if isinstance(place, Occurrence) or self._page.owners[place[0]] in self._contact_links:
                    self.note(place, {FieldClue.TYPED: 1.0, FieldClue.HINT_MEANING: 1.0})

    def _counts_them(self, number: Span, word: str) -> bool:
        """Whether it says how many of the attribute there are: "87 scores" is no score."""
        follows = [word] == [token.lower() for token in self._page.tokens[number[1] : number[1] + 1]]
        is_count = singular(word) != word or self._page.printed(*number) == "1"
        return follows and is_count and singular(word) == self.field.phrase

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
                FieldClue.LISTED: ramp(len(series.spans), 0, 5)
                * (page.tags[series.elements[0]] in ("li", "tr", "dd"))
            }
            if best := max(hinted, key=lambda pair: pair[0].strength, default=None):
                match, of_class = best
                clues |= {
                    FieldClue.HINT_WORDS: match.words,
                    FieldClue.HINT_MEANING: match.meaning,
                    FieldClue.HINT_OF_CLASS: of_class,
                }
            is_announced = any(matches[self.number].meaning > 0.5 for matches, _ in titles)
            for span in series.spans if is_announced or clues.get(FieldClue.HINT_WORDS) else ():
                if candidate := self.note(span, clues):
                    candidate.series = self._view.layout.paths[series.elements[0]]
                    for matches, trust in titles:
                        self.note_label(span, matches, Tie.BARE, trust)

    def _find_passages(self) -> None:
        view = self._view
        for title, span in pieces.passage_titles(view):
            if (matches := self.wording.label(title)) and matches[self.number].strength:
                self.note_label(self._before_rivals(*pieces.section(view, *span)), matches, Tie.FIRM, 0.9)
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
            self.note((blocks[holder][0][0], blocks[holder][-1][1]), {FieldClue.LONG_TEXT: 1.0})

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
            self.note_stated(
                Stated(subject.title, -1), {FieldClue.ONLY_TITLE: float(self.field.subject == 1)}
            )

    def likely_spans(self) -> list[Span]:
        prior = self.pool.attribute.prior_odds
        return [
            (c.start, c.end)
            for c in self.pool.candidates
            if c.start != NOWHERE
            and not self.subject.is_frame(c.element)
            and (not c.clues or FieldClue.TYPED in c.clues or prior + total(c.clues) > -0.5)
        ]
