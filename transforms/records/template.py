"""What the pages of one site have in common."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from transforms.records.view import PageView

_SAMPLE_PAGES = 40
_MOST_PAGES = 0.8


class Template:
    def __init__(self, views: Sequence["PageView"]) -> None:
        self._views = views

    @cached_property
    def sample(self) -> list["PageView"]:
        """Pages that differ, since a copy would make every value look like the site's own text."""
        distinct = list({view.page.text: view for view in self._views}.values())
        return distinct[:: len(distinct) // _SAMPLE_PAGES + 1]

    @cached_property
    def _repeated(self) -> dict[tuple[int, str], tuple[int, float]]:
        """For a text at a place: on how many pages it stands, and their share of those with the place."""
        texts: Counter[tuple[int, str]] = Counter()
        places: Counter[int] = Counter()
        for view in self.sample if len(self.sample) > 1 else ():
            keys = {_key(view, *run) for run in view.runs}
            texts.update(keys)
            places.update({place for place, _ in keys})
        least = 3 if len(self.sample) > 2 else 2
        return {key: (count, count / places[key[0]]) for key, count in texts.items() if count >= least}

    def share(self, view: "PageView", start: int, end: int, of_pages: float = _MOST_PAGES) -> float:
        """How surely a span is the site's own text, and not this page's."""
        if not self._repeated:
            return 0.0
        found = (self._repeated.get(_key(view, *run), (0, 0.0)) for run in view.runs_over(start, end))
        # Two pages may agree by chance.
        return min(((share >= of_pages) * (1.0 if count > 2 else 0.5) for count, share in found), default=0.0)

    @cached_property
    def _pictures(self) -> Counter[str]:
        return Counter(
            address
            for view in self.sample
            for address in set(map(view.layout.address, view.layout.select("img")))
        )

    def shares_picture(self, address: str) -> float:
        return float(self._pictures[address] >= max(3, _MOST_PAGES * len(self.sample)))


def _key(view: "PageView", start: int, end: int) -> tuple[int, str]:
    return view.layout.paths[view.page.owners[start]], view.page.printed(start, end)
