"""Choosing records."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from urllib.parse import quote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knowitall.results.counts import RecordCount, reaches
from knowitall.results.facts import all_of, as_reviewed, first_of_each, keep_verdict, placed_rows_of
from knowitall.results.folder import Folder
from knowitall.results.names import any_item, has_text, resolve_names
from knowitall.results.ordering import PLACE, by_place
from knowitall.results.run import RECORDS
from knowitall.review.corrections import missed_records, record_verdicts, with_verdicts
from knowitall.selection import Selection
from schemas.codec import Row
from schemas.errors import InputError
from schemas.manifest import Manifest
from schemas.verdicts import RecordVerdict

_TINY = 1e-15
_KEYS = ("class", "standalone", "probability", "url")


def class_names(folder: Folder, manifest: Manifest, wanted: Sequence[str] = ()) -> list[str]:
    """Those that were asked for, or else all, in the ontology's order."""
    found = (
        name for piece in folder.pieces(RECORDS, ["class"]) for name in piece["class"].unique().to_pylist()
    )
    return resolve_names(wanted, dict.fromkeys([*manifest.settings.get("classes", ()), *found]))


def passing_records(folder: Folder, classes: Sequence[str], selection: Selection) -> Iterator[pa.Table]:
    """In pieces, in the order in which they are stored, and as a review left them."""
    pieces = _reviewed(folder, record_verdicts(folder))
    return keep_verdict(_matching(pieces, classes, selection), selection.verdict, "record")


def _matching(pieces: Iterable[pa.Table], classes: Sequence[str], selection: Selection) -> Iterator[pa.Table]:
    if selection.min_documents:
        raise InputError("--min-documents chooses facts, and this run has records. Leave it out.")
    url_parts = selection.url, quote(selection.url, errors="replace")
    for records in pieces:
        records = records.filter(
            all_of(
                pc.is_in(records["class"], pa.array(classes, pa.string())),
                reaches(records, selection.min_probability),
                pc.less_equal(records["probability"], selection.max_probability),
                pc.or_(*(pc.match_substring(records["url"], text, ignore_case=True) for text in url_parts)),
                pc.invert(pc.and_(records["standalone"], selection.whole)),
            )
        )
        if selection.match:
            attributes = records["attributes"].combine_chunks()
            value, text = (
                has_text(attributes.flatten().field(name), selection.match) for name in ("value", "text")
            )
            records = records.filter(any_item(attributes, pc.or_(value, text)))
        yield records


def _reviewed(folder: Folder, judged: Mapping[str, RecordVerdict]) -> Iterator[pa.Table]:
    for piece in folder.pieces(RECORDS):
        yield with_verdicts(piece, judged)
    yield with_verdicts(missed_records(judged, piece.schema), judged)


def best_records_first(records: pa.Table, classes: Sequence[str]) -> pa.Table:
    return records.take(_order(records, classes))


def _order(records: pa.Table, classes: Sequence[str]) -> pa.Array:
    ranked = records.append_column("rank", pc.index_in(records["class"], pa.array(classes, pa.string())))
    order = [("rank", "ascending"), ("standalone", "ascending"), ("probability", "descending")]
    return pc.sort_indices(ranked, [*order, ("url", "ascending")])


class ChosenRecords:
    """The records that pass, by class and best first, and then the values that stand alone.

    Memory need not hold them, since the table is read twice. `limit` keeps the first of each class, and does
    not change the counts.
    """

    def __init__(
        self, folder: Folder, manifest: Manifest, selection: Selection, limit: int | None = None
    ) -> None:
        self.classes = class_names(folder, manifest, selection.names)
        # Read once, so that a review that goes on meanwhile cannot make the two readings differ.
        self._judged, self._folder, self._selection = record_verdicts(folder), folder, selection
        key_pieces, specimens = [], []
        for piece in keep_verdict(self._read(), selection.verdict, "record"):
            key_pieces.append(piece.select(_KEYS))
            specimens.append(_specimens(piece))
        self.specimens = _specimens(pa.concat_tables(specimens))
        """A few records, which have every column that any of the chosen has."""
        keys = pa.concat_tables(key_pieces)
        self._kinds = keys.select(["class", "standalone"])
        order = _order(keys, self.classes)
        ranked = pa.table({"class": keys["class"].take(order), "row": order})
        kept = first_of_each(ranked, "class", limit)["row"].to_numpy()
        self._places = np.full(len(keys), -1)
        self._places[kept] = np.arange(len(kept))

    def _read(self) -> Iterator[pa.Table]:
        return _matching(_reviewed(self._folder, self._judged), self.classes, self._selection)

    def count(self, *classes: str) -> RecordCount:
        own = pc.is_in(self._kinds["class"], pa.array(classes or self.classes, pa.string()))
        return RecordCount.of(self._kinds["standalone"].filter(own))

    def __len__(self) -> int:
        return int(np.count_nonzero(self._places >= 0))

    def __iter__(self) -> Iterator[Row]:
        def placed() -> Iterator[pa.Table]:
            places = self._places
            for piece in (as_reviewed(piece, self._selection.verdict) for piece in self._read()):
                own, places = places[: len(piece)], places[len(piece) :]
                yield piece.append_column(PLACE, pa.array(own)).filter(pa.array(own >= 0))

        return placed_rows_of(by_place(placed()))


def _specimens(records: pa.Table) -> pa.Table:
    attributes = records["attributes"].combine_chunks()
    rows, values = pc.list_parent_indices(attributes), attributes.flatten()
    kinds = {"class": records["class"].take(rows), "name": values.field("name")}
    kinds["unit"] = values.field("unit").is_valid()
    for name in {"row_id", "verdict"}.intersection(records.column_names):
        kinds[name] = records[name].is_valid().take(rows)
    firsts = (
        pa.table({**kinds, "row": rows}).group_by(list(kinds), use_threads=False).aggregate([("row", "min")])
    )
    return records.take(firsts["row_min"].unique().sort())


def in_ontology_order(manifest: Manifest, record: Row) -> list[Row]:
    """A record's values, so that a list of records reads alike whatever the order on their pages."""
    declared = manifest.settings.get("classes", {}).get(record["class"], ())
    places = {name: place for place, name in enumerate(declared)}
    return sorted(record["attributes"], key=lambda item: places.get(item["name"], len(places)))


def record_shares(record: Row) -> list[Row]:
    """The class's evidence, and the part of the record's log odds that its values gave (Ex's equation 6)."""
    if not record["evidence"]:
        return []
    probability = min(max(record["probability"], _TINY), 1 - _TINY)
    rest = math.log(probability / (1 - probability)) - sum(share["log_odds"] for share in record["evidence"])
    return [{"name": "its values together", "log_odds": rest}, *record["evidence"]]
