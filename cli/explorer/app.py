"""The explorer as an ASGI application: the API, the page, and what stands before both."""

import asyncio
from importlib.metadata import version
from importlib.resources import files
from pathlib import PurePath
from typing import Any

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from moodex import limits
from moodex.cli.explorer.access import Access
from moodex.cli.explorer.api import corpus_routes, lexicon_routes
from moodex.cli.explorer.holdings import Holdings
from moodex.errors import MoodexError
from moodex.index.deadline import TimeUp, time_limit

TASK_KEY = "moodex.task"
"""In a request's scope: its task, which the server cancels if the client disconnects."""

_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_TOO_LARGE = f"that is over {limits.REQUEST_BODY_BYTES:,} bytes: send less, or use moodex score"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def application(holdings: Holdings, access: Access, seconds: float) -> ASGIApp:
    app = FastAPI(
        title="moodex",
        summary="Counts, concordances, ratings and scores from one index and its lexica.",
        version=version("moodex"),
        docs_url=None,  # FastAPI's own pages load scripts from other hosts.
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        max_body_size=limits.REQUEST_BODY_BYTES,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers=dict.fromkeys(
            (MoodexError, TimeUp, RequestValidationError, OSError, MemoryError, 413), _refusal
        ),
    )
    app.include_router(corpus_routes(holdings, seconds), prefix="/api")
    app.include_router(lexicon_routes(holdings), prefix="/api")
    _add_page(app)
    if access.token:
        document = app.openapi()
        document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        document["security"] = [{"token": []}]
    return _guarded(app, holdings, access, seconds)


def _add_page(app: FastAPI) -> None:
    """Its files are read now, so no request comes near a path."""

    def add(path: str, response: Response) -> None:
        async def fixed(request: Request) -> Response:
            return Response(response.body, response.status_code, response.headers)

        app.add_route(path, fixed, include_in_schema=False)

    for file in (files(__package__) / "page").iterdir():
        if kind := _TYPES.get(PurePath(file.name).suffix):
            path = "/" if file.name == "index.html" else f"/page/{file.name}"
            add(path, Response(file.read_bytes(), media_type=kind))
    add("/docs", RedirectResponse("./#/api"))


def _guarded(app: ASGIApp, holdings: Holdings, access: Access, seconds: float) -> ASGIApp:
    """The time runs while a request's body comes and while it waits its turn."""

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        has_begun = False
        scope[TASK_KEY] = asyncio.current_task()

        async def with_headers(message: Message) -> None:
            nonlocal has_begun
            if message["type"] == "http.response.start":
                has_begun = True
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        try:
            access.check(request := Request(scope))
            _check_size(request)
            if scope["path"].startswith("/api/") and holdings.is_replaced():
                raise HTTPException(409, "the index was moved or replaced: start moodex serve anew")
            with time_limit(seconds):
                async with asyncio.timeout(seconds):
                    await app(scope, receive, with_headers)
            return
        except HTTPException as error:
            reply = _problem(error.status_code, error.detail, error.headers)
        except TimeoutError:
            reply = _out_of_time()
        except asyncio.CancelledError:
            reply = _problem(503, "the explorer was stopped: start moodex serve anew")
        if not has_begun:
            await reply(scope, receive, with_headers)

    return guard


def _check_size(request: Request) -> None:
    if len(request.scope["query_string"]) > limits.REQUEST_HEAD_BYTES:
        raise HTTPException(414, "the address is too long: ask for less at once")
    if int(request.headers.get("content-length", 0)) > limits.REQUEST_BODY_BYTES:
        raise HTTPException(413, _TOO_LARGE)


async def _refusal(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        if first["loc"] == ("body",) or first["type"] == "json_invalid":
            return _problem(422, "send one JSON object, with Content-Type: application/json")
        place = " ".join(str(part)[:40] for part in first["loc"][1:])
        return _problem(422, f"{place}: {first['msg']}: see /docs")
    if isinstance(error, HTTPException):
        return _problem(413, _TOO_LARGE)
    if isinstance(error, OSError):
        return _problem(500, "the index cannot be read: run moodex check")
    if isinstance(error, MemoryError):
        return _problem(503, "out of memory: ask for less")
    return _out_of_time() if isinstance(error, TimeUp) else _problem(400, str(error))


def _out_of_time() -> Response:
    return _problem(503, "this took too long: ask for less, or raise --time-limit of moodex serve")


def _problem(status: int, detail: str, headers: Any = None) -> Response:
    return JSONResponse({"detail": detail.encode(errors="replace").decode()}, status, headers)
