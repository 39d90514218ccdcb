from contextlib import ExitStack

import pytest

from schemas.engines import parse_spec
from schemas.fetch import FetchSettings
from tests.engine_servers import KEY
from transforms.engines.session import EngineSource


@pytest.fixture
def serve(monkeypatch):
    monkeypatch.setenv("BRAVE_API_KEY", KEY)
    with ExitStack() as stack:
        yield stack.enter_context


@pytest.fixture
def connect(serve, tmp_path):
    """Opens a Session. All of one test share a cache."""

    def open_session(spec, learned=None, **changes):
        settings = FetchSettings(
            **{"cache": str(tmp_path / "cache"), "backoff": 0.0, "attempts": 3, **changes}
        )
        return serve(EngineSource(parse_spec(spec), settings, learned or {}).open())

    return open_session
