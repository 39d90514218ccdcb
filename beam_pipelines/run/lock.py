"""Keeping a second process out of a run directory."""

import logging
import os
import socket
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TypedDict

import psutil
from filelock import FileLock, Timeout

from schemas.errors import InputError, RunError
from transforms.storage import files

LOCK = ".lock"
_RENEW_SECONDS = 20.0
_LEASE_SECONDS = 120
_LOOK_SECONDS = 2.0
# Of two processes that write a lease within this time, only the later one finds its own there.
_RACE_SECONDS = 0.5


class _Claim(TypedDict):
    token: str
    host: str
    machine: str
    pid: int
    expires: float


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
        self._claim = {
            "token": uuid.uuid4().hex,
            "host": socket.gethostname(),
            "machine": _this_machine(),
            "pid": os.getpid(),
        }

    @contextmanager
    def held(self) -> Iterator[Callable[[], None]]:
        if claim := self._read():
            self._outlast(claim)
        self._write()
        time.sleep(_RACE_SECONDS)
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

    def _outlast(self, claim: _Claim) -> None:
        """Returns once the holder is known to be dead. A scheduler's retry comes before the claim ends."""
        seconds = min(claim["expires"] - time.time(), _LEASE_SECONDS)
        if seconds <= 0:
            return
        if claim.get("machine") == self._claim["machine"]:
            if psutil.pid_exists(claim["pid"]):
                raise self._refusal(claim)
            return
        logging.getLogger("knowitall").warning(
            f"Waiting up to {seconds:.0f} s to see whether {claim['host']} is still working on this run."
        )
        deadline = time.monotonic() + seconds
        while (latest := self._read()) == claim and time.monotonic() < deadline:
            time.sleep(_LOOK_SECONDS)
        if latest and latest != claim:
            raise self._refusal(latest)

    def _renew(self, released: threading.Event) -> None:
        while not released.wait(_RENEW_SECONDS):
            with suppress(Exception):  # If it lasts, the check at the end of the step reports it.
                self._check()
                self._write()

    def _check(self) -> None:
        if (claim := self._read()) and claim["token"] != self._claim["token"]:
            raise self._refusal(claim)

    def _read(self) -> _Claim | None:
        claim: _Claim | None = files.read_json(self._file) if files.exists(self._file) else None
        return claim

    def _write(self) -> None:
        files.write_json(self._file, {**self._claim, "expires": time.time() + _LEASE_SECONDS})

    def _refusal(self, claim: _Claim) -> RunError:
        return RunError(
            f"{self._run_path}: another process is working on this run ({claim['pid']} on {claim['host']}). "
            "Wait for it, or stop it."
        )


def _this_machine() -> str:
    """Where process ids mean the same. Containers may have the same host name and the same ids."""
    try:
        return Path("/proc/sys/kernel/random/boot_id").read_text().strip() + os.readlink("/proc/self/ns/pid")
    except OSError:
        return socket.gethostname()
