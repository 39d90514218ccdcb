"""Fit the weight of each clue, and score each set with weights that were fitted without it.

    python -m benchmarks.fit_weights DATA RUNS [--write] [--ablate]

RUNS has a finished run for each set, as benchmarks.sets leaves them. The weights also steer which terms and
statements a run keeps, so after --write, run the sets and fit again until the figures settle.
"""

import argparse
import importlib.util
import json
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from scipy.optimize import minimize
from scipy.special import expit

from beam_pipelines.run.state import StepOutput
from schemas.identity import fact_id
from schemas.mentions import FactClues
from transforms.evidence import boundaries, weights
from transforms.evidence.gathering import identities
from transforms.evidence.sources import WORDS
from transforms.language.words import normal_name

SOURCES = list(WORDS)
IS_GATE = np.array([source in boundaries.WORDS for source in SOURCES])
# Gold lists miss right facts, and mark one boundary where several would do, so a hit weighs more than a miss.
RIGHT_WEIGHT = {"class": 1.9, "relation": 2.4}
LEAST = {"restated": 0.3, "support": 0.1, "pmi": 0.1, "lead": 0.1, "shortfall": 0}
"""Evidence for a fact must not count against it, whatever these sets happen to show."""
ARGUMENT_POWER = 0.05, 0.65
PENALTY = 1.0
LIGHT = 1.0
SET_WEIGHT = 3_000
VALUE_LOG_ODDS = 8.0
"""A value's class is read, not judged, so no gold list has one."""


@dataclass
class Table:
    """One run's evidence."""

    name: str
    gold: Path
    facts: list[dict]
    clues: np.ndarray
    arguments: np.ndarray
    """The rows of each fact's arguments, or -1."""
    right: np.ndarray
    weight: np.ndarray
    is_relation: np.ndarray


def load_scorer(data: Path):
    spec = importlib.util.spec_from_file_location("score", data / "score.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


def load_table(run: Path, data: Path, scorer) -> Table:
    gold = data / "data/sets" / run.name / "gold"
    gold = gold if gold.exists() else data / "data/gold"
    step = max(run.glob("state/*score-full/done.json"), key=lambda path: path.stat().st_mtime)
    output = StepOutput(step.parent.name, json.loads(step.read_text())["partitions"])
    values = {row.fact_id: row.values for row in output.dataset(str(run), FactClues)}
    columns = ["fact_id", "predicate", "arguments", "values", "units"]
    facts = pq.read_table(run / "facts.parquet", columns=columns).to_pylist()
    relations = json.loads((run / "run.json").read_text())["settings"]["focus"]["relations"]
    rows = {fact["fact_id"]: row for row, fact in enumerate(facts)}
    arguments, right, weight = np.full((len(facts), 2), -1), np.zeros(len(facts), bool), np.zeros(len(facts))
    predicates = np.array([fact["predicate"] for fact in facts])
    judged = [name for name in sorted(set(predicates)) if (gold / f"{name}.tsv.gz").exists()]
    # The gold of playsFor, and of the classes that only serve as its arguments, lacks most right facts.
    judged = [
        name for name in judged if not (run.name == "text-relations" and name not in ("capitalOf", "starsIn"))
    ]
    for name in judged:
        judge, own = scorer.make_judge(gold, name), np.flatnonzero(predicates == name)
        right[own] = [judge(facts[row]["arguments"]) is not None for row in own]
        weight[own] = (10 + right[own].sum()) ** -0.7
    for row, fact in enumerate(facts):
        if relation := relations.get(fact["predicate"]):
            names = identities(fact["arguments"], fact["values"], fact["units"])
            ids = (fact_id(c, [normal_name(n)]) for c, n in zip(relation["arguments"], names, strict=True))
            arguments[row] = [rows.get(id_, -1) for id_ in ids]
    is_relation = np.isin(predicates, list(relations))
    for kind in (is_relation, ~is_relation):
        weight[kind] *= SET_WEIGHT / max(1e-9, (weight * right)[kind].sum())
    clues = np.array([[values[fact["fact_id"]].get(s, 0) for s in SOURCES] for fact in facts], np.float32)
    return Table(run.name, gold, facts, clues, arguments, right, weight, is_relation)


def class_chances(clues: np.ndarray, fitted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    has_gate = clues[:, SOURCES.index("whole")] > 0
    return expit(clues @ (fitted * ~IS_GATE)), np.where(has_gate, expit(clues @ (fitted * IS_GATE)), 1)


def argument_log_chances(table: Table, class_weights: np.ndarray) -> np.ndarray:
    holds, whole = class_chances(table.clues, class_weights)
    return np.log(np.r_[holds * whole, 1].clip(1e-9))[table.arguments].sum(1)


def thinned(clues: np.ndarray, right: np.ndarray, weight: np.ndarray) -> tuple[np.ndarray, ...]:
    """Most rows are light. A fair draw of those gives the same fit in a tenth of the time."""
    chance = np.minimum(1, weight / LIGHT)
    drawn = np.random.default_rng(0).random(len(weight)) < chance
    return clues[drawn].astype(float), right[drawn], weight[drawn] / chance[drawn]


def bounds_for(clues: np.ndarray) -> list[tuple[float | None, None]]:
    return [(LEAST.get(s) if occurs else None, None) for s, occurs in zip(SOURCES, clues.any(0), strict=True)]


def fit(tables: list[Table], dropped: set[str]) -> dict[str, np.ndarray]:
    """The weights of classes' clues; and those of relations', with the power of their arguments last."""
    kept = np.array([source not in dropped for source in SOURCES])

    def gather(kind: str, *further):
        masks = [(t.is_relation == (kind == "relation")) & (t.weight > 0) for t in tables]
        arrays = [[t.clues * kept, t.right, t.weight, *(f(t) for f in further)] for t in tables]
        clues, right, weight, *rest = (
            np.concatenate([a[m] for a, m in zip(c, masks, strict=True)]) for c in zip(*arrays, strict=True)
        )
        return clues, right, weight * np.where(right, RIGHT_WEIGHT[kind], 1), *rest

    def loss_and_slope(chances, right, weight):
        chances = chances.clip(1e-9, 1 - 1e-7)
        loss = -(weight * np.log(np.where(right, chances, 1 - chances))).sum()
        return loss, weight * np.where(right, -1, chances / (1 - chances))

    clues, right, weight = thinned(*gather("class"))

    bounds = bounds_for(clues)

    def class_loss(fitted):
        holds, whole = class_chances(clues, fitted)
        loss, slope = loss_and_slope(holds * whole, right, weight)
        gradient = np.where(IS_GATE, (slope * (1 - whole)) @ clues, (slope * (1 - holds)) @ clues)
        return loss + PENALTY * fitted @ fitted, gradient + 2 * PENALTY * fitted

    of_classes = minimize(class_loss, np.zeros(len(SOURCES)), jac=True, bounds=bounds).x
    of_classes[SOURCES.index("value")] = VALUE_LOG_ODDS
    clues, right, weight, arguments = gather("relation", lambda t: argument_log_chances(t, of_classes))

    def relation_loss(fitted):
        holds = expit(clues @ fitted[:-1])
        loss, slope = loss_and_slope(holds * np.exp(fitted[-1] * arguments), right, weight)
        gradient = np.r_[(slope * (1 - holds)) @ clues, slope @ arguments]
        return loss + PENALTY * fitted @ fitted, gradient + 2 * PENALTY * fitted

    bounds = [*bounds_for(clues), ARGUMENT_POWER]
    start = np.r_[np.zeros(len(SOURCES)), 0.5]
    return {"class": of_classes, "relation": minimize(relation_loss, start, jac=True, bounds=bounds).x}


def chances(table: Table, fitted: dict[str, np.ndarray]) -> np.ndarray:
    holds, whole = class_chances(table.clues, fitted["class"])
    arguments = np.exp(fitted["relation"][-1] * argument_log_chances(table, fitted["class"]))
    return np.where(
        table.is_relation, expit(table.clues @ fitted["relation"][:-1]) * arguments, holds * whole
    )


def figures(table: Table, fitted: dict[str, np.ndarray], scorer) -> str:
    columns = {name: [fact[name] for fact in table.facts] for name in ("predicate", "arguments")}
    with tempfile.TemporaryDirectory() as folder:
        pq.write_table(
            pa.table(columns | {"probability": chances(table, fitted)}), Path(folder, "facts.parquet")
        )
        report = scorer.score_facts(Path(folder), table.gold)
    means = [
        f"{name[8:]} {m['best_f1']} {m['f1']} {m['calibration']}"
        for name, m in report.items()
        if "mean" in name
    ]
    return ", ".join(means or (f"{name} {m['right@0.9']}/{m['right@0.8']}" for name, m in report.items()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("runs", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the product's weights")
    parser.add_argument("--ablate", action="store_true", help="also fit without each part of the evidence")
    args = parser.parse_args()
    scorer = load_scorer(args.data)
    tables = [
        load_table(path.parent, args.data, scorer) for path in sorted(args.runs.glob("*/facts.parquet"))
    ]
    fitted = fit(tables, set())
    print("best_f1, f1 and calibration; or right@0.9/right@0.8")
    for table in tables:
        print(f"{table.name}: {figures(table, fitted, scorer)}")
        print(f"  left out: {figures(table, fit([t for t in tables if t is not table], set()), scorer)}")
    for part in sorted({part for part, _ in WORDS.values()} - {"prior"}) if args.ablate else ():
        without = fit(tables, {source for source, words in WORDS.items() if words[0] == part} - {"whole"})
        print(
            f"without {part}:", *(f"\n  {table.name}: {figures(table, without, scorer)}" for table in tables)
        )
    named = {
        kind: {
            name: round(value, 2)
            for name, value in zip([*SOURCES, "argument"], values.tolist(), strict=False)
            if abs(value) > 0.005
        }
        for kind, values in fitted.items()
    }
    print(named)
    if args.write:
        Path(weights.__file__).with_suffix(".json").write_text(json.dumps(named, indent=1) + "\n")


if __name__ == "__main__":
    main()
