"""A finished run, as Arrow tables or a DataFrame."""

import os
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import pyarrow as pa

from knowitall.results.folder import Folder
from schemas.errors import InputError
from schemas.manifest import MANIFEST, Manifest, parse_manifest

if TYPE_CHECKING:
    import pandas

FACTS = "facts.parquet"
EVIDENCE = "evidence.parquet"
RECORDS = "records.parquet"
DOCUMENTS = "documents.parquet"
REJECTS = "rejects.parquet"


class RunResult:
    """What a job wrote. Each table is read when it is first used."""

    def __init__(self, folder: Folder, manifest: Manifest) -> None:
        self._folder = folder
        self.path: str = folder.path
        self.manifest: Manifest = manifest
        """The contents of run.json."""

    def __repr__(self) -> str:
        return f"<RunResult of {self.manifest.job} at {self.path}>"

    @cached_property
    def facts(self) -> pa.Table:
        """A row for each distinct fact of a discover run, at every probability."""
        return self._table(FACTS, "discover")

    @cached_property
    def evidence(self) -> pa.Table:
        """A row for each mention of a fact."""
        return self._table(EVIDENCE, "discover")

    @cached_property
    def records(self) -> pa.Table:
        """A row for each record of an extract run, and for each attribute that stands alone."""
        return self._table(RECORDS, "extract")

    @cached_property
    def documents(self) -> pa.Table:
        """The text of each page that extract read."""
        return self._table(DOCUMENTS, "extract")

    @cached_property
    def rejects(self) -> pa.Table:
        """A row for each input that was skipped, with the reason."""
        return self._folder.table(REJECTS)

    def to_pandas(
        self,
        name: str | Sequence[str] = (),
        *,
        min_probability: float = 0.0,
        evidence: bool = False,
        lone_values: bool = False,
    ) -> "pandas.DataFrame":
        """A row for each fact or record, best first, with a column for each argument or attribute.

        `name` chooses classes or relations. `evidence` gives a row for each mention of a fact instead, and
        `lone_values` adds the values that belong to no record.
        """
        from knowitall.results.frames import facts_frame, records_frame

        if not 0 <= min_probability <= 1:
            raise InputError(f"min_probability is {min_probability}. Give a number from 0 to 1.")
        names = (name,) if isinstance(name, str) else tuple(name)
        if self.manifest.job == "discover" and not lone_values:
            return facts_frame(self._folder, self.manifest, names, min_probability, evidence)
        if self.manifest.job == "extract" and not evidence:
            return records_frame(self._folder, self.manifest, names, min_probability, lone_values)
        _require_results(self.path, self.manifest)
        unfit = "lone_values" if self.manifest.job == "discover" else "evidence"
        raise InputError(f"{unfit}=True is not for a run of '{self.manifest.job}'. Leave it out.")

    def _table(self, name: str, job: str) -> pa.Table:
        if self.manifest.job != job:
            raise InputError(
                f"{self.path}: only '{job}' writes {name}, and this is from '{self.manifest.job}'."
            )
        return self._folder.table(name)


def open_run(path: str | os.PathLike[str]) -> RunResult:
    """Open the folder that a job's `out` named. It may be local, or an s3:// or gs:// address."""
    folder = Folder(os.fspath(path))
    return RunResult(folder, finished_manifest(folder))


def finished_manifest(folder: Folder) -> Manifest:
    manifest = parse_manifest(folder.read_bytes(MANIFEST), folder.path)
    if not manifest.finished:
        raise InputError(f"{folder.path}: the run is not finished. Repeat the command that began it.")
    return manifest


def open_results(path: str) -> tuple[Folder, Manifest]:
    """For commands: a run that has facts or records."""
    folder = Folder(path)
    manifest = finished_manifest(folder)
    _require_results(path, manifest)
    return folder, manifest


def _require_results(path: str, manifest: Manifest) -> None:
    if manifest.job not in ("discover", "extract"):
        raise InputError(f"{path}: this is the output of '{manifest.job}'. Give that of discover or extract.")
