"""Which text a page's own styles hide. Style sheets in other files are not read."""

import re
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from transforms.records.page import TokenPage

_MAX_STYLE_CHARACTERS = 2_000_000
_MAX_RULES_A_NAME = 50
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_BRACES = re.compile(r"([{}])")
_DECLARATION = re.compile(r"(?i)(?<![\w-])(display|visibility)\s*:\s*([a-z-]+)\s*(!\s*important)?")
# Tags, classes and ids. Rules for a state, such as :hover, say nothing of the page as it opens.
_SIMPLE = re.compile(r"(?:[\w-]+|\*)?(?:[.#][\w-]+)*")
_NAME = re.compile(r"[.#]?[\w-]+")
_HIDING = ("none", "hidden", "collapse")


class _Rule(NamedTuple):
    rank: tuple[int, ...]
    steps: list[frozenset[str]]
    property: str
    hides: bool


class Styles:
    def __init__(self, page: TokenPage) -> None:
        self._page = page
        self._hidden: dict[int, bool] = {-1: False, 0: False}

    def hides(self, element: int) -> bool:
        """A part that holds most of the page is one that a script reveals."""
        page, passed = self._page, []
        while page.tree and element not in self._hidden:
            passed.append(element)
            element = page.parents[element]
        hidden = self._hidden.get(element, False)
        for each in reversed(passed):
            is_most = page.lasts[each] - page.firsts[each] > max(0.8 * len(page.tokens), 100)
            self._hidden[each] = hidden = hidden or (not is_most and self._hides_itself(each))
        return hidden

    def _hides_itself(self, element: int) -> bool:
        attributes, names = self._page.nodes[element].attributes, self._names(element)
        rules = [rule for name in names for rule in self._rules.get(name, ()) if self._matches(rule, element)]
        if "hidden" in attributes:
            rules.append(_Rule((0, -1), [], "display", True))
        for name, value, important in _DECLARATION.findall(attributes.get("style") or ""):
            rules.append(
                _Rule((bool(important), 10**6, len(rules)), [], name.lower(), value.lower() in _HIDING)
            )
        return any({rule.property: rule.hides for rule in sorted(rules, key=lambda rule: rule.rank)}.values())

    def _names(self, element: int) -> set[str]:
        attributes = self._page.nodes[element].attributes
        classes = (f".{name}" for name in (attributes.get("class") or "").split())
        return {self._page.tags[element], f"#{attributes.get('id')}", *classes}

    def _matches(self, rule: _Rule, element: int) -> bool:
        *outer, own = rule.steps
        if not own <= self._names(element):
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
        parts = _BRACES.split(_COMMENT.sub("", "\n".join(sheets)[:_MAX_STYLE_CHARACTERS]))
        rules: dict[str, list[_Rule]] = defaultdict(list)
        opened: list[str] = []
        for order in range(1, len(parts), 2):
            text = parts[order - 1]
            if parts[order] == "{":
                opened.append(text)
            elif opened:
                selectors = opened.pop()
                # What a media query shows is visible to some readers, and what it hides is too.
                for name, value, important in (
                    _DECLARATION.findall(text) if "isplay" in text or "isibility" in text else ()
                ):
                    hides = value.lower() in _HIDING
                    for steps in _selectors(selectors) if not (opened and hides) else ():
                        weight = sum(
                            100 if n[0] == "#" else 10 if n[0] == "." else 1 for s in steps for n in s
                        )
                        if len(same := rules[min(steps[-1])]) < _MAX_RULES_A_NAME:
                            same.append(_Rule((bool(important), weight, order), steps, name.lower(), hides))
        return rules


def _selectors(written: str) -> list[list[frozenset[str]]]:
    found = []
    for selector in written.rpartition(";")[2].split(","):
        steps = selector.replace(">", " ").split()
        if steps and steps[-1] != "*" and all(map(_SIMPLE.fullmatch, steps)):
            found.append([frozenset(_NAME.findall(step)) for step in steps])
    return found
