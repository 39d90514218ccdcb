"""Accuracy of extract on the held-out third of each labelled set, by the data folder's own scorer.

    python -m benchmarks.records DATA [SET...] [--ablate]

Trained ontologies learn from the other two thirds. With --ablate each set is also run without formatting
induction and without the classifier or the model, and products are also given to extruct, which the
`benchmarks` extra installs.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

import pyarrow as pa
import pyarrow.parquet as pq

import knowitall
from benchmarks.labelled_sets import read_set
from knowitall.jobs.ontology_files import load_ontology

ONTOLOGIES = Path(__file__).parent.parent / "examples" / "ontologies"
CONTACT_PARTS = ("tel", "fax", "email", "street", "city", "state", "zipcode")
# The ontology, whether it is trained, and the figures to show.
SETS = {
    "seminars": ("seminars", True, ("speaker", "location", "stime", "etime")),
    "faculty": ("people", True, ("name",)),
    "contacts": ("contacts", True, (*CONTACT_PARTS, "address")),
    "products": ("product", False, ("price", "sku", "availability")),
    "listings-en": ("listing", False, ("name", "price", "record")),
    "listings-cz": ("listing", False, ("name", "price", "record")),
    "weather": ("weather", False, ("period", "high", "low", "condition")),
}
MEANS = {"seminars": SETS["seminars"][2], "contacts": CONTACT_PARTS}


def write_side(data: Path, name: str, folder: Path, *, held_out: bool) -> tuple[Path, Path]:
    """The scorer knows a set by the name of its folder."""
    paths = (folder / name / "pages.jsonl", folder / name / "gold.jsonl")
    paths[0].parent.mkdir(parents=True)
    for path, rows in zip(paths, read_set(data, name, held_out=held_out), strict=True):
        path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return paths


def report(data: Path, name: str, variant: str, run: Path, gold: Path) -> None:
    command = [sys.executable, data / "score.py", "records", run, gold, "--json"]
    scores = {key: row["f1"] for key, row in json.loads(subprocess.check_output(command)).items()}
    figures = [f"{key} {scores[key]:.3f}" for key in SETS[name][2] if key in scores]
    if name in MEANS:
        figures.append(f"mean {mean(scores[key] for key in MEANS[name]):.3f}")
    print(f"{name:12} {variant:24} {', '.join(figures)}", flush=True)


def without_classifier(ontology: Path, target: Path) -> Path:
    parsed = load_ontology(ontology).ontology
    for attribute in (a for each in parsed.classes.values() for a in each.attributes.values()):
        attribute.evidence = [piece for piece in attribute.evidence if not piece.classifier]
    target.write_text(parsed.model_dump_json(exclude_defaults=True), encoding="utf-8")
    return target


def variants(
    data: Path, name: str, scratch: Path, ablate: bool, runner: knowitall.RunnerSettings
) -> Iterator[tuple[str, Path, dict]]:
    stem, trained, _ = SETS[name]
    ontology, model = ONTOLOGIES / f"{stem}.yaml", scratch / "model" if trained else None
    if trained:
        corpus, gold = write_side(data, name, scratch / "train", held_out=False)
        knowitall.train(ontology, corpus=corpus, gold=gold, out=model, runner=runner)
    yield "in full", ontology, {"model": model}
    if ablate and name != "seminars":
        yield "without induction", ontology, {"model": model, "induce": False}
    if ablate and trained:
        plain = without_classifier(ontology, scratch / "plain.yaml")
        knowitall.train(plain, corpus=corpus, gold=gold, out=scratch / "plain-model", runner=runner)
        yield "without the classifier", plain, {"model": scratch / "plain-model"}
        yield "with no model", ontology, {}


def extruct_values(page: dict) -> Iterator[tuple[str, object]]:
    """The first product in JSON-LD or microdata, and else the price in Open Graph tags."""
    import extruct

    found = extruct.extract(
        page["html"], syntaxes=["json-ld", "microdata", "opengraph"], uniform=True, errors="ignore"
    )
    items = [
        each for item in (*found.get("json-ld", ()), *found.get("microdata", ())) for each in graph(item)
    ]
    product = next((item for item in items if "Product" in str(item.get("@type"))), {})
    offer = first(product.get("offers"))
    offer = offer if isinstance(offer, dict) else {}
    social = first(found.get("opengraph")) or {}
    yield "price", offer.get("price") or offer.get("lowPrice") or social.get("product:price:amount")
    yield "sku", product.get("sku") or offer.get("sku")
    yield "availability", str(first(offer.get("availability")) or "").rpartition("/")[2]


def graph(item: object) -> list[dict]:
    nested = item.get("@graph", [item]) if isinstance(item, dict) else []
    return [each for each in nested if isinstance(each, dict)]


def first(value):
    return next(iter(value), None) if isinstance(value, list) else value


def run_extruct(corpus: Path, run: Path) -> None:
    rows = []
    with corpus.open(encoding="utf-8") as lines:
        for page in map(json.loads, lines):
            values = [(name, str(first(value))) for name, value in extruct_values(page) if value]
            attributes = [{"name": name, "value": v, "text": v, "probability": 1.0} for name, v in values]
            rows.append({"url": page["url"], "attributes": attributes})
    run.mkdir()
    pq.write_table(pa.Table.from_pylist(rows), run / "records.parquet")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder with score.py and data/pages")
    parser.add_argument("sets", nargs="*", metavar="SET", help=f"of {', '.join(SETS)} (default: all)")
    parser.add_argument("--ablate", action="store_true")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the runs and models here")
    parser.add_argument("--workers", type=int)
    args = parser.parse_args()
    runner = knowitall.RunnerSettings(workers=args.workers)
    for name in args.sets or SETS:
        with tempfile.TemporaryDirectory() as temporary:
            scratch = args.keep / name if args.keep else Path(temporary)
            corpus, gold = write_side(args.data, name, scratch / "test", held_out=True)
            for variant, ontology, settings in variants(args.data, name, scratch, args.ablate, runner):
                run = scratch / variant.replace(" ", "-")
                knowitall.extract(ontology, corpus=corpus, out=run, runner=runner, **settings)
                report(args.data, name, variant, run, gold)
            if args.ablate and name == "products":
                run_extruct(corpus, scratch / "extruct")
                report(args.data, name, "extruct", scratch / "extruct", gold)


if __name__ == "__main__":
    main()
