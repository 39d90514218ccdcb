"""How a driver tells the user what it is doing."""

from collections.abc import Iterator
from contextlib import contextmanager

from schemas.manifest import Manifest


class Progress:
    """Says nothing. The command line and notebooks have subclasses that draw a bar."""

    def expect(self, manifest: Manifest, workers: int, characters: int | None = None) -> None:
        """Told when a job begins, and again with the amount of its text once that is known."""

    @contextmanager
    def step(self, title: str) -> Iterator[None]:
        yield

    def note(self, message: str) -> None:
        pass
