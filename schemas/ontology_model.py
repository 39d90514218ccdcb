"""What train learns. A model folder holds this as model.json, beside the CRF."""

from dataclasses import dataclass, field

MODEL_FORMAT = 2
MODEL_FILE = "model.json"
CRF_FILE = "tagger.crfsuite"


@dataclass(frozen=True, slots=True)
class Estimate:
    """One piece of evidence, as counted on the labelled pages."""

    name: str
    precision: float
    recall: float
    matches: int
    weight: float = 1.0
    """Scales its share of the log odds, since pieces of evidence are seldom independent."""


@dataclass(frozen=True, slots=True)
class Estimates:
    """The figures of one attribute or class. They replace those in the ontology."""

    prior: float
    examples: int
    evidence: tuple[Estimate, ...]
    bias: float = 0.0
    confidence_weight: float = 0.0
    """Scales the log odds that the CRF gives a value."""
    formatting_weight: float = 1.0
    threshold: float = 0.5
    """The probability from which taking a value raises the expected F1."""


@dataclass(frozen=True, slots=True)
class Mark:
    """Something that tells a slot from other text in such an element, such as the words before it."""

    kind: str
    text: str
    weight: float


@dataclass(frozen=True, slots=True)
class Slot:
    """A place in a site's template: an element, and what bounds the value within it."""

    path: str
    left: str
    right: str
    quality: float
    marks: tuple[Mark, ...]


@dataclass(frozen=True, slots=True)
class SiteLesson:
    """What one site's labelled pages showed of one attribute."""

    site: str
    attribute: str
    slots: tuple[Slot, ...]
    wrong_slots: tuple[Slot, ...]
    coverage: float
    """The share of the labelled values that the slots give."""


@dataclass(frozen=True, slots=True)
class TrainedModel:
    format: int
    ontology: str
    """A digest of the ontology's tests. A model fits no other."""
    tagger: str = ""
    """A digest of the CRF's file, which the library would read unchecked. Empty if there is none."""
    first: dict[str, Estimates] = field(default_factory=dict)
    """By Class.attribute, for the reading before formatting is induced."""
    second: dict[str, Estimates] = field(default_factory=dict)
    """By Class.attribute or Class, for the reading after."""
    lessons: tuple[SiteLesson, ...] = field(default=(), repr=False)
    labels: dict[str, tuple[str, ...]] = field(default_factory=dict, repr=False)
    """By Class.attribute, the words that stood before its values. They count on other sites too."""
