"""Relate: a last pass over the text quotes each likely member, and finds the statements of relations."""

from collections.abc import Iterator, Mapping

import apache_beam as beam
from apache_beam.pvalue import AsDict

from beam_pipelines.discover.job import Job, Step
from beam_pipelines.discover.learn import stored_meaning, write_rules
from beam_pipelines.discover.profile import WHOLLY_READ_CHARACTERS, scanner_for
from beam_pipelines.run.state import RunState, StepOutput
from schemas.mentions import Appraisal, Mention
from transforms.index.portions import Portion
from transforms.learn.beam import TabulateMembers
from transforms.learn.rules import relation_rules
from transforms.names.beam import QuoteAppraisals
from transforms.relations.beam import (
    DrawPool,
    FindStatements,
    ReadStatements,
    StatementReader,
    WeighStatements,
)
from transforms.relations.claims import claims_of
from transforms.relations.reading import key_of
from transforms.relations.references import Descriptions
from transforms.relations.statements import Statement, StatementFinder
from transforms.relations.values import unrelated_values, value_mentions
from transforms.storage.beam import Keep, Spread, WriteDataset, WriteRejects
from transforms.storage.dataset import Dataset
from transforms.storage.summary import Summarise, Summary, WriteSummary

_BUDGET_A_RELATION = 0.5
_MOST_BUDGET = 3
"""Both as shares of --max-reads. A statement takes about half as long to read as a name."""


def relate(job: Job, state: RunState, appraised: StepOutput) -> StepOutput:
    """Gives Mentions."""
    focus, portions, cycle = job.plan.focus, job.portions(state), state.cycles + 1

    def build(pipeline: beam.Pipeline, step: Step) -> None:
        appraisals = pipeline | job.read([appraised], Appraisal)
        mentions = [appraisals | QuoteAppraisals(portions, step.spill, cycle)]
        if alone := unrelated_values(focus):
            mentions.append(pipeline | "Text" >> Spread(portions) | beam.FlatMap(_values, alone, cycle))
        if focus.relations:
            mentions.append(stated(pipeline, step, appraisals | TabulateMembers(list(focus.name_classes))))
        _ = tuple(mentions) | WriteDataset(step.dataset(Mention), lambda mention: mention.fact_id)

    def stated(pipeline: beam.Pipeline, step: Step, members: beam.PCollection) -> beam.PCollection:
        claims = claims_of(focus, job.models)
        descriptions = Descriptions.of(
            focus, stored_meaning(appraised.folder(job.run.path)), job.models.filler
        )
        finder = StatementFinder(focus, scanner_for(job, state), claims, descriptions, cycle)
        share = min(_MOST_BUDGET, _BUDGET_A_RELATION * len(claims))
        reader = StatementReader(
            focus, claims, job.models, job.server, round(job.plan.settings.max_reads * share)
        )
        ruled = pipeline | job.read(state.mentions, Mention)
        statements = ruled | FindStatements(finder, portions, members, step.scratch("ruled"))
        pool = statements | DrawPool(claims) | Keep(Dataset(step.scratch("pool"), Statement))
        answers, rejects = pool | ReadStatements(reader)
        _ = rejects | WriteRejects(step.folder)
        _ = answers | Summarise(_count) | WriteSummary(step.folder)
        _ = pool | beam.Map(relation_rules, AsDict(answers), focus) | beam.Map(write_rules, step.folder)
        stored = Dataset(step.scratch("statements"), Statement, step.output.partitions)
        written = statements | "SetAside" >> WriteDataset(
            stored, lambda each: key_of(each) % stored.partitions
        )
        backlog = state.characters / (state.characters + WHOLLY_READ_CHARACTERS)
        return written | WeighStatements(stored, focus, backlog, pool, answers)

    return job.step(
        "relate", "Reading relations" if focus.relations else "Collecting the evidence", build
    ).output


def _values(portion: Portion, kinds: Mapping[str, str], cycle: int) -> Iterator[Mention]:
    return (mention for document in portion.documents() for mention in value_mentions(document, kinds, cycle))


def _count(summary: Summary, _: object) -> None:
    summary.totals["statements read"] += 1
