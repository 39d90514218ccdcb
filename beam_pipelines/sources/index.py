"""From corpus files to the shards of the embedded engine."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

import apache_beam as beam
from apache_beam.pvalue import AsDict

from beam_pipelines.run.directory import NothingRead, Run, read_manifest
from beam_pipelines.run.ledger import Ledger
from beam_pipelines.run.state import RunState, StepOutput, load_state, shards_of
from beam_pipelines.sources.changes import Changes
from beam_pipelines.sources.crawl import fetch_corpus
from beam_pipelines.sources.intake import FETCHED, Intake, as_fetched
from schemas.corpus import CorpusFile, Document, ReadOptions, Reject, Unread
from schemas.errors import InputError
from schemas.fetch import FetchSettings
from transforms.corpus.beam import ConvertToDocuments
from transforms.index.beam import BuildShards
from transforms.index.store import REPEATED, Shard, shard_count, shards_in
from transforms.storage import files
from transforms.storage.beam import (
    Composite,
    Outcome,
    SplitRejects,
    Spread,
    WriteRejects,
    count_reasons,
    rejects_of,
)
from transforms.storage.dataset import Dataset
from transforms.storage.summary import Summarise, Summary, WriteSummary, read_summary


def read_corpus(pipeline: beam.Pipeline, run: Run, step: str, intake: Intake) -> Outcome:
    pages = intake.read(pipeline, run, step)
    documents = pages.results | ConvertToDocuments()
    return Outcome(documents.results, (pages.rejects, documents.rejects) | "Unread" >> beam.Flatten())


def fetch_pages(
    run: Run, state: RunState, settings: FetchSettings
) -> tuple[RunState, tuple[CorpusFile, ...]]:
    fetched = fetch_corpus(run, settings)
    steps = (StepOutput(dataset.folder.replace("\\", "/").split("/")[-2]) for dataset in fetched.rejects)
    return replace(state, rejects=(*state.rejects, *steps)), as_fetched(fetched.files)


def index_corpus(run: Run, state: RunState, corpus: Sequence[CorpusFile], options: ReadOptions) -> RunState:
    state = _index(run, state, "index", Intake.of(corpus, options))
    _require_documents(run, state)
    return state


def update_index(run: Run, state: RunState, changes: Changes) -> RunState:
    """New files get shards of their own. Where that would differ from one index over all, all is rebuilt."""
    intake, step = changes.intake, f"{changes.prefix}index"
    if intake.withdrawn or changes.starts_over or intake.has_fetched:
        state = _index(run, _with_only(run, state, changes.untraced), step, intake)
        if not state.documents:
            raise nothing_read(rejects_in(state, run.path))
        return state
    state = _index(run, state, step, replace(intake, carried=(), kept=()))
    if changes.stands_alone:
        _require_documents(run, state)
    if not run.result(step)["outranking"]:
        return state
    held = [*intake.kept, *Ledger(run.path, step).read()]
    merged = Intake((), intake.options, (*intake.carried, state.indexed[-1]), held)
    return _index(run, _with_only(run, state, changes.untraced), f"{changes.prefix}merged", merged)


def _with_only(run: Run, state: RunState, indexed: Sequence[StepOutput]) -> RunState:
    dropped = [output for output in state.indexed if output not in indexed]
    results = [files.read_json(files.join(output.folder(run.path), "done.json")) for output in dropped]
    folders = {output.folder(run.path) for output in dropped}
    return replace(
        state,
        indexed=tuple(indexed),
        rejects=tuple(output for output in state.rejects if output.folder(run.path) not in folders),
        documents=state.documents - sum(result["documents"] for result in results),
        characters=state.characters - sum(result["characters"] for result in results),
    )


def _index(run: Run, state: RunState, step: str, intake: Intake) -> RunState:
    def build(folder: str) -> dict[str, int]:
        shards = shards_in(folder, shard_count(intake.size))
        earlier = shards_of(state.indexed + state.downloaded, run.path)
        with run.launcher.pipeline("index") as pipeline:
            documents, unread = read_corpus(pipeline, run, step, intake)
            if intake.carried:
                kept, replaced = documents | _CarryDocuments(intake, run.path)
                documents, unread = (documents, kept), (unread, replaced) | "Replaced" >> beam.Flatten()
            built = documents | BuildShards(shards, earlier)
            _ = built.results | Summarise(Summary.absorb) | WriteSummary(folder)
            unread = intake.store_unread(run, step, unread)
            _ = (unread, built.rejects) | beam.Flatten() | WriteRejects(folder)
        totals, _ = read_summary(folder)
        return {"shards": len(shards)} | {
            key: totals[key] for key in ("documents", "characters", "outranking")
        }

    result = run.step(step, "Indexing the corpus", build)
    return replace(
        state,
        indexed=(*state.indexed, StepOutput(step, result["shards"])),
        rejects=(*state.rejects, StepOutput(step)),
        documents=state.documents + result["documents"],
        characters=state.characters + result["characters"],
    )


class _CarryDocuments(Composite):
    """Takes the new Documents, and gives the earlier ones that stay."""

    def __init__(self, intake: Intake, run_path: str) -> None:
        super().__init__()
        self._shards, self._withdrawn = shards_of(intake.carried, run_path), intake.withdrawn
        self._has_fetched = intake.has_fetched

    def expand(self, new: beam.PCollection) -> Outcome:
        urls = AsDict(new | beam.Map(lambda document: (document.url, True))) if self._has_fetched else ()
        shards = new.pipeline | Spread(self._shards)
        outcome: Outcome = shards | beam.FlatMap(_staying, self._withdrawn, urls) | SplitRejects()
        return outcome


def _staying(shard: Shard, withdrawn: Container[str], urls: Container[str]) -> Iterator[Document | Unread]:
    """Copies too. A page that the run fetched gives way to a new one with its address."""
    for document in shard.store.read(shard.number):
        if document.origin.startswith(FETCHED) and document.url in urls:
            yield Unread(document.url, "index", "repeated URL", "a later version was added", document.origin)
        elif document.origin not in withdrawn:
            yield document


def _require_documents(run: Run, state: RunState) -> None:
    """Of the step that was indexed last. Copies count."""
    step, rejects = state.indexed[-1].step, rejects_in(state, run.path)
    if not run.result(step)["documents"] and REPEATED not in (reasons := count_reasons(rejects[-1:])):
        raise nothing_read(rejects[-1:] if reasons else rejects)


def rejects_in(state: RunState, run_path: str) -> list[Dataset[Reject]]:
    return [rejects_of(output.folder(run_path)) for output in state.rejects]


def nothing_read(rejects: Sequence[Dataset[Reject]]) -> NothingRead:
    reasons = ", ".join(f"{reason} ({count:,})" for reason, count in count_reasons(rejects).items())
    first = next((reject for dataset in rejects for reject in dataset), None)
    if first is None:
        return NothingRead("No document could be read: the input is empty.")
    detail = f": {first.detail}" if first.detail else ""
    return NothingRead(f"No document could be read. Skipped: {reasons}.\nFor example, {first.source}{detail}")


def state_of_index(path: str) -> RunState:
    """The state of a run that begins from what `knowitall index` stored."""
    path = files.absolute(path)
    manifest = read_manifest(path)
    if manifest.job != "index":
        raise InputError(f"--index {path}: it holds the output of '{manifest.job}', not of 'index'.")
    if not manifest.finished:
        raise InputError(f"--index {path}: it is not finished. Repeat the command that began it.")
    stored = load_state(path, manifest.generation)
    if not stored.indexed:
        raise InputError(f"--index {path}: its documents went to an engine. Name that with --engine.")
    return RunState(
        indexed=tuple(replace(output, run=path) for output in stored.indexed),
        rejects=tuple(replace(output, run=path) for output in stored.rejects),
        documents=stored.documents,
        characters=stored.characters,
    )
