"""The loop that Beam lacks: cycles of finding and assessing, until pages or budgets run out."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from beam_pipelines.discover.assess import assess
from beam_pipelines.discover.find import find
from beam_pipelines.discover.job import Job, Plan
from beam_pipelines.discover.score import Scored, score_by_rules
from beam_pipelines.run.state import RunState, StepOutput
from schemas.discover import DiscoverSettings
from schemas.manifest import CycleSummary
from transforms.index.beam import EmbeddedEngine
from transforms.rules.instantiate import bind_argument
from transforms.rules.keywords import queries_for
from transforms.search.interfaces import PageFinder
from transforms.search.schedule import DEFAULT_CUTOFF, EXHAUSTED, RECENT_FACTS, Schedule, signal_to_noise

MAX_CYCLES = 40
_FIRST_CYCLE_PAGES = 100
"""For each predicate. Every later cycle has twice as many, since a pipeline is dear to start."""
_BOUND_INSTANCES_A_CYCLE = 20


class Cycled(NamedTuple):
    state: RunState
    cycles: list[CycleSummary]
    stopped: dict[str, str]
    """Why, by predicate."""


def schedule_for(plan: Plan, loose: bool) -> Schedule:
    schedule = Schedule()
    for rule in plan.rules:
        schedule.add(rule.target.predicate, queries_for(rule, loose))
    return schedule


def has_budget(settings: DiscoverSettings) -> bool:
    """Without one, a local corpus is read in one cycle."""
    return bool(settings.max_pages or settings.cutoff or settings.max_minutes)


def as_one_cycle(summaries: Iterable[CycleSummary]) -> list[CycleSummary]:
    downloads: Counter[str] = Counter()
    for summary in summaries:
        downloads[summary.predicate] += summary.downloads
    return _blank(RunState(cycles=1), downloads)


def run_cycles(job: Job, state: RunState, finder: PageFinder, max_pages: int | None) -> Cycled:
    settings, predicates = job.plan.settings, job.plan.focus.predicates
    cutoff = settings.cutoff if settings.cutoff is not None or finder.is_local else DEFAULT_CUTOFF
    if finder.is_local and not has_budget(settings):
        found = find(job, state, finder, None, ())
        return Cycled(found.state, _blank(found.state, found.downloads), dict.fromkeys(predicates, EXHAUSTED))
    schedule, visited, cycles = (
        schedule_for(job.plan, finder.is_local),
        list[StepOutput](),
        list[CycleSummary](),
    )
    pages, spent, bound = _FIRST_CYCLE_PAGES * len(predicates), 0, set[tuple[str, str]]()

    steps: list[StepOutput] = []

    def reason_to_stop() -> str:
        if not schedule.open_queries():
            return EXHAUSTED
        # The last few pages of a budget are not worth a cycle.
        if max_pages and spent >= 0.98 * max_pages:
            return f"the budget of {max_pages:,} pages was spent"
        if visited and settings.max_minutes and job.seconds(steps) >= 60 * settings.max_minutes:
            return f"the budget of {settings.max_minutes:g} minutes was spent"
        return f"the limit of {MAX_CYCLES} cycles was reached" if len(visited) >= MAX_CYCLES else ""

    while not (reason := reason_to_stop()):
        found = find(
            job,
            state,
            finder,
            schedule.slices(min(pages, max_pages - spent) if max_pages else pages),
            visited,
        )
        schedule.advance(found.progress)
        visited.append(found.hits)
        steps.append(found.hits)
        state, pages, spent = found.state, 2 * pages, spent + found.downloads.total()
        if isinstance(finder, EmbeddedEngine):
            state = replace(state, visited=(*state.visited, found.hits))
        summaries = _blank(state, found.downloads)
        if summaries and not reason_to_stop():
            # What is left of a budget of counts is kept for the cycles to come.
            state = assess(job, state, str(state.cycles), share=1 / 3)
            scored = score_by_rules(job, state, str(state.cycles))
            steps += *state.counts[-1:], scored.output
            summaries = [with_figures(summary, scored) for summary in summaries]
            steer(schedule, scored, summaries, cutoff)
            bind_instances(job.plan, schedule, scored, finder.is_local, bound)
        cycles += summaries
    unfinished = schedule.open_queries()
    stopped = {
        name: schedule.stopped.get(name) or (reason if name in unfinished else EXHAUSTED)
        for name in predicates
    }
    return Cycled(state, cycles, stopped)


def _blank(state: RunState, downloads: Counter[str]) -> list[CycleSummary]:
    summaries = [CycleSummary(state.cycles, name, count, 0, 0, 0, None) for name, count in downloads.items()]
    return summaries if downloads.total() else []


def with_figures(summary: CycleSummary, scored: Scored) -> CycleSummary:
    name = summary.predicate
    facts, sure, doubtful = (
        scored.totals[f"{summary.cycle} {kind} {name}"] for kind in ("facts", "sure", "doubtful")
    )
    ratio = signal_to_noise(scored.lists.get(f"recent {name}", ()))
    return replace(summary, new_facts=facts, sure=sure, doubtful=doubtful, signal_to_noise=ratio)


def steer(
    schedule: Schedule, scored: Scored, summaries: Iterable[CycleSummary], cutoff: float | None
) -> None:
    for summary in summaries:
        name, ratio = summary.predicate, summary.signal_to_noise
        if summary.downloads:
            schedule.yields[name] = summary.sure / summary.downloads
        if cutoff and ratio is not None and ratio < cutoff and scored.totals[f"facts {name}"] >= RECENT_FACTS:
            schedule.stopped.setdefault(name, f"its signal-to-noise ratio fell to {ratio:.2g}")


def bind_instances(
    plan: Plan, schedule: Schedule, scored: Scored, loose: bool, bound: set[tuple[str, str]]
) -> None:
    """Aim a relation's queries at instances already found, as long as its open ones have pages left."""
    unfinished = schedule.open_queries()
    for name, relation in plan.focus.relations.items():
        best = [arguments[0] for arguments in scored.lists.get(f"best {relation.arguments[-1]}", ())]
        fresh = [instance for instance in best if (name, instance) not in bound][:_BOUND_INSTANCES_A_CYCLE]
        for instance in fresh if name in unfinished else ():
            bound.add((name, instance))
            for rule in plan.rules:
                if rule.target.predicate == name and not rule.required_text(rule.target.arguments[-1].slot):
                    schedule.add(name, queries_for(bind_argument(rule, instance), loose))
