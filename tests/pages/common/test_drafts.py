import base64
import tomllib

from pages.common import drafts, settings
from tests.conftest import ROOT


def test_the_shipped_configuration_lets_the_largest_draft_come_back(monkeypatch):
    server = tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text(encoding="utf-8"))["server"]
    monkeypatch.setattr(drafts.st, "get_option", lambda name: server[name.removeprefix("server.")])
    assert len(base64.b64encode(bytes(settings.draft_bytes()))) <= drafts._room() < server["maxWidgetStateSize"] * 10**6
