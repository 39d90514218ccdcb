"""Whether a page is about one record or lists several, and what names each."""

from collections import Counter
from collections.abc import Sequence

from transforms.records.classes import RecordClass
from transforms.records.derived.cards import find_cards, leading_texts, other_texts, outermost
from transforms.records.derived.clues import FieldClue, total
from transforms.records.derived.pieces import headings
from transforms.records.derived.search import Search
from transforms.records.derived.subject import Subject
from transforms.records.derived.unannounced import find_in_cards
from transforms.records.page import Span
from transforms.records.view import NOWHERE, PageView

Groups = Sequence[Sequence[int]]

_CLOSE_TOKENS = 30
_LEAST_ENTRIES = 8
_LEAST_PARAGRAPHS = 4
# A box of related things has no more.
_MOST_BESIDE = 12
_MARKED = "a[href], h2, h3, h4, h5, h6, tr"


def find_records(record_class: RecordClass, searches: Sequence[Search], active: Sequence[Search]) -> None:
    """Note in the view whether it is a list, and its cards. Propose what names each record."""
    view, subject, per_page = searches[0].pool.view, searches[0].subject, record_class.spec.per_page
    naming = next((search for search in active if search.field.subject), None)
    others = [
        s for s in searches if s is not naming and s.field.spec.type != "image" and not s.field.is_own_link
    ]
    # With neither a name nor a text, records are such things as addresses, which stand anywhere.
    if not naming and all(search.field.written_as != "text" for search in searches):
        view.lists.update([record_class.name] * (per_page == "auto"))
        return
    values = [] if per_page == "one" else [s.likely_spans() for s in others if not s.field.many]
    groups = find_cards(view, values)
    if not view.page.tree and per_page == "auto":
        # Any two paragraphs of plain text are alike.
        groups = [cards for cards in groups if len(cards) >= _LEAST_PARAGRAPHS]
    may_list = not _states_subject(naming, others)
    is_list = may_list and _is_list(view, groups, subject, others, 0.15)
    # Records may show nothing but their names.
    for find_names in (_linked_headings, _entries) if per_page != "one" and naming and not is_list else ():
        if not any(len(cards) > 2 for cards in groups) and not _has_own_values(others):
            named = find_cards(view, [find_names(view, subject)])
            least_share = 0.5 if others or find_names is _entries else 0.15
            is_list = may_list and _is_list(view, named, subject, others, least_share)
            if is_list or (per_page == "many" and named):
                groups = named
                break
    if naming and not is_list:
        naming.find_subject()
    is_list_in_markup = (may_list or not subject.place) and _states_several(naming, others)
    if per_page == "one" or (per_page == "auto" and not is_list and not is_list_in_markup):
        return
    view.lists.add(record_class.name)
    taken = {position for spans in values for start, end in spans for position in range(start, end)}
    cards = outermost(view, groups) if naming or is_list else []
    for span in leading_texts(view, cards, taken) if naming else ():
        assert naming
        naming.note(span, {FieldClue.LEADS_RECORD: naming.field.subject})
        taken.update(range(*span))
    if len(active) == len(searches):
        view.cards[record_class.name] = cards
        texts = other_texts(view, cards, taken) if any(s.field.goes_by_looks for s in others) else []
        for search in others:
            find_in_cards(search, texts)


def _stated_items(naming: Search, others: Sequence[Search]) -> set[int]:
    """The things in markup that have a name and another attribute."""
    named, *rest = (
        {c.item for c in search.pool.candidates if c.item != NOWHERE and total(c.clues) > 5}
        for search in (naming, *others)
    )
    return named & set().union(*rest)


def _states_subject(naming: Search | None, others: Sequence[Search]) -> bool:
    if not naming:
        return False
    stated = _stated_items(naming, others)
    names, subject = (c.text for c in naming.pool.candidates if c.item in stated), naming.subject
    return any(subject.names(name) or subject.is_called(name) for name in names)


def _states_several(naming: Search | None, others: Sequence[Search]) -> bool:
    """For a page that a script would fill."""
    if not naming or any(search.likely_spans() for search in others):
        return False
    return len(_stated_items(naming, others)) > 1


def _linked_headings(view: PageView, subject: Subject) -> list[Span]:
    linked, owners = view.layout.around("a[href]"), view.page.owners
    return [
        (a, a + 1)
        for a, _, level in headings(view)
        if level > 1 and linked[a] and not subject.is_frame(owners[a])
    ]


def _entries(view: PageView, subject: Subject) -> list[Span]:
    """The openings of a directory's lines: many alike, each a link or a row's."""
    page, paths, marked = view.page, view.layout.paths, view.layout.around("a[href], tr")
    starts = [a for a, _ in view.lines if marked[a] and not subject.is_frame(page.owners[a])]
    starts = [a for a in starts if not view.template.share(view, a, a + 1)]
    counts = Counter(paths[page.owners[a]] for a in starts)
    return [(a, a) for a in starts if counts[paths[page.owners[a]]] >= _LEAST_ENTRIES]


def _has_own_values(others: Sequence[Search]) -> bool:
    """Whether a label gives the page a text or a list. A directory's page may well have a phone number."""
    return any(search.is_text and search.likely_spans() for search in others)


def _is_list(
    view: PageView, groups: Groups, subject: Subject, others: Sequence[Search], least_share: float
) -> bool:
    """A page about one thing may show others too, but prints values of its own before them."""
    if not groups:
        return False
    if len(groups[0]) < 3 and not _are_marked(view, groups[0]):
        return not subject.place
    page, largest = view.page, max(groups, key=lambda cards: _size(view, cards))
    inside = _listed_tokens(view, groups, largest)
    listed = sum(any(start in inside for start, _ in search.likely_spans()) for search in others)
    first = (subject.place or (0, 0))[0] - _CLOSE_TOKENS * (listed > 1)
    own = sum(_has_value(search, range(first, page.firsts[largest[0]]), inside) for search in others)
    share = _size(view, largest) / subject.content_tokens
    if own > 1 and (own > listed or share < 0.8):
        return False
    if not subject.place:
        return True
    # A list's heading is a few words, such as a category, and it needs no second one.
    is_specific = len(page.printed(*subject.place).split()) > 4
    is_section = len(largest) <= _MOST_BESIDE and any(
        start > subject.place[1] and 0 <= page.firsts[largest[0]] - end < 3
        for start, end, _ in headings(view)
    )
    return share > least_share + 0.45 * bool(own) + 0.3 * (is_specific or is_section)


def _size(view: PageView, cards: Sequence[int]) -> int:
    return sum(view.page.lasts[card] - view.page.firsts[card] for card in cards)


def _are_marked(view: PageView, cards: Sequence[int]) -> bool:
    """Whether each has what could name a record: a link, a heading or a row."""
    page, marked = view.page, view.layout.around(_MARKED)
    return all(any(marked[page.firsts[card] : page.lasts[card]]) for card in cards)


def _listed_tokens(view: PageView, groups: Groups, largest: Sequence[int]) -> set[int]:
    """Tiles of figures, and a table with one row under its headers, have the page's own values."""
    page = view.page
    rows = Counter(page.parents[card] for cards in groups for card in cards)
    return {
        at
        for cards in groups
        if cards is largest or (len(cards) > 2 and _are_marked(view, cards[:3]))
        for card in cards
        if page.tags[card] != "tr" or rows[page.parents[card]] > 2 or len(cards) == 2
        for at in range(page.firsts[card], page.lasts[card])
    }


def _has_value(search: Search, within: range, listed: set[int]) -> bool:
    view, subject = search.pool.view, search.subject
    close = (subject.place or (0, 0))[1] + _CLOSE_TOKENS
    return any(
        c.start in within
        and c.start not in listed
        and total(c.clues) > (3 if c.label and search.is_text else 4 if c.start < close else 6)
        and not subject.is_frame(c.element)
        and view.template.share(view, c.start, c.end) < 1
        for c in search.pool.candidates
    )
