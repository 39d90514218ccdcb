"""What a visit is asked to do: fetch a page, or crawl a site."""

import threading
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace

from schemas.corpus import Reject
from schemas.fetch import FetchSettings
from transforms.fetch.links import MAX_SITEMAP_BYTES, Hyperlink, LinkFilter, page_links, parse_sitemap
from transforms.fetch.pages import STAGE, markup_of
from transforms.fetch.responses import Response
from transforms.fetch.retry import RequestFailed, TransientFailure
from transforms.fetch.urls import host_of, normal_url, origin_of, with_scheme
from transforms.fetch.visit import DISALLOWED, NOT_CACHED, TOO_MANY_REDIRECTS, Elsewhere, Visit

MAX_SITEMAPS = 50

# As in a browser, a name that was typed without a scheme is then tried with http.
_NO_HTTPS = ("connection failed", "timeout", "bad certificate", NOT_CACHED)


@dataclass(frozen=True, slots=True)
class Errand:
    """A job that needs another host moves there and starts again, from what is in the cache by then."""

    url: str
    host: str
    """Whose visit it waits for."""
    listed: str = ""
    """Its first host, if the user named that."""
    crawl: bool = False
    failed: tuple["Failure", ...] = ()
    """A crawl's failures so far. They are not in the cache, and must not be asked for again."""


@dataclass(frozen=True, slots=True)
class Receipt:
    """The page that goes by `url` is in the cache under `final_url`."""

    url: str
    final_url: str


@dataclass(frozen=True, slots=True)
class Failure:
    reject: Reject
    transient: bool = False


def new_job(url: str, *, listed: bool = False, crawl: bool = False) -> Errand | Failure:
    """A listed address may lack its scheme."""
    try:
        host = host_of(normal_url(with_scheme(url) if listed else url))
    except RequestFailed as error:
        return _failure(url, error)
    return Errand(url, host, host if listed else "", crawl)


def _failure(url: str, error: RequestFailed) -> Failure:
    return Failure(Reject(url, STAGE, error.reason, error.detail), isinstance(error, TransientFailure))


def visit_host(
    host: str, jobs: Iterable[Errand], settings: FetchSettings, cache: str, stop: threading.Event, last: bool
) -> list[Receipt | Failure | Errand]:
    """Do one host's jobs in turn. Those that need another host are given back, if a round is left."""
    outcomes: list[Receipt | Failure | Errand] = []
    with closing(Visit(host, settings, cache, stop)) as visit:
        for job in sorted(set(jobs), key=lambda job: (job.url, job.crawl)):
            try:
                try:
                    response = visit.fetch(normal_url(with_scheme(job.url)), job.listed)
                except RequestFailed as error:
                    if with_scheme(job.url) == job.url or error.reason not in _NO_HTTPS:
                        raise
                    job = replace(job, url=with_scheme(job.url, "http"))
                    response = visit.fetch(normal_url(job.url), job.listed)
            except Elsewhere as elsewhere:
                too_far = RequestFailed(TOO_MANY_REDIRECTS, "they lead through too many hosts")
                outcomes.append(_failure(job.url, too_far) if last else replace(job, host=elsewhere.host))
            except RequestFailed as error:
                outcomes.append(_failure(job.url, error))
            else:
                if job.crawl:
                    outcomes += _Crawl(job, response, visit, settings).run(last)
                else:
                    outcomes.append(Receipt(with_scheme(job.url), response.url))
    return outcomes


class _Crawl:
    """Breadth first from the start page. Sitemaps are read only when the links run out."""

    def __init__(self, job: Errand, start: Response, visit: Visit, settings: FetchSettings) -> None:
        self._job, self._start, self._visit, self._settings = job, start, visit, settings
        self._site, self._filter = host_of(start.url), LinkFilter(settings.follow)
        self._seen = {normal_url(with_scheme(job.url)), start.url}
        self._queue: deque[str] = deque()
        self._room = settings.max_pages_per_site - 1
        self._receipts: dict[str, Receipt] = {}
        self._failed = {failure.reject.source: failure for failure in job.failed}

    def run(self, last: bool) -> list[Receipt | Failure | Errand]:
        try:
            self._keep(self._start)
            self._drain()
            for urls in self._sitemaps() if self._room else ():
                self._offer(map(Hyperlink, urls))
                # Not after each sitemap: they may be on another host, and each change of host takes a round.
                if len(self._queue) >= self._room:
                    self._drain()
                if not self._room:
                    break
            self._drain()
        except Elsewhere as elsewhere:
            if not last:
                return [replace(self._job, host=elsewhere.host, failed=tuple(self._failed.values()))]
            self._fail(self._job.url, RequestFailed("crawl cut short", "it needs too many other hosts"))
        return [*self._receipts.values(), *self._failed.values()]

    def _fail(self, url: str, error: RequestFailed) -> None:
        self._failed[url] = _failure(url, error)

    def _keep(self, response: Response) -> None:
        self._seen.add(response.url)
        self._receipts[response.url] = Receipt(response.url, response.url)
        if self._room and "nofollow" not in response.headers.get("x-robots-tag", "").lower():
            self._offer(page_links(markup_of(response), response.url))

    def _offer(self, links: Iterable[Hyperlink]) -> None:
        for link in links:
            if link.url not in self._seen and host_of(link.url) == self._site and self._filter.takes(link):
                self._seen.add(link.url)
                self._queue.append(link.url)

    def _drain(self) -> None:
        while self._queue and self._room:
            url = self._queue.popleft()
            if url not in self._failed:
                try:
                    response = self._visit.fetch(url, self._job.listed, within=self._site)
                except RequestFailed as error:
                    self._fail(url, error)
                else:
                    self._room -= 1
                    self._keep(response)
                    continue
            self._room -= self._failed[url].reject.reason != DISALLOWED

    def _sitemaps(self) -> Iterator[tuple[str, ...]]:
        try:
            named = self._visit.robots(self._start.url, self._job.listed).sitemaps
        except RequestFailed:
            named = ()
        guess = () if named else (f"{origin_of(self._start.url)}/sitemap.xml",)
        pending, read = deque(named or guess), set[str]()
        while pending and len(read) < MAX_SITEMAPS:
            if (address := pending.popleft()) in read:
                continue
            read.add(address)
            if address in self._failed:
                continue
            try:
                url = normal_url(address, self._start.url)
                sitemap = parse_sitemap(self._visit.fetch(url, self._job.listed, MAX_SITEMAP_BYTES).body, url)
            except RequestFailed as error:
                if address not in guess or isinstance(error, TransientFailure):
                    self._fail(address, RequestFailed("unreadable sitemap", str(error)))
                continue
            if sitemap.is_index:
                # A sitemap whose own address matches is the likeliest to list matching pages.
                pending += sorted(sitemap.urls, key=lambda url: not self._filter.matches(Hyperlink(url)))
            else:
                yield sitemap.urls
        if unread := set(pending) - read:
            detail = f"{len(unread):,} were left after {MAX_SITEMAPS}"
            self._fail(min(unread), RequestFailed("too many sitemaps", detail))
