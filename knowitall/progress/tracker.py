"""Which stage a job is in, and how long it still needs."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import NamedTuple

from beam_pipelines.run.progress import Progress
from knowitall.progress.stages import STAGE_OF_STEP, forecast
from schemas.manifest import Manifest

_TRUSTED_SECONDS = 10
"""The forecast counts as much as this much of the job's own pace."""
_STILL_TO_COME = 0.2
"""Of what a stage has taken so far, once it has overrun."""


class Status(NamedTuple):
    stage: str
    share: float | None
    """Of the whole job. None if its end cannot be foreseen."""
    timing: str


class StagedProgress(Progress):
    """Subclasses draw `status()` while `showing` is open."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._expected: dict[str, float] = {}
        self._began: dict[str, float] = {}
        self._stage, self._share = "", 0.0

    def expect(self, manifest: Manifest, workers: int, characters: int | None = None) -> None:
        self._expected = forecast(manifest, workers, characters)

    @contextmanager
    def step(self, title: str) -> Iterator[None]:
        stage = STAGE_OF_STEP.get(title, self._stage or title)
        if is_new := stage not in self._began:
            self._stage, self._began = stage, {**self._began, stage: self._clock()}
        with self.showing(is_new):
            yield

    def showing(self, is_new_stage: bool) -> AbstractContextManager[object]:
        raise NotImplementedError

    def elapsed(self) -> float:
        return self._clock() - min(self._began.values())

    def status(self) -> Status:
        elapsed, left = self.elapsed(), self._seconds_left()
        if left is None:
            return Status(self._stage, None, f"{duration(elapsed)} so far")
        self._share = max(self._share, elapsed / (elapsed + left))
        return Status(self._stage, self._share, f"about {duration(_rough(left))} left")

    def _seconds_left(self) -> float | None:
        """A resumed job skips stages, so only those that it has begun tell its pace."""
        expected, began = self._expected, self._began
        if self._stage not in expected:
            return None
        stages, now = list(expected), self._clock()
        spent, own = now - began[self._stage], expected[self._stage]
        taken = began[self._stage] - min(began[stage] for stage in began if stage in expected)
        foreseen = sum(expected.get(stage, 0) for stage in began) - own
        pace = (_TRUSTED_SECONDS + taken) / (_TRUSTED_SECONDS + foreseen)
        pace = max(pace, (_TRUSTED_SECONDS + taken + spent) / (_TRUSTED_SECONDS + foreseen + own))
        later = sum(expected[stage] for stage in stages[stages.index(self._stage) + 1 :])
        return max(pace * own - spent, _STILL_TO_COME * spent) + pace * later


def _rough(seconds: float) -> float:
    step = 5 if seconds < 60 else 60 if seconds < 3600 else 600
    return max(step, round(seconds / step) * step)


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    parts = ((minutes // 60, "h"), (minutes % 60, "min"), (rest * (minutes < 60), "s"))
    return " ".join(f"{amount} {unit}" for amount, unit in parts if amount) or "0 s"
