import asyncio
import socket
from urllib.parse import urlsplit

import pytest
from streamlit.testing.v1.util import patch_config_options
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from pages.common.hosts import LocalNamesOnly
from tests.conftest import ROOT


def connects(url, name):
    """Whether the local server at `url` opens a session for a browser that knows it by `name`."""
    parts = urlsplit(url)
    with socket.create_connection(("127.0.0.1", parts.port)) as local:
        try:
            with connect(f"ws://{name}:{parts.port}{parts.path}/_stcore/stream", sock=local, proxy=None):
                return True
        except InvalidStatus:
            return False


@pytest.mark.parametrize(
    ("address", "name", "served"),
    [
        ("127.0.0.1", "localhost:8501", True),
        ("::1", "[::1]:8501", True),
        ("127.0.0.1", "other.test:8501", False),
        ("localhost", "localhost.other.test", False),
        ("127.0.0.1", "[broken", False),
        ("0.0.0.0", "other.test:8501", True),
        ("192.0.2.7", "other.test", True),
    ],
)
def test_only_a_loopback_server_refuses_other_names(address, name, served):
    sent = []

    async def dashboard(scope, receive, send):
        await send({"status": 200})

    async def send(message):
        sent.append(message)

    with patch_config_options({"server.address": address}):
        asyncio.run(LocalNamesOnly(dashboard)({"type": "http", "headers": [(b"host", name.encode())]}, None, send))
    assert sent[0]["status"] == (200 if served else 403)


def test_the_docker_recipe_publishes_on_loopback_only():
    recipes = [line for line in (ROOT / "docs" / "hosting.md").read_text("utf-8").splitlines() if "docker run" in line]
    assert recipes and all(" -p 127.0.0.1:8501:8501 " in line for line in recipes)
