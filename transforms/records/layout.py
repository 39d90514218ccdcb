"""What a page's formatting says about its elements. Each answer is worked out once, when asked for."""

import re
from collections import Counter, defaultdict
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from schemas.ontology import OntologyError
from transforms.records.page import Span, TokenPage

_HINT_ATTRIBUTES = ("class", "id", "itemprop", "data-test", "data-testid")
_ADDRESS_ATTRIBUTES = ("href", "data-src", "data-lazy-src", "data-original", "src", "srcset", "data-srcset")
_MAX_HINT_CHARACTERS = 300
_MAX_COLUMN_SPAN = 50
_MAX_CELL_DEPTH = 8
_DIGITS = re.compile(r"\d+")
_QUOTED = re.compile(r"\[[^\]]*\]")
_SLOW_SELECTOR = re.compile(r"~|:(?!(?:not|first-child|last-child|only-child)\b)|:not\([^)]*[\s(]")


def check_selector(selector: str) -> str:
    """Refuses selectors that are wrong, or whose time grows faster than the page."""
    for part in _QUOTED.sub("[]", selector).split(","):
        if _SLOW_SELECTOR.search(part) or len(re.sub(r"\s*[>+]\s*", ">", part).split()) > 2:
            raise OntologyError(
                f"'{part.strip()}' could take too long on a large page. Use at most one descendant step, "
                "no ~, and of the pseudo-classes only :not, :first-child, :last-child and :only-child."
            )
    try:
        LexborHTMLParser("<p>").css(selector)
    except SelectolaxError as error:
        raise OntologyError(f"'{selector}' is not a CSS selector. Write one such as 'h1, .title'.") from error
    return selector


class Layout:
    def __init__(self, page: TokenPage) -> None:
        self._page = page
        self._selected: dict[str, list[int]] = {}
        self._around: dict[str, list[int]] = {}
        self._styles: dict[int, str] = {}

    def select(self, selector: str) -> list[int]:
        """The elements that match, in reading order."""
        if selector not in self._selected:
            nodes = self._page.tree.css(selector) if self._page.tree else []
            self._selected[selector] = sorted({self._numbers.get(node.mem_id, -1) for node in nodes} - {-1})
        return self._selected[selector]

    def around(self, selector: str) -> list[int]:
        """For each token, where the outermost matching element around it ends; 0 if there is none."""
        if selector not in self._around:
            page = self._page
            ends, covered = [0] * len(page.tokens), 0
            for element in self.select(selector):
                first, last = page.firsts[element], page.lasts[element]
                if first >= covered:
                    ends[first:last], covered = [last] * (last - first), last
            self._around[selector] = ends
        return self._around[selector]

    def hint(self, element: int) -> str:
        """The names that the page's author gave an element."""
        return self.hints[element]

    @cached_property
    def hints(self) -> list[str]:
        hints = [""] * len(self._page.tags)
        for element, node in enumerate(self._page.nodes):
            if element and (attributes := node.attributes):
                if len(attributes) == 1 and "class" in attributes:
                    names = attributes["class"] or ""
                else:
                    names = " ".join(filter(None, map(attributes.get, _HINT_ATTRIBUTES)))
                hints[element] = names[:_MAX_HINT_CHARACTERS]
        return hints

    @cached_property
    def distinct_hints(self) -> tuple[list[str], NDArray[np.int64]]:
        """And for each element, which of them it has."""
        numbers = {hint: number for number, hint in enumerate(dict.fromkeys(self.hints))}
        return list(numbers), np.array([*map(numbers.__getitem__, self.hints)], np.int64)

    def address(self, element: int) -> str:
        """Where a link leads, or a picture comes from. One that loads late has a stand-in as its src."""
        attributes = self._page.nodes[element].attributes
        for key in _ADDRESS_ATTRIBUTES:
            written = (attributes.get(key) or "").strip()
            if written and not written.startswith(("data:", "#")):
                return written.split()[0].rstrip(",") if key.endswith("srcset") else written
        return ""

    def style(self, element: int) -> str:
        """An element's first class, without the numbers that tell one record from the next."""
        if element not in self._styles:
            classes = (self._page.nodes[element].attrs.get("class") or "") if self._page.nodes else ""
            self._styles[element] = _DIGITS.sub("", classes.split(None, 1)[0]) if classes.strip() else ""
        return self._styles[element]

    @cached_property
    def _numbers(self) -> dict[int, int]:
        return {node.mem_id: element for element, node in enumerate(self._page.nodes)}

    @cached_property
    def by_tag(self) -> dict[str, list[int]]:
        elements = defaultdict(list)
        for element, tag in enumerate(self._page.tags):
            elements[tag].append(element)
        return dict(elements)

    @cached_property
    def ordinals(self) -> list[int]:
        """How many earlier siblings of each element have its tag."""
        seen: dict[tuple[int, str], int] = {}
        ordinals = []
        for key in zip(self._page.parents, self._page.tags, strict=True):
            seen[key] = ordinal = seen.get(key, -1) + 1
            ordinals.append(ordinal)
        return ordinals

    @cached_property
    def paths(self) -> list[int]:
        """A hash of the tags from the root to each element. It means nothing outside this process."""
        paths: list[int] = []
        for parent, tag in zip(self._page.parents, self._page.tags, strict=True):
            paths.append(hash((paths[parent] if parent >= 0 else 0, tag)))
        return paths

    @cached_property
    def path_counts(self) -> Counter[int]:
        return Counter(self.paths)

    def headers_of(self, element: int) -> list[Span]:
        cells = (e for e in self._page.ancestors(element, _MAX_CELL_DEPTH) if self._page.tags[e] in _CELLS)
        return self.headers.get(next(cells, -1), [])

    @cached_property
    def headers(self) -> dict[int, list[Span]]:
        """For each cell, the first cell of its column and the label on its left; for a <dd>, its <dt>."""
        page = self._page
        headers: dict[int, list[Span]] = defaultdict(list)
        rows: dict[int, list[int]] = defaultdict(list)
        terms: dict[int, Span] = {}
        for element, (tag, parent) in enumerate(zip(page.tags, page.parents, strict=True)):
            if tag in ("td", "th"):
                rows[parent].append(element)
            elif tag == "dt":
                terms[parent] = page.firsts[element], page.lasts[element]
            elif tag == "dd" and parent in terms:
                headers[element].append(terms[parent])
        tops: dict[int, list[Span]] = {}
        for row, cells in rows.items():
            table, spans = page.parents[page.parents[row]], [(page.firsts[c], page.lasts[c]) for c in cells]
            labelled = page.tags[cells[0]] == "th" and page.tags[cells[-1]] == "td"
            if labelled or len(cells) == 2:
                for cell in cells[1:]:
                    headers[cell].append(spans[0])
            columns = [(c, span) for c, span in zip(cells, spans, strict=True) for _ in range(self._width(c))]
            if all(page.tags[c] == "th" for c in cells) or (
                table not in tops and len(cells) > 2 and not labelled
            ):
                tops[table] = [span for _, span in columns]
            else:
                for (cell, _), top in zip(columns, tops.get(table, ()), strict=False):
                    headers[cell].append(top)
        return dict(headers)

    def _width(self, cell: int) -> int:
        written = (self._page.nodes[cell].attrs.get("colspan") or "").strip()[:4]
        return min(max(int(written), 1), _MAX_COLUMN_SPAN) if written.isdecimal() else 1


_CELLS = ("td", "th", "dd")
