"""What labelled pages teach of their own site, however few they are: its slots, and its labels."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from schemas.ontology_model import SiteLesson
from transforms.records.alignment import Alignment
from transforms.records.attributes import CompiledAttribute
from transforms.records.derived.labels import Tie, find_labels
from transforms.records.extractor import PageReading
from transforms.records.page import Span
from transforms.records.slots import Example, fill_slots, learn_slots
from transforms.records.view import NOWHERE

Aligned = Sequence[tuple[PageReading, Alignment]]

_SLOTS = 8
_LEAST_PRECISION = 0.7
_ASIDE = 0.45
_PAGES_A_SITE = 60
_LABELS_KEPT = 20
# Written evidence gives way only to slots that explain nearly all that was labelled.
_COVERAGE_OVER_WRITTEN = 0.9


def learn_lessons(attributes: Sequence[CompiledAttribute], aligned: Aligned) -> Iterator[SiteLesson]:
    """The readings must have been parsed, since what was wrongly taken is learned too."""
    sites: dict[str, list[tuple[PageReading, Alignment]]] = defaultdict(list)
    for reading, alignment in aligned:
        sites[reading.view.page.site].append((reading, alignment))
    for attribute in attributes:
        # An attribute that nobody labelled anywhere was left out, and is not thereby wrong.
        label = attribute.label
        if attribute.spec.learn and any(a.mentions.get(label) or a.wrong.get(label) for _, a in aligned):
            for site, pages in sorted(sites.items()):
                if lesson := _lesson(attribute, site, pages[:: len(pages) // _PAGES_A_SITE + 1]):
                    yield lesson


def _lesson(attribute: CompiledAttribute, site: str, pages: Aligned) -> SiteLesson | None:
    label = attribute.label
    many = any(reading.pools[label].takes_many for reading, _ in pages)
    right = [Example(r.view, a.mentions.get(label, {}), a.undecided(label, many=many)) for r, a in pages]
    slots = learn_slots(right, many=many, least_precision=_LEAST_PRECISION, most=_SLOTS)
    # A value is often printed several times, and few pages cannot show which places agree only by chance.
    taken = [_as_parsed(reading, example, label) for (reading, _), example in zip(pages, right, strict=True)]
    surest = learn_slots(taken, many=many, least_precision=_LEAST_PRECISION, most=1)
    if (
        surest
        and surest[0].quality > 0.95
        and all(a.values or not b.values for a, b in zip(taken, right, strict=True))
    ):
        slots = [*surest, *(replace(slot, quality=round(slot.quality * _ASIDE, 3)) for slot in slots)]
    given = sum(
        len(
            {
                e.values[span]
                for span, fit in fill_slots(e.view, slots).items()
                if fit > 0.4 and span in e.values
            }
        )
        for e in right
    )
    coverage = given / max(sum(len(set(example.values.values())) for example in right), 1)
    if attribute.evidence and coverage < _COVERAGE_OVER_WRITTEN:
        slots = []
    mistakes = [
        Example(reading.view, _mistakes(reading, alignment, example, label), example.undecided)
        for (reading, alignment), example in zip(pages, right, strict=True)
    ]
    wrong = learn_slots(mistakes, many=many, least_precision=0.9, most=_SLOTS)
    if attribute.evidence and not (slots or any(alignment.wrong.get(label) for _, alignment in pages)):
        wrong = []
    return SiteLesson(site, label, tuple(slots), tuple(wrong), round(coverage, 3)) if slots or wrong else None


def _as_parsed(reading: PageReading, right: Example, label: str) -> Example:
    """With only the mentions that the other evidence chose."""
    chosen = {(c.start, c.end) for c in reading.parse.taken() if c.attribute.label == label}
    values = {span: key for span, key in right.values.items() if span in chosen}
    return Example(right.view, values, lambda span: span in right.values or right.undecided(span))


def _mistakes(reading: PageReading, alignment: Alignment, right: Example, label: str) -> dict[Span, str]:
    taken = {
        (c.start, c.end): c.value.key
        for c in reading.parse.taken()
        if c.attribute.label == label and c.start != NOWHERE and (label, c.value.key) not in alignment.records
    }
    mistaken = {
        span: key for span, key in taken.items() if span not in right.values and not right.undecided(span)
    }
    return mistaken | dict(alignment.wrong.get(label, {}))


def learn_labels(attributes: Sequence[CompiledAttribute], aligned: Aligned) -> dict[str, tuple[str, ...]]:
    """The labels that announced one attribute alone, on most of the pages that have them."""
    seen, announced = Counter[str](), defaultdict[str, Counter[str]](Counter)
    for reading, alignment in aligned:
        firm = [each for each in find_labels(reading.view) if each.tie is Tie.FIRM and each.label != "by"]
        seen.update({each.label for each in firm})
        for label, mentions in alignment.mentions.items():
            starts = {start for start, _ in mentions}
            announced[label].update({each.label for each in firm if each.start in starts})
    owners = Counter(text for texts in announced.values() for text in texts)
    learned: Mapping[str, list[str]] = {
        attribute.label: [
            text
            for text, count in announced[attribute.label].items()
            if count > seen[text] / 2 and owners[text] == 1
        ]
        for attribute in attributes
        if attribute.is_derived and attribute.spec.learn
    }
    return {label: tuple(sorted(texts)[:_LABELS_KEPT]) for label, texts in learned.items() if texts}
