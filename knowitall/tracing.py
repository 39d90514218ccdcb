"""The trace command: one page is read in this process, as extract would read it, and explained."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from beam_pipelines.run.inputs import list_inputs
from knowitall.jobs.ontology_files import CheckedOntology
from knowitall.results.text import counted, heading, print_table
from knowitall.terminal import printable, progress_display
from schemas.corpus import Page, ReadOptions, Reject
from schemas.errors import InputError
from schemas.user_files import did_you_mean
from transforms.corpus.formats import read_slice
from transforms.corpus.listing import pack_slices
from transforms.language.model import find_model
from transforms.models.hub import find_embedder
from transforms.records import batches
from transforms.records.attributes import Pool, ValueCandidate
from transforms.records.entities import check_entity_labels
from transforms.records.extractor import Extractor, PageReading
from transforms.records.loading import read_model
from transforms.records.page import Span
from transforms.records.rows import class_evidence
from transforms.records.verdicts import verdict, why_no_candidate
from transforms.records.view import NOWHERE

_OVERLAPPING_SHOWN = 3


def prepare(
    checked: CheckedOntology, model: str | None, spacy_model: str | None, models: str | None
) -> Extractor:
    extractor = checked.extractor
    if model:
        extractor.use_model(*read_model(model, checked.ontology))
    if extractor.entity_labels:
        extractor.spacy_model = find_model(spacy_model)
        check_entity_labels(extractor.entity_labels, extractor.spacy_model)
    if extractor.needs_encoder:
        extractor.embedder = find_embedder(models, progress_display(quiet=False).note)
    return extractor


def read_one(
    extractor: Extractor, corpus: Sequence[str], options: ReadOptions, url: str, *, induce: bool
) -> PageReading:
    """The page is read with the others of its batch, since they have a say in its formatting patterns."""
    if not corpus:
        raise InputError("Nothing to read: give --corpus.")
    slices = [piece for unit in pack_slices(list_inputs(corpus, "/dev/null").files) for piece in unit.slices]

    def pages() -> Iterator[Page]:
        return (page for piece in slices for page in read_slice(piece, options) if isinstance(page, Page))

    weights: Counter[str] = Counter()
    matching: dict[str, Page] = {}
    for page in pages():
        weights[batches.site_key(page)] += batches.weight(page)
        if page.url == url or (url in page.url and len(matching) < 3):
            matching[page.url] = page
    if url not in matching and len(matching) != 1:
        found = (
            f"several pages match, such as {' and '.join(list(matching)[:2])}"
            if matching
            else "no page matches"
        )
        raise InputError(f"--url '{url}': {found}. Give the URL of one page of the corpus.")
    chosen = matching.get(url) or next(iter(matching.values()))
    large = {site: batches.batch_count(weight) for site, weight in weights.items()}
    together = (
        page for page in pages() if batches.batch_key(page, large) == batches.batch_key(chosen, large)
    )
    batch = next(batches.in_batches((p for p in batches.one_per_url(together) if isinstance(p, Page)), large))
    reading = extractor.read_site(batch, induce=induce)[[page.url for page in batch].index(chosen.url)]
    if isinstance(reading, Reject):
        raise InputError(f"{reading.source}: {reading.reason} ({reading.detail}).")
    return reading


def print_trace(reading: PageReading, text: str | None, attribute: str | None, limit: int) -> None:
    pools = [p for label, p in reading.pools.items() if attribute in (None, label, p.attribute.name)]
    if not pools:
        names = [pool.attribute.name for pool in reading.pools.values()]
        raise InputError(
            f"--attribute {attribute}: the ontology has none. {did_you_mean(str(attribute), names)}"
        )
    parse = reading.parse
    found = f"{counted(len(parse.records), 'record')}, {counted(len(parse.alone), 'value')} standing alone"
    print(f"{heading(printable(reading.view.page.url))}: {found}")
    if reading.view.budgets.exhausted:
        print("The page exhausted the search budget, so candidates or records may be missing.")
    if text and text.strip():
        _print_text(reading, pools, text, limit)
        return
    best = sorted((c for pool in pools for c in pool.candidates), key=lambda c: -c.log_odds)[:limit]
    rows = [(f"{c.probability:.3f}", c.attribute.name, c.text, _verdict(reading, c)) for c in best]
    print_table((), rows, indent=2)


def _print_text(reading: PageReading, pools: Sequence[Pool], text: str, limit: int) -> None:
    page = reading.view.page
    written = re.compile(r"\s*".join(map(re.escape, text.split())), re.IGNORECASE)
    spans = [span for match in written.finditer(page.text) if (span := page.span_at(*match.span()))]
    stated = [(p, c) for p in pools for c in p.candidates if c.start == NOWHERE and written.fullmatch(c.text)]
    if not (spans or stated):
        print(f"'{printable(text)}' is not on the page as whole words, and no evidence finds it in markup.")
    for pool, candidate in stated[:limit]:
        print(f"\n'{printable(candidate.text)}' in markup or the URL")
        _print_candidate(reading, pool, candidate)
    for span in spans[:limit]:
        print(f"\n'{printable(page.printed(*span))}' at {page.starts[span[0]]}")
        for pool in pools:
            _print_span(reading, pool, span)
    if len(spans) > limit:
        print(f"\nIt stands in {len(spans) - limit:,} more places. Raise --limit to see them.")


def _print_span(reading: PageReading, pool: Pool, span: Span) -> None:
    overlapping = [c for c in pool.candidates if c.start < span[1] and span[0] < c.end]
    if exact := next((c for c in overlapping if (c.start, c.end) == span), None):
        _print_candidate(reading, pool, exact)
        return
    print(f"  {pool.attribute.name}: {printable(why_no_candidate(pool, span))}")
    for other in sorted(overlapping, key=lambda c: -c.log_odds)[:_OVERLAPPING_SHOWN]:
        print(
            printable(f"    overlapping: '{other.text}' {other.probability:.3f}, {_verdict(reading, other)}")
        )


def _print_candidate(reading: PageReading, pool: Pool, candidate: ValueCandidate) -> None:
    print(printable(f"  {pool.attribute.name} {candidate.probability:.3f}: {_verdict(reading, candidate)}"))
    rows = [(f"{share.log_odds:+.2f}", share.name) for share in pool.explain(candidate)]
    for record in reading.parse.records:
        if candidate in record.members:
            rows += [
                (f"{share.log_odds:+.2f}", f"record: {share.name}")
                for share in class_evidence(reading, record)
            ]
    print_table((), rows, right={0}, indent=4)


def _verdict(reading: PageReading, candidate: ValueCandidate) -> str:
    name = candidate.attribute.label.partition(".")[0]
    return verdict(reading, next(each for each in reading.classes if each.name == name), candidate)
