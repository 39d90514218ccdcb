"""Progress on standard error, and text that is safe to print."""

import re

from beam_pipelines.run.progress import Progress

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Text from a page, on one line and unable to steer a terminal."""
    return _CONTROL.sub(" ", text)


def progress_display(quiet: bool) -> Progress:
    from knowitall.progress.console import ConsoleProgress  # rich is slow to import.

    return Progress() if quiet else ConsoleProgress()
