"""HTML as running text: blocks on lines of their own, inline tags joined, italics marked as titles."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from schemas.corpus import TITLE_CLOSE, TITLE_OPEN
from transforms.corpus.wrapping import unwrap

MAX_NESTING = 2_000

BLOCKS = frozenset(
    """address article aside blockquote body br button caption center dd details dialog div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr label legend li main menu nav ol option p pre
    section select summary table tbody td tfoot th thead tr ul""".split()  # noqa: SIM905
)
UNSEEN = ("script", "style", "noscript", "template", "svg", "iframe", "head", "textarea", "rt", "rp", "title")
_ITALICS = frozenset(("i", "em", "cite"))
# Tags that the parser closes by itself, so that a run of them does not nest.
_SELF_CLOSING = frozenset(
    """a area base body br col colgroup embed form head hr html img input link meta option param source tbody
    td th tr track wbr""".split()  # noqa: SIM905
)
# Each ends the one before it, with what that left open, unless a container has begun in between.
_ITEMS = ("p", "li", "dd", "dt")
_CONTAINERS = ("ul", "ol", "dl", "table")
_TAG = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1|\Z)|<(/?)([a-z][a-z0-9:-]*+)([^<>]*+)",
    re.IGNORECASE | re.DOTALL,
)
_FOOTNOTE = re.compile(r"(\[[^\]]{0,40}\]\s*)+|[*†‡]+")
_BREAKS = re.compile(r"[\n\x02\x03]")
_NO_MARKS = str.maketrans("", "", TITLE_OPEN + TITLE_CLOSE)
_END_OF_PRE = "\n\n\n"
# Editors cut one italic phrase into runs. After a comma, a new run is a new title.
_SEAM = re.compile(r"(?<![,;])(?<![,;] )\x03\x02")
_MARKED = re.compile(r"\x02([^\x02\x03]*)\x03|[\x02\x03]")
_AFTER_LEAD_IN = re.compile(r":\n(?=(.+))")
_MAX_ITEM_CHARACTERS = 80
_MIN_LIST_ITEMS = 3
_MAX_SPAN = 1_000


class NestedTooDeeply(ValueError):
    pass


@dataclass(frozen=True)
class HtmlText:
    title: str
    text: str
    lists: tuple[tuple[str, ...], ...]


def parse_html(html: str) -> LexborHTMLParser:
    """Parse as a browser does. Deep nesting is refused first, since parsing it takes quadratic time."""
    if html.count("<") > MAX_NESTING:
        _check_nesting(html)
    # With events, each <option> makes the parser go over all those before it.
    return LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)


def _check_nesting(html: str) -> None:
    open_tags: list[str] = []
    counts: Counter[str] = Counter()

    def close(name: str) -> None:
        while counts[name]:
            counts[closed := open_tags.pop()] -= 1
            if closed == name:
                break

    for _, closing, name, attributes in _TAG.findall(html):
        name = name.lower()
        if name in ("td", "th"):
            # A cell ends the inline elements that the one before it left open.
            while counts["table"] and open_tags[-1] != "table":
                counts[open_tags.pop()] -= 1
        elif closing:
            close(name)
        elif name and name not in _SELF_CLOSING and not (counts["svg"] and attributes.endswith("/")):
            if name in _ITEMS and counts[name]:
                nearest = next(tag for tag in reversed(open_tags) if tag == name or tag in _CONTAINERS)
                if nearest == name:
                    close(name)
            open_tags.append(name)
            counts[name] += 1
            if len(open_tags) > MAX_NESTING:
                raise NestedTooDeeply(f"elements are nested more than {MAX_NESTING:,} deep")


def html_to_text(html: str) -> HtmlText:
    tree = parse_html(html)
    title = tree.css_first("title:not(svg *)") or tree.css_first("h1")
    title_text = " ".join(title.text().split()) if title else ""
    tree.strip_tags(list(UNSEEN))
    if tree.body is None:
        return HtmlText(title_text, "", ())
    blocks = _blocks(tree.body)
    text = _running_text(blocks)
    # A list that a lead-in announces is kept however short, since only markup says where it ends.
    announced = set(_AFTER_LEAD_IN.findall(text))
    lists = (*_lists(tree.body), *_broken_lists(blocks))
    kept = (items for items in lists if len(items) >= _MIN_LIST_ITEMS or announced.intersection(items[:1]))
    return HtmlText(title_text, text, tuple(kept))


def _blocks(root: LexborNode) -> str:
    """The text, with an empty line between blocks."""
    pieces: list[str] = []
    pending: list[LexborNode | str] = [root]
    in_italics, in_pre = False, 0
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            pieces.append(node)
            in_italics = in_italics and node != TITLE_CLOSE
            in_pre -= node == _END_OF_PRE
        elif (tag := node.tag) == "-text":
            text = node.text_content or ""
            pieces.append(text.translate(_NO_MARKS) if in_pre else _BREAKS.sub(" ", text))
        elif tag == "br":
            pieces.append("\n")
        elif node.is_element_node and not (tag == "sup" and _FOOTNOTE.fullmatch(node.text().strip())):
            if tag in BLOCKS:
                pieces.append("\n\n")
                pending.append(_END_OF_PRE if tag == "pre" else "\n\n")
                in_pre += tag == "pre"
            elif tag in _ITALICS and not in_italics:
                pieces.append(TITLE_OPEN)
                pending.append(TITLE_CLOSE)
                in_italics = True
            pending.extend(reversed(list(node.iter(include_text=True))))
    return "".join(pieces)


def _running_text(blocks: str) -> str:
    """Lines that only <br> or <pre> keep apart may be hard-wrapped ones."""
    lines = unwrap([" ".join(line.split()) for line in blocks.split("\n")])
    return "\n".join(filter(None, map(_tidy_marks, lines)))


def _tidy_marks(line: str) -> str:
    """Marks hug their words. Empty italics, such as icons, and those that span blocks leave none."""
    if TITLE_OPEN not in line and TITLE_CLOSE not in line:
        return line
    return " ".join(_MARKED.sub(_hug, _SEAM.sub("", line)).split())


def _hug(marked: re.Match[str]) -> str:
    inner = marked[1] or ""
    # "<i>Jaws,</i>" is the title Jaws, then a comma.
    words = inner.lstrip(" ,;").rstrip(" ,;:")
    before, _, after = inner.partition(words) if words else (inner, "", "")
    return f"{before}{TITLE_OPEN}{words}{TITLE_CLOSE}{after}" if words else inner


def _broken_lists(blocks: str) -> Iterator[tuple[str, ...]]:
    """The short lines that <br> parts after a lead-in, to the end of their block."""
    for block in blocks.split("\n\n") if ":" in blocks else ():
        if ":" in block and "\n" in block:
            lines = _running_text(block).partition(":\n")[2].split("\n")
            yield tuple(
                takewhile(lambda line: 0 < len(line) <= _MAX_ITEM_CHARACTERS and line[-1] not in ".:", lines)
            )


def _lists(root: LexborNode) -> Iterator[tuple[str, ...]]:
    groups: dict[tuple[int, int], list[str]] = defaultdict(list)
    # Items that hold lists or tables of their own are structure, not names.
    outer = {node.mem_id for node in root.css(":is(li, td, th):has(ul, ol, table)")}
    for item in root.css("li, option"):
        if item.parent is not None and item.mem_id not in outer:
            groups[item.parent.mem_id, 0].append(_short_text(item))
    for body in root.css("tbody"):
        for column, cell in _cells(body):
            if cell.mem_id not in outer:
                groups[body.mem_id, column].append(_short_text(cell))
    return (tuple(dict.fromkeys(filter(None, items))) for items in groups.values())


def _cells(body: LexborNode) -> Iterator[tuple[int, LexborNode]]:
    """The cells of a table's data rows by the column in which they are drawn. Wide ones are in none."""
    taken_until: dict[int, int] = {}
    for number, row in enumerate(body.iter()):
        cells = [cell for cell in row.iter() if cell.tag in ("td", "th")]
        is_data, column = any(cell.tag == "td" for cell in cells), 0
        for cell in cells:
            while taken_until.get(column, 0) > number:
                column += 1
            attributes = cell.attributes
            width, height = _span(attributes.get("colspan")), _span(attributes.get("rowspan"))
            if is_data and width == 1:
                yield column, cell
            if height > 1:
                taken_until |= dict.fromkeys(range(column, min(column + width, _MAX_SPAN)), number + height)
            column += width


def _span(value: str | None) -> int:
    digits = (value or "").strip()[:4]
    return min(max(1, int(digits)), _MAX_SPAN) if digits.isdecimal() else 1


def _short_text(item: LexborNode) -> str:
    text = _running_text(_blocks(item)).partition("\n")[0]
    return text if len(text) <= _MAX_ITEM_CHARACTERS else ""
