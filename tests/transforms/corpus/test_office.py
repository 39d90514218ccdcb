"""PDF, DOCX and email, each written by a library other than the one that reads it where there is one."""

import io
import sys
from bisect import bisect_right
from email.message import EmailMessage

import docx
import pptx
import pytest
from fpdf import FPDF
from PIL import Image

PARAGRAPH = (
    "The line serves cities such as New York, St. Louis, Salt Lake City and San Francisco. Most travellers "
    "change at Kansas City, where the Union Station was restored in 1999, and go on to Los Angeles by night."
)
SCAN = object()


def pdf(*pages, password=None):
    writer = FPDF()
    writer.set_title("Routes")
    writer.set_font("Times", size=12)
    if password:
        writer.set_encryption(password, password)
    for text in pages:
        writer.add_page()
        if text is SCAN:
            writer.image(Image.new("L", (50, 50), 128), w=150)
        else:
            writer.multi_cell(120, 6, text)
    return bytes(writer.output())


def saved(document):
    document.save(stream := io.BytesIO())
    return stream.getvalue()


def page_of(document, word):
    return bisect_right(document.page_starts, document.text.index(word))


def test_a_pdf_reads_as_running_text_with_page_numbers(read):
    (document,) = read("a.pdf", pdf(PARAGRAPH, "", "Towns such as Bath.")).documents
    assert (document.title, document.text) == ("Routes", f"{PARAGRAPH}\nTowns such as Bath.")
    assert (page_of(document, "night"), page_of(document, "Towns")) == (1, 3)


def test_running_heads_and_page_numbers_do_not_cut_a_sentence(read):
    bodies = ["We stop at many cities, such as", "Oslo and Rome.", "That is all."]
    pages = [f"Annual Report 2024\n{body}\nPage {number} of 3" for number, body in enumerate(bodies, 1)]
    (document,) = read("a.pdf", pdf(*pages)).documents
    assert "cities, such as Oslo and Rome." in document.text
    assert page_of(document, "Oslo") == 2


def test_scans_are_rejected_by_name(read):
    (reject,) = read("scan.pdf", pdf(SCAN, SCAN)).rejects
    assert (reject.source[-8:], reject.reason) == ("scan.pdf", "scanned PDF") and "OCR" in reject.detail
    got = read("mixed.pdf", pdf(PARAGRAPH, SCAN))
    assert (got.texts, got.reasons) == ([PARAGRAPH], ["scanned pages in a PDF"])
    assert "page 2" in got.rejects[0].detail


def test_locked_and_cut_off_files(read):
    assert read("a.pdf", pdf(PARAGRAPH, password="secret")).reasons == ["encrypted document"]
    assert read("a.docx", b"\xd0\xcf\x11\xe0" + bytes(100)).reasons == ["encrypted document"]
    assert read("a.pdf", pdf(PARAGRAPH), keep=0.3).reasons == ["unreadable file"]
    assert read("a.docx", saved(docx.Document()), keep=0.5).reasons == ["unreadable file"]


def test_without_the_extra_the_reject_says_what_to_install(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    assert "[office]" in read("a.pdf", pdf(PARAGRAPH)).rejects[0].detail


def test_docx_keeps_italics_lists_tables_and_pages(read):
    written = docx.Document()
    paragraph = written.add_paragraph("Films <b> like ")
    paragraph.add_run("Ja").italic = True
    paragraph.add_run("ws", style="Emphasis")
    for name in ("Oslo", "Rome", "Bern"):
        written.add_paragraph(name, style="List Bullet")
    written.add_page_break()
    for cell, name in zip(written.add_table(3, 1).column_cells(0), ("Peru", "Chad", "Mali"), strict=True):
        cell.text = name
    got = read("a.docx", saved(written))
    assert got.texts == ["Films <b> like [Jaws]\nOslo\nRome\nBern\nPeru\nChad\nMali"]
    (document,) = got.documents
    assert document.lists == (("Oslo", "Rome", "Bern"), ("Peru", "Chad", "Mali"))
    assert (page_of(document, "Bern"), page_of(document, "Peru")) == (1, 2)


def test_a_docx_that_unpacks_to_too_much(read):
    written = docx.Document()
    written.add_paragraph("a" * 2_000_000)
    assert read("a.docx", saved(written), max_document_bytes=100_000).reasons == ["document too large"]


def message(text, **options):
    written = EmailMessage()
    written["Subject"] = "Zürich"
    written.set_content(text, **options)
    return written


@pytest.mark.parametrize("encoding", ["base64", "quoted-printable", "8bit"])
def test_a_message_in_its_own_charset(read, encoding):
    got = read("a.eml", bytes(message("Łódź", charset="iso-8859-2", cte=encoding)))
    assert (got.texts, got.pages[0].title) == (["Łódź"], "Zürich")


def test_a_message_whose_boundary_is_missing(read):
    assert read("a.eml", "Content-Type: multipart/mixed; boundary=B\n\nText").reasons == [
        "unreadable message"
    ]


def test_quoted_lines_read_as_the_original_did(read):
    got = read("a.eml", bytes(message("Yes.\n> We fly to cities such as Oslo and\n> Rome every day.\n")))
    assert got.texts == ["Yes.\nWe fly to cities such as Oslo and Rome every day."]


def test_one_alternative_is_read_and_attachments_are_documents(read):
    written = message("Plain")
    written.add_alternative("<p>Rich", subtype="html")
    written.add_attachment(pdf(PARAGRAPH), "application", "octet-stream", filename="a.pdf")
    written.add_attachment(b"GIF89a", "image", "gif")
    written.add_attachment(message("Forwarded"))
    got = read("a.eml", bytes(written))
    assert (got.texts, got.reasons) == (
        ["Rich", PARAGRAPH, "Forwarded"],
        ["unsupported content type (image/gif)"],
    )
    assert got.pages[1].url.endswith("a.eml#attachment=1")


@pytest.mark.parametrize("workers", [1, 2])
def test_a_mailbox(read, workers):
    bodies = [">From here on.", "x" * 5000, "From Oslo, with love."]
    box = "".join(f"From a@b.test Mon Jan  1 10:00:00 2024\nSubject: S\n\n{body}\n\n" for body in bodies)
    got = read("a.mbox.gz", box, max_document_bytes=1000, workers=workers)
    assert (got.texts, got.reasons) == (["From here on.", "From Oslo, with love."], ["document too large"])
    assert got.pages[1].url.endswith("#message=3")


def test_a_deck_has_a_page_for_each_slide_with_its_lists_tables_and_notes(read):
    deck = pptx.Presentation()
    first, second = (deck.slides.add_slide(deck.slide_layouts[layout]) for layout in (1, 6))
    first.shapes.title.text, first.placeholders[1].text = "Our offices", "Oslo\nRome\nBern"
    first.notes_slide.notes_text_frame.text = "Say why\vwe <grew>."
    words = second.shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text_frame.paragraphs[0]
    words.add_run().text = "Films like "
    title = words.add_run()
    title.text, title.font.italic = "Jaws", True
    second.shapes.add_table(1, 1, 0, 0, 9, 9).table.cell(0, 0).text = "Tartu"
    deck.save(stream := io.BytesIO())
    got = read("a.pptx", stream.getvalue())
    assert got.texts == ["Our offices\nOslo\nRome\nBern\nSay why\nwe <grew>.\nFilms like [Jaws]\nTartu"]
    (document,) = got.documents
    assert (document.title, document.lists[0]) == ("Our offices", ("Oslo", "Rome", "Bern"))
    assert document.text[document.page_starts[1] :].startswith("Films")


def test_rtf_in_its_own_code_page(read):
    rtf = r"{\rtf1\ansi\ansicpg1251{\fonttbl{\f0 Arial;}}"
    rtf += r"They saw {\b \'cc\'e8\'f0}.\par Z\u252?rich \u-10179?\u-8704?}"
    assert read("a.rtf", rtf).texts == ["They saw Мир.\nZürich 😀"]


@pytest.mark.parametrize("name", ["a.pptx", "a.rtf"])
def test_a_deck_or_rtf_file_that_is_none(read, name):
    assert read(name, "The download failed.").reasons == ["unreadable file"]
