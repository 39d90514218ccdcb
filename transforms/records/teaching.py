"""Slots as evidence: those that labelled pages showed, and those that a site's first parse agrees on."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import median

from schemas.ontology_model import SiteLesson
from schemas.records import Share
from transforms.records.attributes import Pool, ValueCandidate
from transforms.records.derived.meaning import ramp
from transforms.records.slots import Example, fill_slots, learn_slots
from transforms.records.view import NOWHERE

TAUGHT = "its slot on labelled pages"

_TEACHING_PAGES = 16
# The log odds of a value in a slot that was labelled, if nothing else speaks for it.
_LABELLED_ODDS = 4.0
_OUTSIDE_LABELLED = 7.0
_OUTSIDE_AGREED = 2.0


def apply_lesson(pool: Pool, lesson: SiteLesson) -> None:
    """What a person labelled outweighs all other evidence."""
    view = pool.view
    found = {
        c: fit for span, fit in fill_slots(view, lesson.slots).items() if (c := pool.candidate_around(span))
    }
    wrong = fill_slots(view, lesson.wrong_slots)
    pool.judge()
    pool.score(pool.scorer)
    by_value: dict[str, list[float]] = defaultdict(list)
    for candidate, fit in found.items():
        by_value[candidate.value.key].append(fit)
    fits = {key: max(each) for key, each in by_value.items()}
    # Where slots disagree, more of them win, and then the other evidence.
    odds = {c.value.key: min(c.log_odds, 5) for c in sorted(pool.candidates, key=lambda c: c.log_odds)}
    votes = {
        key: sum(fit**3 for fit in each) ** 0.5 + 0.03 * odds.get(key, 0) for key, each in by_value.items()
    }
    best = max(votes, key=lambda key: votes[key], default="")
    sureness = ramp(max(fits.values(), default=0) if pool.takes_many else fits.get(best, 0), 0.25, 0.6)
    for c in pool.candidates:
        fit = fits.get(c.value.key, 0)
        if c in found and (fit > 0.3 if pool.takes_many else c.value.key == best):
            lift = max(_LABELLED_ODDS - c.log_odds, 1.0) * ramp(fit, 0.15, 0.55) + found[c]
            c.slot = Share(TAUGHT, lift)
        elif (fit := wrong.get((c.start, c.end), 0)) > 0.5:
            c.slot = Share(
                "a slot that was wrong on labelled pages", -max(c.log_odds + 3, 0) * ramp(fit, 0.3, 0.7)
            )
        elif sureness:
            loss = max(c.log_odds + 2, _OUTSIDE_LABELLED) * sureness * lesson.coverage**2
            c.slot = Share("not in the slot of labelled pages", -loss)
    pool.is_taught = sureness > 0.5


def share_slots(pages: Sequence[tuple[Pool, Sequence[ValueCandidate]]]) -> list[bool]:
    """Takes one attribute's pool and chosen values on each page of a site. Gives which pools changed."""
    sample = {id(view) for view in pages[0][0].view.template.sample} if pages else set()
    teachers = [page for page in pages if id(page[0].view) in sample]
    teachers = teachers[:: len(teachers) // _TEACHING_PAGES + 1]
    examples = [Example(pool.view, _places(pool, taken)) for pool, taken in teachers]
    if sum(bool(example.values) for example in examples) < 2:
        return [False] * len(pages)
    slots = learn_slots(examples, many=pages[0][0].takes_many, least_precision=0.55, most=1)
    filled = [fill_slots(pool.view, slots) for pool, _ in pages]
    odds = [
        c.log_odds
        for (_, taken), fits in zip(pages, filled, strict=True)
        for c in taken
        if (c.start, c.end) in fits
    ]
    if len(odds) < 2:
        return [False] * len(pages)
    # A slot is no surer than its values were, since a site repeats its mistakes too.
    return [
        # Items of one list differ in their formatting, so a list that was found stays as it is.
        not (taken and pool.takes_many) and _apply_agreed(pool, fits, median(odds))
        for (pool, taken), fits in zip(pages, filled, strict=True)
    ]


def _places(pool: Pool, taken: Sequence[ValueCandidate]) -> dict[tuple[int, int], str]:
    keys = {candidate.value.key for candidate in taken}
    return {
        (c.start, c.end): c.value.key
        for c in pool.candidates
        if c.start != NOWHERE and c.value.key in keys and (c in taken or c.log_odds > -1)
    }


def _apply_agreed(pool: Pool, fits: dict[tuple[int, int], float], usual_odds: float) -> bool:
    best = max(fits.values(), default=0)
    chosen = (span for span, fit in fits.items() if fit > 0.35 and (pool.takes_many or fit == best))
    found = {candidate for span in chosen if (candidate := pool.candidate_at(span))}
    if not found:
        return False
    pool.judge()
    pool.score(pool.scorer)
    sureness, keys = ramp(best, 0.2, 0.7), {candidate.value.key for candidate in found}
    for c in pool.candidates:
        if c in found:
            c.slot = Share(
                "its slot on the site's other pages", sureness * (max(usual_odds - c.log_odds, 0) + 0.3)
            )
        elif c.value.key not in keys and not c.slot:
            c.slot = Share("not in the slot of the site's other pages", -sureness * _OUTSIDE_AGREED)
    return True
