"""Links and pictures, whose values are in attributes and not in the text."""

import re
from collections.abc import Iterator

from transforms.records.derived.clues import Clues, FieldClue
from transforms.records.derived.labels import HEADING_TAGS
from transforms.records.derived.search import Search
from transforms.records.derived.subject import Subject
from transforms.records.markup import Stated
from transforms.records.view import NOWHERE, PageView

_DECORATION = re.compile(r"(?i)logo|icon|avatar|sprite|spacer|pixel|blank|badge|rating|stars?\b|flag|\.svg\b")
_SMALLEST_PICTURE = 50


def find_addresses(search: Search, *, in_list: bool) -> None:
    view, field = search.pool.view, search.field
    if field.spec.type == "image":
        for element, address, clues in _pictures(view, search.subject, in_list=in_list):
            search.note_stated(Stated(address, NOWHERE), clues, element)
        return
    if field.is_own_link and not in_list:
        search.note_stated(Stated(_own_link(view), NOWHERE), {FieldClue.OWN_LINK: 0.9})
    headed = view.layout.around(HEADING_TAGS)
    for element in view.layout.select("a[href]"):
        start, end = view.page.firsts[element], view.page.lasts[element]
        is_named = 0 < end - start <= 4 and field.by_words(view.page.printed(start, end)) > 0.4
        if field.is_own_link and in_list and (mention := search.cutter.address(element)):
            search.note(mention, {FieldClue.OWN_LINK: 1.0 if start < end and headed[start] else 0.8})
        elif is_named and (mention := search.cutter.address(element)):
            search.note(mention, {FieldClue.LABEL_WORDS: 0.7, FieldClue.LABEL_MEANING: 1.0})


def _own_link(view: PageView) -> str:
    """The address of the page itself, the best witness first."""
    canonical = view.page.tree.css_first('link[rel="canonical" i][href]') if view.page.tree else None
    written = (
        canonical.attrs.get("href") if canonical else None,
        *view.markup.meta.get("og:url", ()),
        view.page.url,
    )
    return next(filter(None, written), "")


def _pictures(view: PageView, subject: Subject, *, in_list: bool) -> Iterator[tuple[int, str, Clues]]:
    """Each with its element and its address."""
    page = view.page
    for element in view.layout.select("img"):
        attributes = page.nodes[element].attributes
        if not (address := view.layout.address(element)):
            continue
        sizes = [
            int(size[:6]) for key in ("width", "height") if (size := attributes.get(key) or "").isdecimal()
        ]
        named = f"{address.rpartition('/')[2]} {view.layout.hint(element)}"
        if min(sizes, default=_SMALLEST_PICTURE) < _SMALLEST_PICTURE or _DECORATION.search(named):
            continue
        clues = {
            FieldClue.PICTURE: 1.0 if in_list else 0.65,
            FieldClue.FRAME: float(subject.is_frame(element)),
        }
        if not in_list:
            clues[FieldClue.NEAR_SUBJECT] = subject.nearness(page.firsts[element])
            clues[FieldClue.NAMED_IN_TITLE] = float(subject.names(attributes.get("alt") or ""))
        clues[FieldClue.SITE_WIDE] = view.template.shares_picture(address)
        yield element, address, clues
