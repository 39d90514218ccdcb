"""The pauses between requests to one host."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import orjson

from transforms.fetch.cache import Cache
from transforms.fetch.retry import MAX_WAIT_SECONDS, TransientFailure


class Stopped(Exception):
    """The worker is shutting down."""


class HostPacer:
    """Counts a pause from the end of a reply, so that no delay in the network can shorten it.

    What it knows is stored, for whichever worker, cycle or resumed run next has the host.
    """

    def __init__(self, host: str, delay: float, folder: str, stop: threading.Event) -> None:
        self._host, self._delay, self._stop = host, delay, stop
        self._store = Cache(folder, "hosts")
        self._host_delay = 0.0
        self._closed_until = 0.0
        self._last_reply: float | None = None
        self._stored: bytes | None = None

    def slow_to(self, delay: float) -> None:
        """The host's own Crawl-delay."""
        self._host_delay = max(self._host_delay, delay)

    def wait(self, seconds: float) -> None:
        if self._stop.wait(max(0.0, seconds)):
            raise Stopped

    @contextmanager
    def turn(self) -> Iterator[None]:
        if self._last_reply is None:
            self._load()
        closed_for = self._closed_until - time.time()
        if closed_for > MAX_WAIT_SECONDS:
            detail = f"it asked not to be visited before {time.ctime(self._closed_until)}"
            raise TransientFailure("host asked for a pause", detail, closed_for)
        self._save()
        since = time.monotonic() - self._last_reply if self._last_reply else float("inf")
        self.wait(max(closed_for, max(self._delay, self._host_delay) - since))
        try:
            yield
        except TransientFailure as failure:
            if failure.retry_after:
                self._closed_until = time.time() + failure.retry_after
                self._save()
            raise
        finally:
            self._last_reply = time.monotonic()

    def _load(self) -> None:
        self._stored = self._store.get(self._host)
        if self._stored:
            delay, self._closed_until = orjson.loads(self._stored)
            self._host_delay = self._host_delay or delay
            # Workers share no clock, so the last reply is taken to have come just now.
            self._last_reply = time.monotonic()

    def _save(self) -> None:
        state = orjson.dumps([self._host_delay, self._closed_until])
        if state != self._stored:
            self._store.put(self._host, state)
            self._stored = state
