"""The tables that discover writes, and the verdicts that review adds."""

from dataclasses import dataclass

SURE = 0.9
DOUBTFUL = 0.1


@dataclass(frozen=True, slots=True)
class Contribution:
    """One piece of evidence. A fact's contributions add up to the log odds of its probability."""

    part: str
    """The kind of evidence, such as rules, pmi or reader."""
    name: str
    """What it is within the part, such as the discriminator "city of X"."""
    log_odds: float
    hits: int | None = None
    """For a discriminator, the documents that have its phrase."""


@dataclass(frozen=True, slots=True)
class Clue:
    """What one source of evidence measured about a fact. The source's weight turns it into log odds."""

    source: str
    value: float
    detail: str = ""
    hits: int | None = None


@dataclass(frozen=True, slots=True)
class Fact:
    """A row of facts.parquet."""

    fact_id: str
    predicate: str
    arguments: tuple[str, ...]
    probability: float
    aliases: tuple[str, ...] = ()
    """Other spellings. A relation's have their arguments joined by " | "."""
    documents: int = 0
    """Distinct documents among its evidence."""
    rules: tuple[str, ...] = ()
    hits: int | None = None
    """Documents that have the name at all; null when nothing was counted."""
    cycle: int = 0
    """The cycle that first found it."""
    contributions: tuple[Contribution, ...] = ()
    values: tuple[str | None, ...] = ()
    """The normal form of each argument that is a date, a price or a number. Empty if none is."""
    units: tuple[str | None, ...] = ()
    """The currency of each that is a price."""


@dataclass(frozen=True, slots=True)
class Evidence:
    """A row of evidence.parquet. `sentence[start:end]` is the name, or spans a relation's arguments."""

    fact_id: str
    url: str
    sentence: str
    start: int
    end: int
    rule: str
    qualifier: str | None = None
    page: int | None = None
    """The page number, from 1, in a document that has them."""
    row_id: str | None = None
    """The id of the corpus's row that the sentence is from, if the corpus has rows."""


@dataclass(frozen=True, slots=True)
class Verdict:
    """A person's judgement. It is matched by predicate and the `name_key` of each argument."""

    predicate: str
    arguments: tuple[str, ...]
    accepted: bool
