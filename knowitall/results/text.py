"""Small pieces of wording and layout for standard output."""

import os
import shutil
import sys
from collections.abc import Collection, Sequence
from urllib.parse import unquote

from rich.cells import cell_len, set_cell_size

from knowitall.terminal import printable
from schemas.codec import Row

ARGUMENT_SEPARATOR = " | "
_STYLES = {"bold": "1", "dim": "2", "green": "32", "red": "31", "mark": "1;33"}
_NARROWEST = 12


def fact_name(arguments: Sequence[str]) -> str:
    return ARGUMENT_SEPARATOR.join(arguments)


def value_with_unit(attribute: Row) -> str:
    return f"{attribute['value']} {attribute['unit'] or ''}".rstrip()


def source_name(url: str) -> str:
    """A local file as a person would type it here. Any other address stays as it is."""
    if not url.startswith("file:///"):
        return url
    return unquote(url.removeprefix("file://")).removeprefix(os.path.join(os.getcwd(), ""))


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def has_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def styled(text: str, style: str) -> str:
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if has_colour() else text


def heading(text: str) -> str:
    return styled(printable(text), "bold")


def marked(text: str, start: int, end: int, margin: int = 400) -> str:
    """The text around a span, with the span in colour or else in brackets."""
    before, after = text[max(0, start - margin) : start], text[end : end + margin]
    span = printable(text[start:end])
    return (
        ("…" if start > margin else "")
        + printable(before)
        + (styled(span, "mark") if has_colour() else f"[{span}]")
        + printable(after)
        + ("…" if len(text) > end + margin else "")
    )


def note(message: str) -> None:
    """A remark beside the results, which must not reach a pipe."""
    sys.stdout.flush()
    print(printable(message), file=sys.stderr)


def print_table(
    header: Sequence[str],
    rows: Sequence[Sequence[str]],
    right: Collection[int] = (),
    indent: int = 0,
    cut: bool = True,
) -> None:
    """Aligned columns, but for empty ones. `right` has the positions of columns of numbers."""
    used = [position for position, cells in enumerate(zip(*rows, strict=True)) if any(cells)]
    lines = [[printable(row[position]) for position in used] for row in ([header, *rows] if header else rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    if cut and sys.stdout.isatty():
        widths = _fit(widths, shutil.get_terminal_size().columns - indent - 2 * (len(widths) - 1))
    for number, line in enumerate(lines):
        cells = (
            _pad(*column)
            for column in zip(line, widths, (position in right for position in used), strict=True)
        )
        text = " " * indent + "  ".join(cells).rstrip()
        print(styled(text, "dim") if header and number == 0 else text)


def _fit(widths: list[int], room: int) -> list[int]:
    cap = min(max(widths, default=0), room)
    while cap > _NARROWEST and sum(min(width, cap) for width in widths) > room:
        cap -= 1
    return [min(width, max(cap, _NARROWEST)) for width in widths]


def _pad(cell: str, width: int, right: bool) -> str:
    if (spare := width - cell_len(cell)) < 0:
        return set_cell_size(cell, width - 1) + "…"
    return " " * spare + cell if right else cell + " " * spare
