"""One document's bytes as a Page, by its media type."""

import re
from collections.abc import Iterator

from w3lib.encoding import html_to_unicode, http_content_type_encoding

from schemas.corpus import Page, ReadOptions, Reject
from schemas.user_files import decode_text
from transforms.corpus import office
from transforms.corpus.sites import site_of

STAGE = "read"
UNDECODABLE = "undecodable page"

HTML, TEXT, MARKDOWN = "text/html", "text/plain", "text/markdown"

_NOT_TEXT = re.compile(r"[\x00-\x08\x0e-\x19\ufffd]")
_SAMPLE_CHARACTERS = 4096
_MAX_SHARE_NOT_TEXT = 0.02
_UNLABELLED = ("", "application/octet-stream", "binary/octet-stream")
_SIGNATURES = (
    (re.compile(rb"%PDF-"), office.PDF),
    (re.compile(rb"PK\x03\x04.*word/", re.DOTALL), office.DOCX),
    (re.compile(rb"PK\x03\x04.*ppt/", re.DOTALL), office.PPTX),
    (re.compile(rb"\{\\rtf"), office.RTF),
    (re.compile(rb"(\xef\xbb\xbf)?\s*<[!?a-zA-Z]"), HTML),
)


def too_large(source: str, options: ReadOptions) -> Reject:
    limit = options.max_document_bytes / 2**20
    return Reject(source, STAGE, "document too large", f"over {limit:g} MB; see --max-document-mb")


def with_losses(read: Page | Reject) -> Iterator[Page | Reject]:
    """What was read, and a Reject for any part of it that was not."""
    yield read
    if isinstance(read, Page) and (pages := read.scanned_pages):
        numbers = ", ".join(map(str, pages[:20])) + (", ..." if len(pages) > 20 else "")
        yield Reject(
            read.url, STAGE, "scanned pages in a PDF", f"no text on page {numbers}; {office.USE_OCR}"
        )


def media_type(content_type: str, data: bytes) -> str:
    """What a Content-Type header says or, if that is nothing, what the bytes begin like."""
    stated = content_type.partition(";")[0].strip().lower()
    if stated in _UNLABELLED:
        return next((kind for signature, kind in _SIGNATURES if signature.match(data[:4096])), TEXT)
    return HTML if stated == "application/xhtml+xml" else stated


def is_markup(content_type: str, data: bytes) -> bool:
    return media_type(content_type, data) == HTML


def decode_markup(data: bytes, content_type: str = "") -> str:
    """As a browser would, if a server named the encoding. A saved page's own label is often stale."""
    if http_content_type_encoding(content_type):
        return html_to_unicode(content_type, data)[1]
    return decode_text(data)


def page_from_payload(
    url: str, data: bytes, content_type: str, options: ReadOptions, served_from: str = ""
) -> Page | Reject:
    """`served_from` is where redirects led from `url`, which is the site that speaks."""
    kind, site = media_type(content_type, data), site_of(served_from or url)
    if kind not in (HTML, TEXT, MARKDOWN, *office.READERS):
        return Reject(url, STAGE, f"unsupported content type ({kind[:80]})")
    if len(data) > options.max_document_bytes:
        return too_large(url, options)
    if kind in office.READERS:
        try:
            return office.READERS[kind](url, site, data, options)
        except office.Unreadable as error:
            return Reject(url, STAGE, *error.args)
    content = decode_markup(data, content_type)
    sample = content[:_SAMPLE_CHARACTERS]
    if len(_NOT_TEXT.findall(sample)) > max(2, _MAX_SHARE_NOT_TEXT * len(sample)):
        return Reject(url, STAGE, UNDECODABLE, "the bytes are not text; save it as UTF-8")
    if kind == MARKDOWN:
        from markdown_it import MarkdownIt

        content = MarkdownIt().enable("table").render(content)
    return Page(url, site=site, text=content) if kind == TEXT else Page(url, site=site, html=content)
