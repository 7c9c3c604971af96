import pytest
import streamlit as st
from streamlit.runtime.secrets import Secrets
from streamlit.testing.v1 import AppTest
from streamlit.testing.v1.util import patch_config_options

from pages.common.sign_in import is_allowed
from tests.pages.app import page_text

ALLOWED = ["ada@example.org", "example.com", "@example.net"]


@pytest.mark.parametrize("address", ["ada@example.org", "ADA@Example.org", "bo@example.com", "cy@example.net"])
def test_listed_addresses_and_domains_get_in(address):
    assert is_allowed({"email": address, "email_verified": True}, ALLOWED)


@pytest.mark.parametrize(
    "address",
    ["bo@example.org", "bo@notexample.com", "bo@example.com.test", "example.com@other.test", "example.com", "", None],
)
def test_others_do_not(address):
    assert not is_allowed({"email": address, "email_verified": True}, ALLOWED)


@pytest.mark.parametrize("verified", [False, "false", None])
def test_an_unverified_address_does_not(verified):
    assert not is_allowed({"email": "ada@example.org", "email_verified": verified}, ALLOWED)


def test_an_address_that_the_provider_says_nothing_about_needs_the_setting():
    silent = {"email": "bo@example.com"}
    assert not is_allowed(silent, ALLOWED)
    assert not is_allowed(silent, ALLOWED, ["example.net"])
    assert is_allowed(silent, ALLOWED, ["example.com"]) and is_allowed(silent, ALLOWED, ["*"])
    assert not is_allowed(silent | {"email_verified": False}, ALLOWED, ["*"])
    assert not is_allowed({"email": "bo@example.org"}, ALLOWED, ["*"])


@pytest.mark.parametrize(
    ("content", "reason"),
    [(b"[auth\n", "line 1, column 6"), ("[auth]\n".encode("utf-8-sig"), "BOM"), ("[auth]\n".encode("utf-16"), "0xff")],
)
def test_secrets_that_cannot_be_read_let_nobody_in_and_the_log_says_why(content, reason, tmp_path, monkeypatch, caplog):
    (path := tmp_path / "secrets.toml").write_bytes(content)
    monkeypatch.setattr(st, "secrets", Secrets())
    with patch_config_options({"secrets.files": [str(path)]}):
        app = AppTest.from_function(guarded, default_timeout=60).run()
    assert not app.exception and "Elsewise is closed" in page_text(app) and not app.text
    assert reason in caplog.text


def guarded():
    import streamlit as st

    from pages.common import sign_in

    sign_in.guard()
    st.text("inside")


def test_only_a_star_lets_everyone_in():
    assert is_allowed({"sub": "42"}, ["*"])
    assert not is_allowed({"email": "ada@example.org"}, [])
