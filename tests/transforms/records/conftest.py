import pytest

from transforms.models.hub import find_embedder


@pytest.fixture(scope="session")
def embedder():
    return find_embedder(None, print)
