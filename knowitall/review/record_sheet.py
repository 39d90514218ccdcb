"""The review sheet of an extract run: a row for each record, whose values are corrected in place."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from dateutil import parser as dates

from knowitall.results.folder import Folder
from knowitall.results.run import DOCUMENTS
from knowitall.results.spreadsheets import GUARD, MAX_CELL_CHARACTERS, Sheet, save_sheet
from knowitall.results.text import note
from knowitall.review.drafts import ADDRESSES, Draft
from knowitall.review.sheet import CHOICES, ID_PREFIX, FilledRow, heading_key, judging_cells
from knowitall.review.values import RunPages, Span, find_text, plain
from schemas.codec import Row
from schemas.errors import InputError
from schemas.verdicts import RecordValue, RecordVerdict

Classes = Mapping[str, Mapping[str, Row]]

_LEADING, _TRAILING = ("class", "verdict"), ("probability", "standalone", "corrected", "context", "url", "id")
_FROM_REPORT = ("record", "corrections", "sample")
_MARGIN, _CONTEXT = 60, 400
# What a spreadsheet makes of text that it takes for a number, a date or a formula, or cannot encode.
_SPREADSHEETS_OWN = re.compile(
    r"[\d.,]+E[+-]\d+|\d\d?[-.]\s?[^\W\d]{3}([-.]\d+)?|[^\W\d]{3}-\d\d|\d\d?([-/.])\d\d?\2\d{2,4}|#[A-Z/0]+[!?]"
    r"|.*(\ufffd|\?\w).*"
)


class _MangledError(InputError):
    pass


def attribute_headings(classes: Classes) -> dict[str, str]:
    """By attribute. One that is named like a column of the sheet's own gets an underscore."""
    taken, headings = {*_LEADING, *_TRAILING, *_FROM_REPORT}, {}
    for name in dict.fromkeys(name for attributes in classes.values() for name in attributes):
        heading = name
        while heading_key(heading) in taken:
            heading += "_"
        taken.add(heading_key(heading))
        headings[name] = heading
    return headings


def write_records(path: Path, folder: Folder, classes: Classes, rows: Sequence[tuple[Row, Draft]]) -> None:
    used = {name for record, _ in rows for name in classes[record["class"]]}
    headings = {name: heading for name, heading in attribute_headings(classes).items() if name in used}
    contexts = dict(_contexts(folder, [draft.verdict for _, draft in rows]))
    cells = (
        {
            **{name: record[name] for name in ("class", "standalone", "url")},
            **{headings[name]: draft.written(name) for name in draft.attributes},
            **judging_cells(record),
            "corrected": "" if draft.verdict.accepted else "before",
            "context": contexts.get(record["record_id"]),
            "id": ID_PREFIX + record["record_id"],
        }
        for record, draft in rows
    )
    save_sheet(path, Sheet("Records", (*_LEADING, *headings.values(), *_TRAILING), cells, CHOICES))


def _contexts(folder: Folder, records: Sequence[RecordVerdict]) -> Iterator[tuple[str, str]]:
    by_url = defaultdict(list)
    for record in records:
        by_url[record.url].append(record)
    for batch in folder.batches(DOCUMENTS, ["url", "text"]):
        for url, text in zip(batch["url"].to_pylist(), batch["text"], strict=True):
            page = text.as_py() if url in by_url else ""
            for record in by_url.get(url, ()):
                if places := [at for own in record.right for at in (own.start, own.end) if at is not None]:
                    start = max(0, min(places) - _MARGIN)
                    yield record.record_id, plain(page[start : min(max(places) + _MARGIN, start + _CONTEXT)])


def as_written(row: FilledRow, draft: Draft) -> Draft:
    """The record as the row showed it, which may have been before it was corrected elsewhere."""
    if draft.verdict.found and ("corrections" in row.cells or row.cells.get("corrected") == ""):
        return replace(draft, verdict=replace(draft.verdict, right=draft.verdict.found))
    return draft


def edited_cells(row: FilledRow, draft: Draft, headings: Mapping[str, str]) -> dict[str, str]:
    """By attribute, the cells that differ from what was written."""
    edited = {}
    for name, heading in headings.items():
        if (cell := row.cells.get(heading_key(heading))) is None:
            continue
        if name not in draft.attributes:
            if cell:
                raise InputError(f"a {draft.verdict.class_} has no {name}. Empty that cell.")
            continue
        cell, written = GUARD.sub("", plain(cell)), GUARD.sub("", draft.written(name))
        is_cut = len(written) > MAX_CELL_CHARACTERS // 2 and written.startswith(cell.removesuffix("…") or "…")
        if cell != written and not is_cut:
            edited[name] = cell
    return edited


def corrected(row: FilledRow, draft: Draft, edited: Mapping[str, str], pages: RunPages) -> Draft:
    """With the row's edits, or with the values that were chosen in the report."""
    if row.cells.get("corrections"):
        chosen = _chosen_in_report(row.cells["corrections"], draft)
        for name in draft.attributes:
            draft = draft.with_texts(pages, name, chosen[name])
        return draft
    for name, cell in edited.items():
        try:
            texts = [_as_meant(draft, name, piece, pages) for piece in draft.pieces(name, cell)]
        except _MangledError as error:
            if row.is_decided:
                raise
            note(f"Line {row.line} has no verdict, and its {name} is left as it was: {error}")
            continue
        draft = draft.with_texts(pages, name, [(text, None) for text in texts])
    return draft


def _chosen_in_report(cell: str, draft: Draft) -> dict[str, list[tuple[str, Span | None]]]:
    chosen: dict[str, list[tuple[str, Span | None]]] = {name: [] for name in draft.attributes}
    try:
        for name, text, start, end in json.loads(cell):
            span = None if start is None else (int(start), int(end))
            chosen[name] += [(text.strip(), span)] if text.strip() else []
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise InputError("its corrections are not as the report wrote them. Save the file again.") from error
    return chosen


def _as_meant(draft: Draft, name: str, text: str, pages: RunPages) -> str:
    """The text that a cell had, if all that happened to it is that a spreadsheet wrote it another way."""
    record, kind = draft.verdict, draft.attributes[name]["type"]
    if text in draft.texts(name):
        return text
    read = partial(pages.read, record.url, record.class_, name)
    is_on_page = find_text(pages.page(record.url).text, text, ()) is not None
    for value in draft.values(name):
        if (
            _is_respelt(plain(value.text), text, kind)
            or (kind != "text" and _means_the_same(read(text), value, read(value.text)))
            or (kind == "date" and not is_on_page and _may_be_day(text, value))
        ):
            return value.text
    if _SPREADSHEETS_OWN.fullmatch(text) and not is_on_page and kind not in ADDRESSES:
        raise _MangledError(
            f"'{text}' is not on the page, and looks like a spreadsheet's rewriting. "
            "Copy the value from the page with ' before it, or review in an .xlsx file."
        )
    return text


def _is_respelt(was: str, text: str, kind: str) -> bool:
    """Letters that an encoding lacks, a truth value's case, and the digits of what is no amount."""
    lossy = was.encode("ascii", "replace").decode()
    if len(text) == len(was) and all(new in pair for new, *pair in zip(text, was, lossy, strict=True)):
        return True
    if {was.lower(), text.lower()} in ({"true"}, {"false"}):
        return True
    return kind in ("text", "phone") and _digits(was) is not None and _digits(was) == _digits(text)


def _means_the_same(cell: RecordValue, stored: RecordValue, printed: RecordValue) -> bool:
    """Markup may have told the run which dollar a printed "$" is."""
    return (
        cell.value is not None
        and cell.value == stored.value
        and cell.unit in (None, stored.unit, printed.unit)
    )


def _may_be_day(text: str, value: RecordValue) -> bool:
    """A spreadsheet writes a date in its own country's order, and gives one that has no year a year."""
    try:
        days = [dates.parse(text, dayfirst=first) for first in {False, not text[:4].isdigit()}]
    except (ValueError, OverflowError):
        return False
    return any(value.value in (f"{day:%Y-%m-%d}", f"--{day:%m-%d}") for day in days)


def _digits(text: str) -> str | None:
    """A number without the plus, the commas and the zeros that a spreadsheet drops."""
    found = re.fullmatch(r"\+?0*(\d+?)(?:[.,](\d*?)0*)?", re.sub(r"(?<=\d),(?=\d{3}\b)", "", text))
    return f"{found[1]}.{found[2] or ''}" if found else None


def decision(row: FilledRow, before: Draft, after: Draft) -> RecordVerdict | None:
    """An edit says what is right, whether the verdict beside it is yes, no or nothing. None withdraws."""
    accepted = row.accepted if row.is_decided else True
    if accepted is None:
        return None
    return after.verdict if accepted or after != before else replace(after.verdict, right=())
