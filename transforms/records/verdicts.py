"""Why a span is, or is not, in a page's chosen parse."""

from transforms.records.attributes import Pool, ValueCandidate
from transforms.records.classes import RecordClass
from transforms.records.extractor import PageReading
from transforms.records.page import Span
from transforms.records.view import NOWHERE


def verdict(reading: PageReading, record_class: RecordClass, candidate: ValueCandidate) -> str:
    parse, attribute = reading.parse, candidate.attribute
    for record in parse.records:
        if candidate in record.members:
            others = [f"{m.attribute.name} '{m.text}'" for m in record.members if m is not candidate]
            return (
                f"taken, in a record with {', '.join(others)}" if others else "taken, as a record by itself"
            )
    if candidate in parse.alone:
        return "taken, standing alone"
    taken, only_one = parse.taken(), not record_class.has_many(reading.view)
    if candidate.probability < (record_class.spec.min_probability if only_one else 0.5):
        return "not taken: too unlikely"
    for other in taken:
        if other.start < candidate.end and candidate.start < other.end:
            return f"not taken: it overlaps {other.attribute.name} '{other.text}' ({other.probability:.2f})"
    rivals = [other for other in taken if other.attribute is attribute]
    if (only_one or candidate.start == NOWHERE) and any(attribute.corefers(o, candidate) for o in rivals):
        return "not taken: another mention of this value was"
    if only_one and len(rivals) >= attribute.most:
        return f"not taken: the page has one record, and '{rivals[0].text}' ({rivals[0].probability:.2f}) won"
    if any(candidate in instance.members for instance in parse.considered):
        return "not taken: the records that it could be in lost to a better path"
    constraints = [f"a {needed.name}" for needed in record_class.needed if needed is not attribute]
    constraints += [f"'{check.name}'" for check in record_class.required]
    needs = f" (a record needs {' and '.join(constraints)})" if constraints else ""
    return f"not taken: it fits no record{needs}, and its engagement keeps it from standing alone"


def why_no_candidate(pool: Pool, span: Span) -> str:
    if reason := pool.refused.get(span) or pool.refusal(span):
        return f"no candidate: {reason}"
    derived = ["a label, class name, heading or key that means it"] * pool.attribute.is_derived
    names = "; ".join([*(check.name for check in pool.attribute.proposers), *derived])
    return f"no candidate: none of the evidence that proposes values matches exactly this span ({names})"
