"""Derived evidence for one class, on the pages of one site."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import partial

from transforms.records.attributes import Pool
from transforms.records.classes import RecordClass
from transforms.records.derived.cards import find_cards, leading_texts, outermost
from transforms.records.derived.clues import Clue, total
from transforms.records.derived.fields import Field
from transforms.records.derived.looks import weigh_looks
from transforms.records.derived.pieces import headings
from transforms.records.derived.search import Search
from transforms.records.derived.site import SiteWording
from transforms.records.derived.stated import StatedValues
from transforms.records.derived.subject import Subject, site_names
from transforms.records.derived.weighing import Weighing
from transforms.records.page import Span
from transforms.records.view import NOWHERE, PageView

_CLOSE_TOKENS = 30


def derive(
    record_class: RecordClass, fields: Sequence[Field], pages: Sequence[tuple[PageView, Mapping[str, Pool]]]
) -> None:
    """Add candidates and their clues to the pools. Written evidence has made its proposals by now."""
    template = pages[0][0].template
    wording, names = SiteWording(fields, template), site_names(template)
    stated = StatedValues(fields, wording.label)
    by_field: dict[Field, list[Search]] = defaultdict(list)
    for view, pools in pages:
        subject = view.once("subject", partial(Subject, view, names))
        searches = [
            Search(pools[attribute.label], field, number, wording, subject)
            for number, (attribute, field) in enumerate(
                zip(record_class.attributes.values(), fields, strict=True)
            )
        ]
        for search in _search_page(record_class, view, searches, stated):
            by_field[search.field].append(search)
    for field, searches in by_field.items():
        if field.meaning and field.written_as == "text" and not field.subject:
            weigh_looks(field, [search.pool for search in searches], record_class)


def _search_page(
    record_class: RecordClass, view: PageView, searches: Sequence[Search], stated: StatedValues
) -> list[Search]:
    active = [s for s in searches if s.pool.attribute.is_derived and not s.pool.has_sure_proposal]
    for search in active:
        search.find_announced()
    for number, value, clues in stated.find(view) if active else ():
        if searches[number] in active:
            searches[number].note_stated(value, clues)
    in_list = _find_records(record_class, view, searches, active)
    types = Counter(search.field.written_as for search in searches)
    for search in active:
        field = search.field
        if field.spec.type in ("url", "image"):
            search.find_addresses(in_list=in_list)
        elif not field.subject and not in_list:
            search.find_unannounced(with_subject=not any(other.field.subject for other in searches))
        Weighing(search).weigh(
            in_list=in_list, type_suffices=types[field.written_as] == 1 or field.is_its_type
        )
    return active


def _find_records(
    record_class: RecordClass, view: PageView, searches: Sequence[Search], active: Sequence[Search]
) -> bool:
    """Propose what names the page's record, or each of its records. Gives whether it may have several."""
    per_page = record_class.spec.per_page
    naming = next((search for search in active if search.field.subject), None)
    if per_page == "auto" and not naming and _may_list(view, searches):
        view.lists.add(record_class.name)
    if not naming:
        return record_class.has_many(view)
    others = [
        s for s in searches if s is not naming and s.field.spec.type != "image" and not s.field.is_own_link
    ]
    values = [] if per_page == "one" else [s.likely_spans() for s in others if not s.field.many]
    groups = find_cards(view, values)
    is_list = bool(groups) and _is_list(view, groups, naming, others, 0.15)
    if per_page != "one" and not any(values):
        groups = find_cards(view, [_linked_headings(view, naming.subject)])
        is_list = bool(groups) and _is_list(view, groups, naming, others, 0.5 if others else 0.15)
    if not is_list:
        naming.find_subject()
    if per_page == "one" or (per_page == "auto" and not is_list and not _states_several(naming, others)):
        return False
    view.lists.add(record_class.name)
    taken = {position for spans in values for start, end in spans for position in range(start, end)}
    cards = outermost(view, groups)
    for span in leading_texts(view, cards, taken):
        naming.note(span, {Clue.LEADS_RECORD: naming.field.subject})
        taken.update(range(*span))
    if len(active) == len(searches):
        view.cards[record_class.name] = cards
        for search in others:
            search.find_in_cards(cards, taken)
    return True


def _may_list(view: PageView, searches: Sequence[Search]) -> bool:
    """For a class whose records have no name. With no text either, they are such things as addresses."""
    if all(search.field.written_as != "text" for search in searches):
        return True
    groups = find_cards(view, [search.likely_spans() for search in searches if not search.field.many])
    return bool(groups) and _is_list(view, groups, searches[0], searches, 0.15)


def _stated_items(naming: Search, others: Sequence[Search]) -> set[int]:
    """The things in markup that have a name and another attribute."""
    named, *rest = (
        {c.item for c in search.pool.candidates if c.item != NOWHERE and total(c.clues) > 5}
        for search in (naming, *others)
    )
    return named & set().union(*rest)


def _states_several(naming: Search, others: Sequence[Search]) -> bool:
    """For a page that a script would fill."""
    return not any(search.likely_spans() for search in others) and len(_stated_items(naming, others)) > 1


def _linked_headings(view: PageView, subject: Subject) -> list[Span]:
    linked, owners = view.layout.around("a[href]"), view.page.owners
    return [
        (a, a + 1)
        for a, _, level in headings(view)
        if level > 1 and linked[a] and not subject.is_frame(owners[a])
    ]


def _is_list(
    view: PageView,
    groups: Sequence[Sequence[int]],
    naming: Search,
    others: Sequence[Search],
    least_share: float,
) -> bool:
    """A page about one thing may show others too, but states or prints values of its own before them."""
    page, subject = view.page, naming.subject
    stated = _stated_items(naming, others)
    if any(c.item in stated and subject.names(c.text) for c in naming.pool.candidates):
        return False
    if not subject.place:
        return True
    marked = view.layout.around("a[href], h2, h3, h4, h5, h6, tr")
    if len(groups[0]) < 3 and not all(
        any(marked[page.firsts[card] : page.lasts[card]]) for card in groups[0]
    ):
        return False
    largest = max(groups, key=lambda cards: sum(page.lasts[card] - page.firsts[card] for card in cards))
    inside = {
        at
        for cards in groups
        if len(cards) > 2
        for card in cards
        for at in range(page.firsts[card], page.lasts[card])
    }
    own = [
        c
        for search in others
        for c in search.pool.candidates
        if subject.place[0] <= c.start < page.firsts[largest[0]]
        and c.start not in inside
        and total(c.clues) > (4 if c.start - subject.place[1] < _CLOSE_TOKENS else 6)
        and not subject.is_frame(c.element)
    ]
    share = sum(page.lasts[card] - page.firsts[card] for card in largest) / subject.content_tokens
    # A list's heading is a few words, such as a category.
    is_specific = len(page.printed(*subject.place).split()) > 4
    return share > least_share + 0.45 * bool(own) + 0.3 * is_specific
