"""The pipelines of extract: pages are read and set aside, and then parsed a site at a time."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsDict

from beam_pipelines.run.directory import Run
from beam_pipelines.run.state import StepOutput
from beam_pipelines.sources.changes import Changes
from beam_pipelines.sources.index import nothing_read
from beam_pipelines.sources.intake import Intake
from schemas.corpus import Page, Reject
from schemas.records import PageText, Record
from transforms.records.batches import one_per_url
from transforms.records.beam import CountBatches, FindEmptySites, ParseBatches, StoreBatches
from transforms.records.loading import ExtractorSource
from transforms.records.reuse import PageOutcome, ParsedBatch, without_pages
from transforms.storage import files
from transforms.storage.beam import (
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
    """One generation's results. They are all of the run's, but for what is left of release 0.1.0's parts."""

    step: str
    partitions: int
    reject_steps: Sequence[str]
    """Any that fetched, then the one that read the pages, then `step`."""

    @property
    def pages(self) -> StepOutput:
        return StepOutput(self.reject_steps[-2], self.partitions)

    def dataset(self, run: Run, name: str, record_type: type) -> Dataset[Any]:
        return Dataset(files.join(run.folder(self.step), name), record_type, self.partitions)


def _pages_in(run: Run, output: StepOutput) -> Dataset[Page]:
    return Dataset(files.join(output.folder(run.path), "pages"), Page, output.partitions)


def store_pages(
    run: Run, step: str, intake: Intake, wanted: Callable[[Page], bool] = lambda page: True
) -> StoredPages:
    def work(folder: str) -> dict[str, Any]:
        workers = run.launcher.workers
        partitions = workers * max(math.ceil(intake.size / _PARTITION_BYTES / workers), 1)
        store, large = _pages_in(run, StepOutput(step, partitions)), files.join(folder, SCRATCH, "large.json")
        with run.launcher.pipeline("pages") as pipeline:
            read = intake.read(pipeline, run, step)
            pages = read.results | beam.Filter(wanted)
            carried = intake.carry(pipeline, "Pages", [_pages_in(run, each) for each in intake.carried])
            written = (pages, *carried) | WriteDataset(store, lambda page: page.url)
            every = (
                written | "Reread" >> beam.FlatMap(lambda number: store.read(number)) if carried else pages
            )
            _ = every | CountBatches() | WriteTotals(large)
            _ = intake.store_unread(run, step, read.rejects) | WriteRejects(folder)
        return {"partitions": partitions, "large_sites": files.read_json(large)}

    stored = run.step(step, "Reading the pages", work)
    return StoredPages(_pages_in(run, StepOutput(step, stored["partitions"])), stored["large_sites"])


def extract_corpus(run: Run, source: ExtractorSource, intake: Intake, fetch_steps: Sequence[str]) -> None:
    stored = store_pages(run, "pages", intake)
    part = Part("extract", stored.pages.partitions, (*fetch_steps, "pages", "extract"))
    if not run.is_done(part.step) and not stored.pages.count():
        raise nothing_read([rejects_of(run.folder(step)) for step in part.reject_steps[:-1]])
    _publish(run, [part], _extract(run, source, stored, part, intake))


def page_steps(run: Run) -> list[StepOutput]:
    return [part.pages for part in _parts(run)]


def update_records(run: Run, source: ExtractorSource, changes: Changes) -> None:
    """A site with a page that is new, changed or gone is parsed again, so its formatting is learned anew."""
    earlier, intake = _parts(run), changes.intake
    steps = f"{changes.prefix}pages", f"{changes.prefix}extract"
    stored = store_pages(run, steps[0], intake)
    untraced = [part for part in earlier if part.pages in changes.untraced]
    carried = sum(_pages_in(run, each).count() for each in intake.carried) if changes.stands_alone else 0
    if stored.pages.count() == carried and (changes.stands_alone or not untraced):
        raise nothing_read([rejects_of(run.folder(steps[0]))])
    part = Part(steps[1], stored.pages.partitions, (*earlier[0].reject_steps[:-2], *steps))
    reusable = [each for each in earlier if each.pages in intake.carried]
    _publish(run, [*untraced, part], _extract(run, source, stored, part, intake, reusable, untraced))
    for step in (step for each in earlier if each not in untraced for step in each.reject_steps[-2:]):
        files.delete_folder(run.folder(step))


def _extract(
    run: Run,
    source: ExtractorSource,
    stored: StoredPages,
    part: Part,
    intake: Intake,
    reusable: Sequence[Part] = (),
    untraced: Sequence[Part] = (),
) -> Any:
    arrivals = {held.file.origin: held.arrival for held in intake.held if held.arrival > 1}
    earlier = [each.dataset(run, "batches", ParsedBatch) for each in reusable]

    def work(folder: str) -> dict[str, Any]:
        scratch = files.join(folder, SCRATCH)
        counts, empty = files.join(scratch, "counts.json"), files.join(scratch, "empty.json")
        sites = Dataset(files.join(scratch, "sites"), Page, part.partitions)
        with run.launcher.pipeline("extract") as pipeline:
            numbers = pipeline | Spread(range(part.partitions))
            current = numbers | beam.FlatMap(_current_pages, stored.pages, arrivals) | SplitRejects()
            induce = run.manifest.settings["induce"]
            parsed = current.results | ParseBatches(source, induce, sites, stored.large_sites, earlier)
            if untraced:
                parsed += (_untraced_batches(run, untraced, current.results),)
            found = parsed | StoreBatches(part.dataset(run, "batches", ParsedBatch))
            for name, rows, kind in (
                ("records", found.records, Record),
                ("documents", found.documents, PageText),
            ):
                _ = rows | name >> WriteDataset(part.dataset(run, name, kind), lambda row: row.url)
            _ = (current.rejects, found.rejects) | "Rejects" >> beam.Flatten() | WriteRejects(folder)
            _ = found.counts | WriteTotals(counts)
            without = found.outcomes | FindEmptySites(_SITES_NAMED)
            _ = without | "WriteEmpty" >> beam.Map(lambda named: files.write_json(empty, named))
        return {"counts": files.read_json(counts), "empty_sites": files.read_json(empty)}

    return run.step(part.step, "Extracting records", work)


def _current_pages(partition: int, pages: Any, arrivals: Mapping[str, int]) -> Iterator[Any]:
    return one_per_url(pages.read(partition), arrivals)


def _untraced_batches(run: Run, parts: Sequence[Part], pages: beam.PCollection) -> beam.PCollection:
    kinds = {"records": Record, "documents": PageText, "outcomes": PageOutcome}
    units = [
        ([part.dataset(run, *kind) for kind in kinds.items()], number)
        for part in parts
        for number in range(part.partitions)
    ]
    return (
        pages.pipeline
        | "Untraced" >> Spread(units)
        | beam.FlatMap(
            lambda unit, urls: without_pages((row for each in unit[0] for row in each.read(unit[1])), urls),
            AsDict(pages | "Urls" >> beam.Map(lambda page: (page.url, 1))),
        )
    )


def _parts_file(run: Run, generation: int) -> str:
    return run.folder(f"parts-{generation}.json")


def _parts(run: Run) -> list[Part]:
    return [Part(**part) for part in files.read_json(_parts_file(run, run.manifest.generation))]


def _publish(run: Run, parts: list[Part], result: dict[str, Any]) -> None:
    manifest, generation = run.manifest, run.manifest.generation + 1
    steps = dict.fromkeys(step for part in parts for step in part.reject_steps)
    rejects = [rejects_of(run.folder(step)) for step in steps]
    manifest.counters = {**result["counts"], "sites_without_records": result["empty_sites"]["count"]}
    manifest.rejects = count_reasons(rejects)
    manifest.notes = list(_notes(manifest.counters, result["empty_sites"]["first"]))
    files.write_json(_parts_file(run, generation), [vars(part) for part in parts])
    tables = {
        "records.parquet": (Record, [parts[-1].dataset(run, "records", Record)]),
        "documents.parquet": (PageText, [parts[-1].dataset(run, "documents", PageText)]),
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
