"""A visit to one host: the only place from which that host is asked for anything."""

import threading
import time
from collections.abc import Callable

from schemas.fetch import FetchSettings
from transforms.fetch import guard
from transforms.fetch.agent import user_agent
from transforms.fetch.client import Client
from transforms.fetch.pacing import HostPacer
from transforms.fetch.responses import Response, ResponseCache
from transforms.fetch.retry import MAX_WAIT_SECONDS, RequestFailed, TransientFailure, with_retries
from transforms.fetch.robots import MAX_ROBOTS_AGE, MAX_ROBOTS_BYTES, Robots
from transforms.fetch.urls import host_of, normal_url, origin_of

MAX_REDIRECTS = 10
MAX_FAILURES_IN_A_ROW = 8

DISALLOWED = "disallowed by robots.txt"
NOT_CACHED = "not in the cache"
TOO_MANY_REDIRECTS = "too many redirects"


class Elsewhere(Exception):
    """The next request is for another host, whose own visit must make it."""

    def __init__(self, host: str) -> None:
        super().__init__(host)
        self.host = host


class Visit:
    """Answers from the cache for any host, and from the network for its own.

    `listed` is the host that the user named, if any, which may be a private one.
    """

    def __init__(self, host: str, settings: FetchSettings, cache: str, stop: threading.Event) -> None:
        self._host, self._settings = host, settings
        self._cache, self._robots_cache = ResponseCache(cache), ResponseCache(cache, "robots")
        self._pacer = HostPacer(host, settings.delay, cache, stop)
        self._client = Client(user_agent(settings.contact), settings.timeout)
        self._robots: dict[tuple[str, str], Robots | RequestFailed] = {}
        self._failures = 0

    def close(self) -> None:
        self._client.close()

    def fetch(self, url: str, listed: str = "", max_bytes: int | None = None, within: str = "") -> Response:
        """The successful response at the end of a normal address's redirects, which stay `within` a host."""

        def get(hop: str) -> Response:
            if within and host_of(hop) != within:
                raise RequestFailed("redirect leaves the site", hop)
            if response := self._cache.get(hop):
                # The guard's answer must not depend on what somebody else was allowed to fetch.
                if response.private and not self._may_be_private(hop, listed):
                    raise guard.refusal(host_of(hop))
                return response
            return self._page(hop, listed, max_bytes or self._settings.max_bytes)

        response = _follow(url, get)
        if not response.ok:
            raise RequestFailed(f"HTTP status {response.status}", response.url if response.url != url else "")
        return response

    def robots(self, url: str, listed: str) -> Robots:
        key = origin_of(url), listed
        if key not in self._robots:
            self._robots[key] = self._load_robots(*key)
        if isinstance(robots := self._robots[key], RequestFailed):
            raise robots.with_traceback(None)
        return robots

    def _load_robots(self, origin: str, listed: str) -> Robots | RequestFailed:
        def get(url: str) -> Response:
            response = self._robots_cache.get(url)
            if not response or (time.time() - response.time > MAX_ROBOTS_AGE and not self._settings.offline):
                response = self._request(url, listed, MAX_ROBOTS_BYTES)
                self._robots_cache.put(response)
            return response

        try:
            robots = Robots(_follow(f"{origin}/robots.txt", get))
        except TransientFailure as failure:
            return TransientFailure(failure.reason, f"{origin}/robots.txt could not be read ({failure})")
        except RequestFailed as failure:
            return Robots(None) if failure.reason == TOO_MANY_REDIRECTS else failure
        if host_of(f"{origin}/") == self._host and robots.delay <= MAX_WAIT_SECONDS:
            self._pacer.slow_to(robots.delay)
        return robots

    def _page(self, url: str, listed: str, max_bytes: int) -> Response:
        # Rules first: they may redirect to another host, and the job may have come here for them.
        robots = self.robots(url, listed)
        if not robots.allows(url):
            raise RequestFailed(DISALLOWED, url)
        if robots.delay > MAX_WAIT_SECONDS:
            raise RequestFailed(
                "Crawl-delay too long", f"{robots.delay:g} s; the limit is {MAX_WAIT_SECONDS:g}"
            )
        response = self._request(url, listed, max_bytes)
        if len(response.body) > max_bytes:
            raise RequestFailed("document too large", f"over {max_bytes / 2**20:g} MB; see --max-document-mb")
        self._cache.put(response)
        return response

    def _may_be_private(self, url: str, listed: str) -> bool:
        return self._settings.allow_private or host_of(url) == listed

    def _request(self, url: str, listed: str, max_bytes: int) -> Response:
        settings = self._settings
        if settings.offline:
            raise TransientFailure(NOT_CACHED, "--offline sends no request")
        if host_of(url) != self._host:
            raise Elsewhere(host_of(url))
        if self._failures >= MAX_FAILURES_IN_A_ROW:
            raise TransientFailure("host keeps failing", f"given up after {self._failures} pages in a row")

        def attempt() -> Response:
            with self._pacer.turn():
                return self._client.get(url, max_bytes, allow_private=self._may_be_private(url, listed))

        try:
            response = with_retries(attempt, settings.attempts, settings.backoff, self._pacer.wait)
        except TransientFailure as failure:
            # A 500 is one page's fault, and a pause that the host asked for costs no request.
            self._failures += failure.reason != "HTTP status 500" and failure.retry_after <= MAX_WAIT_SECONDS
            raise
        self._failures = 0
        return response


def _follow(url: str, get: Callable[[str], Response]) -> Response:
    for _ in range(MAX_REDIRECTS + 1):
        response = get(url)
        if response.redirect is None:
            return response
        url = normal_url(response.redirect, url)
    raise RequestFailed(TOO_MANY_REDIRECTS, f"more than {MAX_REDIRECTS}")
