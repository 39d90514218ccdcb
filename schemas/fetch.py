"""How pages are fetched, and which."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from schemas.corpus import ReadOptions
from schemas.errors import InputError
from schemas.identity import content_id

CONTACT_VARIABLE = "KNOWITALL_CONTACT"

# The longest wait, in seconds, that threads and sockets take.
_LARGEST = 2**33


@dataclass(frozen=True)
class FetchSettings:
    urls: str | None = None
    """A file of addresses to fetch."""
    sites: str | None = None
    """A file of addresses to crawl from."""
    follow: str | None = None
    """A regular expression for the links that a crawl takes. None takes all on the site."""
    max_pages_per_site: int = 50
    contact: str | None = None
    """The operator's email or web address, for the User-Agent."""
    allow_private: bool = False
    offline: bool = False
    cache: str | None = None
    """The folder of stored replies, on any Beam file system."""
    delay: float = 1.0
    """Seconds from one reply to the next request to the same host, unless robots.txt asks for more."""
    timeout: float = 30.0
    """Seconds for one request, from connecting to the last byte."""
    attempts: int = 6
    backoff: float = 0.25
    """Seconds before the first retry. Each further one waits twice as long."""
    max_bytes: int = ReadOptions().max_document_bytes
    """The largest page, once decompressed."""

    def __post_init__(self) -> None:
        least = {"max_pages_per_site": 1, "delay": 0, "timeout": 0.001, "attempts": 1, "max_bytes": 1}
        for name, value in least.items():
            if not value <= getattr(self, name) <= _LARGEST:
                raise InputError(f"{name} is {getattr(self, name)}: expected {value} to {_LARGEST:,}.")

    @property
    def wants_pages(self) -> bool:
        return bool(self.urls or self.sites)

    def for_run(self, run_path: str) -> Self:
        """With the cache in the run directory, unless it has a place of its own."""
        cache = str(self.cache or "") or f"{run_path.rstrip('/')}/cache"
        # Workers have another working directory.
        return replace(self, cache=cache if "://" in cache else str(Path(cache).expanduser().absolute()))

    def identity(self) -> dict[str, object]:
        """What must be the same for a run to be resumed. Lists count by their content, not their path."""
        lists = {"urls": self.urls, "sites": self.sites}
        identity: dict[str, object] = {name: _digest(path) for name, path in lists.items() if path}
        if self.sites:
            identity |= {"follow": self.follow, "max_pages_per_site": self.max_pages_per_site}
        return identity


def _digest(path: str) -> str:
    from schemas.user_files import read_text

    return content_id(*read_text(Path(path)).split())
