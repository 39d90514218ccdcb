"""What is read from a corpus."""

from dataclasses import dataclass, field
from functools import cache

from schemas.errors import InputError

# Control characters that enclose italics in a Document's text. They never reach a table.
TITLE_OPEN = "\x02"
TITLE_CLOSE = "\x03"


@dataclass(frozen=True, slots=True)
class CorpusFile:
    path: str
    size: int
    modified: float = 0.0
    name: str = ""
    """What stands for the path of a file that the run itself wrote, so that the run can be moved."""
    skipped: str = ""
    """Why it is not to be opened, as a Reject's reason."""

    @property
    def origin(self) -> str:
        return self.name or self.path


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """How to read a corpus. The field names are those of JSON objects and of tables' columns."""

    url_field: str = "url"
    title_field: str = "title"
    text_field: str = "text"
    html_field: str = "html"
    site_field: str = "site"
    max_document_bytes: int = 16 * 2**20
    language: str | None = None
    """Of archives that label their pages' languages, keep only this one."""
    sample: float = 1.0
    """The share of the input to read."""
    id_field: str = "id"

    @property
    def fields(self) -> tuple[str, ...]:
        return (
            self.text_field,
            self.html_field,
            self.url_field,
            self.title_field,
            self.site_field,
            self.id_field,
        )

    def __post_init__(self) -> None:
        if self.language and not language_code(self.language):
            raise InputError(f"--language {self.language}: not a language code. Give one such as en or eng.")


@cache
def language_code(code: str) -> str | None:
    """The three-letter code of "en", "en-GB" or "eng". None if there is no such language."""
    from langcodes import Language

    try:
        language = Language.get(code)
        return language.to_alpha3() if language.is_valid() else None
    except (ValueError, LookupError):
        return None


@dataclass(frozen=True, slots=True)
class Page:
    """One input as it was written: markup in `html`, or else plain `text`."""

    url: str
    title: str = ""
    site: str = ""
    text: str = ""
    html: str | None = None
    aliases: tuple[str, ...] = ()
    """Other names of the page's subject, such as a wiki's redirects."""
    paginated: bool = False
    """Whether form feeds in `text` separate numbered pages."""
    scanned_pages: tuple[int, ...] = ()
    """The numbers of those that are only a picture."""
    row_id: str | None = None
    """What the row's own id column says, if it came from a table."""
    origin: str = field(default="", repr=False, compare=False)
    """Its CorpusFile's, by which `add` withdraws it."""


@dataclass(frozen=True, slots=True)
class Document:
    """A page as running text, one block a line."""

    id: str
    """Derived from the text, so that copies share it."""
    url: str
    title: str
    site: str
    text: str
    lists: tuple[tuple[str, ...], ...] = ()
    """The short items of each HTML list and table column."""
    aliases: tuple[str, ...] = ()
    page_starts: tuple[int, ...] = ()
    """Where in `text` each numbered page begins; empty when there are none."""
    row_id: str | None = None
    origin: str = field(default="", repr=False, compare=False)


@dataclass(frozen=True, slots=True)
class Reject:
    """A row of rejects.parquet."""

    source: str
    stage: str
    reason: str
    """A short fixed phrase, by which rejects are counted."""
    detail: str = ""


@dataclass(frozen=True, slots=True)
class Unread(Reject):
    """A Reject that stands for as long as the file that it came from is unchanged."""

    origin: str = ""

    @classmethod
    def of(cls, reject: Reject, origin: str) -> "Unread":
        return cls(reject.source, reject.stage, reject.reason, reject.detail, origin)
