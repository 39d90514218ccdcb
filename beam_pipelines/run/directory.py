"""A run directory: its manifest, its resumable steps and its published tables."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import apache_beam as beam

from beam_pipelines.run import publishing
from beam_pipelines.run.estimate import add_estimate, record_cost, sampled_share
from beam_pipelines.run.inputs import FIRST_INPUTS, Inputs, input_differences
from beam_pipelines.run.lock import LOCK, locked
from beam_pipelines.run.progress import Progress
from runners.launcher import Launcher
from schemas.codec import to_row
from schemas.corpus import CorpusFile
from schemas.errors import InputError
from schemas.manifest import MANIFEST, RUN_FORMAT, Manifest, parse_manifest
from transforms.storage import files
from transforms.storage.beam import Spread
from transforms.storage.dataset import SCRATCH, Dataset, write_records
from transforms.storage.object_stores import require_reachable
from transforms.storage.tables import plan_table, write_table

_MARKER = "done.json"
_STATE = "state"
_STAGING = "publishing"
_FILE_BROWSERS_FILES = (".DS_Store", "Thumbs.db", "desktop.ini")
_NEWS = "Files in the paths given to 'add'"


class NothingRead(InputError):
    """The input gave no document. The run may then begin again with other inputs or options."""


class News(NamedTuple):
    """What `add` found."""

    text: str
    files: Mapping[str, int]
    """How many are new, changed and gone."""


@dataclass
class Run:
    path: str
    manifest: Manifest
    launcher: Launcher
    progress: Progress
    check_lock: Callable[[], None] = lambda: None
    news: News | None = None

    def folder(self, step: str) -> str:
        return files.join(self.path, _STATE, step)

    def is_done(self, step: str) -> bool:
        return files.exists(files.join(self.folder(step), _MARKER))

    def step(self, name: str, title: str, work: Callable[[str], object]) -> Any:
        """Do `work` in the step's folder unless that was done before. Gives its result as stored in JSON."""
        folder = self.folder(name)
        if not self.is_done(name):
            self.check_lock()
            files.delete_folder(folder)
            with self.progress.step(title), record_cost(folder, self.launcher.workers):
                result = work(folder)
                _delete_scratch(folder)
            self.check_lock()
            files.write_json(files.join(folder, _MARKER), result)
        return self.result(name)

    def result(self, step: str) -> Any:
        return files.read_json(files.join(self.folder(step), _MARKER))

    def publish(self, tables: Mapping[str, tuple[type, Sequence[Dataset[Any]]]], generation: int = 1) -> None:
        """Replace tables, by file name, and the manifest. An earlier generation is kept in generations/."""
        staging = self.folder(_STAGING)
        files.delete_folder(staging)
        with self.progress.step("Writing the tables"), record_cost(staging, self.launcher.workers):
            parts = [part for name, table in tables.items() for part in plan_table(name, *table)]
            with self.launcher.pipeline("tables") as pipeline:
                _ = pipeline | Spread(parts) | beam.Map(write_table, staging)
        self.check_lock()
        if generation > 1:
            publishing.keep_generation(self.path, tables, generation - 1)
        elif sampled_share(self.manifest) < 1:
            add_estimate(self.manifest, self.path)
        self._note_news()
        self.manifest.finished, self.manifest.generation = True, generation
        files.write_json(files.join(staging, MANIFEST), to_row(self.manifest))
        publishing.commit(staging, self.path, [part.name for part in parts])

    def leave_unchanged(self) -> None:
        """Ends an `add` that found nothing to do."""
        publishing.require_whole_tables(self.path, self.manifest)
        self._note_news()
        self.save_manifest()
        self.progress.note("The run has all of these documents already, so nothing was changed.")

    def _note_news(self) -> None:
        manifest, news = self.manifest, self.news
        manifest.notes = [note for note in manifest.notes if not note.startswith(_NEWS)]
        manifest.notes += [f"{_NEWS}: {news.text}."] if news else []
        manifest.files = dict(news.files) if news else {}

    def save_manifest(self) -> None:
        files.write_json(files.join(self.path, MANIFEST), to_row(self.manifest))


def _delete_scratch(folder: str) -> None:
    paths = (f"/{name}".partition(f"/{SCRATCH}/") for name in files.list_files(folder))
    for scratch in {parent + found for parent, found, _ in paths if found}:
        files.delete_folder(folder + scratch)


@contextmanager
def start_run(
    path: str,
    job: str,
    settings: Mapping[str, object],
    inputs: Inputs,
    launcher: Launcher,
    progress: Progress,
) -> Iterator[Run]:
    """Begin a run, or resume the one at `path` if it has the same job, settings and inputs."""
    path = files.absolute(path)
    settings = json.loads(json.dumps(settings))
    launcher.require_visible("--out", path)
    inputs.require_visible(launcher)
    require_reachable("--out", path)
    if not files.exists(files.join(path, MANIFEST)):
        _require_unused(path)
    with _opened(path, launcher) as check_lock:
        listing = files.join(path, FIRST_INPUTS)
        fresh = Manifest(RUN_FORMAT, job, version("knowitall"), dict(settings), list(inputs.fingerprints))
        stored = read_manifest(path) if files.exists(files.join(path, MANIFEST)) else None
        if stored and stored.job != job:
            raise InputError(f"--out {path}: it holds the output of '{stored.job}'. Choose another folder.")
        run = Run(path, fresh, launcher, progress, check_lock)
        if stored and (stored.finished or files.exists(listing)):
            _resume(run, stored, inputs)
        else:
            files.delete_folder(files.join(path, _STATE))
            run.save_manifest()
            write_records(listing, CorpusFile, inputs.files)
        if not run.manifest.finished:
            inputs.store_frames(path)
        progress.expect(run.manifest, launcher.workers)
        try:
            yield run
        except NothingRead:
            files.delete_file(listing)
            raise


def _resume(run: Run, stored: Manifest, inputs: Inputs) -> None:
    """`run` has the manifest of a new run, and is left with the one to go on from."""
    differences = _setting_differences(stored.settings, run.manifest.settings)
    if set(stored.inputs) != set(inputs.fingerprints):
        differences += input_differences(run.path, stored.finished, inputs.files)
    if differences:
        raise InputError(
            f"--out {run.path}: this run began with other inputs or settings, so nothing was changed:\n"
            + "".join(f"  {difference}\n" for difference in differences[:10])
            + "Choose another folder, or bring new and changed documents in with 'knowitall add'."
        )
    # The steps that this release left behind a first generation give its tables again.
    can_mend = (stored.generation, stored.version) == (1, run.manifest.version)
    if can_mend and (damaged := publishing.damaged_table(run.path, stored.job)):
        run.progress.note(f"{damaged} is damaged or missing, and is being written again.")
        run.manifest.settings = stored.settings
        run.save_manifest()
        return
    if stored.finished:
        publishing.require_whole_tables(run.path, stored)
    run.manifest = stored


@contextmanager
def reopen_run(path: str, launcher: Launcher, progress: Progress) -> Iterator[Run]:
    """Open a finished run, to write its next generation."""
    path = files.absolute(path)
    launcher.require_visible("RUN", path)
    require_reachable("RUN", path)
    read_manifest(path)
    with _opened(path, launcher) as check_lock:
        manifest = read_manifest(path)
        if not manifest.finished:
            raise InputError(f"{path}: the run is not finished. Repeat the command that began it.")
        yield Run(path, manifest, launcher, progress, check_lock)


@contextmanager
def _opened(path: str, launcher: Launcher) -> Iterator[Callable[[], None]]:
    """Lock the run, and tidy up after a process that was killed."""
    with locked(path) as check_lock:
        launcher.take_over(path)
        publishing.complete(files.join(path, _STATE, _STAGING), path)
        if files.is_local(path):
            for partial in Path(path).glob(".*.partial"):
                partial.unlink()
        yield check_lock


def read_manifest(path: str) -> Manifest:
    file = files.join(path, MANIFEST)
    return parse_manifest(files.read_bytes(file) if files.exists(file) else None, path)


def _require_unused(path: str) -> None:
    if files.is_local(path) and Path(path).is_file():
        raise InputError(f"--out {path}: this is a file. Name a new folder.")
    # A run that was killed before its manifest was written leaves only these.
    leftovers = (LOCK, f".{LOCK}.", f".{MANIFEST}.", f"{_STATE}/inputs.avro", f"{_STATE}/.inputs.avro.")
    if any(not entry.name.startswith(leftovers + _FILE_BROWSERS_FILES) for entry in files.walk(path)):
        raise InputError(f"--out {path}: the folder has other files in it. Name a new or empty one.")


def _setting_differences(before: object, now: object, name: str = "") -> list[str]:
    if isinstance(before, dict) and isinstance(now, dict):
        # A setting that the run's release did not have cannot differ.
        keys = before if name in ("", ".read") else dict.fromkeys([*before, *now])
        return [line for k in keys for line in _setting_differences(before.get(k), now.get(k), f"{name}.{k}")]
    if before == now:
        return []
    return [f"{name.lstrip('.')} was {json.dumps(before)[:80]}, and is now {json.dumps(now)[:80]}"]
