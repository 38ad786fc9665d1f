"""Listening, and serving until the user stops it."""

import asyncio
import errno
import logging
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, cast

import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol

from moodex import limits
from moodex.cli.explorer.access import Access
from moodex.cli.explorer.app import TASK_KEY, application
from moodex.cli.explorer.holdings import Holdings
from moodex.cli.explorer.work import NoteHandler
from moodex.errors import MoodexError


@contextmanager
def listening(access: Access, port: int) -> Iterator[tuple[socket.socket, str]]:
    """A socket and its address for a browser. A port that is taken is refused before any wait."""
    is_v6 = ":" in access.host
    try:
        family = socket.AF_INET6 if is_v6 else socket.AF_INET
        listener = socket.create_server((access.host, port), family=family)
    except OSError as error:
        remedy = "--port" if error.errno in (errno.EADDRINUSE, errno.EACCES) else "--host"
        cause = str(error.strerror).partition(" (")[0].lower()
        raise MoodexError(
            f"cannot listen on {access.host} port {port} ({cause}): choose another {remedy}"
        ) from None
    with listener:
        # asyncio sets this only for sockets that it made. Without it, each reply waits 40 ms.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        host, port, *_ = listener.getsockname()
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        yield listener, f"http://{f'[{host}]' if is_v6 else host}:{port}/"


def serve_until_stopped(
    holdings: Holdings,
    access: Access,
    listener: socket.socket,
    seconds: float,
    announce: Callable[[], None],
) -> None:
    logging.getLogger("moodex").handlers = [NoteHandler()]
    config = uvicorn.Config(
        application(holdings, access, seconds),
        http=_Impatient,
        ws="none",
        lifespan="off",
        log_level="error",
        access_log=False,  # It would hold what users searched for.
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=limits.REQUEST_HEAD_SECONDS,
        limit_concurrency=limits.CONNECTIONS,
        h11_max_incomplete_event_size=limits.REQUEST_HEAD_BYTES,
    )
    with suppress(KeyboardInterrupt):
        announce()
        _Server(config).run([listener])


class _Server(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """No request changes anything, so none is waited for."""
        for task in self.server_state.tasks:
            task.cancel()
        self.force_exit = True
        await super().shutdown(sockets)


class _Impatient(H11Protocol):
    """uvicorn would wait for ever for a request that is never begun, or never gets to its body,
    and would go on with one whose client has left."""

    _timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._expect_request()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        if self.cycle and (task := cast(dict[str, Any], self.cycle.scope).get(TASK_KEY)):
            task.cancel()

    def on_response_complete(self) -> None:
        self._expect_request()
        super().on_response_complete()

    def _expect_request(self) -> None:
        def give_up(last: object) -> None:
            if self.cycle is last:
                self.transport.close()

        if self._timer:
            self._timer.cancel()
        self._timer = self.loop.call_later(limits.REQUEST_HEAD_SECONDS, give_up, self.cycle)
