"""What values look like. The encoder reads a few values of each slot, and that stands for all of them."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence

from transforms.records.attributes import Candidate, Pool
from transforms.records.classes import RecordClass
from transforms.records.derived.clues import Clue, total
from transforms.records.derived.fields import Field
from transforms.records.derived.meaning import ramp
from transforms.records.view import NOWHERE

_VALUES_OF_SLOT = 4
_MOST_SLOTS = 150
# Looks alone never make a value sure.
_SUREST = 6.2


def weigh_looks(field: Field, pools: Sequence[Pool], record_class: RecordClass) -> None:
    """Candidates with the same place and clues fill one slot."""
    assert field.meaning
    slots: dict[Hashable, list[Candidate]] = defaultdict(list)
    rivals = []
    for pool in pools:
        layout = pool.view.layout
        for candidates, is_one_record in _by_record(pool, record_class):
            seen = Counter[Hashable]()
            for c in sorted(candidates, key=lambda c: c.start):
                place = (layout.paths[c.element], layout.style(c.element)) if c.start != NOWHERE else None
                key = (place, c.clues.get(Clue.LABEL_MEANING), c.clues.get(Clue.KEY_MEANING))
                seen[key] += is_one_record and not field.many
                slots[key, seen[key]].append(c)
            rivals += [candidates] * is_one_record
    ranked = sorted(slots.values(), key=lambda slot: -sum(max(total(c.clues), 0) + 1 for c in slot))
    chosen = [slot for slot in ranked if max(total(c.clues) for c in slot) > -2][:_MOST_SLOTS]
    samples = [list(dict.fromkeys(c.text for c in slot))[:_VALUES_OF_SLOT] for slot in chosen]
    field.meaning.vectors(text for sample in samples for text in sample)
    for slot, sample in zip(chosen, samples, strict=True):
        name, kind, control = field.looks(field.meaning.vectors(sample))
        for candidate in slot:
            candidate.clues |= {Clue.LIKE_NAME: name, Clue.LIKE_KIND: kind, Clue.LIKE_CONTROL: control}
    for candidates in rivals:
        if candidates and not any(c.clues.get(Clue.BEST_LABEL, 0) > 0.9 for c in candidates):
            _favour_the_likest(candidates)


def _by_record(pool: Pool, record_class: RecordClass) -> Iterator[tuple[list[Candidate], bool]]:
    """In groups, each with whether it is known to be of one record."""
    *cards, rest = pool.view.by_card(record_class.name, pool.candidates)
    yield from ((card, True) for card in cards)
    yield rest, not record_class.has_many(pool.view)


def _favour_the_likest(candidates: Sequence[Candidate]) -> None:
    def likeness(candidate: Candidate) -> float:
        return max(candidate.clues.get(Clue.LIKE_NAME, 0), 0.8 * candidate.clues.get(Clue.LIKE_KIND, 0))

    best = max(candidates, key=likeness)
    second = max((likeness(c) for c in candidates if c.value.key != best.value.key), default=0)
    lead = ramp(likeness(best), 0.35, 0.75) * ramp(likeness(best) - second, -0.15, 0.15)
    best.clues[Clue.MOST_LIKE] = round(
        min(lead, ramp(_SUREST - total(best.clues), 0, Clue.MOST_LIKE.adds)), 2
    )
