"""How a driver tells the user what it is doing."""

from collections.abc import Iterator
from contextlib import contextmanager


class Progress:
    """Says nothing. The command line passes a subclass that draws on standard error."""

    @contextmanager
    def step(self, title: str) -> Iterator[None]:
        yield

    def note(self, message: str) -> None:
        pass
