"""Checking the flags that pass through to Beam, which would ignore a misspelt one."""

import argparse
import difflib
import itertools
import re
from collections.abc import Iterable
from typing import NoReturn

from apache_beam.options.pipeline_options import PipelineOptions, _BeamArgumentParser

from runners.settings import RunnerSettings
from schemas.errors import InputError

_UNSUPPORTED = {
    "no_wait_until_finish": "each pipeline reads what the one before it wrote",
    "streaming": "the jobs are batch jobs",
    "template_location": "a job is several pipelines, and a classic template holds one",
    "output_executable_path": "a job is several pipelines, and a jar holds one",
    "dry_run": "each pipeline reads what the one before it wrote; try --sample",
    "update": "the jobs are batch jobs",
    "direct_num_workers": "--workers sets it",
    "direct_running_mode": "--workers sets it",
}
# Without its runner, such a flag would leave a job meant for a cluster running on this machine.
_RUNNER_OF = {"flink_master": "flink", "job_endpoint": "flink", "max_num_workers": "dataflow"}
_ADDRESSES = ("flink_master", "job_endpoint", "flink_job_server_jar", "s3_endpoint_url")
_SERVER_FLAG = re.compile(r"--[a-z0-9]+(_[a-z0-9]+)+")


class _Parser(_BeamArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(message)


class Options(PipelineOptions):
    """Beam takes several views for each transform, and parses all the flags again for each view."""

    def view_as(self, cls: type) -> PipelineOptions:
        views = self.__dict__.setdefault("_views", {})
        if cls not in views:
            views[cls] = super().view_as(cls)
        return views[cls]


def parse_beam_flags(settings: RunnerSettings, own_flags: Iterable[str] = ()) -> argparse.Namespace:
    """Beam's options by name. A suggestion for an unknown flag may also be one of `own_flags`.

    Flink has options that only its job server knows. `server_flags` lists those to ask it about.
    """
    parser = _beam_parser()
    flags = argparse.Namespace(server_flags=[])
    _, unknown = parser.parse_known_args(settings.beam_args, flags)
    for before, argument in itertools.pairwise(["", *unknown]):
        flag = argument.partition("=")[0]
        if settings.runner == "flink" and _SERVER_FLAG.fullmatch(flag):
            flags.server_flags.append(flag)
        elif argument.startswith("--") or before not in flags.server_flags:
            raise InputError(describe_unknown(argument, own_flags))
    given = {name for name, value in vars(flags).items() if value != parser.get_default(name)}
    for name in sorted(given & _UNSUPPORTED.keys()):
        raise InputError(f"--{name}: this option of Beam's cannot be used, since {_UNSUPPORTED[name]}.")
    for name in _ADDRESSES:
        # As from an unset shell variable. Beam would use its default.
        if name in given and getattr(flags, name) == "":
            raise InputError(f"--{name}: the value is empty.")
    for name, runner in _RUNNER_OF.items():
        if name in given and settings.runner != runner:
            raise InputError(f"--{name}: this option needs --runner {runner}.")
    return flags


def describe_unknown(argument: str, other_flags: Iterable[str]) -> str:
    if not argument.startswith("-"):
        return f"unexpected argument '{argument}'. Put quotes around a value that has spaces in it."
    flag = argument.partition("=")[0]
    known = [*other_flags, *_beam_parser()._option_string_actions]
    close = difflib.get_close_matches(flag, known, n=1, cutoff=0.75)
    advice = f"Did you mean {close[0]}?" if close else "See --help."
    return f"{flag}: neither knowitall nor Beam has this option. {advice}"


def _beam_parser() -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = _Parser(allow_abbrev=False, add_help=False, conflict_handler="resolve")
    for group in PipelineOptions.__subclasses__():
        if group.__module__.startswith("apache_beam."):
            group._add_argparse_args(parser)
    return parser
