"""Score: each fact's clues become its probability."""

from collections import Counter
from dataclasses import replace
from typing import Any, NamedTuple

import apache_beam as beam

from beam_pipelines.discover.job import Job, Step
from beam_pipelines.run.state import RunState, StepOutput
from schemas.codec import Row, from_row
from schemas.facts import DOUBTFUL, SURE, Evidence, Fact
from schemas.identity import name_key
from schemas.mentions import Appraisal, FactClues, Mention
from transforms.assess.discriminators import Counts
from transforms.assess.training import vouching_rules
from transforms.evidence.beam import FinishFacts, GatherFacts, MergeSpellings, ScoreNaiveBayes, TabulateClues
from transforms.evidence.combiner import with_contributions
from transforms.evidence.gathering import Alias
from transforms.search.schedule import RECENT_FACTS
from transforms.storage import files
from transforms.storage.beam import Composite, Spread, WriteDataset
from transforms.storage.summary import Summarise, Summary, WriteSummary, read_summary
from transforms.storage.tables import read_table, table_files

_BEST = 500


class Scored(NamedTuple):
    output: StepOutput
    """Facts and Evidence."""
    totals: Counter[str]
    """By "facts City", "sure City" and "doubtful City", and for one cycle's new facts "3 sure City"."""
    lists: dict[str, list[Any]]
    """By "recent City", the latest probabilities, and "best City", the best attested sure facts."""


def score_by_rules(job: Job, state: RunState, name: str) -> Scored:
    """The paper's method. It also steers the full method's cycles."""

    def build(pipeline: beam.Pipeline, step: Step) -> None:
        inputs = (
            pipeline | job.read(*each)
            for each in ((state.mentions, Mention), (state.counts, Counts), ((), Appraisal))
        )
        counted, evidence = tuple(inputs) | GatherFacts(step.spill, job.plan.settings.max_per_site)
        _ = (counted | ScoreNaiveBayes(state.assessors), evidence) | _WriteFacts(job, step, "paper")

    return _scored(job.step(f"score-{name}", "Scoring", build))


def score_in_full(job: Job, state: RunState, appraised: StepOutput) -> Scored:
    focus, learned = job.plan.focus, state.learned
    assert learned
    class_rules = {
        (r.target.predicate, r.name) for r in job.plan.rules if r.target.predicate in focus.classes
    }
    vouching = vouching_rules(focus, job.plan.rules)
    assessors = {
        name: replace(
            a,
            precisions={
                rule: p * (name in focus.relations or (name, rule) in vouching)
                for rule, p in a.precisions.items()
            },
        )
        for name, a in state.assessors.items()
    }

    def build(pipeline: beam.Pipeline, step: Step) -> None:
        mentions = (
            pipeline
            | job.read((*state.mentions, learned.mentions), Mention)
            | beam.Filter(_counts, class_rules, state.cycles)
        )
        counts, appraisals = (
            pipeline | job.read(state.counts, Counts),
            pipeline | job.read([appraised], Appraisal),
        )
        aliases = pipeline | beam.Create([learned.profiles.folder(job.run.path)]) | beam.Map(_aliases)
        spellings = pipeline | job.read([appraised], Appraisal, "Likely") | MergeSpellings(focus, aliases)
        counted, evidence = (mentions, counts, appraisals) | GatherFacts(
            step.spill, job.witnesses_a_site(state), spellings
        )
        _ = (
            counted
            | TabulateClues(assessors)
            | WriteDataset(step.dataset(FactClues), lambda row: row.fact_id)
        )
        _ = (counted | ScoreNaiveBayes(assessors, "full"), evidence) | _WriteFacts(job, step, "full")

    return _scored(job.step("score-full", "Scoring", build))


def score_as_published(job: Job) -> Scored:
    """For a run whose full method had no reader: its facts keep their evidence, and take in the verdicts."""

    def build(pipeline: beam.Pipeline, step: Step) -> None:
        facts, evidence = (
            pipeline
            | f"Files of {name}" >> Spread(table_files(files.join(job.run.path, name)))
            | name >> beam.FlatMap(read_table)
            for name in ("facts.parquet", "evidence.parquet")
        )
        rows = evidence | "Evidence" >> beam.Map(lambda row: from_row(Evidence, row))
        _ = (facts | beam.Map(_unjudged), rows) | _WriteFacts(job, step, "paper")

    return _scored(job.step("score-published", "Scoring", build))


def _counts(mention: Mention, class_rules: set[tuple[str, str]], cycles: int) -> bool:
    """What a relation's rule found has since been read as a statement, and stored again."""
    return mention.cycle > cycles or (mention.predicate, mention.rule) in class_rules


def _unjudged(row: Row) -> Fact:
    fact = from_row(Fact, row)
    return with_contributions(fact, [c for c in fact.contributions if c.part not in ("verdict", "arguments")])


def _aliases(folder: str) -> dict[str, list[Alias]]:
    """By the key of their main name."""
    aliases: dict[str, list[Alias]] = {}
    for alias in map(Alias._make, read_summary(folder)[1].get("aliases", ())):
        aliases.setdefault(name_key(alias.main), []).append(alias)
    return aliases


class _WriteFacts(Composite):
    """Takes scored Facts and their Evidence."""

    def __init__(self, job: Job, step: Step, method: str) -> None:
        super().__init__()
        self._finish, self._step = FinishFacts(job.plan.focus, job.plan.verdicts, method, step.spill), step

    def expand(self, both: tuple[beam.PCollection, beam.PCollection]) -> beam.PCollection:
        facts, step = both[0] | self._finish, self._step
        _ = facts | "Facts" >> WriteDataset(step.dataset(Fact), lambda fact: fact.fact_id)
        _ = both[1] | "Evidence" >> WriteDataset(step.dataset(Evidence), lambda row: row.fact_id)
        return facts | Summarise(_add) | WriteSummary(step.folder)


def _add(summary: Summary, fact: Fact) -> None:
    name, probability = fact.predicate, fact.probability
    for kind in ("facts", *["sure"] * (probability >= SURE), *["doubtful"] * (probability < DOUBTFUL)):
        summary.totals.update((f"{kind} {name}", f"{fact.cycle} {kind} {name}"))
    summary.offer(f"recent {name}", RECENT_FACTS, (-fact.cycle, fact.fact_id), probability)
    if probability >= SURE:
        summary.offer(f"best {name}", _BEST, (-fact.documents, fact.fact_id), fact.arguments)


def _scored(step: Step) -> Scored:
    return Scored(step.output, *read_summary(step.folder))
