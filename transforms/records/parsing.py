"""From scored candidates to the records of a page (the paper's section 3.4)."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from schemas.records import Share
from transforms.records.attributes import Pool, ValueCandidate
from transforms.records.classes import Members, RecordClass, Surroundings
from transforms.records.instances import Grader, Instance, InstanceSearch, member_score
from transforms.records.lattice import Background, Node, best_path
from transforms.records.probability import log_probability, logit
from transforms.records.rivals import prefer_visible, weigh_rivals
from transforms.records.scoring import Scorer
from transforms.records.teaching import TAUGHT
from transforms.records.view import NOWHERE, PageView

# Equation 4 is indifferent to how values are grouped. These break ties: for one record rather than its
# two halves, and for the record that lies in the smaller element.
_RECORD_COST = 0.02
_SPREAD_COST = 0.002
_HOPELESS = logit(0.001)
_VALUES_TRIED = 200
_CARD_LEVELS = 8

ClassFormatting = Callable[[Members, Surroundings], Share | None]


@dataclass
class Parse:
    records: list[Instance] = field(default_factory=list)
    alone: list[ValueCandidate] = field(default_factory=list)
    considered: list[Instance] = field(default_factory=list)

    def taken(self) -> list[ValueCandidate]:
        return [*(member for record in self.records for member in record.members), *self.alone]


def likely_candidates(
    view: PageView, candidates: Iterable[ValueCandidate]
) -> tuple[list[ValueCandidate], Background]:
    """The best path through the lattice of attribute candidates alone."""
    printed = [c for c in candidates if c.start != NOWHERE and c.log_odds > _HOPELESS]
    background = Background(view.page.tokens, ((c.start, c.end, c.log_odds) for c in printed))
    nodes = (Node(c.start, c.end, log_probability(c.log_odds), c) for c in printed if c.log_odds > -3)
    return [node.content for node in best_path(nodes, background)], background


def parse_page(
    view: PageView,
    classes: Sequence[RecordClass],
    pools: Mapping[str, Pool],
    scorers: Mapping[str, Scorer],
    formatting: Mapping[str, ClassFormatting],
) -> Parse:
    _weigh_rivals(view, classes, pools)
    by_class = {
        record_class: [
            c for attribute in record_class.attributes.values() for c in pools[attribute.label].candidates
        ]
        for record_class in classes
    }
    many = [record_class for record_class in classes if record_class.has_many(view)]
    in_cards = {}
    for each in many:
        *in_cards[each], by_class[each] = view.by_card(each.name, by_class[each])
    likely, background = likely_candidates(view, (c for each in many for c in by_class[each]))
    around, parse = Surroundings(view, likely), Parse()
    graders = {
        each: Grader(each, scorers.get(each.name, each.written), around, formatting.get(each.name))
        for each in classes
    }
    nodes: list[Node[Instance | ValueCandidate]] = []
    for record_class in many:
        printed = [candidate for candidate in by_class[record_class] if candidate.start != NOWHERE]
        for instance in InstanceSearch(graders[record_class], printed, likely, background).instances():
            members = instance.members
            container = around.container(members)
            spread = math.log(view.page.lasts[container] - view.page.firsts[container])
            score = len(members) * instance.log_score - _RECORD_COST - _SPREAD_COST * spread
            score -= _RECORD_COST * 2 * _is_two_records(members, around)
            nodes.append(Node(members[0].start, members[-1].end, score, instance))
            parse.considered.append(instance)
        for c in printed:
            if c.log_odds > -1:
                score = log_probability(c.log_odds) + c.attribute.log_alone
                # Sure values would otherwise stand alone to save a record's cost.
                nodes.append(Node(c.start, c.end, score - _RECORD_COST, c))
    for node in best_path(nodes, background):
        if isinstance(node.content, Instance):
            parse.records.append(node.content)
        else:
            parse.alone.append(node.content)
    for record_class in classes:
        if record_class in many:
            for candidates in in_cards[record_class]:
                _add_only_record(parse, graders[record_class], candidates)
            _add_addresses(parse, graders[record_class], by_class[record_class])
            _add_stated(parse, graders[record_class], by_class[record_class])
        else:
            _add_only_record(parse, graders[record_class], by_class[record_class])
    return parse


def _weigh_rivals(view: PageView, classes: Sequence[RecordClass], pools: Mapping[str, Pool]) -> None:
    for record_class in classes:
        in_list = record_class.has_many(view)
        least = 0.0 if in_list else logit(record_class.spec.min_probability)
        for pool in (pools[attribute.label] for attribute in record_class.attributes.values()):
            prefer_visible(pool, least, in_list=in_list)
            if pool.attribute.is_derived and not (in_list or pool.has_sure_proposal):
                weigh_rivals(pool, least)


def _is_two_records(members: Sequence[ValueCandidate], around: Surroundings) -> bool:
    """Whether it repeats itself, or two values of one attribute each have another's in their own element."""
    attributes = {member.attribute for member in members}
    if len(attributes) in (1, len(members)):
        return False
    steps = [(a.attribute, b.attribute) for a, b in pairwise(members) if a.attribute is not b.attribute]
    if len(set(steps)) < len(steps):
        return True
    page, earlier = around.view.page, dict[object, ValueCandidate]()
    for member in members:
        if (first := earlier.setdefault(member.attribute, member)).value.key != member.value.key:
            for other in attributes - {member.attribute}:
                one, two = (around.nearest_with(other.label, each.element) for each in (first, member))
                if page.lasts[one] <= page.firsts[two]:
                    return True
    return False


def _in_order(members: Iterable[ValueCandidate]) -> tuple[ValueCandidate, ...]:
    return tuple(sorted(members, key=lambda member: member.start))


def _collide(one: ValueCandidate, other: ValueCandidate) -> bool:
    """Whether they overlap. A value may lie within one of another attribute, as a price does in a heading."""
    if one.end <= other.start or other.end <= one.start:
        return False
    # Labelled pages may show that one text holds two attributes.
    if one.attribute is not other.attribute and all(c.slot and c.slot.name == TAUGHT for c in (one, other)):
        return False
    is_nested = (one.start - other.start) * (one.end - other.end) <= 0
    return (
        one.attribute is other.attribute or not is_nested or (one.start, one.end) == (other.start, other.end)
    )


def _fill(
    grader: Grader, members: Sequence[ValueCandidate], ranked: Iterable[ValueCandidate]
) -> list[ValueCandidate]:
    """Add each candidate, best first, that the constraints leave room for."""
    members, record_class = list(members), grader.record_class
    for candidate in ranked:
        same = [member for member in members if member.attribute is candidate.attribute]
        if len(same) >= candidate.attribute.most or candidate.attribute.refers_to(candidate, same):
            continue
        if any(_collide(member, candidate) for member in members):
            continue
        group = _in_order([*members, candidate])
        if all(check.outcome(group, grader.around) != 0 for check in record_class.required if check.is_final):
            members.append(candidate)
    return members


def _record(grader: Grader, members: Sequence[ValueCandidate]) -> Instance | None:
    group, record_class = _in_order(members), grader.record_class
    if not group or record_class.lacks(group):
        return None
    if any(check.outcome(group, grader.around) == 0 for check in record_class.required):
        return None
    return Grader(record_class, grader.scorer, grader.around).grade(
        group, sum(map(member_score, group)), group
    )


def _add_only_record(parse: Parse, grader: Grader, candidates: Sequence[ValueCandidate]) -> None:
    """A page or a card has one record, so each attribute takes its best value, however far off."""
    least = logit(grader.record_class.spec.min_probability)
    ranked = sorted(
        (c for c in candidates if c.log_odds >= least),
        key=lambda c: (not c.attribute.evidence, -c.log_odds, c.start, -c.end),
    )
    attributes = grader.record_class.attributes.values()
    best: dict[tuple[str, str], ValueCandidate] = {}
    for candidate in ranked:
        key = (candidate.attribute.name, candidate.value.key)
        # A mention that is printed has offsets, so it stands for one in markup unless it is much less likely.
        if key not in best or (best[key].start == NOWHERE != candidate.start and candidate.log_odds > 0):
            best[key] = candidate
    members = _fill(
        grader, [], list(best.values())[: _VALUES_TRIED + sum(a.most for a in attributes if a.most > 1)]
    )
    if record := _record(grader, members):
        parse.records.append(record)
        parse.considered.append(record)
    else:
        parse.alone += (member for member in members if member.log_odds + member.attribute.log_alone > 0)


def _add_addresses(parse: Parse, grader: Grader, candidates: Sequence[ValueCandidate]) -> None:
    """A link or a picture goes to the record in whose element it lies: the widest that holds no other."""
    page, record_class = grader.around.view.page, grader.record_class
    addresses = [c for c in candidates if c.start == NOWHERE != c.element and c.log_odds > 0]
    if not addresses:
        return
    # With its link, a value that stood alone is a record.
    lone = [c for c in parse.alone if c.attribute in record_class.attributes.values()]
    own = [record for record in parse.records if record.record_class is record_class]
    groups = [*(record.members for record in own), *((candidate,) for candidate in lone)]
    holders: dict[int, list[int]] = defaultdict(list)
    for number, members in enumerate(groups):
        for element in page.ancestors(grader.around.container(members), _CARD_LEVELS):
            holders[element].append(number)
    given: dict[int, list[ValueCandidate]] = defaultdict(list)
    for c in sorted(addresses, key=lambda c: (-c.log_odds, c.element)):
        around = next((holders[e] for e in page.ancestors(c.element, _CARD_LEVELS) if e in holders), [])
        if len(around) == 1:
            given[around[0]].append(c)
        elif len(record_class.attributes) == 1:
            parse.alone.append(c)
    for number, offered in given.items():
        members = _in_order(_fill(grader, groups[number], offered[:_VALUES_TRIED]))
        if number < len(own):
            parse.records[parse.records.index(own[number])] = replace(own[number], members=members)
        elif len(members) > 1 and (record := _record(grader, members)):
            parse.alone.remove(groups[number][0])
            parse.records.append(record)


def _add_stated(parse: Parse, grader: Grader, candidates: Sequence[ValueCandidate]) -> None:
    """Values that only markup gives complete the record that their item is about, or make a new one."""
    items: dict[int, list[ValueCandidate]] = defaultdict(list)
    for candidate in sorted((c for c in candidates if c.start == NOWHERE), key=lambda c: -c.log_odds):
        if candidate.log_odds > 0 and candidate.element == NOWHERE:
            items[candidate.item].append(candidate)

    def key(candidate: ValueCandidate) -> tuple[str, str]:
        return candidate.attribute.label, candidate.value.key

    stated = Counter(value for item in items.values() for value in set(map(key, item)))
    owners = {key(member): at for at, record in enumerate(parse.records) for member in record.members}
    taken = set(map(key, parse.taken()))
    for item in items.values():
        item = item[:_VALUES_TRIED]
        own = [value for value in map(key, item) if stated[value] == 1 and value in owners]
        if own:
            record = parse.records[owners[own[0]]]
            members = _in_order(_fill(grader, record.members, item))
            parse.records[owners[own[0]]] = Instance(
                record.record_class, members, record.log_score, record.outcomes, record.formatting
            )
        elif not taken.issuperset(map(key, item)):
            filled = _fill(grader, [], item)
            if new := _record(grader, filled):
                parse.records.append(new)
            else:
                parse.alone += (
                    c for c in filled if key(c) not in taken and c.log_odds + c.attribute.log_alone > 0
                )
            taken.update(map(key, filled))
