"""Fit the weight of each clue, and score each set with weights that were fitted without it.

    python -m benchmarks.fit_weights DATA RUNS [--write] [--ablate]

RUNS has a finished run for each set, as benchmarks.sets leaves them. The weights also steer what the reader
is shown, so after --write, run the sets again for the figures.
"""

import argparse
import json
import tempfile
from collections.abc import Callable, Container
from dataclasses import replace
from pathlib import Path
from types import ModuleType

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from scipy.optimize import minimize
from scipy.special import expit, logit

from benchmarks.evidence_tables import SOURCES, Table, load_scorer, load_table
from transforms.evidence import boundaries, verdicts, weights
from transforms.evidence.rivals import loss_to_rivals
from transforms.evidence.sources import WORDS

Weights = dict[str, np.ndarray]
"""As in weights.json, with a value for each of SOURCES. A relation's has the power of its arguments last."""

FEW, MANY, RELATION = "class", "class with many examples", "relation"
IS_GATE = np.array([source in boundaries.WORDS for source in SOURCES])
OWN_FOR_MANY = """prior rule support pmi called listed contexts precedent obscure frequent whole confirmed
    wordings set_off related in_a_name in_a_member attribute ordinary_word cut two_names joins_names
    joined_by_of continued numbered of_members often_ruled usual""".split()  # noqa: SIM905
NONE_FOR_MANY = ["answer", "likeness", "contexts_alone", "personal", "typical"]
"""A class with many examples has its own weights for the first, none for these, and shares the rest."""
ONLY_FOR_MANY = ["frequent", "confirmed", "usual"]
# Gold lists miss right facts, and mark one boundary where several would do, so a hit weighs more than a miss.
RIGHT_WEIGHT = {FEW: verdicts.RIGHT_WEIGHT, RELATION: 2.1}
LARGE_RIGHT_WEIGHT = 2.4
"""And more again in a large corpus, whose gold takes a pair for wrong if it lacks either name."""
LEAST = {
    "restated": 0.3,
    "support": 0.1,
    "pmi": 0.1,
    "rule": 0.5,
    "related": 1.0,
    "obscure": -4.0,
    "often_ruled": 0.1,
}
"""Evidence for a fact must not count against it, whatever these sets happen to show. And their one small
class in a large corpus has no obscure members, as others will."""
MOST = {"pmi": 0.8, "titled": -2.0} | dict.fromkeys(
    ("continued", "two_names", "joins_names", "ordinary_word", "of_members"), -0.2
)
"""Few facts of a small set have counts, and a weight that suits those would let counts overrule all else.
And a sign of a broken name must count against it, though film titles often have one."""
ARGUMENT_POWER = 0.05, 0.65
PENALTY = 1.0
ROWS_A_WEIGHT = 6
VALUE_LOG_ODDS = 8.0
"""A value's class is read, not judged, so no gold list has one."""


def class_chances(table: Table, fitted: Weights) -> np.ndarray:
    def chances(side: np.ndarray) -> np.ndarray:
        few, many = (table.clues @ (fitted[kind] * side) for kind in (FEW, MANY))
        return expit(few + table.maturity * (many - few))

    return chances(~IS_GATE) * np.where(table.clues[:, SOURCES.index("whole")] > 0, chances(IS_GATE), 1)


def argument_log_chances(table: Table, fitted: Weights) -> np.ndarray:
    return np.log(np.r_[class_chances(table, fitted), 1].clip(1e-9))[table.arguments].sum(1)


def lost_to_rivals(table: Table, fitted: Weights) -> np.ndarray:
    rows = np.flatnonzero(table.rivalry)
    groups, arguments = table.rivalry[rows], argument_log_chances(table, fitted)[rows]
    odds = np.exp(table.clues[rows] @ fitted[RELATION][:-1] + fitted[RELATION][-1] * arguments)
    losses = np.zeros(len(table.right))
    losses[rows] = list(map(loss_to_rivals, odds, np.bincount(groups, odds)[groups]))
    return losses


def chances(table: Table, fitted: Weights) -> np.ndarray:
    arguments = np.exp(fitted[RELATION][-1] * argument_log_chances(table, fitted))
    related = expit(
        logit(expit(table.clues @ fitted[RELATION][:-1]) * arguments) - lost_to_rivals(table, fitted)
    )
    return np.where(table.is_relation, related, class_chances(table, fitted))


def drawn(tables: list[Table], kind: str, *columns: Callable[[Table], np.ndarray]) -> list[np.ndarray]:
    """Whether right, the weight, and `columns`. Most rows are light, and a fair draw of those will do."""
    parts = []
    for table in tables:
        chance = np.minimum(1, ROWS_A_WEIGHT * table.weight) * (table.is_relation == (kind == RELATION))
        rows = np.flatnonzero(np.random.default_rng(0).random(len(chance)) < chance)
        weight = table.weight[rows] / chance[rows] * np.where(table.right[rows], RIGHT_WEIGHT[kind], 1)
        parts.append([table.right[rows], weight, *(column(table)[rows] for column in columns)])
    return [np.concatenate(arrays) for arrays in zip(*parts, strict=True)]


def minimised(
    design: np.ndarray,
    log_chances: Callable[[np.ndarray], tuple[np.ndarray, Callable[[np.ndarray], np.ndarray]]],
    right: np.ndarray,
    weight: np.ndarray,
    bounds: list[tuple[float | None, float | None]],
) -> np.ndarray:
    """`log_chances` also gives the function from the loss's slope in each row to its gradient."""
    # Columns of like size make for a tenth of the steps.
    scale = 1 / np.sqrt(weight @ design**2 / 20 + 2 * PENALTY)

    def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        fitted = scaled * scale
        logarithms, gradient = log_chances(fitted)
        chance = np.exp(logarithms).clip(1e-9, 1 - 1e-7)
        total = -weight @ np.log(np.where(right, chance, 1 - chance)) + PENALTY * fitted @ fitted
        slope = weight * np.where(right, -1, chance / (1 - chance))
        return total, (gradient(slope) + 2 * PENALTY * fitted) * scale

    limits = [tuple(b if b is None else b / s for b in pair) for pair, s in zip(bounds, scale, strict=True)]
    return minimize(loss, np.zeros(len(scale)), jac=True, bounds=limits, tol=1e-7).x * scale


def fit_classes(tables: list[Table], dropped: Container[str]) -> Weights:
    right, weight, clues, maturity, names = drawn(
        tables, FEW, lambda t: t.clues, lambda t: t.maturity[:, None], lambda t: t.predicates
    )
    clues = clues * [source not in dropped for source in SOURCES]
    own = [SOURCES.index(source) for source in OWN_FOR_MANY]
    fades = np.isin(SOURCES, OWN_FOR_MANY + NONE_FOR_MANY)
    few = clues * (1 - maturity * fades) * ~np.isin(SOURCES, ONLY_FOR_MANY)
    # The gold of a large class lacks a share of its members, and more of the obscure ones. So each such class
    # has a share and an offset of its own, which are fitted and thrown away.
    is_large = maturity > 0.9
    large = np.unique(names[is_large[:, 0]])
    lacking = (names[:, None] == large) * is_large * 1.0
    weight = weight / np.where(right & is_large[:, 0], RIGHT_WEIGHT[FEW], 1)
    design = np.c_[few, clues[:, own] * maturity, lacking - is_large / max(1, len(large)), lacking]
    sides = np.r_[IS_GATE, IS_GATE[own], np.repeat([0, 2], len(large))]
    holding, gating = design[:, sides == 0], design[:, sides == 1]
    has_gate = clues[:, SOURCES.index("whole")] > 0

    def log_chances(fitted: np.ndarray) -> tuple[np.ndarray, Callable[[np.ndarray], np.ndarray]]:
        holds = expit(holding @ fitted[sides == 0])
        whole = np.where(has_gate, expit(gating @ fitted[sides == 1]), 1)

        def gradient(slope: np.ndarray) -> np.ndarray:
            result = np.empty(len(fitted))
            result[sides == 0], result[sides == 1] = (
                (slope * (1 - holds)) @ holding,
                (slope * (1 - whole)) @ gating,
            )
            result[sides == 2] = slope @ lacking
            return result

        return np.log(holds * whole + 1e-12) + lacking @ fitted[sides == 2], gradient

    columns = zip([*SOURCES, *OWN_FOR_MANY], design.any(0), strict=False)
    bounds = [(LEAST.get(source) if occurs else None, MOST.get(source)) for source, occurs in columns]
    fitted = minimised(
        design,
        log_chances,
        right,
        weight,
        bounds + [(None, None)] * len(large) + [(None, -0.005)] * len(large),
    )
    of_few = fitted[: len(SOURCES)]
    of_few[SOURCES.index("value")] = VALUE_LOG_ODDS
    of_many = of_few * ~fades
    of_many[own] = fitted[len(SOURCES) :][: len(own)]
    return {FEW: of_few, MANY: of_many}


def fit_relations(tables: list[Table], dropped: Container[str], fitted: Weights) -> np.ndarray:
    """`fitted` has the weights of classes, and those by which rivals are compared."""
    right, weight, clues, arguments, lost, names = drawn(
        tables,
        RELATION,
        lambda t: t.clues,
        lambda t: argument_log_chances(t, fitted),
        lambda t: lost_to_rivals(t, fitted),
        lambda t: np.where(t.is_large, t.predicates, ""),
    )
    clues = clues * np.array([source not in dropped for source in SOURCES], float)
    weight = weight * np.where(right & (names != ""), LARGE_RIGHT_WEIGHT, 1)
    # As with large classes, the gold lacks a share of the right facts.
    factors = np.c_[arguments, names[:, None] == np.unique(names[names != ""])]

    def log_chances(values: np.ndarray) -> tuple[np.ndarray, Callable[[np.ndarray], np.ndarray]]:
        holds = expit(clues @ values[: len(SOURCES)] - lost)
        logarithms = np.log(holds + 1e-12) + factors @ values[len(SOURCES) :]
        return logarithms, lambda slope: np.r_[(slope * (1 - holds)) @ clues, slope @ factors]

    bounds = [
        (LEAST.get(source), MOST.get(source)) if occurs else (None, None)
        for source, occurs in zip(SOURCES, clues.any(0), strict=True)
    ]
    bounds += [ARGUMENT_POWER, *[(None, -0.005)] * (factors.shape[1] - 1)]
    return minimised(np.c_[clues, factors], log_chances, right, weight, bounds)[: len(SOURCES) + 1]


def fit(tables: list[Table], dropped: Container[str] = ()) -> Weights:
    fitted = fit_classes(tables, dropped) | {RELATION: np.zeros(len(SOURCES) + 1)}
    for _ in range(3):
        fitted[RELATION] = fit_relations(tables, dropped, fitted)
    return fitted


def left_out(table: Table, tables: list[Table]) -> np.ndarray:
    """Only the large corpus has many examples, so there each predicate is left out in turn, and not all."""
    if not table.is_large:
        return chances(table, fit([t for t in tables if t is not table]))
    result = np.zeros(len(table.right))
    for name in np.unique(table.predicates[table.weight > 0]):
        rest = [
            replace(t, weight=t.weight * (t.predicates != name)) if t.gold == table.gold else t
            for t in tables
        ]
        result = np.where(table.predicates == name, chances(table, fit(rest)), result)
    return result


def figures(table: Table, probabilities: np.ndarray, scorer: ModuleType) -> str:
    rows = np.flatnonzero((probabilities > 0.02) & (table.weight > 0))
    columns = table.predicates[rows], [table.names[row] for row in rows], probabilities[rows]
    with tempfile.TemporaryDirectory() as folder:
        facts = pa.table(list(columns), ["predicate", "arguments", "probability"])
        pq.write_table(facts, Path(folder, "facts.parquet"))
        report = scorer.score_facts(Path(folder), table.gold)
    means = [
        f"{name[8:]} {m['best_f1']} {m['f1']} {m['calibration']}"
        for name, m in report.items()
        if "mean" in name
    ]
    return ", ".join(means or (f"{name} {m['right@0.9']}/{m['right@0.8']}" for name, m in report.items()))


def named(fitted: Weights) -> dict[str, dict[str, float]]:
    rounded = {
        kind: dict(zip([*SOURCES, "argument"], (values.round(2) + 0).tolist(), strict=False))
        for kind, values in fitted.items()
    }
    return {
        kind: {
            name: w
            for name, w in own.items()
            if name == "prior" or w != (rounded[FEW][name] if kind == MANY else 0)
        }
        for kind, own in rounded.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("runs", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the product's weights")
    parser.add_argument("--ablate", action="store_true", help="also fit without each part of the evidence")
    args = parser.parse_args()
    scorer = load_scorer(args.data)
    runs = sorted(path.parent for path in args.runs.glob("*/facts.parquet"))
    tables = [load_table(run, args.data, scorer) for run in runs]
    fitted = fit(tables)
    if args.write:
        Path(weights.__file__).with_suffix(".json").write_text(json.dumps(named(fitted), indent=1) + "\n")
    print(named(fitted), "best_f1, f1 and calibration; or right@0.9/right@0.8", sep="\n")
    for table in tables:
        print(f"{table.name}: {figures(table, chances(table, fitted), scorer)}")
        print(f"  left out: {figures(table, left_out(table, tables), scorer)}", flush=True)
    for part in sorted({part for part, _ in WORDS.values()} - {"prior"}) if args.ablate else ():
        without = fit(tables, {source for source, words in WORDS.items() if words[0] == part} - {"whole"})
        lines = (f"\n  {table.name}: {figures(table, chances(table, without), scorer)}" for table in tables)
        print(f"without {part}:", *lines, flush=True)


if __name__ == "__main__":
    main()
