"""From a fact's mentions to a candidate. Repeated sentences count once, and one site only up to its cap."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import TypeVar

from schemas.facts import Evidence
from schemas.identity import hash64
from schemas.mentions import NO_RULE, Candidate, Mention

MAX_MENTIONS = 10_000
"""A fact keeps a fixed random sample of this many, so that no name can fill a worker's memory."""
MAX_ALIASES = 20

T = TypeVar("T", str, tuple[str, ...])


def distinct_mentions(mentions: Iterable[Mention]) -> list[Mention]:
    kept: dict[int, Mention] = {}
    for mention in mentions:
        key = hash64(mention.sentence, mention.rule)
        kept[key] = min(kept[key], mention, key=_precedence) if key in kept else mention
        if len(kept) > 2 * MAX_MENTIONS:
            kept = dict(sorted(kept.items())[:MAX_MENTIONS])
    return sorted((kept[key] for key in sorted(kept)[:MAX_MENTIONS]), key=_precedence)


def _precedence(mention: Mention) -> tuple[object, ...]:
    """Two statements of one sentence can give the same name, and the order of work must not choose."""
    m = mention
    clues = sorted((source, -value) for source, value in m.clues.items()) if m.clues else []
    return m.cycle, m.url, m.offset, m.rule, m.document, m.end, m.printed, m.start, clues


def to_candidate(mentions: Sequence[Mention], max_per_site: int | None = None) -> Candidate:
    documents: dict[str, set[str]] = defaultdict(set)
    for mention in mentions:
        documents[mention.rule].add(mention.document)
    sites = Counter(site or document for document, site in {(m.document, m.site) for m in mentions})
    arguments = commonest(mention.arguments for mention in mentions)[0]
    spellings = commonest(" | ".join(form) for m in mentions for form in (m.arguments, m.printed))
    # A plural is counted as it is printed. A surname is not, since it stands for other people too.
    is_plural = all(name[0].islower() for name in arguments)
    return Candidate(
        fact_id=mentions[0].fact_id,
        predicate=mentions[0].predicate,
        arguments=arguments,
        rules={rule: len(found) for rule, found in sorted(documents.items()) if rule not in NO_RULE},
        documents=sites.total(),
        support=sum(min(count, max_per_site or count) for count in sites.values()),
        printed=commonest(mention.printed for mention in mentions)[0] if is_plural else arguments,
        aliases=tuple(spelling for spelling in spellings if spelling != " | ".join(arguments))[:MAX_ALIASES],
        cycle=mentions[0].cycle,
        values=mentions[0].values,
        units=mentions[0].units,
    )


def commonest(values: Iterable[T]) -> list[T]:
    counts = Counter(values)
    return sorted(counts, key=lambda value: (-counts[value], value))


def to_evidence(mention: Mention) -> Evidence:
    m, lead = mention, mention.introduction
    start, end = m.start + len(lead), m.end + len(lead)
    return Evidence(m.fact_id, m.url, lead + m.sentence, start, end, m.rule, m.qualifier, m.page, m.row_id)
