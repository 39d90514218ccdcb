"""robots.txt, by RFC 9309.

Protego matches the paths. Where it departs from the RFC, it is given text on which the two agree.
"""

import re

from protego import Protego

from transforms.fetch.agent import PRODUCT
from transforms.fetch.responses import Response

MAX_ROBOTS_BYTES = 512 * 2**10
MAX_ROBOTS_AGE = 24 * 3600.0

_AGENT = re.compile(r"(\s*user[- ]?agent(?:\s*:\s*|\s+))([a-z_-]+|\*(?![^\s#]))?", re.IGNORECASE)
# With the misspellings that Protego knows.
_RULE = re.compile(r"\s*(allow|di[as]+l+[oa]w)\b", re.IGNORECASE)
_ALLOWED_INDEX = re.compile(r"^\s*allow\s*:\s*\S*/index\.html(?![^\s#])", re.IGNORECASE)
_ESCAPED_SLASH = re.compile("%2F", re.IGNORECASE)


class Robots:
    """The rules for this crawler. A file that is missing or forbidden sets none."""

    def __init__(self, response: Response | None) -> None:
        body = response.body if response and response.ok else b""
        if len(body) > MAX_ROBOTS_BYTES:
            body = body[:MAX_ROBOTS_BYTES].rpartition(b"\n")[0]
        lines = [_exact_agent(line) for line in body.decode("utf-8-sig", "replace").splitlines()]
        # Only a rule ends a group's list of agents, but a Crawl-delay is meant for those above it.
        self._rules = Protego.parse(
            "\n".join(_exact_rule(line) for line in lines if _AGENT.match(line) or _RULE.match(line))
        )
        as_written = Protego.parse("\n".join(lines))
        self.delay = as_written.crawl_delay(PRODUCT) or 0.0
        self.sitemaps = tuple(as_written.sitemaps)

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(_plain_query(url), PRODUCT)


def _exact_agent(line: str) -> str:
    """Protego would take a group for "know" as ours."""
    if not (agent := _AGENT.match(line)):
        return line
    name = (agent[2] or "").lower()
    return f"User-agent: {name if name in (PRODUCT, '*') else 'other'}"


def _exact_rule(line: str) -> str:
    """Protego would let /index.html stand for /."""
    return _plain_query(_ALLOWED_INDEX.sub(r"\g<0>*", line))


def _plain_query(text: str) -> str:
    """In a query, unlike a path, a slash is the same whether it is escaped or not."""
    path, mark, query = text.partition("?")
    return path + mark + _ESCAPED_SLASH.sub("/", query)
