"""The pipelines of extract: pages are read and set aside, and then parsed a site at a time."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import apache_beam as beam

from beam_pipelines.run.directory import Run
from beam_pipelines.sources.index import nothing_read
from schemas.corpus import CorpusFile, Page, ReadOptions, Reject
from schemas.records import PageText, Record
from transforms.corpus.beam import ReadPages
from transforms.corpus.listing import estimate_bytes
from transforms.records.batches import one_per_url
from transforms.records.beam import CountBatches, ExtractRecords, FindEmptySites, GroupBySite, PageOutcome
from transforms.records.loading import ExtractorSource
from transforms.storage import files
from transforms.storage.beam import (
    ReadDataset,
    SplitRejects,
    Spread,
    WriteDataset,
    WriteRejects,
    WriteTotals,
    count_reasons,
    rejects_of,
)
from transforms.storage.dataset import SCRATCH, Dataset

_PARTITION_BYTES = 32 * 2**20
_SITES_NAMED = 50


@dataclass(frozen=True)
class StoredPages:
    pages: Dataset[Page]
    """By URL."""
    large_sites: dict[str, int]


@dataclass(frozen=True)
class Part:
    """What one generation added to a run."""

    step: str
    partitions: int
    reject_steps: Sequence[str]

    def dataset(self, run: Run, name: str, record_type: type) -> Dataset[Any]:
        return Dataset(files.join(run.folder(self.step), name), record_type, self.partitions)


def store_pages(
    run: Run,
    step: str,
    corpus: Sequence[CorpusFile],
    options: ReadOptions,
    wanted: Callable[[Page], bool] = lambda page: True,
) -> StoredPages:
    def dataset(folder: str, partitions: int) -> Dataset[Page]:
        return Dataset(files.join(folder, "pages"), Page, partitions)

    def work(folder: str) -> dict[str, Any]:
        workers, size = run.launcher.workers, estimate_bytes(corpus) * options.sample
        partitions = workers * max(math.ceil(size / _PARTITION_BYTES / workers), 1)
        large = files.join(folder, SCRATCH, "large-sites.json")
        with run.launcher.pipeline("pages") as pipeline:
            read = pipeline | ReadPages(corpus, options, workers)
            pages = read.results | beam.Filter(wanted)
            _ = pages | WriteDataset(dataset(folder, partitions), lambda page: page.url)
            _ = pages | CountBatches() | WriteTotals(large)
            _ = read.rejects | WriteRejects(folder)
        return {"partitions": partitions, "large_sites": files.read_json(large)}

    stored = run.step(step, "Reading the pages", work)
    return StoredPages(dataset(run.folder(step), stored["partitions"]), stored["large_sites"])


def extract_corpus(
    run: Run,
    source: ExtractorSource,
    corpus: Sequence[CorpusFile],
    options: ReadOptions,
    prefix: str = "",
    reject_steps: Sequence[str] = (),
) -> bool:
    """Extract from the pages that the run lacks, and publish a generation. False if it had them all."""
    earlier = _parts(run) if run.manifest.finished else []
    stored = store_pages(run, f"{prefix}pages", corpus, options)
    part = Part(
        f"{prefix}extract", stored.pages.partitions, (*reject_steps, f"{prefix}pages", f"{prefix}extract")
    )
    if not run.is_done(part.step) and not stored.pages.count():
        raise nothing_read([rejects_of(run.folder(step)) for step in part.reject_steps[:-1]])
    result = run.step(part.step, "Extracting records", lambda _: _extract(run, source, stored, part, earlier))
    files.delete_folder(stored.pages.folder)
    reasons = count_reasons([rejects_of(run.folder(part.step))])
    if earlier and not result["counts"].get("pages") and set(reasons) <= {"already in the run"}:
        return False
    _publish(run, [*earlier, part], result)
    return True


def _extract(run: Run, source: ExtractorSource, stored: StoredPages, part: Part, earlier: list[Part]) -> Any:
    folder, partitions = run.folder(part.step), part.partitions
    scratch = files.join(folder, SCRATCH)
    counts, empty = files.join(scratch, "counts.json"), files.join(scratch, "empty.json")
    known = Dataset(files.join(scratch, "known"), PageOutcome, partitions) if earlier else None
    with run.launcher.pipeline("extract") as pipeline:
        before = [
            pipeline | f"Earlier{number}" >> ReadDataset(each.dataset(run, "outcomes", PageOutcome))
            for number, each in enumerate(earlier)
        ]
        if known:
            ready = before | "Known" >> beam.Flatten() | "ByUrl" >> WriteDataset(known, lambda page: page.url)
        else:
            ready = pipeline | Spread(range(partitions))
        fresh = ready | beam.FlatMap(_fresh_pages, stored.pages, known) | SplitRejects()
        sites = fresh.results | GroupBySite(
            Dataset(files.join(scratch, "sites"), Page, partitions), stored.large_sites
        )
        found = sites | ExtractRecords(source, induce=run.manifest.settings["induce"])
        for name, rows, record_type in (
            ("records", found.records, Record),
            ("documents", found.documents, PageText),
            ("outcomes", found.outcomes, PageOutcome),
        ):
            _ = rows | name >> WriteDataset(part.dataset(run, name, record_type), lambda row: row.url)
        _ = (fresh.rejects, found.rejects) | "Rejects" >> beam.Flatten() | WriteRejects(folder)
        _ = found.counts | WriteTotals(counts)
        sites_without = (
            (found.outcomes, *before) | "Outcomes" >> beam.Flatten() | FindEmptySites(_SITES_NAMED)
        )
        _ = sites_without | "WriteEmpty" >> beam.Map(lambda named: files.write_json(empty, named))
    return {"counts": files.read_json(counts), "empty_sites": files.read_json(empty)}


def _fresh_pages(partition: int, pages: Any, known: Any) -> Iterator[Any]:
    return one_per_url(pages.read(partition), (page.url for page in known.read(partition)) if known else ())


def _parts_file(run: Run, generation: int) -> str:
    return run.folder(f"parts-{generation}.json")


def _parts(run: Run) -> list[Part]:
    return [Part(**part) for part in files.read_json(_parts_file(run, run.manifest.generation))]


def _publish(run: Run, parts: list[Part], result: dict[str, Any]) -> None:
    manifest, generation = run.manifest, run.manifest.generation + 1
    rejects = [rejects_of(run.folder(step)) for part in parts for step in part.reject_steps]
    counters = Counter(manifest.counters)
    counters.update(result["counts"])
    manifest.counters = {**counters, "sites_without_records": result["empty_sites"]["count"]}
    manifest.rejects = count_reasons(rejects)
    manifest.notes = list(_notes(manifest.counters, result["empty_sites"]["first"]))
    files.write_json(_parts_file(run, generation), [vars(part) for part in parts])
    tables = {
        "records.parquet": (Record, [part.dataset(run, "records", Record) for part in parts]),
        "documents.parquet": (PageText, [part.dataset(run, "documents", PageText) for part in parts]),
        "rejects.parquet": (Reject, rejects),
    }
    run.publish(tables, generation)


def _notes(counters: dict[str, int], empty_sites: list[str]) -> Iterator[str]:
    if empty_sites:
        more = counters["sites_without_records"] - len(empty_sites)
        yield f"Sites that gave no record: {', '.join(empty_sites)}" + (
            f", and {more:,} more." if more else "."
        )
    if count := counters.get("pages_over_budget"):
        yield f"Pages that exhausted the search budget, and kept their best parse so far: {count:,}."
    if counters.get("failed_expressions"):
        yield "Some axioms or transforms had no result and were left out. Do they mix texts with numbers?"
