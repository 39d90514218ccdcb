"""The phrases that the students found telling, written as rules that a person can edit and use again."""

import re
from collections import Counter
from collections.abc import Iterable

from schemas.focus import Focus
from transforms.language.words import FUNCTION_WORDS
from transforms.learn.appraisal import Lesson
from transforms.learn.sample import Drawn
from transforms.names.profiles import Profiles
from transforms.relations.reading import Answers, key_of, ranked, truth
from transforms.relations.statements import Statement
from transforms.rules.instantiate import context_rule

MIN_PRECISION = 0.7
MAX_RULES = 100
"""For each predicate."""

_MIN_FACTS = 3
# A context starts with this many failures, so that a rare one needs a clean record.
_ASSUMED_FAILURES = 1
_BETWEEN = re.compile(r"<([01])>((?: [a-z]+){1,6}) <[01]>")


def class_rules(drawn: Iterable[Drawn], lesson: Lesson, focus: Focus) -> str:
    phrases = {term[:2]: term.phrases for each in drawn for term in Profiles.from_bytes(each.sample).terms}
    contexts = [phrases[term] for term in lesson.rows]
    return "".join(
        _rules(
            focus,
            name,
            ((context, chance) for each, chance in zip(contexts, chances, strict=True) for context in each),
        )
        for name, chances in zip(lesson.classes, lesson.opinion.likeness.T.tolist(), strict=True)
    )


def relation_rules(pool: Iterable[Statement], answers: Answers, focus: Focus) -> str:
    believed = {
        name: [(s.skeleton, truth(answer)) for s in statements if (answer := answers.get(key_of(s)))]
        for name, statements in ranked(pool).items()
    }
    return "".join(
        _rules(
            focus,
            name,
            ((f"{'XY'[int(m[1])]}{m[2]} {'YX'[int(m[1])]}", p) for s, p in each if (m := _BETWEEN.search(s))),
        )
        for name, each in believed.items()
        if focus.arity(name) == 2 and focus.name_classes.keys() >= set(focus.relations[name].arguments)
    )


def _rules(focus: Focus, predicate: str, seen: Iterable[tuple[str, float]]) -> str:
    tried, held = Counter[str](), Counter[str]()
    for context, chance in seen:
        tried[context] += 1
        held[context] += chance > 0.5
    rules = []
    for context in sorted(held, key=lambda context: (-held[context], context)):
        precision = held[context] / (tried[context] + _ASSUMED_FAILURES)
        has_meaning = any(len(word) > 2 and word not in FUNCTION_WORDS for word in context.split())
        if held[context] >= _MIN_FACTS and precision >= MIN_PRECISION and has_meaning:
            rules.append(f"{context_rule(focus, predicate, context, round(precision, 2))}\n")
    return "".join(rules[:MAX_RULES])
