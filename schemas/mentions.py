"""What discover keeps between its pipelines."""

from dataclasses import dataclass, field

from schemas.facts import Clue


@dataclass(frozen=True, slots=True)
class Mention:
    """One place in the text that speaks for a fact."""

    fact_id: str
    predicate: str
    arguments: tuple[str, ...]
    printed: tuple[str, ...]
    """The arguments as they stand in the sentence, before plurals and short forms were resolved."""
    rule: str
    """The name of the rule that found it, or one of NO_RULE."""
    document: str
    url: str
    site: str
    sentence: str
    start: int
    end: int
    qualifier: str | None = None
    page: int | None = None
    cycle: int = 0
    offset: int = 0
    """Where `start` lies in the document."""
    clues: dict[str, float] = field(default_factory=dict)
    """What was measured of this sentence, by source."""
    values: tuple[str | None, ...] = ()
    """As a Fact's."""
    units: tuple[str | None, ...] = ()
    introduction: str = ""
    """The earlier sentence that names what a rule took a pronoun for. It is shown, and not weighed."""
    row_id: str | None = None
    """As its Document's."""


BY_CONTEXT, BY_READER, BY_RELATION = NO_RULE = ("its contexts", "the reader", "a relation")


@dataclass(frozen=True, slots=True)
class Appraisal:
    """What the uses of a term, all over the corpus, say of its being in one class."""

    fact_id: str
    predicate: str
    name: str
    chance: float
    """Before counts and verdicts are heard."""
    wordings: int
    clues: dict[str, float]
    places: str
    sense: str = ""
    """Both as a Term's."""


@dataclass(frozen=True, slots=True)
class Candidate:
    """A fact that has not been scored, with its support."""

    fact_id: str
    predicate: str
    arguments: tuple[str, ...]
    rules: dict[str, int]
    """In how many documents each rule found it."""
    documents: int
    support: int
    """The documents in which rules found it, less those that only repeat another or pass a site's cap."""
    printed: tuple[str, ...] = ()
    """Its commonest wording, which is the one to count."""
    aliases: tuple[str, ...] = ()
    cycle: int = 0
    wordings: int = 0
    """In how many independent ways the text has it."""
    clues: tuple[Clue, ...] = ()
    """Those that were measured while the text was read."""
    values: tuple[str | None, ...] = ()
    units: tuple[str | None, ...] = ()


@dataclass(frozen=True, slots=True)
class FactClues:
    """One fact's rows of the evidence table."""

    fact_id: str
    values: dict[str, float]
    """By source."""
