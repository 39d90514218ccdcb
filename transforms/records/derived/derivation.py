"""Derived evidence for one class, on the pages of one site."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial

from transforms.records.attributes import Pool
from transforms.records.classes import RecordClass
from transforms.records.derived.fields import Field
from transforms.records.derived.links import find_addresses
from transforms.records.derived.listing import find_records
from transforms.records.derived.looks import weigh_looks
from transforms.records.derived.search import Search
from transforms.records.derived.site import SiteWording
from transforms.records.derived.stated import StatedValues
from transforms.records.derived.subject import Subject, site_names
from transforms.records.derived.unannounced import find_in_prose, find_unannounced
from transforms.records.derived.weighing import Weighing
from transforms.records.view import PageView


def derive(
    record_class: RecordClass, fields: Sequence[Field], pages: Sequence[tuple[PageView, Mapping[str, Pool]]]
) -> None:
    """Add candidates and their clues to the pools. Written evidence has made its proposals by now."""
    template = pages[0][0].template
    wording, names = SiteWording(fields, template), site_names(template)
    stated = StatedValues(fields, wording.label)
    searched = []
    for view, pools in pages:
        subject = view.once("subject", partial(Subject, view, names))
        searches = [
            Search(pools[attribute.label], field, number, wording, subject)
            for number, (attribute, field) in enumerate(
                zip(record_class.attributes.values(), fields, strict=True)
            )
        ]
        active = _search_page(record_class, view, searches, stated)
        searched.append({search.field: search.pool for search in active})
    weigh_looks(searched, record_class)


def _search_page(
    record_class: RecordClass, view: PageView, searches: Sequence[Search], stated: StatedValues
) -> list[Search]:
    active = [s for s in searches if s.pool.attribute.is_derived and not s.pool.has_sure_proposal]
    for search in active:
        search.find_announced()
    for number, value, clues in (
        stated.find(view, searches[0].subject, is_list=record_class.has_many(view)) if active else ()
    ):
        if searches[number] in active:
            searches[number].note_stated(value, clues)
    find_records(record_class, searches, active)
    in_list, types = record_class.has_many(view), Counter(search.field.written_as for search in searches)
    has_subject = any(search.field.subject for search in searches)
    for search in active:
        field = search.field
        if field.spec.type in ("url", "image"):
            find_addresses(search, in_list=in_list)
        elif not in_list:
            find_in_prose(search)
            find_unannounced(search, with_subject=not has_subject)
        *cards, _ = view.by_card(record_class.name, search.pool.candidates)
        Weighing(search, has_subject=has_subject).weigh(
            in_list=in_list,
            type_suffices=types[field.written_as] == 1 or field.is_its_type,
            cards={candidate for card in cards for candidate in card} if cards else None,
        )
    return active
