"""Labelled pages: the records that a person says each page has."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from schemas.errors import InputError
from schemas.sheets import read_plain_or_gzip, read_sheet

LabelledRecord = dict[str, tuple[str, ...]]
"""Each attribute's accepted spellings."""

_SHAPE = '{"url": "...", "records": [{"price": ["9.99"]}]}'


@dataclass(frozen=True, slots=True)
class LabelledPage:
    url: str
    line: int
    records: list[LabelledRecord] = field(default_factory=list)
    extra: dict[str, object] = field(default_factory=dict)
    """The other keys of its JSON object."""


def read_labels(path: Path) -> list[LabelledPage]:
    """JSON Lines with a page a line, or a sheet with a record a row. Rows with one URL are joined."""
    text = read_plain_or_gzip(path)
    is_json = ".jsonl" in path.suffixes or not text.strip() or text.lstrip().startswith(("{", "["))
    pages: dict[str, LabelledPage] = {}
    for page in _from_json_lines(path, text) if is_json else _from_sheet(path):
        if (first := pages.setdefault(page.url, page)) is not page:
            first.records.extend(page.records)
    if not pages:
        raise InputError(f"{path}: there is no labelled page in it. Write a line for each: {_SHAPE}")
    return list(pages.values())


def _from_json_lines(path: Path, text: str) -> Iterator[LabelledPage]:
    for line, written in enumerate(text.split("\n"), 1):
        if not written.strip():
            continue
        try:
            # Numbers stay as they were written, so that 9.90 is not 9.9.
            row, exact = json.loads(written), json.loads(written, parse_float=str, parse_int=str)
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"{path}:{line}: this line is not JSON ({getattr(error, 'msg', 'nested too deeply')}). "
                f"Write each page on one line: {_SHAPE}"
            ) from error
        fields = {key.casefold(): value for key, value in exact.items()} if isinstance(exact, dict) else {}
        url, records = fields.get("url"), fields.get("records")
        if not (isinstance(url, str) and url.strip() and isinstance(records, list)):
            raise InputError(f"{path}:{line}: expected a url and a list of records, as in {_SHAPE}")
        extra = {key: value for key, value in row.items() if key.casefold() not in ("url", "records")}
        labelled = [_record(record, f"{path}:{line}") for record in records]
        yield LabelledPage(url.strip(), line, list(filter(None, labelled)), extra)


def _record(written: object, place: str) -> LabelledRecord:
    if not isinstance(written, dict):
        raise InputError(f"{place}: each record is an object of attributes, as in {_SHAPE}")
    record = {}
    for name, values in written.items():
        values = [each for each in (values if isinstance(values, list) else [values]) if each is not None]
        if not all(isinstance(value, str) for value in values):
            raise InputError(f"{place}: the value of '{name}' must be a text, a number or a list of them.")
        if spellings := tuple(value.strip() for value in values if value.strip()):
            record[name] = spellings
    return record


def _from_sheet(path: Path) -> Iterator[LabelledPage]:
    rows = read_sheet(path)
    start = next((at for at, row in enumerate(rows) if "url" in map(str.casefold, row.cells)), None)
    if start is None:
        raise InputError(
            f"{path}: no row has the heading 'url'. Give a sheet with that and a column for each attribute, "
            f"or JSON Lines such as {_SHAPE}"
        )
    header = rows[start].cells
    url = [heading.casefold() for heading in header].index("url")
    for row in rows[start + 1 :]:
        if row.cells == header:
            continue
        if not row.cell(url):
            raise InputError(f"{path}:{row.line}: the url is empty. Fill it in, or remove the row.")
        if any(row.cells[len(header) :]):
            raise InputError(
                f"{path}:{row.line}: it has more cells than headings. Quote text that has commas."
            )
        record: LabelledRecord = {
            name: (row.cell(column),)
            for column, name in enumerate(header)
            if name and column != url and row.cell(column)
        }
        yield LabelledPage(row.cell(url), row.line, [record] if record else [])
