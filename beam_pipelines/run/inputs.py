"""The corpus that a job was given, and how it differs from the one that a run began with."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from schemas.corpus import CorpusFile
from schemas.identity import content_id
from schemas.manifest import InputFingerprint
from transforms.corpus.listing import list_corpus, require_readable
from transforms.storage import files
from transforms.storage.object_stores import require_reachable


@dataclass(frozen=True)
class Inputs:
    files: tuple[CorpusFile, ...] = ()
    fingerprints: tuple[InputFingerprint, ...] = ()


def list_inputs(paths: Sequence[str], run_path: str) -> Inputs:
    """List --corpus arguments. The run directory may lie inside one, and is left out."""
    for path in paths:
        require_reachable("--corpus", re.split(r"[*?\[]", path)[0])
    listed = {files.absolute(path): list_corpus(path, files.absolute(run_path)) for path in paths}
    corpus = sorted({file for found in listed.values() for file in found}, key=lambda file: file.path)
    if paths:
        require_readable(corpus)
    fingerprints = (
        InputFingerprint(path, len(found), sum(file.size for file in found), content_id(*map(repr, found)))
        for path, found in sorted(listed.items())
    )
    return Inputs(tuple(corpus), tuple(fingerprints))


def input_differences(before: Iterable[CorpusFile], now: Iterable[CorpusFile]) -> list[str]:
    old, new = {file.path: file for file in before}, {file.path: file for file in now}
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
