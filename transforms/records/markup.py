"""Values that a page states for machines: JSON-LD, microdata and meta tags."""

import html
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from schemas.ontology import OntologyError

MAX_ITEMS = 20_000
_MAX_VALUE_CHARACTERS = 1_000
_CURRENCY_TAGS = ("product:price:currency", "og:price:currency")

Item = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Stated:
    text: str
    item: int
    """Which thing it is said of. Values with the same number belong to one record."""
    currency: str | None = None


def check_place(place: str) -> str:
    if "." not in place.strip(".") or len(place.split(".")) > 8:
        raise OntologyError(
            f"'{place}' is not a place in markup. Write Type.property, as in Product.offers.price, "
            "or meta.NAME, as in meta.og:title."
        )
    return place


class Markup:
    def __init__(self, tree: LexborHTMLParser | None) -> None:
        self._items: list[tuple[frozenset[str], Item]] = []
        self._meta: dict[str, list[str]] = {}
        self.unreadable = 0
        """JSON-LD blocks that were not JSON."""
        if tree is None:
            return
        properties, blocks = [], []
        for node in _once_each(
            tree.css('meta[content], [property][content], [itemprop], script[type*="ld+json" i]')
        ):
            attributes = node.attributes
            if node.tag == "script":
                blocks.append(node.text())
                continue
            if name := "content" in attributes and (attributes.get("property") or attributes.get("name")):
                self._meta.setdefault(name.lower(), []).append(attributes.get("content") or "")
            if "itemprop" in attributes:
                properties.append(node)
        self._items = [
            (frozenset(_type_name(name) for name in _listed(item.get("@type"))), item)
            for item in (*self._json_ld(blocks), *_microdata(properties[:MAX_ITEMS]))
        ]

    def at(self, place: str) -> Iterator[Stated]:
        """The values at a place such as Product.offers.price, *.telephone or meta.og:title."""
        kind, _, path = place.partition(".")
        if kind == "meta":
            currency = next((self._meta[tag][0] for tag in _CURRENCY_TAGS if tag in self._meta), None)
            yield from (Stated(text, -1, currency) for text in self._meta.get(path.lower(), ()))
            return
        *steps, last = path.lower().split(".")
        for number, (types, item) in enumerate(self._items):
            if kind == "*" or kind.lower() in types:
                holders = [item]
                for step in steps:
                    holders = [
                        v for holder in holders for v in _listed(holder.get(step)) if isinstance(v, dict)
                    ]
                for holder in holders:
                    currency = next(map(_scalar, _listed(holder.get("pricecurrency"))), None)
                    texts = filter(None, map(_scalar, _listed(holder.get(last))))
                    yield from (Stated(text, number, currency) for text in texts)

    def _json_ld(self, blocks: list[str]) -> list[Item]:
        items: list[Item] = []
        for block in blocks:
            begin = min((at for at in (block.find("{"), block.find("[{")) if at >= 0), default=0)
            try:
                if block.lstrip().startswith("["):
                    begin = block.find("[")
                pending = [_DECODER.raw_decode(_TRAILING_COMMA.sub(" ", block), begin)[0]]
            except (ValueError, RecursionError):
                self.unreadable += 1
                continue
            while pending and len(items) < MAX_ITEMS:
                value = pending.pop()
                if isinstance(value, dict):
                    items += [value] * ("@type" in value)
                    pending.extend(reversed(value.values()))
                elif isinstance(value, list):
                    pending.extend(reversed(value))
        return items


# Numbers stay as written. Pages often leave line breaks in their strings, and vary the case of keys.
_DECODER = json.JSONDecoder(
    strict=False,
    parse_float=str,
    parse_int=str,
    object_pairs_hook=lambda pairs: {key.lower(): value for key, value in pairs},
)
_TRAILING_COMMA = re.compile(r",(?=\s{0,200}[}\]])")


def _once_each(nodes: list[LexborNode]) -> list[LexborNode]:
    """A node is selected once for each selector that it matches."""
    return list({node.mem_id: node for node in nodes}.values())


def _microdata(properties: list[LexborNode]) -> list[Item]:
    items: dict[int, Item] = {}
    scopes: dict[int, LexborNode | None] = {}

    def item_of(scope: LexborNode | None) -> Item:
        types = (scope.attrs.get("itemtype") or "").split() if scope else []
        return items.setdefault(scope.mem_id if scope else 0, {"@type": types})

    def scope_of(node: LexborNode | None) -> LexborNode | None:
        passed = []
        while node and node.is_element_node and node.mem_id not in scopes and "itemscope" not in node.attrs:
            passed.append(node.mem_id)
            node = node.parent
        scope = scopes.get(node.mem_id, node) if node and node.is_element_node else None
        scopes.update(dict.fromkeys(passed, scope))
        return scope

    for node in properties:
        attributes, owner = node.attributes, item_of(scope_of(node.parent))
        written = next(filter(None, map(attributes.get, ("content", "datetime", "value"))), None)
        if node.tag == "link":
            written = written or attributes.get("href")
        # A node is read only if it is asked for, since its text may be the whole page.
        value = item_of(node) if "itemscope" in attributes else written or node
        for name in (attributes["itemprop"] or "").lower().split():
            owner.setdefault(name, []).append(value)
    return list(items.values())


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _type_name(name: object) -> str:
    return name.rstrip("/").rpartition("/")[2].rpartition(":")[2].lower() if isinstance(name, str) else ""


def _scalar(value: object) -> str | None:
    if isinstance(value, dict):
        value = next(iter(_listed(value.get("@value") or value.get("name") or value.get("@id"))), None)
    if isinstance(value, LexborNode):
        value = value.text(separator=" ")
    if not isinstance(value, str) or len(text := " ".join(value.split())) > _MAX_VALUE_CHARACTERS:
        return None
    # JSON can spell half a surrogate pair, which no table can store.
    return html.unescape(text).encode(errors="replace").decode()
