"""The index job: a corpus is read once, for many discover runs."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace

import apache_beam as beam

from beam_pipelines.run.directory import Run, start_run
from beam_pipelines.run.inputs import Source, list_inputs
from beam_pipelines.run.progress import Progress
from beam_pipelines.run.state import RunState, StepOutput, load_state, save_state
from beam_pipelines.sources.changes import find_changes
from beam_pipelines.sources.crawl import check_fetch_settings
from beam_pipelines.sources.engines import LOAD_STEP, check_loadable, load_engine
from beam_pipelines.sources.index import (
    fetch_pages,
    index_corpus,
    nothing_read,
    read_corpus,
    rejects_in,
    update_index,
)
from beam_pipelines.sources.intake import Intake
from knowitall.jobs.paths import Corpus, PathLike, as_sources
from knowitall.progress import default_progress
from knowitall.results import RunResult, open_run
from runners.launcher import open_launcher
from runners.settings import RunnerSettings
from schemas.corpus import CorpusFile, ReadOptions, Reject
from schemas.engines import EngineSettings
from schemas.errors import InputError
from transforms.storage.beam import WriteRejects, count_reasons


def index(
    *,
    out: PathLike,
    corpus: Corpus = (),
    texts: Iterable[str] | None = None,
    engines: EngineSettings | None = None,
    read: ReadOptions | None = None,
    runner: RunnerSettings | None = None,
    progress: Progress | None = None,
) -> RunResult:
    """Index a corpus for `discover(index=...)`, or load it into the one engine of `engines`."""
    engines, read, out = engines or EngineSettings(), read or ReadOptions(), os.fspath(out)
    given = as_sources(corpus, texts, read)
    if not (given or engines.fetch.wants_pages):
        raise InputError("Nothing to index: give --corpus, --urls or --sites.")
    if engines.engines or engines.counter:
        check_loadable(engines)
    check_fetch_settings(engines.fetch)
    identity = {"read": asdict(read), "fetch": engines.fetch.identity(), **engines.identity()}
    with open_launcher(runner or RunnerSettings()) as launcher:
        inputs = list_inputs(given, out)
        with start_run(out, "index", identity, inputs, launcher, progress or default_progress()) as run:
            if not run.manifest.finished:
                state, fetched = fetch_pages(run, RunState(), engines.fetch)
                if engines.engines:
                    state = _load(run, state, engines, (*inputs.files, *fetched), read)
                else:
                    state = index_corpus(run, state, (*inputs.files, *fetched), read)
                _publish(run, state, generation=1)
        return open_run(out)


def _load(
    run: Run, state: RunState, engines: EngineSettings, corpus: Sequence[CorpusFile], read: ReadOptions
) -> RunState:
    unread = StepOutput(f"{LOAD_STEP}/unread")

    def documents(pipeline: beam.Pipeline) -> beam.PCollection:
        outcome = read_corpus(pipeline, run, LOAD_STEP, Intake.of(corpus, read))
        _ = outcome.rejects | "WriteUnread" >> WriteRejects(unread.folder(run.path))
        return outcome.results

    loaded = load_engine(engines, run, documents)
    state = replace(state, documents=loaded, rejects=(*state.rejects, unread, StepOutput(LOAD_STEP)))
    if not loaded:
        raise nothing_read(rejects_in(state, run.path))
    return state


def add_to_index(run: Run, sources: Sequence[Source], read: ReadOptions | None) -> None:
    """Shards that are replaced stay on disk, since runs may have been made from them."""
    state = load_state(run.path, run.manifest.generation)
    if not state.indexed:
        raise InputError(f"{run.path}: its documents went to an engine. Load more with 'knowitall index'.")
    if changes := find_changes(run, sources, read, state.indexed):
        _publish(run, update_index(run, state, changes), run.manifest.generation + 1)
    else:
        run.leave_unchanged()


def _publish(run: Run, state: RunState, generation: int) -> None:
    rejects = rejects_in(state, run.path)
    run.manifest.counters["documents"] = state.documents
    if state.characters:
        run.manifest.counters["characters"] = state.characters
    run.manifest.rejects = count_reasons(rejects)
    save_state(run, state, generation)
    run.publish({"rejects.parquet": (Reject, rejects)}, generation)
