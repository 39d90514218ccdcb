"""The `knowitall` command."""

import argparse
import atexit
import gc
import importlib
import io
import os
import pkgutil
import sys
from collections.abc import Sequence

from knowitall import commands
from runners.garbage import collecting_seldom
from runners.settings import hide_import_warning
from schemas.errors import InputError, RunError

_ORDER = (
    "discover",
    "index",
    "extract",
    "draft",
    "train",
    "add",
    "rescore",
    "show",
    "explain",
    "report",
    "review",
)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="knowitall",
        description="Turn text and web pages into facts and records, with probabilities and evidence.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND")
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    for name in sorted(names, key=lambda name: (*_ORDER, name).index(name)):
        importlib.import_module(f"{commands.__name__}.{name}").register(subparsers)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    atexit.register(gc.freeze)  # Or Python would spend a second on collecting what is about to be freed.
    try:
        with collecting_seldom():
            return _run(argv)
    except KeyboardInterrupt:
        print("knowitall: interrupted. The same command goes on from here.", file=sys.stderr)
        return 1


def _run(argv: Sequence[str] | None) -> int:
    parser = build_parser()
    words = sys.argv[1:] if argv is None else argv
    args, unknown = parser.parse_known_args(words)
    if "beam_args" not in args:
        if unknown:
            parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    elif unknown or any(word.startswith("--") and " " in word for word in words):
        # argparse takes the value of a flag that it lacks, or one with a space in it, for a positional.
        hide_import_warning()
        from runners.beam_flags import split_beam_flags

        own, beams = split_beam_flags(words)
        args, unknown = parser.parse_known_args(own)
        unknown = [*beams, *unknown]
    args.beam_args = tuple(unknown)
    if args.version:
        from importlib.metadata import version

        print(f"knowitall {version('knowitall')}")
        return 0
    if "run_command" not in args:
        parser.print_help(sys.stderr)
        return 2
    hide_import_warning()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A terminal may lack a name's letters.
    try:
        args.run_command(args)
        sys.stdout.flush()
    except (InputError, RunError) as error:
        print(f"knowitall: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    except BrokenPipeError:
        # The reader has what it wanted. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0
