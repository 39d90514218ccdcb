"""Sending a pipeline to Flink inside a copy of the job server's jar, so that no job server need run."""

from collections.abc import Iterator

from apache_beam.runners.portability.abstract_job_service import AbstractJobServiceServicer
from apache_beam.runners.portability.flink_uber_jar_job_server import FlinkBeamJob

from runners.flink_rest import JobManager


class JarSender(AbstractJobServiceServicer):
    def __init__(self, manager: JobManager, jar: str) -> None:
        super().__init__()
        self._manager, self._jar = manager, jar

    def create_beam_job(self, *job: object) -> "_JarJob":
        return _JarJob(self._manager, self._jar, *job)


class _JarJob(FlinkBeamJob):
    def __init__(self, manager: JobManager, jar: str, *job: object) -> None:
        super().__init__(manager.url, jar, *job)
        self._manager = manager

    def get(self, path: str) -> object:
        """Beam's has no timeout, and would take one 503 for the job's failure."""
        return self._manager.call("GET", path)

    def get_message_stream(self) -> Iterator[object]:
        """Beam's reads a field that Flink 2 lacks. `JobManager.cause_of_failure` is asked instead."""
        return iter(())
