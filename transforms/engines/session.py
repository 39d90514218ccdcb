"""One worker's use of one engine. Every answer is cached as soon as it arrives, and no failure ever is."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple, dataclass, field
from typing import Any, TypeVar

import orjson

from schemas.codec import from_row, to_row
from schemas.corpus import Document, Page, Reject
from schemas.engines import EngineSpec
from schemas.fetch import FetchSettings
from schemas.search import Query
from transforms.corpus.documents import to_document
from transforms.engines.caller import Caller
from transforms.engines.engine import Counter, Engine, Hit, PageStore, Results, Searcher
from transforms.engines.registry import make_engine
from transforms.fetch.cache import Cache
from transforms.fetch.retry import RequestFailed, TransientFailure

Item = TypeVar("Item")
Answer = TypeVar("Answer")

NOT_CACHED = "not in the cache"


@dataclass(frozen=True)
class EngineSource:
    """All that is sent to a worker about an engine. It has no key."""

    spec: EngineSpec
    settings: FetchSettings
    learned: dict[str, object] = field(default_factory=dict)

    def engine(self) -> Engine:
        engine = make_engine(self.spec, self.settings.contact)
        engine.adapt(self.learned)
        return engine

    @contextmanager
    def open(self) -> Iterator["Session"]:
        session = Session(self)
        try:
            yield session
        finally:
            session.engine.close()


class Session:
    def __init__(self, source: EngineSource) -> None:
        assert source.settings.cache, "FetchSettings.for_run gives the cache a place"
        self._source, self._offline = source, source.settings.offline
        self.engine = source.engine()
        self.caller = Caller(self.engine, source.settings.attempts, source.settings.backoff)
        self._cache = Cache(source.settings.cache, "engines")

    def inspect(self) -> dict[str, object]:
        """Check that the engine answers, and learn what it has to tell. Offline, recall that."""
        learned: dict[str, object] | None = self._recall("inspect")
        if self._offline:
            if learned is None:
                raise self._source.spec.error(
                    f"--offline, but {self._cache.folder} has nothing from this engine. "
                    "Name an earlier run's cache with --cache RUN/cache."
                )
            return learned
        _ = self.engine.key
        if type(self.engine).inspect is not Engine.inspect:
            learned = self.caller.call_or_stop(self.engine.inspect)
        elif learned is None:  # A request may cost money, so a resumed run does not repeat this one.
            self.caller.require_answer()
        self._remember(learned or {}, "inspect")
        return learned or {}

    def search(self, query: Query, page: int, after: str) -> Results:
        engine = self.engine
        assert isinstance(engine, Searcher)
        key = ("search", astuple(query), engine.limits.page_size, page, after)
        if (row := self._recall(*key)) is None:
            if not engine.fits(query):
                raise RequestFailed("query too long")
            if self._offline:
                raise RequestFailed(NOT_CACHED)
            row = to_row(self.caller.call(lambda: engine.search(query, page, after)))
            self._remember(row, *key)
        return from_row(Results, row)

    def count(self, queries: Sequence[Query]) -> Iterator[int | RequestFailed]:
        """One cache entry holds one request's counts, so a repeated run must give them in the same order."""
        engine = self.engine
        assert isinstance(engine, Counter)
        for batch in batched(queries, engine.limits.counts_per_request):
            key = ("count", [query.phrases for query in batch])
            counts = self._recall(*key) or [None] * len(batch)
            if self._fill(counts, batch, lambda asked: [_checked(it) for it in engine.count(asked)]):
                self._remember([None if isinstance(it, RequestFailed) else it for it in counts], *key)
            yield from counts

    def download(self, hits: Sequence[Hit]) -> Iterator[tuple[Hit, RequestFailed | None]]:
        """Bring pages into the cache. Those that it lacks are asked for together."""
        engine = self.engine
        assert isinstance(engine, PageStore)
        missing = []
        for hit in hits:
            if self._cache.get(self._key(("page", *astuple(hit)))):
                yield hit, None
            else:
                missing.append(hit)
        for batch in batched(missing, engine.limits.pages_per_request):
            pages: list[Page | Document | RequestFailed | None] = [None] * len(batch)
            self._fill(pages, batch, engine.pages)
            for hit, page in zip(batch, pages, strict=True):
                if not isinstance(page, RequestFailed):
                    self._remember([type(page).__name__, to_row(page)], "page", *astuple(hit))
                yield hit, page if isinstance(page, RequestFailed) else None

    def document(self, hit: Hit) -> Document | Reject:
        """A page that `download` has cached, perhaps on another worker."""
        assert isinstance(self.engine, PageStore)
        if not (stored := self._recall("page", *astuple(hit))):
            return Reject(hit.url, "fetch", NOT_CACHED, "do all workers see the same cache folder?")
        kind, row = stored
        if kind == Document.__name__:
            return from_row(Document, row)
        return to_document(self.engine.render(from_row(Page, row)))

    def texts(self, results: Results) -> Sequence[str]:
        """Text from some of the results: their snippets, or else one request's worth of their pages."""
        if results.snippets or not isinstance(self.engine, PageStore):
            return results.snippets
        most = self.engine.limits.pages_per_request
        hits = results.hits[:: max(1, len(results.hits) // most)][:most]
        documents = (self.document(hit) for hit, failure in self.download(hits) if not failure)
        return [it.text for it in documents if isinstance(it, Document)]

    def _fill(
        self,
        answers: list[Answer | RequestFailed | None],
        items: Sequence[Item],
        request: Callable[[Sequence[Item]], Sequence[Answer | RequestFailed]],
    ) -> bool:
        """Replace each None by an answer or a failure. Says whether any answer is new."""
        places = [place for place, answer in enumerate(answers) if answer is None]
        if self._offline:
            given: Sequence[Answer | RequestFailed] = [RequestFailed(NOT_CACHED)] * len(places)
        else:
            given = self.caller.call_for_each(request, [items[place] for place in places])
        for place, answer in zip(places, given, strict=True):
            answers[place] = answer
        return any(not isinstance(answer, RequestFailed) for answer in given)

    def _recall(self, *key: object) -> Any:
        stored = self._cache.get(self._key(key))
        return None if stored is None else orjson.loads(stored)

    def _remember(self, value: object, *key: object) -> None:
        self._cache.put(self._key(key), orjson.dumps(value))

    def _key(self, key: Sequence[object]) -> str:
        return ascii((self._source.spec.identity, sorted(self._source.learned.items()), *key))


def _checked(count: object) -> int | RequestFailed:
    if isinstance(count, RequestFailed) or (type(count) is int and count >= 0):
        return count
    return TransientFailure("unreadable reply", f"expected a count, not {count!r}")


def batched(items: Sequence[Item], size: int) -> Iterator[Sequence[Item]]:
    return (items[start : start + size] for start in range(0, len(items), size))
