"""The corpus that a job was given, and how it differs from the one that a run began with."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from schemas.corpus import CorpusFile
from schemas.identity import content_id
from schemas.manifest import InputFingerprint
from transforms.corpus.frames import Frame
from transforms.corpus.listing import list_corpus, require_readable
from transforms.storage import files
from transforms.storage.object_stores import require_reachable

Source = str | Frame
"""A file, folder or glob, or a table in memory."""


@dataclass(frozen=True)
class Inputs:
    files: tuple[CorpusFile, ...] = ()
    fingerprints: tuple[InputFingerprint, ...] = ()
    frames: tuple[Frame, ...] = ()

    def store_frames(self, run_path: str) -> None:
        for frame in self.frames:
            files.write_bytes(_file_of(frame, run_path).path, frame.parquet)


def list_inputs(sources: Sequence[Source], run_path: str) -> Inputs:
    """List --corpus arguments. The run directory may lie inside one, and is left out."""
    run_path, frames = files.absolute(run_path), tuple(each for each in sources if isinstance(each, Frame))
    listed = {file.origin: [file] for file in (_file_of(frame, run_path) for frame in frames)}
    for path in (source for source in sources if isinstance(source, str)):
        require_reachable("--corpus", re.split(r"[*?\[]", path)[0])
        listed[files.absolute(path)] = list_corpus(path, run_path)
    corpus = sorted({file for found in listed.values() for file in found}, key=lambda file: file.path)
    if sources:
        require_readable(corpus)
    fingerprints = (
        InputFingerprint(path, len(found), sum(file.size for file in found), _digest(found))
        for path, found in sorted(listed.items())
    )
    return Inputs(tuple(corpus), tuple(fingerprints), frames)


def _file_of(frame: Frame, run_path: str) -> CorpusFile:
    path = files.join(run_path, "state", "tables", f"{frame.digest}.parquet")
    return CorpusFile(path, len(frame.parquet), name=f"table:{frame.digest}")


def _digest(found: Iterable[CorpusFile]) -> str:
    return content_id(*(f"{file.origin} {file.size} {file.modified}" for file in found))


def input_differences(before: Iterable[CorpusFile], now: Iterable[CorpusFile]) -> list[str]:
    old, new = ({file.origin: (file.size, file.modified) for file in each} for each in (before, now))
    kinds = {
        "is new": new.keys() - old.keys(),
        "is gone": old.keys() - new.keys(),
        "has changed": {path for path in old.keys() & new.keys() if old[path] != new[path]},
    }
    return [
        f"{min(paths)} {kind}" + (f" (and {len(paths) - 1:,} more)" if len(paths) > 1 else "")
        for kind, paths in kinds.items()
        if paths
    ]
