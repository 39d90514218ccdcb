"""What train learns from: a file of labelled pages, or the corrections made to a run in review."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from beam_pipelines.run.inputs import stored_source
from beam_pipelines.run.progress import Progress
from knowitall.results.run import open_results
from knowitall.review.corrections import ReviewedPage, read_corrections
from schemas.corpus import ReadOptions
from schemas.errors import InputError
from schemas.labels import LabelledPage, LabelledRecord, read_labels
from schemas.manifest import MANIFEST
from schemas.user_files import did_you_mean
from schemas.verdicts import RecordValue
from transforms.records.alignment import Labels


def is_run(path: str) -> bool:
    return "://" in path or Path(path, MANIFEST).is_file()


def read_gold(path: str, attributes: Sequence[str], progress: Progress) -> dict[str, Labels]:
    """By URL."""
    labels = list(
        _of_run(path) if is_run(path) else (_of_page(path, page) for page in read_labels(Path(path)))
    )
    known = {name.casefold(): name for name in attributes}

    def attribute(written: str) -> str | None:
        return written if written in attributes else known.get("_".join(written.casefold().split()))

    def renamed(records: Sequence[LabelledRecord]) -> list[LabelledRecord]:
        return [{attribute(name) or name: values for name, values in record.items()} for record in records]

    written = sorted({name for page in labels for record in (*page.records, *page.wrong) for name in record})
    unknown = [name for name in written if attribute(name) is None]
    if len(unknown) == len(written):
        advice = did_you_mean(written[0] if written else "", attributes)
        raise InputError(f"{path}: it labels none of the ontology's attributes. {advice}")
    if unknown:
        progress.note(f"Labels that are no attribute of the ontology are left out: {', '.join(unknown)}.")
    return {
        page.url: Labels(
            page.url,
            renamed(page.records),
            [(attribute(name) or name, start, end) for name, start, end in page.spans],
            renamed(page.wrong),
            page.is_whole,
        )
        for page in labels
    }


def _of_page(path: str, page: LabelledPage) -> Labels:
    spans = page.extra.get("spans") or []
    if not isinstance(spans, list) or any(
        not isinstance(span, list) or list(map(type, span)) != [str, int, int] for span in spans
    ):
        raise InputError(
            f'{path}:{page.line}: write spans as [["attribute", start, end]], or leave them out.'
        )
    return Labels(page.url, page.records, [(name, start, end) for name, start, end in spans])


def _of_run(path: str) -> Iterable[Labels]:
    folder, manifest = open_results(path)
    pages = read_corrections(folder) if manifest.job == "extract" else []
    if not pages:
        raise InputError(
            f"--gold {path}: no record of this run has a verdict. Give some with 'knowitall review'."
        )
    return map(_of_reviewed, pages)


def _of_reviewed(page: ReviewedPage) -> Labels:
    """A record lists one value's spellings, so further values go into records of their own."""
    records: list[LabelledRecord] = []
    for verdict in page.verdicts:
        first = {value.name: value for value in reversed(verdict.right)}
        records += [{name: (value.text,) for name, value in first.items()}] * bool(first)
        records += _apart(value for value in verdict.right if value is not first[value.name])
    right = {(value.name, value.value) for verdict in page.verdicts for value in verdict.right}
    wrong = _apart(v for verdict in page.verdicts for v in verdict.found if (v.name, v.value) not in right)
    return Labels(page.url, records, (), wrong, not page.unjudged)


def _apart(values: Iterable[RecordValue]) -> list[LabelledRecord]:
    return [{value.name: (value.text,)} for value in values]


def corpus_of_run(path: str) -> tuple[list[str], ReadOptions]:
    """What a run read, and how."""
    _, manifest = open_results(path)
    sources = [stored_source(each.path, path) for each in manifest.inputs]
    if not sources:
        raise InputError(f"--gold {path}: the run fetched its pages. Give the same --urls or --sites again.")
    return list(dict.fromkeys(sources)), ReadOptions(**manifest.settings["read"])
