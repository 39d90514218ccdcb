"""What train prints when it ends."""

from collections import defaultdict
from statistics import mean

from beam_pipelines.run.directory import read_manifest
from knowitall.results.text import counted, heading, print_table
from schemas.codec import from_row
from schemas.ontology_model import MODEL_FILE, TrainedModel
from transforms.records.scoring import trained_scorer
from transforms.storage import files


def print_model(path: str) -> None:
    path = files.absolute(path)
    manifest, model = (
        read_manifest(path),
        from_row(TrainedModel, files.read_json(files.join(path, MODEL_FILE))),
    )
    for label, estimates in model.second.items():
        print(f"{heading(label)}: {counted(estimates.examples, 'example')}, prior {estimates.prior:.3f}")
        rows = [
            (f"{e.precision:.2f}", f"{e.recall:.2f}", f"{e.matches:,}", f"{w.match - w.miss:+.2f}", e.name)
            for e, w in zip(estimates.evidence, trained_scorer(estimates).weights, strict=True)
        ]
        print_table(
            ("precision", "recall", "matches", "adds", "evidence"), rows, right={0, 1, 2, 3}, indent=2
        )
        print()
    _print_lessons(model)
    taught = {lesson.attribute for lesson in model.lessons}
    labels = [
        f"{name}.{attribute}" for name, each in manifest.settings["classes"].items() for attribute in each
    ]
    if untrained := [label for label in labels if label not in model.second and label not in taught]:
        print(f"With too few labels, these are found as without a model: {', '.join(untrained)}.")
    counters, classifier = manifest.counters, "with" if model.tagger else "without"
    print(f"Trained on {counted(counters['labelled_pages'], 'page')}, {classifier} a classifier.")
    found, missing = counters["values_found"], counters["values_not_found"]
    print(f"Labelled values found on their pages: {found:,} of {found + missing:,}.")


def _print_lessons(model: TrainedModel) -> None:
    coverages: dict[str, list[float]] = defaultdict(list)
    for lesson in model.lessons:
        coverages[lesson.attribute] += [lesson.coverage] * bool(lesson.slots)
    rows = [
        (
            label,
            f"{len(found):,}",
            f"{mean(found):.0%}" if found else "",
            ", ".join(model.labels.get(label, ())),
        )
        for label, found in coverages.items()
    ]
    if rows:
        print_table(("attribute", "sites with a slot", "labelled values in it", "labels"), rows, right={1, 2})
        print()
