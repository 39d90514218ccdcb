"""A page as tokens, each tied to its line and its element."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from urllib.parse import unquote, urljoin

import numpy as np
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from schemas.corpus import Page
from transforms.corpus.html import BLOCKS, MAX_NESTING, UNSEEN, NestedTooDeeply, parse_html

MAX_TOKENS = 500_000
MAX_TAGS = 500_000
_TAGS_PARSED_UNCHECKED = 20_000

# What stands between a token and the one before it, as bits.
SPACE, TAG, LINE = 1, 2, 4
GAP_BITS = SPACE | TAG | LINE

# A token of no width after a mailto: or tel: link that does not print its target.
ANCHOR = "\ufffc"
SEPARATORS = frozenset(":：,;|-–—·•*/>»›" + ANCHOR)

_TOKEN = re.compile(r"([^\W\d_]+(?:[\u0300-\u036f]+[^\W\d_]*)*|\d+|\S)")
_INVISIBLE = re.compile("[\xad\u200b-\u200f\u202a-\u202e\ufeff\ufffc\0]")
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n")
_FOR_SCREEN_READERS = re.compile(r"(?i)sr-only|screen-?reader|visually-?hidden|off-?screen")
_SKIPPED = frozenset((*UNSEEN, "-comment"))

Span = tuple[int, int]
"""Tokens from the first up to, and without, the second."""


class PageTooLarge(ValueError):
    pass


def tokenize(text: str) -> list[str]:
    """Runs of letters, runs of digits, and single other characters."""
    return _TOKEN.findall(text)


def _opens_amount(token: str) -> bool:
    return token.isdigit() or token in "$€£¥"


@dataclass(frozen=True, slots=True)
class Link:
    scheme: str
    target: str
    element: int
    printed: bool


@dataclass
class TokenPage:
    """Tokens and elements are numbered in reading order, and described by parallel lists."""

    url: str
    site: str
    title: str
    text: str = ""
    row_id: str | None = None
    source: str = ""
    tree: LexborHTMLParser | None = None
    links: list[Link] = field(default_factory=list)

    tokens: list[str] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)
    gaps: list[int] = field(default_factory=list)
    """Before each token, and after the last."""
    lines: list[int] = field(default_factory=list)
    owners: list[int] = field(default_factory=list)

    tags: list[str] = field(default_factory=list)
    parents: list[int] = field(default_factory=list)
    nodes: list[LexborNode] = field(default_factory=list)
    firsts: list[int] = field(default_factory=list)
    lasts: list[int] = field(default_factory=list)
    """One past each element's last token."""

    @cached_property
    def base(self) -> str:
        """What relative links are relative to."""
        stated = self.tree.css_first("base[href]") if self.tree else None
        try:
            return urljoin(self.url, (stated.attrs.get("href") or "").strip()) if stated else self.url
        except ValueError:
            return self.url

    def printed(self, start: int, end: int) -> str:
        return self.text[self.starts[start] : self.ends[end - 1]]

    def trim(self, start: int, end: int) -> Span:
        """The span without separators at its edges. A minus sign or a decimal comma stays."""
        tokens = self.tokens
        while start < end and tokens[end - 1] in SEPARATORS:
            end -= 1
        while start < end and tokens[start] in SEPARATORS:
            if tokens[start] == "-" and not self.gaps[start + 1] and _opens_amount(tokens[start + 1]):
                break
            if (
                tokens[start] == ","
                and self.gaps[start]
                and not self.gaps[start + 1] & (SPACE | TAG)
                and tokens[start + 1].isdigit()
            ):
                break
            start += 1
        return start, end

    def pieces(self, gap: int) -> Iterator[Span]:
        """The stretches between gaps of this kind, such as lines."""
        edges = [position for position, found in enumerate(self.gaps) if found & gap]
        return pairwise(edges)

    def span_at(self, start: int, end: int) -> Span | None:
        """The tokens that are exactly these characters."""
        first, last = bisect_left(self.starts, start), bisect_left(self.ends, end)
        if first < len(self.tokens) and self.tokens[first] == ANCHOR:
            first += 1
        if first <= last < len(self.tokens) and self.starts[first] == start and self.ends[last] == end:
            return first, last + 1
        return None

    def container(self, start: int, end: int) -> int:
        """The smallest element around a span."""
        element = self.owners[start]
        while self.lasts[element] < end:
            element = self.parents[element]
        return element

    def ancestors(self, element: int, most: int) -> Iterator[int]:
        """An element and those around it, from the inside out."""
        while element >= 0 and most:
            yield element
            element, most = self.parents[element], most - 1

    def within(self, element: int, test: Callable[[int], bool], known: dict[int, bool]) -> bool:
        """Whether it, or an element around it below the body, passes a test. `known` keeps the answers."""
        passed = []
        while element > 0 and element not in known:
            passed.append(element)
            element = self.parents[element]
        found = known.get(element, False)
        for each in reversed(passed):
            known[each] = found = found or test(each)
        return found


def read_page(page: Page) -> TokenPage:
    """Raises PageTooLarge or NestedTooDeeply past the limits."""
    result = TokenPage(page.url, page.site, page.title.strip(), row_id=page.row_id)
    if page.html is None:
        # Plain text is kept as it is, so that offsets into the input hold.
        result.text = page.text.replace(ANCHOR, " ")
        breaks = [0, *(found.end() for found in _PARAGRAPH_BREAK.finditer(result.text))]
        result.tags, result.parents = ["body"] + ["p"] * len(breaks), [-1] + [0] * len(breaks)
        result.firsts, result.lasts = [0, *breaks], [len(result.text), *breaks[1:], len(result.text)]
        _split(result, breaks, list(range(1, len(breaks) + 1)))
        return result
    if page.html.count("<") > MAX_TAGS:
        raise PageTooLarge(f"more than {MAX_TAGS:,} tags")
    result.source = page.html
    result.tree = tree = _parse(page.html)
    if not result.title and (title := tree.css_first("title")):
        result.title = " ".join(title.text().split())
    _split(result, *_walk(result, tree.body))
    return result


def _parse(html: str) -> LexborHTMLParser:
    """Looking for deep nesting first costs more than parsing, so a small page is checked as it is read."""
    if html.count("<") > _TAGS_PARSED_UNCHECKED:
        return parse_html(html)
    return LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)


def _walk(page: TokenPage, body: LexborNode | None) -> tuple[list[int], list[int]]:
    """Fill in the text and the elements, in characters. Gives the start and owner of each run of text."""
    tags, parents, nodes, firsts, lasts = page.tags, page.parents, page.nodes, page.firsts, page.lasts
    pieces: list[str] = []
    run_starts: list[int] = []
    run_owners: list[int] = []
    size, gap, current, preformatted, link_end = 0, "", -1, 0, -1
    node, depth, has_twins = body, 0, "aria-hidden" in page.source
    while node is not None or current >= 0:
        if node is None:
            tag, lasts[current] = tags[current], size
            if tag in BLOCKS:
                gap = "\n"
                preformatted -= tag == "pre"
            elif tag == "a" and (link := _link(nodes[current], current)):
                page.links.append(link)
                link_end = size
                if not link.printed:
                    run_starts.append(size)
                    run_owners.append(parents[current])
                    pieces.append(ANCHOR)
                    size += 1
            node = nodes[current].next if current else None
            current, depth = parents[current], depth - 1
        elif (tag := node.tag or "-comment") == "-text":
            raw = node.text_content or ""
            if raw.isspace() and not preformatted:
                gap, node = gap or " ", node.next
                continue
            if not raw.isascii():
                raw = unicodedata.normalize("NFC", _INVISIBLE.sub("", raw))
            if words := raw.split():
                text = " ".join(words)
                if preformatted:
                    text = "\n".join(" ".join(line.split()) for line in raw.strip().splitlines())
                    gap = "\n" if raw.lstrip(" \t").startswith("\n") else gap
                # Style sheets often set inline elements apart. A lower-case letter goes on with its word,
                # unless that is an address in a link.
                joined = size and text[0].isalnum() and pieces[-1][-1].isalnum()
                joined = joined and (size == link_end or not text[0].islower() or _in_mailto(page, current))
                if size and (gap or joined or raw[0].isspace()):
                    pieces.append(gap or " ")
                    size += 1
                run_starts.append(size)
                run_owners.append(current)
                pieces.append(text)
                size += len(text)
                gap = " " if raw[-1].isspace() else ""
            elif raw and not gap:
                gap = " "
            if preformatted and raw.rstrip(" \t").endswith("\n"):
                gap = "\n"
            node = node.next
        elif tag in _SKIPPED or (tag == "span" and has_twins and _repeats_last_text(node, page, run_owners)):
            node = node.next
        else:
            if tag in BLOCKS:
                gap = "\n"
                preformatted += tag == "pre"
            if (depth := depth + 1) > MAX_NESTING:
                raise NestedTooDeeply(f"elements are nested more than {MAX_NESTING:,} deep")
            parents.append(current)
            current = len(tags)
            tags.append(tag)
            nodes.append(node)
            firsts.append(size)
            lasts.append(size)
            node = node.first_child
    page.text = "".join(pieces)
    return run_starts, run_owners


def _repeats_last_text(node: LexborNode, page: TokenPage, run_owners: list[int]) -> bool:
    """Pages print a thing twice: "minutes" for screen readers, and then "mins" for the eye alone."""
    if not run_owners or node.attrs.get("aria-hidden") != "true":
        return False
    last = run_owners[-1]
    is_beside = node.parent and node.parent.mem_id in [page.nodes[e].mem_id for e in page.ancestors(last, 3)]
    return bool(is_beside and _FOR_SCREEN_READERS.search(page.nodes[last].attrs.get("class") or ""))


def _in_mailto(page: TokenPage, element: int) -> bool:
    """Whether the text that comes next opens a mailto: link."""
    if page.tags[element] != "a":
        return False
    node = page.nodes[element]
    return (node.attrs.get("href") or "").startswith("mailto:") and node.first_child == node.last_child


def _link(node: LexborNode, element: int) -> Link | None:
    scheme, _, target = (node.attrs.get("href") or "").partition(":")
    scheme = scheme.strip().lower()
    if scheme not in ("mailto", "tel") or not (target := unquote(target.partition("?")[0]).strip("/ ")):
        return None
    shown = node.text().casefold()
    if scheme == "tel":
        return Link(scheme, target, element, sum(map(str.isdigit, shown)) >= 7)
    return Link(scheme, target, element, target.casefold() in shown)


def _split(page: TokenPage, run_starts: list[int], run_owners: list[int]) -> None:
    """Tokenize the text, and turn the elements' character offsets into token numbers."""
    parts = _TOKEN.split(page.text, MAX_TOKENS + 1)
    if len(parts) > 2 * MAX_TOKENS + 1:
        raise PageTooLarge(f"more than {MAX_TOKENS:,} tokens")
    page.tokens = parts[1::2]
    offsets = np.cumsum(np.fromiter(map(len, parts), np.int64, len(parts)))
    starts, ends = offsets[0:-1:2], offsets[1::2]
    runs = np.searchsorted(run_starts, starts, "right") - 1
    characters = np.frombuffer(page.text.encode("utf-32-le", "surrogatepass"), np.uint32)
    lines = np.searchsorted(np.flatnonzero(characters == ord("\n")), starts)
    gaps = np.full(len(starts) + 1, GAP_BITS)
    gaps[1:-1] = (
        (starts[1:] > ends[:-1]) * SPACE | (np.diff(runs) > 0) * TAG | (np.diff(lines) > 0) * GAP_BITS
    )
    page.gaps, page.lines = gaps.tolist(), lines.tolist()
    page.owners = np.array(run_owners, np.int64)[runs].tolist()
    page.firsts = np.searchsorted(starts, page.firsts).tolist()
    page.lasts = np.searchsorted(starts, page.lasts).tolist()
    if len(anchors := np.flatnonzero(characters == ord(ANCHOR))):
        page.text = page.text.replace(ANCHOR, "")
        starts, ends = starts - np.searchsorted(anchors, starts), ends - np.searchsorted(anchors, ends)
    page.starts, page.ends = starts.tolist(), ends.tolist()
