"""Accuracy of extract on the sets whose ontology has only names and types, by the data folder's own scorer.

    python -m benchmarks.records_from_names DATA [--train PAGES]

With --train, a model learns from the first few pages of each swde site in turn. It is scored on that site's
other pages, and on the set's other sites beside no model.
"""

import argparse
import importlib.util
import json
import tempfile
from pathlib import Path
from statistics import mean
from types import ModuleType

import knowitall
from benchmarks.labelled_sets import read_set

SETS = ("swde-auto", "swde-book", "swde-camera", "swde-job", "recipes")
ONE = knowitall.RunnerSettings(workers=1)
SURE = 0.9


def load_scorer(data: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location("score", data / "score.py")
    scorer = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(scorer)
    return scorer


def write_lines(path: Path, rows: list[dict]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


class LabelledSet:
    def __init__(self, data: Path, name: str, scratch: Path) -> None:
        self.name, self.scratch, self.scorer = name, scratch, load_scorer(data)
        self.ontology = data / "data" / "pages" / name / "ontology.yaml"
        (tuned, tuned_gold), (self.aside, gold) = (
            read_set(data, name, held_out=side) for side in (False, True)
        )
        self.pages, self.gold = tuned + self.aside, {row["url"]: row for row in tuned_gold + gold}
        self.corpus = write_lines(scratch / "pages.jsonl", self.pages)

    def labels(self, pages: list[dict]) -> Path:
        """The scorer knows a set by the name of its folder."""
        return write_lines(
            self.scratch / self.name / "gold.jsonl", [self.gold[page["url"]] for page in pages]
        )

    def extract(self, name: str, model: Path | None = None) -> Path:
        knowitall.extract(self.ontology, corpus=self.corpus, model=model, out=self.scratch / name, runner=ONE)
        return self.scratch / name

    def f1(self, run: Path, pages: list[dict]) -> float:
        return mean(row["f1"] for row in self.scorer.score_records(run, self.labels(pages)).values())

    def sure_values(self, run: Path) -> list[bool]:
        """Whether each is right."""
        key, judged = self.scorer.value_key, []
        for row in knowitall.open_run(run).records.to_pylist():
            records = self.gold[row["url"]]["records"]
            for found in (each for each in row["attributes"] if each["probability"] >= SURE):
                name = found["name"]
                wanted = {key(name, text) for record in records for text in record.get(name, ())}
                judged.append(bool(wanted & {key(name, found["value"]), key(name, found["text"])}))
        return judged


def trained_on_each_site(labelled: LabelledSet, plain: Path, count: int) -> list[float]:
    figures = []
    for site in sorted({page["site"] for page in labelled.pages}):
        own = [page for page in labelled.pages if page["site"] == site]
        others = [page for page in labelled.pages if page["site"] != site]
        model, gold = labelled.scratch / f"model-{site}", labelled.labels(own[:count])
        knowitall.train(labelled.ontology, corpus=labelled.corpus, gold=gold, out=model, runner=ONE)
        run = labelled.extract(site, model)
        figures.append(labelled.f1(run, own[count:]))
        change = labelled.f1(run, others) - labelled.f1(plain, others)
        print(
            f"  trained on {site}: its other pages {figures[-1]:.3f}, other sites {change:+.3f}", flush=True
        )
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder with score.py and data/pages")
    parser.add_argument("--train", type=int, metavar="PAGES")
    args = parser.parse_args()
    figures, trained = [], []
    for name in SETS:
        with tempfile.TemporaryDirectory() as scratch:
            labelled = LabelledSet(args.data, name, Path(scratch))
            run = labelled.extract("plain")
            figures.append(labelled.f1(run, labelled.pages))
            sure, aside = labelled.sure_values(run), labelled.f1(run, labelled.aside)
            print(f"{name}: F1 {figures[-1]:.3f}, on sites set aside {aside:.3f}", end="; ")
            print(f"{sum(sure)} of {len(sure)} values at {SURE} or more are right", flush=True)
            if args.train and name.startswith("swde"):
                trained += trained_on_each_site(labelled, run, args.train)
    print(f"mean over sets {mean(figures):.3f}")
    if trained:
        print(f"mean over trained sites {mean(trained):.3f}")


if __name__ == "__main__":
    main()
