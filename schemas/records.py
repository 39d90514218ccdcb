"""The tables that extract writes."""

from dataclasses import dataclass

STORED_ONTOLOGY = "state/ontology.json"
"""Where a run or a model keeps its own copy."""


@dataclass(frozen=True, slots=True)
class Share:
    """One piece of evidence. Those of an attribute add up to the log odds of its probability."""

    name: str
    log_odds: float


@dataclass(frozen=True, slots=True)
class Attribute:
    name: str
    value: str
    unit: str | None
    text: str
    start: int | None
    """In code points of the page's text in documents.parquet; null for a value from markup."""
    end: int | None
    probability: float
    evidence: tuple[Share, ...] = ()


@dataclass(frozen=True, slots=True)
class Record:
    """A row of records.parquet: a record, or an attribute that stands alone."""

    record_id: str
    url: str
    class_: str
    probability: float
    attributes: tuple[Attribute, ...]
    standalone: bool = False
    evidence: tuple[Share, ...] = ()
    """The class-level evidence."""
    row_id: str | None = None


@dataclass(frozen=True, slots=True)
class PageText:
    """A row of documents.parquet."""

    url: str
    site: str
    title: str
    text: str
    row_id: str | None = None
