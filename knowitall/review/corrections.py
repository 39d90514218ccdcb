"""A run's verdicts on records: which row each is about, and what they say of each page."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import pyarrow as pa
import pyarrow.compute as pc

from knowitall.results.folder import Folder
from knowitall.results.reviews import read_reviews
from knowitall.results.run import DOCUMENTS, RECORDS
from schemas.codec import Row, from_row
from schemas.verdicts import RecordValue, RecordVerdict


@dataclass(frozen=True)
class ReviewedPage:
    url: str
    verdicts: list[RecordVerdict] = field(default_factory=list)
    """Their offsets hold in the page's text as the run has it now, or are null."""
    unjudged: list[Row] = field(default_factory=list)
    """The page's other rows of records.parquet. Nobody has said whether they are right."""


def read_corrections(folder: Folder) -> list[ReviewedPage]:
    """Each page of an extract run that has a verdict, by URL."""
    verdicts = read_reviews(folder).records
    pages = {url: ReviewedPage(url) for url in sorted({verdict.url for verdict in verdicts})}
    if not pages:
        return []
    records = folder.rows_with(RECORDS, "url", list(pages))
    documents = folder.rows_with(DOCUMENTS, "url", list(pages), ["url", "text"]).to_pylist()
    texts = {document["url"]: document["text"] for document in documents}
    judged = by_record(verdicts, records)
    for verdict in judged.values():
        text = texts.get(verdict.url, "")
        pages[verdict.url].verdicts.append(
            replace(verdict, found=_placed(verdict.found, text), right=_placed(verdict.right, text))
        )
    for record in records.to_pylist():
        if record["record_id"] not in judged:
            pages[record["url"]].unjudged.append(record)
    return list(pages.values())


def values_of(record: Row) -> tuple[RecordValue, ...]:
    return tuple(from_row(RecordValue, attribute) for attribute in record["attributes"])


def by_record(verdicts: Sequence[RecordVerdict], records: pa.Table) -> dict[str, RecordVerdict]:
    """Each verdict under the id that its record has now, or else under its own.

    An edit to a page moves its values and so changes their records' ids. A verdict then goes to the page's
    one record with the same values.
    """
    urls = pa.array(sorted({verdict.url for verdict in verdicts}), pa.string())
    rows = records.filter(pc.is_in(records["url"], urls)).to_pylist()
    present, judged = {row["record_id"] for row in rows}, {verdict.record_id for verdict in verdicts}
    heirs = defaultdict(list)
    for row in rows:
        if row["record_id"] not in judged:
            heirs[_likeness(row["url"], row["class"], values_of(row))].append(row["record_id"])
    result = {}
    for verdict in verdicts:
        alike = heirs.get(_likeness(verdict.url, verdict.class_, verdict.found or verdict.right), ())
        has_moved = verdict.record_id not in present and len(alike) == 1
        result[alike[0] if has_moved else verdict.record_id] = verdict
    return result


def _likeness(url: str, class_name: str, values: Iterable[RecordValue]) -> tuple[object, ...]:
    return url, class_name, frozenset((value.name, value.value, value.unit) for value in values)


def _placed(values: Iterable[RecordValue], text: str) -> tuple[RecordValue, ...]:
    return tuple(
        value
        if value.start is None or text[value.start : value.end].split() == value.text.split()
        else replace(value, start=None, end=None)
        for value in values
    )
