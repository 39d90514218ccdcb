import pytest
from apache_beam.runners.portability import prism_runner
from apache_beam.utils import subprocess_server


@pytest.fixture(autouse=True)
def no_downloads(monkeypatch):
    def refuse(*_, **__):
        raise RuntimeError("tests download nothing")

    monkeypatch.setattr(subprocess_server.JavaJarServer, "_download_jar_to_cache", refuse)
    monkeypatch.setattr(prism_runner.PrismJobServer, "start", refuse)


@pytest.fixture(autouse=True)
def no_metadata_servers(monkeypatch):
    """Without keys, the clouds' clients would ask one for some."""
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("NO_GCE_CHECK", "true")
