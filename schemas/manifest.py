"""run.json, and the names of what else a run directory holds."""

import json
from dataclasses import dataclass, field
from typing import Any

from schemas.codec import from_row
from schemas.errors import InputError

RUN_FORMAT = 1
MANIFEST = "run.json"
LEARNED_RULES = "learned.rules"


@dataclass(frozen=True, slots=True)
class InputFingerprint:
    """One --corpus argument: what it matched, and a digest of those files' paths, sizes and times."""

    path: str
    files: int
    bytes: int
    digest: str


@dataclass(frozen=True, slots=True)
class PredicateSummary:
    facts: int = 0
    sure: int = 0
    stopped: str = ""
    """Why the search for it ended."""
    trained: bool = False
    """False when there was too little text to train on, so that rule priors alone scored it."""
    seeds: tuple[tuple[str, ...], ...] = ()
    discriminators: tuple[str, ...] = ()
    subclasses: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class CycleSummary:
    cycle: int
    predicate: str
    downloads: int
    new_facts: int
    sure: int
    doubtful: int
    signal_to_noise: float | None
    """Sure over doubtful among the latest 100 facts; None when none of them is doubtful."""


@dataclass(slots=True)
class Manifest:
    format: int
    job: str
    """discover, extract, index or train."""
    version: str
    settings: dict[str, Any]
    inputs: list[InputFingerprint]
    finished: bool = False
    generation: int = 0
    counters: dict[str, int] = field(default_factory=dict)
    rejects: dict[str, int] = field(default_factory=dict)
    """How many inputs were skipped, by reason."""
    notes: list[str] = field(default_factory=list)
    """What the closing summary says beyond its figures."""
    predicates: dict[str, PredicateSummary] = field(default_factory=dict)
    cycles: list[CycleSummary] = field(default_factory=list)
    files: dict[str, int] = field(default_factory=dict)
    """After `add`: how many files of the paths given were new, changed and gone."""


def parse_manifest(data: bytes | None, run_path: str) -> Manifest:
    """`data` is None if the folder has no such file."""
    if data is None:
        raise InputError(f"{run_path}: there is no {MANIFEST} here. Give a folder that was named by --out.")
    try:
        row = json.loads(data)
        if row["format"] <= RUN_FORMAT:
            return from_row(Manifest, row)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"{run_path}/{MANIFEST}: the file is damaged, or was not written by knowitall."
        ) from error
    raise InputError(f"{run_path}: it has format {row['format']}, from a later release. Upgrade knowitall.")
