"""A stand-in for Cloud Storage's JSON API and Dataflow's REST API, on the loopback interface.

Google's own client libraries talk to it. It runs each job from the graph that was staged for it, on
two threads and with every bundle done twice, as a service that retries work may. As on the service, a job
goes through its states after it is sent, its errors come late, and it cannot be cancelled while it starts.
"""

import base64
import email
import json
import re
import threading
import traceback
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import chain
from types import SimpleNamespace
from urllib.parse import parse_qsl, unquote, urlsplit

import pytest
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.options.pipeline_options_validator import PipelineOptionsValidator as Validator
from apache_beam.portability import python_urns
from apache_beam.portability.api import beam_runner_api_pb2
from apache_beam.runners.portability.fn_api_runner import FnApiRunner

from transforms.storage.object_stores import forget_clients

BUCKET = "bucket"
_OBJECT = f"/b/{BUCKET}/o/([^/]+)"
_CANCELLED = 5
_NOT_FOUND = 404, {"error": {"code": 404, "message": "Not found"}}


class GoogleCloud(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        # Beam speaks plain HTTP only to an address with this name.
        self.url = f"http://localhost:{self.server_port}"
        self.flags = (
            "--project=some-project",
            "--region=moon-west1",
            f"--temp_location=gs://{BUCKET}/temp",
            f"--dataflow_endpoint={self.url}",
        )
        self.objects: dict[str, tuple[bytes, str]] = {}
        self.jobs: list[dict] = []
        self.graphs: list[beam_runner_api_pb2.Pipeline] = []
        self.course = ["QUEUED", "PENDING", "RUNNING"]
        """The states in which a new job is seen, a look at a time, before its work is done."""
        self.ending: str | None = None
        """The state in which new jobs are left, instead of having their work done."""
        self.busy: list[bool] = []
        """Which of the next requests about jobs get a 503."""
        self._courses: dict[str, Iterator[str]] = {}
        self._messages: list[list[str]] = []
        self._uploads: dict[str, bytes] = {}

    def read(self, url: str) -> bytes:
        return self.objects[url.removeprefix(f"gs://{BUCKET}/")][0]

    def answer(self, method, path, query, headers, body):
        if jobs := re.fullmatch(r"/v1b3/projects/some-project/locations/moon-west1/jobs/?(\d*)(.*)", path):
            return self._dataflow(method, *jobs.groups(), query, body)
        if path == f"/upload/storage/v1/b/{BUCKET}/o":
            return self._upload(query, headers, body)
        if path == "/batch/storage/v1":
            return self._delete_all(body)
        if copy := re.fullmatch(f"/storage/v1{_OBJECT}/(?:copy|rewrite)To{_OBJECT}", path):
            source, target = map(unquote, copy.groups())
            stored = self._store(target, self.objects[source][0])
            return 200, {
                **stored,
                "done": True,
                "totalBytesRewritten": 0,
                "objectSize": 0,
                "resource": stored,
            }
        if found := re.fullmatch(f"(?:/download)?/storage/v1{_OBJECT}", path):
            return self._object(method, unquote(found[1]), query, headers)
        if path == f"/storage/v1/b/{BUCKET}/o":
            names = sorted(name for name in list(self.objects) if name.startswith(query.get("prefix", "")))
            return 200, {"items": list(map(self._describe, names))}
        return (200, {"name": BUCKET}) if path == f"/storage/v1/b/{BUCKET}" else _NOT_FOUND

    def _store(self, name, data):
        self.objects[name] = data, datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
        return self._describe(name)

    def _describe(self, name):
        import google_crc32c

        data, updated = self.objects[name]
        checksum = base64.b64encode(google_crc32c.Checksum(data).digest()).decode()
        return {"bucket": BUCKET, "name": name, "size": len(data), "updated": updated, "crc32c": checksum}

    def _object(self, method, name, query, headers):
        if name not in self.objects:
            return _NOT_FOUND
        if method == "DELETE":
            del self.objects[name]
            return 204, b""
        if query.get("alt") != "media":
            return 200, self._describe(name)
        data = self.objects[name][0]
        first, last = headers.get("Range", "bytes=0-").removeprefix("bytes=").split("-")
        if int(first) >= len(data):
            return 416, b""
        return 206, data[int(first) : int(last or len(data)) + 1]

    def _upload(self, query, headers, body):
        if query["uploadType"] == "multipart":
            form = email.message_from_bytes(
                f"Content-Type: {headers['Content-Type']}\r\n\r\n".encode() + body
            )
            boundary = b"\r\n--" + form.get_boundary().encode()
            fields, data = (part.partition(b"\r\n\r\n")[2] for part in body.split(boundary)[:2])
            return 200, self._store(json.loads(fields)["name"], data)
        if "upload" not in query:
            key = base64.urlsafe_b64encode(json.loads(body)["name"].encode()).decode()
            self._uploads[key] = b""
            session = f"{self.url}/upload/storage/v1/b/{BUCKET}/o?uploadType=resumable&upload={key}"
            return 200, b"", {"Location": session}
        key = query["upload"]
        self._uploads[key] += body
        if not headers["Content-Range"].endswith(f"/{len(self._uploads[key])}"):
            return 308, b"", {"Range": f"bytes=0-{len(self._uploads[key]) - 1}"}
        return 200, self._store(base64.urlsafe_b64decode(key).decode(), self._uploads.pop(key))

    def _delete_all(self, body):
        names = re.findall(rf"DELETE \S*/b/{BUCKET}/o/([^\s?]+)", body.decode())
        for name in names:
            self.objects.pop(unquote(name), None)
        part = "--end\r\nContent-Type: application/http\r\n\r\nHTTP/1.1 204 No Content\r\nAge: 0\r\n\r\n"
        return 200, f"{part * len(names)}--end--".encode(), {"Content-Type": "multipart/mixed; boundary=end"}

    def _dataflow(self, method, number, rest, query, body):
        if method == "POST":
            return 200, self._submit(json.loads(body))
        if self.busy and self.busy.pop(0):
            return 503, {"error": {"code": 503, "message": "The service is currently unavailable."}}
        if not number:
            return 200, {"jobs": [job for job in self.jobs if query.get("name") in (None, job["name"])]}
        job = self.jobs[int(number)]
        if rest == "/messages":
            details = {"time": "2030-01-01T00:00:00Z", "messageImportance": "JOB_MESSAGE_ERROR"}
            texts = self._messages.pop(0) if len(self._messages) > 1 else [*chain(*self._messages)]
            return 200, {"jobMessages": [{**details, "messageText": text} for text in texts]}
        if method == "PUT":
            assert json.loads(body)["requestedState"] == _CANCELLED
            if job["currentState"] not in ("JOB_STATE_QUEUED", "JOB_STATE_RUNNING"):
                return 400, {"error": {"code": 400, "message": "Job is not yet ready for canceling."}}
            self._courses[number] = iter(["CANCELLING", "CANCELLED"])
        elif state := next(self._courses.get(number, iter(())), None):
            job["currentState"] = f"JOB_STATE_{state}"
        return 200, job

    def _submit(self, job):
        staged = self.read(job["environment"]["sdkPipelineOptions"]["options"]["pipelineUrl"])
        job.update(id=str(len(self.jobs)))
        self.jobs.append(job)
        self.graphs.append(beam_runner_api_pb2.Pipeline.FromString(staged))
        self._courses[job["id"]] = self._live(beam_runner_api_pb2.Pipeline.FromString(staged))
        return job

    def _live(self, graph):
        yield from self.course
        if self.ending:
            yield self.ending
            return
        with ThreadPoolExecutor(1) as worker:
            work = worker.submit(_run, graph)
            while wait([work], timeout=1).not_done:
                yield "RUNNING"
        if error := work.exception():
            verdict = "Workflow failed. Causes: A work item was attempted 4 times without success."
            self._messages = [[], ["".join(traceback.format_exception(error)), verdict]]
        yield "FAILED" if error else "DONE"


def _run(graph):
    for environment in graph.components.environments.values():
        environment.urn, environment.payload = python_urns.EMBEDDED_PYTHON, b""
        del environment.dependencies[:]
    runner = FnApiRunner(bundle_repeat=1)
    runner._num_workers = 2
    runner.run_via_runner_api(graph, PipelineOptions([]))


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        query = dict(parse_qsl(url.query))
        try:
            status, content, *headers = self.server.answer(self.command, url.path, query, self.headers, body)
        except Exception:  # Or the client would try again for minutes.
            status, content, *headers = 400, {"error": {"code": 400, "message": traceback.format_exc()}}
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **dict(*headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_DELETE = _serve

    def log_message(self, *_):
        pass


@contextmanager
def google_cloud() -> Iterator[GoogleCloud]:
    import google.auth
    from apache_beam.internal.gcp import auth
    from google.auth.credentials import AnonymousCredentials

    with pytest.MonkeyPatch.context() as patch, GoogleCloud() as cloud:
        # First, since the real look-up ends by asking a metadata server.
        patch.setattr(google.auth, "default", lambda *_, **__: (AnonymousCredentials(), "some-project"))
        patch.setattr(auth._Credentials, "get_service_credentials", lambda _: None)
        # Arrow has a client of its own, which would not come here.
        patch.setattr("pyarrow.fs.FileSystem", None)
        patch.setenv("STORAGE_EMULATOR_HOST", cloud.url)
        patch.setenv("NO_GCE_CHECK", "true")
        patch.setenv("no_proxy", "localhost")
        # Beam would skip its checks of the options, since the endpoint is localhost.
        patch.setattr(Validator, "is_service_runner", lambda self: "Dataflow" in type(self.runner).__name__)
        patch.setattr(Validator, "validate_endpoint_url", lambda *_: True)
        patch.setattr("runners.dataflow_jobs.time", SimpleNamespace(sleep=lambda _: None))
        patch.setattr("runners.dataflow.POLL_SECONDS", 0)
        forget_clients()
        threading.Thread(target=cloud.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield cloud
        finally:
            cloud.shutdown()
            forget_clients()
