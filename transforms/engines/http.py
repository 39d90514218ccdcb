"""One request to a JSON API, bounded in time and size, with its failure put into one of three kinds."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import orjson
import requests
import urllib3

from transforms.fetch.agent import user_agent
from transforms.fetch.retry import RequestFailed, TransientFailure, raise_if_transient

MAX_REPLY_BYTES = 256 * 2**20
_EXCERPT_BYTES = 2000

JsonObject = dict[str, Any]
"""Part of a reply, unchecked. `Caller` reports one that lacks the expected fields."""


class EngineUnusable(Exception):
    """No request will succeed until the user does what the message says."""


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    body: bytes

    @property
    def excerpt(self) -> str:
        return " ".join(self.body[:_EXCERPT_BYTES].decode(errors="replace").split())

    def json(self) -> Any:
        """The body of a reply that succeeded. Any other raises the failure that its status means."""
        raise_if_transient(self.status, self.headers)
        if 300 <= self.status < 400:
            target = self.headers.get("Location", "").partition("?")[0]
            raise EngineUnusable(f"it redirects to {target}. Give the address that it has moved to.")
        if self.status in (401, 402, 403, 407):
            raise EngineUnusable(
                f"it refuses access (HTTP status {self.status}). Check the key, and what it is allowed to do."
            )
        if self.status in (404, 405, 410):
            raise EngineUnusable(f"there is no such API (HTTP status {self.status}). Check the address.")
        if self.status >= 400:
            raise RequestFailed(f"HTTP status {self.status}", self.excerpt)
        try:
            return orjson.loads(self.body)
        except orjson.JSONDecodeError:
            raise TransientFailure("unreadable reply", f"expected JSON, not: {self.excerpt}") from None


class JsonClient:
    """Follows no redirect, so that a key goes only where the user sent it."""

    def __init__(
        self, contact: str | None, timeout: float, credentials: Mapping[str, str], ca: str | None = None
    ) -> None:
        self._timeout, self._credentials, self._ca = timeout, credentials, ca
        self._session = requests.Session()
        self._session.headers.update({"User-Agent": user_agent(contact), "Accept": "application/json"})
        if credentials:
            # As plain headers, they would be replaced by an entry in ~/.netrc.
            self._session.auth = self._sign

    def request(self, method: str, url: str, **arguments: Any) -> Reply:
        """`arguments` are those of `requests.request`, such as `params` and `json`."""
        deadline, body = time.monotonic() + self._timeout, bytearray()
        arguments |= {"timeout": self._timeout, "verify": self._ca, "stream": True, "allow_redirects": False}
        try:
            with self._session.request(method, url, **arguments) as response:
                while chunk := response.raw.read1(2**16, decode_content=True):
                    body += chunk
                    if len(body) > MAX_REPLY_BYTES:
                        raise RequestFailed("reply too large", f"over {MAX_REPLY_BYTES // 2**20} MB")
                    if time.monotonic() > deadline:
                        raise requests.Timeout
                return Reply(response.status_code, response.headers, bytes(body))
        except (requests.Timeout, urllib3.exceptions.TimeoutError):
            raise TransientFailure("timed out", f"after {self._timeout:g} s; see timeout=") from None
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            cause = _first_cause(error)
            if "CERTIFICATE_VERIFY_FAILED" in cause:
                raise EngineUnusable(
                    f"its certificate is not trusted: {cause}. Name its authority's file with ca=PATH."
                ) from None
            raise TransientFailure("connection failed", cause) from None
        except OSError as error:  # The file that ca= names is missing.
            raise EngineUnusable(str(error)) from None

    def close(self) -> None:
        self._session.close()

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers.update(self._credentials)
        return request


def _first_cause(error: BaseException) -> str:
    while earlier := error.__cause__ or error.__context__:
        error = earlier
    return str(error)
