"""What the driver makes of clusters that scripts/flink cannot be: behind a proxy, or on other machines."""

import socket
import ssl
import zipfile

import apache_beam as beam
import psutil
import pytest
import trustme
from apache_beam.runners.portability.portable_runner import JobServiceHandle

from runners.flink_rest import JobManager
from runners.launcher import open_launcher
from runners.settings import RunnerSettings
from schemas.errors import InputError
from tests.engine_servers import Reply, Server


class Cluster(Server):
    """Flink's REST API, as far as the sending of one jar. Its task manager listens on no port here."""

    def __init__(self):
        super().__init__()
        self._unheard = socket.socket()
        self._unheard.bind(("127.0.0.1", 0))

    def __exit__(self, *_):
        self._unheard.close()
        super().__exit__()

    def answer(self, request):
        return Reply(
            {
                "overview": {
                    "flink-version": "2.2.1",
                    "taskmanagers": 1,
                    "slots-total": 2,
                    "slots-available": 2,
                },
                "taskmanagers": {"taskmanagers": [{"dataPort": self._unheard.getsockname()[1]}]},
                "upload": {"filename": "/tmp/1_beam.jar"},
                "run": {"jobid": "1"},
                "execution-result": {"status": {"id": "COMPLETED"}},
                "1": {"state": "FINISHED"},
            }[request.path.rpartition("/")[2]]
        )


@pytest.mark.parametrize(
    ("address", "url", "is_plain"),
    [
        ("flink", "http://flink:8081", True),
        ("http://flink/", "http://flink:80", True),
        ("[::1]:9", "http://[::1]:9", True),
        ("https://flink", "https://flink:443", False),
        ("http://proxy:9/flink/", "http://proxy:9/flink", False),
    ],
)
def test_the_driver_and_the_job_server_mean_the_same_port(address, url, is_plain):
    assert (JobManager(address).url, JobManager(address).is_plain) == (url, is_plain)


@pytest.mark.parametrize(
    ("flags", "advice"),
    [
        ((), "Add --artifacts_dir"),
        (("--artifacts_dir=/data", "--environment_type=LOOPBACK"), "Choose DOCKER"),
    ],
)
def test_a_cluster_behind_a_local_port_is_not_taken_for_this_machine(flags, advice):
    with Cluster() as cluster, pytest.raises(InputError, match=f"not processes of this user.*{advice}"):
        open_launcher(RunnerSettings("flink", 1, (f"--flink_master={cluster.url}", *flags))).__enter__()


def test_a_master_behind_https_gets_the_job_there_though_it_is_busy_at_times(tmp_path, monkeypatch):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
    cluster, listening = Cluster(), set()
    cluster._http.socket = context.wrap_socket(cluster._http.socket, server_side=True)
    cluster.script.extend([None] * 5 + [Reply(status=503)])
    zipfile.ZipFile(tmp_path / "server.jar", "w").close()

    def stage(*arguments, stage=JobServiceHandle.stage):
        sockets = psutil.Process().net_connections()
        listening.update(
            s.laddr.ip.removeprefix("::ffff:") for s in sockets if s.status == psutil.CONN_LISTEN
        )
        stage(*arguments)

    monkeypatch.setattr(JobServiceHandle, "stage", stage)
    master = cluster.url.replace("http:", "https:") + "/flink"
    flags = (f"--flink_master={master}", f"--flink_job_server_jar={tmp_path}/server.jar")
    with cluster, open_launcher(RunnerSettings("flink", 1, flags)) as launcher:
        with launcher.pipeline("test") as pipeline:
            _ = pipeline | beam.Impulse() | beam.Map(str)
        (upload,) = (request for request in cluster.log if request.path == "/flink/v1/jars/upload")
    assert b"BEAM-PIPELINE/pipeline/pipeline.json" in upload.body
    assert [request.path for request in cluster.log if request.failed] == [
        "/flink/v1/jobs/1/execution-result"
    ]
    assert listening == {"127.0.0.1"}
