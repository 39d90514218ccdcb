"""S3 and Google Cloud Storage through Beam's clients, which are kept between calls.

Beam's FileSystems builds a client for each call, which takes longer than most calls, and reads
16 MB to give a few bytes.
"""

import copy
import io
import json
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import lru_cache
from itertools import islice
from typing import IO, Any

from apache_beam.io.filesystem import FileMetadata
from apache_beam.io.filesystems import FileSystems
from apache_beam.options.pipeline_options import PipelineOptions

from schemas.errors import InputError

_EXTRAS = {"s3": "s3", "gs": "gcp"}
_CLIENT_OPTION = re.compile("s3_|aws_|gcs|gcp_|bucket|impersonate|^project$")
_IN_MEMORY_BYTES = 32 * 2**20
_LINE_BUFFER_BYTES = 2**16


def store_for(path: str) -> Any:
    """Beam's S3IO or GcsIO, which share the methods used here. None on any other file system."""
    scheme = FileSystems.get_scheme(path)
    if scheme not in _EXTRAS:
        return None
    store = copy.copy(_connect(scheme, _client_settings(_Identity(FileSystems._pipeline_options))))
    if scheme == "s3":
        store.client = copy.copy(store.client)  # It holds the position of one download.
    return store


def open_object(path: str) -> IO[bytes]:
    stream: IO[bytes] = store_for(path).open(path, "rb")
    return io.BufferedReader(_Blob(stream), _LINE_BUFFER_BYTES) if path.startswith("gs://") else stream


class _Blob(io.RawIOBase):
    """Google's reader finds lines a byte at a time, and sends a request to tell where it is."""

    def __init__(self, reader: IO[bytes]) -> None:
        self._reader, self._position = reader, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = 0) -> int:
        self._position = self._reader.seek(offset, whence)
        return self._position

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        data = self._read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def readall(self) -> bytes:
        return self._read(-1)

    def _read(self, size: int) -> bytes:
        data = self._reader.read(size)
        self._position += len(data)
        return data


@contextmanager
def create_object(path: str) -> Iterator[IO[bytes]]:
    """Uploads what was written, if the block ends well. A small object takes one request.

    Beam's writers publish half an object after an error, and on S3 they cannot write an empty one.
    """
    bucket, _, name = path.partition("://")[2].partition("/")
    client = store_for(path).client
    with tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES) as stream:
        yield stream
        size = stream.tell()
        stream.seek(0)
        if path.startswith("s3://"):
            client.client.upload_fileobj(stream, bucket, name)
        else:
            client.bucket(bucket).blob(name).upload_from_file(stream, size=size)


def match_objects(pattern: str) -> list[FileMetadata]:
    """As FileSystems.match, but through the client that is kept and has true times."""
    prefix = re.split(r"[*?\[]", pattern)[0]
    if prefix == pattern and pattern.count("/") < 3:  # A bucket.
        return []
    try:
        # An object comes before all others that begin with its name.
        listed = islice(
            store_for(pattern).list_files(prefix, with_metadata=True), 1 if prefix == pattern else None
        )
        found = (FileMetadata(path, *details) for path, details in listed)
        return list(FileSystems.get_filesystem(pattern).match_files(found, pattern))
    except InputError:
        raise
    except Exception as error:  # The clients' errors share no base class.
        raise OSError(str(error)) from error


def delete_objects(paths: list[str]) -> None:
    store = store_for(paths[0])
    delete = store.delete_files if paths[0].startswith("s3://") else store.delete_batch
    for path, error in dict(delete(paths)).items():
        if error:
            raise OSError(f"{path} could not be deleted: {error}")


def forget_clients() -> None:
    """They hold the keys and addresses that the environment had when they were made."""
    _connect.cache_clear()


class _Identity:
    """Options as a cache key, which they cannot be themselves."""

    def __init__(self, options: PipelineOptions) -> None:
        self.options = options

    def __hash__(self) -> int:
        return id(self.options)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Identity) and other.options is self.options


@lru_cache(maxsize=4)
def _client_settings(key: _Identity) -> str:
    """Each pipeline has options of its own, which differ in nothing that a client reads."""
    given = key.options or {}
    given = given if isinstance(given, dict) else given.get_all_options(drop_default=True)
    return json.dumps({name: given[name] for name in given if _CLIENT_OPTION.search(name)}, sort_keys=True)


@lru_cache(maxsize=4)
def _connect(scheme: str, settings: str) -> Any:
    options = PipelineOptions([], **json.loads(settings))
    try:
        if scheme == "s3":
            import boto3  # noqa: F401
            from apache_beam.io.aws.s3io import S3IO

            return _with_true_times(S3IO)(options=options)
        import google.cloud.storage  # noqa: F401
        from apache_beam.io.gcp.gcsio import GcsIO

        return _with_true_times(GcsIO)(pipeline_options=options)
    except ImportError as error:
        raise InputError(
            f"{scheme}:// paths need knowitall's '{_EXTRAS[scheme]}' extra. Install it."
        ) from error


def _with_true_times(store: type) -> type:
    """Beam reads an object's time as local time, so that it would seem changed from another time zone."""
    return type(store.__name__, (store,), {"_updated_to_seconds": staticmethod(datetime.timestamp)})


def require_reachable(flag: str, path: str) -> None:
    """Refuse a wrong address or key now. Beam would go on retrying it for minutes, in silence."""
    scheme = FileSystems.get_scheme(path)
    if scheme is None:
        return
    bucket, _, prefix = path.partition("://")[2].partition("/")
    if ":" in bucket and "@" in path and scheme in _EXTRAS:
        raise InputError(f"{flag}: the path holds a key. Leave it out, and set it in the environment.")
    try:
        if scheme == "s3":
            store_for(path).client.client.list_objects_v2(Bucket=bucket, Prefix=prefix, MaxKeys=1)
        elif scheme == "gs":
            list(store_for(path).client.list_blobs(bucket, prefix=prefix, max_results=1, retry=None))
        else:
            FileSystems.exists(path)
    except InputError:
        raise
    except Exception as error:  # The clients' errors share no base class.
        if "Unable to get filesystem" in str(error):
            raise InputError(f"{flag} {path}: Beam has no file system for {scheme}://.") from error
        raise InputError(
            f"{flag} {path}: cannot be reached: {str(error).rstrip('.')}. "
            "Check the bucket, endpoint and credentials."
        ) from error
