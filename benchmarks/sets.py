"""Speed, memory and accuracy of discover, by the data folder's own scorer.

    python -m benchmarks.sets DATA RUNS [NAME ...] [--method paper] [--review 40]

A NAME is a set in DATA/data/sets, "text" or "text-relations"; by default, all. `proper` is taken out of
their focus files. A run that is in RUNS already is only scored. With --review, a copy of each set's run is
given verdicts from the gold on the facts that `review --limit N` picks, and scored again: once with the
first N of them, and once with N of each class.
"""

import argparse
import csv
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from benchmarks.evidence_tables import load_scorer
from benchmarks.whole_runs import KNOWITALL, measure

_TEXT_FOCUS = {"text": "focus.yaml", "text-relations": "focus-relations.yaml"}
_SHOWN = ("right@0.9", "right@0.8", "sure", "sure_precision", "best_f1", "f1", "calibration")


def _inputs(data: Path, name: str) -> tuple[Path, Path, Path]:
    if name in _TEXT_FOCUS:
        return data / "cases" / _TEXT_FOCUS[name], data / "data/text", data / "data/gold"
    folder = data / "data/sets" / name
    return folder / "focus.yaml", folder / "text.jsonl.gz", folder / "gold"


def _review(run: Path, gold: Path, count: int, rows_kept: int | None, scorer, folder: Path) -> Path:
    copy, sheet = shutil.copytree(run, folder / f"reviewed-{rows_kept}"), folder / f"sheet-{rows_kept}.csv"
    classes = [
        n for n in (gold / "complete.txt").read_text().split() if not (gold / f"{n}.arg1.tsv.gz").exists()
    ]
    chosen = [f"--predicate={name}" for name in classes]
    subprocess.run(
        [*KNOWITALL, "review", copy, f"--limit={count}", *chosen, "--out", sheet],
        check=True,
        capture_output=True,
    )
    judges = {name: scorer.make_judge(gold, name) for name in classes}
    rows = list(csv.DictReader(sheet.read_text(encoding="utf-8-sig").splitlines()))[:rows_kept]
    with sheet.open("w", newline="", encoding="utf-8") as file:
        verdicts = (
            (r["predicate"], r["name"], "yes" if judges[r["predicate"]]([r["name"]]) else "no") for r in rows
        )
        csv.writer(file).writerows([("predicate", "name", "verdict"), *verdicts])
    for command in (["review", copy, "--load", sheet], ["rescore", copy, "--workers=1"]):
        subprocess.run([*KNOWITALL, *command], check=True, capture_output=True)
    return copy


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="holds score.py, cases/ and data/")
    parser.add_argument("runs", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--method", default="full")
    parser.add_argument("--review", type=int, metavar="N")
    args = parser.parse_args()
    scorer = load_scorer(args.data)
    for name in args.names or [
        *sorted(path.name for path in (args.data / "data/sets").iterdir()),
        *_TEXT_FOCUS,
    ]:
        (focus, corpus, gold), run = _inputs(args.data, name), args.runs / name
        with tempfile.TemporaryDirectory() as folder:
            if not (run / "facts.parquet").exists():
                (plain := Path(folder, "focus.yaml")).write_text(
                    re.sub(r", proper: \w+", "", focus.read_text())
                )
                command = [
                    *KNOWITALL,
                    "discover",
                    plain,
                    "--corpus",
                    corpus,
                    "--method",
                    args.method,
                    "--out",
                    run,
                ]
                print(f"{name}: {measure(command)}")
            report = scorer.score_facts(run, gold)
            for predicate, figures in report.items():
                print(
                    f"  {predicate:20}",
                    *(f"{key}={figures[key]}" for key in _SHOWN if key in figures),
                    flush=True,
                )
            if args.review and "mean of classes" in report:
                for kept, label in ((args.review, "in all"), (None, "a class")):
                    reviewed = _review(run, gold, args.review, kept, scorer, Path(folder))
                    after = scorer.score_facts(reviewed, gold)["mean of classes"]
                    print(f"  after {args.review} verdicts {label}:", after, flush=True)


if __name__ == "__main__":
    main()
