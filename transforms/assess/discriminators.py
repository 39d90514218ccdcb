"""Discriminator phrases, such as "city of X", and the requests that count them."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from schemas.focus import PLACEHOLDERS, Focus, RelationFocus
from schemas.search import CountRequest, HitCounts
from transforms.rules.keywords import discriminators_of
from transforms.rules.model import Rule

MAX_DISCRIMINATORS = 60

_PLACEHOLDER = re.compile(rf"(?<!\w)[{PLACEHOLDERS}](?!\w)")


@dataclass(frozen=True, slots=True)
class Counts:
    """A fact's hit counts, by discriminator. None is a count that failed."""

    fact_id: str
    home: str
    """The name that was counted, or the first of them."""
    hits: int | None
    discriminators: dict[str, int | None]


def generate(focus: Focus, predicate: str, rules: Iterable[Rule]) -> list[str]:
    """From the user's contexts, the names and the rules. The likeliest to have hits come first."""
    section = focus.predicates[predicate]
    if focus.arity(predicate) > len(PLACEHOLDERS):
        return []
    phrases = list(section.contexts)
    if not isinstance(section, RelationFocus):
        phrases += [form.format(name) for form in ("{} of X", "{} X") for name in section.names]
    elif len(section.arguments) == 2:
        phrases += ["X Y", "X in Y", "X of Y"]
        phrases += [form.format(name) for name in section.names for form in ("X {} of Y", "Y {} X")]
    phrases += [
        text for rule in rules if rule.target.predicate == predicate for text in discriminators_of(rule)
    ]
    if not isinstance(section, RelationFocus):
        phrases += [f"X {name}" for name in section.names]
    return list(dict.fromkeys(phrases))[:MAX_DISCRIMINATORS]


def fill(discriminator: str, names: Sequence[str]) -> str:
    return template_of(discriminator).format(*names, *PLACEHOLDERS[len(names) :])


@lru_cache(maxsize=10_000)
def template_of(phrase: str) -> str:
    """For str.format, with {0} in place of X, {1} of Y and {2} of Z."""
    return _PLACEHOLDER.sub(lambda match: f"{{{PLACEHOLDERS.index(match[0])}}}", escaped(phrase))


def escaped(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


def request_for(fact_id: str, names: Sequence[str], discriminators: Sequence[str]) -> CountRequest:
    """Its key carries what `to_counts` needs, since a counter hands back nothing else."""
    phrases = dict.fromkeys(fill(discriminator, names) for discriminator in discriminators)
    return CountRequest(json.dumps([fact_id, names, discriminators]), tuple(names), tuple(phrases))


def to_counts(answer: HitCounts) -> Counts:
    fact_id, names, discriminators = json.loads(answer.key)
    return Counts(
        fact_id, names[0], answer.hits, {d: answer.phrase_hits[fill(d, names)] for d in discriminators}
    )


def merge_counts(stored: Iterable[Counts]) -> Counts | None:
    """All that was counted of one fact. A count that succeeded outranks one that failed."""
    every = list(stored)
    if len(every) < 2:
        return every[0] if every else None
    phrases = {
        phrase: _known(counts.discriminators.get(phrase) for counts in every)
        for phrase in sorted({phrase for counts in every for phrase in counts.discriminators})
    }
    return replace(every[0], hits=_known(counts.hits for counts in every), discriminators=phrases)


def _known(counts: Iterable[int | None]) -> int | None:
    return max((count for count in counts if count is not None), default=None)
