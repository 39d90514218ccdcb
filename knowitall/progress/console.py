"""Progress on standard error."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table

from knowitall.progress.tracker import StagedProgress
from knowitall.terminal import printable

_BAR_WIDTH = 30


class ConsoleProgress(StagedProgress):
    """A line for each stage. A terminal has a bar under it, and a log has the time left in the line."""

    def __init__(self) -> None:
        super().__init__()
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)

    @contextmanager
    def showing(self, is_new_stage: bool) -> Iterator[None]:
        status, has_bar = self.status(), self._console.is_interactive
        if is_new_stage:
            self.note(status.stage if has_bar else f"{status.stage} ({status.timing})")
        if not has_bar:
            yield
            return
        with Live(console=self._console, transient=True, redirect_stdout=False, get_renderable=self._bar):
            yield

    def _bar(self) -> Table:
        _, share, timing = self.status()
        line = Table.grid(padding=(0, 2))
        line.add_row(ProgressBar(None if share is None else 1, share or 0, _BAR_WIDTH), timing)
        return line

    def note(self, message: str) -> None:
        self._console.print(printable(message))
