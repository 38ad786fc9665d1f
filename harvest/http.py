"""One HTTP exchange, bounded in time and size."""

import json
import socket
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import requests
import urllib3

from moodex import limits


class Failure(Exception):
    """A word could not be searched. Asking again now would not help."""


class Passing(Failure):
    """A failure after which it is worth asking again."""


class Unreachable(Passing):
    """No connection could be made."""


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    json: dict[str, Any]
    """Empty if the body is not a JSON object."""

    @property
    def retry_after(self) -> float:
        """The seconds that the server asks for, as a number or a date, or 0."""
        try:
            return urllib3.Retry().parse_retry_after(self.headers.get("Retry-After", "0"))
        except urllib3.exceptions.InvalidHeader:
            return 0


class Connection:
    """A kept-alive connection, for one thread."""

    def __init__(self, headers: Mapping[str, str], timeout: float) -> None:
        self._timeout = timeout
        self._adapter = _CuttableAdapter()
        self._session = _Session()
        self._session.headers.update(headers)
        for scheme in "http://", "https://":
            self._session.mount(scheme, self._adapter)

    def exchange(self, method: str, url: str, **options: Any) -> Reply:
        # requests times each read alone, so a reply that trickles would never end without this.
        self._adapter.is_cut = False
        timer = threading.Timer(self._timeout, self._adapter.cut)
        timer.daemon = True
        timer.start()
        try:
            reply = self._exchange(method, url, options)
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            if not self._adapter.is_cut or isinstance(error, requests.ConnectTimeout):
                raise _failure(error) from None
        finally:
            timer.cancel()
            timer.join()
        if self._adapter.is_cut:  # Even with no error: a body of unstated length ends at the cut.
            raise Passing(f"no whole reply within {self._timeout:g} s (see --timeout)")
        return reply

    def _exchange(self, method: str, url: str, options: dict[str, Any]) -> Reply:
        waits = (self._timeout, self._timeout + 1)
        with self._session.request(method, url, stream=True, timeout=waits, **options) as response:
            body = bytearray()
            for chunk in response.iter_content(1 << 16):
                body += chunk
                if len(body) > limits.REPLY_BYTES:
                    raise Failure(f"the reply is larger than {limits.REPLY_BYTES:,} bytes")
        try:
            parsed = json.loads(body)
        except ValueError, RecursionError:
            parsed = None
        fields = parsed if isinstance(parsed, dict) else {}
        return Reply(response.status_code, response.headers, fields)

    def close(self) -> None:
        self._adapter.cut()
        self._session.close()


def _failure(error: BaseException) -> Passing:
    """Named by its first cause, since the libraries' own messages repeat the whole address."""
    kind = Passing
    while True:
        if isinstance(error, urllib3.exceptions.MaxRetryError):  # Nothing was sent yet.
            kind = Unreachable
        cause = error.__cause__ or error.__context__
        if cause is None:
            return kind(f"the connection failed ({getattr(error, 'strerror', None) or error})")
        error = cause


class _Session(requests.Session):
    def get_redirect_target(self, resp: requests.Response) -> None:
        """A redirect would carry the key to another host, and requests reads its body whole."""


class _CuttableAdapter(requests.adapters.HTTPAdapter):
    """Keeps hold of its socket, so that another thread can end a wait for headers or body."""

    is_cut = False
    _socket: socket.socket | None = None

    def get_connection_with_tls_context(self, *args: Any, **options: Any) -> Any:
        pool: Any = super().get_connection_with_tls_context(*args, **options)
        plain: Any = type(pool).ConnectionCls

        def connect(connection: Any) -> None:
            plain.connect(connection)
            self._socket = connection.sock
            if self.is_cut:
                self.cut()

        if pool.ConnectionCls is plain:
            pool.ConnectionCls = type(plain.__name__, (plain,), {"connect": connect})
        return pool

    def cut(self) -> None:
        self.is_cut = True
        if self._socket:
            with suppress(OSError):
                socket.socket.shutdown(self._socket, socket.SHUT_RDWR)  # Below any TLS layer.
