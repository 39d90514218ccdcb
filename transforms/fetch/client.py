"""One HTTP request, bounded in time and size, and sent only to an address that was checked."""

import os
import socket
import ssl
import threading
import time
from contextlib import suppress
from functools import cache
from typing import Any
from urllib.parse import quote, urlsplit

import requests
import urllib3
from requests.adapters import HTTPAdapter
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.util.connection import create_connection
from urllib3.util.ssl_ import create_urllib3_context

from transforms.fetch import guard
from transforms.fetch.responses import Response
from transforms.fetch.retry import RequestFailed, TransientFailure, raise_if_transient
from transforms.fetch.urls import origin_of

_ACCEPT = "text/html,application/xhtml+xml,text/plain;q=0.9,*/*;q=0.8"
_NEVER_TEXT = ("image/", "audio/", "video/", "font/")
# The body is stored decoded, and a visitor's cookies are nobody else's business.
_UNSTORED = ("content-encoding", "content-length", "transfer-encoding", "connection", "set-cookie")
_PRINTABLE = "".join(map(chr, range(0x21, 0x7F)))

_in_flight = threading.local()


class _Connecting(HTTPConnection):
    def _new_conn(self) -> socket.socket:
        client: Client = _in_flight.client
        return client.connect(self.host, self.port)


class _SecureConnecting(_Connecting, HTTPSConnection):
    pass


class _Adapter(HTTPAdapter):
    def build_connection_pool_key_attributes(self, *args: Any, **kwargs: Any) -> Any:
        host, pool = super().build_connection_pool_key_attributes(*args, **kwargs)
        if host["scheme"] == "https":
            bundle = os.environ.get("REQUESTS_CA_BUNDLE") or os.environ.get("CURL_CA_BUNDLE")
            pool["ssl_context"] = _tls_context(bundle or requests.utils.DEFAULT_CA_BUNDLE_PATH)
        return host, pool

    def cert_verify(self, *args: object, **kwargs: object) -> None:
        """The shared context verifies. Here requests would load the authorities again for each connection."""

    def get_connection_with_tls_context(self, *args: Any, **kwargs: Any) -> Any:
        pool: Any = super().get_connection_with_tls_context(*args, **kwargs)
        pool.ConnectionCls = _SecureConnecting if pool.scheme == "https" else _Connecting
        return pool


@cache
def _tls_context(authorities: str) -> ssl.SSLContext:
    context = create_urllib3_context(cert_reqs=ssl.CERT_REQUIRED)
    context.load_verify_locations(**{"capath" if os.path.isdir(authorities) else "cafile": authorities})
    return context


class Client:
    """For one thread. It keeps its connection open, follows no redirect and sends no cookie or password."""

    def __init__(self, user_agent: str, timeout: float) -> None:
        self._headers = {"User-Agent": user_agent, "Accept": _ACCEPT, "Accept-Encoding": "gzip, deflate"}
        self._timeout = timeout
        self._adapter = _Adapter()
        self._origin = ""
        self._proxies: dict[str, str] = {}
        self._allow_private = False
        self._on_private_address = False
        self._deadline = 0.0
        self._socket: socket.socket | None = None

    def get(self, url: str, max_bytes: int, *, allow_private: bool) -> Response:
        """A body that is longer than `max_bytes` is cut off a little past that."""
        if origin_of(url) != self._origin or (self._on_private_address and not allow_private):
            self.close()
            proxy = requests.utils.select_proxy(url, requests.utils.get_environ_proxies(url))
            self._origin, self._proxies = origin_of(url), {"all": proxy} if proxy else {}
        _in_flight.client, self._deadline = self, time.monotonic() + self._timeout
        # Socket timeouts restart with every byte, so a server could drip for ever.
        watchdog = threading.Timer(self._timeout, self._hang_up)
        watchdog.daemon = True
        watchdog.start()
        try:
            response = self._send(url, max_bytes, allow_private)
        except (OSError, urllib3.exceptions.HTTPError, UnicodeError) as error:
            raise self._failure(error) from error
        finally:
            watchdog.cancel()
        if time.monotonic() >= self._deadline:  # Hanging up can look like the end of the body.
            raise self._failure(TimeoutError())
        return response

    def _send(self, url: str, max_bytes: int, allow_private: bool) -> Response:
        self._allow_private = allow_private
        if self._proxies and not allow_private:
            host = urlsplit(url).hostname or ""
            guard.require_public(host, guard.resolve(host, 0))
        request = requests.PreparedRequest()
        request.prepare_method("GET")
        request.prepare_headers(self._headers)
        request.url = url
        with self._adapter.send(request, stream=True, timeout=self._timeout, proxies=self._proxies) as reply:
            raise_if_transient(reply.status_code, reply.headers)
            if reply.status_code == 206:
                raise TransientFailure("partial result", "the server sent only a part of the page")
            headers = {k.lower(): v for k, v in reply.headers.items() if k.lower() not in _UNSTORED}
            if "location" in headers:  # Python reads headers as Latin-1, and servers write them as UTF-8.
                headers["location"] = quote(headers["location"], _PRINTABLE, "latin-1")
            is_text = not headers.get("content-type", "").lower().startswith(_NEVER_TEXT)
            body = _read_body(reply, max_bytes) if is_text else b""
        body = body if reply.status_code < 300 else b""
        return Response(url, reply.status_code, headers, body, time.time(), self._on_private_address)

    def connect(self, host: str, port: int) -> socket.socket:
        """Connects to the very addresses that were checked, so a second look-up cannot differ."""
        addresses = guard.resolve(host, port)
        # A proxy is the user's own choice, and is usually on their network.
        if not (self._allow_private or self._proxies):
            guard.require_public(host, addresses)
        failure = OSError(f"{host} has no address")
        for untried, address in zip(range(len(addresses), 0, -1), addresses, strict=True):
            try:
                opened = create_connection((address, port), self._seconds_left() / untried)
            except OSError as error:
                failure = error
                continue
            opened.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            opened.settimeout(self._seconds_left())
            self._forget_socket()
            self._on_private_address = not (self._proxies or guard.is_public(address))
            # A copy, because TLS takes the original over.
            self._socket = opened.dup()
            return opened
        raise failure

    def _seconds_left(self) -> float:
        return max(0.001, self._deadline - time.monotonic())

    def _failure(self, error: BaseException) -> RequestFailed:
        self.close()
        cause = error
        while inner := cause.__cause__ or cause.__context__:
            cause = inner
        if isinstance(cause, TimeoutError) or time.monotonic() >= self._deadline:
            return TransientFailure("timeout", f"no whole reply in {self._timeout:g} s; see --fetch-timeout")
        if isinstance(cause, socket.gaierror | UnicodeError):
            temporary = getattr(cause, "errno", None) == socket.EAI_AGAIN
            return (TransientFailure if temporary else RequestFailed)("unknown host", str(cause))
        if detail := getattr(cause, "verify_message", None):
            return RequestFailed("bad certificate", detail)
        return TransientFailure("connection failed", str(cause)[:200])

    def _hang_up(self) -> None:
        if opened := self._socket:
            with suppress(OSError):
                opened.shutdown(socket.SHUT_RDWR)

    def _forget_socket(self) -> None:
        if self._socket:
            self._socket.close()
        self._socket = None

    def close(self) -> None:
        self._hang_up()
        self._adapter.close()
        self._forget_socket()


def _read_body(reply: requests.Response, max_bytes: int) -> bytes:
    body = bytearray()
    for chunk in reply.iter_content(2**16):
        body += chunk
        if len(body) > max_bytes:
            break
    return bytes(body)
