"""The ontology file. The docstrings of its fields become the descriptions in its JSON Schema."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

MAX_VALUE_TOKENS = 100
MAX_PASSAGE_CHARACTERS = 200_000
MAX_MEMBERS = 30
"""Of a record that is one of many on its page."""
MAX_VALUES = 1_000
MAX_ATTRIBUTES = 100
DEFAULT_TOKENS = 40
DEFAULT_CLASS = "Record"
"""For a list of fields that does not say what they are of."""
# For evidence that states neither figure, and so would otherwise count for nothing.
DEFAULT_PRECISION = 0.8

ValueType = Literal[
    "text", "passage", "number", "price", "quantity", "phone", "email", "url", "image", "time", "date"
]


def _share(value: object) -> object:
    if isinstance(value, str) and re.fullmatch(r"\d+(\.\d+)? ?%", value):
        value = float(value.rstrip("% ")) / 100
    elif isinstance(value, str) and re.fullmatch(r"0,\d+", value):
        value = float(value.replace(",", "."))
    if isinstance(value, int | float) and not 0 <= value <= 1:
        raise ValueError(f"{value} is not a probability. Write a number from 0 to 1, such as 0.8")
    return value


def _name(name: str) -> str:
    if not name.isidentifier():
        raise ValueError(f"'{name}' cannot be a name. Use letters, digits and _, and begin with a letter")
    return name


def _ordered(bounds: tuple[float, float]) -> tuple[float, float]:
    if bounds[0] > bounds[1]:
        raise ValueError("the bounds are the wrong way round. Write [lowest, highest]")
    return bounds


def _cardinality(value: object) -> object:
    written = re.fullmatch(r"(\d+)(?:\s*(?:\.\.|-)\s*(\d+|\*|n))?", str(value).strip())
    if not written:
        raise ValueError(f"'{value}' is not a cardinality. Write 1, 0..1, 1..3 or 0..*")
    least = int(written[1])
    most = MAX_VALUES if written[2] in ("*", "n") else int(written[2] or least)
    if not (least <= most and 1 <= most <= MAX_VALUES):
        raise ValueError(f"the upper bound must be from 1 to {MAX_VALUES}, and no less than the lower one")
    return f"{least}..{most}"


def _listed(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _blank_is_empty(value: object) -> object:
    return {} if value is None else value


Probability = Annotated[float, Field(ge=0, le=1), BeforeValidator(_share)]
Prior = Annotated[float, Field(gt=0, lt=1), BeforeValidator(_share)]
Name = Annotated[str, AfterValidator(_name)]
Bounds = Annotated[tuple[float, float], AfterValidator(_ordered)]
Texts = Annotated[list[str], BeforeValidator(_listed, json_schema_input_type=str | list[str])]
Cardinality = Annotated[str, BeforeValidator(_cardinality, json_schema_input_type=str | int)]


class _Part(BaseModel):
    model_config = ConfigDict(
        extra="forbid", use_attribute_docstrings=True, coerce_numbers_to_str=True, allow_inf_nan=False
    )


class Distribution(_Part):
    """A normal distribution. The further a value lies from its mean, the less a match counts."""

    of: Literal["number", "length"] = "number"
    mean: float
    deviation: float = Field(gt=0)


class _Named(_Part):
    name: str | None = None
    """What traces and explanations call it."""


class Test(_Named):
    """Conditions on a value, all of which must hold."""

    pattern: str | None = None
    """A token pattern that matches the whole value."""
    regex: str | None = None
    """A regular expression that matches the whole value."""
    contains: str | None = None
    """A token pattern that matches somewhere in the value."""
    follows: str | None = None
    """A token pattern that matches just before the value."""
    precedes: str | None = None
    """A token pattern that matches just after the value."""
    typed: bool = False
    """The value is written as its type usually is, such as a price with a currency."""
    whole: Literal["line", "run"] | None = None
    """The value is a whole line, or all the text between two tags."""
    fills: str | None = None
    """A CSS selector for an element whose whole text is the value."""
    inside: str | None = None
    """A CSS selector for an element around the value."""
    below: str | None = None
    """A CSS selector for an element that begins at most `reach` tokens before the value, or $attribute."""
    above: str | None = None
    """A CSS selector for an element that begins at most `reach` tokens after the value, or $attribute."""
    hint: str | None = None
    """A regular expression found in the class, id or itemprop of an element around the value."""
    reach: int | None = Field(None, ge=1, le=10_000)
    """Elements to look through for `hint` (3), or tokens for `below` and `above` (100)."""
    header: str | None = None
    """A token pattern found in the header of the value's table cell, or in its <dt>."""
    site_wide: bool = False
    """The same text stands in this place on most pages of the site."""
    listed: Literal["price", "date", "phone", "email"] | None = None
    """The first value of this type from here on is in one of three or more like elements with links."""
    link: Literal["mailto", "tel"] | None = None
    """The value is the target of such a link."""
    address_of: str | None = None
    """A CSS selector for a link or a picture whose href or src is the value."""
    markup: Texts = []
    """Places in JSON-LD, microdata or meta tags that give the value, such as Product.offers.price."""
    url: str | None = None
    """A regular expression that finds the value in the page's URL."""
    source: str | None = None
    """A regular expression that finds the value in the page's HTML, scripts and attributes included."""
    entity: Texts = []
    """spaCy entity labels, such as PERSON."""
    classifier: bool = False
    """The trained model tags the value. Left out when there is no model."""
    length: Bounds | None = None
    """The fewest and most words."""
    range: Bounds | None = None
    """The lowest and highest number, in the attribute's unit."""
    distribution: Distribution | None = None
    axiom: str | None = None
    """An expression that is true of the value."""
    elsewhere: "Test | None" = None
    """Conditions that hold for another mention of the same value on the page."""
    first: "Test | None" = None
    """The value is that of the first mention for which these conditions hold. Markup comes first."""
    unless: "Test | None" = None
    """Conditions that must not all hold."""


class _Weighed(_Part):
    precision: Probability | None = None
    """How often a match is right."""
    recall: Probability | None = None
    """How many of the right ones it matches."""
    group: str | None = None
    """Of the matches in one group, only the most precise counts."""

    @model_validator(mode="after")
    def _count_for_something(self) -> Self:
        if self.precision is None and self.recall is None:
            self.precision = DEFAULT_PRECISION
        return self


class AttributeEvidence(Test, _Weighed):
    """A test with the weight that its outcome has."""

    propose: bool = True
    """False if it only weighs the candidates that other evidence proposes."""


class RecordTest(_Named):
    """Conditions on a record, all of which must hold."""

    pattern: str | None = None
    """A token pattern that matches from the first value to the last, with $name for a value."""
    order: str | None = None
    """A pattern over the values alone, such as `$name $title* $email?`."""
    axiom: str | None = None
    """An expression over the attributes. Left out when one that it names is absent."""
    inside: str | None = None
    """A CSS selector for one element around all values."""
    closest: str | None = None
    """An attribute. No value is closer, in the page's tree, to another record's value of it."""
    container: Bounds | None = None
    """The fewest and most tokens in the smallest element around all values."""
    repeats: int | None = Field(None, ge=2)
    """The page has at least this many elements like the smallest one around all values."""
    lines: Bounds | None = None
    """The fewest and most lines from the first value to the last."""
    values: Bounds | None = None
    """The fewest and most values."""


class RecordEvidence(RecordTest, _Weighed):
    """A test of a record with the weight that its outcome has."""


class AttributeSpec(_Part):
    type: ValueType = "text"
    description: str | None = Field(None, max_length=1_000)
    """What it is, in a few words. Evidence is derived from it and from the attribute's name."""
    cardinality: Cardinality = "0..1"
    """How many values a record has: 1, 0..1, 1..3 or 0..*."""
    prior: Prior = 0.01
    """The probability of a candidate before any evidence."""
    engagement: Probability = 0.75
    """How often a value belongs to a record. With 1, none stands alone."""
    unit: str | None = None
    """The unit that a quantity is converted to."""
    unit_names: dict[str, str] = {}
    """Spellings of units, each with the unit that it means."""
    afternoon_until: int = Field(0, ge=0, le=12)
    """A time with no am or pm and an hour below this is in the afternoon."""
    learn: bool = True
    """False if train should keep the written figures, as when the labels are incomplete."""
    max_tokens: int = Field(DEFAULT_TOKENS, ge=1, le=MAX_VALUE_TOKENS)
    max_lines: int = Field(1, ge=1, le=MAX_VALUE_TOKENS)
    transform: str | None = None
    """An expression that gives the value to store."""
    corefer: str | None = None
    """An expression that is true when the values a and b name the same thing. Equal values always do."""
    require: list[Test] = []
    """Tests that every value passes."""
    evidence: list[AttributeEvidence] = Field([], max_length=200)


class ClassSpec(_Part):
    attributes: dict[
        Name,
        Annotated[
            AttributeSpec, BeforeValidator(_blank_is_empty, json_schema_input_type=AttributeSpec | None)
        ],
    ] = Field(min_length=1, max_length=MAX_ATTRIBUTES)
    per_page: Literal["one", "many", "auto"] = "many"
    """With `one`, a page's one record may have values anywhere on it. `auto` decides page by page."""
    prior: Prior = 0.5
    """The probability of a group of values before class-level evidence. 0.5 is neutral."""
    min_probability: Prior = 0.5
    """With one record a page, the probability that a value needs."""
    max_gap: int = Field(60, ge=0, le=2_000)
    """The most tokens between one value of a record and the next."""
    max_skips: int = Field(3, ge=0, le=20)
    """The most likely values that a record may pass over."""
    require: list[RecordTest] = []
    """Tests that every record passes."""
    evidence: list[RecordEvidence] = Field([], max_length=200)


class WordList(_Part):
    """Words and phrases, from any of three sources."""

    words: list[str] = []
    file: str | None = None
    """A text file with one entry a line, or a CSV file. Relative to the ontology."""
    column: str | None = None
    """The heading of the CSV file's column; needed when it has several."""
    run: str | None = None
    """The folder of a discover run. Relative to the ontology."""
    predicate: str | None = None
    """The class to take from that run."""
    min_probability: Probability = 0.9
    case_sensitive: bool = False


def _bare_words(value: object) -> object:
    return {"words": value} if isinstance(value, list) else value


class Ontology(_Part):
    """An extraction ontology for knowitall extract."""

    format: Literal[1] = 1
    region: str = Field("US", pattern="^[A-Z]{2}$")
    """The country of phone numbers with no country code, where the page's domain names none."""
    decimal_separator: Literal[".", ","] | None = None
    """Settles numbers such as 1.234, which are otherwise read as thousands."""
    day_first: bool = False
    """Whether 01/02/2024 is the first of February."""
    lists: dict[
        Name, Annotated[WordList, BeforeValidator(_bare_words, json_schema_input_type=WordList | list[str])]
    ] = {}
    """Word lists, used in token patterns as @name."""
    patterns: dict[Name, str] = {}
    """Named token patterns, used in others as @name."""
    classes: dict[Name, ClassSpec] = Field(min_length=1, max_length=50)


Location = tuple[str | int, ...]


class OntologyError(ValueError):
    """A fault that is found when an ontology is compiled. The file's reader adds the line."""

    def __init__(self, message: str, location: Location = ()) -> None:
        super().__init__(message)
        self.location = location
