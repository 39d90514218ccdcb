"""Prism, Beam's own portable runner, with workers that are processes of their own and have no checkout."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from runners import boot
from runners.shipping import build_wheel

_POOL = """
import sys
from apache_beam.runners.worker.worker_pool_main import BeamFnExternalWorkerPoolServicer
from runners.loopback import loopback_only

with loopback_only():
    address, server = BeamFnExternalWorkerPoolServicer.start()
print(address, flush=True)
sys.stdin.read()
"""
# With -S, Python reads no .pth file, and so has the dependencies but not the editable install.
_PYTHON = (sys.executable, "-S", "-P")


class Prism(NamedTuple):
    beam_flags: tuple[str, ...]
    log: Path
    """Has what the workers print, too."""

    @property
    def flags(self) -> tuple[str, ...]:
        """Flink's launcher serves for any runner that speaks Beam's Job API."""
        return ("--runner=flink", *self.beam_flags)


@contextmanager
def prism(home: Path, *, warm: bool = False) -> Iterator[Prism]:
    """Each job starts a worker that fetches its code. A `warm` one has the wheel, and serves every job."""
    program = subprocess.check_output([Path(__file__).parents[1] / "scripts/prism"], text=True).strip()
    with ExitStack() as stack:
        endpoint = stack.enter_context(_serving([program], home))
        if warm:
            shutil.unpack_archive(build_wheel(home, pinned=False), home / "installed", "zip")
            kind, config = "EXTERNAL", stack.enter_context(_serving([*_PYTHON, "-c", _POOL], home))
        else:
            worker, start = home / "worker", shlex.join([*_PYTHON, shutil.copy(boot.__file__, home)])
            worker.write_text(f'#!/bin/sh\nexec {start} "$@"\n')
            worker.chmod(0o755)
            kind, config = "PROCESS", json.dumps({"command": str(worker)}, separators=(",", ":"))
        flags = (f"--job_endpoint={endpoint}", f"--environment_type={kind}", f"--environment_config={config}")
        yield Prism(flags, home / "log")


@contextmanager
def _serving(command: list[str], home: Path) -> Iterator[str]:
    """The address of a server that has no cache of the driver's, and ends when its standard input does."""
    environment = {
        **os.environ,
        **dict.fromkeys(("XDG_CACHE_HOME", "HF_HOME", "TMPDIR"), str(home)),
        **dict.fromkeys(
            ("PYTHONUNBUFFERED", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "BLIS_NUM_THREADS"), "1"
        ),
        "PYTHONPATH": os.pathsep.join([str(home / "installed"), sysconfig.get_path("purelib")]),
    }
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        (home / "log").open("a") as log,
        subprocess.Popen(command, **pipes, stderr=log, cwd=home, env=environment, text=True) as server,
    ):
        address = server.stdout.readline().strip()
        assert address, (home / "log").read_text()
        yield address
