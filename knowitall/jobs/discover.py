"""The discover job, and the two that change a finished run."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path

from beam_pipelines.discover import driver
from beam_pipelines.discover.job import Job, Plan
from beam_pipelines.run.directory import Run, read_manifest, reopen_run, start_run
from beam_pipelines.run.inputs import Source, list_inputs
from beam_pipelines.run.progress import Progress
from beam_pipelines.run.state import RunState, load_state
from beam_pipelines.sources.changes import find_changes
from beam_pipelines.sources.crawl import check_fetch_settings
from beam_pipelines.sources.engines import check_engine_settings
from beam_pipelines.sources.index import fetch_pages, index_corpus, state_of_index, update_index
from knowitall.jobs.discover_plan import models_for, plan_for, server_for, stored_plan
from knowitall.jobs.index import add_to_index
from knowitall.jobs.paths import Corpus, PathLike, as_paths, as_sources
from knowitall.progress import default_progress
from knowitall.results import RunResult, open_run
from runners.launcher import open_launcher
from runners.settings import RunnerSettings, sized_for
from schemas.corpus import ReadOptions
from schemas.discover import DiscoverSettings
from schemas.engines import EngineSettings
from schemas.errors import InputError
from schemas.fetch import FetchSettings
from schemas.focus import Focus, focus_of_classes, load_focus
from schemas.identity import content_id
from schemas.user_files import read_text
from transforms.learn.meaning import complete_focus
from transforms.models.server import check_reader_url
from transforms.storage import files

_ENGINES = "engines.json"


def discover(
    focus: PathLike | Mapping[str, object] | None = None,
    *,
    out: PathLike,
    classes: str | Sequence[str] = (),
    corpus: Corpus = (),
    texts: Iterable[str] | None = None,
    index: PathLike | None = None,
    rules: PathLike | Sequence[PathLike] = (),
    settings: DiscoverSettings | None = None,
    engines: EngineSettings | None = None,
    read: ReadOptions | None = None,
    runner: RunnerSettings | None = None,
    spacy_model: str | None = None,
    models: PathLike | None = None,
    progress: Progress | None = None,
) -> RunResult:
    """Find the instances of a focus file's classes and relations, or of `classes` such as ["city,town"]."""
    settings, read, out = settings or DiscoverSettings(), read or ReadOptions(), os.fspath(out)
    settings.check()
    chosen = _choose_focus(focus, [classes] if isinstance(classes, str) else classes)
    sources = {path: read_text(Path(path)) for path in (*chosen.rules, *as_paths(rules))}
    progress = progress or default_progress()
    plan_for(chosen, settings, sources)  # Mistakes are reported before any model is fetched.
    if settings.reader:
        check_reader_url(settings.reader)
    engines = _with_focus_engines(engines or EngineSettings(), chosen)
    given = as_sources(corpus, texts, read)
    if not (given or index or engines.engines or engines.fetch.wants_pages):
        raise InputError("Nothing to read: give --corpus, --index, --engine, --urls or --sites.")
    check_engine_settings(engines)
    check_fetch_settings(engines.fetch)
    runner = runner or RunnerSettings()
    if not (index or engines.engines or engines.fetch.wants_pages):
        in_memory = sum(len(source.parquet) for source in given if not isinstance(source, str))
        runner = sized_for(runner, [source for source in given if isinstance(source, str)], in_memory)
    with open_launcher(runner) as launcher:
        inputs = list_inputs(given, out)
        state = state_of_index(os.fspath(index)) if index else RunState()
        for part in state.indexed:
            launcher.require_visible("--index", part.folder(out))
        found = models_for(chosen, settings, models, spacy_model, progress)
        plan = plan_for(complete_focus(chosen, found.filler) if found.filler else chosen, settings, sources)
        identity = {
            **asdict(settings),
            "focus": plan.focus.model_dump(exclude={"rules", "engines", "counter"}),
            "rules": list(sources.values()),
            "index": [part.folder(out) for part in state.indexed],
            "read": asdict(read),
            "fetch": engines.fetch.identity(),
            "spacy_model": spacy_model,
            **engines.identity(),
        }
        with start_run(out, "discover", identity, inputs, launcher, progress) as run:
            if not run.manifest.finished:
                _save_counter(run, engines)
                server = server_for(settings, out)
                state, fetched = fetch_pages(run, state, engines.fetch)
                if given or engines.fetch.wants_pages:
                    state = index_corpus(run, state, (*inputs.files, *fetched), read)
                driver.begin(Job(run, plan, state.characters, "", found, server), state, engines)
        return open_run(out)


def add(
    run: PathLike,
    *,
    corpus: Corpus = (),
    texts: Iterable[str] | None = None,
    read: ReadOptions | None = None,
    functions: PathLike | None = None,
    models: PathLike | None = None,
    runner: RunnerSettings | None = None,
    progress: Progress | None = None,
) -> RunResult:
    """Bring a finished run or index up to date with files that are new, changed or gone.

    `corpus` defaults to all the paths that it has been given, and `read` to what each file was read with.
    An extract run that began with `functions` needs that file again.
    """
    path, progress = os.fspath(run), progress or default_progress()
    with open_launcher(runner or RunnerSettings()) as launcher:
        manifest = read_manifest(path)
        job = manifest.job
        if job not in ("discover", "index", "extract"):
            raise InputError(f"{path}: it holds the output of '{job}', to which nothing can be added.")
        sources = as_sources(corpus, texts, read or ReadOptions(**manifest.settings["read"]))
        if job != "extract":
            with reopen_run(path, launcher, progress) as opened:
                if job == "discover":
                    _add_documents(opened, sources, read, models)
                else:
                    add_to_index(opened, sources, read)
            return open_run(path)
    from knowitall.jobs.extract import add_pages

    return add_pages(
        path, corpus=sources, read=read, functions=functions, models=models, runner=runner, progress=progress
    )


def _add_documents(
    run: Run, sources: Sequence[Source], read: ReadOptions | None, models: PathLike | None
) -> None:
    before, plan = _state_with_index(run), stored_plan(run)
    if not (changes := find_changes(run, sources, read, before.indexed)):
        run.leave_unchanged()
        return
    found = models_for(plan.focus, plan.settings, models, run.manifest.settings["spacy_model"], run.progress)
    state, server = update_index(run, before, changes), server_for(plan.settings, run.path)
    job = Job(run, plan, state.characters, _prefix(changes.prefix, plan), found, server)
    has_grown = state.indexed[:-1] == before.indexed and not changes.untraced
    driver.extend(job, state, _stored_counter(run), has_grown)
    for output in {*before.indexed} - {*state.indexed}:
        if not output.run:
            files.delete_folder(output.folder(run.path))


def rescore(
    run: PathLike, *, runner: RunnerSettings | None = None, progress: Progress | None = None
) -> RunResult:
    """Score a discover run's facts again with the verdicts of its review, without reading any text."""
    path = os.fspath(run)
    with (
        open_launcher(runner or RunnerSettings()) as launcher,
        reopen_run(path, launcher, progress or default_progress()) as opened,
    ):
        if opened.manifest.job != "discover":
            raise InputError(f"{path}: it holds the output of '{opened.manifest.job}'. Name a discover run.")
        generation = opened.manifest.generation
        plan, state = stored_plan(opened), load_state(opened.path, generation)
        driver.rescore(
            Job(opened, plan, state.characters, _prefix(f"generation-{generation + 1}-", plan)), state
        )
        return open_run(path)


def _choose_focus(focus: PathLike | Mapping[str, object] | None, classes: Sequence[str]) -> Focus:
    if bool(focus) == bool(classes):
        raise InputError("Say what to find: give either a focus file or --class, such as --class city,town.")
    return load_focus(focus) if focus else focus_of_classes(classes)


def _with_focus_engines(engines: EngineSettings, focus: Focus) -> EngineSettings:
    return replace(
        engines, engines=tuple(engines.engines or focus.engines), counter=engines.counter or focus.counter
    )


def _prefix(generation: str, plan: Plan) -> str:
    """Steps that were cut off under other verdicts must not be taken up."""
    return f"{generation}{content_id(repr(plan.verdicts.reviewed))[:8]}-"


def _state_with_index(run: Run) -> RunState:
    state = load_state(run.path, run.manifest.generation)
    for part in state.indexed:
        if not files.exists(files.join(part.folder(run.path), "done.json")):
            raise InputError(f"{run.path}: it was made from the index {part.run or run.path}, which is gone.")
    return state


def _save_counter(run: Run, engines: EngineSettings) -> None:
    """Specs name where a key is kept, never the key."""
    fetch = engines.fetch
    stored = {"engines": engines.engines, "counter": engines.counter, "contact": fetch.contact}
    cache = fetch.cache and fetch.for_run(run.path).cache
    files.write_json(run.folder(_ENGINES), stored | {"cache": cache})


def _stored_counter(run: Run) -> EngineSettings:
    stored = files.read_json(run.folder(_ENGINES))
    fetch = FetchSettings(contact=stored["contact"], cache=stored["cache"])
    return EngineSettings(tuple(stored["engines"]), stored["counter"], fetch)
