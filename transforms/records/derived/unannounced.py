"""Texts that no label or class name of the attribute points to, so that their looks have to tell."""

from bisect import bisect_left
from collections.abc import Iterable
from functools import partial
from itertools import islice

from transforms.records.derived.clues import FieldClue, total
from transforms.records.derived.labels import BARS, Labelled, Tie, find_labels, label_at, split_at
from transforms.records.derived.prose import names_in_prose
from transforms.records.derived.search import Search
from transforms.records.derived.subject import Subject
from transforms.records.page import Span
from transforms.records.view import PageView

_NEIGHBOURS = 16
_SHORT_TOKENS = 20
_CARD_PIECES = 6
_MOST_TRIED = 40


def find_in_prose(search: Search) -> None:
    """A name that the words beside it announce."""
    field, view = search.field, search.pool.view
    if not (search.is_text and field.meaning) or field.subject == 1 or _has_strong_candidate(search):
        return
    names = (
        each for each in names_in_prose(view) if not search.subject.is_frame(view.page.owners[each.start])
    )
    for labelled in islice(names, _MOST_TRIED):
        if (matches := search.wording.beside(labelled.label)) and matches[search.number].meaning > 0.3:
            search.note_label((labelled.start, labelled.end), matches, Tie.BARE)


def find_unannounced(search: Search, *, with_subject: bool) -> None:
    """The short texts around the subject and, if nothing else is found, the page's other short lines."""
    view, subject, place = search.pool.view, search.subject, search.subject.place
    if not (view.page.tree and search.field.goes_by_looks):
        return
    spans = view.once("neighbours", partial(_neighbours, view, subject))
    if not _has_strong_candidate(search):
        spans = spans + view.once("short lines", partial(_short_lines, view, subject))
        # A site may have a word of its own for the attribute.
        for labelled in view.once("other labels", partial(_other_labels, view, subject)):
            for value in islice(search.cutter.after(labelled), _MOST_TRIED):
                if (candidate := search.note(value, {})) and not candidate.label:
                    candidate.series, candidate.label = candidate.series or labelled.at, labelled.label
    outside = (span for span in spans if not place or span[1] <= place[0] or span[0] >= place[1])
    parts = {part: search.cutter.whole(part) for span in outside for part in split_at(view.page, *span, BARS)}
    joined = {at for part, whole in parts.items() for at in range(part[1], whole[1])}
    for whole in (whole for whole in parts.values() if whole[0] not in joined):
        search.note(whole, {})
    if place and with_subject:
        search.note(place, {})


def find_in_cards(search: Search, texts_of_cards: Iterable[Iterable[Span]]) -> None:
    is_short = partial(_is_short_text, search.pool.view, search.subject)
    for texts in texts_of_cards if search.field.goes_by_looks else ():
        for text in islice(filter(is_short, texts), _CARD_PIECES):
            search.note(text, {FieldClue.NEAR_SUBJECT: 0.8})


def _has_strong_candidate(search: Search) -> bool:
    view = search.pool.view
    return any(
        total(c.clues) >= 5 and not view.template.share(view, c.start, c.end) for c in search.pool.candidates
    )


def _neighbours(view: PageView, subject: Subject) -> list[Span]:
    at = bisect_left(view.runs, (subject.place[1], 0)) if subject.place else 0
    beside = (*view.runs[at : at + 4 * _NEIGHBOURS], *view.runs[max(at - 4, 0) : max(at - 1, 0)])
    return list(islice((run for run in beside if _may_be_a_value(view, subject, run)), _NEIGHBOURS))


def _short_lines(view: PageView, subject: Subject) -> list[Span]:
    linked = view.layout.around("a[href]")
    lines = (line for line in view.lines if not linked[line[0]] and _may_be_a_value(view, subject, line))
    return list(islice(lines, _MOST_TRIED))


def _other_labels(view: PageView, subject: Subject) -> list[Labelled]:
    sure = (each for each in find_labels(view) if each.tie in (Tie.FIRM, Tie.FIXED))
    return list(
        islice((e for e in sure if _may_be_a_value(view, subject, (e.start, e.start + 1))), _MOST_TRIED)
    )


def _may_be_a_value(view: PageView, subject: Subject, span: Span) -> bool:
    return view.template.share(view, *span) < 1 and _is_short_text(view, subject, span)


def _is_short_text(view: PageView, subject: Subject, span: Span) -> bool:
    """And no label, question, sentence or button."""
    (start, end), tokens = span, view.page.tokens
    labelled = label_at(view, start)
    return (
        end - start <= _SHORT_TOKENS
        and (not labelled or labelled.tie is Tie.BARE)
        and tokens[end - 1] != "?"
        and any(map(str.isalnum, tokens[start:end]))
        and not (end - start > 5 and (tokens[start].islower() or tokens[end - 1] in ".!"))
        and not subject.is_frame(view.page.owners[start])
        and not view.layout.around("button")[start]
    )
