"""A page's chosen parse as rows of the tables."""

import math
from collections.abc import Sequence

from schemas.identity import content_id
from schemas.records import Attribute, PageText, Record, Share
from transforms.records.attributes import ValueCandidate
from transforms.records.extractor import PageReading
from transforms.records.instances import Instance
from transforms.records.page import ANCHOR
from transforms.records.view import NOWHERE


def page_text(reading: PageReading) -> PageText:
    page = reading.view.page
    return PageText(page.url, page.site, page.title, page.text, page.row_id)


def page_records(reading: PageReading) -> list[Record]:
    """In reading order."""
    currencies = _stated_currencies(reading)
    found = []
    for instance in reading.parse.records:
        attributes = tuple(_attribute(reading, member, currencies) for member in instance.members)
        name, probability = instance.record_class.name, math.exp(instance.log_score)
        found.append(
            _record(reading, name, probability, attributes, False, class_evidence(reading, instance))
        )
    for candidate in reading.parse.alone:
        name, attribute = (
            candidate.attribute.label.partition(".")[0],
            _attribute(reading, candidate, currencies),
        )
        found.append(_record(reading, name, candidate.probability, (attribute,), True, ()))
    found.sort(
        key=lambda record: min((a.start for a in record.attributes if a.start is not None), default=-1)
    )
    return list({record.record_id: record for record in found}.values())


def class_evidence(reading: PageReading, instance: Instance) -> tuple[Share, ...]:
    scorer = reading.scorers.get(instance.record_class.name, instance.record_class.written)
    terms = scorer.explain(instance.outcomes)
    return tuple(term for term in (*terms, instance.formatting) if term and term.log_odds)


def _record(
    reading: PageReading,
    name: str,
    probability: float,
    attributes: Sequence[Attribute],
    standalone: bool,
    evidence: tuple[Share, ...],
) -> Record:
    url, row_id = reading.view.page.url, reading.view.page.row_id
    record_id = content_id(url, name, *(f"{a.name}\t{a.value}\t{a.start}" for a in attributes))
    return Record(record_id, url, name, probability, tuple(attributes), standalone, evidence, row_id)


def _stated_currencies(reading: PageReading) -> dict[tuple[str, str], str]:
    return {
        (label, candidate.value.key): candidate.value.unit
        for label, pool in reading.pools.items()
        if pool.attribute.spec.type == "price"
        for candidate in pool.candidates
        if candidate.start == NOWHERE and candidate.value.unit
    }


def _attribute(
    reading: PageReading, candidate: ValueCandidate, currencies: dict[tuple[str, str], str]
) -> Attribute:
    page, value, label = reading.view.page, candidate.value, candidate.attribute.label
    printed = candidate.start != NOWHERE and page.tokens[candidate.start : candidate.end] != [ANCHOR]
    start, end = (page.starts[candidate.start], page.ends[candidate.end - 1]) if printed else (None, None)
    # Markup may say which dollar a "$" is.
    is_code = value.unit is not None and len(value.unit) == 3 and value.unit.isupper()
    unit = value.unit if is_code else currencies.get((label, value.key), value.unit)
    evidence = reading.pools[label].explain(candidate)
    name = candidate.attribute.name
    return Attribute(name, value.normal, unit, candidate.text, start, end, candidate.probability, evidence)
