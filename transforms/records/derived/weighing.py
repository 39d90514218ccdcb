"""What the place of each candidate says of it, and its other mentions."""

import re
from collections import Counter

from transforms.records.attributes import Candidate
from transforms.records.derived.clues import Clue, Clues, total
from transforms.records.derived.labels import COLONS, Tie, find_labels, words_beside
from transforms.records.derived.meaning import ramp
from transforms.records.derived.search import STRUCK, Search
from transforms.records.page import LINE, TAG
from transforms.records.view import NOWHERE

_LINE_TOKENS = 25
# What every one of several like elements has, so that it singles none out.
_SHARED = frozenset((Clue.TYPED, Clue.HINT_WORDS, Clue.HINT_MEANING, Clue.HEADING, Clue.MAIN_HEADING))
_FORMER = re.compile(
    r"(?i)(?<![a-z])(?:was|old|rrp|list ?price|regular|original|former|sav(?:e|ings?))(?![a-z])"
)


class Weighing:
    def __init__(self, search: Search) -> None:
        self._search, self._field, self._subject = search, search.field, search.subject
        self._view, self._page = search.pool.view, search.pool.view.page

    def weigh(self, *, in_list: bool, type_suffices: bool) -> None:
        printed = [c for c in self._search.pool.candidates if c.start != NOWHERE]
        best = max(self._search.label_strengths.values(), default=0)
        for candidate, strength in self._search.label_strengths.items():
            candidate.clues[Clue.BEST_LABEL] = round(
                ramp(strength, 0.05, 0.4) * ramp(strength / best, 0.7, 0.98), 2
            )
        for candidate in printed:
            self._weigh_place(candidate, in_list)
        typed = [c for c in printed if Clue.TYPED in c.clues]
        is_alone = len({c.value.key for c in typed if Clue.FRAME not in c.clues}) < 2
        for candidate in typed if type_suffices else ():
            candidate.clues[Clue.TYPE_SUFFICES] = (
                1.0 if in_list else 0.4 * (is_alone + self._field.is_its_type)
            )
        if not in_list:
            self._weigh_on_the_page(printed, typed)
        self._weigh_mentions()

    def _weigh_place(self, candidate: Candidate, in_list: bool) -> None:
        view, clues, start = self._view, candidate.clues, candidate.start
        strength = self._search.label_strengths.get(candidate, 0)
        hinted = clues.get(Clue.HINT_WORDS, 0) * (not self._field.subject)
        found = self._clues_of_text(candidate) if self._search.is_text else {}
        # A contact's number is wanted from a footer too.
        is_plain = in_list and Clue.TYPED in clues
        if not is_plain:
            # A site may have one author, and then says so.
            doubt = max(1 - max(strength, hinted / 2), 0.3)
            found[Clue.SITE_WIDE] = view.template.share(view, start, candidate.end) * doubt
            found[Clue.FRAME] = self._subject.is_frame(candidate.element)
        if not in_list and (self._field.subject or self._field.written_as == "price"):
            found[Clue.LINKED] = bool(view.layout.around("a[href]")[start])
        if Clue.TYPED in clues and not (in_list or strength):
            edges = (
                view.edge(start + 1, LINE, -1, _LINE_TOKENS),
                view.edge(start, LINE, 1, _LINE_TOKENS),
            )
            found[Clue.SENTENCE] = 0.6 * (NOWHERE in edges)
        label = self._label_of(start)
        if self._field.written_as == "price" and not _FORMER.search(self._field.phrase):
            said = " ".join(
                [
                    label or "",
                    *words_beside(self._page, start, candidate.end)[:1],
                    view.layout.hint(candidate.element),
                ]
            )
            found[Clue.FORMER] = bool(view.layout.around(STRUCK)[start] or _FORMER.search(said))
        if label and not self._field.subject and strength < 0.15:
            if any(
                match.strength > 0.7
                for n, match in enumerate(self._search.wording.label(label))
                if n != self._search.number
            ):
                found[Clue.RIVAL_LABEL] = 1.0 if self._search.is_text else 0.6
            elif not is_plain:
                found[Clue.OTHER_LABEL] = (1.0 if self._search.is_text else 0.4) * (1 - hinted)
        clues.update((clue, round(float(degree), 2)) for clue, degree in found.items() if degree)

    def _clues_of_text(self, candidate: Candidate) -> Clues:
        page, field, text = self._page, self._field, candidate.text
        opening = self._search.labels_by_place.get(candidate.start)
        opens_with_label = opening and opening.tie is not Tie.BARE and page.gaps[opening.at[1]] & TAG
        is_label = (
            (opens_with_label and not field.subject and candidate not in self._search.label_strengths)
            or (len(text) < 60 and field.by_words(text.lower()) == 1)
            or not COLONS.isdisjoint(page.tokens[candidate.end : candidate.end + 1])
        )
        is_long = (
            0 if field.subject else ramp(text.count(" "), 20 if field.many else 8, 40 if field.many else 25)
        )
        is_remark = text[0].islower() and text[-1] in ".!?" and text.count(" ") > 3 and not field.many
        return {Clue.IS_LABEL: float(is_label), Clue.SENTENCE: max(is_long, is_remark)}

    def _label_of(self, position: int) -> str | None:
        """The firm label whose value begins at most a few tokens before."""
        firm = self._view.once(
            "firm labels",
            lambda: {
                at: each.label
                for each in reversed(find_labels(self._view))
                if each.tie is not Tie.BARE
                for at in range(each.start, min(each.end, each.start + 4))
            },
        )
        return firm.get(position)

    def _weigh_on_the_page(self, printed: list[Candidate], typed: list[Candidate]) -> None:
        subject, paths = self._subject, self._view.layout.paths
        unlabelled = [c for c in printed if c not in self._search.label_strengths or Clue.TYPED in c.clues]
        alike = Counter(path for path, _ in {(paths[c.element], c.value.key) for c in unlabelled})
        for candidate in printed:
            clues = candidate.clues
            if not self._field.subject:
                clues[Clue.NEAR_SUBJECT] = subject.nearness(candidate.start) * (
                    0.3 if self._field.many else 1
                )
                if (
                    self._search.is_text
                    and subject.place != (candidate.start, candidate.end)
                    and subject.names(candidate.text)
                ):
                    clues[Clue.NAMED_IN_TITLE] = 1.0
            if not self._field.many and self._search.label_strengths.get(candidate, 0) < 1.5:
                clues[Clue.ONE_OF_MANY] = ramp(alike[paths[candidate.element]], 2, 5) * (
                    0.25 + 0.75 * bool(clues.keys() & _SHARED)
                )
        below = (c for c in typed if c.start >= (subject.place or (0, 0))[1] and Clue.FORMER not in c.clues)
        if first := min((c for c in below if Clue.FRAME not in c.clues), key=lambda c: c.start, default=None):
            first.clues[Clue.FIRST] = 1.0

    def _weigh_mentions(self) -> None:
        """Markup speaks for a value wherever it is printed, and one mention a little for another."""
        mentions: dict[str, list[Candidate]] = {}
        for candidate in self._search.pool.candidates:
            mentions.setdefault(candidate.value.key, []).append(candidate)
        for same in (same for same in mentions.values() if len(same) > 1):
            stated = max((c.clues for c in same if c.start == NOWHERE), key=total, default={})
            ranked = sorted((c for c in same if c.start != NOWHERE), key=lambda c: -total(c.clues))
            support = [ramp(total(c.clues), 2, 7) for c in ranked[:2]]
            for number, candidate in enumerate(ranked):
                if len(ranked) > 1:
                    candidate.clues[Clue.SAID_ELSEWHERE] = support[number == 0]
                candidate.clues |= stated
