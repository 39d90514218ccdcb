"""Changing a run's verdicts."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock

from knowitall.results.folder import Folder
from knowitall.results.reviews import read_reviews
from knowitall.review.corrections import record_verdicts
from schemas.errors import InputError
from schemas.facts import Verdict
from schemas.verdicts import VERDICTS, RecordVerdict, Reviews, Stratum, dump_reviews, standing, verdict_key


@dataclass(frozen=True)
class Decision:
    predicate: str
    arguments: tuple[str, ...]
    accepted: bool | None
    """None withdraws a verdict."""


def save_decisions(folder: Folder, decisions: Sequence[Decision]) -> None:
    def change(reviews: Reviews) -> Reviews:
        verdicts = standing(reviews.verdicts)
        for decision in decisions:
            key = verdict_key(decision.predicate, decision.arguments)
            if decision.accepted is None:
                verdicts.pop(key, None)
            else:
                verdicts[key] = Verdict(decision.predicate, decision.arguments, decision.accepted)
        return replace(reviews, verdicts=tuple(verdicts.values()))

    _update(folder, change)


def save_record_verdicts(folder: Folder, verdicts: Mapping[str, RecordVerdict | None]) -> None:
    """By record id. None withdraws a verdict, and so does rejecting a record that a person added."""

    def change(reviews: Reviews) -> Reviews:
        merged = {**record_verdicts(folder), **verdicts}
        return replace(
            reviews, records=tuple(own for own in merged.values() if own and (own.found or own.right))
        )

    _update(folder, change)


def save_sample(folder: Folder, strata: Sequence[Stratum]) -> None:
    """A predicate's new sample replaces its earlier one."""
    redrawn = {stratum.predicate for stratum in strata}

    def change(reviews: Reviews) -> Reviews:
        kept = [stratum for stratum in reviews.strata if stratum.predicate not in redrawn]
        return replace(reviews, strata=(*kept, *strata))

    _update(folder, change)


def _update(folder: Folder, change: Callable[[Reviews], Reviews]) -> None:
    with _locked(folder):
        reviews = read_reviews(folder)
        folder.write_bytes(VERDICTS, dump_reviews(replace(change(reviews), revision=reviews.revision + 1)))


@contextmanager
def _locked(folder: Folder) -> Iterator[None]:
    if not folder.is_local:
        yield
        return
    try:
        with FileLock(Path(folder.path, ".verdicts.lock")):
            yield
    except OSError as error:
        raise InputError(
            f"{folder.path}: {error.strerror}. Verdicts are kept there, so it must be writable."
        ) from error
