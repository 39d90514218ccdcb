"""Keeping a second process out of a run directory."""

import os
import socket
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil
from filelock import FileLock, Timeout

from schemas.errors import InputError, RunError
from transforms.storage import files

LOCK = ".lock"
_RENEW_SECONDS = 20.0
_LEASE_SECONDS = 120
# Of two processes that write a lease within this time, only the later one finds its own there.
_SETTLE_SECONDS = 0.5


@contextmanager
def locked(path: str) -> Iterator[Callable[[], None]]:
    """Gives a function that raises if the run has since passed to another process."""
    if not files.is_local(path):
        with _Lease(path).held() as check:
            yield check
        return
    with ExitStack() as stack:
        try:
            Path(path).mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(Path(path, LOCK), timeout=0))
        except Timeout as error:
            raise RunError(
                f"{path}: another process is working on this run. Wait for it, or stop it."
            ) from error
        except OSError as error:
            raise InputError(f"--out {path}: {error.strerror}. Name a folder you can write to.") from error
        yield lambda: None


class _Lease:
    """Object stores have no lock that ends with its process, so the holder renews a claim that expires."""

    def __init__(self, run_path: str) -> None:
        self._run_path, self._file = run_path, files.join(run_path, LOCK)
        self._claim = {"token": uuid.uuid4().hex, "host": socket.gethostname(), "pid": os.getpid()}

    @contextmanager
    def held(self) -> Iterator[Callable[[], None]]:
        if (claim := self._read()) and _is_live(claim):
            raise self._refusal(claim)
        self._write()
        time.sleep(_SETTLE_SECONDS)
        self._check()
        released = threading.Event()
        renewer = threading.Thread(target=self._renew, args=(released,), daemon=True)
        renewer.start()
        try:
            yield self._check
        finally:
            released.set()
            renewer.join()
            with suppress(Exception):  # It is another's by now, or it will expire.
                self._check()
                files.delete_file(self._file)

    def _renew(self, released: threading.Event) -> None:
        while not released.wait(_RENEW_SECONDS):
            with suppress(Exception):  # If it lasts, the check at the end of the step reports it.
                self._check()
                self._write()

    def _check(self) -> None:
        if (claim := self._read()) and claim["token"] != self._claim["token"]:
            raise self._refusal(claim)

    def _read(self) -> Any:
        return files.read_json(self._file) if files.exists(self._file) else None

    def _write(self) -> None:
        files.write_json(self._file, {**self._claim, "expires": time.time() + _LEASE_SECONDS})

    def _refusal(self, claim: Any) -> RunError:
        return RunError(
            f"{self._run_path}: another process is working on this run ({claim['pid']} on {claim['host']}). "
            f"Wait for it, or stop it. If it has died, its claim ends within {_LEASE_SECONDS} seconds."
        )


def _is_live(claim: Any) -> bool:
    has_died = claim["host"] == socket.gethostname() and not psutil.pid_exists(claim["pid"])
    return bool(claim["expires"] > time.time()) and not has_died
