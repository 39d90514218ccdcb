"""Formatting patterns, induced from a first parse of a page or a site (the paper's section 3.3)."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

from schemas.records import Share
from transforms.records.attributes import Pool, ValueCandidate
from transforms.records.classes import Members, RecordClass, Surroundings
from transforms.records.instances import Instance
from transforms.records.page import LINE, TAG, Span
from transforms.records.parsing import ClassFormatting
from transforms.records.probability import Weight, weigh
from transforms.records.view import NOWHERE, PageView

MIN_OCCURRENCES = 2
MIN_PRECISION = 0.33
MIN_RECALL = 0.5
DISCOUNT = 0.75
"""Scales both estimates, since they rest on a parse and not on labels."""

_LEVELS = 4


def signatures(view: PageView, start: int, end: int, element: int) -> list[Hashable]:
    """How a span is formatted, from coarse to fine: tags, classes, then order among siblings."""
    page, layout = view.page, view.layout

    def side(gap: int, token: int) -> Hashable:
        if gap & TAG:
            return gap & LINE
        return "word" if page.tokens[token].isalnum() else page.tokens[token]

    left, right = side(page.gaps[start], start - 1), side(page.gaps[end], end)
    chain = list(page.ancestors(element, _LEVELS))
    found: list[Hashable] = [(layout.paths[element], left, right)]
    found.append((found[-1], *map(layout.style, chain[:3])))
    found.append((found[-1], page.lines[start] - page.lines[page.firsts[element]]))
    for ancestor in chain:
        found.append((found[-1], layout.ordinals[ancestor]))
    return found


@dataclass
class SignatureCounts:
    """For one attribute: how often each signature was taken, and how often it occurs."""

    taken: Counter[Hashable]
    occurring: Counter[Hashable]
    values: int

    def add(self, other: "SignatureCounts") -> None:
        self.taken.update(other.taken)
        self.occurring.update(other.occurring)
        self.values += other.values

    def patterns(self, name: str, prior: float) -> dict[Hashable, Weight]:
        """The signature that best tells values from other text, if any is good enough."""
        found = []
        for signature, taken in self.taken.items():
            precision, recall = taken / max(self.occurring[signature], taken), taken / self.values
            if taken >= MIN_OCCURRENCES and precision >= MIN_PRECISION and recall >= MIN_RECALL:
                found.append((2 * precision * recall / (precision + recall), signature, precision, recall))
        if not found:
            return {}
        _, signature, precision, recall = max(found, key=lambda pattern: pattern[0])
        if DISCOUNT * precision <= prior:
            return {}
        return {signature: weigh(name, prior, DISCOUNT * precision, DISCOUNT * recall)}


class Slots:
    """The spans of one page that could be values of one attribute, by how they are formatted."""

    def __init__(self, pool: Pool, taken: Sequence[ValueCandidate], paths: set[int]) -> None:
        """Only elements at `paths` are looked at."""
        self.pool = pool
        view, longest = pool.view, pool.attribute.spec.max_tokens
        page_paths = view.layout.paths
        spans = {(c.start, c.end): c.element for c in pool.candidates if c.start != NOWHERE}
        spans = {span: element for span, element in spans.items() if page_paths[element] in paths}
        blocks = view.once("blocks", lambda: _blocks_by_path(view))
        spans |= {
            span: e for path in paths for span, e in blocks.get(path, ()) if span[1] - span[0] <= longest
        }
        self._spans: dict[Hashable, list[Span]] = defaultdict(list)
        described = {span: signatures(view, *span, element) for span, element in sorted(spans.items())}
        for span, found in described.items():
            for signature in found:
                self._spans[signature].append(span)
        occurring = Counter({signature: _disjoint(found) for signature, found in self._spans.items()})
        counts = Counter(signature for c in taken for signature in described[c.start, c.end])
        self.signature_counts = SignatureCounts(counts, occurring, len(taken))

    def apply(self, patterns: dict[Hashable, Weight]) -> bool:
        """Add the patterns as evidence, and their matches as candidates. False if the page has none."""
        matches = {span: weight for key, weight in patterns.items() for span in self._spans.get(key, ())}
        if not matches:
            return False
        self.pool.add(matches)
        self.pool.judge()
        worst = min(matches.values(), key=lambda weight: weight.miss)
        missed = Share(f"not {worst.name}", worst.miss)
        for candidate in self.pool.candidates:
            if candidate.start != NOWHERE:
                weight = matches.get((candidate.start, candidate.end))
                candidate.formatting = Share(weight.name, weight.match) if weight else missed
        return True


def _blocks_by_path(view: PageView) -> dict[int, list[tuple[Span, int]]]:
    blocks = defaultdict(list)
    for span in dict.fromkeys((*view.runs, *view.lines)):
        element = view.page.container(*span)
        blocks[view.layout.paths[element]].append((span, element))
    return blocks


def _disjoint(spans: Iterable[Span]) -> int:
    """Overlapping spans compete for one place, and count once."""
    count = reached = 0
    for start, end in spans:
        if start >= reached:
            count, reached = count + 1, end
    return count


def induce_attribute(pages: Sequence[tuple[Pool, Sequence[ValueCandidate]]]) -> list[bool]:
    """Takes one attribute's pool and chosen values on each page of a site. Gives which pools changed."""
    pages = [(pool, [c for c in taken if c.start != NOWHERE]) for pool, taken in pages]
    paths = {pool.view.layout.paths[c.element] for pool, taken in pages for c in taken}
    if sum(len(taken) for _, taken in pages) < MIN_OCCURRENCES:
        return [False] * len(pages)
    slots = [Slots(pool, taken, paths) for pool, taken in pages]
    site, prior = SignatureCounts(Counter(), Counter(), 0), pages[0][0].attribute.spec.prior
    for page in slots:
        site.add(page.signature_counts)
    shared = site.patterns("formatting of the site", prior)
    return [
        page.apply(page.signature_counts.patterns("formatting of the page", prior) or shared)
        for page in slots
    ]


def induce_class(
    record_class: RecordClass, records: Sequence[Instance], view: PageView
) -> ClassFormatting | None:
    """The element that holds a record and the order of its needed values, if most records agree on them."""

    def signature(members: Members, around: Surroundings) -> tuple[int, tuple[str, ...]]:
        order = dict.fromkeys(member.attribute.name for member in members if member.attribute.least)
        return view.layout.paths[around.container(members)], tuple(order)

    around = Surroundings(view, ())
    groups = [[member for member in record.members if member.start != NOWHERE] for record in records]
    counts = Counter(signature(members, around) for members in groups if len(members) > 1)
    if not counts:
        return None
    (common, count), prior = counts.most_common(1)[0], record_class.spec.prior
    precision, recall = min(count / view.layout.path_counts[common[0]], 1), count / len(groups)
    if (
        count < MIN_OCCURRENCES
        or recall < MIN_RECALL
        or precision < MIN_PRECISION
        or DISCOUNT * precision <= prior
    ):
        return None
    weight = weigh("formatting of the page", prior, DISCOUNT * precision, DISCOUNT * recall)
    match, miss = Share(weight.name, weight.match), Share(f"not {weight.name}", weight.miss)
    return lambda members, around: (
        (match if signature(members, around) == common else miss) if members[1:] else None
    )
