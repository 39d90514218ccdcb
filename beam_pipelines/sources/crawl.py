"""From --urls and --sites to WARC files in the run directory."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import apache_beam as beam

from beam_pipelines.run.directory import Run
from schemas.corpus import CorpusFile, Reject
from schemas.errors import InputError, RunError
from schemas.fetch import FetchSettings
from transforms.fetch.address_lists import read_addresses
from transforms.fetch.agent import user_agent
from transforms.fetch.beam import VisitHosts
from transforms.fetch.jobs import Failure, Receipt, new_job
from transforms.fetch.links import LinkFilter
from transforms.fetch.pages import STAGE, flags, markup_of, write_warc
from transforms.fetch.responses import Response, ResponseCache
from transforms.fetch.visit import NOT_CACHED
from transforms.storage import files
from transforms.storage.beam import Spread, WriteDataset, WriteRejects, WriteTotals, rejects_of
from transforms.storage.dataset import Dataset, read_records, write_records

PAGES = "pages"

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
    fetched = run.step("fetch", "Fetching pages", lambda folder: _fetch(run, settings, folder))
    receipts = Dataset(files.join(run.folder("fetch"), "receipts"), Receipt, fetched["partitions"])
    sizes = run.step("archive", "Saving the pages", lambda folder: _archive(run, settings, receipts, folder))
    return Fetched(
        tuple(CorpusFile(files.join(run.path, PAGES, name), size) for name, size in sorted(sizes.items())),
        [rejects_of(run.folder("fetch")), rejects_of(run.folder("archive"))],
    )


def _fetch(run: Run, settings: FetchSettings, folder: str) -> dict[str, int]:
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
    receipts, totals = (
        Dataset(files.join(folder, "receipts"), Receipt, partitions),
        files.join(folder, "totals.json"),
    )
    with run.launcher.pipeline("fetch") as pipeline:
        outcomes = (
            pipeline | Spread([*parts, bad_file]) | beam.FlatMap(_jobs, bad_file) | VisitHosts(settings)
        )
        pages, failures = outcomes | beam.Partition(lambda outcome, _: int(isinstance(outcome, Failure)), 2)
        _ = pages | WriteDataset(receipts, lambda receipt: receipt.final_url)
        _ = failures | beam.Map(lambda failure: failure.reject) | WriteRejects(folder)
        _ = (
            failures
            | "Count" >> beam.Map(lambda failure: {"transient": int(failure.transient)})
            | WriteTotals(totals)
        )
    if not receipts.count() and not run.manifest.inputs:
        first = min(rejects_of(folder), key=lambda reject: reject.source)
        message = f"no page could be fetched. {first.source}: {first.reason}"
        message += f" ({first.detail})." if first.detail else "."
        if files.read_json(totals).get("transient"):
            raise RunError(f"{message} The same command tries again.")
        raise InputError(f"{message} Check the addresses.")
    return {"partitions": partitions}


def _jobs(path: str, bad_file: str) -> Iterator[Any]:
    if path == bad_file:
        return map(Failure, read_records(path, Reject))
    return (
        new_job(address.url, listed=True, crawl=address.crawl) for address in read_records(path, _Address)
    )


def _archive(run: Run, settings: FetchSettings, receipts: Dataset[Receipt], folder: str) -> Any:
    pages, sizes = files.join(run.path, PAGES), files.join(folder, "sizes.json")
    files.delete_folder(pages)
    with run.launcher.pipeline("archive") as pipeline:
        saved = pipeline | Spread(range(receipts.partitions)) | beam.Map(_save, receipts, settings, pages)
        _ = saved | "Sizes" >> beam.Keys() | WriteTotals(sizes)
        _ = saved | "Flags" >> beam.FlatMap(lambda both: both[1]) | WriteRejects(folder)
    return files.read_json(sizes)


def _save(partition: int, receipts: Any, settings: FetchSettings, folder: str) -> tuple[Any, Any]:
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
        return {}, []
    with files.create_file(files.join(folder, name)) as stream:
        write_warc(stream, user_agent(settings.contact), responses())
        size = stream.tell()
    return {name: size}, rejects
