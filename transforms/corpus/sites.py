"""Which pages speak with one voice."""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList

_HOST = re.compile(r"https?://(?:[^/?#@]*@)?(\[[^\]]*\]|[^/:?#]+)(:\d+)?", re.IGNORECASE)


def site_of(url: str) -> str:
    """The domain that was registered, so that a thousand subdomains are one site. Empty for a file."""
    found = _HOST.match(url)
    return _site(found[1].lower().removesuffix("."), found[2] or "") if found else ""


@lru_cache(maxsize=4096)
def _site(host: str, port: str) -> str:
    if "." not in host or host.startswith("[") or host.replace(".", "").isdecimal():
        # Servers on one machine differ by nothing else.
        return host + port
    return _public_suffixes().privatesuffix(host) or host


@cache
def _public_suffixes() -> "PublicSuffixList":
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()
