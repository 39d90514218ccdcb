"""The three ways to make a generation of a discover run: begin it, add documents, or score it again."""

from collections.abc import Sequence
from dataclasses import astuple, replace

from beam_pipelines.discover.assess import assess
from beam_pipelines.discover.cycles import Cycled, as_one_cycle, has_budget, run_cycles, schedule_for
from beam_pipelines.discover.job import PAGE_CHARACTERS, Job
from beam_pipelines.discover.learn import learn
from beam_pipelines.discover.profile import profile
from beam_pipelines.discover.publish import publish
from beam_pipelines.discover.relate import relate
from beam_pipelines.discover.score import score_as_published, score_by_rules, score_in_full
from beam_pipelines.run.state import Learned, RunState, StepOutput
from beam_pipelines.sources.engines import RemoteSources, remote_sources
from beam_pipelines.sources.index import nothing_read, rejects_in
from schemas.engines import EngineSettings
from transforms.models.hub import Models
from transforms.storage.beam import count_reasons

_UNBOUNDED_PAGES = 10_000
"""What partitions are sized for when an outside engine has no budget."""


def begin(job: Job, state: RunState, engines: EngineSettings) -> None:
    max_pages, searched = job.plan.settings.max_pages, Cycled(state, [], {})
    job, sources = _connected(job, state, engines)
    outside_pages = max_pages or sources.default_max_pages
    if sources.finder or sources.counter:
        queries = len(schedule_for(job.plan, loose=False).cursors)
        job.run.progress.note(sources.describe_cost(queries, outside_pages, job.max_counts))
    if state.indexed:
        searched = run_cycles(job, state, job.engine(state.indexed), max_pages)
    spent = sum(cycle.downloads for cycle in searched.cycles)
    if sources.finder and (not max_pages or spent < max_pages):
        job = replace(job, characters=job.characters + (outside_pages or _UNBOUNDED_PAGES) * PAGE_CHARACTERS)
        outside = run_cycles(
            job, searched.state, sources.finder, max_pages - spent if max_pages else outside_pages
        )
        searched = outside._replace(cycles=searched.cycles + outside.cycles)
    if not searched.state.documents and count_reasons(rejects := rejects_in(searched.state, job.run.path)):
        raise nothing_read(rejects)
    _finish(job, searched, generation=1)


def extend(job: Job, state: RunState, engines: EngineSettings, has_grown: bool) -> None:
    """Assess everything anew. `has_grown` says that the only change is the step that was indexed last."""
    manifest, settings = job.run.manifest, job.plan.settings
    job, sources = _connected(job, state, engines)
    if sources.counter is None:  # The new documents have changed every count.
        state = replace(_without_rejects_of(state, state.counts), counts=(), assessors={})
    state = replace(state, counted=0, learned=None)
    if has_grown and state.cycles == 1 and not (has_budget(settings) or state.downloaded):
        # The one cycle goes on, over the new documents.
        searched = run_cycles(job, replace(state, cycles=0), job.engine(state.indexed[-1:]), None)
        searched = searched._replace(cycles=as_one_cycle([*manifest.cycles, *searched.cycles]))
        manifest.cycles = []
    else:
        searched = run_cycles(job, _unsearched(state), job.engine(state.indexed), settings.max_pages)
        manifest.cycles *= bool(state.downloaded)
    _finish(job, searched, manifest.generation + 1)


def _unsearched(state: RunState) -> RunState:
    """Without what the rules found in the index. What outside engines gave cannot be had again, and stays."""
    outside = {output.step for output in state.downloaded}
    local = [output for output in state.mentions if output.step not in outside]
    mentions = tuple(output for output in state.mentions if output.step in outside)
    state = replace(_without_rejects_of(state, local), mentions=mentions, visited=())
    return state if outside else replace(state, background={}, cycles=0)


def _without_rejects_of(state: RunState, outputs: Sequence[StepOutput]) -> RunState:
    return replace(state, rejects=tuple(output for output in state.rejects if output not in outputs))


def rescore(job: Job, state: RunState) -> None:
    """Reads no document, makes no count, and needs no model."""
    manifest = job.run.manifest
    searched = Cycled(state, [], {name: summary.stopped for name, summary in manifest.predicates.items()})
    if job.plan.settings.method == "full" and not state.learned:
        publish(job, searched, score_as_published(job), None, manifest.generation + 1)
    else:
        _finish(job, searched, manifest.generation + 1)


def _finish(job: Job, searched: Cycled, generation: int) -> None:
    state = assess(job, searched.state, "all")
    if job.plan.settings.method == "paper":
        publish(job, searched._replace(state=state), score_by_rules(job, state, "all"), None, generation)
        return
    if state.learned:
        appraised = learn(job, state.learned.profiles, state.learned.readings)
    else:
        profiles = profile(job, state)
        appraised = learn(job, profiles)
        state = replace(state, learned=Learned(profiles, appraised, relate(job, state, appraised)))
    publish(job, searched._replace(state=state), score_in_full(job, state, appraised), appraised, generation)


def _connected(job: Job, state: RunState, engines: EngineSettings) -> tuple[Job, RemoteSources]:
    run, given = job.run, job.plan.settings.max_counts
    run.progress.expect(run.manifest, run.launcher.workers, job.characters)
    sources = remote_sources(engines, run)
    shared = (folder and run.launcher.share(folder, run.path) for folder in astuple(job.models))
    counter = sources.counter or (job.engine(state.indexed) if state.indexed else None)
    max_counts = sources.default_max_counts if given is None else given
    return replace(job, models=Models(*shared), counter=counter, max_counts=max_counts), sources
