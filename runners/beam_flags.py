"""Checking the flags that pass through to Beam, which would ignore a misspelt one."""

import argparse
import difflib
import itertools
import re
from collections.abc import Iterable, Sequence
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
_PASSWORD_IN_ADDRESS = re.compile(r"(\w+://)?[^/:@{]*:[^/@]*@(?!sha256:)")
_SECRET = re.compile(r"secret|(token|password|api_?key|connection_string)\b", re.IGNORECASE)
_WORKERS_SETTINGS = ("environment_config", "environment_options")
_VARIABLE = re.compile(r'(\w+)(?:=|"\s*:)')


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


def split_beam_flags(arguments: Sequence[str]) -> tuple[list[str], list[str]]:
    """The command's own arguments, and Beam's. argparse would take a value of Beam's for the focus file."""
    actions = _beam_parser()._option_string_actions
    own: list[str] = []
    beams: list[str] = []
    awaits_value = False
    for argument in arguments:
        flag, has_value, _ = argument.partition("=")
        is_beams = flag != "--runner" and (flag in actions or bool(_SERVER_FLAG.fullmatch(flag)))
        (beams if is_beams or (awaits_value and not argument.startswith("--")) else own).append(argument)
        awaits_value = is_beams and not has_value and (flag not in actions or actions[flag].nargs != 0)
    return own, beams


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
    _require_no_secrets(settings, flags, given)
    return flags


def _require_no_secrets(settings: RunnerSettings, flags: argparse.Namespace, given: set[str]) -> None:
    """A cluster shows a job's options to whoever can see the job. No message here repeats a value."""
    for name in given:
        if _PASSWORD_IN_ADDRESS.match(str(getattr(flags, name))):
            raise InputError(
                f"--{name}: an address may hold no password, since it is shown in messages. "
                "Set a store's keys in the environment, and Flink's password in ~/.netrc."
            )
    if settings.runner == "direct":
        return
    # With a secret manager, Beam's options for AWS only say where the keys are.
    references = ("aws_", "s3_") if flags.aws_credentials_secret_manager else ()
    names = {*given, *(flag.removeprefix("--") for flag in flags.server_flags)}
    for name in sorted(names - {"aws_credentials_secret_manager"}):
        shown = name
        if name in _WORKERS_SETTINGS:
            shown = " ".join(_VARIABLE.findall(str(getattr(flags, name))))
        if _SECRET.search(shown) and not (name in given and name.startswith(references)):
            raise InputError(
                f"--{name}: the cluster would show this secret to whoever can see the job. Give the driver "
                "and the workers a role, or their keys in their own environments, as AWS_SECRET_ACCESS_KEY."
            )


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
