import asyncio
import hashlib
import io
import tarfile
import zipfile

import pytest

from schemas.errors import RunError
from tests.loopback_sites import Reply, serve  # noqa: F401
from transforms.corpus.formats import zstd
from transforms.language.model import fetch_model

PATH = "/noarch/model-1-0.conda"
CONFIG = "site-packages/en_core_web_sm/en_core_web_sm-3.8.0/config.cfg"


def conda_package():
    package = io.BytesIO()
    with zipfile.ZipFile(package, "w") as archive:
        for component, name in (("pkg", CONFIG), ("info", "info/index.json")):
            with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as tar:
                tar.addfile(tarfile.TarInfo(name))
            archive.writestr(f"{component}-model-1-0.tar.zst", zstd.compress(packed.getvalue()))
    return package.getvalue()


PACKAGE = conda_package()


@pytest.fixture
def fetch(serve, tmp_path):  # noqa: F811
    def run(*replies, timeout=30):
        url = serve({PATH: list(replies)}).url + PATH
        fetch_model(url, hashlib.sha256(PACKAGE).hexdigest(), tmp_path / "model", 0, timeout)

    return run


def cut_short(handler):
    handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 99999\r\n\r\nPK")


def silent(handler):
    handler.rfile.read()


def test_passing_faults_are_retried(fetch, tmp_path):
    fetch(Reply(status=503), cut_short, Reply(PACKAGE))
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["config.cfg", "model"]


def test_it_works_inside_an_event_loop_as_in_a_notebook(fetch, tmp_path):
    async def cell():
        fetch(Reply(PACKAGE))

    asyncio.run(cell())
    assert (tmp_path / "model/config.cfg").exists()


@pytest.mark.parametrize(
    ("reply", "timeout", "cause"),
    [
        (Reply("Sign in to this network"), 30, "wrong checksum"),
        (Reply(status=404), 30, "HTTP status 404"),
        (Reply(status=503), 30, "HTTP status 503"),
        (silent, 0.05, "timed out"),
    ],
)
def test_a_failure_gives_its_cause_and_a_way_out_and_leaves_nothing(fetch, tmp_path, reply, timeout, cause):
    with pytest.raises(RunError, match=f"{cause}.*--spacy-model"):
        fetch(reply, timeout=timeout)
    assert not list(tmp_path.iterdir())
