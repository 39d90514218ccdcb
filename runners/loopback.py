"""Keeping Beam's gRPC servers on loopback. It has no option for that: see tests/runners/test_patches.py."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import SimpleNamespace

import grpc
from apache_beam.runners.portability import abstract_job_service
from apache_beam.runners.portability.fn_api_runner import worker_handlers
from apache_beam.runners.worker import worker_pool_main

HOST = "127.0.0.1"

_wanted = ContextVar("loopback", default=False)


@contextmanager
def loopback_only() -> Iterator[None]:
    """For the servers that this thread starts in the block. A user's own pipelines are left alone."""
    token = _wanted.set(True)
    try:
        yield
    finally:
        _wanted.reset(token)


def _new_server(*args: object, **kwargs: object) -> grpc.Server:
    server = grpc.server(*args, **kwargs)
    if _wanted.get():
        bind = server.add_insecure_port
        server.add_insecure_port = lambda address: bind(f"{HOST}:{address.rpartition(':')[2]}")
    return server


for _module in (worker_handlers, abstract_job_service, worker_pool_main):
    _module.grpc = SimpleNamespace(server=_new_server)
