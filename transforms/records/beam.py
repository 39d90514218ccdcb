"""Extraction of records as PTransforms."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import apache_beam as beam

from schemas.corpus import Page, Reject
from schemas.records import PageText, Record
from transforms.records import batches
from transforms.records.loading import ExtractorSource, load_extractor
from transforms.records.rows import page_records, page_text
from transforms.storage.beam import Composite, WriteDataset
from transforms.storage.dataset import Dataset


@dataclass(frozen=True, slots=True)
class PageOutcome:
    url: str
    site: str
    records: int


class Extracted(NamedTuple):
    records: beam.PCollection
    documents: beam.PCollection
    outcomes: beam.PCollection
    rejects: beam.PCollection
    counts: beam.PCollection


_KINDS = (Record, PageText, PageOutcome, Reject, dict)


class CountBatches(beam.PTransform):
    """Gives {site: batches} for each site that is too large for one."""

    def expand(self, pages: beam.PCollection) -> beam.PCollection:
        return (
            pages
            | beam.Map(lambda page: (batches.site_key(page), batches.weight(page)))
            | beam.CombinePerKey(sum)
            | beam.Filter(lambda site: batches.batch_count(site[1]) > 1)
            | beam.MapTuple(lambda site, weight: {site: batches.batch_count(weight)})
        )


class GroupBySite(beam.PTransform):
    """Gives lists of pages from one site. They meet in `scratch`, so that no page crosses a shuffle."""

    def __init__(self, scratch: Dataset[Page], large_sites: Mapping[str, int]) -> None:
        super().__init__()
        self._scratch, self._large_sites = scratch, dict(large_sites)

    def expand(self, pages: beam.PCollection) -> beam.PCollection:
        scratch, large = self._scratch, self._large_sites
        written = pages | WriteDataset(scratch, lambda page: batches.batch_key(page, large))
        return written | "Batch" >> beam.FlatMap(lambda part: batches.in_batches(scratch.read(part), large))


class ExtractRecords(Composite):
    """Takes lists of pages from one site."""

    def __init__(self, source: ExtractorSource, *, induce: bool = True) -> None:
        super().__init__()
        self._source, self._induce = source, induce

    def expand(self, sites: beam.PCollection) -> Extracted:
        mixed = sites | beam.FlatMap(extract_site, self._source, self._induce)
        return Extracted(*(mixed | beam.Partition(lambda row, _: _KINDS.index(type(row)), len(_KINDS))))


def extract_site(
    pages: Sequence[Page], source: ExtractorSource, induce: bool
) -> Iterator[Record | PageText | PageOutcome | Reject | dict[str, int]]:
    extractor = load_extractor(source)
    expressions = [expression for each in extractor.classes for expression in each.expressions]
    failures = sum(expression.failures for expression in expressions)
    counts: Counter[str] = Counter()
    for page, reading in zip(pages, extractor.read_site(pages, induce=induce), strict=True):
        if isinstance(reading, Reject):
            yield reading
            continue
        records = page_records(reading)
        whole = sum(not record.standalone for record in records)
        yield from records
        yield page_text(reading)
        yield PageOutcome(page.url, batches.site_key(page) or page.url, whole)
        counts.update(pages=1, records=whole, standalone_values=len(records) - whole)
        counts.update(unreadable_json_ld=reading.view.unreadable_markup)
        counts.update(pages_over_budget=int(reading.view.budgets.exhausted))
    yield {**counts, "failed_expressions": sum(expression.failures for expression in expressions) - failures}


class FindEmptySites(beam.PTransform):
    """Takes PageOutcomes, and gives one mapping: how many sites have no record, and the first few."""

    def __init__(self, most: int) -> None:
        super().__init__()
        self._most = most

    def expand(self, outcomes: beam.PCollection) -> beam.PCollection:
        empty = (
            outcomes
            | beam.Map(lambda outcome: (outcome.site, outcome.records))
            | beam.CombinePerKey(sum)
            | beam.FlatMapTuple(lambda site, records: [] if records else [site])
        )
        count = beam.pvalue.AsSingleton(empty | beam.combiners.Count.Globally())
        first = empty | beam.combiners.Top.Smallest(self._most)
        return first | "Name" >> beam.Map(lambda names, count: {"count": count, "first": list(names)}, count)
