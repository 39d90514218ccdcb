"""The little that a driver asks of a Flink job manager directly."""

import ipaddress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import requests

from runners.cluster import wait_until_stopped
from schemas.errors import InputError, RunError

_TIMEOUT_SECONDS = 20
_ENDED = ("FINISHED", "FAILED", "CANCELED")


def is_this_machine(address: str) -> bool:
    host = urlsplit(address if "://" in address else f"//{address}").hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@dataclass(frozen=True)
class Overview:
    version: str
    """The major and minor release, by which Beam names its job servers."""
    task_managers: int
    slots: int


class JobManager:
    def __init__(self, address: str) -> None:
        self.url = (address if "://" in address else f"http://{address}").rstrip("/")

    def first_overview(self) -> Overview:
        """Before any job has run, a failure is more likely the address's than the cluster's."""
        try:
            return self.overview()
        except RunError as error:
            raise InputError(
                f"--flink_master: {error} Give the address of Flink's web interface, such as localhost:8081."
            ) from error

    def overview(self) -> Overview:
        try:
            answer = self._call("GET", "overview")
            version = ".".join(answer["flink-version"].split(".")[:2])
            return Overview(version, answer["taskmanagers"], answer["slots-total"])
        except (KeyError, TypeError) as error:
            raise RunError(f"What answers at {self.url} is not Flink.") from error

    def cancel(self, job_name: str) -> None:
        def running() -> list[str]:
            jobs = self._call("GET", "jobs/overview")["jobs"]
            return [job["jid"] for job in jobs if job["name"] == job_name and job["state"] not in _ENDED]

        for job_id in running():
            try:
                self._call("PATCH", f"jobs/{job_id}?mode=cancel")
            except RunError:
                if running():  # Or else it has just ended by itself.
                    raise
        wait_until_stopped(job_name, running, pause=0.5)

    def _call(self, method: str, path: str) -> Any:
        try:
            response = requests.request(method, f"{self.url}/{path}", timeout=_TIMEOUT_SECONDS)
            response.raise_for_status()
            return response.json()
        except requests.RequestException as error:
            raise RunError(f"No Flink job manager answers at {self.url} ({type(error).__name__}).") from error
