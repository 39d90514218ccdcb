"""Profile: every term of the text is found, and its uses are brought together."""

import apache_beam as beam

from beam_pipelines.discover.job import Job, Step
from beam_pipelines.run.state import RunState, StepOutput
from schemas.identity import name_key
from schemas.mentions import Mention
from transforms.assess.training import vouching_rules
from transforms.evidence.gathering import Alias
from transforms.learn.meaning import class_words
from transforms.names.beam import ProfileBlock, ProfileTerms
from transforms.names.profiles import Profiler
from transforms.names.uses import Scanner
from transforms.storage.beam import Spread, WriteDataset
from transforms.storage.summary import Summarise, Summary, WriteSummary

MAX_ALIASES = 100_000
WHOLLY_READ_CHARACTERS = 20_000_000
"""Up to this, all text is tagged where a class has common nouns, and a term that is used once is profiled."""


def profile(job: Job, state: RunState) -> StepOutput:
    focus = job.plan.focus
    named: dict[str, list[str]] = {}
    for name, section in focus.name_classes.items():
        for word in class_words(section):
            named.setdefault(word, []).append(name)
    is_small = state.characters <= WHOLLY_READ_CHARACTERS
    profiler = Profiler(job.models.filler, named, is_small, job.witnesses_a_site(state))
    vouching = vouching_rules(focus, job.plan.rules)

    def build(pipeline: beam.Pipeline, step: Step) -> None:
        text = pipeline | Spread(job.portions(state))
        mentions = pipeline | job.read(state.mentions, Mention) | beam.Filter(_is_of, set(focus.name_classes))
        blocks, aliases = (text, mentions) | ProfileTerms(
            scanner_for(job, state), profiler, vouching, step.output.partitions, step.spill
        )
        _ = blocks | WriteDataset(step.dataset(ProfileBlock), lambda block: block.partition)
        _ = aliases | Summarise(_offer_alias) | WriteSummary(step.folder)

    return job.step("profile", "Finding every name", build).output


def scanner_for(job: Job, state: RunState) -> Scanner:
    has_nouns = any(not section.proper for section in job.plan.focus.name_classes.values())
    return Scanner(
        job.models.filler, job.models.tagger * has_nouns, WHOLLY_READ_CHARACTERS / max(1, state.characters)
    )


def _is_of(mention: Mention, classes: set[str]) -> bool:
    return mention.predicate in classes


def _offer_alias(summary: Summary, alias: Alias) -> None:
    summary.offer("aliases", MAX_ALIASES, (-alias.votes, name_key(alias.short)), alias)
