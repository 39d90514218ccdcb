"""Find: from rules to queries, from queries to pages, and from pages to mentions."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import apache_beam as beam
from apache_beam.pvalue import AsList

from beam_pipelines.discover.job import PAGE_CHARACTERS, Job, Step
from beam_pipelines.run.state import RunState, StepOutput, shards_of
from schemas.codec import from_row, to_row
from schemas.corpus import Document
from schemas.identity import hash64
from schemas.mentions import Mention
from schemas.search import QueryProgress, QuerySlice, SearchHit
from transforms.assess.bootstrap import other_names
from transforms.evidence.gathering import MAX_SITES
from transforms.index.beam import BuildShards, EmbeddedEngine
from transforms.index.store import Shard, shard_count, shards_in
from transforms.rules.beam import ExtractMentions, InstantiateRules, PlanQueries
from transforms.search.beam import DropVisited, FanOutQueries, LoadDocuments
from transforms.search.interfaces import PageFinder
from transforms.storage.beam import Composite, Outcome, Spread, WriteDataset, WriteRejects
from transforms.storage.summary import Summarise, Summary, WriteSummary, read_summary

_SAMPLES = {"names": 200, "nouns": 200, "sites": MAX_SITES}
_UNBOUNDED_PAGES = 100_000
"""What shards are sized for when an outside engine has no budget."""


class CycleOutput(NamedTuple):
    state: RunState
    hits: StepOutput
    progress: list[QueryProgress]
    downloads: Counter[str]


def find(
    job: Job,
    state: RunState,
    finder: PageFinder,
    slices: Sequence[QuerySlice] | None,
    visited: Sequence[StepOutput],
) -> CycleOutput:
    """One cycle. With no `slices`, every page that any rule's query matches is read."""
    plan, cycle, is_outside = job.plan, state.cycles + 1, not isinstance(finder, EmbeddedEngine)
    pages = _UNBOUNDED_PAGES if slices is None else sum(piece.limit or 0 for piece in slices)
    stored = StepOutput(f"{job.prefix}find-{cycle}", shard_count(pages * PAGE_CHARACTERS))

    def build(pipeline: beam.Pipeline, step: Step) -> None:
        rules = pipeline | beam.Create(plan.templates, reshuffle=False) | InstantiateRules(plan.focus)
        queries = rules | PlanQueries(finder.is_local) if slices is None else pipeline | Spread(slices)
        searched = queries | FanOutQueries(finder, step.folder)
        hits = (searched.hits, pipeline | job.read(visited, SearchHit)) | DropVisited(step.spill)
        documents, unloaded = hits | LoadDocuments(finder, step.folder)
        rejects = [searched.rejects, unloaded]
        if is_outside:
            earlier = shards_of(state.indexed + state.downloaded, job.run.path)
            documents, repeated = documents | _KeepPages(shards_in(step.folder, stored.partitions), earlier)
            rejects.append(repeated)
        mentions = documents | ExtractMentions(
            rules, job.models.tagger, plan.settings.method == "full", cycle
        )
        _ = mentions | "WriteMentions" >> WriteDataset(step.dataset(Mention), lambda mention: mention.fact_id)
        if slices is not None:
            _ = hits | "WriteHits" >> WriteDataset(step.dataset(SearchHit), lambda hit: hit.url)
        _ = rejects | "Rejects" >> beam.Flatten() | WriteRejects(step.folder)
        events = hits, searched.progress, documents
        _ = events | Summarise(_add, len(slices or ())) | WriteSummary(step.folder)

    step = job.step(f"find-{cycle}", "Applying the rules", build)
    totals, lists = read_summary(step.folder)
    samples = {
        k: sorted({*state.background.get(k, ()), *lists.get(k, ())}, key=hash64)[:n]
        for k, n in _SAMPLES.items()
    }
    state = replace(state, mentions=(*state.mentions, step.output), rejects=(*state.rejects, step.output))
    if is_outside:
        sizes = {
            "documents": state.documents + totals["documents"],
            "characters": state.characters + totals["characters"],
        }
        state = replace(state, downloaded=(*state.downloaded, stored), **sizes)  # type: ignore[arg-type]
    return CycleOutput(
        replace(state, background=samples, cycles=cycle),
        step.output,
        [from_row(QueryProgress, row) for row in lists.get("progress", ())],
        Counter({name: totals[f"downloads {name}"] for name in plan.focus.predicates}),
    )


class _KeepPages(Composite):
    """Stores downloaded Documents, and gives those that are no copies."""

    def __init__(self, shards: Sequence[Shard], earlier: Sequence[Shard]) -> None:
        super().__init__()
        self._shards, self._earlier = shards, earlier

    def expand(self, documents: beam.PCollection) -> Outcome:
        built = documents | BuildShards(self._shards, self._earlier, searchable=False)
        shards = documents.pipeline | Spread(self._shards)
        return Outcome(shards | beam.FlatMap(_once_built, AsList(built.results)), built.rejects)


def _once_built(shard: Shard, _built: Iterable[object]) -> Iterator[Document]:
    return shard.documents()


def _add(summary: Summary, event: object, slices: int) -> None:
    if isinstance(event, SearchHit):
        summary.totals[f"downloads {event.predicate}"] += 1
    elif isinstance(event, QueryProgress):
        summary.offer("progress", slices, (event.predicate, repr(event.query)), to_row(event))
    elif isinstance(event, Document):
        summary.totals.update(documents=1, characters=len(event.text))
        names = [("names" if is_proper else "nouns", name) for is_proper, name in other_names(event)]
        for kind, name in names + [("sites", event.site)] * bool(event.site):
            summary.offer(kind, _SAMPLES[kind], (hash64(name),), name)
