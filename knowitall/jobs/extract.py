"""The extract and train jobs."""

import os
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from beam_pipelines.extract.parse import extract_corpus
from beam_pipelines.extract.train import train_model
from beam_pipelines.run.directory import Run, reopen_run, start_run
from beam_pipelines.run.inputs import list_inputs
from beam_pipelines.run.progress import Progress
from beam_pipelines.sources.crawl import check_fetch_settings, fetch_corpus
from knowitall.jobs.index import new_inputs
from knowitall.jobs.ontology_files import CheckedOntology, load_ontology
from knowitall.jobs.paths import PathLike, as_paths
from knowitall.results import RunResult, open_run
from runners.launcher import open_launcher
from runners.settings import RunnerSettings
from schemas.corpus import CorpusFile, ReadOptions
from schemas.errors import InputError
from schemas.fetch import FetchSettings
from schemas.identity import content_id
from schemas.labels import LabelledPage, read_labels
from schemas.user_files import did_you_mean, read_text
from transforms.language.model import find_model
from transforms.records.alignment import Labels
from transforms.records.entities import check_entity_labels
from transforms.records.loading import ExtractorSource, digest_of_tests, read_model, write_model
from transforms.storage import files

_ONTOLOGY, _MODEL = "ontology.json", "model"


def extract(
    ontology: PathLike,
    *,
    out: PathLike,
    corpus: PathLike | Sequence[PathLike] = (),
    model: PathLike | None = None,
    functions: PathLike | None = None,
    induce: bool = True,
    fetch: FetchSettings | None = None,
    read: ReadOptions | None = None,
    runner: RunnerSettings | None = None,
    spacy_model: str | None = None,
    progress: Progress | None = None,
) -> RunResult:
    """Find the records that an ontology describes. `functions` is a Python file that its axioms may call."""
    checked = load_ontology(Path(ontology), Path(functions) if functions else None)
    fetch, read, out = fetch or FetchSettings(), read or ReadOptions(), os.fspath(out)
    identity = _identity(checked, corpus, fetch, read, spacy_model) | {"induce": induce}
    with open_launcher(runner or RunnerSettings()) as launcher:
        trained = read_model(os.fspath(model), checked.ontology) if model else None
        identity["model"] = content_id(repr(trained[0])) if trained else None
        inputs = list_inputs(as_paths(corpus), out)
        with start_run(out, "extract", identity, inputs, launcher, progress or Progress()) as run:
            if not run.manifest.finished:
                _store_ontology(run, checked)
                if trained:
                    write_model(run.folder(_MODEL), *trained)
                fetched, steps = _fetch(run, fetch)
                extract_corpus(
                    run, _source(run, checked.functions), (*inputs.files, *fetched), read, "", steps
                )
        return open_run(out)


def add_pages(
    run: PathLike,
    *,
    corpus: PathLike | Sequence[PathLike],
    functions: PathLike | None = None,
    read: ReadOptions | None = None,
    runner: RunnerSettings | None = None,
    progress: Progress | None = None,
) -> RunResult:
    """Extract from new pages with a finished run's own ontology and model, and add to its tables."""
    path, code = os.fspath(run), read_text(Path(functions)) if functions else ""
    with open_launcher(runner or RunnerSettings()) as launcher:
        with reopen_run(path, launcher, progress or Progress()) as opened:
            settings = opened.manifest.settings
            # Code is never run from a run's folder, which may have come from anyone.
            if settings["functions"] != (content_id(code) if code else None):
                raise InputError(
                    f"{path}: give the same --functions file that the run began with, if it had one."
                )
            read = read or ReadOptions(**settings["read"])
            inputs, prefix = new_inputs(opened, as_paths(corpus), read)
            opened.manifest.inputs += inputs.fingerprints
            if not (
                inputs.files and extract_corpus(opened, _source(opened, code), inputs.files, read, prefix)
            ):
                opened.progress.note("The run has all of these pages already, so nothing was changed.")
        return open_run(path)


def train(
    ontology: PathLike,
    *,
    gold: PathLike,
    out: PathLike,
    corpus: PathLike | Sequence[PathLike] = (),
    functions: PathLike | None = None,
    fetch: FetchSettings | None = None,
    read: ReadOptions | None = None,
    runner: RunnerSettings | None = None,
    spacy_model: str | None = None,
    progress: Progress | None = None,
) -> RunResult:
    """Learn an ontology's figures and its classifier from labelled pages, for `extract(model=out)`."""
    checked = load_ontology(Path(ontology), Path(functions) if functions else None)
    fetch, read, out = fetch or FetchSettings(), read or ReadOptions(), os.fspath(out)
    labels = _labels(Path(gold), checked, progress := progress or Progress())
    identity = _identity(checked, corpus, fetch, read, spacy_model) | {"gold": content_id(repr(labels))}
    with open_launcher(runner or RunnerSettings()) as launcher:
        inputs = list_inputs(as_paths(corpus), out)
        with start_run(out, "train", identity, inputs, launcher, progress) as run:
            if not run.manifest.finished:
                _store_ontology(run, checked)
                fetched, steps = _fetch(run, fetch)
                source, digest = _source(run, checked.functions), digest_of_tests(checked.ontology)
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
    files.write_bytes(run.folder(_ONTOLOGY), checked.ontology.model_dump_json(exclude_defaults=True).encode())


def _source(run: Run, functions: str) -> ExtractorSource:
    settings = run.manifest.settings
    spacy_model = (
        run.launcher.share(find_model(settings["spacy_model"]), run.path) if settings["entities"] else ""
    )
    model = run.folder(_MODEL) if settings.get("model") else ""
    return ExtractorSource(run.folder(_ONTOLOGY), content_id(repr(settings)), functions, model, spacy_model)


def _fetch(run: Run, settings: FetchSettings) -> tuple[Sequence[CorpusFile], list[str]]:
    """The archives of fetched pages, and the steps that hold the failures."""
    fetched = fetch_corpus(run, settings)
    return fetched.files, [dataset.folder.split("/")[-2] for dataset in fetched.rejects]


def _labels(path: Path, checked: CheckedOntology, progress: Progress) -> dict[str, Labels]:
    pages = read_labels(path)
    known = {attribute.name.casefold(): attribute.name for attribute in checked.extractor.attributes}

    def attribute(written: str) -> str | None:
        return written if written in known.values() else known.get("_".join(written.casefold().split()))

    written = sorted({name for page in pages for record in page.records for name in record})
    unknown = [name for name in written if attribute(name) is None]
    if len(unknown) == len(written):
        advice = did_you_mean(written[0] if written else "", known.values())
        raise InputError(f"{path}: it labels none of the ontology's attributes. {advice}")
    if unknown:
        progress.note(f"Labels that are no attribute of the ontology are left out: {', '.join(unknown)}.")
    return {
        page.url: Labels(
            page.url,
            [{attribute(name) or name: values for name, values in record.items()} for record in page.records],
            [(attribute(name) or name, start, end) for name, start, end in _spans(path, page)],
        )
        for page in pages
    }


def _spans(path: Path, page: LabelledPage) -> list[tuple[str, int, int]]:
    spans = page.extra.get("spans") or []
    if not isinstance(spans, list) or any(
        not isinstance(span, list) or list(map(type, span)) != [str, int, int] for span in spans
    ):
        raise InputError(
            f'{path}:{page.line}: write spans as [["attribute", start, end]], or leave them out.'
        )
    return [(name, start, end) for name, start, end in spans]
