"""A batch's results depend on its pages alone, so `add` parses only the batches that differ."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from schemas.corpus import Page, Reject
from schemas.identity import content_id
from schemas.records import PageText, Record
from transforms.records.batches import REPEATED_URL, STAGE


@dataclass(frozen=True, slots=True)
class PageOutcome:
    url: str
    site: str
    records: int


@dataclass(frozen=True, slots=True)
class ParsedBatch:
    digest: str
    records: list[Record] = field(default_factory=list)
    documents: list[PageText] = field(default_factory=list)
    outcomes: list[PageOutcome] = field(default_factory=list)
    rejects: list[Reject] = field(default_factory=list)
    counts: list[dict[str, int]] = field(default_factory=list)

    @classmethod
    def of(cls, digest: str, rows: Iterable[Any]) -> "ParsedBatch":
        batch = cls(digest)
        for row in rows:
            batch.by_kind()[KINDS.index(type(row))].append(row)
        return batch

    def by_kind(self) -> tuple[list[Any], ...]:
        return self.records, self.documents, self.outcomes, self.rejects, self.counts


KINDS = (Record, PageText, PageOutcome, Reject, dict)


def digest_of(pages: Sequence[Page], release: str) -> str:
    return content_id(release, *(content_id(repr(page)) for page in pages))


def without_pages(rows: Iterable[Any], replaced: Container[str]) -> Iterator[ParsedBatch]:
    """Release 0.1.0 kept rows but no pages. Each page's rows stand until another page has its address."""
    by_url = defaultdict(list)
    for row in rows:
        by_url[row.url].append(row)
    for url, own in by_url.items():
        batch = ParsedBatch.of("", [Reject(url, STAGE, REPEATED_URL)] if url in replaced else own)
        alone = sum(record.standalone for record in batch.records)
        counts = {"pages": len(batch.outcomes), "records": len(batch.records) - alone}
        batch.counts.append(counts | {"standalone_values": alone})
        yield batch
