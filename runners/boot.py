"""Starts a worker on a cluster's machine without a container: the `knowitall-worker` command.

It takes the arguments that runners give to Beam's container, fetches the wheel that the driver
staged, and serves from that. The machine needs only the dependencies, so this file imports
nothing of the project and can be run by its path.
"""

import argparse
import io
import os
import shutil
import signal
import sys
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import grpc
    from google.protobuf.message import Message

_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS")
_SERVICES = ("logging", "artifact", "control", "status")


def main() -> None:
    parser = argparse.ArgumentParser(description="A Beam worker. A runner starts it; people do not.")
    parser.add_argument("--id", required=True, type=lambda text: text.strip("'"))  # Prism quotes it.
    parser.add_argument("--provision_endpoint", required=True)
    for service in _SERVICES:
        parser.add_argument(f"--{service}_endpoint")
    args, _ = parser.parse_known_args()
    for name in _THREAD_LIMITS:
        os.environ.setdefault(name, "1")
    os.environ["WORKER_ID"] = args.id  # Beam reads it as it is imported, for the log's connection.
    os.dup2(2, 1)  # Beam's worker pool never reads the pipe that it gives as standard output.
    code = tempfile.mkdtemp(prefix="knowitall-worker-")

    def end(status: int) -> None:
        shutil.rmtree(code, ignore_errors=True)
        os._exit(status)

    signal.signal(signal.SIGTERM, lambda *_: end(0))
    try:
        _serve(args, code)
    except BaseException:
        sys.excepthook(*sys.exc_info())
        end(1)  # Beam's threads would keep a failed worker alive.
    end(0)


def _serve(args: argparse.Namespace, code: str) -> None:
    from apache_beam.portability.api import beam_provision_api_pb2, beam_provision_api_pb2_grpc
    from apache_beam.runners.worker import sdk_worker_main
    from google.protobuf import json_format

    provision = beam_provision_api_pb2_grpc.ProvisionServiceStub(_channel(args.provision_endpoint, args.id))
    info = provision.GetProvisionInfo(beam_provision_api_pb2.GetProvisionInfoRequest()).info
    addresses = {
        service: getattr(info, f"{service}_endpoint").url or getattr(args, f"{service}_endpoint")
        for service in _SERVICES
    }
    for wheel in _staged_wheels(_channel(addresses.pop("artifact"), args.id), info.dependencies):
        wheel.extractall(code)
    sys.path.insert(0, code)
    sys.modules.pop("runners", None)  # This machine's own copy, if the command came from one.
    os.environ.update(
        {f"{name.upper()}_API_SERVICE_DESCRIPTOR": f'url: "{url}"' for name, url in addresses.items() if url},
        PIPELINE_OPTIONS=json_format.MessageToJson(info.pipeline_options),
        RUNNER_CAPABILITIES=" ".join(info.runner_capabilities),
    )
    sdk_worker_main.main(None)


def _channel(address: str, worker_id: str) -> "grpc.Channel":
    import grpc
    from apache_beam.runners.worker.channel_factory import GRPCChannelFactory
    from apache_beam.runners.worker.worker_id_interceptor import WorkerIdInterceptor

    channel = GRPCChannelFactory.insecure_channel(address, options=[("grpc.max_receive_message_length", -1)])
    return grpc.intercept_channel(channel, WorkerIdInterceptor(worker_id))


def _staged_wheels(channel: "grpc.Channel", dependencies: Iterable["Message"]) -> Iterator[zipfile.ZipFile]:
    from apache_beam.portability import common_urns
    from apache_beam.portability.api import beam_artifact_api_pb2 as messages
    from apache_beam.portability.api import beam_artifact_api_pb2_grpc, beam_runner_api_pb2

    service = beam_artifact_api_pb2_grpc.ArtifactRetrievalServiceStub(channel)
    resolved = service.ResolveArtifacts(messages.ResolveArtifactsRequest(artifacts=dependencies))
    for artifact in resolved.replacements:
        if artifact.role_urn != common_urns.artifact_roles.STAGING_TO.urn:
            continue
        role = beam_runner_api_pb2.ArtifactStagingToRolePayload.FromString(artifact.role_payload)
        if role.staged_name.endswith(".whl"):
            chunks = service.GetArtifact(messages.GetArtifactRequest(artifact=artifact))
            yield zipfile.ZipFile(io.BytesIO(b"".join(chunk.data for chunk in chunks)))


if __name__ == "__main__":
    main()
