"""Which text a page's own styles hide. Style sheets in other files are not read."""

import re
from collections import defaultdict
from functools import cached_property, lru_cache
from typing import NamedTuple

from transforms.records.page import TokenPage

_MAX_STYLE_CHARACTERS = 2_000_000
_MAX_RULES_A_NAME = 50
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
# Both properties have "is" as their second and third letters, and a fixed start is found much faster.
_IN_SHEET = re.compile(r"is(play|ibility)\s*:\s*([a-zA-Z-]+)\s*(!\s*important)?")
_INLINE = re.compile(_IN_SHEET.pattern, re.IGNORECASE)
# Tags, classes and ids. Rules for a state, such as :hover, say nothing of the page as it opens.
_SIMPLE = re.compile(r"(?:[\w-]+|\*)?(?:[.#][\w-]+)*")
_NAME = re.compile(r"[.#]?[\w-]+")
_HIDING = ("none", "hidden", "collapse")


class _Rule(NamedTuple):
    is_important: bool
    order: int
    selector: str
    property: str
    hides: bool


class Styles:
    def __init__(self, page: TokenPage) -> None:
        self._page = page
        self._named: dict[int, set[str]] = {}
        self._hidden: dict[int, bool] = {}

    def hides(self, element: int) -> bool:
        return bool(self._page.tree) and self._page.within(element, self._hides_itself, self._hidden)

    def _hides_itself(self, element: int) -> bool:
        page = self._page
        # A part that holds most of the page is one that a script reveals.
        if page.lasts[element] - page.firsts[element] > max(0.8 * len(page.tokens), 100):
            return False
        attributes = page.nodes[element].attributes
        ranked = [
            ((rule.is_important, _specificity(rule.selector), rule.order), rule.property, rule.hides)
            for name in self._names(element)
            for rule in self._rules.get(name, ())
            if self._matches(rule.selector, element)
        ]
        if "hidden" in attributes:
            ranked.append(((False, -1, 0), "play", True))
        for order, (name, value, important) in enumerate(_INLINE.findall(attributes.get("style") or "")):
            ranked.append(((bool(important), 10**9, order), name.lower(), value.lower() in _HIDING))
        return any({name: hides for _, name, hides in sorted(ranked)}.values())

    def _names(self, element: int) -> set[str]:
        if element not in self._named:
            attributes = self._page.nodes[element].attributes
            classes = (f".{name}" for name in (attributes.get("class") or "").split())
            self._named[element] = {self._page.tags[element], f"#{attributes.get('id')}", *classes}
        return self._named[element]

    def _matches(self, selector: str, element: int) -> bool:
        outer = list(_steps(selector))
        if not outer or not outer.pop() <= self._names(element):
            return False
        for ancestor in self._page.ancestors(self._page.parents[element], 50) if outer else ():
            if outer and outer[-1] <= self._names(ancestor):
                outer.pop()
        return not outer

    @cached_property
    def _rules(self) -> dict[str, list[_Rule]]:
        """By one of the names that their element must have."""
        nodes = self._page.tree.css("style") if self._page.tree else []
        sheets = [
            node.text()
            for node in nodes
            if (node.attrs.get("media") or "all") in ("all", "screen")
            and node.parent
            and node.parent.tag != "noscript"
        ]
        sheet = _COMMENT.sub("", "\n".join(sheets)[:_MAX_STYLE_CHARACTERS])
        rules: dict[str, list[_Rule]] = defaultdict(list)
        depth, counted, selectors = 0, 0, list[str]()
        for found in _IN_SHEET.finditer(sheet):
            at, (name, value, important) = found.start(), found.groups()
            if (opening := sheet.rfind("{", counted, at)) >= 0:
                depth += sheet.count("{", counted, at) - sheet.count("}", counted, at)
                first = max(sheet.rfind(mark, counted, opening) for mark in "{};")
                selectors = sheet[first + 1 : opening].split(",", _MAX_RULES_A_NAME)
            counted, hides = at, value.lower() in _HIDING
            # What a media query shows is visible to some readers, and what it hides is too.
            for selector in selectors if depth == 1 or not hides else ():
                if selector and len(same := rules[_last_name(selector)]) < _MAX_RULES_A_NAME:
                    same.append(_Rule(bool(important), at, selector, name, hides))
        return rules


def _last_name(selector: str) -> str:
    return selector[max(*map(selector.rstrip().rfind, ".#"), selector.rstrip().rfind(" ") + 1) :].strip()


@lru_cache(maxsize=10_000)
def _steps(selector: str) -> tuple[frozenset[str], ...]:
    """Empty for one that is not simple."""
    steps = selector.replace(">", " ").split()
    return (
        tuple(frozenset(_NAME.findall(step)) for step in steps) if all(map(_SIMPLE.fullmatch, steps)) else ()
    )


def _specificity(selector: str) -> int:
    return sum({"#": 10_000, ".": 100}.get(name[0], 1) for step in _steps(selector) for name in step)
