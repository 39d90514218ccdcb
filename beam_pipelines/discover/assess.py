"""Assess: choose seeds, count phrases, and train the paper's discriminators."""

from collections.abc import Mapping
from dataclasses import replace

import apache_beam as beam

from beam_pipelines.discover.job import Job, Step
from beam_pipelines.run.state import RunState
from schemas.codec import from_row, to_row
from schemas.mentions import Mention
from schemas.search import CountRequest
from transforms.assess import beam as assessing
from transforms.assess.assessor import Assessor
from transforms.assess.discriminators import Counts
from transforms.assess.training import Trainer, requests_of
from transforms.storage import files
from transforms.storage.beam import WriteDataset, WriteRejects
from transforms.storage.summary import Summarise, Summary, WriteSummary, read_summary

_ASSESSORS = "assessors.json"


def assess(job: Job, state: RunState, name: str, share: float = 1.0) -> RunState:
    """Under a budget of counts, it spends `share` of what training leaves."""
    focus, settings, _, rules, verdicts = job.plan
    known = state.assessors, state.background, job.counter is not None, job.max_counts, state.counted
    trainer = Trainer(focus, settings, rules, verdicts, *known)
    # In the run's own corpus, a name from one document has no hit but the one where it was found.
    least = 2 if settings.method == "full" and job.counter and job.counter.is_local else 1
    allowance = assessing.Allowance(job.max_counts and job.max_counts - state.counted, share, least)

    def build(pipeline: beam.Pipeline, step: Step) -> None:
        mentions = pipeline | job.read(state.mentions, Mention) | beam.Filter(_is_of, set(focus.predicates))
        candidates = mentions | assessing.GatherCandidates(step.spill, settings.max_per_site)
        plans = candidates | assessing.PlanTraining(trainer)
        of_seeds = plans | beam.FlatMap(requests_of)
        seeds = of_seeds | "CountSeeds" >> assessing.CountFacts(job.counter, step.scratch("seeds"))
        counts = (pipeline | job.read(state.counts, Counts), seeds.results) | "Known" >> beam.Flatten()
        assessors = (plans, counts) | assessing.TrainAssessors(trainer)
        missing = (
            (candidates, counts)
            | assessing.JoinCounts()
            | assessing.RequestMissingCounts(assessors, plans, allowance)
        )
        rest = missing | "CountTheRest" >> assessing.CountFacts(job.counter, step.scratch("rest"))
        counted = (
            candidates,
            (counts, rest.results) | "All" >> beam.Flatten(),
        ) | "JoinAll" >> assessing.JoinCounts()
        _ = counted | assessing.ReviseRules(assessors) | beam.Map(_write_assessors, step.folder)
        new = seeds.results, rest.results
        _ = new | WriteDataset(step.dataset(Counts), lambda counts: counts.fact_id)
        _ = (seeds.rejects, rest.rejects) | "Rejects" >> beam.Flatten() | WriteRejects(step.folder)
        _ = (of_seeds, missing) | Summarise(_add_cost) | WriteSummary(step.folder)

    step = job.step(f"assess-{name}", "Counting phrases", build)
    stored = files.read_json(files.join(step.folder, _ASSESSORS))
    state = replace(state, assessors={name: from_row(Assessor, row) for name, row in stored.items()})
    if job.counter is None:
        return state
    counted = state.counted + read_summary(step.folder)[0]["phrases"]
    return replace(
        state, counts=(*state.counts, step.output), rejects=(*state.rejects, step.output), counted=counted
    )


def _is_of(mention: Mention, predicates: set[str]) -> bool:
    """Version 1 also stored mentions of subclasses."""
    return mention.predicate in predicates


def _write_assessors(assessors: Mapping[str, Assessor], folder: str) -> None:
    files.write_json(files.join(folder, _ASSESSORS), {name: to_row(each) for name, each in assessors.items()})


def _add_cost(summary: Summary, request: CountRequest) -> None:
    summary.totals["phrases"] += assessing.cost_of(request)
