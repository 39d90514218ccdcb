"""What a run on a sample says of the cost of the whole run."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from runners.cluster import SHARED
from schemas.manifest import Manifest
from transforms.storage import files

_COST = "cost.json"
_OPENING = "This run read a sample"


@contextmanager
def record_cost(folder: str, workers: int) -> Iterator[None]:
    """Stores a step's cost in its folder, so that a resumed run still knows it."""
    started = time.monotonic()
    yield
    files.write_json(files.join(folder, _COST), {"worker_seconds": (time.monotonic() - started) * workers})


def sampled_share(manifest: Manifest) -> float:
    return float((manifest.settings.get("read") or {}).get("sample", 1))


def add_estimate(manifest: Manifest, run_path: str) -> None:
    """Scales up the time and space that the run has taken."""
    share = sampled_share(manifest)
    entries = list(files.walk(run_path))
    costs = (files.join(run_path, entry.name) for entry in entries if entry.name.endswith(f"/{_COST}"))
    seconds = sum(files.read_json(path)["worker_seconds"] for path in costs) / share
    size = sum(entry.size for entry in entries if not entry.name.startswith(SHARED)) / share
    manifest.counters.update(estimated_worker_seconds=round(seconds), estimated_bytes=round(size))
    manifest.notes = [note for note in manifest.notes if not note.startswith(_OPENING)]
    manifest.notes.append(
        f"{_OPENING}, {share * 100:g}% of the input. Estimate for the whole: {_rounded(seconds / 3600)} "
        f"worker-hours and {_size(size)} of storage. Start-up costs are scaled too, so a sample that "
        "takes less than a few minutes overstates the hours."
    )


def _rounded(value: float) -> str:
    return f"{float(f'{value:.2g}'):,.6f}".rstrip("0").rstrip(".")


def _size(size: float) -> str:
    unit, scale = next((pair for pair in (("TB", 1e12), ("GB", 1e9)) if size >= pair[1]), ("MB", 1e6))
    return f"{_rounded(size / scale)} {unit}"
