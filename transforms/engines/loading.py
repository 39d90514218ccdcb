"""Loading Documents into OpenSearch or Elasticsearch. Ids derive from content, so it is safe to repeat."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack

import apache_beam as beam
from apache_beam.transforms.window import GlobalWindows
from apache_beam.utils.windowed_value import WindowedValue

from schemas.corpus import Document, Reject
from schemas.errors import RunError
from schemas.identity import hash64
from transforms.engines import opensearch_layout as layout
from transforms.engines.opensearch import OpenSearch, item_failure
from transforms.engines.session import EngineSource, Session
from transforms.fetch.retry import RequestFailed, TransientFailure

STAGE = "index"
BULK_CHARACTERS, BULK_DOCUMENTS = 2 * 2**20, 1000


def create_index(source: EngineSource) -> None:
    """An index that is there already is used only if it was made here."""
    with source.open() as session:
        engine, url = session.engine, source.spec.target

        def create() -> object:
            for definition in layout.definitions():
                reply = engine.http.request("PUT", url, json=definition)
                if reply.status != 400:
                    break
            if b"resource_already_exists" not in reply.body:
                if reply.status == 400:
                    raise source.spec.error(f"the index cannot be made: {reply.excerpt[:300]}")
                reply.json()
            (index,) = engine.http.request("GET", f"{url}/_mapping").json().values()
            return index["mappings"].get("_meta", {}).get(layout.STAMP)

        if session.caller.call_or_stop(create) != layout.FORMAT:
            raise source.spec.error(
                "this index was not made by this release of knowitall, so it was left alone. Name a new one."
            )


def count_documents(source: EngineSource) -> int:
    """Makes what was loaded searchable, too."""
    with source.open() as session:
        http, url = session.engine.http, source.spec.target

        def count() -> int:
            if http.request("POST", f"{url}/_refresh").json()["_shards"]["failed"]:
                raise TransientFailure("partial result", "a shard was not refreshed")
            return int(http.request("GET", f"{url}/_count").json()["count"])

        return session.caller.call_or_stop(count)


def _precedence(url: str) -> int:
    return hash64(url) >> 2


def _action(document: Document) -> dict[str, object]:
    """Of copies of a text, the index keeps the same one in whatever order they arrive. The others get 409."""
    return {
        "index": {"_id": document.id, "version": _precedence(document.url), "version_type": "external_gte"}
    }


def _copies(group: tuple[str, Iterable[str]]) -> Iterator[Reject]:
    kept, *others = sorted(group[1], key=_precedence, reverse=True)
    return (Reject(url, STAGE, "repeated document", f"the same text as {kept}") for url in others)


def send_documents(session: Session, documents: Sequence[Document]) -> Iterator[Reject]:
    engine = session.engine
    assert isinstance(engine, OpenSearch)

    def send(batch: Sequence[Document]) -> list[RequestFailed | None]:
        lines = (line for it in batch for line in (_action(it), layout.stored_form(it)))
        items = (item["index"] for item in engine.send_lines("_bulk", lines)["items"])
        return [item_failure(item) if "error" in item and item["status"] != 409 else None for item in items]

    for document, failure in zip(documents, session.caller.call_for_each(send, documents), strict=True):
        if isinstance(failure, TransientFailure):
            # An index with gaps would give low counts to every later run.
            raise RunError(
                f"engine {engine.spec.label}: it does not take documents ({failure}). "
                "The same command loads the index again."
            )
        if failure:
            yield Reject(document.url, STAGE, failure.reason, failure.detail)


class SendDocuments(beam.PTransform):
    """Loads Documents into an index that `create_index` made, and gives a Reject for each one left out."""

    def __init__(self, source: EngineSource) -> None:
        super().__init__()
        self._source = source

    def expand(self, documents: beam.PCollection) -> beam.PCollection:
        refused = documents | beam.ParDo(_Send(self._source))
        urls = documents | "Urls" >> beam.Map(lambda it: (it.id, it.url)).with_output_types(tuple[str, str])
        return (refused, urls | beam.GroupByKey() | beam.FlatMap(_copies)) | beam.Flatten()


class _Send(beam.DoFn):
    def __init__(self, source: EngineSource) -> None:
        self._source = source

    def start_bundle(self) -> None:
        self._open = ExitStack()
        self._session = self._open.enter_context(self._source.open())
        self._batch: list[Document] = []
        self._characters = 0

    def process(self, document: Document) -> list[Reject]:
        self._batch.append(document)
        self._characters += len(document.text)
        return (
            self._flush() if self._characters >= BULK_CHARACTERS or len(self._batch) >= BULK_DOCUMENTS else []
        )

    def finish_bundle(self) -> Iterator[WindowedValue]:
        with self._open:
            yield from map(GlobalWindows.windowed_value, self._flush())

    def _flush(self) -> list[Reject]:
        batch, self._batch, self._characters = self._batch, [], 0
        return list(send_documents(self._session, batch))
