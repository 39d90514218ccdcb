"""The links of a page or a sitemap, and which of them a crawl takes."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import unquote
from xml.etree import ElementTree

import re2

from schemas.errors import InputError
from transforms.corpus.html import NestedTooDeeply, parse_html
from transforms.fetch.retry import RequestFailed
from transforms.fetch.urls import normal_url, origin_of

# The sitemap protocol's own limit.
MAX_SITEMAP_BYTES = 50 * 2**20

_NOT_A_PAGE = re.compile(
    r"\.(jpe?g|png|gif|webp|avif|svg|ico|bmp|tiff?|css|js|mp[34]|avi|mov|webm|wav|zip|gz|tar|rar|7z|exe|dmg"
    r"|iso|woff2?|ttf|xlsx?|pptx?|rss|xml)$",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Hyperlink:
    url: str
    text: str = ""


class LinkFilter:
    """The user's --follow, on a linear-time engine."""

    def __init__(self, pattern: str | None) -> None:
        options = re2.Options()
        options.case_sensitive, options.log_errors = False, False
        try:
            self._pattern = re2.compile(pattern, options) if pattern else None
        except re2.error as error:
            problem = error.args[0].decode(errors="replace")
            raise InputError(
                f"--follow '{pattern}': {problem}. Give a regular expression such as 'contact|about', "
                "without look-around or back-references."
            ) from error

    def takes(self, link: Hyperlink) -> bool:
        return not _NOT_A_PAGE.search(link.url.partition("?")[0]) and self.matches(link)

    def matches(self, link: Hyperlink) -> bool:
        if self._pattern is None:
            return True
        search, origin = self._pattern.search, len(origin_of(link.url))
        # A word in the host's name alone would match every link on the site.
        whole = search(link.url)
        return bool(
            (whole and whole.end() > origin)
            or search(unquote(link.url[origin:]))
            or (link.text and search(link.text))
        )


def page_links(html: str, url: str) -> Iterator[Hyperlink]:
    """In the page's order, without those marked nofollow."""
    try:
        tree = parse_html(html)
    except NestedTooDeeply:
        return
    if tree.css_first('meta[name="robots" i]:is([content*="nofollow" i], [content="none" i])'):
        return
    if base := tree.css_first("base[href]"):
        with suppress(RequestFailed):
            url = normal_url(base.attributes["href"] or "", url)
    for node in tree.css(':is(a, area)[href]:not([rel~="nofollow" i]), frame[src]'):
        with suppress(RequestFailed):
            target = node.attributes.get("href") or node.attributes.get("src") or ""
            yield Hyperlink(normal_url(target, url), " ".join(node.text().split()))


@dataclass(frozen=True)
class Sitemap:
    urls: tuple[str, ...]
    is_index: bool = False
    """Whether the addresses are those of further sitemaps."""


def parse_sitemap(body: bytes, url: str) -> Sitemap:
    """XML or one address a line, plain or gzipped."""
    try:
        if body.startswith(b"\x1f\x8b"):
            body = gzip.open(io.BytesIO(body)).read(MAX_SITEMAP_BYTES + 1)  # noqa: SIM115
        if len(body) > MAX_SITEMAP_BYTES:
            raise RequestFailed("bad sitemap", f"over {MAX_SITEMAP_BYTES // 2**20} MB")
        body = body.removeprefix(b"\xef\xbb\xbf").strip()
        if body.startswith(b"http"):
            kind, found = "urlset", body.decode(errors="replace").split()
        else:
            root = ElementTree.fromstring(body)
            kind, found = root.tag.rpartition("}")[2], [loc.text or "" for loc in root.iterfind("*/{*}loc")]
    except (ElementTree.ParseError, OSError, EOFError, ValueError, LookupError, zlib.error) as error:
        raise RequestFailed("bad sitemap", str(error)) from error
    if kind not in ("urlset", "sitemapindex"):
        raise RequestFailed("bad sitemap", f"its root is <{kind[:40]}>")
    urls = []
    for address in found:
        with suppress(RequestFailed):
            urls.append(normal_url(address, url))
    return Sitemap(tuple(urls), kind == "sitemapindex")
