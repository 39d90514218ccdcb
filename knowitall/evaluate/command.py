"""What the evaluate command does."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import groupby
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from knowitall.evaluate import measures
from knowitall.evaluate.facts import JudgedFacts, judge_facts
from knowitall.evaluate.gold import read_class_lists, read_gold_list
from knowitall.evaluate.measures import THRESHOLDS, Band, Judgement
from knowitall.evaluate.records import Comparison, judge_records, label_key, pages_by_url
from knowitall.results import charts
from knowitall.results.counts import how_many, shown_probability
from knowitall.results.facts import argument_classes, rows_of, select_facts, with_evidence
from knowitall.results.flat import attribute_columns
from knowitall.results.folder import Folder
from knowitall.results.formats import new_file, output_path, write_json_lines
from knowitall.results.names import resolve_names
from knowitall.results.records import best_records_first, class_names
from knowitall.results.run import DOCUMENTS, RECORDS, open_results
from knowitall.results.spreadsheets import SPREADSHEET_ENDINGS, Sheet, save_sheet
from knowitall.results.text import counted, fact_name, heading, note, print_table
from knowitall.review.sheet import write_sheet
from knowitall.selection import ANY, Selection
from schemas.codec import Row
from schemas.errors import InputError
from schemas.labels import read_labels
from schemas.manifest import Manifest

_NEW_SHOWN = 10


@dataclass(frozen=True)
class OutputFiles:
    plot: str | None = None
    new: str | None = None
    missed: str | None = None
    as_json: bool = False


@dataclass(frozen=True)
class _Paths:
    plot: Path
    new: Path | None
    missed: Path | None


def evaluate(path: str, gold: Sequence[Path], names: Sequence[str], outputs: OutputFiles) -> None:
    folder, manifest = open_results(path)
    paths = _Paths(
        output_path(outputs.plot, folder, "evaluation.svg", ".svg"),
        *(
            output_path(out, folder, "", SPREADSHEET_ENDINGS) if out else None
            for out in (outputs.new, outputs.missed)
        ),
    )
    for out in filter(None, (paths.new, paths.missed)):
        if out.exists():
            raise InputError(f"{out}: the file exists, and may hold your work. Name another, or remove it.")
    judge = _evaluate_facts if manifest.job == "discover" else _evaluate_records
    scored = judge(folder, manifest, gold, tuple(names), paths, outputs.as_json)
    with new_file(paths.plot) as partial:
        partial.write_text(_plot(scored), encoding="utf-8")
    note(f"Wrote {', '.join(str(out) for out in (paths.plot, paths.new, paths.missed) if out)}")


def _evaluate_facts(
    folder: Folder,
    manifest: Manifest,
    gold: Sequence[Path],
    names: tuple[str, ...],
    paths: _Paths,
    as_json: bool,
) -> dict[str, tuple[list[Judgement], int]]:
    facts = select_facts(folder, manifest, Selection(names, verdict=ANY))
    predicates = resolve_names(names, manifest.predicates)
    classes = argument_classes(manifest)
    lists = read_gold_list(gold, {predicate: classes[predicate] for predicate in predicates})
    if unlisted := [predicate for predicate in predicates if predicate not in lists]:
        note(f"There is no list for {', '.join(unlisted)}.")
    unasked = {name for predicate in lists for name in classes[predicate]} - set(predicates)
    class_lists = read_class_lists(gold, unasked) | lists
    judged = {}
    for predicate, own in lists.items():
        of_arguments = [class_lists.get(name) for name in classes[predicate] if name != predicate]
        # A predicate's facts stand together, and a slice is no copy.
        is_own = pc.equal(facts["predicate"], predicate)
        found = facts.slice(max(0, pc.index(is_own, True).as_py()), how_many(is_own))
        judged[predicate] = judge_facts(found, own, of_arguments)
    for predicate, result in judged.items():
        if as_json:
            counts = {"listed": result.listed, "repeats": result.repeats, "new": len(result.new)}
            write_json_lines(
                sys.stdout, [{"name": predicate, **counts, **_figures(result.answers, result.right)}]
            )
        else:
            _print_facts(predicate, result, hint=paths.new is None)
    if paths.new:
        write_sheet(paths.new, with_evidence(folder, pa.concat_tables(r.new for r in judged.values()), 1))
    if paths.missed:
        missed = (
            {"predicate": name, "name": fact_name(entry)} for name, r in judged.items() for entry in r.missed
        )
        save_sheet(paths.missed, Sheet("Missed", ("predicate", "name"), missed))
    return {predicate: (result.answers, result.right) for predicate, result in judged.items()}


def _evaluate_records(
    folder: Folder,
    manifest: Manifest,
    gold: Sequence[Path],
    names: tuple[str, ...],
    paths: _Paths,
    as_json: bool,
) -> dict[str, tuple[list[Judgement], int]]:
    labelled = [page for path in gold for page in read_labels(path)]
    urls = dict.fromkeys(folder.table(DOCUMENTS, ["url"])["url"].to_pylist())
    pages = pages_by_url(labelled, urls)
    if not pages:
        example = f" Its URLs look like {next(iter(urls))}" if urls else ""
        raise InputError(f"the run read none of the labelled pages, such as {labelled[0].url}.{example}")
    if absent := len(labelled) - len(pages):
        note(f"Leaving out {counted(absent, 'labelled page')} that the run did not read.")
    # As extract found them: a review's corrections would flatter it.
    classes, records = class_names(folder, manifest, names), folder.rows_with(RECORDS, "url", list(pages))
    records = records.filter(pc.is_in(records["class"], pa.array(classes, pa.string())))
    columns = attribute_columns(manifest, classes, records)
    used = {label_key(name): name for page in pages.values() for record in page.records for name in record}
    types = {
        column.attribute: column.type for column in columns if used.pop(label_key(column.attribute), None)
    }
    if not types:
        known = ", ".join(column.attribute for column in columns)
        raise InputError(f"the labels have none of the ontology's attributes. Name them: {known}.")
    if used:
        note(f"Leaving out labels that are not attributes of the ontology: {', '.join(used.values())}.")
    by_url: dict[str, list[Row]] = {}
    for record in rows_of(best_records_first(records, classes)):
        by_url.setdefault(record["url"], []).append(record)
    comparisons = judge_records(by_url, pages, types)
    if as_json:
        rows = (
            {"name": name, "labelled": t.wanted, **_figures(t.answers, t.wanted)}
            for name, t in comparisons.items()
        )
        write_json_lines(sys.stdout, rows)
    else:
        _print_records(comparisons, len(pages))
    if paths.new:
        header = ("url", "attribute", "value", "text", "probability")
        new = (row for comparison in comparisons.values() for row in comparison.new)
        save_sheet(paths.new, Sheet("New", header, new))
    if paths.missed:
        missed = (row for comparison in comparisons.values() for row in comparison.missed)
        save_sheet(paths.missed, Sheet("Missed", ("url", "attribute", "value"), missed))
    return {name: (comparison.answers, comparison.wanted) for name, comparison in comparisons.items()}


def _figures(answers: Sequence[Judgement], wanted: int) -> Row:
    bands = measures.calibration(answers)
    return {
        "average_precision": measures.average_precision(measures.curve(answers, wanted)),
        "calibration_error": measures.calibration_error(bands),
        "thresholds": [asdict(measures.at_threshold(answers, threshold, wanted)) for threshold in THRESHOLDS],
        "calibration": list(map(asdict, bands)),
    }


def _print_facts(predicate: str, result: JudgedFacts, hint: bool) -> None:
    repeats = f"; {counted(result.repeats, 'other spelling')} not counted" if result.repeats else ""
    print(f"{heading(predicate)}: found {result.right:,} of the {result.listed:,} in your list{repeats}")
    points = [measures.at_threshold(result.answers, threshold, result.right) for threshold in THRESHOLDS]
    rows = [
        (f"{p.threshold:g}", f"{p.found:,}", f"{p.right:,}", *map(_share, (p.precision, p.recall, of_list)))
        for p in points
        for of_list in [measures.ratio(p.right, result.listed)]
    ]
    print_table(("threshold", "compared", "right", "precision", "recall", "of your list"), rows, range(6), 2)
    _print_calibration(measures.calibration(result.answers), "compared")
    if len(result.new):
        print(f"  Not in your list, so counted as wrong: {counted(len(result.new), 'fact')}")
        best = rows_of(result.new.slice(0, _NEW_SHOWN))
        print_table(
            (), [(shown_probability(f["probability"]), fact_name(f["arguments"])) for f in best], indent=4
        )
        if hint and len(result.new) > _NEW_SHOWN:
            print("    --new SHEET.csv writes them all, with a sentence each.")
        print()


def _print_records(comparisons: Mapping[str, Comparison], pages: int) -> None:
    print(heading(f"On {counted(pages, 'labelled page')}"))
    rows = []
    for name, comparison in comparisons.items():
        for threshold in (0.0, 0.5, 0.9):
            point = measures.at_threshold(comparison.answers, threshold, comparison.wanted)
            first = ("", "") if threshold else (name, f"{comparison.wanted:,}")
            shares = map(_share, (point.precision, point.recall, point.f1))
            rows.append((*first, f"{threshold:g}", f"{point.found:,}", f"{point.right:,}", *shares))
    header = ("attribute", "labelled", "threshold", "found", "right", "precision", "recall", "F1")
    print_table(header, rows, range(1, 8), 2)
    values = [
        answer
        for name, comparison in comparisons.items()
        if name.isidentifier()
        for answer in comparison.answers
    ]
    _print_calibration(measures.calibration(values), "values")


def _print_calibration(bands: Sequence[Band], noun: str) -> None:
    print()
    if bands:
        rows = [
            (f"{b.low:g} to {b.high:g}", f"{b.found:,}", _share(b.mean_probability), _share(b.share_right))
            for b in bands
        ]
        print_table(("probability", noun, "mean probability", "share right"), rows, range(4), 2)
        print(f"  Calibration error: {_share(measures.calibration_error(bands))}\n")


def _share(value: float | None) -> str:
    return "-" if value is None else f"{value:.2f}"


def _plot(scored: Mapping[str, tuple[list[Judgement], int]]) -> str:
    curves = {name: _thinned(measures.curve(answers, wanted)) for name, (answers, wanted) in scored.items()}
    bands = {
        name: [(band.mean_probability, band.share_right) for band in measures.calibration(answers)]
        for name, (answers, _) in scored.items()
    }
    panels = (
        charts.Chart("Precision and recall", "recall", "precision", curves, shares=True),
        charts.Chart("Calibration", "mean probability", "share right", bands, shares=True, diagonal=True),
    )
    return charts.draw_chart(panels, standalone=True)


def _thinned(points: Iterable[tuple[float, float]]) -> list[tuple[float, float]]:
    """Of each series of points that fall on one spot of the plot, the first."""
    spots = groupby(points, lambda point: (round(point[0], 3), round(point[1], 3)))
    return [next(own) for _, own in spots]
