"""Finding, fetching and loading the spaCy model."""

import hashlib
import importlib.util
import io
import tempfile
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import platformdirs
from filelock import FileLock

from schemas.errors import InputError, RunError
from transforms.fetch.retry import RequestFailed, TransientFailure, raise_if_transient, with_retries
from transforms.storage import files

if TYPE_CHECKING:
    from spacy.language import Language

DEFAULT_MODEL = "en_core_web_sm"
_RELEASE = "en_core_web_sm-3.8.0"
_PACKAGE = (
    "pkg:conda/spacy-model-en_core_web_sm@3.8.0"
    "?channel=conda-forge&subdir=noarch&build=pyhd8ed1ab_0&type=conda"
)
_SHA256 = "27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121"
_ATTEMPTS = 4
_NO_TOKENIZER = "knowitall.NoTokenizer.v1"


def find_model(name: str | None = None) -> str:
    """The folder of the model `name`; with none, of the default model, which is fetched once if need be."""
    if folder := _model_folder(name or DEFAULT_MODEL):
        return str(folder)
    if name not in (None, DEFAULT_MODEL):
        raise InputError(
            f"--spacy-model {name}: neither an installed spaCy model nor a folder that holds one."
        )
    cached = platformdirs.user_cache_path("knowitall", ensure_exists=True) / _RELEASE
    with FileLock(f"{cached}.lock"):
        if not cached.exists():
            _fetch(cached)
    return str(cached)


def _model_folder(name: str) -> Path | None:
    folder = Path(name).expanduser()
    if not folder.is_dir():
        package = importlib.util.find_spec(name) if name.isidentifier() else None
        if not (package and package.origin):
            return None
        folder = Path(package.origin).parent
    config = min([*folder.glob("config.cfg"), *folder.glob("*/config.cfg")], default=None)
    return config.parent.absolute() if config else None


def _fetch(target: Path) -> None:
    from packageurl.contrib.purl2url import get_download_url

    fetch_model(get_download_url(_PACKAGE), _SHA256, target)  # type: ignore[no-untyped-call]


def fetch_model(url: str, sha256: str, target: Path, backoff: float = 1.0, timeout: float = 30.0) -> None:
    """Unpacks the default model from its conda package. `target` appears whole or not at all."""
    from conda_package_streaming.extract import extract

    try:
        package = with_retries(lambda: _download(url, timeout), _ATTEMPTS, backoff)
        if hashlib.sha256(package).hexdigest() != sha256:
            raise RequestFailed("what arrived has the wrong checksum")
    except RequestFailed as failure:
        raise RunError(
            f"The spaCy model could not be fetched from conda-forge: {failure}. "
            f"Install {DEFAULT_MODEL} yourself, or name a model with --spacy-model."
        ) from failure
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        extract(url.rpartition("/")[2], scratch, io.BytesIO(package))
        Path(scratch, "site-packages", DEFAULT_MODEL, _RELEASE).rename(target)


def _download(url: str, timeout: float) -> bytes:
    import requests

    try:
        response = requests.get(url, timeout=timeout)
    except requests.Timeout as error:
        raise TransientFailure("timed out", f"after {timeout:g} s") from error
    except OSError as error:  # Also raised for a missing file of certificates.
        raise TransientFailure("connection failed", str(error)) from error
    raise_if_transient(response.status_code, response.headers)
    if not response.ok:
        raise RequestFailed(f"HTTP status {response.status_code}")
    return response.content


@cache
def load_model(folder: str, *components: str, tokenizes: bool = True) -> "Language":
    """The model with only these components, loaded once a process. `folder` may be on any file system.

    Its tokenizer takes most of that time, and a caller that brings its own words can do without.
    """
    import spacy

    path = files.local_folder(folder)
    others = [name for name in spacy.util.get_model_meta(path)["components"] if name not in components]
    if tokenizes:
        return spacy.load(path, exclude=others)
    spacy.util.registry.tokenizers.register(_NO_TOKENIZER, func=lambda: lambda nlp: None)
    config = {"nlp.tokenizer": {"@tokenizers": _NO_TOKENIZER}}
    return spacy.load(path, exclude=[*others, "tokenizer"], config=config)
