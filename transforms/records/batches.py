"""Which pages are read together. It depends on the pages alone, never on the workers."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from schemas.corpus import Page, Reject
from schemas.identity import hash64

BATCH_CHARACTERS = 16_000_000
# However small its pages are, a batch has about 200 at most.
_LEAST_WEIGHT = BATCH_CHARACTERS // 200

STAGE = "extract"
REPEATED_URL = "repeated URL"


def site_key(page: Page) -> str:
    """Files have no site, and those in one folder are taken for one."""
    return page.site or page.url.rpartition("/")[0]


def weight(page: Page) -> int:
    return max(len(page.html or page.text), _LEAST_WEIGHT)


def batch_count(site_weight: int) -> int:
    return math.ceil(site_weight / BATCH_CHARACTERS)


def batch_key(page: Page, large_sites: Mapping[str, int]) -> str:
    """`large_sites` gives the number of batches of each site that has several."""
    site = site_key(page)
    return f"{site}\t{hash64('batch', page.url) % large_sites.get(site, 1)}"


def in_batches(pages: Iterable[Page], large_sites: Mapping[str, int]) -> Iterator[list[Page]]:
    batches = defaultdict(list)
    for page in pages:
        batches[batch_key(page, large_sites)].append(page)
    return (sorted(batches[key], key=lambda page: page.url) for key in sorted(batches))


def one_per_url(pages: Iterable[Page], arrivals: Mapping[str, int] | None = None) -> Iterator[Page | Reject]:
    """The tables are keyed by URL. Of pages that share one, the last to be added stays, or else the longest.

    `arrivals` has the generation of each origin that came after the first.
    """
    kept: dict[str, Page] = {}

    def rank(page: Page) -> tuple[int, int, int]:
        return (arrivals or {}).get(page.origin, 1), len(page.html or page.text), hash64(repr(page))

    for page in pages:
        if (other := kept.setdefault(page.url, page)) is not page:
            kept[page.url] = max(page, other, key=rank)
            yield Reject(page.url, STAGE, REPEATED_URL)
    yield from kept.values()
