"""Who may ask the explorer anything."""

import base64
import ipaddress
import re
import secrets
from dataclasses import dataclass, field
from urllib.parse import unquote_to_bytes

from starlette.exceptions import HTTPException
from starlette.requests import Request

from moodex import limits
from moodex.errors import MoodexError

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9._-]+))(?::[0-9]{1,5})?")
_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")


@dataclass(frozen=True)
class Access:
    host: str
    token: str | None = field(repr=False)
    names: tuple[str, ...] = ()
    """Under which the server may be called, beside its own address."""

    def __post_init__(self) -> None:
        if self.token and not re.fullmatch(rf"[!-~]{{{limits.TOKEN_CHARS},}}", self.token):
            raise MoodexError(
                f"the token is too weak: give {limits.TOKEN_CHARS} or more random ASCII "
                "characters, without spaces"
            )
        for name in self.names:
            if not _name_in(name):
                raise MoodexError(f"--allow-host {name!r}: give a plain name, such as lab.example")
        if not self.token and not all(map(_is_loopback, [self.host, *map(_name_in, self.names)])):
            raise MoodexError(
                "others could read the corpus under that address or name: set MOODEX_TOKEN to "
                f"{limits.TOKEN_CHARS} or more random characters, or leave out --host and "
                "--allow-host"
            )

    def check(self, request: Request) -> None:
        """The Host header keeps out a web page whose own name has been pointed at this machine."""
        headers, own = request.headers, request.scope["server"][0]
        known = {*_LOOPBACK_NAMES, own, self.host.lower(), *map(_name_in, self.names)} - {""}
        if _name_in(headers.get("host", "")) not in known:
            raise HTTPException(400, "this server has no such name: start it with --allow-host")
        origin = headers.get("origin", "://" + headers["host"]).partition("://")[2]
        is_foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if request.scope["path"] != "/" and (is_foreign or origin != headers["host"]):
            raise HTTPException(403, "other sites' pages cannot use the explorer")
        if self.token and not secrets.compare_digest(_password(request), self.token.encode()):
            raise HTTPException(
                401,
                "a token is needed: send it as a bearer token, or as the password",
                {"WWW-Authenticate": 'Basic realm="moodex: any name, and the token as password"'},
            )
        try:
            unquote_to_bytes(request.scope["query_string"]).decode()
        except UnicodeError:  # The parser would put in marks, and another word would be counted.
            raise HTTPException(400, "the parameters are not UTF-8: convert them") from None


def _name_in(host: str) -> str:
    match = _HOST.fullmatch(host.lower())
    return match[1] or match[2] if match else ""


def _is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _password(request: Request) -> bytes:
    """Browsers ask for Basic's, and keep it to this port. A cookie would go to every port."""
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    try:
        if scheme.lower() == "basic":
            return base64.b64decode(given).partition(b":")[2]
    except ValueError:
        return b""
    return given.strip().encode() * (scheme.lower() == "bearer")
