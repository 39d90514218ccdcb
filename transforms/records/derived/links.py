"""Links and pictures, whose values are in attributes and not in the text."""

import re
from collections.abc import Iterator

from transforms.records.derived.clues import Clue, Clues
from transforms.records.derived.subject import Subject
from transforms.records.view import PageView

_DECORATION = re.compile(r"(?i)logo|icon|avatar|sprite|spacer|pixel|blank|badge|rating|stars?\b|flag|\.svg\b")
_SMALLEST_PICTURE = 50


def own_links(view: PageView) -> Iterator[tuple[str, Clues]]:
    """The address of the page itself, the best witness first."""
    canonical = view.page.tree.css_first('link[rel="canonical" i][href]') if view.page.tree else None
    written = (
        canonical.attrs.get("href") if canonical else None,
        *view.markup.meta.get("og:url", ()),
        view.page.url,
    )
    yield next(filter(None, written)), {Clue.OWN_LINK: 0.9}


def pictures(view: PageView, subject: Subject, *, in_list: bool) -> Iterator[tuple[int, str, Clues]]:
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
        clues = {Clue.PICTURE: 1.0 if in_list else 0.65, Clue.FRAME: float(subject.is_frame(element))}
        if not in_list:
            clues[Clue.NEAR_SUBJECT] = subject.nearness(page.firsts[element])
            clues[Clue.NAMED_IN_TITLE] = float(subject.names(attributes.get("alt") or ""))
        clues[Clue.SITE_WIDE] = view.template.shares_picture(address)
        yield element, address, clues
