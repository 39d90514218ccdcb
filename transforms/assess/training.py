"""Training each predicate's Assessor: what has to be counted for it, and the fit to those counts."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from schemas.discover import DiscoverSettings
from schemas.focus import Focus
from schemas.mentions import Candidate
from schemas.search import CountRequest
from transforms.assess.assessor import Assessor
from transforms.assess.bootstrap import MIN_SEEDS, Examples, affordable, bootstrap, choose_examples
from transforms.assess.discriminators import Counts, generate, merge_counts, request_for
from transforms.assess.verdicts import Verdicts
from transforms.language.words import plurals
from transforms.rules.model import Rule

_TRAINING_SHARE = 0.5
"""Of a budget of counts."""

Plans = dict[str, tuple[Examples, list[str]]]
"""By predicate, the examples and the discriminators to try on them."""


@dataclass(frozen=True)
class Trainer:
    focus: Focus
    settings: DiscoverSettings
    rules: Sequence[Rule]
    verdicts: Verdicts
    earlier: Mapping[str, Assessor]
    background: Mapping[str, Sequence[str]]
    """A sample of the corpus's "names" and "nouns", as negative examples."""
    can_count: bool
    """If not, only the discriminators in use can serve, with their stored counts."""
    max_counts: int | None = None
    counted: int = 0

    def plans(self, best: Mapping[str, Sequence[Candidate]]) -> Plans:
        plans = {}
        for name, section in self.focus.predicates.items():
            before = self.earlier.get(name, Assessor())
            background = self.background.get("names" if getattr(section, "proper", True) else "nouns", [])
            seeds, verdicts = self.settings.seeds, self.verdicts.on(name)
            examples = choose_examples(self.focus, name, best, background, verdicts, seeds)
            if not self.can_count:
                discriminators = list(before.discriminators) * self.verdicts.is_reviewed(name)
            elif self.max_counts is None:
                discriminators = self._discriminators(name)
            else:
                share = int(self.max_counts * _TRAINING_SHARE / len(self.focus.predicates))
                budget = 0 if before.seeds else max(0, min(share, self.max_counts - self.counted))
                examples, discriminators = affordable(examples, self._discriminators(name), budget)
            if discriminators and len(examples.given) + len(examples.proposed) >= MIN_SEEDS:
                plans[name] = examples, discriminators
        return plans

    def train(self, plans: Plans, counted: Iterable[Counts]) -> dict[str, Assessor]:
        stored: dict[str, list[Counts]] = {}
        for counts in counted:
            stored.setdefault(counts.fact_id, []).append(counts)
        assessors = {}
        for name in self.focus.predicates:
            precisions = {rule.name: rule.precision for rule in self._rules_of(name)}
            assessors[name] = replace(self.earlier.get(name, Assessor()), precisions=precisions)
        for name, (examples, discriminators) in plans.items():
            usable = {
                id_: replace(c, discriminators={d: c.discriminators.get(d) for d in discriminators})
                for id_ in examples.wordings(name)
                if (c := merge_counts(stored.get(id_, ())))
            }
            assessors[name] = bootstrap(name, assessors[name], examples, usable, self.settings)
        return assessors

    def _rules_of(self, predicate: str) -> list[Rule]:
        return [rule for rule in self.rules if any(b.predicate == predicate for b in rule.bindings)]

    def _discriminators(self, predicate: str) -> list[str]:
        generated = generate(self.focus, predicate, self._rules_of(predicate))
        if self.settings.method == "paper" or predicate in self.focus.relations:
            return generated
        narrow = narrow_names(self.focus, predicate)
        return [text for text in generated if any(name in text for name in narrow)] or generated


def requests_of(plans: Plans) -> list[CountRequest]:
    return [
        request_for(id_, names, discriminators)
        for predicate, (examples, discriminators) in plans.items()
        for id_, names in examples.wordings(predicate).items()
    ]


def narrow_names(focus: Focus, predicate: str) -> tuple[str, ...]:
    """Of "U.S. state, state", the first says what is meant and the second also finds other things."""
    first, *others = focus.classes[predicate].names
    wider = {name for name in others if first.lower().endswith(f" {name.lower()}")}
    narrow = [name for name in (first, *others) if name not in wider]
    return (*narrow, *(plural for name in narrow for plural in plurals(name))) if wider else ()


def vouching_rules(focus: Focus, rules: Iterable[Rule]) -> frozenset[tuple[str, str]]:
    """The class and name of each rule that is about the class itself, not a relation or a wider name."""
    narrow = {name: narrow_names(focus, name) for name in focus.classes}
    targets = ((rule.target.predicate, rule.name) for rule in rules if rule.target.predicate in narrow)
    return frozenset((kind, name) for kind, name in targets if any(n in name for n in narrow[kind] or [""]))
