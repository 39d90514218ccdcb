"""What an attribute's name and description say: which labels mean it, and what its values may look like."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from schemas.ontology import DEFAULT_CLASS, AttributeSpec, ClassSpec, ValueType
from transforms.language.words import commonness
from transforms.models.encoder import Floats
from transforms.records.derived.meaning import TextVectors, abbreviates, apart, ramp, stems_of, unit, words_of

# The keys under which the web's standards give what a page is about: HTML's title, and schema.org's two.
SUBJECT_KEYS = ("title", "name", "headline")
# Last words of a label or a class name that add nothing, as in "Brand name" and "price-value".
_EMPTY_STEMS = frozenset(stems_of("name value text item list link info details number"))
# A bare "by" has no meaning of its own to the encoder.
_BY = ("written by", "made by")
# How near any "-ed by" is to a word for one who does something.
_ANY_AGENT = 0.36
# schema.org's Person, Organization, Place, PostalAddress and identifier. The encoder tells from the first
# wording whether an attribute asks for one, and from the second whether a value is one.
_KINDS = {
    "a person who does this": "person's name",
    "business": "organization's name",
    "geographic place": "place",
    "street address": "postal address",
    "id number": "serial number",
}
# An attribute that asks for a measure is nearer to the first than to the second.
_MEASURES, _NO_MEASURES = (
    ("12 kg", "45 minutes", "3 meters", "250 units", "how many"),
    ("what kind", "who", "type"),
)
_CONTROLS = (
    "Sign in",
    "Click here",
    "View all",
    "Print",
    "Share",
    "Read more",
    "Save",
    "Back to top",
    "Email",
)
_RAREST_NAME = 3.0
_UPPER_BOUNDS = ("end", "maximum")
_PREPOSITIONS = ("of", "per", "for")
_NAMED_TYPES: dict[str, ValueType] = {
    "phone": "phone", "telephone": "phone", "email": "email", "date": "date", "price": "price",
    "image": "image", "url": "url", "link": "url", "website": "url", "homepage": "url",
}  # fmt: skip


@dataclass(frozen=True, slots=True)
class Match:
    """How well a label, a key or a class name fits an attribute, from 0 to 1."""

    words: float = 0.0
    meaning: float = 0.0

    @property
    def strength(self) -> float:
        return self.words + self.meaning


NO_MATCH = Match()


class Looks(NamedTuple):
    """How much some values are like an attribute's name, the kind of name that it asks for, and controls."""

    name: float
    kind: float
    control: float


class Field:
    def __init__(self, class_name: str, name: str, spec: AttributeSpec, meaning: TextVectors | None) -> None:
        self.name, self.spec, self.meaning = name, spec, meaning
        self.phrase, self.class_phrase = " ".join(words_of(name)) or name, " ".join(words_of(class_name))
        self.class_stems = frozenset(stems_of(class_name))
        self.stems = self._without_class(stems_of(name))
        self.many = not spec.cardinality.endswith("..1")
        self.subject = 0.0
        """1 if its name says that it names the record, and less if that is only presumed."""
        described = frozenset(stems_of(spec.description or "")) - self.class_stems
        # A long description has many words that mean something else.
        self._described = described if len(described) <= 8 else frozenset()
        self.context: Sequence[str] = ()
        """The names of its class and of the other attributes, which say what the pages are about."""
        self.taught_labels: frozenset[str] = frozenset()
        """Those that stood before its values on labelled pages."""

    def _without_class(self, stems: Sequence[str]) -> tuple[str, ...]:
        return tuple(stem for stem in stems if stem not in self.class_stems) or tuple(stems)

    def by_words(self, label: str) -> float:
        stems, own = self._without_class(stems_of(label)), self.stems
        if not stems or not own:
            return 0.0
        bare = stems[:-1] if stems[-1] in _EMPTY_STEMS else stems
        if sorted(own) in (sorted(stems), sorted(bare)) or "".join(stems) == "".join(own):
            return 1.0
        if label in self.taught_labels:
            return 0.8
        if set(own) <= set(stems):
            return (0.45 if bare[-1:] == own[-1:] else 0.2) if len(stems) <= len(own) + 2 else 0.0
        if set(stems) <= set(own) and bare:
            return 0.5
        # "Order number" on the page of an order.
        if stems == own[-1:] and (len(stems_of(label)) > 1 or label == "number"):
            return 0.45
        if len(stems) == 1 and abbreviates(words_of(label)[-1], words_of(self.name)):
            return 0.9
        if len(words_of(label)) > 1 and abbreviates(self.phrase, words_of(label)):
            return 0.9
        return 0.6 if set(stems) <= self._described and bare else 0.0

    def matches(self, labels: Sequence[str], *, read: bool = True) -> dict[str, Match]:
        """Of the labels that fit at all. Only with `read` is the encoder asked."""
        meanings = [0.0] * len(labels)
        if self.is_understood and read and labels:
            # "Job location" and "About this job" are read with and without the class's name.
            bare = [
                " ".join(w for w in label.split() if stems_of(w)[:1] != stems_of(self.class_phrase))
                for label in labels
            ]
            nearness = self._nearness_of([*labels, *bare, *_BY])
            by = max(nearness[-len(_BY) :])
            any_by = max(0.8 * by, _ANY_AGENT * self.is_agent)
            meanings = [
                ramp(
                    by if label == "by" else max(whole, part * bool(rest), any_by * label.endswith(" by")),
                    0.15,
                    0.55,
                )
                for label, rest, whole, part in zip(
                    labels, bare, nearness, nearness[len(labels) :], strict=False
                )
            ]
        found = {}
        for label, meaning in zip(labels, meanings, strict=True):
            # Any label of an amount is somewhat like "price", so that says nothing.
            meaning = ramp(meaning, 0.25, 1) if self.is_its_type and self.written_as == "price" else meaning
            words, meaning = self.by_words(label), self._answers.get(label, meaning)
            if words or meaning:
                # "Invoice price" is close to "price" in meaning, but says that it is a particular one.
                is_narrower = 0 < words < 0.5 and not self.spec.description
                found[label] = Match(
                    words, min(meaning, 0.6) if is_narrower else max(meaning, words * (words > 0.7))
                )
        return found

    @cached_property
    def _answers(self) -> dict[str, float]:
        """How well it answers the question words that serve as labels."""
        person, firm, town, street, _ = self.kinds
        is_text, is_time = self.written_as == "text", self.written_as in ("date", "time")
        return {
            "who": is_text * max(person, firm),
            "where": is_text * max(town, street),
            "when": 0.8 * is_time,
        }

    @property
    def _wordings(self) -> list[str]:
        # What is left of "decision date" without its type is nearer to the label "Decided".
        bare = " ".join(word for word in self.phrase.split() if word != self.written_as)
        return list(dict.fromkeys(filter(None, [self.phrase, bare, self.spec.description])))

    @cached_property
    def _names(self) -> Floats:
        assert self.meaning
        return self.meaning.vectors(filter(None, [self.phrase, self.spec.description]))

    @cached_property
    def _topic(self) -> Floats:
        assert self.meaning
        return self.meaning.centroid(self.context) if self.context else 0 * self._names[0]

    def _apart(self, texts: Sequence[str]) -> Floats:
        assert self.meaning
        return apart(self.meaning.vectors(texts), self._topic)

    def _nearness_of(self, labels: Sequence[str]) -> list[float]:
        assert self.meaning
        within_topic = (self._apart(labels) @ self._apart(self._wordings).T).max(axis=1)
        # A name that is all topic has little left.
        whole = (self.meaning.vectors(labels) @ self._names.T).max(axis=1)
        return list(np.maximum(within_topic, whole - 0.15).tolist())

    @cached_property
    def written_as(self) -> ValueType:
        """The type whose notation its values have. A text called "phone" is printed as a phone number is."""
        named = type_by_name(self.name) if self.spec.type == "text" and not self.subject else None
        return named if named and named != "image" else self.spec.type

    @cached_property
    def is_understood(self) -> bool:
        """The encoder reads a rare abbreviation by its letters, and finds it like any foreign word."""
        is_rare = (
            len(self.phrase) <= 4 and commonness(self.phrase) < _RAREST_NAME and not self.spec.description
        )
        return bool(self.meaning) and not is_rare

    @property
    def goes_by_looks(self) -> bool:
        return self.is_understood and self.written_as == "text" and not self.subject

    @cached_property
    def is_agent(self) -> bool:
        return self.spec.type == "text" and bool(re.search(r"..(?:[^b]er|or|ist)s?$|agents?$", self.phrase))

    @cached_property
    def is_its_type(self) -> bool:
        """Whether it is called after its type and no more, so that any such value may be meant."""
        return self.stems == stems_of(self.written_as)

    @cached_property
    def ends_range(self) -> bool:
        """Whether it asks for the second value of "9:00 to 17:00"."""
        if not self.meaning or self.written_as not in ("time", "date", "price", "number"):
            return False
        rest = self.meaning.vectors(word for word in self.phrase.split() if word != self.written_as)
        return bool((rest @ self.meaning.vectors(_UPPER_BOUNDS).T).max(initial=0) > 0.55)

    @cached_property
    def is_own_link(self) -> bool:
        """Whether it asks for the record's own address, and not for one that the record mentions."""
        return self.spec.type == "url" and set(self.stems) <= set(stems_of("url link href page permalink"))

    @cached_property
    def kinds(self) -> list[float]:
        """How much it asks for each kind of name."""
        return _kinds_of(self._names, self.meaning) if self.meaning else [0.0] * len(_KINDS)

    @cached_property
    def asks_person(self) -> float:
        return max(self.kinds[0], 0.6 * self.is_agent * (max(self.kinds[:2]) > max(0.1, *self.kinds[2:])))

    @cached_property
    def asks_whole_address(self) -> bool:
        """Not if it is the street alone, or another attribute asks for the town."""
        if not self.meaning or self.kinds[3] < 1 or self.nearness(["address"]) < 0.6:
            return False
        others = self.meaning.vectors(self.context) @ self.meaning.vectors(["town", "postal code"]).T
        return bool(others.max(initial=0) < 0.6)

    @cached_property
    def asks_name(self) -> float:
        """How surely its values are names, of people or firms."""
        return ramp(max(self.kinds[:2]), 0.4, 0.9) * (1 - self.asks_measure)

    @cached_property
    def asks_measure(self) -> float:
        """How surely its values have figures, as a weight or a duration has."""
        if not self.meaning or not self.goes_by_looks:
            return 0.0
        near, far = ((self.meaning.vectors(t) @ self._names[0]).mean() for t in (_MEASURES, _NO_MEASURES))
        return ramp(float(near - far), 0.12, 0.19)

    def looks(self, values: Floats) -> Looks:
        # What several values share says more than any one of them.
        mean = values.mean(axis=0)
        own, *kinds, control = (self._looks @ mean / np.linalg.norm(mean) ** 0.6).tolist()
        best = max(kinds)
        fit = max(
            wanted * ramp(kind, 0.1, 0.35) * (1 if kind == best else 0.4)
            for wanted, kind in zip((self.asks_person, *self.kinds[1:]), kinds, strict=True)
        )
        return Looks(ramp(own, 0.05, 0.45), round(fit, 2), ramp(control, 0.25, 0.5))

    @cached_property
    def _looks(self) -> Floats:
        assert self.meaning
        own = list(self._apart(self._wordings))
        if self.class_phrase != DEFAULT_CLASS.lower():
            in_class, of_class = self.meaning.vectors(
                [f"{self.class_phrase} {self.phrase}", self.class_phrase]
            )
            own.append(apart(in_class, of_class))
        kinds = self.meaning.vectors(_KINDS.values())
        return np.array([unit(np.mean(own, axis=0)), *kinds, self.meaning.centroid(_CONTROLS)])

    def nearness(self, words: Iterable[str]) -> float:
        if not self.meaning:
            return float(any(self.by_words(word) == 1 for word in words))
        return float((self.meaning.vectors(words) @ self._names.T).max())


def type_by_name(name: str) -> ValueType | None:
    """The type that a name is called after: ticket_price, price_per_night, phone_number or date_posted."""
    words = list(takewhile(lambda word: word not in _PREPOSITIONS, words_of(name)))
    heads = words[-2:] if words[-1:] in (["number"], ["address"]) else words[-1:]
    named = (_NAMED_TYPES.get(word.removesuffix("s")) for word in heads)
    return next(filter(None, named), "date" if words[:1] == ["date"] else None)


def _kinds_of(names: Floats, meaning: TextVectors) -> list[float]:
    nearness = (meaning.vectors(_KINDS) @ names.T).max(axis=1).tolist()
    return [ramp(near, 0.03, 0.25) * (1 if near == max(nearness) else 0.4) for near in nearness]


def is_derived(spec: AttributeSpec) -> bool:
    return not spec.evidence or bool(spec.description)


def needs_encoder(spec: ClassSpec) -> bool:
    """A list of records whose attributes each have a notation of their own is read as well without it."""
    types = [attribute.type for attribute in spec.attributes.values()]
    return any(
        spec.per_page != "many" or a.type in ("text", "passage", "number") or types.count(a.type) > 1
        for a in spec.attributes.values()
        if is_derived(a)
    )


def class_fields(name: str, spec: ClassSpec, meaning: TextVectors | None) -> list[Field]:
    """One for every attribute, since those with written evidence are rivals for a label too."""
    fields = [Field(name, each, attribute, meaning) for each, attribute in spec.attributes.items()]
    of_class = [fields[0].class_phrase] * 2 * (name != DEFAULT_CLASS)
    for field in fields:
        field.context = [*of_class, *(other.phrase for other in fields if other is not field)]
    texts = [field for field in fields if field.spec.type == "text" and not field.many]
    scores = [_names_the_record(field, field is fields[0]) for field in texts]
    if best := max(scores, default=0.0):
        texts[scores.index(best)].subject = best
    return fields


def _names_the_record(field: Field, is_first: bool) -> float:
    words, description = words_of(field.name), field.spec.description or ""
    if field.stems in map(stems_of, SUBJECT_KEYS) or set(field.stems) <= field.class_stems:
        return 1.0
    if re.match(rf"(?i)(the |its )?(\w+'s )?(full )?({'|'.join(SUBJECT_KEYS)})\b(?! of)", description):
        return 1.0
    if not field.meaning:
        return 0.0
    said = (f"the {word} of the {field.class_phrase}" for word in SUBJECT_KEYS)
    # "Film" names a Movie, but "movie genre" does not.
    is_class = (
        field.class_stems.isdisjoint(stems_of(field.name)) and field.nearness([field.class_phrase]) > 0.7
    )
    if is_class or (description and field.nearness(said) > 0.8):
        return 1.0
    if not is_first or type_by_name(field.name) or "time" in words:
        return 0.0
    if words[-1:] and words[-1] in SUBJECT_KEYS:
        return 1.0
    # The first attribute is presumed to, unless it asks for another kind of thing than the record is.
    person, firm, town, street, _ = (
        own > 0.75 > other
        for own, other in zip(
            field.kinds, _kinds_of(field.meaning.vectors([field.class_phrase]), field.meaning), strict=True
        )
    )
    return (
        0.0
        if person
        or street
        or (field.is_agent and field.class_phrase != DEFAULT_CLASS.lower())
        or ((firm or town) and field.class_phrase != DEFAULT_CLASS.lower())
        else 0.9
    )
