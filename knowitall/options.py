"""Flags that several commands share."""

import argparse
import logging
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import TYPE_CHECKING, TypeAlias

from runners.settings import RUNNERS, RunnerSettings, sized_for
from schemas.corpus import ReadOptions

if TYPE_CHECKING:
    Subparsers: TypeAlias = argparse._SubParsersAction[argparse.ArgumentParser]
else:
    Subparsers = argparse._SubParsersAction

_FIELDS = ("url", "title", "text", "html", "site", "id")


def add_command(
    subparsers: Subparsers, name: str, summary: str, run: Callable[[argparse.Namespace], None]
) -> argparse.ArgumentParser:
    parser = subparsers.add_parser(name, help=summary, description=summary, allow_abbrev=False)
    parser.set_defaults(run_command=run)
    return parser


def positive_int(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number of 1 or more, not '{text}'")
    return int(text)


def positive_number(text: str) -> float:
    return _number(text, lambda value: 0 < value < float("inf"), "a number above 0")


def probability(text: str) -> float:
    return _number(text, lambda value: 0 <= value <= 1, "a number from 0 to 1")


def fraction(text: str) -> float:
    return _number(text, lambda value: 0 < value <= 1, "a number above 0 and at most 1")


def _number(text: str, allowed: Callable[[float], bool], expected: str) -> float:
    try:
        if allowed(value := float(text)):
            return value
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"expected {expected}, not '{text}'")


def add_corpus_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("corpus")
    group.add_argument(
        "--corpus",
        nargs="+",
        action="extend",
        default=[],
        metavar="PATH",
        help="a file, folder or glob on any Beam file system; may be repeated",
    )
    for name in _FIELDS:
        text = f"the JSON field or the column with the {name} (default: {name})"
        group.add_argument(f"--{name}-field", default=name, metavar="NAME", help=text)
    group.add_argument(
        "--max-document-mb",
        type=positive_number,
        default=ReadOptions().max_document_bytes / 2**20,
        metavar="MB",
        help="larger documents go to rejects (default: %(default)g)",
    )
    text = "keep only pages that their archive labels with this language, such as eng"
    group.add_argument("--language", metavar="CODE", help=text)
    text = "read only this share of the input, and estimate what the whole would cost"
    group.add_argument("--sample", type=fraction, default=1.0, metavar="FRACTION", help=text)


def read_options(args: argparse.Namespace) -> ReadOptions:
    fields = {f"{name}_field": getattr(args, f"{name}_field") for name in _FIELDS}
    return ReadOptions(
        **fields,
        max_document_bytes=int(args.max_document_mb * 2**20),
        language=args.language,
        sample=args.sample,
    )


def add_runner_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("runner", "Beam's own options, such as --flink_master, pass through.")
    group.add_argument("--runner", choices=RUNNERS, default="direct", help="where to run (default: direct)")
    group.add_argument(
        "--workers", type=positive_int, metavar="N", help="worker processes (default: all cores)"
    )
    group.add_argument("--quiet", action="store_true", help="show no progress")
    parser.set_defaults(
        beam_args=(), run_command=partial(_run_job, parser, parser.get_default("run_command"))
    )


def _run_job(
    parser: argparse.ArgumentParser, run: Callable[[argparse.Namespace], None], args: argparse.Namespace
) -> None:
    from runners.pool import open_pool

    # Pipelines give it one thread anyway, and its others would spin while they wait for work.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    settings = runner_settings(args)
    with _terminate_as_interrupt(), _plain_warnings(), open_pool(settings):
        if settings.beam_args:
            from runners.beam_flags import parse_beam_flags

            parse_beam_flags(settings, own_flags=parser._option_string_actions)
        run(args)


@contextmanager
def _terminate_as_interrupt() -> Iterator[None]:
    """Schedulers stop a command with SIGTERM, which must cancel a cluster's job as Ctrl-C does."""
    with ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():
            before = signal.signal(signal.SIGTERM, signal.default_int_handler)
            restore.callback(signal.signal, signal.SIGTERM, before)
            restore.callback(setattr, sys, "unraisablehook", sys.unraisablehook)
            sys.unraisablehook = partial(_interrupt_again, sys.unraisablehook)
        yield


def _interrupt_again(
    report: "Callable[[sys.UnraisableHookArgs], object]", lost: "sys.UnraisableHookArgs"
) -> None:
    """Python drops an interrupt that arrives inside a finalizer, and the job would go on."""
    if issubclass(lost.exc_type, KeyboardInterrupt):
        threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGTERM)).start()
    else:
        report(lost)


@contextmanager
def _plain_warnings() -> Iterator[None]:
    logger, handler = logging.getLogger("knowitall"), logging.StreamHandler()
    handler.setFormatter(logging.Formatter("knowitall: %(message)s"))
    logger.addHandler(handler)
    logger.propagate = False  # Beam gives the root logger a handler with a format of its own.
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.propagate = True


def add_models_option(parser: argparse.ArgumentParser) -> None:
    text = "where the pretrained models are kept; see 'knowitall models'"
    parser.add_argument("--models", metavar="FOLDER", help=text)


def add_model_option(parser: argparse.ArgumentParser) -> None:
    text = "an installed spaCy model or its folder (default: en_core_web_sm, fetched once)"
    parser.add_argument("--spacy-model", metavar="MODEL", help=text)


def runner_settings(args: argparse.Namespace) -> RunnerSettings:
    """Discover's are final here, since its workers are started before the job is imported."""
    settings = RunnerSettings(args.runner, args.workers, args.beam_args)
    has_more = any(getattr(args, name, None) for name in ("index", "engine", "urls", "sites"))
    return sized_for(settings, args.corpus) if hasattr(args, "max_reads") and not has_more else settings
