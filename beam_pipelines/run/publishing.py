"""Replacing a run's tables and manifest as one change, which a crash cannot leave half made.

All files are first written to a staging folder. The list of their names, written last, commits
the change: whoever next holds the run's lock completes it.
"""

import os
from collections.abc import Iterable, Sequence

import pyarrow as pa
import pyarrow.parquet as pq

from schemas.errors import InputError
from schemas.manifest import MANIFEST, Manifest
from transforms.storage import files

_COMMIT = "commit.json"
_TABLES = {"discover": ("facts", "evidence"), "extract": ("records", "documents")}


def keep_generation(run_path: str, tables: Iterable[str], generation: int) -> None:
    """Copy the present tables and manifest to generations/, unless that was done before."""
    kept = files.join(run_path, "generations", str(generation))
    if not files.exists(files.join(kept, MANIFEST)):
        for name in (*(name for table in tables for name in _files_of(run_path, table)), MANIFEST):
            files.copy_file(files.join(run_path, name), files.join(kept, name))


def commit(staging: str, run_path: str, names: Sequence[str]) -> None:
    """`staging` holds the files `names` and the new manifest."""
    files.write_json(files.join(staging, _COMMIT), list(names))
    complete(staging, run_path)


def complete(staging: str, run_path: str) -> None:
    """Carry out a committed change, from wherever it stopped."""
    if not files.exists(files.join(staging, _COMMIT)):
        return
    names = files.read_json(files.join(staging, _COMMIT))
    manifest = files.join(run_path, MANIFEST)
    if files.exists(files.join(staging, MANIFEST)):
        # Until the last move the tables are of two generations, and readers must not trust them.
        files.write_json(manifest, {**files.read_json(manifest), "finished": False})
        for table in dict.fromkeys(name.partition("/")[0] for name in names):
            _move_table(staging, run_path, table, names)
        files.move_file(files.join(staging, MANIFEST), manifest)
    files.delete_file(files.join(staging, _COMMIT))
    files.delete_folder(staging)


def _move_table(staging: str, run_path: str, table: str, names: Sequence[str]) -> None:
    source, target = files.join(staging, table), files.join(run_path, table)
    if not files.is_local(run_path):
        for name in set(_files_of(run_path, table)).difference(names):
            files.delete_file(files.join(run_path, name))
        for name in set(_files_of(staging, table)).intersection(names):
            files.move_file(files.join(staging, name), files.join(run_path, name))
    elif os.path.exists(source):
        if os.path.exists(target) and (os.path.isdir(source) or os.path.isdir(target)):
            os.rename(target, f"{source}.old")  # Only a file can be replaced in one move.
        os.replace(source, target)


def damaged_table(run_path: str, job: str) -> str | None:
    """The first that is missing, or has lost the end without which Parquet cannot be read."""
    for table in (f"{name}.parquet" for name in (*_TABLES.get(job, ()), "rejects")):
        if not (names := _files_of(run_path, table)):
            return table
        try:
            for name in names:
                with files.open_file(files.join(run_path, name)) as stream:
                    pq.read_metadata(stream)
        except (OSError, pa.ArrowException):
            return table
    return None


def require_whole_tables(run_path: str, manifest: Manifest) -> None:
    if table := damaged_table(run_path, manifest.job):
        fix = "'knowitall rescore' writes it again" if manifest.job == "discover" else "Begin a new run"
        raise InputError(f"{files.join(run_path, table)} is damaged or missing. {fix}.")


def _files_of(folder: str, table: str) -> list[str]:
    path = files.join(folder, table)
    parts = [f"{table}/{name}" for name in files.list_files(path)]
    return parts or [table] * files.exists(path)
