"""Judging facts against the user's lists, by the paper's precision and recall."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from knowitall.evaluate.gold import GoldList
from knowitall.evaluate.measures import Judgement
from knowitall.results.facts import rows_of
from knowitall.results.names import NameKey, split_name


@dataclass(frozen=True)
class JudgedFacts:
    answers: list[Judgement]
    repeats: int
    """Further spellings of an entry that a more probable fact has found. Neither right nor wrong."""
    new: pa.Table
    """The facts that the list does not have."""
    missed: list[tuple[str, ...]]
    """The entries that the run does not have."""
    listed: int

    @property
    def right(self) -> int:
        return self.listed - len(self.missed)


def judge_facts(facts: pa.Table, gold: GoldList, classes: Sequence[GoldList | None]) -> JudgedFacts:
    """`facts` are one predicate's, best first. `classes` are the lists of a relation's arguments."""
    found: set[NameKey] = set()
    answers, is_new = [], []
    for fact in rows_of(facts.select(["arguments", "aliases", "probability"])):
        aliases = (
            (alias,) if len(fact["arguments"]) == 1 else split_name(alias) for alias in fact["aliases"]
        )
        entry = next(filter(None, (gold.find(name, classes) for name in (fact["arguments"], *aliases))), None)
        is_new.append(entry is None)
        if entry is None:
            answers.append((fact["probability"], False))
        elif entry not in found:
            found.add(entry)
            answers.append((fact["probability"], True))
    missed = [names for key, names in gold.entries.items() if key not in found]
    unlisted = facts.filter(pa.array(is_new, pa.bool_()))
    return JudgedFacts(answers, len(facts) - len(answers), unlisted, missed, len(gold.entries))
