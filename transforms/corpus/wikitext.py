"""MediaWiki markup as plain HTML: prose, italics, headings, lists and tables, without templates."""

import re
from collections import Counter
from collections.abc import Iterator
from html import escape
from itertools import groupby

import mwparserfromhell
from mwparserfromhell import nodes
from mwparserfromhell.wikicode import Wikicode

from schemas.corpus import Page
from transforms.corpus.html import NestedTooDeeply
from transforms.corpus.sites import site_of

MAX_LEFT_OPEN = 500

# Cut out before parsing, since they are half of a typical article.
_NOTES = re.compile(
    r"<!--.*?(?:-->|\Z)|<ref\b[^<>]*/>|<ref\b[^<>]*>(?:[^<]++|<(?!/?ref\b))*+</ref\s*>", re.I | re.S
)
_BRACKET = re.compile(
    r"\{\{|\}\}|^[ :]*\{\||^ *\|\}(?!\})|</?(?!(?:br|hr|li|t[dhr])\b)[a-z]+\b(?![^<>]*+(?<=/)>)", re.I | re.M
)
_OPENERS = {"}}": "{{", "|}": "{|"}
_SWITCH = re.compile(r"__[A-Z]+__")
_EMPHASIS = re.compile(r"('{2,})")
_EMPTY_BRACKETS = re.compile(r" ?\([\s,;]*\)|(?<=\()[\s,;]+")
_NOT_PROSE_LINK = re.compile(r"\s*(file|image|category|media)\s*:|[a-z]{2,3}(-[a-z]+)*:|simple:", re.I)
_HIDDEN_TAGS = frozenset(
    """ref references gallery math chem ce score timeline imagemap graph mapframe syntaxhighlight source
    templatedata includeonly inputbox categorytree hiero""".split()  # noqa: SIM905
)
_KEPT_TAGS = frozenset(
    ("i", "em", "cite", "table", "tr", "td", "th", "caption", "blockquote", "div", "p", "ul", "ol")
)
# Templates that only dress up words of the sentence, and the parameters that hold those words.
_INLINE_TEMPLATES = {
    **dict.fromkeys(("nowrap", "nobr", "small", "flag", "flagcountry", "nihongo", "abbr"), ("1",)),
    **dict.fromkeys(("quote", "blockquote", "cquote", "quotation"), ("1", "text", "quote")),
    **dict.fromkeys(("lang", "transl", "transliteration"), ("2",)),
    **dict.fromkeys(("convert", "cvt", "sortname"), ("1", "2")),
}
# Links to other wikis. The first of these parameters that is given is shown.
_LINK_TEMPLATES = {"w": ("2", "1"), "ill": ("lt", "1"), "interlanguage link": ("lt", "1")}
_CHARACTER_TEMPLATES = {"'": "&#39;", "'s": "&#39;s", "ndash": "–", "mdash": "—", "snd": " – ", "nbsp": " "}
_ITEM = "\x01"


def wikitext_page(url: str, title: str, wikitext: str, aliases: tuple[str, ...] = ()) -> Page:
    wikitext = _NOTES.sub("", wikitext.replace(_ITEM, ""))
    _check_closed(wikitext)
    code = mwparserfromhell.parse(wikitext, skip_style_tags=True)
    lines = _EMPTY_BRACKETS.sub("", _SWITCH.sub("", _render(code))).split("\n")
    return Page(url, title, site_of(url), html="".join(_blocks(lines)), aliases=aliases)


def _check_closed(wikitext: str) -> None:
    """The parser reads to the end of the page, and starts again, for each thing that is never closed."""
    left_open: Counter[str] = Counter()
    for found in _BRACKET.findall(wikitext):
        bracket = found.lstrip(" :").lower()
        opener = _OPENERS.get(bracket, bracket.replace("/", ""))
        left_open[opener] = max(0, left_open[opener] + (1 if bracket == opener else -1))
    if left_open.total() > MAX_LEFT_OPEN:
        raise NestedTooDeeply(f"more than {MAX_LEFT_OPEN} templates, tables and tags are never closed")


def _blocks(lines: list[str]) -> Iterator[str]:
    for is_list, run in groupby(lines, key=lambda line: line.startswith(_ITEM)):
        texts = [_italics(line.replace(_ITEM, " ")) for line in run]
        if is_list:
            yield "<ul>" + "".join(f"<li>{text}</li>" for text in texts) + "</ul>"
        else:
            yield from (f"{text}\n" if text.strip() else "<br><br>" for text in texts)


def _italics(line: str) -> str:
    """Two apostrophes switch italics, three bold and five both. All end with the line."""
    pieces, inside = _EMPHASIS.split(line), False
    lengths = [len(run) for run in pieces[1::2]]
    # With an odd number of each, as in ''Jaws'''s, three are an apostrophe and the end of the italics.
    possessive = (lengths.count(2) + lengths.count(5)) % 2 and (lengths.count(3) + lengths.count(5)) % 2
    for index, length in enumerate(lengths):
        extra = "'" * (1 if length == 4 else max(0, length - 5))
        if length == 3 and possessive and inside:
            pieces[2 * index + 1], inside, possessive = "</i>'", False, False
        elif length in (3, 4):
            pieces[2 * index + 1] = extra
        else:
            pieces[2 * index + 1], inside = ("</i>" + extra if inside else extra + "<i>"), not inside
    return "".join(pieces) + ("</i>" if inside else "")


def _render(code: Wikicode | None) -> str:
    return "".join(map(_render_node, code.nodes)) if code is not None else ""


def _render_node(node: nodes.Node) -> str:
    if isinstance(node, nodes.Text):
        return escape(node.value, quote=False)
    if isinstance(node, nodes.Wikilink):
        target = str(node.title)
        hidden = _NOT_PROSE_LINK.match(target)
        # A language link has a lower-case prefix and no label, unlike [[CSI: Miami]].
        if hidden and (hidden[1] or (node.text is None and hidden[0].islower())):
            return ""
        return _render(node.text) or _render(node.title).lstrip(":")
    if isinstance(node, nodes.Template):
        name = str(node.name).strip().lower()
        wanted = [key for key in _INLINE_TEMPLATES.get(name, ()) if node.has(key)]
        if name in _LINK_TEMPLATES:
            wanted = [key for key in _LINK_TEMPLATES[name] if node.has(key)][:1]
        return _CHARACTER_TEMPLATES.get(name) or " ".join(_render(node.get(key).value) for key in wanted)
    if isinstance(node, nodes.Tag):
        return _render_tag(node)
    if isinstance(node, nodes.Heading):
        return f"<h2>{_render(node.title)}</h2>"
    if isinstance(node, nodes.ExternalLink):
        return _render(node.title if node.brackets else node.url)
    return str(node) if isinstance(node, nodes.HTMLEntity) else ""


def _render_tag(node: nodes.Tag) -> str:
    name = str(node.tag).strip().lower()
    if name in ("li", "dt", "dd"):
        return _ITEM if node.wiki_markup else f"<li>{_render(node.contents)}</li>"
    if name in ("br", "hr"):
        return f"<{name}>"
    if name in _HIDDEN_TAGS:
        return ""
    inner = _render(node.contents)
    if name == "nowiki":
        return inner.replace("'", "&#39;")
    if name in ("td", "th") and inner.startswith("+") and node.wiki_markup == "|":
        return f"<caption>{inner[1:]}</caption>"
    return f"<{name}>{inner}</{name}>" if name in _KEPT_TAGS else inner
