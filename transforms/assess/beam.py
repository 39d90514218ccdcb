"""The paper's assessment as PTransforms: candidates, seeds, counts and the rules' success."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import apache_beam as beam
from apache_beam.pvalue import AsList, AsSingleton

from schemas.facts import SURE
from schemas.mentions import Candidate, Mention
from schemas.search import CountRequest
from transforms.assess.assessor import Assessor, logit, redundancy, revised_precision
from transforms.assess.candidates import distinct_mentions, to_candidate
from transforms.assess.discriminators import Counts, merge_counts, request_for, to_counts
from transforms.assess.training import Plans, Trainer, requests_of
from transforms.evidence.combiner import clues_of, log_odds_of, score
from transforms.evidence.dossier import Dossier
from transforms.search.beam import LookUpHitCounts
from transforms.search.interfaces import PhraseCounter
from transforms.storage.beam import Composite, Outcome
from transforms.storage.grouping import Join, Spill, register_records
from transforms.storage.summary import THOUSANDTHS, Summarise, Summary

Assessors = Mapping[str, Assessor]
Counted = tuple[Candidate, Counts | None]

register_records(Mention, Candidate, Counts, CountRequest)


def by_fact(record_type: type) -> beam.PTransform:
    keyed = beam.Map(lambda record: (record.fact_id, record)).with_output_types(tuple[str, record_type])  # type: ignore[valid-type]
    return f"Key{record_type.__name__}" >> keyed


class GatherCandidates(beam.PTransform):
    """Mentions to Candidates."""

    def __init__(self, spill: Spill | None, max_per_site: int | None) -> None:
        super().__init__()
        self._spill, self._max_per_site = spill, max_per_site

    def expand(self, mentions: beam.PCollection) -> beam.PCollection:
        grouped = (mentions | by_fact(Mention),) | Join(self._spill)
        return grouped | beam.Map(_candidate, self._max_per_site)


def _candidate(keyed: tuple[str, tuple[Iterable[Mention]]], max_per_site: int | None) -> Candidate:
    _, group = keyed
    return to_candidate(distinct_mentions(group[0]), max_per_site)


class JoinCounts(Composite):
    """Candidates and Counts to pairs of a Candidate and all that was counted of it."""

    def expand(self, both: tuple[beam.PCollection, beam.PCollection]) -> beam.PCollection:
        keyed = both[0] | by_fact(Candidate), both[1] | by_fact(Counts)
        return keyed | beam.CoGroupByKey() | beam.FlatMapTuple(_with_counts)


def _with_counts(_: str, group: tuple[Iterable[Candidate], Iterable[Counts]]) -> Iterator[Counted]:
    return ((candidate, merge_counts(group[1])) for candidate in group[0])


class PlanTraining(beam.PTransform):
    """Candidates to one set of Plans. Seeds are chosen from the best supported."""

    def __init__(self, trainer: Trainer) -> None:
        super().__init__()
        self._trainer = trainer

    def expand(self, candidates: beam.PCollection) -> beam.PCollection:
        best = candidates | Summarise(_offer_seed, self._trainer.settings.proposed)
        return best | "Plan" >> beam.Map(lambda summary, trainer: trainer.plans(summary.lists), self._trainer)


def _offer_seed(summary: Summary, candidate: Candidate, most: int) -> None:
    summary.offer(candidate.predicate, most, (-redundancy(candidate), candidate.fact_id), candidate)


class CountFacts(Composite):
    """CountRequests to Counts. With no counter, to none."""

    def __init__(self, counter: PhraseCounter | None, scratch: str) -> None:
        super().__init__()
        self._counter, self._scratch = counter, scratch

    def expand(self, requests: beam.PCollection) -> Outcome:
        if self._counter is None:
            nothing = requests | "Drop" >> beam.FlatMap(lambda _: ())
            return Outcome(nothing, nothing)
        answers = requests | LookUpHitCounts(self._counter, self._scratch)
        return Outcome(answers.results | beam.Map(to_counts), answers.rejects)


class TrainAssessors(Composite):
    """Plans and Counts to one mapping of Assessors."""

    def __init__(self, trainer: Trainer) -> None:
        super().__init__()
        self._trainer = trainer

    def expand(self, both: tuple[beam.PCollection, beam.PCollection]) -> beam.PCollection:
        plans, counts = both
        seeds = plans | "Seeds" >> beam.Map(_seed_ids)
        wanted = counts | "OfSeeds" >> beam.Filter(lambda c, ids: c.fact_id in ids, AsSingleton(seeds))
        return plans | "Fit" >> beam.Map(lambda p, t, c: t.train(p, c), self._trainer, AsList(wanted))


def _seed_ids(plans: Plans) -> set[str]:
    return {id_ for predicate, (examples, _) in plans.items() for id_ in examples.wordings(predicate)}


class Allowance(NamedTuple):
    phrases: int | None
    """What was left of the budget before training. None is no budget."""
    share: float = 1.0
    """How much of what training leaves may be spent now."""
    least_documents: int = 1


class RequestMissingCounts(beam.PTransform):
    """Counted pairs to CountRequests. Under a budget, for the facts that a count could take over the line."""

    def __init__(self, assessors: beam.PCollection, plans: beam.PCollection, allowance: Allowance) -> None:
        super().__init__()
        self._assessors, self._plans, self._allowance = AsSingleton(assessors), AsSingleton(plans), allowance

    def expand(self, counted: beam.PCollection) -> beam.PCollection:
        ranked = counted | beam.FlatMap(_missing, self._assessors, self._allowance.least_documents)
        if self._allowance.phrases is None:
            return ranked | beam.Values()
        most = (
            counted.pipeline
            | beam.Create([self._allowance])
            | beam.Map(_affordable, self._assessors, self._plans)
        )
        best = ranked | Summarise(_offer_request, AsSingleton(most))
        return best | "Best" >> beam.FlatMap(lambda summary: summary.lists.get("requests", ()))


def _missing(counted: Counted, assessors: Assessors, least: int) -> Iterator[tuple[float, CountRequest]]:
    c, counts = counted
    assessor = assessors[c.predicate]
    lacking = [d for d in assessor.discriminators if not counts or d not in counts.discriminators]
    if lacking and c.documents >= least:
        prior = Dossier(c, None, assessor, "paper")
        distance = abs(log_odds_of(score(prior, clues_of(prior)).contributions) - logit(SURE))
        yield distance, request_for(c.fact_id, c.printed, lacking)


def _affordable(allowance: Allowance, assessors: Assessors, plans: Plans) -> int:
    left = (allowance.phrases or 0) - sum(map(cost_of, requests_of(plans)))
    return int(left * allowance.share) // (1 + max(len(a.features) for a in assessors.values()))


def _offer_request(summary: Summary, ranked: tuple[float, CountRequest], most: int) -> None:
    if most > 0:
        summary.offer("requests", most, (ranked[0], ranked[1].key), ranked[1])


def cost_of(request: CountRequest) -> int:
    return 1 + len(request.phrases)


class ReviseRules(beam.PTransform):
    """Counted pairs to Assessors in which each rule's precision has moved towards its facts' probability."""

    def __init__(self, assessors: beam.PCollection) -> None:
        super().__init__()
        self._assessors = assessors

    def expand(self, counted: beam.PCollection) -> beam.PCollection:
        success = counted | Summarise(_add_success, AsSingleton(self._assessors))
        return success | beam.Map(_revised, AsSingleton(self._assessors))


def _add_success(summary: Summary, counted: Counted, assessors: Assessors) -> None:
    dossier = Dossier(*counted, assessors[counted[0].predicate], "paper")
    if dossier.assessor.evidence(dossier.counts):
        fact = score(dossier, clues_of(dossier))
        for rule in fact.rules:
            summary.totals[f"sum {fact.predicate} {rule}"] += round(fact.probability * THOUSANDTHS)
            summary.totals[f"count {fact.predicate} {rule}"] += 1


def _revised(success: Summary, assessors: Assessors) -> Assessors:
    def revised(key: str, stated: float) -> float:
        return revised_precision(
            stated, success.totals[f"sum {key}"] / THOUSANDTHS, success.totals[f"count {key}"]
        )

    return {
        name: replace(a, precisions={rule: revised(f"{name} {rule}", p) for rule, p in a.precisions.items()})
        for name, a in assessors.items()
    }
