"""The pipelines of train: examples from every page, a CRF for each fold, and then the figures."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import apache_beam as beam

from beam_pipelines.extract.parse import StoredPages, store_pages
from beam_pipelines.run.directory import Run
from beam_pipelines.sources.intake import Intake
from schemas.corpus import CorpusFile, Page, ReadOptions, Reject
from schemas.errors import InputError
from schemas.ontology_model import MODEL_FORMAT, TrainedModel
from transforms.records.alignment import Labels
from transforms.records.batches import in_batches, one_per_url, site_key
from transforms.records.loading import ExtractorSource, digest_of_tagger, load_extractor, write_model
from transforms.records.tagger import Tagger, train_tagger
from transforms.records.training import FOLDS, TaggedSequence, assign_folds, calibrate, tagged_sequences
from transforms.storage import files
from transforms.storage.beam import (
    SplitRejects,
    Spread,
    WhenAllWritten,
    WriteDataset,
    WriteRejects,
    count_reasons,
    rejects_of,
)
from transforms.storage.dataset import SCRATCH, Dataset

MAX_LABELLED_CHARACTERS = 200_000_000
"""The figures are fitted on one worker, which holds all labelled pages."""


@dataclass(frozen=True)
class _Training:
    source: ExtractorSource
    stored: StoredPages
    labels_file: str
    """JSON: each page's labels and fold, by URL."""
    taggers: str

    def labels(self) -> tuple[dict[str, Labels], dict[str, int]]:
        rows = files.read_json(self.labels_file)
        labels = {row["labels"]["url"]: Labels(**row["labels"]) for row in rows}
        return labels, {row["labels"]["url"]: row["fold"] for row in rows}

    def tagger_file(self, left_out: int) -> str:
        """Fold number FOLDS has no page, so leaving it out gives the final CRF."""
        return files.join(self.taggers, f"without-{left_out}.crfsuite")


def train_model(
    run: Run,
    source: ExtractorSource,
    tests_digest: str,
    labels: Mapping[str, Labels],
    corpus: Sequence[CorpusFile],
    options: ReadOptions,
    reject_steps: Sequence[str] = (),
) -> None:
    urls = frozenset(labels)
    stored = store_pages(run, "pages", Intake.of(corpus, options), lambda page: page.url in urls)
    job = _Training(source, stored, files.join(run.folder("labels"), "labels.json"), run.folder("taggers"))
    absent = run.step("labels", "Matching labels to pages", lambda _: _match(job, labels))
    run.step("taggers", "Training the classifier", lambda folder: _train_taggers(run, job, folder))
    counts = run.step(
        "figures", "Weighing the evidence", lambda folder: _weigh(run, job, tests_digest, folder)
    )
    rejects = [rejects_of(run.folder(step)) for step in (*reject_steps, "pages", "taggers")]
    run.manifest.counters = {**counts, "labelled_pages_absent": absent["count"]}
    run.manifest.rejects = count_reasons(rejects)
    if absent["count"]:
        run.manifest.notes = [
            f"Labelled pages that the corpus lacks: {absent['count']:,}, such as {absent['first']}"
        ]
    run.publish({"rejects.parquet": (Reject, rejects)})
    # A model is passed around, and should not carry the pages with it.
    for step in ("pages", "labels", "taggers", "figures"):
        files.delete_folder(run.folder(step))


def _match(job: _Training, labels: Mapping[str, Labels]) -> dict[str, Any]:
    sites: dict[str, str] = {}
    size = 0
    for page in job.stored.pages:
        sites[page.url] = min(sites.get(page.url, site_key(page)), site_key(page))
        if (size := size + len(page.html or page.text)) > MAX_LABELLED_CHARACTERS:
            raise InputError(
                f"--gold: the labelled pages have more than {MAX_LABELLED_CHARACTERS:,} characters. "
                "A few hundred pages from many sites are enough."
            )
    absent = [url for url in labels if url not in sites]
    if not sites:
        raise InputError(
            f"--gold: none of its pages is in the corpus. Its first URL is {absent[0]}; each must be "
            "spelt as in documents.parquet of an extract run."
        )
    rows = [
        {"labels": asdict(labels[url]), "fold": fold} for url, fold in sorted(assign_folds(sites).items())
    ]
    files.write_json(job.labels_file, rows)
    return {"count": len(absent), "first": absent[0] if absent else ""}


def _train_taggers(run: Run, job: _Training, folder: str) -> None:
    examples = Dataset(files.join(folder, SCRATCH, "examples"), TaggedSequence, FOLDS + 1)
    with run.launcher.pipeline("taggers") as pipeline:
        made = (
            pipeline
            | Spread(range(job.stored.pages.partitions))
            | beam.FlatMap(_examples, job)
            | SplitRejects()
        )
        _ = made.rejects | WriteRejects(folder)
        written = made.results | WriteDataset(examples, lambda sequence: sequence.fold)
        # Grouping again waits for every fold, since each CRF reads the others'.
        _ = [written] | WhenAllWritten() | beam.Map(_train_tagger, examples, job)


def _examples(partition: int, job: _Training) -> Iterator[Any]:
    extractor, (labels, folds) = load_extractor(job.source), job.labels()
    for page in one_per_url(job.stored.pages.read(partition)):
        reading = extractor.open([page])[0] if isinstance(page, Page) else page
        if isinstance(reading, Reject):
            yield reading
        elif labels[reading.view.page.url].is_whole and any(a.asks_classifier for a in extractor.attributes):
            url = reading.view.page.url
            yield from tagged_sequences(extractor, reading, labels[url], folds[url])


def _train_tagger(left_out: int, examples: Any, job: _Training) -> None:
    sequences = [sequence for fold in range(FOLDS) if fold != left_out for sequence in examples.read(fold)]
    sequences.sort(key=lambda sequence: (sequence.url, sequence.start))
    crf = train_tagger(([token.split("\t") for token in s.features], s.tags) for s in sequences)
    files.write_bytes(job.tagger_file(left_out), crf)


def _weigh(run: Run, job: _Training, tests_digest: str, folder: str) -> Any:
    result = files.join(folder, "counts.json")
    with run.launcher.pipeline("figures") as pipeline:
        _ = pipeline | Spread([run.path]) | beam.Map(_fit, job, tests_digest, result)
    counts = files.read_json(result)
    if not (counts["values_found"] or counts["attributes_trained"]):
        raise InputError(
            f"--gold: none of its {counts['values_not_found']:,} values stands on its page, so nothing was "
            "learned. Spell each value as the page prints it."
        )
    return counts


def _fit(model_folder: str, job: _Training, tests_digest: str, result: str) -> None:
    labels, folds = job.labels()
    crfs = [files.read_bytes(job.tagger_file(fold)) for fold in range(FOLDS + 1)]
    # With too few pages to judge the classifier on unseen ones, it cannot be weighed, and is left out.
    final = crfs[FOLDS] if all(crfs) and len(set(folds.values())) > 1 else b""
    by_fold = [Tagger(crf) for crf in crfs[:FOLDS]] if final else []
    taggers = {url: by_fold[fold] for url, fold in folds.items() if final}
    pages = (page for page in one_per_url(job.stored.pages) if isinstance(page, Page))
    fitted = calibrate(load_extractor(job.source), in_batches(pages, job.stored.large_sites), labels, taggers)
    trained = {*fitted.first, *(lesson.attribute for lesson in fitted.lessons)}
    if trained or fitted.counts["values_found"]:
        figures = (fitted.first, fitted.second, fitted.lessons, fitted.labels)
        write_model(
            model_folder, TrainedModel(MODEL_FORMAT, tests_digest, digest_of_tagger(final), *figures), final
        )
    files.write_json(result, {**fitted.counts, "attributes_trained": len(trained)})
