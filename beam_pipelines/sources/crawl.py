"""From --urls and --sites to WARC files in the run directory."""

from collections.abc import Iterator
from dataclasses import dataclass

import apache_beam as beam

from beam_pipelines.run.directory import Run
from schemas.corpus import CorpusFile, Reject
from schemas.errors import InputError, RunError
from schemas.fetch import FetchSettings
from transforms.fetch.address_lists import read_addresses
from transforms.fetch.agent import user_agent
from transforms.fetch.beam import FetchPages
from transforms.fetch.jobs import Errand, Failure, Receipt, new_job
from transforms.fetch.links import LinkFilter
from transforms.fetch.pages import STAGE, flags, markup_of, write_warc
from transforms.fetch.responses import Response, ResponseCache
from transforms.fetch.visit import NOT_CACHED
from transforms.storage import files
from transforms.storage.beam import (
    Composite,
    Outcome,
    SplitRejects,
    Spread,
    WriteDataset,
    WriteRejects,
    WriteTotals,
    rejects_of,
)
from transforms.storage.dataset import SCRATCH, Dataset, read_records, write_records

PAGES = "pages"

_STEP = "crawl"
_FAILURES = "failures.json"
_PAGES_PER_ARCHIVE = 1_000
_ADDRESSES_PER_FILE = 20_000


@dataclass(frozen=True)
class Fetched:
    files: tuple[CorpusFile, ...]
    rejects: list[Dataset[Reject]]


@dataclass(frozen=True, slots=True)
class _Address:
    url: str
    crawl: bool


def check_fetch_settings(settings: FetchSettings) -> None:
    LinkFilter(settings.follow)
    for path in filter(None, (settings.urls, settings.sites)):
        read_addresses(path)
    if settings.cache and files.is_local(settings.cache):
        _check_cache(settings)


def _check_cache(settings: FetchSettings) -> None:
    folder = files.absolute(str(settings.cache))
    if settings.offline and not files.exists(folder):
        raise InputError(f"--cache {settings.cache}: no such folder. Name an earlier run's RUN/cache.")
    if not settings.offline:
        try:
            files.write_bytes(
                files.join(folder, "CACHEDIR.TAG"), b"Signature: 8a477f597d28d172789f06886806bc55\n"
            )
        except OSError as error:
            raise InputError(
                f"--cache {settings.cache}: cannot be written. Name a folder you can write to."
            ) from error


def fetch_corpus(run: Run, settings: FetchSettings) -> Fetched:
    """Fetch what the lists ask for, unless that was done before."""
    if not settings.wants_pages:
        return Fetched((), [])
    settings = settings.for_run(run.path)
    sizes = run.step(_STEP, "Fetching pages", lambda folder: _fetch(run, settings, folder))
    return Fetched(
        tuple(CorpusFile(files.join(run.path, PAGES, name), size) for name, size in sorted(sizes.items())),
        [rejects_of(run.folder(_STEP))],
    )


def _fetch(run: Run, settings: FetchSettings, folder: str) -> dict[str, int]:
    """Gives the archives' sizes by their names."""
    addresses: list[_Address] = []
    bad_lines: list[Reject] = []
    for path, crawl in ((settings.urls, False), (settings.sites, True)):
        if path:
            listed = read_addresses(path)
            addresses += (_Address(url, crawl) for url in listed.urls)
            bad_lines += listed.rejects
    # Long lists would not fit in a pipeline's description.
    parts = []
    for start in range(0, len(addresses), _ADDRESSES_PER_FILE):
        parts.append(files.join(folder, f"addresses-{start}.avro"))
        write_records(parts[-1], _Address, addresses[start : start + _ADDRESSES_PER_FILE])
    write_records(bad_file := files.join(folder, "bad-lines.avro"), Reject, bad_lines)
    most = sum(settings.max_pages_per_site if address.crawl else 1 for address in addresses)
    # Sites often have far fewer pages than they are allowed.
    expected = min(most, 1_000 * len(addresses))
    partitions = max(min(run.launcher.workers, most), expected // _PAGES_PER_ARCHIVE)
    pages, sizes_file = files.join(run.path, PAGES), files.join(folder, "sizes.json")
    files.delete_folder(pages)
    with run.launcher.pipeline("fetch") as pipeline:
        archives, rejects = (
            pipeline
            | Spread([*parts, bad_file])
            | beam.FlatMap(_jobs, bad_file)
            | FetchPages(settings, into=_SaveArchives(settings, pages, partitions, folder))
        )
        _ = archives | WriteTotals(sizes_file)
        _ = rejects | WriteRejects(folder)
    sizes: dict[str, int] = files.read_json(sizes_file)
    if not sizes and not run.manifest.inputs:
        first = min(rejects_of(folder), key=lambda reject: reject.source)
        message = f"no page could be fetched. {first.source}: {first.reason}"
        message += f" ({first.detail})." if first.detail else "."
        if files.read_json(files.join(folder, _FAILURES)).get("transient"):
            raise RunError(f"{message} The same command tries again.")
        raise InputError(f"{message} Check the addresses.")
    return sizes


def _jobs(path: str, bad_file: str) -> Iterator[Errand | Failure]:
    if path == bad_file:
        return map(Failure, read_records(path, Reject))
    return (
        new_job(address.url, listed=True, crawl=address.crawl) for address in read_records(path, _Address)
    )


class _SaveArchives(Composite):
    """Copies the pages of Receipts from the cache into WARC files. Gives their sizes by name, and Rejects."""

    def __init__(self, settings: FetchSettings, pages: str, archives: int, step_folder: str) -> None:
        super().__init__()
        self._settings, self._pages, self._totals = settings, pages, files.join(step_folder, _FAILURES)
        self._receipts = Dataset(files.join(step_folder, SCRATCH, "receipts"), Receipt, archives)

    def expand(self, visited: beam.PCollection) -> Outcome:
        receipts, settings, pages = self._receipts, self._settings, self._pages
        fetched, failures = visited | beam.Partition(lambda outcome, _: int(isinstance(outcome, Failure)), 2)
        _ = (
            failures
            | "Count" >> beam.Map(lambda f: {"transient": int(f.transient)})
            | WriteTotals(self._totals)
        )
        saved = (
            fetched
            | WriteDataset(receipts, lambda receipt: receipt.final_url)
            | "Save" >> beam.FlatMap(lambda partition: _save(partition, receipts, settings, pages))
        )
        failed = failures | "Rejects" >> beam.Map(lambda failure: failure.reject)
        outcome: Outcome = (saved, failed) | beam.Flatten() | SplitRejects()
        return outcome


def _save(
    partition: int, receipts: Dataset[Receipt], settings: FetchSettings, folder: str
) -> list[dict[str, int] | Reject]:
    """One archive's size by its name, and the flags on its pages."""
    cache, name = ResponseCache(str(settings.cache)), f"pages-{partition:05}.warc.gz"
    wanted = sorted({(receipt.url, receipt.final_url) for receipt in receipts.read(partition)})
    rejects: list[Reject] = []

    def responses() -> Iterator[tuple[str, Response]]:
        for url, final_url in wanted:
            if response := cache.get(final_url):
                rejects.extend(flags(url, markup_of(response)))
                yield url, response
            else:
                rejects.append(Reject(url, STAGE, NOT_CACHED, "it was removed after the page was fetched"))

    if not wanted:
        return []
    with files.create_file(files.join(folder, name)) as stream:
        write_warc(stream, user_agent(settings.contact), responses())
        size = stream.tell()
    return [{name: size}, *rejects]
