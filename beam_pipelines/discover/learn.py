"""Learn: the reader judges a sample of the terms, and what it teaches is applied to all."""

import io
from dataclasses import replace

import apache_beam as beam
import numpy as np
from apache_beam.pvalue import AsList, AsSingleton

from beam_pipelines.discover.job import Job, Step
from beam_pipelines.run.state import StepOutput
from schemas.identity import name_key
from schemas.manifest import LEARNED_RULES
from schemas.mentions import Appraisal
from transforms.language.words import normal_name
from transforms.learn import appraisal
from transforms.learn.beam import AppraiseTerms, DrawTerms, NameReader, ReadNames
from transforms.learn.meaning import Meaning, meaning_of
from transforms.learn.reader import Reading
from transforms.learn.rules import class_rules
from transforms.learn.sample import Drawn
from transforms.names.beam import ProfileBlock
from transforms.storage import files
from transforms.storage.beam import Keep, Spread, Start, WriteDataset, WriteRejects
from transforms.storage.dataset import Dataset
from transforms.storage.summary import Summarise, Summary, WriteSummary

_MEANING = "meaning.npz"


def learn(job: Job, profiles: StepOutput, earlier: StepOutput | None = None) -> StepOutput:
    """Gives Appraisals. With the readings of an `earlier` step, no model is needed."""
    focus, path = job.plan.focus, job.run.path
    verdicts = {
        (name_key(normal_name(name)), number): accepted
        for number, kind in enumerate(focus.name_classes)
        for (name,), accepted in job.plan.verdicts.on(kind).items()
    }

    def build(pipeline: beam.Pipeline, step: Step) -> None:
        blocks = profiles.dataset(path, ProfileBlock)
        kept = replace(earlier or step.output, partitions=1).dataset(path, Drawn)
        # Each pass has its own start. With a shared one, the direct runner has each wait for the other.
        partitions = range(profiles.partitions)
        if earlier:
            meaning = stored_meaning(earlier.folder(path))
            drawn = pipeline | Start([kept]) | beam.Filter(Dataset.count)
            readings = pipeline | job.read([earlier], Reading)
        else:
            meaning = _store_meaning(meaning_of(list(focus.name_classes.values()), job.models), step.folder)
            reader = NameReader(focus, meaning, job.models, job.server, job.plan.settings.max_reads)
            terms = (
                pipeline
                | "ToDraw" >> Spread(partitions)
                | DrawTerms(blocks, job.models.embedder, {key for key, _ in verdicts})
            )
            drawn = terms | Keep(kept) | beam.Filter(Dataset.count)
            readings, rejects = drawn | ReadNames(reader)
            _ = readings | "WriteReadings" >> WriteDataset(step.dataset(Reading))
            _ = readings | Summarise(_count) | WriteSummary(step.folder)
            _ = rejects | WriteRejects(step.folder)
        lesson = drawn | beam.Map(appraisal.learn, AsList(readings), focus, meaning, verdicts)
        appraisals = pipeline | "ToAppraise" >> Spread(partitions) | AppraiseTerms(blocks, lesson)
        _ = appraisals | "WriteAppraisals" >> WriteDataset(step.dataset(Appraisal), lambda each: each.fact_id)
        rules = drawn | beam.Map(class_rules, AsSingleton(lesson), focus)
        _ = rules | "WriteRules" >> beam.Map(write_rules, step.folder)

    return job.step("learn", "Learning from the reviews" if earlier else "Reading names", build).output


def write_rules(text: str, folder: str) -> None:
    files.write_bytes(files.join(folder, LEARNED_RULES), text.encode())


def _count(summary: Summary, _: Reading) -> None:
    summary.totals["names read"] += 1


def _store_meaning(meaning: Meaning, folder: str) -> Meaning:
    np.savez_compressed(stream := io.BytesIO(), meaning.vectors, meaning.nearness, meaning.people)
    files.write_bytes(files.join(folder, _MEANING), stream.getvalue())
    return meaning


def stored_meaning(folder: str) -> Meaning:
    return Meaning(*np.load(io.BytesIO(files.read_bytes(files.join(folder, _MEANING)))).values())
