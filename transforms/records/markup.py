"""Values that a page states for machines: JSON-LD, microdata, meta tags and the JSON of its scripts."""

import html
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from schemas.ontology import MAX_PASSAGE_CHARACTERS, OntologyError

MAX_ITEMS = 20_000
MAX_VALUE_CHARACTERS = 1_000
_CURRENCY_TAGS = ("product:price:currency", "og:price:currency")
# The attribute that holds a property's value, by the HTML standard.
_VALUE_ATTRIBUTES = {
    **dict.fromkeys(("audio", "embed", "iframe", "img", "source", "track", "video"), "src"),
    **dict.fromkeys(("a", "area", "link"), "href"),
    "object": "data",
}
_ASSIGNED_JSON = re.compile(r"=\s*(?=\{\s*\")")
_ASSIGNMENTS_TRIED = 20


class Item(dict[str, Any]):
    """By keys in lower case, since pages vary it. `spelt` has them as they were written."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__((key.lower(), value) for key, value in pairs)
        self.spelt = {key.lower(): key for key, _ in pairs}

    def add(self, key: str, value: object) -> None:
        self.spelt[key.lower()] = key
        self.setdefault(key.lower(), []).append(value)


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
        self._tree = tree
        self.items: list[tuple[frozenset[str], Item]] = []
        """Each with its types."""
        self.meta: dict[str, list[str]] = {}
        self._by_id: dict[str, Item] = {}
        self.unreadable = 0
        """JSON-LD blocks that were not JSON."""
        if tree is None:
            return
        for node in tree.css("[content]"):
            attributes = node.attributes
            if name := attributes.get("property") or (node.tag == "meta" and attributes.get("name")):
                self.meta.setdefault(name.lower(), []).append(attributes.get("content") or "")
        blocks = [node.text() for node in tree.css('script[type*="ld+json" i]')]
        self.items = [
            (frozenset(_type_name(name) for name in listed(item.get("@type"))), item)
            for item in (*self._json_ld(blocks), *_microdata(tree))
        ]

    @property
    def currency(self) -> str | None:
        return next((self.meta[tag][0] for tag in _CURRENCY_TAGS if tag in self.meta), None)

    def at(self, place: str, kind: str = "text") -> Iterator[Stated]:
        """The values at a place such as Product.offers.price, for an attribute of type `kind`."""
        holder_type, _, path = place.lower().partition(".")
        if holder_type == "meta":
            yield from (Stated(text, -1, self.currency) for text in self.meta.get(path, ()))
            return
        *steps, last = path.split(".")
        for number, (types, item) in enumerate(self.items):
            if holder_type == "*" or holder_type in types:
                holders = [item]
                for step in steps:
                    holders = [v for h in holders for v in self.values(h, step) if isinstance(v, Item)]
                    del holders[MAX_ITEMS:]
                for holder in holders:
                    yield from self.stated(holder, last, number, kind)

    def values(self, item: Item, key: str) -> list[object]:
        """With each reference replaced by the node that it names."""
        found = listed(item.get(key))
        if len(found) == 1 and isinstance(found[0], Item) and ("@list" in found[0] or "@set" in found[0]):
            found = listed(found[0].get("@list") or found[0].get("@set"))
        return [self._by_id.get(_id_of(value), value) for value in found] if self._by_id else found

    def stated(self, holder: Item, key: str, number: int, kind: str) -> Iterator[Stated]:
        if key in holder:
            codes = (
                _scalar(v, "text") for name in ("pricecurrency", "currency") for v in listed(holder.get(name))
            )
            currency = next(codes, None)
            texts = filter(None, (_scalar(value, kind) for value in self.values(holder, key)))
            yield from (Stated(text, number, currency) for text in texts)

    @cached_property
    def embedded(self) -> list[tuple[frozenset[str], Item]]:
        """The objects in the JSON that scripts carry. The key that holds one stands for its type."""
        pending: list[tuple[str, object]] = []
        for node in self._tree.css("script:not([src])") if self._tree else ():
            kind, source = (node.attrs.get("type") or "").lower(), node.text()
            if "ld+json" not in kind:
                pending += (("", value) for value in _json_in(source, is_json="json" in kind))
        pending.reverse()
        found: list[tuple[frozenset[str], Item]] = []
        while pending and len(found) < MAX_ITEMS:
            key, value = pending.pop()
            if isinstance(value, Item):
                found.append((frozenset([key]), value))
                pending.extend(pair for pair in reversed(value.items()) if isinstance(pair[1], Item | list))
            elif isinstance(value, list):
                pending.extend((key, each) for each in reversed(value))
        return found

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
                if isinstance(value, Item):
                    items += [value] * ("@type" in value)
                    pending.extend(reversed(value.values()))
                    self._note_node(value)
                elif isinstance(value, list):
                    pending.extend(reversed(value))
        return items

    def _note_node(self, node: Item) -> None:
        """Objects with one @id are one node, whose properties may be given in several places."""
        if isinstance(name := node.get("@id"), str) and len(node) > 1:
            first = self._by_id.setdefault(name, node)
            for key in node.keys() - first.keys():
                first[key], first.spelt[key] = node[key], node.spelt[key]


# Numbers stay as written. Pages often leave line breaks in their strings.
_DECODER = json.JSONDecoder(strict=False, parse_float=str, parse_int=str, object_pairs_hook=Item)
_TRAILING_COMMA = re.compile(r",(?=\s{0,200}[}\]])")
_TAG = re.compile(r"</?[a-zA-Z][^<>]{0,500}>")


def _json_in(source: str, *, is_json: bool) -> Iterator[object]:
    """A script that is JSON, or the JSON objects that it assigns."""
    at = 0
    for _ in range(1 if is_json else _ASSIGNMENTS_TRIED):
        if is_json:
            at = len(source) - len(source.lstrip())
        elif assigned := _ASSIGNED_JSON.search(source, at):
            at = assigned.end()
        else:
            return
        try:
            value, at = _DECODER.raw_decode(source, at)
        except (ValueError, RecursionError):
            continue
        yield value


def _id_of(value: object) -> str:
    name = value.get("@id") if isinstance(value, Item) else value
    return name if isinstance(name, str) else ""


def _microdata(tree: LexborHTMLParser) -> list[Item]:
    properties = tree.css("[itemprop]")[:MAX_ITEMS]
    items: dict[int, Item] = {}
    owners: dict[int, list[LexborNode | None]] = {}
    borrowers: dict[str, list[LexborNode | None]] = {}
    for scope in tree.css("[itemscope][itemref]")[:MAX_ITEMS] if properties else ():
        for name in (scope.attrs.get("itemref") or "").split():
            borrowers.setdefault(name, []).append(scope)

    def item_of(scope: LexborNode | None) -> Item:
        if (key := scope.mem_id if scope else 0) not in items:
            items[key] = Item([("@type", (scope.attrs.get("itemtype") or "").split() if scope else [])])
        return items[key]

    def lenders(node: LexborNode) -> list[LexborNode | None]:
        return borrowers.get(node.attrs.get("id") or "", []) if borrowers else []

    def owners_within(node: LexborNode | None) -> list[LexborNode | None]:
        """The items that properties inside a node belong to: its scope, and those that refer to it."""
        passed = []
        while node and node.is_element_node and node.mem_id not in owners and "itemscope" not in node.attrs:
            passed.append(node)
            node = node.parent
        found: list[LexborNode | None] = [None]
        if node and node.is_element_node:
            found = owners.get(node.mem_id, [node])
        for each in reversed(passed):
            owners[each.mem_id] = found = (found + lenders(each))[:MAX_ITEMS] if lenders(each) else found
        return found

    room = 10 * MAX_ITEMS
    for node in properties:
        attributes = node.attributes
        scopes = [*owners_within(node.parent), *lenders(node)]
        holders = [item_of(scope) for scope in scopes if scope or len(scopes) == 1]
        written = next(filter(None, map(attributes.get, ("content", "datetime", "value"))), None)
        # A node is read only if it is asked for, since its text may be the whole page.
        value = item_of(node) if "itemscope" in attributes else written or node
        for holder in holders:
            for name in (attributes["itemprop"] or "").split():
                holder.add(name.rstrip("/").rpartition("/")[2], value)
        if (room := room - len(holders)) < 0:
            break
    return list(items.values())


def listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _type_name(name: object) -> str:
    return name.rstrip("/").rpartition("/")[2].rpartition(":")[2].lower() if isinstance(name, str) else ""


def _scalar(value: object, kind: str) -> str | None:
    is_address = kind in ("url", "image")
    if isinstance(value, Item):
        keys = (
            ("contenturl", "url", "src", "@id") if is_address else ("@value", "name", "value", "text", "@id")
        )
        key = next((key for key in keys if value.get(key)), "")
        # A reference to a node that the page lacks is no value. A term of the vocabulary is one.
        if key == "@id" and not is_address and "schema.org/" not in _id_of(value):
            return None
        value = next(iter(listed(value.get(key))), None)
    if isinstance(value, LexborNode):
        target = value.attrs.get(_VALUE_ATTRIBUTES.get(value.tag or "", "")) or ""
        # Sites mark a linked name so, and mean the name.
        wants_target = is_address or kind in ("email", "phone") or "schema.org/" in target
        value = (wants_target and target) or value.text(separator=" ").strip() or target
    if not isinstance(value, str):
        return None
    if kind == "passage":
        value = _TAG.sub(" ", html.unescape(value))
    text = " ".join(value.split())
    if len(text) > (MAX_PASSAGE_CHARACTERS if kind == "passage" else MAX_VALUE_CHARACTERS):
        return None
    # JSON can spell half a surrogate pair, which no table can store.
    return (
        (text.replace("&amp;", "&") if is_address else html.unescape(text)).encode(errors="replace").decode()
    )
