"""A slide that python-pptx has opened, as HTML."""

from collections.abc import Iterable, Iterator
from html import escape
from typing import Any

_BULLETED = ("BODY", "OBJECT")
_MARGINS = ("DATE", "FOOTER", "SLIDE_NUMBER")


def slide_html(slide: Any) -> str:
    notes = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
    return "".join(_shapes(slide.shapes)) + ("" if notes is None else _paragraphs(notes))


def _shapes(shapes: Iterable[Any]) -> Iterator[str]:
    for shape in shapes:
        role = shape.placeholder_format.type.name if shape.is_placeholder else ""
        if hasattr(shape, "shapes"):
            yield from _shapes(shape.shapes)
        elif getattr(shape, "has_table", False):
            rows = (
                "".join(f"<td>{_paragraphs(c.text_frame)}</td>" for c in row.cells)
                for row in shape.table.rows
            )
            yield "<table>" + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>"
        elif shape.has_text_frame and role in _BULLETED:
            yield f"<ul>{_paragraphs(shape.text_frame, 'li')}</ul>"
        elif shape.has_text_frame and role not in _MARGINS:
            yield _paragraphs(shape.text_frame)


def _paragraphs(frame: Any, tag: str = "p") -> str:
    return "".join(f"<{tag}>{_inline(paragraph)}</{tag}>" for paragraph in frame.paragraphs)


def _inline(paragraph: Any) -> str:
    pieces = []
    for part in paragraph._p.content_children:  # The public `runs` leaves out line breaks and fields.
        text = escape(part.text).replace("\v", "<br>")
        pieces.append(f"<i>{text}</i>" if part.xpath("a:rPr[@i='1' or @i='true']") else text)
    return "".join(pieces)
