"""Pages as running text."""

import re
import unicodedata

from schemas.corpus import TITLE_CLOSE, TITLE_OPEN, Document, Page, Reject
from schemas.identity import content_id
from transforms.corpus.html import NestedTooDeeply, html_to_text
from transforms.corpus.payloads import STAGE
from transforms.corpus.wrapping import continues, unwrap

_ASCII_CHANGES = (("\0", ""), ("\x1a", ""), ("\t", " "))
_CHANGES = (
    *((invisible, "") for invisible in "\u200b\u200e\u200f\u2060\ufeff"),
    *((space, " ") for space in "\xa0\u2002\u2003\u2009\u200a\u202f\u3000"),
    *((ligature, unicodedata.normalize("NFKC", ligature)) for ligature in "ﬀﬁﬂﬃﬄ"),
)
_SOFT_HYPHEN = re.compile(r"\xad(?:\r?\n)?")


def to_document(page: Page) -> Document | Reject:
    title = page.title
    content = page.text if page.html is None else page.html
    parts = content.split("\f") if page.paginated else [content]
    lists: tuple[tuple[str, ...], ...] = ()
    if page.html is None:
        texts = [running_text(part) for part in parts]
    else:
        try:
            parsed = [html_to_text(part) for part in parts]
        except NestedTooDeeply as error:
            return Reject(page.url, STAGE, "page nested too deeply", str(error))
        title = title or parsed[0].title
        texts = [_tidy(part.text) for part in parsed]
        lists = tuple(tuple(map(_normalise, items)) for part in parsed for items in part.lists)
    text, page_starts = _join_pages(texts) if page.paginated else (texts[0], ())
    if not text:
        return Reject(page.url, STAGE, "empty document")
    title = " ".join(_normalise(title).split())
    return Document(
        content_id(text),
        page.url,
        title,
        page.site,
        text,
        lists,
        page.aliases,
        page_starts,
        page.row_id,
        page.origin,
    )


def running_text(text: str) -> str:
    """One paragraph a line, with hard-wrapped lines joined."""
    text = _normalise(text.replace(TITLE_OPEN, "").replace(TITLE_CLOSE, ""))
    return "\n".join(unwrap(list(map(str.strip, text.splitlines()))))


def _tidy(text: str) -> str:
    """Normalising can leave a line empty, or with a space at an end."""
    return "\n".join(filter(None, map(str.strip, _normalise(text).split("\n"))))


def _normalise(text: str) -> str:
    changes: tuple[tuple[str, str], ...] = _ASCII_CHANGES
    if not text.isascii():
        text, changes = unicodedata.normalize("NFC", text), _ASCII_CHANGES + _CHANGES
        if "\xad" in text:
            text = _SOFT_HYPHEN.sub("", text)
    for old, new in changes:
        if old in text:
            text = text.replace(old, new)
    # Each pass halves every run of spaces, and is faster than a regular expression.
    while len(shorter := text.replace("  ", " ")) < len(text):
        text = shorter
    return text


def _join_pages(pages: list[str]) -> tuple[str, tuple[int, ...]]:
    """The text, and where each page starts in it. An empty page starts where the next one does."""
    pieces: list[str] = []
    starts, length = [], 0
    for page in pages:
        if page and pieces:
            runs_on = continues(pieces[-1].rpartition("\n")[2], page.partition("\n")[0])
            pieces.append(" " if runs_on else "\n")
            length += 1
        starts.append(length)
        if page:
            pieces.append(page)
            length += len(page)
    return "".join(pieces), tuple(starts)
