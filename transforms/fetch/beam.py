"""Fetching as PTransforms."""

import atexit
import shutil
import tempfile
import threading
import uuid
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import replace
from typing import TypedDict, Unpack

import apache_beam as beam
from apache_beam.options.pipeline_options import GoogleCloudOptions
from apache_beam.transforms.window import GlobalWindows
from apache_beam.utils.windowed_value import WindowedValue

from schemas.corpus import Page, Reject
from schemas.errors import InputError
from schemas.fetch import FetchSettings
from transforms.fetch.jobs import Errand, Failure, Receipt, new_job, visit_host
from transforms.fetch.pages import STAGE, read_response
from transforms.fetch.responses import ResponseCache
from transforms.fetch.visit import NOT_CACHED
from transforms.storage import files
from transforms.storage.beam import Composite, Outcome, SplitRejects

HOSTS_AT_ONCE = 64
# Beam has no loops, so this many rounds are laid out. A job takes another each time it changes host.
ROUNDS = 10

_Visited = Receipt | Failure | Errand


class _Choices(TypedDict, total=False):
    contact: str | None
    cache: str | None
    delay: float
    timeout: float
    attempts: int
    max_bytes: int
    allow_private: bool
    offline: bool


class FetchPages(Composite):
    """Turns a bounded collection of URLs into Pages, with a Reject for each that gives none.

        pages, rejects = urls | FetchPages(contact="me@example.org")

    It obeys robots.txt, and waits `delay` seconds between requests to a host however many workers there
    are. Replies are kept in `cache`, a folder that all workers can reach, and a later pipeline does not
    ask for them again. Without one, a new folder under `scratch` or the pipeline's temp_location is used,
    or else a temporary one on this machine. The keywords replace fields of `settings`.

    The input may also have what `new_job` gives. `into` takes the Receipts and Failures, in place of reading
    them into Pages, and gives the results and rejects.
    """

    def __init__(
        self,
        settings: FetchSettings | None = None,
        scratch: str | None = None,
        into: Composite | None = None,
        **choices: Unpack[_Choices],
    ) -> None:
        super().__init__()
        self._settings, self._scratch = replace(settings or FetchSettings(), **choices), scratch
        self._into = into
        if self._settings.offline and not (self._settings.cache or scratch):
            raise InputError("FetchPages(offline=True) answers from a cache. Name its folder with cache=.")

    def expand(self, urls: beam.PCollection) -> Outcome:
        if not urls.is_bounded:
            raise InputError("FetchPages needs a bounded collection: it paces a host by gathering its URLs.")
        settings = self._settings.for_run(self._settings.cache or self._scratch or _new_folder(urls.pipeline))
        outcome: Outcome = (
            urls
            # A host in two windows would have two visitors.
            | beam.WindowInto(GlobalWindows())
            | "Plan" >> beam.Map(lambda url: url if isinstance(url, Errand | Failure) else new_job(url))
            | VisitHosts(settings)
            | (_ReadResponses(settings) if self._into is None else self._into)
        )
        return outcome


class _ReadResponses(Composite):
    def __init__(self, settings: FetchSettings) -> None:
        super().__init__()
        self._settings = settings

    def expand(self, visited: beam.PCollection) -> Outcome:
        # One host may have most of the pages, and reading them need not stay with its worker.
        outcome: Outcome = visited | beam.Reshuffle() | beam.FlatMap(_read, self._settings) | SplitRejects()
        return outcome


def _new_folder(pipeline: beam.Pipeline) -> str:
    if shared := pipeline.options.view_as(GoogleCloudOptions).temp_location:
        return files.join(shared, f"knowitall-{uuid.uuid4().hex}")
    folder = tempfile.mkdtemp(prefix="knowitall-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def _read(outcome: Receipt | Failure, settings: FetchSettings) -> Iterable[Page | Reject]:
    if isinstance(outcome, Failure):
        return [outcome.reject]
    if response := ResponseCache(str(settings.cache)).get(outcome.final_url):
        return read_response(outcome.url, response, settings.max_bytes)
    return [Reject(outcome.url, STAGE, NOT_CACHED, "do all workers see the same cache folder?")]


class VisitHosts(beam.PTransform):
    """Turns Jobs into Receipts and Failures. Grouping by host is what paces each across all workers."""

    def __init__(self, settings: FetchSettings) -> None:
        super().__init__()
        self._settings = settings

    def expand(self, mixed: beam.PCollection) -> beam.PCollection:
        finished = []
        for number in range(1, ROUNDS + 1):
            done, jobs = mixed | f"Unfinished{number}" >> beam.Partition(_is_job, 2)
            finished.append(done)
            mixed = (
                jobs
                | f"Key{number}"
                >> beam.Map(lambda job: (job.host, job)).with_output_types(tuple[str, Errand])
                | f"Group{number}" >> beam.GroupByKey()
                | f"Visit{number}" >> beam.ParDo(_Visit(self._settings, last=number == ROUNDS))
            )
        return [*finished, mixed] | beam.Flatten()


def _is_job(element: _Visited, _: int) -> int:
    return int(isinstance(element, Errand))


class _Visit(beam.DoFn):
    """Gives each host a thread, since a visit mostly waits."""

    def __init__(self, settings: FetchSettings, last: bool) -> None:
        self._settings, self._last = settings, last

    def start_bundle(self) -> None:
        self._pool = ThreadPoolExecutor(HOSTS_AT_ONCE, "visit")
        self._stop = threading.Event()
        self._running: set[Future[list[_Visited]]] = set()

    def process(self, group: tuple[str, Iterable[Errand]]) -> Iterator[_Visited]:
        host, jobs = group
        arguments = host, list(jobs), self._settings, str(self._settings.cache), self._stop, self._last
        self._running.add(self._pool.submit(visit_host, *arguments))
        yield from self._collect(HOSTS_AT_ONCE)

    def finish_bundle(self) -> Iterator[WindowedValue]:
        yield from map(GlobalWindows.windowed_value, self._collect(0))
        self._pool.shutdown()

    def _collect(self, leave: int) -> Iterator[_Visited]:
        try:
            while len(self._running) > leave:
                done, self._running = wait(self._running, return_when=FIRST_COMPLETED)
                for future in done:
                    yield from future.result()
        except BaseException:
            # The bundle may be retried elsewhere, and its hosts must not have two visitors.
            self._stop.set()
            self._pool.shutdown(wait=False, cancel_futures=True)
            raise
