"""The little that a driver asks of a Flink job manager directly."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter
from urllib3 import Retry

from runners.cluster import wait_until_stopped
from schemas.errors import InputError, RunError

_TIMEOUT_SECONDS = 20
_ENDED = ("FINISHED", "FAILED", "CANCELED")
_PORTS = {"": 8081, "http": 80, "https": 443}
# About a minute in all, which is enough for a new job manager to be elected.
_RETRY = Retry(6, backoff_factor=1, status_forcelist=(502, 503, 504), allowed_methods=("GET", "PATCH"))


@dataclass(frozen=True)
class Overview:
    version: str
    """The major and minor release, by which Beam names its job servers."""
    task_managers: int
    slots: int
    free_slots: int


class JobManager:
    def __init__(self, address: str) -> None:
        try:
            parts = urlsplit(address if "://" in address else f"//{address}")
            # Always with its port, since Beam's job server would take none to mean 8081.
            host = parts.netloc if parts.port else f"{parts.netloc}:{_PORTS[parts.scheme]}"
        except (KeyError, ValueError) as error:
            raise InputError(f"--flink_master {address}: expected HOST:PORT, or a web address.") from error
        self.url = f"{parts.scheme or 'http'}://{host}{parts.path}".rstrip("/")
        self.is_plain = self.url == f"http://{host}"
        """Whether Beam's job server can reach it. That drops the scheme, and knows no path."""
        self._session = requests.Session()

    def first_overview(self) -> Overview:
        """Before any job has run, a failure is more likely the address's than the cluster's."""
        try:
            overview = self.overview()
        except RunError as error:
            raise InputError(
                f"--flink_master: {error} Give the address of Flink's web interface, such as localhost:8081."
            ) from error
        self._session.mount(self.url, HTTPAdapter(max_retries=_RETRY))
        return overview

    def overview(self) -> Overview:
        try:
            answer = self.call("GET", "overview")
            version = ".".join(answer["flink-version"].split(".")[:2])
            return Overview(version, answer["taskmanagers"], answer["slots-total"], answer["slots-available"])
        except (KeyError, TypeError) as error:
            raise RunError(f"What answers at {self.url} is not Flink.") from error

    def task_manager_ports(self) -> list[int]:
        return [each["dataPort"] for each in self.call("GET", "taskmanagers")["taskmanagers"]]

    def cause_of_failure(self, job_name: str) -> str:
        """Java's report on the last job of this name, if that has one."""
        for job in sorted(self._jobs(job_name), key=lambda job: job["start-time"])[-1:]:
            for entry in self.call("GET", f"jobs/{job['jid']}/exceptions")["exceptionHistory"]["entries"]:
                return str(entry["stacktrace"])
        return ""

    def cancel(self, job_name: str) -> None:
        def running() -> list[str]:
            return [job["jid"] for job in self._jobs(job_name) if job["state"] not in _ENDED]

        for job_id in running():
            try:
                self.call("PATCH", f"jobs/{job_id}?mode=cancel")
            except RunError:
                if running():  # Or else it has just ended by itself.
                    raise
        wait_until_stopped(job_name, running, pause=0.5)

    def call(self, method: str, path: str) -> Any:
        try:
            response = self._session.request(method, f"{self.url}/{path}", timeout=_TIMEOUT_SECONDS)
            response.raise_for_status()
            return response.json()
        except requests.RequestException as error:
            raise RunError(f"No Flink job manager answers at {self.url} ({type(error).__name__}).") from error

    def _jobs(self, name: str) -> list[Any]:
        return [job for job in self.call("GET", "jobs/overview")["jobs"] if job["name"] == name]
