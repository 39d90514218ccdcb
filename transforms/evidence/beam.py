"""From mentions to facts, as PTransforms."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import apache_beam as beam
from apache_beam.pvalue import AsList, AsSingleton, TaggedOutput

from schemas.facts import Clue, Fact
from schemas.focus import Focus
from schemas.identity import fact_id
from schemas.mentions import BY_CONTEXT, Appraisal, FactClues, Mention
from transforms.assess.assessor import Assessor
from transforms.assess.beam import Counted, by_fact
from transforms.assess.candidates import distinct_mentions, to_candidate, to_evidence
from transforms.assess.discriminators import Counts, merge_counts
from transforms.assess.verdicts import Verdicts
from transforms.evidence.combiner import clues_of, log_odds_of, score, with_argument, with_contribution
from transforms.evidence.dossier import Dossier
from transforms.evidence.gathering import Spellings, gather, identities, merges_for
from transforms.evidence.rivals import against_rivals, is_exclusive, rivalry_key
from transforms.evidence.statements import telling
from transforms.evidence.verdicts import corrections, with_verdict
from transforms.evidence.weights import load_weights
from transforms.language.words import normal_name
from transforms.storage.beam import Composite
from transforms.storage.grouping import Join, Spill, register_records

register_records(Appraisal, Fact)

_EVIDENCE = "evidence"


class Gathered(NamedTuple):
    counted: beam.PCollection
    """Pairs of a Candidate and its Counts or None."""
    evidence: beam.PCollection


class MergeSpellings(beam.PTransform):
    """Appraisals to the one Spellings. `aliases` has one mapping, by the key of the main name."""

    def __init__(self, focus: Focus, aliases: beam.PCollection) -> None:
        super().__init__()
        relations = {name: relation.arguments for name, relation in focus.relations.items()}
        self._classes, self._aliases = {name: (name,) for name in focus.classes} | relations, aliases

    def expand(self, appraisals: beam.PCollection) -> beam.PCollection:
        merges = appraisals | beam.FlatMap(merges_for, AsSingleton(self._aliases))
        return appraisals.pipeline | beam.Create([self._classes]) | beam.Map(Spellings.of, AsList(merges))


class GatherFacts(Composite):
    """Takes Mentions, Counts and Appraisals. Only the full method has `spellings`."""

    def __init__(
        self, spill: Spill | None, per_site: int | None, spellings: beam.PCollection | None = None
    ) -> None:
        super().__init__()
        self._spill, self._per_site, self._spellings = spill, per_site, spellings and AsSingleton(spellings)

    def expand(self, inputs: tuple[beam.PCollection, ...]) -> Gathered:
        (mentions, counts, appraisals), spellings = inputs, self._spellings
        if spellings:
            mentions |= "MergeMentions" >> beam.Map(lambda m, s: s.of_mention(m), spellings)
            appraisals |= "MergeAppraisals" >> beam.Map(lambda a, s: s.of_appraisal(a), spellings)
        keyed = mentions | by_fact(Mention), counts | by_fact(Counts), appraisals | by_fact(Appraisal)
        gather_all = beam.FlatMap(_gather, self._per_site, spellings).with_outputs(_EVIDENCE, main="counted")
        outputs = keyed | Join(self._spill) | gather_all
        return Gathered(outputs.counted, outputs[_EVIDENCE])


def _gather(
    keyed: tuple[str, tuple[Iterable[Mention], Iterable[Counts], Iterable[Appraisal]]],
    per_site: int | None,
    spellings: Spellings | None,
) -> Iterator[Any]:
    _, group = keyed
    mentions, appraisals = distinct_mentions(group[0]), list(group[2])
    # A sentence that says more than that the name stands in it is evidence once.
    said = {mention.sentence for mention in mentions if mention.rule != BY_CONTEXT}
    mentions = [m for m in mentions if m.rule != BY_CONTEXT or (appraisals and m.sentence not in said)]
    if not mentions:
        return
    if spellings and per_site:
        mentions = telling(mentions)
        candidate = spellings.with_aliases(gather(mentions, appraisals, per_site))
    else:
        candidate = to_candidate(mentions, per_site)
    yield candidate, merge_counts(group[1])
    yield from (TaggedOutput(_EVIDENCE, to_evidence(mention)) for mention in mentions)


class ScoreNaiveBayes(beam.PTransform):
    """Turns pairs of a Candidate and its Counts, or None, into Facts. `assessors` are by predicate.

    The paper's method adds the log odds of all clues. The full method first multiplies each by its weight.
    """

    def __init__(self, assessors: Mapping[str, Assessor], method: str = "paper") -> None:
        super().__init__()
        self._assessors, self._method = dict(assessors), method

    def expand(self, counted: beam.PCollection) -> beam.PCollection:
        return counted | beam.Map(
            lambda pair, *how: score(*clues_for(pair, *how)), self._assessors, self._method
        )


class TabulateClues(beam.PTransform):
    """Counted pairs to the evidence table: what the full method weighs, and its weights are fitted to."""

    def __init__(self, assessors: Mapping[str, Assessor]) -> None:
        super().__init__()
        self._assessors = assessors

    def expand(self, counted: beam.PCollection) -> beam.PCollection:
        return counted | beam.Map(_tabulate, self._assessors)


def _tabulate(counted: Counted, assessors: Mapping[str, Assessor]) -> FactClues:
    values: dict[str, float] = {}
    for clue in clues_for(counted, assessors, "full")[1]:
        values[clue.source] = values.get(clue.source, 0) + clue.value
    return FactClues(counted[0].fact_id, values)


def clues_for(counted: Counted, assessors: Mapping[str, Assessor], method: str) -> tuple[Dossier, list[Clue]]:
    dossier = Dossier(*counted, assessors[counted[0].predicate], method)
    return dossier, clues_of(dossier)


class LearnFromVerdicts(beam.PTransform):
    """Shifts the log odds of all Facts of some predicates by what a review found of a few."""

    def __init__(self, verdicts: Verdicts, predicates: Iterable[str]) -> None:
        super().__init__()
        self._verdicts, self._predicates = Verdicts({}, verdicts.reviewed), list(predicates)

    def expand(self, facts: beam.PCollection) -> beam.PCollection:
        if not any(map(self._verdicts.is_reviewed, self._predicates)):
            return facts
        judged = facts | beam.FlatMap(_judged, self._verdicts)
        predicates = facts.pipeline | beam.Create([self._predicates])
        shifts = predicates | "Fit" >> beam.Map(lambda names, rows: corrections(rows, names), AsList(judged))
        return facts | beam.Map(_corrected, AsSingleton(shifts))


def _judged(fact: Fact, verdicts: Verdicts) -> list[tuple[str, float, bool]]:
    verdict = verdicts.about(fact)
    return [(fact.predicate, log_odds_of(fact.contributions), verdict[0])] if verdict else []


def _corrected(fact: Fact, shifts: Mapping[str, float]) -> Fact:
    shift = shifts.get(fact.predicate)
    return with_contribution(fact, "review", "what verdicts on other facts showed", shift) if shift else fact


class CompareRivals(beam.PTransform):
    """Facts of the `exclusive` relations that share all but their first argument speak against each other."""

    def __init__(self, exclusive: set[str], spill: Spill | None) -> None:
        super().__init__()
        self._exclusive, self._spill = exclusive, spill

    def expand(self, facts: beam.PCollection) -> beam.PCollection:
        others, rivals = facts | beam.Partition(
            lambda f, _, names: int(f.predicate in names), 2, self._exclusive
        )
        keyed = rivals | beam.WithKeys(rivalry_key).with_output_types(tuple[str, Fact])
        compared = (keyed,) | Join(self._spill) | beam.FlatMapTuple(lambda _, group: against_rivals(group[0]))
        return (others, compared) | beam.Flatten()


class FinishFacts(beam.PTransform):
    """Scored Facts take in people's verdicts, and relations the probabilities of their arguments."""

    def __init__(self, focus: Focus, verdicts: Verdicts, method: str, spill: Spill | None) -> None:
        super().__init__()
        self._focus, self._verdicts, self._method, self._spill = focus, verdicts, method, spill

    def expand(self, facts: beam.PCollection) -> beam.PCollection:
        instances, related = facts | beam.Partition(lambda fact, _: int(len(fact.arguments) > 1), 2)
        instances = self._judge(instances, "Classes", self._focus.classes)
        if not self._focus.relations:
            return instances
        classes = {name: relation.arguments for name, relation in self._focus.relations.items()}
        asked = related | beam.FlatMap(_ask, classes, self._method)
        known = instances | "Known" >> beam.Map(lambda fact: (fact.fact_id, fact.probability))
        told = (asked, known) | "Arguments" >> Join(self._spill) | beam.FlatMapTuple(_tell)
        power = 1 if self._method == "paper" else load_weights()["relation"]["argument"]
        related = (
            (related | by_fact(Fact), told) | "Relations" >> Join(self._spill) | beam.Map(_multiply, power)
        )
        exclusive = {name for name in classes if is_exclusive(self._focus, name)}
        if exclusive and self._method != "paper":
            related |= CompareRivals(exclusive, self._spill)
        return (instances, self._judge(related, "Relations", classes)) | beam.Flatten()

    def _judge(self, facts: beam.PCollection, label: str, predicates: Iterable[str]) -> beam.PCollection:
        if self._method != "paper":
            facts |= f"Teach{label}" >> LearnFromVerdicts(self._verdicts, predicates)
        return facts | f"Judge{label}" >> beam.Map(with_verdict, self._verdicts)


def _ask(
    fact: Fact, classes: Mapping[str, Sequence[str]], method: str
) -> Iterator[tuple[str, tuple[str, str]]]:
    known = identities(fact.arguments, fact.values, fact.units)
    for number, (kind, name) in enumerate(zip(classes[fact.predicate], fact.arguments, strict=True)):
        if not any(fact.values[number : number + 1]):  # A value was read, and leaves no doubt.
            id_ = fact_id(kind, [known[number] if method == "paper" else normal_name(known[number])])
            yield id_, (fact.fact_id, f"{kind}: {name}")


def _tell(
    _: str, group: tuple[Iterable[tuple[str, str]], Iterable[float]]
) -> Iterator[tuple[str, tuple[str, float]]]:
    return ((id_, (name, probability)) for probability in group[1] for id_, name in group[0])


def _multiply(keyed: tuple[str, tuple[Iterable[Fact], Iterable[tuple[str, float]]]], power: float) -> Fact:
    _, group = keyed
    (fact,) = group[0]
    for name, probability in sorted(group[1]):
        fact = with_argument(fact, name, probability**power)
    return fact
