"""PDF, DOCX and PPTX files, through the libraries of the `office` extra, and RTF."""

import importlib
import io
import re
import threading
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from html import escape
from types import ModuleType
from typing import TYPE_CHECKING

from schemas.cells import OLD_OFFICE_FILE
from schemas.corpus import Page, ReadOptions
from schemas.user_files import decode_text
from transforms.corpus.slides import slide_html

if TYPE_CHECKING:
    from docx.document import Document
    from docx.oxml.xmlchemy import BaseOxmlElement

PDF, RTF = "application/pdf", "application/rtf"
DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
PPTX = "application/vnd.openxmlformats-officedocument.presentationml.presentation"

INSTALL = "install knowitall's office extra, as with: pip install '.[office]'"
USE_OCR = "add a text layer with an OCR tool, such as OCRmyPDF"

# Markup can be this many times longer than the text in it.
_MARKUP_OVERHEAD = 16
_MIN_CHARACTERS_A_PAGE = 20
_MIN_RUNNING_HEADS = 3
_PAGE_NUMBER = re.compile(r"(page )?[-– ]*\d{1,4}[-– ]*((of|/) ?\d+)?", re.IGNORECASE)
_DIGITS = re.compile(r"\d+")
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_ELEMENTS = {"p": "p", "tbl": "table", "tr": "tr", "tc": "td"}
_CHARACTERS = {"tab": " ", "cr": "<br>", "br": "<br>", "noBreakHyphen": "-"}
# Properties, text that was deleted or moved away, and the second copy of each text box.
_UNSHOWN = ("pPr", "rPr", "del", "moveFrom", "Fallback")

# PDFium may be used by one thread at a time.
_pdfium_lock = threading.Lock()


class Unreadable(Exception):
    """Its arguments are a Reject's reason and detail."""


def _library(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise Unreadable("needs the office extra", INSTALL) from error


def _too_large(options: ReadOptions) -> Unreadable:
    limit = options.max_document_bytes / 2**20
    return Unreadable("document too large", f"its text is over {limit:g} MB; see --max-document-mb")


def read_pdf(url: str, site: str, data: bytes, options: ReadOptions) -> Page:
    pdfium = _library("pypdfium2")
    texts, scans, room = [], [], options.max_document_bytes
    try:
        with _pdfium_lock, closing(pdfium.PdfDocument(data)) as document:
            title = document.get_metadata_value("Title")
            for number, page in enumerate(document, 1):
                with closing(page), closing(page.get_textpage()) as characters:
                    # PDFium puts one of these for a hyphen and the line break after it.
                    text = characters.get_text_bounded().replace("\x02", "-\n").replace("\ufffe", "-\n")
                    pictures = page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])
                    if len(text.strip()) < _MIN_CHARACTERS_A_PAGE and any(True for _ in pictures):
                        scans.append(number)
                texts.append(text)
                if (room := room - len(text)) < 0:
                    raise _too_large(options)
    except (pdfium.PdfiumError, UnicodeError) as error:
        if "password" in str(error).lower():
            raise Unreadable("encrypted document", "save a copy without the password") from error
        raise Unreadable("unreadable file", f"not a whole PDF file: {error}") from error
    if scans and all(len(text.strip()) < _MIN_CHARACTERS_A_PAGE for text in texts):
        raise Unreadable("scanned PDF", f"its pages are pictures; {USE_OCR}")
    return Page(
        url, title, site, "\f".join(_without_margins(texts)), paginated=True, scanned_pages=tuple(scans)
    )


def _without_margins(texts: list[str]) -> Iterator[str]:
    """Page numbers and running heads would cut the sentences that go on overleaf."""
    pages = [[line.strip() for line in text.strip().splitlines()] for text in texts]
    edges = Counter(edge for lines in pages for edge in {_DIGITS.sub("0", e) for e in lines[:1] + lines[-1:]})
    often, seen = max(_MIN_RUNNING_HEADS, len(pages) // 3), set()
    for lines in pages:
        for end in (0, -1):
            if len(lines) > 1:
                shape = _DIGITS.sub("0", lines[end])
                repeated = edges[shape] >= often and shape in seen
                seen.add(shape)
                if repeated or _PAGE_NUMBER.fullmatch(lines[end]):
                    del lines[end]
        yield "\n".join(lines)


def read_docx(url: str, site: str, data: bytes, options: ReadOptions) -> Page:
    """As HTML, which keeps italics, lists and tables."""
    docx = _library("docx")
    with _office_file(data, "docx", options):
        document = docx.Document(io.BytesIO(data))
        body, title = document.element.body, document.core_properties.title
        writer = _WordToHtml(document)
        writer.write(body)
    html = "".join(writer.pieces)
    return Page(url, title, site, html=html, paginated="\f" in html)


def read_pptx(url: str, site: str, data: bytes, options: ReadOptions) -> Page:
    """As HTML, with each slide and its notes as a page."""
    pptx = _library("pptx")
    with _office_file(data, "pptx", options):
        deck = pptx.Presentation(io.BytesIO(data))
        slides = list(deck.slides)
        heading = slides[0].shapes.title if slides else None
        title = heading.text if heading is not None else ""
        return Page(url, title, site, html="\f".join(map(slide_html, slides)), paginated=True)


def read_rtf(url: str, site: str, data: bytes, options: ReadOptions) -> Page:
    from striprtf.striprtf import rtf_to_text

    if not data.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{\\rtf"):
        raise Unreadable("unreadable file", "not an RTF file")
    try:
        text: str = rtf_to_text(decode_text(data), errors="replace")  # type: ignore[no-untyped-call]
    except (ValueError, LookupError, TypeError, OverflowError) as error:
        raise Unreadable("unreadable file", f"not a whole RTF file: {error!r}"[:200]) from error
    # RTF writes an emoji as two halves. Each line is a paragraph, which must not be unwrapped.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return Page(url, "", site, text.replace("\n", "\n\n"))


READERS = {PDF: read_pdf, DOCX: read_docx, PPTX: read_pptx, RTF: read_rtf, "text/rtf": read_rtf}


@contextmanager
def _office_file(data: bytes, ending: str, options: ReadOptions) -> Iterator[None]:
    if data.startswith(OLD_OFFICE_FILE):
        detail = f"or an old .{ending[:-1]} file; save it as .{ending} without a password"
        raise Unreadable("encrypted document", detail)
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size > _MARKUP_OVERHEAD * options.max_document_bytes:
            raise _too_large(options)
        yield
    except Unreadable:
        raise
    except Exception as error:  # The libraries let through whatever their zip and XML readers raise.
        raise Unreadable("unreadable file", f"not a whole {ending.upper()} file: {error}"[:200]) from error


class _WordToHtml:
    """A form feed stands where the author broke a page, and where Word did when it last laid them out."""

    def __init__(self, document: "Document") -> None:
        self.pieces: list[str] = []
        self._open: list[str] = []
        self._turned = False
        self._row_turned = False
        styles = document.styles.element
        self._italic_styles = set(styles.xpath("w:style[w:rPr/w:i]/@w:styleId"))
        self._list_styles = set(styles.xpath("w:style[w:pPr/w:numPr]/@w:styleId"))

    def write(self, parent: "BaseOxmlElement") -> None:
        in_list = False
        for element in parent.iterchildren("{*}*"):
            name = element.tag.rpartition("}")[2]
            tag = self._tag(name, element)
            if in_list != (tag == "li"):
                self._close() if in_list else self._start("ul")
                in_list = not in_list
            if name == "t":
                self.pieces.append(escape(element.text or ""))
                self._turned = False
            elif name == "lastRenderedPageBreak" or (name == "br" and element.get(_WORD + "type") == "page"):
                self._turn_page(asked=name == "br")
            elif name in _CHARACTERS:
                self.pieces.append(_CHARACTERS[name])
            elif tag:
                self._start(tag)
                self.write(element)
                self._close()
            elif name not in _UNSHOWN:
                self.write(element)
        if in_list:
            self._close()

    def _tag(self, name: str, element: "BaseOxmlElement") -> str | None:
        if element.tag == _WORD + "r":
            own = element.rPr.i if element.rPr is not None else None
            return "i" if (element.style in self._italic_styles if own is None else own.val) else None
        if element.tag == _WORD + "p":
            numbered = element.pPr is not None and element.pPr.numPr is not None
            return "li" if numbered or element.style in self._list_styles else "p"
        return _ELEMENTS.get(name) if element.tag.startswith(_WORD) else None

    def _start(self, tag: str) -> None:
        self.pieces.append(f"<{tag}>")
        self._open.append(tag)
        self._row_turned = self._row_turned and tag != "tr"

    def _close(self) -> None:
        self.pieces.append(f"</{self._open.pop()}>")

    def _turn_page(self, asked: bool) -> None:
        # Word notes its own break right after the author's, and again in each cell of a table's row.
        if asked or not (self._turned or (self._row_turned and "tr" in self._open)):
            closing_tags = "".join(f"</{tag}>" for tag in reversed(self._open))
            self.pieces.append(closing_tags + "\f" + "".join(f"<{tag}>" for tag in self._open))
        self._turned = self._row_turned = True
