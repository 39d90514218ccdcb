"""An index on OpenSearch or Elasticsearch: the user's own, or one that `knowitall index` loaded."""

import base64
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import quote, urlsplit

import orjson

from schemas.codec import from_row
from schemas.corpus import Document, Page
from schemas.engines import EngineSpec
from schemas.search import Query
from transforms.corpus.sites import site_of
from transforms.engines import opensearch_layout as layout
from transforms.engines.engine import Counter, Hit, Limits, PageStore, Results, Searcher
from transforms.engines.http import EngineUnusable, JsonObject, Reply
from transforms.engines.options import MAX_PAGE_SIZE, web_address
from transforms.fetch.retry import RequestFailed, TransientFailure

_WINDOW = "index.max_result_window"
_FIELDS = ("text", "url", "title")
# The same replicas answer each page of a query, so that ties keep their order.
_PREFERENCE = {"preference": "knowitall"}


class OpenSearch(Searcher, Counter, PageStore):
    defaults = Limits(
        rate=None,
        page_size=1000,
        window=10_000,
        counts_per_request=200,
        pages_per_request=50,
        default_pages=None,
        default_counts=None,
    )
    options = (*_FIELDS, "sort", "user")

    def __init__(self, spec: EngineSpec, contact: str | None) -> None:
        super().__init__(spec, contact)
        example = f"{spec.name}=http://localhost:9200/documents"
        if not urlsplit(web_address(spec, spec.target, example)).path:
            raise spec.error(f"the address must end with the name of an index, as in {example}.")
        if "user" in spec.options and "key" not in spec.options:
            raise spec.error("user= needs a password. Say where it is, as in key=env:OPENSEARCH_PASSWORD.")
        self._text, self._url, self._title = (spec.options.get(name, name) for name in _FIELDS)
        self._loaded = False
        self._sort_by(spec.options.get("sort"))

    def credentials(self, key: str) -> dict[str, str]:
        if user := self.spec.options.get("user"):
            return {"Authorization": "Basic " + base64.b64encode(f"{user}:{key}".encode()).decode()}
        return {"Authorization": f"{'ApiKey' if self.spec.name == 'elasticsearch' else 'Bearer'} {key}"}

    def inspect(self) -> dict[str, object]:
        """The size and the latest write tell a changed index, whose cached replies no longer hold."""
        with_text = {"bool": {"must": {"match_all": {}}, "should": {"exists": {"field": self._text}}}}
        latest = {"latest": {"max": {"field": "_seq_no"}}}
        found = self._search({"query": with_text, "size": 1, "track_total_hits": True, "aggs": latest})
        if not found["hits"]["hits"]:
            raise self.spec.error("the index is empty. Load it with 'knowitall index', or name another.")
        source = found["hits"]["hits"][0].get("_source", {})
        if layout.STAMP not in source and not _field(source, self._text):
            raise self.spec.error(
                f"its documents have no text in '{self._text}'. Name the field with text=FIELD. "
                f"One has these: {', '.join(list(source)[:20]) or 'none, since _source is off'}."
            )
        if layout.STAMP not in source:
            self._require_phrase_search(_field(source, self._text))
        if source.get(layout.STAMP, layout.FORMAT) != layout.FORMAT:
            raise self.spec.error("another release of knowitall loaded this index. Load a new one.")
        return {
            "loaded": layout.STAMP in source,
            "documents": found["hits"]["total"]["value"],
            "latest": found["aggregations"]["latest"]["value"],
            "first": found["hits"]["hits"][0]["_id"],
            "window": self._stated_window(),
        }

    def _stated_window(self) -> int | None:
        """None if it is the usual one, or if this user may not read the settings."""
        reply = self.http.request("GET", f"{self.spec.target}/_settings/{_WINDOW}?flat_settings=true")
        if 400 <= reply.status < 500 and reply.status not in (408, 429):
            return None
        return min(
            (
                int(index["settings"][_WINDOW])
                for index in reply.json().values()
                if _WINDOW in index["settings"]
            ),
            default=None,
        )

    def _require_phrase_search(self, text: str) -> None:
        """A field that is not indexed by word matches nothing, and the engine sees no error in that."""
        words = text.partition("\n")[0].split()
        if len(words) < 3:
            return
        (count,) = self.count([Query((" ".join(words[:-1][:20]),))])
        if isinstance(count, TransientFailure):
            raise count
        if count == 0 or isinstance(count, RequestFailed):
            raise self.spec.error(
                f"phrases cannot be found in '{self._text}'. Name a field of type text, indexed with "
                "positions, with text=FIELD; or load a new index with 'knowitall index'."
            )

    def adapt(self, learned: Mapping[str, Any]) -> None:
        limits = self.limits
        most = min(learned.get("window") or MAX_PAGE_SIZE, limits.window or MAX_PAGE_SIZE)
        self.limits = replace(
            limits,
            window=limits.window and min(limits.window, learned.get("window") or limits.window),
            page_size=min(limits.page_size, most),
            pages_per_request=min(limits.pages_per_request, most),
        )
        if learned.get("loaded"):
            self._loaded = True
            self._sort_by(layout.ORDER)

    def _sort_by(self, field: str | None) -> None:
        """With a unique field to go on from, there is no window, unless the user sets one."""
        self._sort = field
        self._resumes = bool(field) and "window" not in self.spec.options
        if self._resumes:
            self.limits = replace(self.limits, window=None)

    def search(self, query: Query, page: int, after: str) -> Results:
        size = self.limits.page_size
        request = {"query": self._query(query), "size": size, "_source": False}
        request |= {"sort": [self._sort]} if self._sort else {}
        if not self._resumes:
            request |= {"from": page * size, "track_total_hits": True}
        elif after:
            request["search_after"] = orjson.loads(after)
        found = self._search(request)["hits"]
        hits = tuple(map(self._hit, found["hits"]))
        if self._resumes:
            last = orjson.dumps(found["hits"][-1]["sort"]).decode() if hits else ""
            return Results(hits, len(hits) == size, after=last)
        total = found["total"]["value"]
        return Results(hits, total > (page + 1) * size, total)

    def count(self, queries: Sequence[Query]) -> Sequence[int | RequestFailed]:
        searches = ({"query": self._query(query), "size": 0, "track_total_hits": True} for query in queries)
        body = self.send_lines("_msearch", (line for search in searches for line in ({}, search)))
        if len(body["responses"]) != len(queries):
            raise TransientFailure("partial result", "the reply left some counts out")
        return [_failure(it) or _exact(it["hits"]["total"]) for it in body["responses"]]

    def pages(self, hits: Sequence[Hit]) -> Sequence[Page | Document | RequestFailed]:
        # A search, unlike _mget, needs neither a document's routing nor any further permission.
        places = (hit.locator.split("/", 1) for hit in hits)
        wanted = [
            {"bool": {"filter": [{"term": {"_index": i}}, {"ids": {"values": [d]}}]}} for i, d in places
        ]
        fields = layout.STORED if self._loaded else [self._text, self._title, self._url]
        found = self._search({"query": {"bool": {"should": wanted}}, "size": len(hits), "_source": fields})
        sources = {_locator(it): it.get("_source", {}) for it in found["hits"]["hits"]}
        return [self._page(hit, sources.get(hit.locator)) for hit in hits]

    def send_lines(self, endpoint: str, lines: Iterable[object]) -> JsonObject:
        data = b"".join(orjson.dumps(line) + b"\n" for line in lines)
        headers = {"Content-Type": "application/x-ndjson"}
        return _body(self.http.request("POST", f"{self.spec.target}/{endpoint}", data=data, headers=headers))

    def _search(self, request: Mapping[str, object]) -> JsonObject:
        body = _body(
            self.http.request("POST", f"{self.spec.target}/_search", params=_PREFERENCE, json=request)
        )
        if failure := _failure(body):
            raise failure
        return body

    def _query(self, query: Query) -> dict[str, object]:
        """Phrases are values in the request, and are never parsed as syntax."""

        def match(phrase: str) -> dict[str, object]:
            return layout.match(phrase) if self._loaded else {"match_phrase": {self._text: phrase}}

        return {"bool": {"must": [*map(match, query.phrases)], "must_not": [*map(match, query.excluded)]}}

    def _hit(self, found: JsonObject) -> Hit:
        """Named by its place in the index, since the passages of one page may share a URL."""
        server = self.spec.target.rpartition("/")[0]
        return Hit(f"{server}/{found['_index']}/_doc/{quote(found['_id'], '')}", _locator(found))

    def _page(self, hit: Hit, source: JsonObject | None) -> Page | Document | RequestFailed:
        if source is None:
            return RequestFailed("page is gone")
        if self._loaded:
            return from_row(Document, source)
        url = _field(source, self._url).partition("\n")[0]
        return Page(url or hit.url, _field(source, self._title), site_of(url), _field(source, self._text))


def _locator(found: JsonObject) -> str:
    return f"{found['_index']}/{found['_id']}"


def _field(value: object, path: str) -> str:
    """The text at a dotted path, with one line for each item of an array."""
    if isinstance(value, list):
        return "\n".join(filter(None, (_field(item, path) for item in value)))
    if not isinstance(value, dict):
        return "" if value is None or path else str(value)
    keys = (key for key in value if f"{path}.".startswith(f"{key}."))
    return "\n".join(filter(None, (_field(value[key], path[len(key) + 1 :]) for key in keys)))


def _body(reply: Reply) -> JsonObject:
    if reply.status == 404 and b"index_not_found" in reply.body:
        raise EngineUnusable("there is no such index. Check its name.")
    body: JsonObject = reply.json()
    return body


def _failure(body: JsonObject) -> RequestFailed | None:
    if "error" in body:
        return item_failure(body)
    shards = body["_shards"]
    if body["timed_out"] or body.get("terminated_early"):
        return TransientFailure("partial result", "the search ended early")
    if shards["failed"] or shards["successful"] < shards["total"]:
        return TransientFailure(
            "partial result", f"{shards['successful']} of {shards['total']} shards answered"
        )
    return None


def item_failure(item: JsonObject) -> RequestFailed:
    """The failure of one item of a bulk request."""
    kind = RequestFailed if item.get("status") == 400 else TransientFailure
    return kind("error in the reply", orjson.dumps(item["error"]).decode())


def _exact(total: JsonObject) -> int | RequestFailed:
    count: int = total["value"]
    return count if total["relation"] == "eq" else RequestFailed("inexact count", f"at least {count:,}")
