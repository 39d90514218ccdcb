"""Watching and cancelling Dataflow's jobs.

Beam's own calls have no timeout, and its wait takes a job that was cancelled before its first look for a
finished one.
"""

import time
from contextlib import suppress

from apache_beam.options.pipeline_options import GoogleCloudOptions, PipelineOptions

POLL_SECONDS = 5

_ENDED = ("DONE", "FAILED", "CANCELLED", "DRAINED", "UPDATED")
_REQUEST_SECONDS, _OUTAGE_SECONDS = 60, 900
# A job's errors are often logged half a minute after it has failed.
_LOOKS_FOR_ERRORS = 12


class Jobs:
    def __init__(self, options: PipelineOptions) -> None:
        from apache_beam.runners.dataflow.internal.apiclient import DataflowApplicationClient
        from google.api_core.retry import Retry

        self._client, cloud = DataflowApplicationClient(options), options.view_as(GoogleCloudOptions)
        self._place = {"project_id": cloud.project, "location": cloud.region}
        self._patience = {"timeout": _REQUEST_SECONDS, "retry": Retry(_may_pass, timeout=_OUTAGE_SECONDS)}

    def wait(self, job_id: str) -> None:
        """Returns when the job is done, and raises if it ends in any other way."""
        while (state := self._state(job_id)) not in _ENDED:
            time.sleep(POLL_SECONDS)
        if state != "DONE":
            raise RuntimeError((state == "FAILED" and self._cause(job_id)) or f"its state is {state}.")

    def named(self, job_name: str) -> list[str]:
        request = {**self._place, "filter": "ALL", "name": job_name}
        jobs = self._client._jobs_client.list_jobs(request, **self._patience)
        return [job.id for job in jobs if job.name == job_name]

    def ask_to_stop(self, job_id: str) -> bool:
        """Whether it has yet to."""
        from google.api_core.exceptions import BadRequest, Conflict

        state = self._state(job_id)
        if state not in (*_ENDED, "CANCELLING"):
            request = {**self._place, "job_id": job_id, "job": {"requested_state": "JOB_STATE_CANCELLED"}}
            with suppress(BadRequest, Conflict):  # It is still starting, or has just ended.
                self._client._jobs_client.update_job(request, **self._patience)
        return state not in _ENDED

    def _state(self, job_id: str) -> str:
        job = self._client._jobs_client.get_job({**self._place, "job_id": job_id}, **self._patience)
        # A state that is newer than the client has no name.
        return str(getattr(job.current_state, "name", "UNKNOWN")).removeprefix("JOB_STATE_")

    def _cause(self, job_id: str) -> str:
        """A worker's traceback if there is one, which says more than the service's verdict after it."""
        request = {**self._place, "job_id": job_id, "minimum_importance": "JOB_MESSAGE_ERROR"}
        for _ in range(_LOOKS_FOR_ERRORS):
            messages = self._client._messages_client.list_job_messages(request, **self._patience)
            if texts := [str(message.message_text) for message in messages]:
                return max(reversed(texts), key=lambda text: "Traceback" in text)
            time.sleep(POLL_SECONDS)
        return ""


def _may_pass(error: Exception) -> bool:
    from google.api_core import exceptions, retry

    return retry.if_transient_error(error) or isinstance(error, exceptions.ServerError | OSError)
