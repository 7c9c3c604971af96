"""Which names reach only this machine, and the refusal of other names by a server that listens only there."""

import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from streamlit import config

_OTHER_NAME = (
    "Elsewise answers only to localhost here. To serve it under this name, as behind a proxy, "
    "whoever runs it must add the name to server.allowedHosts (see docs/hosting.md)."
)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.rpartition(".")[2] == "localhost"


def is_local(url: str) -> bool:
    """Whether this address leads to the machine that opens it."""
    try:
        host = urlsplit(url).hostname or "localhost"
    except ValueError:
        return False
    return _is_loopback(host) or host in ("0.0.0.0", "::")


def _takes_local_names_only() -> bool:
    """Once `server.allowedHosts` is set, Streamlit does the checking."""
    return _is_loopback(config.get_option("server.address") or "") and not config.get_option("server.allowedHosts")


class LocalNamesOnly:
    """Middleware against DNS rebinding, by which a web page reaches a loopback server under the page's own name."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        checked = scope["type"] != "lifespan" and _takes_local_names_only()
        if not checked or is_local(f"//{Headers(scope=scope).get('host', '')}"):
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await PlainTextResponse(_OTHER_NAME, 403)(scope, receive, send)
