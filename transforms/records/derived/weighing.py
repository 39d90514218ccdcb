"""What the place of each candidate says of it, and its other mentions."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Hashable
from itertools import pairwise

from transforms.records.attributes import ValueCandidate
from transforms.records.conditions.base import spans_of_type
from transforms.records.derived.clues import Clues, FieldClue, total
from transforms.records.derived.cutting import STRUCK
from transforms.records.derived.fields import Field
from transforms.records.derived.labels import COLONS, Labelled, Tie, label_at, label_before, words_beside
from transforms.records.derived.meaning import ramp
from transforms.records.derived.search import Search
from transforms.records.page import LINE, TAG, TokenPage
from transforms.records.view import NOWHERE

_LINE_TOKENS = 25
_CONTROLS = 'button, select, [role="button"], a[href^="#"]'
# What every one of several like elements has, so that it singles none out.
_SHARED = frozenset(
    (FieldClue.TYPED, FieldClue.HINT_WORDS, FieldClue.HINT_MEANING, FieldClue.HEADING, FieldClue.MAIN_HEADING)
)
_OF_THE_SITE = {FieldClue.FRAME, FieldClue.SITE_WIDE}
_FORMER = re.compile(
    r"(?i)(?<![a-z])(?:was|old|rrp|list ?price|regular|original|former|sav(?:e|ings?))(?![a-z])"
)


def _abbreviates(page: TokenPage, opening: Labelled, field: Field) -> bool:
    """Whether a text opens with the attribute's name in short, as "No. 12" does."""
    return page.tokens[opening.at[1] - 1] == "." and field.by_words(opening.label) > 0.4


class Weighing:
    def __init__(self, search: Search, *, has_subject: bool) -> None:
        """`has_subject` says that one of the class's attributes names the record."""
        self._has_subject = has_subject
        self._search, self._field, self._subject = search, search.field, search.subject
        self._view, self._page = search.pool.view, search.pool.view.page

    def weigh(self, *, in_list: bool, type_suffices: bool, cards: Container[ValueCandidate] | None) -> None:
        """`cards` has the candidates that lie in one, on a page that has cards."""
        printed = [c for c in self._search.pool.candidates if c.start != NOWHERE]
        repeated = set() if in_list else self._under_repeated_labels()
        for candidate in printed:
            self._weigh_place(candidate, in_list and (cards is None or candidate in cards))
        strengths = {
            c: strength * (0.4 if c in repeated else 1) * (0.1 if c.clues.keys() >= _OF_THE_SITE else 1)
            for c, strength in self._search.label_strengths.items()
        }
        best = max(strengths.values(), default=0)
        for candidate, strength in strengths.items():
            candidate.clues[FieldClue.BEST_LABEL] = round(
                ramp(strength, 0.05, 0.4) * ramp(strength / best, 0.7, 0.98), 2
            )
        typed = [c for c in printed if FieldClue.TYPED in c.clues]
        if self._field.written_as == "price" and type_suffices and not _FORMER.search(self._field.phrase):
            self._mark_reduced(sorted(typed, key=lambda c: c.start))
        is_alone = len({c.value.key for c in typed if FieldClue.FRAME not in c.clues}) < 2
        for candidate in (c for c in typed if type_suffices and (cards is None or c in cards)):
            candidate.clues[FieldClue.TYPE_SUFFICES] = (
                1.0 if in_list else 0.4 * (is_alone + self._field.is_its_type)
            )
        if not in_list:
            self._weigh_on_the_page(printed, typed)
        for candidate in repeated:
            candidate.clues[FieldClue.ONE_OF_MANY] = 1.0
        self._weigh_mentions()

    def _under_repeated_labels(self) -> set[ValueCandidate]:
        """A label that announces one value after another is about other things than the page's subject."""
        paths, groups = self._view.layout.paths, defaultdict[tuple[str, int], list[ValueCandidate]](list)
        for c in self._search.label_strengths:
            groups[c.label, paths[c.element]] += [c] * bool(c.label)
        return {
            candidate
            for group in groups.values()
            if len({c.series if self._field.many else c.value.key for c in group}) > 2
            for candidate in group
        }

    def _mark_reduced(self, prices: list[ValueCandidate]) -> None:
        """Of two prices side by side the higher is the former one, which only a style sheet may show."""
        for one, other in pairwise(prices):
            lower, higher = sorted((one, other), key=lambda c: c.value.number or 0)
            if (
                0.3 < (lower.value.number or 0) / (higher.value.number or 1) < 1
                and self._are_side_by_side(one, other)
                and higher not in self._search.label_strengths
                and FieldClue.FORMER not in lower.clues
                and not self._view.styles.hides(lower.element)
            ):
                higher.clues[FieldClue.FORMER] = 1.0

    def _are_side_by_side(self, one: ValueCandidate, other: ValueCandidate) -> bool:
        """Styled differently within a small element, with at most a word such as "Now" between them."""
        page, between = self._page, self._page.tokens[one.end : other.start]
        if len(between) > 1 or not all(map(str.istitle, between)) or one.value.unit != other.value.unit:
            return False
        shared = page.container(one.start, other.end)
        styles = {(page.tags[c.element], self._view.layout.style(c.element)) for c in (one, other)}
        return len(styles) > 1 and shared > 0 and page.lasts[shared] - page.firsts[shared] < _LINE_TOKENS

    def _weigh_place(self, candidate: ValueCandidate, in_list: bool) -> None:
        view, clues, start = self._view, candidate.clues, candidate.start
        strength = self._search.label_strengths.get(candidate, 0)
        hinted = clues.get(FieldClue.HINT_WORDS, 0) * (not self._field.subject)
        found = self._clues_of_text(candidate) if self._search.is_text else {}
        # A contact's number is wanted from a footer too.
        is_plain = in_list and FieldClue.TYPED in clues
        if not is_plain:
            found[FieldClue.FRAME] = self._subject.is_frame(candidate.element)
            # A site may have one author, and then says so. But the number in its footer is its own.
            doubt = max(
                1 - max(ramp(strength, 0.4, 1.2), hinted / 2),
                0.3,
                found[FieldClue.FRAME] * (FieldClue.TYPED in clues),
            )
            # In a long list, any value of a few is on every page.
            if not (in_list and view.cards):
                found[FieldClue.SITE_WIDE] = view.template.share(view, start, candidate.end) * doubt
        if not in_list and (self._field.subject or self._field.written_as == "price"):
            found[FieldClue.LINKED] = bool(view.layout.around("a[href]")[start])
        if FieldClue.TYPED in clues and not (in_list or strength):
            edges = view.edge(start + 1, LINE, -1, _LINE_TOKENS), view.edge(start, LINE, 1, _LINE_TOKENS)
            found[FieldClue.SENTENCE] = 0.6 * (NOWHERE in edges)
        label = labelled.label if (labelled := label_before(view, start)) else None
        if self._field.written_as == "price" and not _FORMER.search(self._field.phrase):
            said = " ".join(
                [
                    label or "",
                    *words_beside(self._page, start, candidate.end)[:1],
                    view.layout.hint(candidate.element),
                ]
            )
            found[FieldClue.FORMER] = bool(view.layout.around(STRUCK)[start] or _FORMER.search(said))
        if label and not self._field.subject and strength < 0.15:
            if self._search.is_rivals(label):
                found[FieldClue.RIVAL_LABEL] = 1.0 if self._search.is_text else 0.6
            elif not is_plain:
                found[FieldClue.OTHER_LABEL] = 1 - hinted
        clues.update((clue, round(float(degree), 2)) for clue, degree in found.items() if degree)

    def _clues_of_text(self, candidate: ValueCandidate) -> Clues:
        field, text = self._field, candidate.text
        is_long = (
            0 if field.subject else ramp(text.count(" "), 20 if field.many else 8, 40 if field.many else 25)
        )
        is_remark = text[0].islower() and text[-1] in ".!?" and text.count(" ") > 3 and not field.many
        is_remark = is_remark or (text.endswith(("...", "…")) and not field.subject)
        figures = sum(map(str.isdigit, text)) / max(sum(map(str.isalnum, text)), 1)
        return self._clues_of_mistakes(candidate, has_figures=bool(figures)) | {
            FieldClue.IS_LABEL: float(self._is_label(candidate)),
            FieldClue.SENTENCE: max(is_long, is_remark),
            FieldClue.FIGURES: max(
                field.asks_name * ramp(figures, 0.3, 0.5), max(field.kinds[2:4]) * ramp(figures, 0.65, 0.8)
            )
            * (not field.subject and candidate.clues.get(FieldClue.LABEL_WORDS, 0) < 0.7),
        }

    def _is_label(self, candidate: ValueCandidate) -> bool:
        """Or a label together with its value, whatever stands above the two."""
        page, field, text = self._page, self._field, candidate.text
        if len(text) < 60 and field.by_words(text.lower()) == 1:
            return True
        if not COLONS.isdisjoint(page.tokens[candidate.end : candidate.end + 1]):
            return True
        if field.subject or not (opening := label_at(self._view, candidate.start)):
            return False
        is_sure = opening.tie in (Tie.FIRM, Tie.BY) and page.gaps[opening.at[1]] & TAG
        is_asked_for = any(match.words == 1 for match in self._search.wording.label(opening.label))
        return bool(
            (is_sure and candidate not in self._search.label_strengths)
            or (is_asked_for and opening.start < candidate.end)
            or _abbreviates(page, opening, field)
        )

    def _clues_of_mistakes(self, candidate: ValueCandidate, *, has_figures: bool) -> Clues:
        """Texts that are near an attribute in meaning, and still no value of it."""
        view, text, span = self._view, candidate.text, (candidate.start, candidate.end)
        if self._field.subject:
            return {}
        is_named = any(
            candidate.clues.get(clue, 0) > 0.7 for clue in (FieldClue.LABEL_WORDS, FieldClue.HINT_WORDS)
        )
        is_unlike_a_measure = max(not has_figures, ramp(text.count(" "), 4, 8))
        clues = {
            FieldClue.CONTROL: bool(view.layout.around(_CONTROLS)[candidate.start])
            * (0.5 if is_named else 1),
            FieldClue.NO_FIGURES: self._field.asks_measure * is_unlike_a_measure * (0.3 if is_named else 1),
        }
        if not is_named:
            reader = self._search.pool.attribute.reader
            clues[FieldClue.IS_SUBJECT] = self._has_subject and self._subject.is_called(text, 0.8)
            clues[FieldClue.OTHER_TYPE] = (
                has_figures and not candidate.label and span in spans_of_type(view, reader, "price")
            )
        return clues

    def _weigh_on_the_page(self, printed: list[ValueCandidate], typed: list[ValueCandidate]) -> None:
        subject, field = self._subject, self._field
        for candidate in printed if not field.subject else ():
            clues, span = candidate.clues, (candidate.start, candidate.end)
            clues[FieldClue.NEAR_SUBJECT] = nearness = subject.nearness(candidate.start) * (
                0.3 if field.many else 1
            )
            # A page has many prices and dates, and those far from its subject need a clear label.
            if field.is_its_type and FieldClue.BEST_LABEL in clues and FieldClue.LABEL_WORDS not in clues:
                clues[FieldClue.BEST_LABEL] = round(clues[FieldClue.BEST_LABEL] * (1 + nearness) / 2, 2)
            is_words = self._search.is_text and not candidate.text.isdigit()
            if is_words and subject.place != span and subject.names(candidate.text):
                clues[FieldClue.NAMED_IN_TITLE] = 1.0
        if not field.many:
            self._mark_alike(printed)
        start, end = subject.place or (0, 0)
        current = (
            c for c in typed if not c.clues.keys() & {FieldClue.FORMER, FieldClue.FRAME, FieldClue.SITE_WIDE}
        )
        # What stands above the subject has to be much nearer than what stands below it.
        if first := min(current, key=lambda c: max(c.start - end, 5 * (start - c.end)), default=None):
            first.clues[FieldClue.FIRST] = 1.0

    def _mark_alike(self, printed: list[ValueCandidate]) -> None:
        """Items of one list may be different attributes. Like items of like boxes are other records'."""
        layout, strengths = self._view.layout, self._search.label_strengths

        def place(c: ValueCandidate) -> Hashable:
            around = (layout.style(each) for each in self._page.ancestors(c.element, 2))
            return layout.paths[c.element], layout.ordinals[c.element], *around

        unlabelled = [c for c in printed if c not in strengths or FieldClue.TYPED in c.clues]
        alike = Counter(path for path, _ in {(layout.paths[c.element], c.value.key) for c in unlabelled})
        twins = Counter(key for key, _ in {(place(c), c.element) for c in unlabelled})
        for c in printed:
            if (many := ramp(alike[layout.paths[c.element]], 2, 5)) and strengths.get(c, 0) < 1.5:
                has_twins, is_row = twins[place(c)] > 2, label_before(self._view, c.start)
                degree = 1.0 if c.clues.keys() & _SHARED else 0.0 if is_row else 0.6 if has_twins else 0.2
                is_close = not has_twins and c.clues.get(FieldClue.NEAR_SUBJECT, 0) > 0.9
                c.clues[FieldClue.ONE_OF_MANY] = round(many * (min(degree, 0.2) if is_close else degree), 2)

    def _weigh_mentions(self) -> None:
        """Markup speaks for a value wherever it is printed, and one mention a little for another."""
        mentions: dict[str, list[ValueCandidate]] = {}
        for candidate in self._search.pool.candidates:
            mentions.setdefault(candidate.value.key, []).append(candidate)
        for same in (same for same in mentions.values() if len(same) > 1):
            stated = max((c.clues for c in same if c.start == NOWHERE), key=total, default={})
            ranked = sorted((c for c in same if c.start != NOWHERE), key=lambda c: -total(c.clues))
            support = [ramp(total(c.clues), 2, 7) for c in ranked[:2]]
            for number, candidate in enumerate(ranked):
                if len(ranked) > 1:
                    candidate.clues[FieldClue.SAID_ELSEWHERE] = support[number == 0]
                candidate.clues |= stated
