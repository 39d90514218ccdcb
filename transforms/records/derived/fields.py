"""What an attribute's name and description say: which labels mean it, and what its values may look like."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from schemas.ontology import DEFAULT_CLASS, AttributeSpec, ClassSpec, ValueType
from transforms.models.encoder import Floats
from transforms.records.derived.meaning import Meaning, abbreviates, ramp, stems_of, words_of

# What HTML and schema.org call the thing that a page is about.
SUBJECT_WORDS = ("title", "name", "headline")
# Last words of a label or a class name that add nothing, as in "Brand name" and "price-value".
_EMPTY_STEMS = frozenset(stems_of("name value text item list link info details number"))
# A bare "by" has no meaning of its own to the encoder.
_BY = ("written by", "made by")
# How near any "-ed by" is to a word for one who does something.
_ANY_AGENT = 0.36
# Kinds of name that the encoder knows better by example than by what they are called.
_KINDS = {
    ("person", "who"): ("John Smith", "Maria Garcia", "Wei Chen", "Sara Miller", "Tom Brown", "Priya Patel"),
    ("organization", "business"): (
        "Acme Inc.", "Northwind Group", "Contoso Ltd", "Global Solutions LLC", "Siemens", "Baker & Sons Co.",
    ),
    ("place", "town"): ("Denver, CO", "London, UK", "Springfield, Illinois", "Toronto", "Austin, TX 78701"),
    ("street",): ("12 Main Street", "4500 W Oak Ave, Suite 200", "88 Station Road", "301 5th Ave"),
}  # fmt: skip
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
_TYPE_WORDS: dict[ValueType, str] = {
    "phone": "phone", "email": "email", "date": "date", "price": "price", "url": "url", "time": "time",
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


class Field:
    def __init__(self, class_name: str, name: str, spec: AttributeSpec, meaning: Meaning | None) -> None:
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
        if len(stems) == 1 and abbreviates(words_of(label)[-1], words_of(self.name)):
            return 0.9
        return 0.6 if set(stems) <= self._described and bare else 0.0

    def matches(self, labels: Sequence[str], *, read: bool = True) -> dict[str, Match]:
        """Of the labels that fit at all. Only with `read` is the encoder asked."""
        meanings = [0.0] * len(labels)
        if self.meaning and read and labels:
            # "Job location" and "About this job" are read with and without the class's name.
            bare = [
                " ".join(w for w in label.split() if stems_of(w)[:1] != stems_of(self.class_phrase))
                for label in labels
            ]
            nearness = (self.meaning.vectors([*labels, *bare, *_BY]) @ self._names.T).max(axis=1).tolist()
            by = max(nearness[-len(_BY) :])
            any_by = max(0.8 * by, _ANY_AGENT * self.is_agent)
            meanings = [
                ramp(
                    by if label == "by" else max(whole, part * bool(rest), any_by * label.endswith(" by")),
                    0.2,
                    0.6,
                )
                for label, rest, whole, part in zip(
                    labels, bare, nearness, nearness[len(labels) :], strict=False
                )
            ]
        found = {}
        for label, meaning in zip(labels, meanings, strict=True):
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
        person, firm, town, street = self.kinds or (0, 0, 0, 0)
        is_text, is_time = self.written_as == "text", self.written_as in ("date", "time")
        return {
            "who": is_text * max(person, firm),
            "where": is_text * max(town, street),
            "when": 0.8 * is_time,
        }

    @cached_property
    def _names(self) -> Floats:
        assert self.meaning
        return self.meaning.vectors(filter(None, (self.phrase, self.spec.description)))

    @cached_property
    def written_as(self) -> ValueType:
        """The type whose notation its values have. A text called "phone" is printed as a phone number is."""
        words = words_of(self.name)
        if self.spec.type != "text" or self.subject:
            return self.spec.type
        return next((kind for kind, word in _TYPE_WORDS.items() if word in words and kind != "time"), "text")

    @cached_property
    def is_agent(self) -> bool:
        return self.spec.type == "text" and bool(re.search(r"..(?:[^b]er|or|ist)s?$|agents?$", self.phrase))

    @cached_property
    def is_its_type(self) -> bool:
        """Whether it is called after its type and no more, so that any such value may be meant."""
        return self.stems == stems_of(self.written_as)

    @cached_property
    def is_own_link(self) -> bool:
        """Whether it asks for the record's own address, and not for one that the record mentions."""
        return self.spec.type == "url" and set(self.stems) <= set(stems_of("url link href page permalink"))

    @cached_property
    def kinds(self) -> list[float]:
        """How much it asks for each kind of name."""
        return _kinds_of(self._names, self.meaning) if self.meaning else []

    def looks(self, values: Floats) -> tuple[float, float, float]:
        """How much some values are like its name, the kind of name that it asks for, and controls."""
        assert self.meaning
        # What several values share says more than any one of them.
        mean = values.mean(axis=0)
        own, of_class, *kinds, control = (self._looks @ mean / np.linalg.norm(mean) ** 0.6).tolist()
        best = max(kinds)
        fit = max(
            wanted * ramp(kind, 0.15, 0.45) * (1 if kind == best else 0.5)
            for wanted, kind in zip(self.kinds, kinds, strict=True)
        )
        # A text that is about the record as a whole is like all of its attributes.
        own -= max(of_class - own, 0)
        return ramp(own, 0.08, 0.5), round(fit, 2), ramp(control, 0.25, 0.5)

    @cached_property
    def _looks(self) -> Floats:
        assert self.meaning
        named = [self.phrase, f"{self.class_phrase} {self.phrase}", *filter(None, [self.spec.description])]
        return np.array(
            [
                self.meaning.centroid(texts)
                for texts in (named, [self.class_phrase], *_KINDS.values(), _CONTROLS)
            ]
        )

    def nearness(self, words: Iterable[str]) -> float:
        if not self.meaning:
            return float(any(self.by_words(word) == 1 for word in words))
        return float((self.meaning.vectors(words) @ self._names.T).max())


def _kinds_of(names: Floats, meaning: Meaning) -> list[float]:
    nearness = [float((meaning.vectors(words) @ names.T).max()) for words in _KINDS]
    return [ramp(near, 0.05, 0.35) * (1 if near == max(nearness) else 0.4) for near in nearness]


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


def class_fields(name: str, spec: ClassSpec, meaning: Meaning | None) -> list[Field]:
    """One for every attribute, since those with written evidence are rivals for a label too."""
    fields = [Field(name, each, attribute, meaning) for each, attribute in spec.attributes.items()]
    texts = [field for field in fields if field.spec.type == "text" and not field.many]
    scores = [_names_the_record(field, field is fields[0]) for field in texts]
    if best := max(scores, default=0.0):
        texts[scores.index(best)].subject = best
    return fields


def _names_the_record(field: Field, is_first: bool) -> float:
    words, description = words_of(field.name), field.spec.description or ""
    if field.stems in map(stems_of, SUBJECT_WORDS) or set(field.stems) <= field.class_stems:
        return 1.0
    if re.match(rf"(?i)(the |its )?(\w+'s )?(full )?({'|'.join(SUBJECT_WORDS)})\b(?! of)", description):
        return 1.0
    if not field.meaning:
        return 0.0
    said = (f"the {word} of the {field.class_phrase}" for word in SUBJECT_WORDS)
    if field.nearness([field.class_phrase]) > 0.7 or (description and field.nearness(said) > 0.8):
        return 1.0
    if not is_first or set(words) & set(_TYPE_WORDS.values()):
        return 0.0
    if words[-1:] and words[-1] in SUBJECT_WORDS:
        return 1.0
    # The first attribute is presumed to, unless it asks for another kind of thing than the record is.
    person, firm, town, street = (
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
