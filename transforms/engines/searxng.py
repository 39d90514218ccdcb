"""A SearXNG instance."""

from functools import cached_property

from schemas.engines import EngineSpec
from schemas.search import Query
from schemas.user_files import did_you_mean
from transforms.engines.engine import Hit, Limits, Results, Searcher
from transforms.engines.http import EngineUnusable, JsonObject
from transforms.engines.options import web_address
from transforms.engines.syntax import query_string
from transforms.fetch.retry import TransientFailure, retry_after

# It sets no limit itself, but the engines behind it ignore the end of a long query.
MAX_WORDS = 32
_LIMITED = (
    "its limiter allows only a few JSON requests an hour. "
    "Add your address to pass_ip in its limiter.toml, or turn server.limiter off"
)


class Searxng(Searcher):
    # The size of a page is up to the instance, so the window is in effect ten pages.
    defaults = Limits(rate=0.5, page_size=10, window=100)
    options = ("engines", "language")

    def __init__(self, spec: EngineSpec, contact: str | None) -> None:
        super().__init__(spec, contact)
        self._url = web_address(spec, spec.target, "searxng=http://localhost:8888").removesuffix("/search")
        self._named = [name for name in map(str.strip, spec.options.get("engines", "").split(",")) if name]
        self._language = spec.options.get("language", "en")
        if not (self._language.isascii() and self._language.replace("-", "").isalnum()):
            raise spec.error("language= expects a code such as en or en-GB.")

    def fits(self, query: Query) -> bool:
        return len(query_string(query).split()) <= MAX_WORDS

    def inspect(self) -> dict[str, object]:
        """It leaves out an engine that it lacks without a word, and asks all if it lacks every one."""
        for name in self._named:
            if self._engines and name not in self._engines:
                raise self.spec.error(f"it has no engine '{name}'. {did_you_mean(name, self._engines)}")
        self.search(Query(("water",)), 0, "")
        return {}

    def search(self, query: Query, page: int, after: str) -> Results:
        parameters = {
            "q": query_string(query, bare_exclusions=True),
            "format": "json",
            "pageno": page + 1,
            "language": self._language,
            "engines": self.spec.options.get("engines"),
        }
        # Its limiter refuses a request that names no language or does not accept HTML.
        headers = {"Accept": "application/json, text/html;q=0.1", "Accept-Language": self._language}
        reply = self.http.request("GET", f"{self._url}/search", params=parameters, headers=headers)
        if reply.status == 403:
            raise EngineUnusable(
                "it refuses to answer in JSON (HTTP status 403). "
                "Add json to search.formats in its settings.yml."
            )
        if reply.status == 429:
            raise TransientFailure("HTTP status 429", _LIMITED, retry_after(reply.headers))
        body = reply.json()
        if "error" in body:
            raise TransientFailure("error in the reply", str(body["error"]))
        hits = tuple(Hit(result["url"]) for result in body["results"] if result.get("url"))
        failed = body.get("unresponsive_engines")
        if not hits and failed and not self._has_answered({name for name, _ in failed}, page):
            raise TransientFailure("partial result", "; ".join(": ".join(pair) for pair in failed))
        return Results(hits, bool(hits), snippets=tuple(it.get("content") or "" for it in body["results"]))

    def _has_answered(self, failed: set[str], page: int) -> bool:
        """Whether an empty page is the word of an engine that works. Most instances have some down."""
        if self._named:
            return not failed.issuperset(self._named)
        if not self._engines:
            return page > 0
        # Those without pages, such as its dictionaries and converters, have nothing for any query of ours.
        return any(
            engine["enabled"] and engine["paging"] and "general" in engine["categories"]
            for name, engine in self._engines.items()
            if name not in failed
        )

    @cached_property
    def _engines(self) -> dict[str, JsonObject]:
        """By name. None are known if the instance hides its settings."""
        reply = self.http.request("GET", f"{self._url}/config")
        if 300 <= reply.status < 500 and reply.status not in (408, 429):
            return {}
        return {engine["name"]: engine for engine in reply.json()["engines"]}
