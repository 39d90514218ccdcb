"""A job's many steps as a few stages in a user's words, and what each is likely to take."""

import math
from dataclasses import dataclass

from schemas.manifest import Manifest

FETCHING = "Fetching pages"
READING = "Reading the documents"
FINDING = "Finding candidates"
JUDGING = "Judging the candidates"
WEIGHING = "Weighing the evidence"
EXTRACTING = "Extracting records"
TRAINING = "Learning from your labels"
WRITING = "Writing the results"

STAGE_OF_STEP = {
    "Fetching pages": FETCHING,
    "Indexing the corpus": READING,
    "Reading the pages": READING,
    "Checking the engines": FINDING,
    "Applying the rules": FINDING,
    "Counting phrases": FINDING,
    "Finding every name": FINDING,
    "Reading names": JUDGING,
    "Learning from the reviews": JUDGING,
    "Reading relations": WEIGHING,
    "Collecting the evidence": WEIGHING,
    "Extracting records": EXTRACTING,
    "Matching labels to pages": TRAINING,
    "Training the classifier": TRAINING,
    "Weighing the evidence": TRAINING,
    "Writing the tables": WRITING,
}
"""Any other step, such as the scoring that each cycle repeats, belongs to the stage before it."""

_SECONDS_A_READ = 0.05
_BUDGET_SPENT_FROM_MEGABYTES = 0.4
_OPEN_ENDED = ("engines", "counter", "fetch", "max_pages", "max_minutes", "cutoff", "reader")


@dataclass(frozen=True)
class _Cost:
    """Seconds on the machine of docs/benchmarks.md. A job's own pace corrects them as it goes."""

    to_start: float
    a_megabyte: float = 0.0
    budgets: float = 0.0
    """How many times --max-reads the pretrained models may be asked."""


def forecast(manifest: Manifest, workers: int, characters: int | None) -> dict[str, float]:
    """The seconds of each stage, in order. Empty where servers or budgets decide, or the size is unknown."""
    settings = manifest.settings
    if any(map(settings.get, _OPEN_ENDED)) or (characters is None and manifest.finished):
        return {}
    if characters is None:
        characters = sum(given.bytes for given in manifest.inputs) * (settings.get("read") or {}).get(
            "sample", 1
        )
    megabytes = characters / 1e6
    reads = settings.get("max_reads", 0) * min(1, math.sqrt(megabytes / _BUDGET_SPENT_FROM_MEGABYTES))
    return {
        stage: cost.to_start
        + (cost.a_megabyte * megabytes + cost.budgets * reads * _SECONDS_A_READ) / workers
        for stage, cost in _costs(manifest).items()
    }


def _costs(manifest: Manifest) -> dict[str, _Cost]:
    if manifest.job == "extract":
        return {READING: _Cost(1, 0.1), EXTRACTING: _Cost(4, 2.8), WRITING: _Cost(0.5, 0.02)}
    if manifest.job == "index":
        return {READING: _Cost(1, 0.12), WRITING: _Cost(0.5)}
    if manifest.job != "discover":
        return {}
    if manifest.settings["method"] == "paper":
        return {READING: _Cost(1, 0.12), FINDING: _Cost(6, 0.2), WRITING: _Cost(0.5, 0.01)}
    relations = len(manifest.settings["focus"]["relations"])
    return {
        READING: _Cost(1, 0.12),
        FINDING: _Cost(6, 1.4),
        JUDGING: _Cost(4, 0.25, 1),
        WEIGHING: _Cost(3, 0.25 + 0.5 * bool(relations), min(2, relations / 2)),
        WRITING: _Cost(0.5, 0.03),
    }
