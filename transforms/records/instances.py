"""Instance candidates, built bottom up from attribute candidates (the paper's section 3.2)."""

import heapq
import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from schemas.ontology import MAX_MEMBERS
from schemas.records import Share
from transforms.records.attributes import CompiledAttribute, ValueCandidate
from transforms.records.classes import Members, RecordClass, Surroundings
from transforms.records.lattice import Background
from transforms.records.probability import Outcome, log_probability, logit, prospector
from transforms.records.scoring import Scorer

LEAST_MEMBER_PROBABILITY = 0.1
_GROUPS_PER_SEED = 24
_GROUPS_PER_VALUE = 3
# A record may carry one member that is this unlikely.
_DOUBTFUL = logit(0.35)
_OUTCLASSED_BY = 2.5
_NEARER_BY = 1.0
_SURE_GAIN = 2.0
_NEIGHBOURS = 8
_NEIGHBOURS_SEEN = 60
_STEPS_PER_GROUP = 10


@dataclass(frozen=True, slots=True, eq=False)
class Instance:
    record_class: RecordClass
    members: tuple[ValueCandidate, ...]
    """With the references: further mentions of a value, which cardinality does not count."""
    log_score: float
    outcomes: tuple[Outcome, ...] = ()
    formatting: Share | None = None


@dataclass(frozen=True)
class Grader:
    """Equations 4 to 6 for one class on one page."""

    record_class: RecordClass
    scorer: Scorer
    around: Surroundings
    formatting: Callable[[Members, Surroundings], Share | None] | None = None

    def grade(self, members: tuple[ValueCandidate, ...], log_sum: float, values: Members) -> Instance:
        """`log_sum` is the numerator of equation 4, and `values` are the members that are no references."""
        log_score = log_sum / len(members)
        outcomes = tuple([check.outcome(values, self.around) for check in self.record_class.evidence])
        induced = self.formatting(values, self.around) if self.formatting else None
        if outcomes or induced:
            class_odds = self.scorer.log_odds(outcomes) + (induced.log_odds if induced else 0)
            combined = log_probability(prospector(log_score, class_odds))
            matched = any(outcomes) or (induced is not None and induced.log_odds > 0)
            log_score = combined if matched else min(combined, log_score)
        return Instance(self.record_class, members, log_score, outcomes, induced)


def member_score(candidate: ValueCandidate) -> float:
    return log_probability(candidate.log_odds) + candidate.attribute.log_engaged


class InstanceSearch:
    """Grows groups rightward from each candidate, best first, so that each group is met once."""

    def __init__(
        self,
        grader: Grader,
        candidates: Sequence[ValueCandidate],
        likely: Sequence[ValueCandidate],
        background: Background,
    ) -> None:
        """`likely` are the candidates, of any class, on the best path through the attribute lattice."""
        self._grader, self._class, self._background = grader, grader.record_class, background
        least = logit(LEAST_MEMBER_PROBABILITY)
        self._candidates = sorted(
            (c for c in candidates if c.log_odds >= least), key=lambda c: (c.start, c.end)
        )
        self._likely = likely
        room = sum(attribute.most for attribute in self._class.attributes.values())
        self._groups_per_seed = min(_GROUPS_PER_VALUE * room, _GROUPS_PER_SEED)
        self._likely_starts, self._likely_ends = [c.start for c in likely], [c.end for c in likely]
        self._candidates = [c for c in self._candidates if not self._is_outclassed(c, likely)]
        self._starts = [candidate.start for candidate in self._candidates]
        # Each with its term in eq. 4, and what it gains over the background.
        self._scored = [
            (c, own := member_score(c), min(own - background.score(c.start, c.end), _SURE_GAIN))
            for c in self._candidates
        ]
        self._neighbours: dict[int, list[tuple[ValueCandidate, float, float, int]]] = {}
        self._lasting = [
            n
            for n, piece in enumerate(self._class.spec.evidence)
            if piece.closest and (piece.recall or 0) > 0.9
        ]
        self._early = [check for check in self._class.required if check.is_final]
        self._late = [check for check in self._class.required if not check.is_final]

    def instances(self) -> Iterator[Instance]:
        """The valid ones. When the budget runs out, those that were found by then."""
        budget = self._grader.around.view.budgets.search
        for seed in self._candidates:
            if budget.left < 0:
                return
            yield from self._grow(seed)

    def _is_outclassed(self, candidate: ValueCandidate, likely: Sequence[ValueCandidate]) -> bool:
        """Equation 6 can make up for any weak member, even one that would swallow a sure value."""
        first, last = (
            bisect_right(self._likely_ends, candidate.start),
            bisect_left(self._likely_starts, candidate.end),
        )
        return any(other.log_odds > candidate.log_odds + _OUTCLASSED_BY for other in likely[first:last])

    def _grow(self, seed: ValueCandidate) -> Iterator[Instance]:
        around, max_skips = self._grader.around, self._class.spec.max_skips
        start: tuple[ValueCandidate, ...] = (seed,)
        # The loss against the background, a tie-breaker, members, those that are no references, eq. 4, skips.
        working = [(0.0, 0, start, start, member_score(seed), 0)]
        pushed = 0
        for _ in range(self._groups_per_seed):
            if not working or around.view.budgets.search.left < 0:
                return
            loss, _, members, values, log_sum, skips = heapq.heappop(working)
            around.view.budgets.search.spend(_STEPS_PER_GROUP + len(self._class.evidence))
            if self._early and any(check.outcome(members, around) == 0 for check in self._early):
                continue
            if self._is_whole(values):
                yield (instance := self._grader.grade(members, log_sum, values))
                # It reaches into another record's element, and further values cannot mend that.
                if any(instance.outcomes[number] == 0 for number in self._lasting):
                    continue
            if len(members) == MAX_MEMBERS:
                continue
            has_doubtful = min([member.log_odds for member in members]) < _DOUBTFUL
            by_attribute: dict[CompiledAttribute, list[ValueCandidate]] = {}
            for value in values:
                by_attribute.setdefault(value.attribute, []).append(value)
            for neighbour, score, gain, skipped in self._after(members[-1].end):
                if skips + skipped > max_skips or (has_doubtful and neighbour.log_odds < _DOUBTFUL):
                    continue
                attribute = neighbour.attribute
                same = by_attribute.get(attribute, ())
                if same and attribute.refers_to(neighbour, same):
                    extended = values
                elif len(same) < attribute.most:
                    extended = (*values, neighbour)
                else:
                    continue
                pushed += 1
                entry = (
                    loss - gain,
                    pushed,
                    (*members, neighbour),
                    extended,
                    log_sum + score,
                    skips + skipped,
                )
                heapq.heappush(working, entry)

    def _is_whole(self, values: Members) -> bool:
        record_class = self._class
        # A lone optional value is no record: it stands alone, or not at all.
        if len(values) == 1 and not record_class.needed and len(record_class.attributes) > 1:
            return False
        if record_class.lacks(values):
            return False
        return all(check.outcome(values, self._grader.around) != 0 for check in self._late)

    def _after(self, end: int) -> list[tuple[ValueCandidate, float, float, int]]:
        """What may follow a member: each with its term in eq. 4, its gain, and the likely values it skips."""
        if end not in self._neighbours:
            spec, found = self._class.spec, []
            first, passed = bisect_left(self._starts, end), bisect_left(self._likely_starts, end)
            for candidate, own, gain in self._scored[first : first + _NEIGHBOURS_SEEN]:
                skipped = max(bisect_right(self._likely_ends, candidate.start) - passed, 0)
                if candidate.start - end > spec.max_gap or skipped > spec.max_skips:
                    break
                # The nearer value would make a better record.
                if skipped and any(
                    c.attribute is candidate.attribute and c.log_odds > candidate.log_odds + _NEARER_BY
                    for c in self._likely[passed : passed + skipped]
                ):
                    continue
                skip_penalty = self._background.score(end, candidate.start)
                # Sure values would otherwise be taken in any order, and the nearest should be tried first.
                priority = gain - 2.0 * skipped - math.log1p(candidate.start - end) / 100
                found.append((candidate, own + skip_penalty, priority, skipped))
            self._neighbours[end] = heapq.nlargest(_NEIGHBOURS, found, key=lambda neighbour: neighbour[2])
        return self._neighbours[end]
