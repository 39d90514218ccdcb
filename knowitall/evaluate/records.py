"""Judging records against labelled pages."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import TypeVar
from urllib.parse import unquote

from price_parser import Price

from knowitall.evaluate.measures import Judgement
from schemas.codec import Row
from schemas.identity import name_key
from schemas.labels import LabelledPage, LabelledRecord

Found = TypeVar("Found")
Wanted = TypeVar("Wanted")
Forms = frozenset[object]
"""The ways to write one value. Two values agree when they share one."""

WHOLE_RECORDS = "(whole records)"
_NUMERIC = ("price", "number", "quantity")
_PLAIN_DECIMAL = re.compile(r"-?\d+(\.\d+)?")


@dataclass
class Comparison:
    answers: list[Judgement] = field(default_factory=list)
    wanted: int = 0
    new: list[Row] = field(default_factory=list)
    missed: list[Row] = field(default_factory=list)


def pages_by_url(labelled: Iterable[LabelledPage], urls: Collection[str]) -> dict[str, LabelledPage]:
    """The labelled pages that the run read. The end of a path will do, if no other ends so."""
    by_last_step: dict[str, list[str]] = {}
    for url in urls:
        by_last_step.setdefault(unquote(url).rpartition("/")[2], []).append(url)
    pages = {}
    for page in labelled:
        ending = "/" + unquote(page.url).replace("\\", "/").removeprefix("./").lstrip("/")
        candidates = by_last_step.get(ending.rpartition("/")[2], [])
        found = (
            [page.url] if page.url in urls else [url for url in candidates if unquote(url).endswith(ending)]
        )
        if len(found) == 1:
            pages[found[0]] = page
    return pages


def label_key(name: str) -> str:
    """The heading "List price" labels the attribute list_price."""
    return "_".join(name.casefold().split())


def judge_records(
    records: Mapping[str, Sequence[Row]], pages: Mapping[str, LabelledPage], types: Mapping[str, str]
) -> dict[str, Comparison]:
    """One for each attribute in `types`, over each page's distinct values, and one of whole records."""
    spellings = {label_key(name): name for name in types}
    comparisons = {name: Comparison() for name in (*types, WHOLE_RECORDS)}
    for url, page in pages.items():
        labelled = [
            {
                spellings[label_key(name)]: values
                for name, values in record.items()
                if label_key(name) in spellings
            }
            for record in page.records
        ]
        found = records.get(url, ())
        for name, kind in types.items():
            values = [item for record in found for item in record["attributes"] if item["name"] == name]
            wanted = [record[name] for record in labelled if name in record]
            _judge_values(comparisons[name], {"url": url, "attribute": name}, values, wanted, kind)
        _judge_whole(comparisons[WHOLE_RECORDS], found, labelled, types)
    # Labels that never group two values say nothing about grouping.
    if not comparisons[WHOLE_RECORDS].wanted:
        del comparisons[WHOLE_RECORDS]
    return comparisons


def _judge_values(
    comparison: Comparison, place: Row, values: Sequence[Row], labelled: Sequence[tuple[str, ...]], kind: str
) -> None:
    distinct: dict[object, tuple[Row, Forms]] = {}
    for item in sorted(values, key=lambda item: -item["probability"]):
        key = _key(item["value"], kind)
        best, forms = distinct.get(key, (item, frozenset()))
        distinct[key] = best, forms | _forms((item["value"], item["text"]), kind)
    wanted = {_forms(spellings, kind): spellings[0] for spellings in labelled}
    unmatched = list(wanted)
    for item, forms in distinct.values():
        right = _take_match(forms, unmatched, lambda found, want: bool(found & want))
        comparison.answers.append((item["probability"], right))
        if not right:
            comparison.new.append(
                {**place, **{name: item[name] for name in ("value", "text", "probability")}}
            )
    comparison.wanted += len(wanted)
    comparison.missed += [{**place, "value": wanted[forms]} for forms in unmatched]


def _judge_whole(
    comparison: Comparison,
    records: Sequence[Row],
    labelled: Sequence[LabelledRecord],
    types: Mapping[str, str],
) -> None:
    """A record is right when it has every value of a labelled one. Only those of two or more count."""
    unmatched = [
        {name: _forms(spellings, types[name]) for name, spellings in record.items()}
        for record in labelled
        if len(record) > 1
    ]
    comparison.wanted += len(unmatched)
    for record in sorted(records, key=lambda record: -record["probability"]):
        forms: dict[str, Forms] = {}
        for item in record["attributes"]:
            if (name := item["name"]) in types:
                forms[name] = forms.get(name, frozenset()) | _forms(
                    (item["value"], item["text"]), types[name]
                )
        if len(forms) > 1:
            comparison.answers.append((record["probability"], _take_match(forms, unmatched, _has_all)))


def _has_all(found: Mapping[str, Forms], wanted: Mapping[str, Forms]) -> bool:
    return all(forms & found.get(name, frozenset()) for name, forms in wanted.items())


def _take_match(found: Found, unmatched: list[Wanted], agree: Callable[[Found, Wanted], bool]) -> bool:
    for position, wanted in enumerate(unmatched):
        if agree(found, wanted):
            del unmatched[position]
            return True
    return False


def _forms(spellings: Iterable[str], kind: str) -> Forms:
    return frozenset(_key(spelling, kind) for spelling in spellings if spelling)


def _key(text: str, kind: str) -> object:
    if kind in _NUMERIC:
        amount = Decimal(text) if _PLAIN_DECIMAL.fullmatch(text) else Price.fromstring(text).amount
        if amount is not None:
            return -amount if re.match(r"[-−]\d", text) and amount > 0 else amount
    return name_key(text).replace(" ", "") or text
