"""What "she", "its" or "the company" stands for, and what a sentence is about without naming it."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from schemas.corpus import Document
from schemas.focus import Focus
from transforms.chunk.subjects import title_of
from transforms.language.words import singular
from transforms.learn.meaning import Meaning
from transforms.models.filler import load_vocabulary
from transforms.relations.referents import Chances, Referent

_DESCRIBING = 0.05
_FADING = 0.5
_NOT_A_SUBJECT = 0.2
_TOPIC = 0.4
_UNDERSTOOD = 0.1
_LEAST_SALIENCE = 0.02
_REFERENCE = re.compile(
    r"\b(?:([Hh]e|[Ss]he|[Hh]is|[Hh]er|him)|([Ii]ts?)|[Tt]h(?:e|is) ([a-z]+)(?! of| [A-Z]))\b"
)
_DEFINITION = re.compile(r" (?:is|was) (?:an?|the) ([^.,;]*?)(?:[.,;]| (?:of|in|by|from|that|which) )")
_BEFORE_A_SUBJECT = re.compile(
    r"(?:^|.*(?:[,;] |[)A-Z] ?[-–—]+ ?))(?:(?:The|the|But|However,|When|After) )?[\"“\x02]?"
)


@dataclass(frozen=True)
class Descriptions:
    """How the text refers back to an instance of each class."""

    people: frozenset[str]
    nouns: Mapping[str, Sequence[str]]
    """The classes that "the <noun>" can stand for."""

    @classmethod
    def of(cls, focus: Focus, meaning: Meaning, filler: str) -> "Descriptions":
        vocabulary, classes = load_vocabulary(filler), list(focus.name_classes)
        nouns: dict[str, list[str]] = {}
        for word, column in np.argwhere(meaning.nearness > _DESCRIBING).tolist():
            if focus.classes[classes[column]].proper:
                nouns.setdefault(singular(vocabulary.words[word]), []).append(classes[column])
        return cls(frozenset(compress(classes, meaning.people)), nouns)


class Discourse:
    """Reads a document's sentences in order, and remembers what they have been about."""

    def __init__(self, document: Document, descriptions: Descriptions) -> None:
        self._text, self._descriptions = document.text, descriptions
        self._title = set(title_of(document).split())
        self._opening: list[Referent] = []
        self._salience: dict[str, tuple[float, Referent]] = {}
        self._topic: Referent | None = None
        defined = _DEFINITION.search(document.text, 0, 300)
        self._said_of_topic = defined[1].split()[-1:] if defined else []

    def with_references(self, start: int, end: int, named: Sequence[Referent]) -> list[Referent]:
        """`named` are those of the sentence from `start` to `end`."""
        faded = ((name, weight * _FADING, referent) for name, (weight, referent) in self._salience.items())
        self._salience = {name: (weight, r) for name, weight, r in faded if weight > _LEAST_SALIENCE}
        references = _REFERENCE.finditer(self._text, start, end)
        places: list[tuple[int, Referent | re.Match[str]]] = [
            (referent.start, referent) for referent in named
        ]
        places = sorted(
            [*places, *((found.start(), found) for found in references)], key=lambda place: place[0]
        )
        referents: list[Referent] = []
        has_subject = self._text[end - 1 : end] not in '.!?"”)'  # A headline has none.
        for at, item in places:
            referent = item if isinstance(item, Referent) else self._resolve(item)
            if referent is None or (referents and at < referents[-1].end):
                continue
            referents.append(referent)
            if referent.value is None:
                is_subject = not has_subject and bool(
                    _BEFORE_A_SUBJECT.fullmatch(self._text, start, at) or at == start
                )
                has_subject |= is_subject
                self._note(referent, 1 if is_subject else _NOT_A_SUBJECT)
        self._opening = self._opening if start else referents
        return referents

    def _note(self, referent: Referent, weight: float) -> None:
        before, last_named = self._salience.get(referent.name, (0, referent))
        self._salience[referent.name] = before + weight, last_named if referent.named_at else referent
        if self._topic is None and referent.start < 200 and not self._title.isdisjoint(referent.name.split()):
            self._topic = referent

    def _resolve(self, reference: re.Match[str]) -> Referent | None:
        people = self._descriptions.people
        described = self._descriptions.nouns.get(reference[3], ())
        if self._topic and reference[3] in self._said_of_topic:
            return _standing_for(self._topic, reference.span(), self._topic.chances)
        if reference[3] and not described:
            return None
        weights = dict(self._salience)
        if topic := self._topic:
            weight, last_named = weights.get(topic.name, (0, topic))
            weights[topic.name] = weight + _TOPIC, last_named

        def fit(referent: Referent) -> dict[str, float]:
            pairs = referent.chances.items()
            return {
                c: p
                for c, p in pairs
                if (c in described if described else (c in people) == bool(reference[1]))
            }

        def merit(entry: tuple[float, Referent]) -> float:
            own = max(fit(entry[1]).values(), default=0)
            return entry[0] * own / max(entry[1].chances.values()) * math.sqrt(own)

        best = max(weights.values(), key=merit, default=None)
        if best is None or merit(best) < 0.1:
            return None
        return _standing_for(best[1], reference.span(), fit(best[1]))

    def understood(self, kind: str, at: int) -> Referent | None:
        """The instance of a class that a sentence may be about without naming it."""
        known = [(weight + _TOPIC * (r is self._topic), r) for weight, r in self._salience.values()]
        known += [(_TOPIC / 2, r) for r in self._opening]
        weight, best = max(
            ((w * r.chances.get(kind, 0), r) for w, r in known if r.end < at),
            key=lambda e: e[0],
            default=(0, None),
        )
        return (
            _standing_for(best, (at, at), {kind: best.chances[kind]})
            if best and weight >= _UNDERSTOOD
            else None
        )


def _standing_for(named: Referent, span: tuple[int, int], chances: Chances) -> Referent:
    named_at = named.named_at or (named.start, named.end)
    return replace(named, start=span[0], end=span[1], chances=chances, named_at=named_at)
