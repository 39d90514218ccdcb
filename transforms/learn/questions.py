"""Choosing the terms that the reader is asked about."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from transforms.evidence.wholeness import wholeness
from transforms.learn.meaning import Meaning
from transforms.learn.precedent import maturity_of
from transforms.learn.reader import MAX_OPTIONS, Reading, TermQuestion
from transforms.learn.sample import Sample, luck
from transforms.learn.teacher import opinion_of, rows_read
from transforms.names.profiles import found_by_rules

_LEAST_NEED = 0.1


def next_questions(
    sample: Sample, readings: Sequence[Reading], classes: Sequence[str], meaning: Meaning, count: int
) -> list[TermQuestion]:
    """First, terms near each class's name and a spread of others. Then the unread that may be members."""
    profiles = sample.profiles
    whole, chance = special.log_expit(wholeness(profiles) + 1)[:, None], luck(profiles.terms)[:, None]
    # A class of which rules found thousands hardly needs its share of the budget.
    examples = (found_by_rules(profiles, classes) > 0).sum(0).astype(np.float32)
    needs = np.maximum(1 - maturity_of(examples) ** 4, _LEAST_NEED).round(1)
    count = round(count * needs.mean())
    unread = np.setdiff1d(np.arange(len(whole)), rows_read(profiles, readings)[0])
    if readings and len(unread) > count:
        opinion = opinion_of(sample, readings, meaning, {})
        fit = 4 * opinion.answer + 4 * np.sqrt(opinion.likeness)
        # Those that are members beyond doubt need no reading.
        merits = np.minimum(fit, 6) + 2 * whole + chance / 4
        spread = merits.max(1, keepdims=True)
    else:
        fit = sample.vectors @ meaning.vectors
        fit = (fit - fit.mean(0)) / (fit.std(0) + 1e-3)
        merits, spread = 1.5 * fit + 2 * whole + 0.7 * chance, 3 * whole + chance
    # Each class, and the spread, takes the best of the rest in turn.
    ranks = np.argsort(np.argsort(-np.c_[merits, spread][unread], 0, kind="stable"), 0, kind="stable")
    turns = np.c_[ranks[:, :-1] * len(classes) / needs, ranks[:, -1] / needs.mean()].min(1)
    chosen = unread[np.argsort(turns, kind="stable")[:count]]
    return [
        TermQuestion(
            term.key,
            term.sense,
            tuple(term.quotation),
            tuple(sorted(np.argsort(-fit[row])[:MAX_OPTIONS].tolist())),
        )
        for row in chosen
        for term in [profiles.terms[row]]
    ]
