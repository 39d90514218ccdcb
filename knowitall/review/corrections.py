"""A run's verdicts on records: which row each is about, and what they say of it and of its page."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import pyarrow as pa
import pyarrow.compute as pc

from knowitall.results.folder import Folder
from knowitall.results.reviews import read_reviews
from knowitall.results.run import DOCUMENTS, RECORDS
from knowitall.selection import ACCEPTED, REJECTED
from schemas.codec import Row, from_row, to_row
from schemas.records import Record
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
    judged = record_verdicts(folder)
    pages = {url: ReviewedPage(url) for url in sorted({verdict.url for verdict in judged.values()})}
    if not pages:
        return []
    records = folder.rows_with(RECORDS, "url", list(pages))
    documents = folder.rows_with(DOCUMENTS, "url", list(pages), ["url", "text"]).to_pylist()
    texts = {document["url"]: document["text"] for document in documents}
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


def record_verdicts(folder: Folder) -> dict[str, RecordVerdict]:
    """Each verdict under the id that its record has now, or else under its own.

    An edit to a page moves its values and so changes their records' ids. A verdict then goes to the page's
    one record with the same values.
    """
    verdicts = read_reviews(folder).records
    if not verdicts:
        return {}
    urls = list({verdict.url for verdict in verdicts})
    rows = folder.rows_with(RECORDS, "url", urls, ["record_id", "url", "class", "attributes"]).to_pylist()
    present, judged = {row["record_id"] for row in rows}, {verdict.record_id for verdict in verdicts}
    heirs = defaultdict(list)
    for row in rows:
        if row["record_id"] not in judged:
            heirs[_likeness(row["url"], row["class"], values_of(row))].append(row)
    result = {}
    for verdict in verdicts:
        alike = heirs.get(_likeness(verdict.url, verdict.class_, verdict.found or verdict.right), [])
        if verdict.record_id not in present and len(alike) == 1:
            found = values_of(alike[0])
            right = found if verdict.accepted or not verdict.found else verdict.right
            verdict = replace(verdict, record_id=alike[0]["record_id"], found=found, right=right)
        result[verdict.record_id] = verdict
    return result


def with_verdicts(records: pa.Table, judged: Mapping[str, RecordVerdict]) -> pa.Table:
    """Rows of records.parquet, with their corrections and a `verdict`. A corrected record is accepted."""
    positions = pc.index_in(records["record_id"], pa.array(list(judged), pa.string()))
    words = [ACCEPTED if verdict.right else REJECTED for verdict in judged.values()]
    records = records.append_column("verdict", pa.array(words, pa.string()).take(positions))
    corrected = [key for key, verdict in judged.items() if verdict.right and not verdict.accepted]
    changed = pc.is_in(records["record_id"], pa.array(corrected, pa.string()))
    if not pc.any(changed).as_py():
        return records
    rows = [_corrected(row, judged[row["record_id"]]) for row in records.filter(changed).to_pylist()]
    unchanged = pc.invert(changed)
    joined = pa.concat_tables([records.filter(unchanged), pa.Table.from_pylist(rows, records.schema)])
    return joined.take(pc.sort_indices(pa.concat_arrays(list(map(pc.indices_nonzero, (unchanged, changed))))))


def missed_records(judged: Mapping[str, RecordVerdict], schema: pa.Schema) -> pa.Table:
    """The records that a person added, as rows of records.parquet for `with_verdicts` to fill."""
    rows = [
        to_row(Record(verdict.record_id, verdict.url, verdict.class_, 1.0, ()))
        for verdict in judged.values()
        if not verdict.found
    ]
    return pa.Table.from_pylist(rows, schema)


def _corrected(record: Row, verdict: RecordVerdict) -> Row:
    found = {from_row(RecordValue, attribute): attribute for attribute in record.get("attributes", ())}
    attributes = [
        found.get(value) or {**to_row(value), "probability": 1.0, "evidence": []}
        for value in verdict.right
        if value.value is not None
    ]
    is_lone = record.get("standalone") and len({value.name for value in verdict.right}) == 1
    return record | {"attributes": attributes, "standalone": is_lone}


def _likeness(url: str, class_name: str, values: Iterable[RecordValue]) -> tuple[object, ...]:
    return url, class_name, frozenset((value.name, value.value, value.unit) for value in values)


def _placed(values: Iterable[RecordValue], text: str) -> tuple[RecordValue, ...]:
    return tuple(
        value
        if value.start is None or text[value.start : value.end].split() == value.text.split()
        else replace(value, start=None, end=None)
        for value in values
    )
