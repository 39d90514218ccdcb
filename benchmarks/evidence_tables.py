"""A finished run's evidence as a table of clues, beside the gold.

A run keeps only the terms that its weights liked, and weights fitted to those alone would never learn what is
wrong with the rest. So the terms are appraised again here, from the stored profiles and readings, and far
less likely ones are kept.
"""

import importlib.util
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

import numpy as np
import pyarrow.parquet as pq

from beam_pipelines.discover.learn import stored_meaning
from beam_pipelines.run.state import StepOutput
from schemas.focus import Focus
from schemas.identity import fact_id
from schemas.mentions import Appraisal, FactClues
from transforms.evidence.gathering import identities
from transforms.evidence.rivals import is_exclusive
from transforms.evidence.sources import TERM_SOURCES, WORDS
from transforms.evidence.weights import MATURITY
from transforms.language.words import normal_name
from transforms.learn import appraisal
from transforms.learn.reader import Reading
from transforms.learn.sample import Drawn
from transforms.names.beam import ProfileBlock
from transforms.names.members import Members
from transforms.names.profiles import Profiles

SOURCES = list(WORDS)

_OF_FACTS = set(WORDS).difference(*(source.WORDS for source in TERM_SOURCES))
_LEAST_CHANCE = 0.015, 0.06
_SET_WEIGHT = 3_000
# The gold of these classes only serves that of a relation, and lacks most of their members.
_THIN_GOLD = {"Athlete", "SportsTeam"}


@dataclass
class Table:
    name: str
    gold: Path
    predicates: np.ndarray
    names: list[list[str]]
    clues: np.ndarray
    maturity: np.ndarray
    arguments: np.ndarray
    """The rows of each fact's arguments, or -1."""
    right: np.ndarray
    weight: np.ndarray
    """Each set counts the same, and a large class only somewhat more than a small one."""
    is_relation: np.ndarray
    rivalry: np.ndarray
    """The same number for rivals, and 0 for a fact that can have none."""

    @property
    def is_large(self) -> bool:
        return self.name.startswith("text")


def load_scorer(data: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location("score", data / "score.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


def load_table(run: Path, data: Path, scorer: ModuleType) -> Table:
    gold = data / "data/sets" / run.name / "gold"
    # Classes of a large corpus differ a hundred times in size, and its smallest would decide too much.
    gold, evenness = (gold, 0.7) if gold.exists() else (data / "data/gold", 0.4)
    focus = Focus.model_validate(json.loads((run / "run.json").read_text())["settings"]["focus"])
    facts, values = _facts(run, focus)
    rows = {fact["fact_id"]: row for row, fact in enumerate(facts)}
    predicates, names = np.array([f["predicate"] for f in facts]), [f["arguments"] for f in facts]
    arguments, right, weight = np.full((len(facts), 2), -1), np.zeros(len(facts), bool), np.zeros(len(facts))
    for name in sorted(set(predicates) - _THIN_GOLD):
        if (gold / f"{name}.tsv.gz").exists():
            judge, own = scorer.make_judge(gold, name), np.flatnonzero(predicates == name)
            right[own] = [judge(names[row]) is not None for row in own]
            weight[own] = (10 + right[own].sum()) ** -evenness
    rivalry, groups = np.zeros(len(facts), int), {}
    exclusive = {name for name in focus.relations if is_exclusive(focus, name)}
    for row, fact in enumerate(facts):
        if relation := focus.relations.get(fact["predicate"]):
            own = identities(fact["arguments"], fact["values"], fact["units"])
            ids = (fact_id(c, [normal_name(n)]) for c, n in zip(relation.arguments, own, strict=True))
            judged = zip(relation.arguments, ids, strict=True)
            arguments[row] = [-1 if focus.classes[c].type else rows.get(id_, -1) for c, id_ in judged]
            if fact["predicate"] in exclusive:
                rivalry[row] = groups.setdefault(fact_id(fact["predicate"], own[1:]), len(groups) + 1)
    is_relation = np.isin(predicates, list(focus.relations))
    for kind in (is_relation, ~is_relation):
        weight[kind] *= _SET_WEIGHT / max(1e-9, (weight * right)[kind].sum())
    table = np.array([[values[id_].get(s, 0) for s in (*SOURCES, MATURITY)] for id_ in rows], np.float32)
    return Table(
        run.name,
        gold,
        predicates,
        names,
        table[:, :-1],
        table[:, -1],
        arguments,
        right,
        weight,
        is_relation,
        rivalry,
    )


def _facts(run: Path, focus: Focus) -> tuple[list[dict], dict[str, dict[str, float]]]:
    """The run's, and those that it left out; and their clues by id."""
    columns = ["fact_id", "predicate", "arguments", "aliases", "values", "units"]
    facts = pq.read_table(run / "facts.parquet", columns=columns).to_pylist()
    # A fact that is too unlikely to be appraised again keeps all its stored clues.
    values = {row.fact_id: row.values for row in _stored(run, "score-full", FactClues)}
    main_ids = {fact_id(f["predicate"], [alias]): f["fact_id"] for f in facts for alias in f["aliases"]}
    best: dict[str, Appraisal] = {}
    for each in _appraisals(run, focus):
        id_ = fact_id(each.predicate, [normal_name(each.name)])
        id_ = id_ if id_ in values else main_ids.get(id_, id_)
        if id_ not in best or each.chance > best[id_].chance:
            best[id_] = each
    for id_, each in best.items():
        if id_ not in values:
            facts.append({"fact_id": id_, "predicate": each.predicate, "arguments": [each.name]})
        stored = values.get(id_, {"prior": 1})
        values[id_] = {source: stored[source] for source in _OF_FACTS.intersection(stored)} | each.clues
    return facts, values


def _appraisals(run: Path, focus: Focus) -> Iterator[Appraisal]:
    blocks = [Profiles.from_bytes(block.data) for block in _stored(run, "profile", ProfileBlock)]
    drawn, readings = StepOutput("learn", 1).dataset(str(run), Drawn), list(_stored(run, "learn", Reading))
    meaning = stored_meaning(str(run / "state/learn"))
    lesson = appraisal.learn(drawn, readings, focus, meaning, {})
    members = Members.merged(appraisal.first_guess(block, lesson) for block in blocks)
    return (each for block in blocks for each in appraisal.appraise(block, lesson, members, _LEAST_CHANCE))


def _stored(run: Path, step: str, kind: type) -> Iterator:
    partitions = json.loads((run / "state" / step / "done.json").read_text())["partitions"]
    return iter(StepOutput(step, partitions).dataset(str(run), kind))
