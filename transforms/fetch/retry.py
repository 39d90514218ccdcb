"""Bounded retries that honour Retry-After.

urllib3's own see neither a body that breaks off nor an error inside a reply, and would wait outside a
host's shared pace.
"""

import time
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import TypeVar

T = TypeVar("T")

MAX_WAIT_SECONDS = 120.0


class RequestFailed(Exception):
    """A request gave no answer. `reason` is a short fixed phrase, as in a Reject."""

    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(reason, detail)
        self.reason, self.detail = reason, detail

    def __str__(self) -> str:
        return f"{self.reason}: {self.detail}" if self.detail else self.reason


class TransientFailure(RequestFailed):
    """A failure that a later attempt may not meet. `retry_after` is the wait that the server asked for."""

    def __init__(self, reason: str, detail: str = "", retry_after: float = 0.0) -> None:
        super().__init__(reason, detail)
        self.retry_after = retry_after


def raise_if_transient(status: int, headers: Mapping[str, str]) -> None:
    if status in (408, 429) or status >= 500:
        wait = retry_after(headers)
        detail = f"the server asks for a wait of {wait:,.0f} s" if wait else ""
        raise TransientFailure(f"HTTP status {status}", detail, wait)


def retry_after(headers: Mapping[str, str]) -> float:
    """The seconds that Retry-After asks for, or 0. A date is read against the server's own clock."""
    value = headers.get("Retry-After", "").strip()
    if value.replace(".", "", 1).isdecimal():
        return min(float(value), 1e9)
    until, now = _date(value), _date(headers.get("Date", "")) or datetime.now(UTC)
    return max(0.0, (until - now).total_seconds()) if until else 0.0


def _date(text: str) -> datetime | None:
    try:
        date = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return date if date.tzinfo else date.replace(tzinfo=UTC)


def with_retries(
    attempt: Callable[[], T], attempts: int, backoff: float, wait: Callable[[float], None] = time.sleep
) -> T:
    """Call `attempt` until it raises no TransientFailure. The last one is raised.

    So is one that asks for a wait of over MAX_WAIT_SECONDS: coming back sooner would be rude.
    """
    for number in range(attempts - 1):
        try:
            return attempt()
        except TransientFailure as failure:
            if failure.retry_after > MAX_WAIT_SECONDS:
                raise
            wait(max(failure.retry_after, min(backoff * 2**number, MAX_WAIT_SECONDS)))
    return attempt()
