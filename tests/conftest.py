import gc
import signal
from dataclasses import replace

import pytest
from apache_beam.runners.portability import prism_runner
from apache_beam.utils import subprocess_server
from hypothesis import HealthCheck, settings

from runners.launcher import open_launcher
from runners.settings import RunnerSettings
from transforms.language.model import find_model
from transforms.models.hub import find_models

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# A shell's background job ignores Ctrl-C, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_finish():
    gc.freeze()  # Or every full collection would scan all that the tests have imported.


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


@pytest.fixture(scope="session")
def spacy_model():
    return find_model()


@pytest.fixture(scope="session")
def models(spacy_model):
    return replace(find_models(None, True, print), tagger=spacy_model)


@pytest.fixture
def launcher():
    with open_launcher(RunnerSettings(workers=1)) as opened:
        yield opened
