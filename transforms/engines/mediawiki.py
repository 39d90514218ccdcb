"""The Action API of a MediaWiki site, such as Wikipedia."""

import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote, urljoin

from schemas.corpus import Page
from schemas.engines import EngineSpec
from schemas.search import Query
from transforms.corpus.wikitext import wikitext_page
from transforms.engines.engine import Counter, Hit, Limits, PageStore, Results, Searcher
from transforms.engines.http import EngineUnusable, JsonObject
from transforms.engines.options import web_address
from transforms.engines.syntax import query_string
from transforms.fetch.retry import RequestFailed, TransientFailure, retry_after

MAX_CHARACTERS, MAX_PAGE_SIZE = 300, 500

_COMMON = {"action": "query", "format": "json", "formatversion": 2, "errorformat": "plaintext", "maxlag": 5}
_NOT_ALLOWED = re.compile(r"readapidenied|search-text-disabled|mwoauth-.*|blocked|permissiondenied")
_NEVER_ANSWERED = re.compile(r".*too[-_](long|large)")


class MediaWiki(Searcher, Counter, PageStore):
    defaults = Limits(
        rate=3.0, page_size=MAX_PAGE_SIZE, window=10_000, pages_per_request=20, default_pages=2000
    )

    def __init__(self, spec: EngineSpec, contact: str | None) -> None:
        super().__init__(spec, contact)
        self._url = self._endpoint()
        if self.limits.page_size > MAX_PAGE_SIZE:
            raise spec.error(f"it gives at most {MAX_PAGE_SIZE} results a request. Lower page=.")

    def _endpoint(self) -> str:
        example = "mediawiki=https://wiki.example.org/w/api.php"
        if not web_address(self.spec, self.spec.target, example).endswith("/api.php"):
            raise self.spec.error(
                f"expected the address of api.php, as in {example}. The wiki's Special:Version page shows it."
            )
        return self.spec.target

    def fits(self, query: Query) -> bool:
        return len(query_string(query)) <= MAX_CHARACTERS

    def search(self, query: Query, page: int, after: str) -> Results:
        size = self.limits.page_size
        body = self._search(query, srlimit=size, sroffset=page * size, meta="siteinfo")
        site, summary = body["query"]["general"], body["query"].get("searchinfo", {})
        address = urljoin(self._url, site["server"]) + site["articlepath"]
        hits = tuple(
            Hit(address.replace("$1", quote(it["title"].replace(" ", "_"), "/:(),")), str(it["pageid"]))
            for it in body["query"]["search"]
        )
        reached = (page + 1) * size
        total = summary.get("totalhits")
        more = "continue" in body or bool(hits and total and total > reached)
        return Results(hits, more, None if summary.get("approximate_totalhits") else total)

    def count(self, queries: Sequence[Query]) -> Sequence[int | RequestFailed]:
        (query,) = queries
        if not self.fits(query):
            raise RequestFailed("query too long", f"over {MAX_CHARACTERS} characters")
        body = self._search(query, srlimit=1)["query"]
        summary = body.get("searchinfo", {})
        if summary.get("approximate_totalhits"):
            raise RequestFailed("inexact count", f"at least {summary['totalhits']:,}")
        if "totalhits" not in summary and body["search"]:
            raise EngineUnusable("its search gives no counts. Name another engine with --counter.")
        return [summary.get("totalhits", 0)]

    def pages(self, hits: Sequence[Hit]) -> Sequence[Page | RequestFailed]:
        ids = "|".join(hit.locator for hit in hits)
        body = self._ask(prop="revisions", rvprop="content", rvslots="main", pageids=ids)
        by_id = {str(page["pageid"]): page for page in body["query"]["pages"]}
        return [_page(hit, by_id.get(hit.locator, {})) for hit in hits]

    def render(self, page: Page) -> Page:
        return wikitext_page(page.url, page.title, page.text)

    def _search(self, query: Query, **parameters: str | int) -> Any:
        text = query_string(query)
        body = self._ask(
            list="search", srsearch=text, srwhat="text", srinfo="totalhits", srprop="", **parameters
        )
        # A search that times out says so in a warning, beside the results that it has so far.
        for warning in body.get("warnings", ()):
            if warning["module"].endswith("search"):
                raise TransientFailure("partial result", warning.get("text") or warning["code"])
        return body

    def _ask(self, **parameters: str | int) -> Any:
        reply = self.http.request("GET", self._url, params={**_COMMON, **parameters})
        body = reply.json()
        for error in body.get("errors") or ([body["error"]] if "error" in body else []):
            detail = f"{error['code']}: {error.get('text') or error.get('info')}"
            if _NOT_ALLOWED.fullmatch(error["code"]):
                raise EngineUnusable(
                    f"it refuses to search ({detail}). A private wiki needs a token in key=."
                )
            if _NEVER_ANSWERED.fullmatch(error["code"]):
                raise RequestFailed("query too long", detail)
            raise TransientFailure("error in the reply", detail, retry_after(reply.headers))
        return body


def _page(hit: Hit, found: JsonObject) -> Page | RequestFailed:
    if found.get("missing"):
        return RequestFailed("page is gone")
    if not found.get("revisions"):  # The reply was full before its turn came.
        return TransientFailure("partial result", "the reply left the page out")
    content = found["revisions"][0]["slots"]["main"].get("content")
    if content is None:
        return RequestFailed("page is gone", "its text is hidden")
    return Page(hit.url, found["title"], text=content)


class Wikipedia(MediaWiki):
    def _endpoint(self) -> str:
        if not (self.contact or "").strip():
            raise self.spec.error(
                "Wikipedia asks every program to name its operator. "
                "Give your email or web address with --contact."
            )
        if not re.fullmatch(r"[a-z][a-z-]{1,15}", edition := self.spec.target or "en"):
            raise self.spec.error(
                "expected an edition, as in wikipedia=simple. For an address, use mediawiki=URL."
            )
        return f"https://{edition}.wikipedia.org/w/api.php"
