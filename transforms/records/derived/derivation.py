"""Derived evidence for one class, on the pages of one site."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence

from transforms.records.attributes import Candidate, Pool
from transforms.records.classes import RecordClass
from transforms.records.derived.cards import find_cards, leading_text, outermost
from transforms.records.derived.clues import Clue, total
from transforms.records.derived.fields import Field
from transforms.records.derived.meaning import ramp
from transforms.records.derived.pieces import headings
from transforms.records.derived.search import Search
from transforms.records.derived.site import SiteWording
from transforms.records.derived.stated import StatedValues
from transforms.records.derived.subject import Subject, site_names
from transforms.records.page import Span
from transforms.records.view import NOWHERE, PageView

# The encoder reads this many values of a slot, and this many slots of an attribute.
_VALUES_OF_SLOT = 4
_MOST_SLOTS = 150
_SUREST_LOOKS = 6.2


def derive(
    record_class: RecordClass, fields: Sequence[Field], pages: Sequence[tuple[PageView, Mapping[str, Pool]]]
) -> None:
    """Add candidates and their clues to the pools. Written evidence has made its proposals by now."""
    template = pages[0][0].template
    wording, names = SiteWording(fields, template), site_names(template)
    stated = StatedValues(fields, wording.label)
    by_field: dict[Field, list[Search]] = defaultdict(list)
    for view, pools in pages:
        subject = view.once("subject", lambda view=view: Subject(view, names))  # type: ignore[misc]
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
            _weigh_looks(field, searches)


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
            search.find_unannounced()
        search.weigh(in_list=in_list, type_suffices=types[field.written_as] == 1 or field.is_its_type)
    return active


def _find_records(
    record_class: RecordClass, view: PageView, searches: Sequence[Search], active: Sequence[Search]
) -> bool:
    """Propose what names the page's record, or each of its records. Gives whether it may have several."""
    per_page = record_class.spec.per_page
    naming = next((search for search in active if search.field.subject), None)
    if per_page == "auto" and not any(search.field.subject for search in searches):
        view.lists.add(record_class.name)
    if not naming:
        return record_class.has_many(view)
    others = [
        s for s in searches if s is not naming and s.field.spec.type != "image" and not s.field.is_own_link
    ]
    values = [] if per_page == "one" else [s.likely_spans() for s in others if not s.field.many]
    anchors = values if others or per_page == "one" else [_linked_headings(view, naming.subject)]
    groups = find_cards(view, anchors)
    is_list = bool(groups) and _is_list(view, groups, naming, others)
    if not is_list:
        naming.find_subject()
    if per_page == "one" or (per_page == "auto" and not is_list and not _states_several(naming, others)):
        return False
    view.lists.add(record_class.name)
    taken = {position for spans in values for start, end in spans for position in range(start, end)}
    cards = outermost(view, groups)
    for card in cards:
        if span := leading_text(view, card, taken):
            naming.note(span, {Clue.LEADS_RECORD: naming.field.subject})
    if len(active) == len(searches):
        view.cards[record_class.name] = cards
    return True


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
    view: PageView, groups: Sequence[Sequence[int]], naming: Search, others: Sequence[Search]
) -> bool:
    """A page about one thing may show others too, but states or prints values of its own before them."""
    page, subject = view.page, naming.subject
    stated = _stated_items(naming, others)
    if any(c.item in stated and subject.names(c.text) for c in naming.pool.candidates):
        return False
    if not subject.place:
        return True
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
        and total(c.clues) > 6
        and not subject.is_frame(c.element)
    ]
    share = sum(page.lasts[card] - page.firsts[card] for card in largest) / subject.content_tokens
    # A list's heading is a few words, such as a category.
    is_specific = len(page.printed(*subject.place).split()) > 4
    return share > 0.15 + 0.45 * bool(own) + 0.3 * is_specific


def _weigh_looks(field: Field, searches: Sequence[Search]) -> None:
    """Candidates with the same place and clues fill one slot, which is judged by a few of its values."""
    assert field.meaning
    slots: dict[Hashable, list[Candidate]] = defaultdict(list)
    for search in searches:
        view, seen = search.pool.view, Counter[Hashable]()
        for c in sorted(search.pool.candidates, key=lambda c: c.start):
            place = (
                (view.layout.paths[c.element], view.layout.style(c.element)) if c.start != NOWHERE else None
            )
            key = (place, c.clues.get(Clue.LABEL_MEANING), c.clues.get(Clue.KEY_MEANING))
            seen[key] += not field.many and search.is_of_one_record
            slots[key, seen[key]].append(c)
    ranked = sorted(slots.values(), key=lambda slot: -sum(max(total(c.clues), 0) + 1 for c in slot))
    chosen = [slot for slot in ranked if max(total(c.clues) for c in slot) > -2][:_MOST_SLOTS]
    samples = [list(dict.fromkeys(c.text for c in slot))[:_VALUES_OF_SLOT] for slot in chosen]
    field.meaning.vectors(text for sample in samples for text in sample)
    for slot, sample in zip(chosen, samples, strict=True):
        name, kind, control = field.looks(field.meaning.vectors(sample))
        for candidate in slot:
            candidate.clues |= {Clue.LIKE_NAME: name, Clue.LIKE_KIND: kind, Clue.LIKE_CONTROL: control}
    for search in searches:
        ranked_here = sorted(search.pool.candidates, key=lambda c: -c.clues.get(Clue.LIKE_NAME, 0))
        is_announced = any(c.clues.get(Clue.BEST_LABEL, 0) > 0.9 for c in ranked_here)
        for best in ranked_here[:1] if search.is_of_one_record and not is_announced else ():
            other = next((c for c in ranked_here if c.value.key != best.value.key), None)
            own, second = (
                best.clues.get(Clue.LIKE_NAME, 0),
                other.clues.get(Clue.LIKE_NAME, 0) if other else 0,
            )
            # Looks alone never make a value sure.
            room = ramp(_SUREST_LOOKS - total(best.clues), 0, Clue.MOST_LIKE.adds)
            best.clues[Clue.MOST_LIKE] = round(
                min(ramp(own, 0.45, 0.8) * ramp(own - second, -0.15, 0.15), room), 2
            )
