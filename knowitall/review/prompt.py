"""Reviewing at the terminal, one fact and one key at a time."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from knowitall.results.explain import print_mentions
from knowitall.results.text import counted, fact_name, heading, styled
from knowitall.review.store import Decision
from knowitall.selection import ACCEPTED
from knowitall.terminal import printable
from schemas.codec import Row

_KEYS = "y accept, n reject, s skip, u undo, q quit"
_EFFECTS = {"y": ("accepted", "green"), "n": ("rejected", "red"), "s": ("skipped", "dim")}


def ask_about(facts: Iterator[Row], total: int, save: Callable[[Decision], None]) -> list[Decision]:
    """Each answer is saved at once, so an interruption loses none."""
    seen: list[Row] = []
    answers: list[Decision | None] = []
    with _keyboard() as read_key:
        while len(answers) < total:
            if len(answers) == len(seen):
                seen.append(next(facts))
            fact = seen[len(answers)]
            key = _ask(fact, f"{len(answers) + 1:,} of {total:,}", read_key)
            if key == "q":
                break
            if key == "u":
                if answers and (undone := answers.pop()):
                    before = seen[len(answers)]["verdict"]
                    save(Decision(undone.predicate, undone.arguments, before == ACCEPTED if before else None))
                continue
            decision = (
                None if key == "s" else Decision(fact["predicate"], tuple(fact["arguments"]), key == "y")
            )
            if decision:
                save(decision)
            answers.append(decision)
    return [decision for decision in answers if decision]


def _ask(fact: Row, place: str, read_key: Callable[[], str]) -> str:
    figures = f"probability {fact['probability']:.3f}, {counted(fact['documents'], 'document')}"
    figures += f", {fact['verdict']} before" if fact["verdict"] else ""
    name = heading(fact_name(fact["arguments"]))
    print(f"{styled(place, 'dim')}  {printable(fact['predicate'])}: {name}  ({figures})")
    print_mentions(fact["evidence"])
    key = ""
    while key not in (*_EFFECTS, "u", "q"):
        print(f"{_KEYS}: ", end="", flush=True)
        key = read_key()
        print(styled(*_EFFECTS[key]) if key in _EFFECTS else "")
    print()
    return key


@contextmanager
def _keyboard() -> Iterator[Callable[[], str]]:
    """Single keys from a terminal, or else lines. The end of input reads as q."""
    if not sys.stdin.isatty() or sys.platform == "win32":
        yield lambda: (sys.stdin.readline() or "q").strip().lower()[:1]
        return
    import termios
    import tty

    def read_key() -> str:
        # People press Enter from habit.
        while (key := os.read(sys.stdin.fileno(), 1)).isspace():
            pass
        return "q" if key in (b"", b"\x04") else key.decode("latin-1").lower()

    before = termios.tcgetattr(sys.stdin)
    try:
        tty.setcbreak(sys.stdin, termios.TCSANOW)
        yield read_key
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, before)
