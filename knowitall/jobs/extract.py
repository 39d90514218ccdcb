"""The extract and train jobs."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path

from beam_pipelines.extract.parse import extract_corpus, page_steps, update_records
from beam_pipelines.extract.train import train_model
from beam_pipelines.run.directory import Run, reopen_run, start_run
from beam_pipelines.run.inputs import Source, list_inputs
from beam_pipelines.run.progress import Progress
from beam_pipelines.sources.changes import find_changes
from beam_pipelines.sources.crawl import check_fetch_settings, fetch_corpus
from beam_pipelines.sources.intake import Intake, as_fetched
from knowitall.jobs.gold import corpus_of_run, is_run, read_gold
from knowitall.jobs.ontology_files import CheckedOntology, OntologySource, choose_ontology
from knowitall.jobs.paths import Corpus, PathLike, as_sources
from knowitall.progress import default_progress
from knowitall.results import RunResult, open_run
from runners.launcher import open_launcher
from runners.settings import RunnerSettings
from schemas.corpus import CorpusFile, ReadOptions
from schemas.errors import InputError
from schemas.fetch import FetchSettings
from schemas.identity import content_id
from schemas.ontology import Ontology
from schemas.records import STORED_ONTOLOGY
from schemas.user_files import read_text
from transforms.language.model import find_model
from transforms.models.hub import find_embedder
from transforms.records.alignment import digest_of_labels
from transforms.records.derived.fields import needs_encoder
from transforms.records.entities import check_entity_labels
from transforms.records.loading import (
    ExtractorSource,
    digest_of_model,
    digest_of_tests,
    read_model,
    write_model,
)
from transforms.storage import files

_MODEL = "model"


def extract(
    ontology: OntologySource | None = None,
    *,
    out: PathLike,
    corpus: Corpus = (),
    texts: Iterable[str] | None = None,
    fields: str | Sequence[str] | None = None,
    class_name: str | None = None,
    model: PathLike | None = None,
    functions: PathLike | None = None,
    induce: bool = True,
    fetch: FetchSettings | None = None,
    read: ReadOptions | None = None,
    runner: RunnerSettings | None = None,
    spacy_model: str | None = None,
    models: PathLike | None = None,
    progress: Progress | None = None,
) -> RunResult:
    """Find the records that an ontology or `fields` describe. `functions` is a Python file for axioms."""
    checked = choose_ontology(ontology, fields, class_name, model, functions)
    fetch, read, out = fetch or FetchSettings(), read or ReadOptions(), os.fspath(out)
    given = as_sources(corpus, texts, read)
    identity = _identity(checked, given, fetch, read, spacy_model) | {"induce": induce}
    with open_launcher(runner or RunnerSettings()) as launcher:
        trained = read_model(os.fspath(model), checked.ontology) if model else None
        identity["model"] = digest_of_model(trained[0]) if trained else None
        inputs = list_inputs(given, out)
        with start_run(out, "extract", identity, inputs, launcher, progress or default_progress()) as run:
            if not run.manifest.finished:
                _store_ontology(run, checked)
                if trained:
                    write_model(run.folder(_MODEL), *trained)
                source = _source(run, checked.functions, models)
                fetched, steps = _fetch(run, fetch)
                extract_corpus(run, source, Intake.of((*inputs.files, *as_fetched(fetched)), read), steps)
        return open_run(out)


def add_pages(
    run: PathLike,
    *,
    corpus: Corpus,
    models: PathLike | None = None,
    functions: PathLike | None = None,
    read: ReadOptions | None = None,
    runner: RunnerSettings | None = None,
    progress: Progress | None = None,
) -> RunResult:
    """Bring a finished run up to date with its pages, by its own ontology and model."""
    path, code = os.fspath(run), read_text(Path(functions)) if functions else ""
    with open_launcher(runner or RunnerSettings()) as launcher:
        with reopen_run(path, launcher, progress or default_progress()) as opened:
            settings = opened.manifest.settings
            # Code is never run from a run's folder, which may have come from anyone.
            if settings["functions"] != (content_id(code) if code else None):
                raise InputError(
                    f"{path}: give the same --functions file that the run began with, if it had one."
                )
            given = as_sources(corpus, None, read or ReadOptions(**settings["read"]))
            if changes := find_changes(opened, given, read, page_steps(opened), reread_untraced=True):
                update_records(opened, _source(opened, code, models), changes)
            else:
                opened.leave_unchanged()
        return open_run(path)


def train(
    ontology: OntologySource | None = None,
    *,
    gold: PathLike,
    out: PathLike,
    corpus: Corpus = (),
    fields: str | Sequence[str] | None = None,
    class_name: str | None = None,
    functions: PathLike | None = None,
    fetch: FetchSettings | None = None,
    read: ReadOptions | None = None,
    runner: RunnerSettings | None = None,
    spacy_model: str | None = None,
    models: PathLike | None = None,
    progress: Progress | None = None,
) -> RunResult:
    """Learn from labelled pages, for `extract(model=out)`. `gold` is a file, or a run that was reviewed."""
    gold, out, progress = os.fspath(gold), os.fspath(out), progress or default_progress()
    checked = choose_ontology(ontology, fields, class_name, gold if is_run(gold) else None, functions)
    fetch, read = fetch or FetchSettings(), read or ReadOptions()
    labels = read_gold(gold, [attribute.name for attribute in checked.extractor.attributes], progress)
    given: Sequence[Source] = as_sources(corpus, None, read)
    if is_run(gold) and not (given or fetch.wants_pages):
        given, read = corpus_of_run(gold)
    identity = _identity(checked, given, fetch, read, spacy_model) | {"gold": digest_of_labels(labels)}
    with open_launcher(runner or RunnerSettings()) as launcher:
        inputs = list_inputs(given, out)
        with start_run(out, "train", identity, inputs, launcher, progress) as run:
            if not run.manifest.finished:
                _store_ontology(run, checked)
                source, digest = _source(run, checked.functions, models), digest_of_tests(checked.ontology)
                fetched, steps = _fetch(run, fetch)
                train_model(run, source, digest, labels, (*inputs.files, *fetched), read, steps)
        return open_run(out)


def _identity(
    checked: CheckedOntology, corpus: object, fetch: FetchSettings, read: ReadOptions, spacy_model: str | None
) -> dict[str, object]:
    """Checks the settings, and gives those that must stay the same for a run to be resumed."""
    if not (corpus or fetch.wants_pages):
        raise InputError("Nothing to read: give --corpus, --urls or --sites.")
    check_fetch_settings(fetch)
    extractor = checked.extractor
    if extractor.entity_labels:
        check_entity_labels(extractor.entity_labels, find_model(spacy_model))
    return {
        "ontology": content_id(checked.ontology.model_dump_json(exclude_defaults=True)),
        "classes": {
            each.name: {
                name: {"type": a.spec.type, "many": a.most > 1} for name, a in each.attributes.items()
            }
            for each in extractor.classes
        },
        "functions": content_id(checked.functions) if checked.functions else None,
        "entities": bool(extractor.entity_labels),
        "spacy_model": spacy_model,
        "read": asdict(read),
        "fetch": fetch.identity(),
    }


def _store_ontology(run: Run, checked: CheckedOntology) -> None:
    files.write_bytes(
        files.join(run.path, STORED_ONTOLOGY),
        checked.ontology.model_dump_json(exclude_defaults=True).encode(),
    )


def _source(run: Run, functions: str, models: PathLike | None = None) -> ExtractorSource:
    settings = run.manifest.settings
    spacy_model = (
        run.launcher.share(find_model(settings["spacy_model"]), run.path) if settings["entities"] else ""
    )
    model = run.folder(_MODEL) if settings.get("model") else ""
    path, embedder = files.join(run.path, STORED_ONTOLOGY), ""
    if any(map(needs_encoder, Ontology.model_validate_json(files.read_bytes(path)).classes.values())):
        embedder = run.launcher.share(find_embedder(models, run.progress.note), run.path)
    return ExtractorSource(path, content_id(repr(settings)), functions, model, spacy_model, embedder)


def _fetch(run: Run, settings: FetchSettings) -> tuple[Sequence[CorpusFile], list[str]]:
    """The archives of fetched pages, and the steps that hold the failures."""
    fetched = fetch_corpus(run, settings)
    return fetched.files, [dataset.folder.split("/")[-2] for dataset in fetched.rejects]
