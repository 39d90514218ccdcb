"""The corpus that a job was given, and how it differs from the one that a run began with."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from beam_pipelines.run.ledger import HeldFile, Ledger, changed_among
from runners.launcher import Launcher
from schemas.corpus import CorpusFile, ReadOptions, Reject
from schemas.identity import content_id
from schemas.manifest import InputFingerprint
from transforms.corpus.formats import FileSlice, read_slice
from transforms.corpus.frames import Frame
from transforms.corpus.listing import NothingThere, covers, is_read, list_corpus, require_readable
from transforms.corpus.own_output import OWN_OUTPUT
from transforms.storage import files
from transforms.storage.dataset import read_records
from transforms.storage.object_stores import require_reachable

Source = str | Frame
"""A file, folder or glob, or a table in memory."""

FIRST_INPUTS = "state/inputs.avro"
_READING_STEPS = ("index", "pages", "load-engine")


@dataclass(frozen=True)
class Inputs:
    files: tuple[CorpusFile, ...] = ()
    fingerprints: tuple[InputFingerprint, ...] = ()
    frames: tuple[Frame, ...] = ()

    def store_frames(self, run_path: str) -> None:
        for frame in self.frames:
            files.write_bytes(_file_of(frame, run_path).path, frame.parquet)

    def require_visible(self, launcher: Launcher) -> None:
        for file in {os.path.dirname(file.path): file for file in self.files}.values():
            launcher.require_visible("--corpus", file.path)


def list_inputs(sources: Sequence[Source], run_path: str, held: Sequence[CorpusFile] = ()) -> Inputs:
    """List --corpus arguments. The run directory may lie inside one, and is left out.

    A path from which the run has `held` files may have none left.
    """
    run_path, frames = files.absolute(run_path), tuple(each for each in sources if isinstance(each, Frame))
    listed = {file.origin: [file] for file in (_file_of(frame, run_path) for frame in frames)}
    for path in (source for source in sources if isinstance(source, str)):
        require_reachable("--corpus", re.split(r"[*?\[]", path)[0])
        try:
            listed[files.absolute(path)] = list_corpus(path, run_path)
        except NothingThere:
            if not any(covers(files.absolute(path), file.path) for file in held):
                raise
    corpus = sorted({file for found in listed.values() for file in found}, key=lambda file: file.path)
    if sources and not held:
        require_readable(corpus)
    fingerprints = (
        InputFingerprint(path, len(found), sum(file.size for file in found), _digest(found))
        for path, found in sorted(listed.items())
    )
    return Inputs(tuple(corpus), tuple(fingerprints), frames)


def _file_of(frame: Frame, run_path: str) -> CorpusFile:
    name = f"table:{frame.digest}"
    return CorpusFile(stored_source(name, run_path), len(frame.parquet), name=name)


def stored_source(name: str, run_path: str) -> str:
    """Where an input that a manifest names can be read. The run has a copy of a table that was in memory."""
    digest = name.removeprefix("table:")
    return name if digest == name else files.join(run_path, "state", "tables", f"{digest}.parquet")


def _digest(found: Iterable[CorpusFile]) -> str:
    return content_id(*(f"{file.origin} {file.size} {file.modified}" for file in found))


def first_inputs(run_path: str) -> list[CorpusFile]:
    """The files that the run began with."""
    listing = files.join(run_path, FIRST_INPUTS)
    return list(read_records(listing, CorpusFile)) if files.exists(listing) else []


def input_differences(run_path: str, is_finished: bool, now: Iterable[CorpusFile]) -> list[str]:
    """What keeps a run from being resumed: not a file that was only touched, nor one that is not read."""
    old, new = (
        {file.origin: file for file in each if is_read(file)} for each in (first_inputs(run_path), now)
    )
    common = old.keys() & new.keys()
    changed = {origin for origin in common if old[origin].size != new[origin].size}
    touched = {origin for origin in common - changed if old[origin].modified != new[origin].modified}
    done = [s for s in _READING_STEPS if files.exists(files.join(run_path, "state", s, "done.json"))]
    if touched and (done or is_finished):
        ledgers = filter(Ledger.exists, (Ledger(run_path, step) for step in _READING_STEPS))
        held = {each.file.origin: each for ledger in ledgers for each in ledger.read()}
        changed |= changed_among((held.get(o) or HeldFile(old[o], ReadOptions()), new[o]) for o in touched)
    added = new.keys() - old.keys()
    kinds = {
        "is new": () if all(_is_own_output(new[origin]) for origin in added) else added,
        "is gone": old.keys() - new.keys(),
        "has changed": () if all(_is_own_output(new[origin]) for origin in changed) else changed,
    }
    return [
        f"{min(paths)} {kind}" + (f" (and {len(paths) - 1:,} more)" if len(paths) > 1 else "")
        for kind, paths in kinds.items()
        if paths
    ]


def _is_own_output(file: CorpusFile) -> bool:
    first = None if file.name else next(read_slice(FileSlice(file), ReadOptions()), None)
    return isinstance(first, Reject) and first.reason == OWN_OUTPUT
