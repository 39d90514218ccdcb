"""A report's data on records, and on their pages."""

from collections.abc import Iterator, Mapping

import orjson
import pyarrow as pa
import pyarrow.compute as pc

from knowitall.report.contents import Contents, column, pack, sort_key
from knowitall.results.facts import rows_of
from knowitall.results.folder import Folder
from knowitall.results.records import record_shares
from knowitall.results.run import DOCUMENTS, RECORDS
from knowitall.results.text import counted, value_with_unit
from knowitall.review.corrections import record_verdicts
from knowitall.review.values import attributes_by_class
from knowitall.selection import ACCEPTED, REJECTED
from schemas.codec import Row
from schemas.manifest import Manifest
from schemas.verdicts import RecordVerdict

MAX_PAGE_CHARACTERS = 100_000_000
_LISTED_CHARACTERS = 300


def record_contents(folder: Folder, manifest: Manifest, records: pa.Table) -> Contents:
    """The list has records as a review left them, and the details have them as they were extracted."""
    judged = record_verdicts(folder)
    contents = Contents(verdicts={key: _state(verdict) for key, verdict in judged.items()})
    classes = attributes_by_class(folder, manifest)
    contents.begin_index(records, "class", [_group(name, attributes) for name, attributes in classes.items()])
    extracted = _as_extracted(folder, judged)
    urls = records["url"].to_pylist()
    contents.index |= {
        "id": records["record_id"].to_pylist(),
        "also": urls,
        "count": pc.list_value_length(records["attributes"]).to_pylist(),
    }
    # These are kept as the items of JSON lists, which take far less memory than Python's.
    listed = {name: bytearray() for name in ("name", "keys", "printed", "lone")}
    pages = {url: number for number, url in enumerate(dict.fromkeys(urls))}
    marks = {url: bytearray() for url in pages}

    def details() -> Iterator[Row]:
        for row, record in enumerate(rows_of(records)):
            stored = extracted.get(record["record_id"], record)
            for name, item in (
                _listed(record, classes[record["class"]]) | {"lone": stored["standalone"]}
            ).items():
                listed[name] += orjson.dumps(item) + b","
            for item in (item for item in record["attributes"] if item["start"] is not None):
                marks[record["url"]] += orjson.dumps((item["start"], item["end"], row, item["name"])) + b","
            yield {**stored, "evidence": record_shares(stored), "page": pages[record["url"]]}

    contents.add_details(details())
    contents.index |= {name: _as_list(items) for name, items in listed.items()}
    _add_pages(contents, folder, pages, marks)
    return contents


def _as_list(items: bytearray) -> orjson.Fragment:
    return orjson.Fragment(b"[" + items[:-1] + b"]")


def _group(name: str, attributes: Mapping[str, Row]) -> Row:
    columns = [
        column(attribute, own["type"]) | {"many": own["many"]} for attribute, own in attributes.items()
    ]
    return {"name": name, "columns": columns}


def _state(verdict: RecordVerdict) -> Row:
    values = [(value.name, value.text, value.start, value.end) for value in verdict.right]
    return {
        "verdict": ACCEPTED if values else REJECTED,
        "values": None if verdict.accepted else values or None,
    }


def _as_extracted(folder: Folder, judged: Mapping[str, RecordVerdict]) -> dict[str, Row]:
    corrected = [key for key, verdict in judged.items() if verdict.right and not verdict.accepted]
    rows = rows_of(folder.rows_with(RECORDS, "record_id", corrected)) if corrected else ()
    return {row["record_id"]: row for row in rows}


def _listed(record: Row, attributes: Mapping[str, Row]) -> Row:
    """For each attribute its values and what it sorts by, and the printed forms that a search should find."""
    own = {name: [item for item in record["attributes"] if item["name"] == name] for name in attributes}
    cells = [
        list(dict.fromkeys(value_with_unit(item)[:_LISTED_CHARACTERS] for item in items))
        for items in own.values()
    ]
    keys = [
        sort_key(attributes[name]["type"], items[0]["value"]) if items else None
        for name, items in own.items()
    ]
    printed = [
        item["text"] for item in record["attributes"] if not any(item["text"] in cell for cell in cells)
    ]
    return {"name": cells, "keys": keys, "printed": printed}


def _add_pages(
    contents: Contents, folder: Folder, pages: Mapping[str, int], marks: Mapping[str, bytearray]
) -> None:
    """A mark has a value's start and end, its record's row, and its attribute."""
    room, left_out = MAX_PAGE_CHARACTERS, 0
    for batch in folder.batches(DOCUMENTS, ["url", "title", "text"]):
        for page in (page for page in batch.to_pylist() if page["url"] in pages):
            if len(page["text"]) > room:
                left_out += 1
                continue
            room -= len(page["text"])
            contents.blocks[f"page-{pages[page['url']]}"] = pack(
                {**page, "marks": _as_list(marks[page["url"]])}
            )
    if left_out:
        contents.notes.append(
            f"The text of {counted(left_out, 'page')} is left out, past {MAX_PAGE_CHARACTERS:,} characters. "
            "Choose fewer records with --class, --url or --min-probability."
        )
