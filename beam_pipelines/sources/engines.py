"""The outside engines of a run: checked, made ready, and described."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import apache_beam as beam

from beam_pipelines.run.directory import Run
from schemas.engines import EngineSettings, EngineSpec, parse_spec
from schemas.errors import InputError
from transforms.engines.beam import RemoteCounter, RemoteFinder
from transforms.engines.engine import Counter, Engine, PageStore, Searcher
from transforms.engines.registry import make_engine
from transforms.engines.session import EngineSource
from transforms.storage import files
from transforms.storage.beam import Spread, WriteRejects

MAX_ENGINES = 20
LOAD_STEP = "load-engine"


@dataclass(frozen=True)
class RemoteSources:
    finder: RemoteFinder | None
    counter: RemoteCounter | None
    _searchers: tuple[Engine, ...]
    _counting: Engine | None
    _offline: bool

    @property
    def default_max_pages(self) -> int | None:
        budgets = (engine.limits.default_pages for engine in self._searchers)
        return min((budget for budget in budgets if budget is not None), default=None)

    @property
    def default_max_counts(self) -> int | None:
        return self._counting.limits.default_counts if self._counting else None

    def describe_cost(self, queries: int, pages: int | None, counts: int | None) -> str:
        """What a run with these budgets will ask of whom. None is no budget."""
        if self._offline:
            return "Offline: no request will be sent, and what the cache lacks goes to rejects."
        expected: dict[str, tuple[Engine, float]] = {}
        fetches = 0.0
        for engine in self._searchers:
            share = math.inf if pages is None else pages / len(self._searchers)
            requests = queries / len(self._searchers) + share / engine.limits.page_size
            if isinstance(engine, PageStore):
                requests += share / engine.limits.pages_per_request
            else:
                fetches += share
            expected[engine.spec.identity] = engine, requests
        if counting := self._counting:
            _, requests = expected.get(counting.spec.identity, (counting, 0.0))
            asked = math.inf if counts is None else counts / counting.limits.counts_per_request
            expected[counting.spec.identity] = counting, requests + asked
        parts = [_describe_requests(engine, requests) for engine, requests in expected.values()]
        if fetches:
            parts.append(f"{'one' if fetches == math.inf else f'about {fetches:,.0f}'} to the pages found")
        return f"Expected requests, but for those already cached: {'; '.join(parts)}."


def _describe_requests(engine: Engine, requests: float) -> str:
    rate = engine.limits.rate
    if requests == math.inf:
        return f"as many as it takes to {engine.spec.label}" + (
            f", at most {rate:.3g} a second" if rate else ""
        )
    text = f"about {math.ceil(requests):,} to {engine.spec.label}"
    if not rate:
        return text
    seconds = requests / rate
    duration = f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:,.0f} minutes"
    return f"{text} (at least {duration} at {rate:.3g} a second)"


def check_engine_settings(settings: EngineSettings) -> None:
    """Sends no request, and reads no key: both are for the workers."""
    _choose(settings)


def _choose(settings: EngineSettings) -> tuple[list[Engine], Engine | None]:
    if len(settings.engines) > MAX_ENGINES:
        raise InputError(f"--engine: a run may have at most {MAX_ENGINES} engines.")
    searchers: dict[str, Engine] = {}
    for spec in map(_for_workers, settings.engines):
        engine = make_engine(spec, settings.fetch.contact)
        if not isinstance(engine, Searcher):
            raise spec.error("it counts phrases, and finds no pages. Name it with --counter.")
        if searchers.setdefault(spec.identity, engine) is not engine:
            raise spec.error("it is named twice. Keep one.")
    counting = next((engine for engine in searchers.values() if isinstance(engine, Counter)), None)
    if settings.counter:
        spec = _for_workers(settings.counter)
        named = make_engine(_with_options_of(spec, searchers.get(spec.identity)), settings.fetch.contact)
        if not isinstance(named, Counter):
            raise spec.error("it gives no counts. Use infini-gram, wikipedia, mediawiki or opensearch.")
        counting = named
    return list(searchers.values()), counting


def _for_workers(text: str) -> EngineSpec:
    """Workers have another working directory."""
    spec = parse_spec(text)
    options = dict(spec.options)
    if options.get("ca"):
        options["ca"] = files.absolute(options["ca"])
    if options.get("key", "").startswith("file:"):
        options["key"] = f"file:{files.absolute(options['key'].removeprefix('file:'))}"
    return replace(spec, options=options)


def _with_options_of(spec: EngineSpec, same: Engine | None) -> EngineSpec:
    """An engine that is named as the counter too keeps its rate and key."""
    return replace(spec, options={**same.spec.options, **spec.options}) if same else spec


def remote_sources(settings: EngineSettings, run: Run) -> RemoteSources:
    searchers, counting = _choose(settings)
    fetch = settings.fetch.for_run(run.path)
    engines = [*searchers, *filter(None, [counting])]
    learned = _inspect({engine.spec.identity: EngineSource(engine.spec, fetch) for engine in engines}, run)
    sources = [EngineSource(engine.spec, fetch, learned[engine.spec.identity]) for engine in engines]
    return RemoteSources(
        RemoteFinder(sources[: len(searchers)], fetch) if searchers else None,
        RemoteCounter(sources[-1]) if counting else None,
        tuple(searchers),
        counting,
        fetch.offline,
    )


def _inspect(sources: dict[str, EngineSource], run: Run) -> dict[str, dict[str, object]]:
    """In a worker, since the driver may have neither the keys nor a route to the engines."""
    if not sources:
        return {}
    path = files.join(run.folder("engines"), "learned.json")
    with run.progress.step("Checking the engines"), run.launcher.pipeline("engines") as pipeline:
        _ = pipeline | Spread([sources]) | beam.Map(_write_learned, path)
    learned: dict[str, dict[str, object]] = files.read_json(path)
    return learned


def _write_learned(sources: dict[str, EngineSource], path: str) -> None:
    learned = {}
    for identity, source in sources.items():
        with source.open() as session:
            learned[identity] = session.inspect()
    files.write_json(path, learned)


def check_loadable(settings: EngineSettings) -> None:
    """For `knowitall index --engine`."""
    from transforms.engines.opensearch import OpenSearch

    searchers, _ = _choose(settings)
    if len(searchers) != 1 or not isinstance(searchers[0], OpenSearch) or settings.counter:
        raise InputError(
            "index loads one engine: give --engine opensearch=URL/INDEX or elasticsearch=URL/INDEX."
        )
    spec = searchers[0].spec
    if unused := sorted(spec.options.keys() - {"key", "user", "ca", "timeout", "retries"}):
        raise spec.error(f"{unused[0]}= does not apply to loading. Leave it out.")
    if settings.fetch.offline:
        raise InputError("--offline: an engine cannot be loaded without requests. Leave it out.")


def load_engine(
    settings: EngineSettings, run: Run, documents: Callable[[beam.Pipeline], beam.PCollection]
) -> int:
    """Gives the number of documents in the index. Those left out are the rejects of LOAD_STEP."""
    from transforms.engines.loading import SendDocuments, count_documents, create_index

    source = EngineSource(_for_workers(settings.engines[0]), settings.fetch.for_run(run.path))

    def load(folder: str) -> int:
        total = files.join(folder, "total.json")
        with run.launcher.pipeline("create-index") as pipeline:
            _ = pipeline | Spread([source]) | beam.Map(create_index)
        with run.launcher.pipeline("load-index") as pipeline:
            written = documents(pipeline) | SendDocuments(source) | WriteRejects(folder)
            _ = written | "Total" >> beam.Map(lambda _: files.write_json(total, count_documents(source)))
        return int(files.read_json(total))

    return int(run.step(LOAD_STEP, f"Loading {source.spec.label}", load))
