"""Finding labelled values on their pages. Labels give spellings, and seldom places."""

import html
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from schemas.identity import content_id
from schemas.labels import LabelledRecord
from schemas.ontology import MAX_VALUE_TOKENS
from transforms.records.attributes import Pool, ValueCandidate
from transforms.records.extractor import PageReading
from transforms.records.page import SPACE, TAG, Span, TokenPage, tokenize
from transforms.records.tags import BEGIN, INSIDE, OUTSIDE
from transforms.records.values import squeezed
from transforms.records.view import NOWHERE

_NUMERIC = ("price", "number", "quantity")


@dataclass(frozen=True, slots=True)
class Labels:
    """One page's records, and the offsets of their values where those are known."""

    url: str
    records: Sequence[LabelledRecord]
    spans: Sequence[tuple[str, int, int]] = ()
    wrong: Sequence[LabelledRecord] = field(default=(), repr=False)
    """Values that a person rejected."""
    is_whole: bool = field(default=True, repr=False)
    """Whether what is not labelled is known to be wrong."""


def digest_of_labels(labels: Mapping[str, Labels]) -> str:
    """Models store it, so what only a review gives counts only where it is given."""
    reviewed = (page for page in labels.values() if page.wrong or not page.is_whole)
    return content_id(repr(labels), *(repr((page.url, page.wrong, page.is_whole)) for page in reviewed))


@dataclass
class Alignment:
    page: TokenPage
    spans: dict[Span, str] = field(default_factory=dict)
    """Each labelled span with its attribute's label. They do not overlap."""
    records: dict[tuple[str, str], set[int]] = field(default_factory=lambda: defaultdict(set))
    """By label and value, the numbers of the records that have it."""
    mentions: dict[str, dict[Span, str]] = field(default_factory=dict)
    """By label, every place of each value, though another attribute's value overlap it."""
    wrong: dict[str, dict[Span, str]] = field(default_factory=dict)
    is_whole: bool = True
    found: int = 0
    missing: int = 0
    _cores: set[tuple[Span, str]] = field(default_factory=set)

    def is_right(self, candidate: ValueCandidate) -> bool:
        label = candidate.attribute.label
        if candidate.start == NOWHERE or not self.page.printed(candidate.start, candidate.end):
            return (label, candidate.value.key) in self.records
        return (_core(self.page, candidate.start, candidate.end), label) in self._cores

    def undecided(self, label: str, *, many: bool) -> Callable[[Span], bool]:
        """Tells the spans of which the labels say nothing. A page's one value rules out all others."""
        is_settled = self.is_whole or (not many and bool(self.mentions.get(label)))
        return lambda span: not is_settled and span not in self.wrong.get(label, ())

    def are_one_record(self, members: Sequence[ValueCandidate]) -> bool:
        return bool(
            set.intersection(*(self.records.get((m.attribute.label, m.value.key), set()) for m in members))
        )

    def tags(self, wanted: set[str]) -> list[str]:
        tags = [OUTSIDE] * len(self.page.tokens)
        for (start, end), label in self.spans.items():
            if label in wanted:
                tags[start:end] = [BEGIN + label] + [INSIDE + label] * (end - start - 1)
        return tags


def align(reading: PageReading, labels: Labels) -> Alignment:
    """Every mention of a labelled value counts as one. The pools must have been scored."""
    page, result = reading.view.page, Alignment(reading.view.page, is_whole=labels.is_whole)
    index = _Spellings(page)
    claims: dict[tuple[Span, str], None] = {}
    for label, pool in reading.pools.items():
        name = pool.attribute.name
        given = [span for each, *offsets in labels.spans if each == name and (span := page.span_at(*offsets))]
        by_value: dict[str, list[Span]] = defaultdict(list)
        for candidate in pool.candidates:
            by_value[candidate.value.key].append((candidate.start, candidate.end))
        for number, record in enumerate(labels.records):
            spellings = [html.unescape(spelling) for spelling in record.get(name, ())]
            if pool.attribute.most > 1:  # As export writes several in a cell.
                spellings = [each for spelling in spellings for each in spelling.split(" | ")]
            keys = [value.key for text in spellings if (value := pool.attribute.reader.read(text, page))]
            for key in keys:
                result.records[label, key].add(number)
            if spellings:
                spans = given or _mentions(pool, spellings, [s for key in keys for s in by_value[key]], index)
                claims |= {(span, label): None for span in spans if span[0] != NOWHERE}
                places = {_whole_text(page, *span): str(number) for span in spans if span[0] != NOWHERE}
                result.mentions.setdefault(label, {}).update(places)
                result.found += bool(spans)
                result.missing += not spans
        rejected = [text for record in labels.wrong for text in record.get(name, ())]
        result.wrong[label] = {
            _whole_text(page, *span): text for text in rejected for span in index.find(text)
        }
    _settle(result, list(claims), reading.pools)
    return result


def _whole_text(page: TokenPage, start: int, end: int) -> Span:
    """With the marks that end its element, such as an ellipsis, and without a colon before it."""
    stop = end
    while not page.gaps[stop] & (TAG | SPACE) and not page.tokens[stop][0].isalnum():
        stop += 1
    first, last = page.trim(start, stop if page.gaps[stop] & TAG and page.gaps[start] & TAG else end)
    return (first, last) if first < last else (start, end)


def _mentions(pool: Pool, spellings: Sequence[str], equal: list[Span], index: "_Spellings") -> list[Span]:
    if equal and pool.attribute.spec.type in _NUMERIC:
        return equal
    return [span for spelling in spellings for span in index.find(spelling)] or equal


def _settle(result: Alignment, claims: list[tuple[Span, str]], pools: Mapping[str, Pool]) -> None:
    """Of overlapping claims the longest wins, and then the one that the ontology finds most likely."""
    page = result.page
    odds = {
        (_core(page, c.start, c.end), label): c.log_odds
        for label, pool in pools.items()
        for c in sorted(pool.candidates, key=lambda c: c.log_odds)
    }
    cores = {claim: (_core(page, *claim[0]), claim[1]) for claim in claims}
    claims.sort(key=lambda claim: (cores[claim][0][0] - cores[claim][0][1], -odds.get(cores[claim], -99)))
    used: set[int] = set()
    for span, label in claims:
        if used.isdisjoint(range(*span)):
            used.update(range(*span))
            result.spans[span] = label
            result._cores.add(cores[span, label])


def _core(page: TokenPage, start: int, end: int) -> Span:
    """Without punctuation at its edges, on which labels seldom agree."""
    while start < end - 1 and not page.tokens[start][0].isalnum():
        start += 1
    while start < end - 1 and not page.tokens[end - 1][0].isalnum():
        end -= 1
    return start, end


class _Spellings:
    """Finds a text on a page whatever its spaces and punctuation, and in another case if need be."""

    def __init__(self, page: TokenPage) -> None:
        self._page = page
        self._keys = [squeezed(f"x {token}")[1:] if token[0].isalnum() else "" for token in page.tokens]
        self._positions: dict[str, list[int]] = defaultdict(list)
        for position, key in enumerate(self._keys):
            self._positions[key].append(position)

    def find(self, spelling: str) -> list[Span]:
        tokens = tokenize(spelling)
        words = [token for token in tokens if token[0].isalnum()]
        if not words:
            return []
        spans = list(self._spans("".join(squeezed(f"x {word}")[1:] for word in words)))
        page, letters = self._page, "".join(words)
        same_case = [
            s for s in spans if "".join(t for t in page.tokens[s[0] : s[1]] if t[0].isalnum()) == letters
        ]
        # "OR" is not "or", but a long value is the same in any case.
        spans = same_case if same_case and len(letters) < 8 else spans
        opens, closes = tokens[0] != words[0], tokens[-1] != words[-1]
        return [
            (
                start - (opens and start > 0 and page.tokens[start - 1] == tokens[0]),
                end + (closes and page.tokens[end : end + 1] == tokens[-1:]),
            )
            for start, end in spans
        ]

    def _spans(self, key: str) -> Iterator[Span]:
        for size in range(1, min(len(key), MAX_VALUE_TOKENS) + 1):
            for start in self._positions.get(key[:size], ()):
                at, end = size, start + 1
                stop = min(start + MAX_VALUE_TOKENS, len(self._keys))
                while at < len(key) and end < stop and key.startswith(self._keys[end], at):
                    at, end = at + len(self._keys[end]), end + 1
                if at == len(key):
                    yield start, end
