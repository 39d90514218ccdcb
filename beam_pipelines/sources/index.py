"""From corpus files to the shards of the embedded engine."""

from collections.abc import Sequence
from dataclasses import replace

import apache_beam as beam

from beam_pipelines.run.directory import Run, read_manifest
from beam_pipelines.run.state import RunState, StepOutput, load_state, shards_of
from beam_pipelines.sources.crawl import fetch_corpus
from schemas.corpus import CorpusFile, ReadOptions, Reject
from schemas.errors import InputError
from schemas.fetch import FetchSettings
from transforms.corpus.beam import ConvertToDocuments, ReadPages
from transforms.corpus.listing import estimate_bytes
from transforms.index.beam import BuildShards
from transforms.index.store import REPEATED, shard_count, shards_in
from transforms.storage import files
from transforms.storage.beam import Outcome, WriteRejects, count_reasons, rejects_of
from transforms.storage.dataset import Dataset
from transforms.storage.summary import Summarise, Summary, WriteSummary, read_summary


def read_corpus(
    pipeline: beam.Pipeline, corpus: Sequence[CorpusFile], options: ReadOptions, workers: int
) -> Outcome:
    pages = pipeline | ReadPages(corpus, options, workers)
    documents = pages.results | ConvertToDocuments()
    return Outcome(documents.results, (pages.rejects, documents.rejects) | "Unread" >> beam.Flatten())


def fetch_pages(
    run: Run, state: RunState, settings: FetchSettings
) -> tuple[RunState, tuple[CorpusFile, ...]]:
    fetched = fetch_corpus(run, settings)
    steps = (StepOutput(dataset.folder.replace("\\", "/").split("/")[-2]) for dataset in fetched.rejects)
    return replace(state, rejects=(*state.rejects, *steps)), fetched.files


def index_corpus(
    run: Run, state: RunState, step: str, corpus: Sequence[CorpusFile], options: ReadOptions
) -> RunState | None:
    """Index the documents that the run lacks. Gives None if it had them all."""

    def build(folder: str) -> dict[str, int]:
        shards = shards_in(folder, shard_count(int(estimate_bytes(corpus) * options.sample)))
        earlier = shards_of(state.indexed + state.downloaded, run.path)
        with run.launcher.pipeline("index") as pipeline:
            documents = read_corpus(pipeline, corpus, options, run.launcher.workers)
            built = documents.results | BuildShards(shards, earlier)
            _ = built.results | Summarise(Summary.absorb) | WriteSummary(folder)
            _ = (documents.rejects, built.rejects) | beam.Flatten() | WriteRejects(folder)
        totals, _ = read_summary(folder)
        return {"shards": len(shards), "documents": totals["documents"], "characters": totals["characters"]}

    result = run.step(step, "Indexing the corpus", build)
    state = replace(state, rejects=(*state.rejects, StepOutput(step)))
    if not result["documents"]:
        if REPEATED in count_reasons([rejects_of(run.folder(step))]):
            return None
        raise nothing_read(rejects_in(state, run.path)[-1:] if corpus else rejects_in(state, run.path))
    return replace(
        state,
        indexed=(*state.indexed, StepOutput(step, result["shards"])),
        documents=state.documents + result["documents"],
        characters=state.characters + result["characters"],
    )


def rejects_in(state: RunState, run_path: str) -> list[Dataset[Reject]]:
    return [rejects_of(output.folder(run_path)) for output in state.rejects]


def nothing_read(rejects: Sequence[Dataset[Reject]]) -> InputError:
    reasons = ", ".join(f"{reason} ({count:,})" for reason, count in count_reasons(rejects).items())
    first = next((reject for dataset in rejects for reject in dataset), None)
    if first is None:
        return InputError("No document could be read: the input is empty.")
    detail = f": {first.detail}" if first.detail else ""
    return InputError(f"No document could be read. Skipped: {reasons}.\nFor example, {first.source}{detail}")


def open_index(path: str) -> RunState:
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
