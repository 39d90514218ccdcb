"""Extraction of records as PTransforms."""

from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from importlib.metadata import version
from typing import NamedTuple

import apache_beam as beam
from apache_beam.pvalue import AsDict

from schemas.corpus import Page, Reject
from schemas.records import PageText, Record
from transforms.records import batches
from transforms.records.loading import ExtractorSource, load_extractor
from transforms.records.reuse import KINDS, PageOutcome, ParsedBatch, digest_of
from transforms.records.rows import page_records, page_text
from transforms.storage.beam import Composite, Spread, WriteDataset
from transforms.storage.dataset import Dataset


class Extracted(NamedTuple):
    records: beam.PCollection
    documents: beam.PCollection
    outcomes: beam.PCollection
    rejects: beam.PCollection
    counts: beam.PCollection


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


class ParseBatches(Composite):
    """Takes Pages, and gives ParsedBatches: those that it parsed, and those of `earlier` that still hold.

    A site's pages meet in `scratch`, so that no page crosses a shuffle.
    """

    def __init__(
        self,
        source: ExtractorSource,
        induce: bool,
        scratch: Dataset[Page],
        large_sites: Mapping[str, int],
        earlier: Sequence[Dataset[ParsedBatch]] = (),
    ) -> None:
        super().__init__()
        self._source, self._induce, self._earlier = source, induce, earlier
        self._scratch, self._large_sites = scratch, dict(large_sites)

    def expand(self, pages: beam.PCollection) -> tuple[beam.PCollection, ...]:
        source, induce, scratch, large = self._source, self._induce, self._scratch, self._large_sites
        release = version("knowitall")

        def parse(partition: int, known: Container[str]) -> Iterator[ParsedBatch | str]:
            for batch in batches.in_batches(scratch.read(partition), large):
                digest = digest_of(batch, release)
                yield (
                    digest if digest in known else ParsedBatch.of(digest, extract_site(batch, source, induce))
                )

        written = pages | WriteDataset(scratch, lambda page: batches.batch_key(page, large))
        if not self._earlier:
            return (written | "Parse" >> beam.FlatMap(parse, ()),)
        parts = pages.pipeline | Spread((each, n) for each in self._earlier for n in range(each.partitions))
        known = parts | "Known" >> beam.FlatMapTuple(lambda d, n: ((row["digest"], 1) for row in d.rows(n)))
        parsed, unchanged = (
            written
            | "Parse" >> beam.FlatMap(parse, AsDict(known))
            | beam.Partition(lambda batch, _: int(isinstance(batch, str)), 2)
        )
        return parsed, parts | "Reuse" >> beam.FlatMap(
            lambda part, wanted: (batch for batch in part[0].read(part[1]) if batch.digest in wanted),
            AsDict(unchanged | "Wanted" >> beam.Map(lambda digest: (digest, 1))),
        )


class StoreBatches(Composite):
    """Takes a tuple of collections of ParsedBatches, keeps them in `store`, and gives their rows."""

    def __init__(self, store: Dataset[ParsedBatch]) -> None:
        super().__init__()
        self._store = store

    def expand(self, parsed: tuple[beam.PCollection, ...]) -> Extracted:
        store = self._store
        rows = (
            parsed
            | WriteDataset(store, lambda batch: batch.digest)
            | "Rows"
            >> beam.FlatMap(lambda n: (r for b in store.read(n) for kind in b.by_kind() for r in kind))
        )
        return Extracted(*(rows | beam.Partition(lambda row, _: KINDS.index(type(row)), len(KINDS))))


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
