"""Progress on standard error, and text that is safe to print."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager

from beam_pipelines.run.progress import Progress

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Text from a page, on one line and unable to steer a terminal."""
    return _CONTROL.sub(" ", text)


class TerminalProgress(Progress):
    """A spinner while a step runs, and a line with its time when it ends."""

    def __init__(self) -> None:
        from rich.console import Console

        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)

    @contextmanager
    def step(self, title: str) -> Iterator[None]:
        from rich import progress

        started = time.monotonic()
        columns = (
            progress.SpinnerColumn(),
            progress.TextColumn(title, markup=False),
            progress.TimeElapsedColumn(),
        )
        hidden = not self._console.is_terminal
        with progress.Progress(*columns, console=self._console, transient=True, disable=hidden) as display:
            display.add_task(title)
            yield
        self._console.print(f"{time.monotonic() - started:6.1f} s  {title}", style="dim")

    def note(self, message: str) -> None:
        self._console.print(printable(message))


def progress_display(quiet: bool) -> Progress:
    return Progress() if quiet else TerminalProgress()
