"""Choosing seeds and training an Assessor on them, as in the paper's section 2.4."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from schemas.corpus import Document
from schemas.discover import DiscoverSettings
from schemas.focus import Focus
from schemas.identity import fact_id, hash64
from schemas.mentions import Candidate
from transforms.assess.assessor import Assessor, redundancy
from transforms.assess.discriminators import Counts
from transforms.assess.features import Feature, HitPair, train_feature

MIN_SEEDS = 4
_MIN_GAIN = 0.02
_NEGATIVES_A_SEED = 3
_NAME = re.compile(r"[A-Z](?<=[a-z,] .)[a-z]+(?: [A-Z][a-z]+){0,2}(?=[ ,.][^A-Z])")
_NOUN = re.compile(r"\b(?:the|of|with) ([a-z]{4,})(?:[,.]| (?:of|in|and|is|are|was|were)\b)")
_NAMES_A_DOCUMENT = 4

Wording = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Examples:
    """All that one predicate's seeds are chosen from."""

    given: tuple[Wording, ...]
    proposed: tuple[Candidate, ...]
    negatives: tuple[Wording, ...]

    def wordings(self, predicate: str) -> dict[str, Wording]:
        """What has to be counted, by fact id."""
        listed = {fact_id(predicate, names): names for names in (*self.given, *self.negatives)}
        return listed | {candidate.fact_id: candidate.printed for candidate in self.proposed}


def other_names(document: Document) -> Iterator[tuple[bool, str]]:
    """A few names and common nouns from anywhere in it, with whether each is a name."""
    start = hash64(document.id) % max(1, len(document.text) - 500)
    for proper, pattern in ((True, _NAME), (False, _NOUN)):
        for name in pattern.findall(document.text, start, start + 1000)[:_NAMES_A_DOCUMENT]:
            yield proper, name


def choose_examples(
    focus: Focus,
    predicate: str,
    proposed: Mapping[str, Sequence[Candidate]],
    background: Sequence[str],
    verdicts: Mapping[Wording, bool],
    seeds: int,
) -> Examples:
    """`proposed` has each predicate's candidates, the best supported first."""
    given = [names for names, accepted in verdicts.items() if accepted]
    refused = [names for names, accepted in verdicts.items() if not accepted]
    judged = {fact_id(predicate, names) for names in verdicts}
    own = [c for c in proposed.get(predicate, ()) if c.fact_id not in judged]
    if predicate in focus.relations:
        known = [*given, *(candidate.printed for candidate in own)][:seeds]
        others = [(*a[:-1], b[-1]) for step in (1, 2) for a, b in zip(known, known[step:], strict=False)]
    else:
        rivals = [
            [c.printed for c in proposed.get(name, ())[:seeds]] for name in focus.classes if name != predicate
        ]
        rounds = zip_longest(*rivals, [(name,) for name in background])
        others = [names for turn in rounds for names in turn if names]
    taken = judged | {candidate.fact_id for candidate in own}
    others = [names for names in dict.fromkeys(others) if fact_id(predicate, names) not in taken]
    most = _NEGATIVES_A_SEED * seeds
    supported = [candidate for candidate in own if candidate.support > 1]
    return Examples(_some(given, most), tuple(supported), (*_some(refused, most), *others[:most]))


def _some(examples: Sequence[Wording], most: int) -> tuple[Wording, ...]:
    return tuple(sorted(examples, key=lambda names: hash64(*names))[:most])


def affordable(examples: Examples, discriminators: Sequence[str], counts: int) -> tuple[Examples, list[str]]:
    """The first few of each, so that counting them all takes at most `counts`."""
    tried = list(discriminators[: max(1, round(math.sqrt(counts) / 2) - 1)])
    each = counts // (2 * (1 + len(tried)))
    given = examples.given[:each]
    return Examples(given, examples.proposed[: each - len(given)], examples.negatives[:each]), tried


def bootstrap(
    predicate: str,
    untrained: Assessor,
    examples: Examples,
    counts: Mapping[str, Counts],
    settings: DiscoverSettings,
) -> Assessor:
    """The first seeds are the best supported. Later rounds add what the discriminators say of them."""

    def counted(ids: Sequence[str]) -> list[Counts]:
        return [counts[id_] for id_ in ids if id_ in counts and counts[id_].hits]

    given = [names for names in examples.given if counted([fact_id(predicate, names)])]
    negatives = counted([fact_id(predicate, names) for names in examples.negatives])
    assessor = untrained
    for _ in range(settings.bootstrap_rounds):
        merit = {
            c.fact_id: redundancy(c) + sum(clue.value for clue in assessor.evidence(counts[c.fact_id])) / 2
            for c in examples.proposed
            if counted([c.fact_id])
        }
        ranked = sorted((c for c in examples.proposed if c.fact_id in merit), key=lambda c: -merit[c.fact_id])
        seeds = (*given, *(candidate.arguments for candidate in ranked[: settings.seeds]))
        positives = counted([fact_id(predicate, names) for names in seeds])
        features = train_features(positives, negatives, settings.features, settings.discriminators)
        assessor = replace(untrained, features=features, seeds=seeds)
    return assessor


def train_features(
    positives: Sequence[Counts], negatives: Sequence[Counts], variant: str, most: int
) -> tuple[Feature, ...]:
    """The discriminators that best split the seeds."""
    features = []
    for discriminator in sorted({name for counts in positives for name in counts.discriminators}):
        true, false = _observations(positives, discriminator), _observations(negatives, discriminator)
        if min(len(true), len(false)) >= MIN_SEEDS:
            features.append(train_feature(discriminator, variant, true, false))
    useful = (feature for feature in features if feature.gain >= _MIN_GAIN)
    return tuple(sorted(useful, key=lambda feature: -feature.gain)[:most])


def _observations(examples: Sequence[Counts], discriminator: str) -> list[HitPair]:
    pairs = ((counts.discriminators.get(discriminator), counts.hits) for counts in examples)
    return [(together, alone) for together, alone in pairs if together is not None and alone is not None]
