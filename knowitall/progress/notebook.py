"""Progress in a notebook's cell. It is plain HTML, so it needs no widget extension."""

import html
import importlib
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from knowitall.progress.stages import WRITING
from knowitall.progress.tracker import StagedProgress, Status, duration
from knowitall.terminal import printable

_REDRAW_SECONDS = 1


class NotebookProgress(StagedProgress):
    def __init__(self) -> None:
        super().__init__()
        self._handle = importlib.import_module("IPython.display").DisplayHandle()
        self._is_shown = False

    @contextmanager
    def showing(self, is_new_stage: bool) -> Iterator[None]:
        ended = threading.Event()

        def redraw() -> None:
            while not ended.wait(_REDRAW_SECONDS):
                self._draw(self.status())

        self._draw(self.status())
        thread = threading.Thread(target=redraw, name="progress", daemon=True)
        thread.start()
        has_failed = True
        try:
            yield
            has_failed = False
        finally:
            ended.set()
            thread.join()
            stage, share, _ = self.status()
            if has_failed:
                self._draw(Status("Stopped", share or 0, "the same call goes on from here"))
            elif stage == WRITING:
                self._draw(Status("Done", 1, duration(self.elapsed())))

    def _draw(self, status: Status) -> None:
        text = f"{status.stage}: {status.timing}"
        value = "" if status.share is None else f' value="{status.share:.3f}"'
        forms = {"text/html": f"<progress{value}></progress> {html.escape(text)}", "text/plain": text}
        (self._handle.update if self._is_shown else self._handle.display)(forms, raw=True)
        self._is_shown = True

    def note(self, message: str) -> None:
        print(printable(message))
