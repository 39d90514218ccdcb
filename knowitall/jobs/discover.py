"""The discover job, and the two that change a finished run."""

import os
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

from beam_pipelines import generations
from beam_pipelines.generations import Plan
from beam_pipelines.holdings import Holdings, load_holdings
from beam_pipelines.run.directory import Run, read_manifest, reopen_run, start_run
from beam_pipelines.run.inputs import list_inputs
from beam_pipelines.run.progress import Progress
from beam_pipelines.sources.crawl import check_fetch_settings
from beam_pipelines.sources.engines import check_engine_settings
from beam_pipelines.sources.index import fetch_pages, index_corpus, open_index
from knowitall.jobs.index import add_to_index, new_inputs
from knowitall.jobs.paths import PathLike, as_paths
from knowitall.results import RunResult, open_run
from runners.launcher import open_launcher
from runners.settings import RunnerSettings
from schemas.corpus import ReadOptions
from schemas.discover import DiscoverSettings
from schemas.engines import EngineSettings
from schemas.errors import InputError
from schemas.fetch import FetchSettings
from schemas.focus import Focus, focus_of_classes, load_focus
from schemas.identity import content_id
from schemas.user_files import read_text
from schemas.verdicts import VERDICTS, parse_verdicts
from transforms.language.model import find_model
from transforms.rules.instantiate import rules_for
from transforms.rules.model import Rule
from transforms.rules.parser import parse_rules, shipped_templates
from transforms.storage import files

_ENGINES = "engines.json"


def discover(
    focus: PathLike | None = None,
    *,
    out: PathLike,
    classes: str | Sequence[str] = (),
    corpus: PathLike | Sequence[PathLike] = (),
    index: PathLike | None = None,
    rules: PathLike | Sequence[PathLike] = (),
    settings: DiscoverSettings | None = None,
    engines: EngineSettings | None = None,
    read: ReadOptions | None = None,
    runner: RunnerSettings | None = None,
    spacy_model: str | None = None,
    progress: Progress | None = None,
) -> RunResult:
    """Find the instances of a focus file's classes and relations, or of `classes` such as ["city,town"]."""
    settings, read, out = settings or DiscoverSettings(), read or ReadOptions(), os.fspath(out)
    settings.check()
    chosen = _choose_focus(focus, [classes] if isinstance(classes, str) else classes)
    sources = {path: read_text(Path(path)) for path in (*chosen.rules, *as_paths(rules))}
    plan = Plan(chosen, settings, _rules(chosen, settings, sources))
    engines = _with_focus_engines(engines or EngineSettings(), chosen)
    if not (corpus or index or engines.engines or engines.fetch.wants_pages):
        raise InputError("Nothing to read: give --corpus, --index, --engine, --urls or --sites.")
    check_engine_settings(engines)
    check_fetch_settings(engines.fetch)
    with open_launcher(runner or RunnerSettings()) as launcher:
        inputs = list_inputs(as_paths(corpus), out)
        holdings = open_index(os.fspath(index)) if index else Holdings()
        for part in holdings.indexed:
            launcher.require_visible("--index", part.folder(out))
        model = find_model(spacy_model)
        identity = {
            **asdict(settings),
            "focus": chosen.model_dump(exclude={"rules", "engines", "counter"}),
            "rules": list(sources.values()),
            "index": [part.folder(out) for part in holdings.indexed],
            "read": asdict(read),
            "fetch": engines.fetch.identity(),
            "spacy_model": spacy_model,
            **engines.identity(),
        }
        with start_run(out, "discover", identity, inputs, launcher, progress or Progress()) as run:
            if not run.manifest.finished:
                _save_counter(run, engines)
                fetched = fetch_pages(run, holdings, engines.fetch)
                if corpus or engines.fetch.wants_pages:
                    index_corpus(run, holdings, "index", (*inputs.files, *fetched), read)
                generations.begin(run, plan, holdings, engines, model)
        return open_run(out)


def add(
    run: PathLike,
    *,
    corpus: PathLike | Sequence[PathLike],
    read: ReadOptions | None = None,
    functions: PathLike | None = None,
    runner: RunnerSettings | None = None,
    progress: Progress | None = None,
) -> RunResult:
    """Bring new documents into a finished run or index. `read` defaults to what the run began with.

    An extract run that began with `functions` needs that file again.
    """
    path, paths, progress = os.fspath(run), as_paths(corpus), progress or Progress()
    if not paths:
        raise InputError("Nothing to add: give --corpus.")
    with open_launcher(runner or RunnerSettings()) as launcher:
        job = read_manifest(path).job
        if job not in ("discover", "index", "extract"):
            raise InputError(f"{path}: it holds the output of '{job}', to which nothing can be added.")
        if job != "extract":
            with reopen_run(path, launcher, progress) as opened:
                read = read or ReadOptions(**opened.manifest.settings["read"])
                (_add_documents if job == "discover" else add_to_index)(opened, paths, read)
            return open_run(path)
    from knowitall.jobs.extract import add_pages

    return add_pages(path, corpus=paths, read=read, functions=functions, runner=runner, progress=progress)


def _add_documents(run: Run, paths: Sequence[str], read: ReadOptions) -> None:
    holdings = _stored_holdings(run)
    model = find_model(run.manifest.settings["spacy_model"])
    inputs, prefix = new_inputs(run, paths, read)
    if inputs.files and index_corpus(run, holdings, f"{prefix}index", inputs.files, read):
        run.manifest.inputs += inputs.fingerprints
        generations.extend(run, _stored_plan(run, prefix), holdings, _stored_counter(run), model)
    else:
        run.progress.note("The run has all of these documents already, so nothing was changed.")


def rescore(
    run: PathLike, *, runner: RunnerSettings | None = None, progress: Progress | None = None
) -> RunResult:
    """Score a discover run's facts again with the verdicts of its review, without reading any text."""
    path = os.fspath(run)
    with (
        open_launcher(runner or RunnerSettings()) as launcher,
        reopen_run(path, launcher, progress or Progress()) as opened,
    ):
        if opened.manifest.job != "discover":
            raise InputError(f"{path}: it holds the output of '{opened.manifest.job}'. Name a discover run.")
        generation = opened.manifest.generation
        plan = _stored_plan(opened, f"generation-{generation + 1}-")
        generations.rescore(opened, plan, load_holdings(opened.path, generation))
        return open_run(path)


def _choose_focus(path: PathLike | None, classes: Sequence[str]) -> Focus:
    if bool(path) == bool(classes):
        raise InputError("Say what to find: give either a focus file or --class, such as --class city,town.")
    return load_focus(Path(path)) if path else focus_of_classes(classes)


def _rules(focus: Focus, settings: DiscoverSettings, sources: dict[str, str]) -> list[Rule]:
    shipped = ["paper.rules", *["full.rules"] * (settings.method == "full")]
    templates = [template for name in shipped for template in shipped_templates(name)]
    return rules_for(
        focus, templates + [rule for path, text in sources.items() for rule in parse_rules(text, path)]
    )


def _with_focus_engines(engines: EngineSettings, focus: Focus) -> EngineSettings:
    return replace(
        engines, engines=tuple(engines.engines or focus.engines), counter=engines.counter or focus.counter
    )


def _stored_plan(run: Run, prefix: str) -> Plan:
    stored = run.manifest.settings
    focus = Focus.model_validate(stored["focus"])
    settings = DiscoverSettings(**{name: stored[name] for name in stored.keys() & asdict(DiscoverSettings())})
    rules = _rules(focus, settings, {f"rule file {n}": text for n, text in enumerate(stored["rules"], 1)})
    file = files.join(run.path, VERDICTS)
    reviewed = parse_verdicts(files.read_bytes(file)) if files.exists(file) else []
    # Steps that were cut off under other verdicts must not be taken up.
    return Plan(focus, settings, rules, reviewed, f"{prefix}{content_id(repr(reviewed))[:8]}-")


def _stored_holdings(run: Run) -> Holdings:
    holdings = load_holdings(run.path, run.manifest.generation)
    for part in holdings.indexed:
        if not files.exists(files.join(part.folder(run.path), "done.json")):
            raise InputError(f"{run.path}: it was made from the index {part.run or run.path}, which is gone.")
    return holdings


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
