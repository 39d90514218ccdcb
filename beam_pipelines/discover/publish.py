"""A generation's tables, its learned rules and what run.json says of it."""

from collections.abc import Iterator, Mapping

from beam_pipelines.discover.cycles import Cycled, with_figures
from beam_pipelines.discover.job import Job
from beam_pipelines.discover.score import Scored
from beam_pipelines.run.state import RunState, StepOutput, save_state
from beam_pipelines.sources.index import rejects_in
from schemas.corpus import Reject
from schemas.facts import Evidence, Fact
from schemas.manifest import LEARNED_RULES, PredicateSummary
from transforms.storage import files
from transforms.storage.beam import count_reasons, rejects_of
from transforms.storage.summary import read_summary


def publish(
    job: Job, searched: Cycled, scored: Scored, appraised: StepOutput | None, generation: int
) -> None:
    run, state = job.run, searched.state
    rejects = rejects_in(state, run.path)
    if state.learned and appraised:
        reading = (state.learned.readings, *[state.learned.mentions] * bool(job.plan.focus.relations))
        for output in reading:
            rejects.append(rejects_of(output.folder(run.path)))
            run.manifest.counters |= read_summary(output.folder(run.path))[0]
        text = _rules_file(state, [output.folder(run.path) for output in (appraised, state.learned.mentions)])
        files.write_bytes(files.join(run.path, LEARNED_RULES), text.encode())
    _describe(job, searched, scored)
    run.manifest.rejects = count_reasons(rejects)
    save_state(run, state, generation)
    facts, evidence = scored.output.dataset(run.path, Fact), scored.output.dataset(run.path, Evidence)
    tables = {"facts.parquet": (Fact, [facts]), "evidence.parquet": (Evidence, [evidence])}
    run.publish({**tables, "rejects.parquet": (Reject, rejects)}, generation)  # type: ignore[dict-item]


def _rules_file(state: RunState, folders: list[str]) -> str:
    paths = (files.join(folder, LEARNED_RULES) for folder in folders)
    lines = [
        "# Rules learned from the corpus, each with its estimated precision.",
        "# To use them in another run, edit this file as you like and name it with --rules.",
        "",
        *(files.read_bytes(path).decode() for path in paths if files.exists(path)),
        "# The discriminators in use. A focus file can take any of them as a context.",
        *(
            f"# {name}: {text}"
            for name, assessor in state.assessors.items()
            for text in assessor.discriminators
        ),
    ]
    return "\n".join(lines) + "\n"


def _describe(job: Job, searched: Cycled, scored: Scored) -> None:
    manifest, state = job.run.manifest, searched.state
    last = max((summary.cycle for summary in searched.cycles), default=0)
    manifest.cycles += [with_figures(s, scored) if s.cycle == last else s for s in searched.cycles]
    manifest.counters |= {
        "documents": state.documents,
        "characters": state.characters,
        "pages read": sum(summary.downloads for summary in manifest.cycles),
        "phrases counted": state.counted,
    }
    is_published = job.plan.settings.method == "full" and not state.learned
    for name in job.plan.focus.predicates:
        assessor, before = state.assessors[name], manifest.predicates.get(name, PredicateSummary())
        manifest.predicates[name] = PredicateSummary(
            facts=scored.totals[f"facts {name}"],
            sure=scored.totals[f"sure {name}"],
            stopped=searched.stopped[name],
            trained=before.trained if is_published else bool(assessor.features or state.learned),
            seeds=assessor.seeds,
            discriminators=assessor.discriminators,
            subclasses=before.subclasses * is_published,
        )
    manifest.notes = list(_notes(manifest.predicates, bool(state.counts or state.indexed or job.counter)))


def _notes(predicates: Mapping[str, PredicateSummary], can_count: bool) -> Iterator[str]:
    if untrained := [name for name, summary in predicates.items() if summary.facts and not summary.trained]:
        cause = "too little text to train on" if can_count else "no counter and too little text to train on"
        yield f"{', '.join(untrained)}: there was {cause}, so rule priors alone gave the probabilities."
    if missing := [name for name, summary in predicates.items() if not summary.facts]:
        yield f"{', '.join(missing)}: nothing was found. Try other names for it, contexts, or more text."
