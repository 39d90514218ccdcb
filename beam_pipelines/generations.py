"""The three ways to make a generation of a discover run: begin it, add documents, or score it again."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from beam_pipelines.cycle import PAGE_CHARACTERS
from beam_pipelines.driver import Record, assess, run_cycles, schedule_for, summarise
from beam_pipelines.holdings import Holdings, save_holdings
from beam_pipelines.learn import assess_with_contexts, learn, learned_rules_file
from beam_pipelines.run.directory import Run
from beam_pipelines.settling import Settled, collect_evidence
from beam_pipelines.sources.engines import RemoteSources, remote_sources
from beam_pipelines.sources.index import nothing_read, rejects_in
from beam_pipelines.study import Study
from schemas.corpus import Reject
from schemas.discover import DiscoverSettings
from schemas.engines import EngineSettings
from schemas.facts import Evidence, Fact, Verdict
from schemas.focus import Focus
from schemas.manifest import LEARNED_RULES, PredicateSummary
from transforms.assess.homes import partitions_for
from transforms.assess.verdicts import Verdicts
from transforms.rules.model import Rule
from transforms.storage import files
from transforms.storage.beam import count_reasons
from transforms.storage.dataset import Dataset

_UNBOUNDED_PAGES = 100_000
"""What partitions are sized for when an outside engine has no budget."""


@dataclass(frozen=True)
class Plan:
    focus: Focus
    settings: DiscoverSettings
    rules: list[Rule]
    reviewed: Sequence[Verdict] = ()
    prefix: str = ""


def begin(run: Run, plan: Plan, holdings: Holdings, engines: EngineSettings, model: str) -> None:
    record, max_pages = Record(), plan.settings.max_pages
    with _study(run, plan, holdings, engines, model) as (study, sources):
        outside_pages = max_pages or sources.default_max_pages
        if sources.finder or sources.counter:
            queries = len(schedule_for(study, loose=False).cursors)
            run.progress.note(sources.describe_cost(queries, outside_pages, study.max_counts))
        if holdings.indexed:
            run_cycles(study, study.engine(holdings.indexed), max_pages, record)
        if sources.finder and (not max_pages or record.downloads < max_pages):
            run_cycles(
                study, sources.finder, max_pages - record.downloads if max_pages else outside_pages, record
            )
        if not holdings.documents and count_reasons(rejects := rejects_in(holdings, run.path)):
            raise nothing_read(rejects)
        _finish(study, record, generation=1)


def extend(run: Run, plan: Plan, holdings: Holdings, engines: EngineSettings, model: str) -> None:
    """Read the documents of the last indexed part, and assess everything anew."""
    record = Record()
    with _study(run, plan, holdings, engines, model) as (study, sources):
        if sources.counter is None:  # The new documents have changed every count.
            holdings.counts, holdings.assessors = [], {}
        holdings.counted, holdings.learned = 0, None
        run_cycles(study, study.engine(holdings.indexed[-1:]), plan.settings.max_pages, record)
        _finish(study, record, run.manifest.generation + 1)


def rescore(run: Run, plan: Plan, holdings: Holdings) -> None:
    """Reads no document, and makes no count."""
    stopped = {name: summary.stopped for name, summary in run.manifest.predicates.items()}
    _finish(_new_study(run, plan, holdings, 0), Record(stopped=stopped), run.manifest.generation + 1)


def _new_study(run: Run, plan: Plan, holdings: Holdings, expected_pages: int) -> Study:
    needed = partitions_for(holdings.characters + expected_pages * PAGE_CHARACTERS)
    partitions = max([needed, *(part.partitions for part in holdings.mentions)])
    verdicts = Verdicts.of(plan.focus, plan.reviewed)
    return Study(
        run, plan.focus, plan.settings, list(plan.rules), holdings, verdicts, partitions, plan.prefix
    )


@contextmanager
def _study(
    run: Run, plan: Plan, holdings: Holdings, engines: EngineSettings, model: str
) -> Iterator[tuple[Study, RemoteSources]]:
    with remote_sources(engines, run) as sources:
        pages = plan.settings.max_pages or sources.default_max_pages or _UNBOUNDED_PAGES
        study = _new_study(run, plan, holdings, pages if sources.finder and not holdings.cycles else 0)
        study.model = run.launcher.share(model, run.path)
        study.counter = sources.counter or (study.engine(holdings.indexed) if holdings.indexed else None)
        given = plan.settings.max_counts
        study.max_counts = sources.default_max_counts if given is None else given
        yield study, sources


def _finish(study: Study, record: Record, generation: int) -> None:
    run, holdings = study.run, study.holdings
    if study.settings.method == "paper":
        settled = assess(study, "final")
    else:
        settled = assess_with_contexts(study) if holdings.learned else learn(study)
    learned = holdings.learned
    evidence = collect_evidence(study, settled.facts, [learned.mentions] if learned else holdings.mentions)
    if learned:
        text = learned_rules_file(learned.rules, holdings.assessors)
        files.write_bytes(files.join(run.path, LEARNED_RULES), text.encode())
    rejects = rejects_in(holdings, run.path)
    _describe(study, record, settled)
    run.manifest.rejects = count_reasons(rejects)
    save_holdings(run, holdings, generation)
    tables: dict[str, tuple[type, Sequence[Dataset[Any]]]] = {
        "facts.parquet": (Fact, [study.stored(settled.facts, Fact)]),
        "evidence.parquet": (Evidence, [study.stored(evidence, Evidence)]),
        "rejects.parquet": (Reject, rejects),
    }
    run.publish(tables, generation)
    for part in study.expendable:
        files.delete_folder(study.folder(part))


def _describe(study: Study, record: Record, settled: Settled) -> None:
    manifest, holdings = study.run.manifest, study.holdings
    last = max((summary.cycle for summary in record.cycles), default=0)
    manifest.cycles += [summarise(settled, s) if s.cycle == last else s for s in record.cycles]
    manifest.counters |= {
        "documents": holdings.documents,
        "characters": holdings.characters,
        "pages read": sum(summary.downloads for summary in manifest.cycles),
        "phrases counted": holdings.counted,
    }
    for name, assessor in holdings.assessors.items():
        manifest.predicates[name] = PredicateSummary(
            facts=settled.totals[f"facts {name}"],
            sure=settled.totals[f"sure {name}"],
            stopped=record.stopped[name],
            trained=bool(assessor.features) or name in study.modelled,
            seeds=assessor.seeds,
            discriminators=assessor.discriminators,
            subclasses=tuple(holdings.learned.subclasses.get(name, ())) if holdings.learned else (),
        )
    manifest.notes = list(_notes(manifest.predicates, study))


def _notes(predicates: Mapping[str, PredicateSummary], study: Study) -> Iterator[str]:
    if untrained := [name for name, summary in predicates.items() if summary.facts and not summary.trained]:
        can_count = study.holdings.counts or study.holdings.indexed or study.counter
        cause = "too little text to train on" if can_count else "no counter and too little text to train on"
        yield f"{', '.join(untrained)}: there was {cause}, so rule priors alone gave the probabilities."
    if missing := [name for name, summary in predicates.items() if not summary.facts]:
        yield f"{', '.join(missing)}: nothing was found. Try other names for it, contexts, or more text."
    for name, summary in predicates.items():
        if summary.subclasses:
            yield f"Subclasses of {name}: {', '.join(summary.subclasses)}."
