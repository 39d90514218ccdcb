"""What `add` was given, set against what the run holds."""

import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from beam_pipelines.run.directory import News, Run, read_manifest
from beam_pipelines.run.inputs import Inputs, Source, first_inputs, list_inputs
from beam_pipelines.run.ledger import HeldFile, Ledger, changed_among
from beam_pipelines.run.state import StepOutput
from beam_pipelines.sources.crawl import PAGES
from beam_pipelines.sources.intake import Intake, as_fetched
from schemas.corpus import CorpusFile, ReadOptions
from schemas.errors import InputError
from schemas.identity import content_id
from transforms.corpus.listing import covers, is_listable
from transforms.storage import files

_NAMED = 3


@dataclass(frozen=True)
class Changes:
    intake: Intake
    """It carries over all of the run's steps that have a ledger."""
    untraced: Sequence[StepOutput]
    """The steps of release 0.1.0 that stay. They do not know which file a document came from."""
    starts_over: bool
    """Whether such steps were given up, and their files are read again."""
    stands_alone: bool
    """Whether the run had nothing from these paths, so that it is a mistake if they give no document."""
    prefix: str
    """Of the steps that take this in."""

    def __bool__(self) -> bool:
        return bool(self.intake.to_read or self.intake.withdrawn or self.starts_over)


def find_changes(
    run: Run,
    sources: Sequence[Source],
    read: ReadOptions | None,
    steps: Sequence[StepOutput],
    reread_untraced: bool = False,
) -> Changes:
    """`steps` hold the run's documents. No `sources` stands for all the paths that it was ever given.

    The run's next manifest takes note of the inputs.
    """
    options = read or ReadOptions(**run.manifest.settings["read"])
    ledgers = {step: Ledger(step.run or run.path, step.step) for step in steps}
    traced = [step for step in steps if ledgers[step].exists()]
    untraced = [step for step in steps if step not in traced]
    held = {each.file.origin: each for step in traced for each in ledgers[step].read()}
    old = _Untraced.of(run, untraced, options)
    known = old.files | held
    sources = sources or _paths_of(run.path)
    if not sources:
        raise InputError("Nothing to add: give --corpus.")
    paths = [files.absolute(source) for source in sources if isinstance(source, str)]
    within = {origin for origin, each in known.items() if _is_within(each.file, paths)}
    inputs = list_inputs(sources, run.path, held=[known[origin].file for origin in within])
    inputs.require_visible(run.launcher)
    now = {file.origin: file for file in inputs.files}
    common = now.keys() & known.keys()
    changed = changed_among((known[origin], now[origin]) for origin in common)
    changed |= {origin for origin in common if read and known[origin].read != read}
    new, gone = now.keys() - known.keys(), within - now.keys()

    generation = run.manifest.generation + 1
    to_read = [HeldFile(now[origin], options, generation) for origin in sorted(new)]
    to_read += [HeldFile(now[o], read or known[o].read, known[o].arrival) for o in sorted(changed)]
    # Release 0.1.0 kept no list of what its own `add` read, so a file that looks new may not be.
    may_be_old = len(untraced) > 1 and any(_is_within(now[origin], old.paths) for origin in new)
    must_reread = may_be_old or bool((changed | gone) - held.keys())
    missing = [path for path in old.paths if path not in paths and not is_listable(path)]
    if must_reread and missing:
        raise InputError(
            f"{run.path}: it is from release 0.1.0, so a change means reading all of its files again, "
            f"and {missing[0]} is gone. Put that back, or name it with --corpus to drop its documents."
        )
    starts_over = must_reread or bool(reread_untraced and untraced and to_read and not missing)
    if starts_over:
        skip = held.keys() | new | changed | gone
        to_read += [HeldFile(file, options) for file in old.list_again(run.path) if file.origin not in skip]

    inputs.store_frames(run.path)
    _take_note(run, inputs, paths, new, changed, gone)
    withdrawn = frozenset(changed | gone)
    kept = [each for origin, each in held.items() if origin not in withdrawn]
    digest = content_id(*map(repr, to_read), *sorted(withdrawn))[:8]
    return Changes(
        Intake(to_read, options, traced, kept, withdrawn),
        [] if starts_over else untraced,
        starts_over,
        not within and not common,
        f"generation-{generation}-{digest}-",
    )


@dataclass(frozen=True)
class _Untraced:
    """What is known of the steps without a ledger."""

    runs: Collection[str]
    paths: Sequence[str]
    files: dict[str, HeldFile]

    @classmethod
    def of(cls, run: Run, steps: Sequence[StepOutput], options: ReadOptions) -> "_Untraced":
        runs = {step.run or run.path for step in steps}
        read = replace(options, **run.manifest.settings["read"])
        first = {file.origin: HeldFile(file, read) for path in runs for file in first_inputs(path)}
        return cls(runs, sorted({path for each in runs for path in _paths_of(each)}), first)

    def list_again(self, run_path: str) -> list[CorpusFile]:
        folders = [files.join(path, PAGES) for path in sorted(self.runs)]
        archives = (CorpusFile(files.join(f, e.name), e.size) for f in folders for e in files.walk(f))
        return [
            *list_inputs([path for path in self.paths if is_listable(path)], run_path).files,
            *as_fetched(archives),
        ]


def _paths_of(run_path: str) -> list[str]:
    return [given.path for given in read_manifest(run_path).inputs if not given.path.startswith("table:")]


def _is_within(file: CorpusFile, paths: Iterable[str]) -> bool:
    return not file.name and any(covers(path, file.path) for path in paths)


def _take_note(
    run: Run, inputs: Inputs, paths: Sequence[str], new: set[str], changed: set[str], gone: set[str]
) -> None:
    listed = {*paths, *(given.path for given in inputs.fingerprints)}
    run.manifest.inputs = [given for given in run.manifest.inputs if given.path not in listed]
    run.manifest.inputs += inputs.fingerprints
    kinds = {"new": new, "changed": changed, "gone": gone}
    parts = [f"{len(origins):,} {kind}{_some_of(origins)}" for kind, origins in kinds.items()]
    parts.append(f"{len(inputs.files) - len(new) - len(changed):,} unchanged")
    run.news = News(", ".join(parts), {kind: len(origins) for kind, origins in kinds.items()})


def _some_of(origins: Collection[str]) -> str:
    names = [*map(os.path.basename, sorted(origins)[:_NAMED]), *["..."] * (len(origins) > _NAMED)]
    return f" ({', '.join(names)})" if names else ""
