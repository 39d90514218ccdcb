"""What was learned from the sample, applied to every term."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from schemas.focus import Focus
from schemas.identity import fact_id, name_key
from schemas.mentions import Appraisal
from transforms.evidence.combiner import chances_of
from transforms.evidence.sources import TERM_SOURCES
from transforms.evidence.terms import Measures, TermView
from transforms.evidence.wholeness import wholeness
from transforms.learn.meaning import Meaning, class_words
from transforms.learn.precedent import Precedent, learn_precedent
from transforms.learn.reader import Reading
from transforms.learn.sample import Drawn, Sample, examples_of
from transforms.learn.student import Student, train_student
from transforms.learn.teacher import Opinion, opinion_of
from transforms.models.encoder import Floats, Integers
from transforms.names.members import Members
from transforms.names.profiles import Profiles
from transforms.names.uses import NOUN

LEAST_CHANCE = 0.04, 0.2
"""What a term that no rule found needs to become a fact: where rules find few names, and where thousands."""

_RULES_WORD = 0.3
"""The least chance of a name that a rule vouches for."""
_CONTEXTS_WORTH_KEEPING = 0.15
_TERMS_FOR_HALF_TRUST = 150


@dataclass(frozen=True)
class Lesson:
    classes: list[str]
    takes_nouns: list[bool]
    own_names: list[frozenset[str]]
    """The keys of each class's own names, which are no instances of it."""
    people: Floats
    rows: dict[tuple[str, str], int]
    """Of the sample's terms, by key and sense."""
    opinion: Opinion
    names_class: Floats
    """By term of the sample and class: how near it is to the class's own name."""
    student: Student
    precedent: Precedent
    judged: frozenset[tuple[str, int]]

    def rows_of(self, profiles: Profiles) -> Integers:
        """Each term's row in the sample, or -1."""
        return np.array([self.rows.get(term[:2], -1) for term in profiles.terms], np.int64)


def learn(
    drawn: Iterable[Drawn],
    readings: Sequence[Reading],
    focus: Focus,
    meaning: Meaning,
    verdicts: Mapping[tuple[str, int], bool],
) -> Lesson:
    """`verdicts` are by key and class number. `drawn` is read twice."""
    sample, classes = Sample.of(drawn), list(focus.name_classes)
    opinion, profiles = opinion_of(sample, readings, meaning, verdicts), sample.profiles
    believed = Members.of(profiles.hashes(), opinion.likeness, special.expit(wholeness(profiles)))
    rows = {term[:2]: row for row, term in enumerate(profiles.terms)}
    names_class, student = (
        sample.vectors @ meaning.vectors,
        train_student(profiles, opinion.likeness, believed),
    )
    del sample, profiles  # The examples take as much memory again.
    return Lesson(
        classes,
        [not section.proper for section in focus.name_classes.values()],
        [frozenset(map(name_key, class_words(section))) for section in focus.name_classes.values()],
        meaning.people,
        rows,
        opinion,
        names_class,
        student,
        learn_precedent(examples_of(drawn), classes, believed),
        frozenset(verdicts),
    )


def first_guess(profiles: Profiles, lesson: Lesson) -> Members:
    """The terms that may be members, before their neighbours are heard."""
    rows = lesson.rows_of(profiles)
    chances = special.expit(lesson.student.log_odds(profiles))
    chances[rows >= 0] = lesson.opinion.likeness[rows[rows >= 0]]
    trust = lesson.precedent.trust**2
    chances = (1 - trust) * chances + trust * special.expit(lesson.precedent.log_odds(profiles))
    kept = (rows >= 0) | (chances.max(1) > _CONTEXTS_WORTH_KEEPING)
    return Members.of(profiles.hashes()[kept], chances[kept], special.expit(wholeness(profiles))[kept])


def measure(profiles: Profiles, lesson: Lesson, members: Members) -> Measures:
    rows = lesson.rows_of(profiles)
    opinion, sampled = lesson.opinion, (rows >= 0)[:, None]
    answer, likeness, named = (
        a[rows] * sampled for a in (opinion.answer, opinion.likeness, lesson.names_class)
    )
    # A few dozen terms teach the student nothing, so it is taken to say what it usually does at a likeness.
    trust = len(lesson.rows) / (len(lesson.rows) + _TERMS_FOR_HALF_TRUST)
    contexts = trust * lesson.student.log_odds(profiles) + (1 - trust) * (4 * likeness - 3)
    view = TermView(
        profiles,
        lesson.classes,
        lesson.own_names,
        lesson.people,
        sampled,
        answer,
        likeness,
        named,
        contexts,
        members,
        lesson.precedent,
    )
    shape = len(rows), len(lesson.classes)
    return {k: np.broadcast_to(v, shape) for source in TERM_SOURCES for k, v in source.measure(view).items()}


def appraise(
    profiles: Profiles, lesson: Lesson, members: Members, least_chance: tuple[float, float] = LEAST_CHANCE
) -> Iterator[Appraisal]:
    measured = measure(profiles, lesson, members)
    chances = chances_of(measured).round(4)
    is_noun = np.array([term.sense == NOUN for term in profiles.terms])
    least = np.interp(lesson.precedent.maturity, (0, 1), least_chance)
    wanted = (chances >= least) & ~np.outer(is_noun, ~np.array(lesson.takes_nouns))
    judged_keys, own_names = {key for key, _ in lesson.judged}, set[str]().union(*lesson.own_names)
    for row, term in enumerate(profiles.terms):
        if term.key in own_names:
            wanted[row] &= [term.key not in names for names in lesson.own_names]
        if term.ruled or term.key in judged_keys:
            wanted[row] |= [
                c in term.ruled or (term.key, n) in lesson.judged for n, c in enumerate(lesson.classes)
            ]
    values = np.stack([array[wanted] for array in measured.values()], 1).astype(float).round(3).tolist()
    for (row, column), row_values in zip(np.argwhere(wanted).tolist(), values, strict=True):
        term, name = profiles.terms[row], lesson.classes[column]
        clues = {source: value for source, value in zip(measured, row_values, strict=True) if value}
        chance = max(float(chances[row, column]), _RULES_WORD * bool(term.ruled.get(name)))
        id_ = fact_id(name, (term.name,))
        yield Appraisal(id_, name, term.name, chance, term.wordings, clues, term.places, term.sense)
