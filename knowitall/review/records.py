"""Reviewing and correcting the records of an extract run."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from knowitall.results.counts import RecordCount
from knowitall.results.facts import rows_of
from knowitall.results.names import resolve_names
from knowitall.results.records import passing_records
from knowitall.review.corrections import record_verdicts, values_of
from knowitall.review.drafts import Draft
from knowitall.review.prompt import Question
from knowitall.review.queue import as_facts
from knowitall.review.record_prompt import RecordQuestion, outcome_of
from knowitall.review.record_sheet import (
    as_written,
    attribute_headings,
    corrected,
    decision,
    edited_cells,
    write_records,
)
from knowitall.review.session import Review, note_names
from knowitall.review.sheet import FilledRow, FilledSheet
from knowitall.review.store import save_record_verdicts
from knowitall.review.values import RunPages, attributes_by_class
from knowitall.selection import ANY, Selection
from schemas.codec import Row
from schemas.errors import InputError
from schemas.identity import content_id
from schemas.verdicts import RecordVerdict, VerdictKey, verdict_key

_SHORTEST_ID = 6
_BRIEF = ("record_id", "class", "url", "probability", "standalone", "verdict")
_FETCHED_AT_ONCE = 1000


class RecordReview(Review):
    noun = "record"
    headings = ("id", "verdict")

    @cached_property
    def _classes(self) -> dict[str, dict[str, Row]]:
        return attributes_by_class(self._folder, self._manifest)

    @cached_property
    def _judged(self) -> dict[str, RecordVerdict]:
        """As they were before this review."""
        return record_verdicts(self._folder)

    def _predicates(self) -> list[str]:
        return resolve_names(self._selection.names, self._classes)

    def _select(self, selection: Selection) -> pa.Table:
        """Page by page, since a page teaches the most once all of its records are judged."""
        pieces = passing_records(self._folder, self._predicates(), selection)
        records = pa.concat_tables(piece.select(_BRIEF) for piece in pieces)
        order = [("url", "ascending"), ("standalone", "ascending"), ("probability", "descending")]
        return as_facts(records.sort_by(order))

    def _drafts(self, ids: Sequence[str]) -> dict[str, Draft]:
        """Of those that the run has. Only here are records read with their values."""
        wanted = pa.array(ids, pa.string())
        pieces = passing_records(self._folder, list(self._classes), Selection(verdict=ANY))
        found = (piece.filter(pc.is_in(piece["record_id"], wanted)) for piece in pieces)
        return {record["record_id"]: self._draft(record) for piece in found for record in rows_of(piece)}

    def _seeds(self, rows: pa.Table) -> pa.Table:
        raise InputError("--seeds chooses facts, and this run has records. Leave it out.")

    def _accepted(self) -> dict[VerdictKey, bool]:
        judged = record_verdicts(self._folder)
        return {verdict_key(verdict.class_, [key]): verdict.accepted for key, verdict in judged.items()}

    def _draft(self, record: Row) -> Draft:
        found = values_of(record)
        verdict = RecordVerdict(record["record_id"], record["url"], record["class"], found, found)
        verdict = self._judged.get(record["record_id"], verdict)
        return Draft(replace(verdict, right=verdict.right or verdict.found), self._classes[record["class"]])

    def _questions(self, rows: pa.Table) -> Iterator[Question]:
        pages = RunPages(self._folder)
        for start in range(0, len(rows), _FETCHED_AT_ONCE):
            for record, draft in self._with_drafts(rows.slice(start, _FETCHED_AT_ONCE)):
                yield RecordQuestion(
                    self._folder, pages, record, draft, self._judged.get(record["record_id"])
                )

    def _with_drafts(self, rows: pa.Table) -> list[tuple[Row, Draft]]:
        drafts = self._drafts(rows["record_id"].to_pylist())
        return [(record, drafts[record["record_id"]]) for record in rows_of(rows.select(_BRIEF))]

    def _write_sheet(self, rows: pa.Table, path: Path) -> str:
        write_records(path, self._folder, self._classes, self._with_drafts(rows))
        return (
            f"Wrote {RecordCount.of(rows['standalone'])} to {path}. "
            "Put yes or no in its verdict column, or type the right value over a wrong one, and then:"
        )

    def _load_sheet(self, sheet: FilledSheet) -> list[str]:
        drafts = self._drafts([row.id for row in sheet.rows])
        headings, touched, gone = attribute_headings(self._classes), [], []
        for row in sheet.rows:
            with sheet.at(row):
                if draft := (drafts.get(row.id) if row.id else self._missed_record(row)):
                    draft = as_written(row, draft)
                    edited = edited_cells(row, draft, headings)
                    touched += [(row, draft, edited)] if edited or row.is_decided else []
                elif row.is_decided:
                    gone.append(f"line {row.line}")
        pages = RunPages(self._folder)
        pages.fetch(
            draft.verdict.url for row, draft, edited in touched if edited or row.cells.get("corrections")
        )
        verdicts: dict[str, RecordVerdict | None] = {}
        lines: dict[str, int] = {}
        for row, draft, edited in touched:
            with sheet.at(row):
                after = corrected(row, draft, edited, pages)
                if after == draft and not row.is_decided:
                    continue
                key, verdict = _named(row, decision(row, draft, after))
                if verdicts.setdefault(key, verdict) != verdict:
                    raise InputError(
                        f"the record has another verdict on line {lines[key]}. Keep one of the two."
                    )
                lines.setdefault(key, row.line)
        note_names("Left out, because the run has no record with the id on", gone)
        overturned = [key for key, verdict in verdicts.items() if self._judged.get(key, verdict) != verdict]
        note_names(
            "The run had another verdict on the record on", [f"line {lines[key]}" for key in overturned]
        )
        return self._save(verdicts)

    def _missed_record(self, row: FilledRow) -> Draft | None:
        """A row with no id adds a record to a page. A remark or a total has neither."""
        url, written = row.cells.get("url"), row.cells.get("class")
        if not url and not row.is_decided:
            return None
        classes = resolve_names([written] if written else [], self._predicates())
        if not url or len(classes) > 1:
            raise InputError("it has no id. Restore that, or give a class and a url to add a record.")
        return Draft(RecordVerdict("", url, classes[0], (), ()), self._classes[classes[0]])

    def _decide(self, names: Sequence[tuple[str, bool | None]]) -> list[str]:
        ids = self._select(replace(self._selection, verdict=ANY))["record_id"]
        answers: dict[str, bool | None] = {}
        for name, accepted in names:
            found = ids.filter(pc.starts_with(ids, name.lower()))
            if len(name) < _SHORTEST_ID or len(found) != 1:
                raise InputError(f"'{name}' is not the id of one record. 'knowitall show' lists the ids.")
            if answers.setdefault(found[0].as_py(), accepted) != accepted:
                raise InputError("a record was given two different verdicts. Keep one of the two.")
        verdicts = {
            key: {True: draft.verdict, False: replace(draft.verdict, right=()), None: None}[answers[key]]
            for key, draft in self._drafts(list(answers)).items()
        }
        return self._save(verdicts)

    def _save(self, verdicts: Mapping[str, RecordVerdict | None]) -> list[str]:
        save_record_verdicts(self._folder, verdicts)
        return list(map(outcome_of, verdicts.values()))


def _named(row: FilledRow, verdict: RecordVerdict | None) -> tuple[str, RecordVerdict | None]:
    """An added record gets an id from its values, so that loading a sheet twice adds it once."""
    if row.id:
        return row.id, verdict
    if not (verdict and verdict.right):
        raise InputError("it has no id, and no value to make a record of. Restore the id.")
    key = content_id(verdict.url, verdict.class_, *(f"{own.name}\t{own.text}" for own in verdict.right))
    return key, replace(verdict, record_id=key)
