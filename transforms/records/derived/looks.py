"""What values look like. The encoder reads a few values of each slot, and that stands for all of them."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence

from transforms.records.attributes import Pool, ValueCandidate
from transforms.records.classes import RecordClass
from transforms.records.derived.clues import FieldClue, total
from transforms.records.derived.fields import Field
from transforms.records.derived.labels import label_before
from transforms.records.derived.meaning import ramp
from transforms.records.view import NOWHERE

_VALUES_OF_SLOT = 4
_MOST_SLOTS = 150
# Looks alone never make a value sure.
_SUREST = 6.2
_DOUBTS = dict.fromkeys(
    (
        FieldClue.LIKE_RIVAL,
        FieldClue.RIVAL_LABEL,
        FieldClue.IS_LABEL,
        FieldClue.FRAME,
        FieldClue.ONE_OF_MANY,
        FieldClue.SITE_WIDE,
        FieldClue.FIGURES,
    ),
    0.5,
) | dict.fromkeys((FieldClue.CONTROL, FieldClue.IS_SUBJECT, FieldClue.OTHER_TYPE, FieldClue.NO_FIGURES), 1.0)


def weigh_looks(pages: Sequence[Mapping[Field, Pool]], record_class: RecordClass) -> None:
    """`pages` has the pools of the attributes that derived evidence looks for on each."""
    for field in dict.fromkeys(field for pools in pages for field in pools if field.goes_by_looks):
        _read_slots(field, [pools[field] for pools in pages if field in pools], record_class)
    for pools in pages:
        _mark_rivals(pools)
        for field, pool in pools.items():
            for candidates, is_one_record in _by_record(pool, record_class) if field.goes_by_looks else ():
                if is_one_record and candidates:
                    _favour_the_likest(candidates, pool)


def _read_slots(field: Field, pools: Sequence[Pool], record_class: RecordClass) -> None:
    """Candidates with the same place, label and clues fill one slot."""
    assert field.meaning
    slots: dict[Hashable, list[ValueCandidate]] = defaultdict(list)
    for pool in pools:
        for candidates, is_one_record in _by_record(pool, record_class):
            seen, lists = Counter[Hashable](), dict[Hashable, Hashable]()
            for c in sorted(candidates, key=lambda c: c.start):
                key: Hashable = (
                    _place(c, pool),
                    *map(c.clues.get, (FieldClue.LABEL_MEANING, FieldClue.KEY_MEANING)),
                )
                key = lists.setdefault(c.series, key) if field.many and c.series else key
                seen[key] += is_one_record and not field.many
                slots[key, seen[key]].append(c)
    ranked = sorted(slots.values(), key=lambda slot: -sum(max(total(c.clues), 0) + 1 for c in slot))
    chosen = [slot for slot in ranked if max(total(c.clues) for c in slot) > -2.6][:_MOST_SLOTS]
    samples = [list(dict.fromkeys(c.text for c in slot))[:_VALUES_OF_SLOT] for slot in chosen]
    field.meaning.vectors(text for sample in samples for text in sample)
    for slot, sample in zip(chosen, samples, strict=True):
        name, kind, control = field.looks(field.meaning.vectors(sample))
        for candidate in slot:
            candidate.clues |= {
                FieldClue.LIKE_NAME: name,
                FieldClue.LIKE_KIND: kind,
                FieldClue.LIKE_CONTROL: control,
            }


def _place(candidate: ValueCandidate, pool: Pool) -> Hashable:
    if candidate.start == NOWHERE:
        return None
    view, element = pool.view, candidate.element
    labelled = label_before(view, candidate.start)
    label = candidate.label or (labelled and labelled.label)
    return view.layout.paths[element], view.layout.style(element), label


def _by_record(pool: Pool, record_class: RecordClass) -> Iterator[tuple[list[ValueCandidate], bool]]:
    """In groups, each with whether it is known to be of one record."""
    *cards, rest = pool.view.by_card(record_class.name, pool.candidates)
    yield from ((card, True) for card in cards)
    yield rest, not record_class.has_many(pool.view)


def _mark_rivals(pools: Mapping[Field, Pool]) -> None:
    """One text is seldom the value of two attributes."""
    claims: dict[int, list[tuple[float, ValueCandidate]]] = defaultdict(list)
    for field, pool in pools.items():
        for c in pool.candidates if not field.subject and field.spec.type != "passage" else ():
            if c.start != NOWHERE:
                claims[c.end].append((total(c.clues), c))
    for rivals in claims.values():
        best, winner = max(rivals, key=lambda claim: claim[0])
        for own, c in rivals if best > 3 else ():
            if c.attribute is not winner.attribute and FieldClue.LIKE_NAME in c.clues and not _is_named(c):
                c.clues[FieldClue.LIKE_RIVAL] = ramp(best - own, 0, 1.5)


def _is_named(candidate: ValueCandidate) -> bool:
    return any(candidate.clues.get(clue, 0) > 0.4 for clue in (FieldClue.LABEL_WORDS, FieldClue.HINT_WORDS))


def _likeness(candidate: ValueCandidate) -> float:
    clues = candidate.clues
    looks = max(clues.get(FieldClue.LIKE_NAME, 0), 0.8 * clues.get(FieldClue.LIKE_KIND, 0))
    doubt = sum(clues.get(clue, 0) * weight for clue, weight in _DOUBTS.items())
    return looks + 0.5 * clues.get(FieldClue.LABEL_MEANING, 0) - doubt


def _are_listed(one: ValueCandidate, other: ValueCandidate, pool: Pool) -> bool:
    """Whether they are items of one list. Mere lines of one element may be anything."""
    if one.series or other.series:
        return one.series == other.series
    return one.element != other.element and _place(one, pool) == _place(other, pool)


def _favour_the_likest(candidates: Sequence[ValueCandidate], pool: Pool) -> None:
    if any(total(c.clues) > _SUREST for c in candidates):
        return
    best = max(candidates, key=_likeness)
    many = pool.attribute.most > 1
    winners = [
        c for c in candidates if c.value.key == best.value.key or (many and _are_listed(c, best, pool))
    ]
    second = max((_likeness(c) for c in set(candidates).difference(winners)), default=0)
    lead = ramp(_likeness(best), 0.25, 0.6) * ramp(_likeness(best) - second, -0.15, 0.15)
    for c in winners:
        c.clues[FieldClue.MOST_LIKE] = round(
            min(lead, ramp(_SUREST - total(c.clues), 0, FieldClue.MOST_LIKE.adds)), 2
        )
