"""Reviewing at the terminal, one question and one key at a time."""

import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from knowitall.results.text import styled

_EFFECTS = {"y": ("accepted", "green"), "n": ("rejected", "red"), "s": ("skipped", "dim")}


class Question(ABC):
    """One fact or record. Each answer is saved at once, so an interruption loses none."""

    keys: Mapping[str, str] = {"y": "accept", "n": "reject", "s": "skip", "u": "undo", "q": "quit"}
    outcome: str | None = None
    """The verdict that it was given here."""

    @abstractmethod
    def show(self, place: str) -> None: ...

    @abstractmethod
    def answer(self, key: str) -> None:
        """Takes y, n, or a key that a subclass offers."""

    @abstractmethod
    def undo(self) -> None:
        """Restores the verdict that it had before."""


def ask_about(questions: Iterator[Question], total: int) -> list[str]:
    """Gives the outcomes."""
    seen: list[Question] = []
    position = 0
    with _terminal(single_keys=True):
        while position < total:
            if position == len(seen):
                seen.append(next(questions))
            question = seen[position]
            question.show(styled(f"{position + 1:,} of {total:,}", "dim"))
            key = _choice(question.keys)
            if key == "q":
                break
            if key == "u":
                position = position if question.outcome else max(0, position - 1)
                if seen[position].outcome:
                    seen[position].undo()
            elif key != "s":
                question.answer(key)
            position += key in _EFFECTS
    return [question.outcome for question in seen if question.outcome]


def read_line(request: str) -> str | None:
    """None at the end of input."""
    with _terminal(single_keys=False):
        print(request, end="", flush=True)
        line = sys.stdin.readline()
    if not (line and sys.stdin.isatty()):
        print()
    return line.strip() if line else None


def _choice(keys: Mapping[str, str]) -> str:
    key = ""
    while key not in keys:
        print(", ".join(map(" ".join, keys.items())), end=": ", flush=True)
        key = _read_key()
        print(styled(*_EFFECTS[key]) if key in _EFFECTS else "")
    print()
    return key


def _has_single_keys() -> bool:
    return sys.stdin.isatty() and sys.platform != "win32"


def _read_key() -> str:
    """A key from a terminal, or else a line. The end of input reads as q."""
    if not _has_single_keys():
        return (sys.stdin.readline() or "q").strip().lower()[:1]
    # People press Enter from habit.
    while (key := os.read(sys.stdin.fileno(), 1)).isspace():
        pass
    return "q" if key in (b"", b"\x04") else key.decode("latin-1").lower()


@contextmanager
def _terminal(single_keys: bool) -> Iterator[None]:
    """Has a terminal hand over each key unseen, or else lines that it shows and lets the user edit."""
    if not _has_single_keys():
        yield
        return
    import termios
    import tty

    before, mode = termios.tcgetattr(sys.stdin), termios.tcgetattr(sys.stdin)
    mode[tty.LFLAG] |= termios.ICANON | termios.ECHO
    mode[tty.IFLAG] |= termios.ICRNL
    try:
        if single_keys:
            tty.setcbreak(sys.stdin, termios.TCSANOW)
        else:
            termios.tcsetattr(sys.stdin, termios.TCSANOW, mode)
        yield
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, before)
