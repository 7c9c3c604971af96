"""Optional sign-in through OpenID Connect. A configuration that is broken or half done lets nobody in."""

import asyncio
import logging
import threading
import time
from collections.abc import Collection, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.errors import StreamlitSecretNotFoundError
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from . import settings
from .display import text

Claims = Mapping[str, Any]

_WAY_BACK = (Path(__file__).parent / "components" / "way_back" / "way_back.js").read_text(encoding="utf-8")
_SECONDS_BETWEEN_CHECKS = 0.5
_SIGN_IN = "Sign in to use Elsewise."
_EXPIRED = "Your sign-in has expired. Sign in again to carry on."
_UNREADABLE = "Elsewise is closed, because its secrets.toml cannot be read. The server's log says why."
_HALF_SET_UP = "Sign-in is half set up. It needs both an [auth] section in secrets.toml and ELSEWISE_ALLOWED."

#: Set for good once the server has asked for sign-in, so that emptying or deleting secrets.toml opens nothing.
_was_required = threading.Event()
#: The expiry of each sign-in that its user has ended. Their other tabs still hold it.
_signed_out: dict[tuple[str, ...], float] = {}
#: By session: its user, the refusal that they last met, and the request that draws their page again.
_guarded: dict[str, tuple[Claims, str, BackMsg]] = {}


@lru_cache(maxsize=1)
def _log_once(problem: str) -> None:
    if problem:
        advice = "It must be valid TOML, in UTF-8 without a byte order mark (BOM)."
        logging.getLogger(__name__).error("Nobody can get in until secrets.toml is corrected. %s %s", advice, problem)


def _secret_names() -> Collection[str] | None:
    """None if there is a file that cannot be read, which Streamlit takes for no file."""
    try:
        names = list(st.secrets)
    except (StreamlitSecretNotFoundError, OSError, UnicodeError) as error:
        if getattr(error, "error_id", None) != "no-secrets-found":
            _log_once(str(error))
            return None
        names = []
    _log_once("")
    return names


def required() -> bool:
    names = _secret_names()
    named = names is not None and ("auth" in names or "ELSEWISE_ALLOWED" in names)
    return named or bool(settings.allowed()) or _was_required.is_set()


def is_allowed(claims: Claims, allowed: Collection[str], assumed_verified: Collection[str] = ()) -> bool:
    """Both lists hold addresses, domains (with or without "@"), or "*" for anyone who can sign in."""
    if "*" in allowed:
        return True
    address = str(claims.get("email") or "").lower()
    name, _, domain = address.rpartition("@")
    entries = {address, domain, f"@{domain}", "*"}
    verified = claims.get("email_verified", not entries.isdisjoint(assumed_verified))
    return bool(name) and str(verified).lower() == "true" and not entries.isdisjoint(allowed)


def _claims() -> Claims:
    """`st.user` reads the secrets too."""
    return {} if _secret_names() is None else st.user.to_dict()


def _identity(claims: Claims) -> tuple[str, ...]:
    """Of one sign-in, so that the same person's other devices are left alone."""
    return tuple(str(claims.get(name)) for name in ("iss", "sub", "iat", "nonce"))


def _expiry(claims: Claims) -> float:
    return float(claims.get("exp") or 0)


def _refusal(claims: Claims) -> str:
    """Why this visitor may not use the dashboard now. Empty if they may."""
    if (names := _secret_names()) is None:
        return _UNREADABLE
    if not required():
        return ""
    if not ("auth" in names and settings.allowed()):
        return _HALF_SET_UP
    if not claims.get("is_logged_in") or _identity(claims) in _signed_out:
        return _SIGN_IN
    if _expiry(claims) <= time.time():
        return _EXPIRED
    if not is_allowed(claims, settings.allowed(), settings.assumed_verified()):
        account = claims.get("email") or "This account"
        return f"{account} is not verified or not on the list. Ask whoever runs Elsewise to add it."
    return ""


def sign_out() -> None:
    """In every tab that shares this sign-in."""
    for identity, expiry in list(_signed_out.items()):
        if expiry <= time.time():
            _signed_out.pop(identity, None)
    if context := get_script_run_ctx():
        # Drawing this tab again could drop the message that has the browser delete its cookie.
        forget(context.session_id)
    claims = _claims()
    _signed_out[_identity(claims)] = _expiry(claims)
    st.logout()


def guard() -> None:
    """Stops the run unless this visitor may use the dashboard."""
    claims = _claims()
    refusal = _refusal(claims)
    _note_guarded(claims, refusal)
    if refusal in (_UNREADABLE, _HALF_SET_UP):
        text(refusal, "error")
        st.stop()
    if required():
        st.components.v2.component("way_back", js=_WAY_BACK)(data={"admitted": not refusal}, key="way-back")
    if not refusal:
        return
    if refusal in (_SIGN_IN, _EXPIRED):
        text(refusal, "sentence")
        st.button("Sign in", on_click=st.login, type="primary")
    else:
        text(refusal, "error")
        st.button("Sign out", on_click=sign_out)
    st.stop()


def guard_fragment() -> None:
    """A fragment runs without the page's frame. One that hands out data calls this first."""
    if _refusal(_claims()):
        st.rerun()


def _note_guarded(claims: Claims, refusal: str) -> None:
    if context := get_script_run_ctx():
        page = ClientState(
            query_string=context.query_string,
            page_script_hash=context.page_script_hash,
            context_info=context.context_info,
        )
        _guarded[context.session_id] = claims, refusal, BackMsg(rerun_script=page)


def forget(session: str) -> None:
    _guarded.pop(session, None)


async def guard_open_tabs() -> None:
    """Runs for as long as the server does. An open tab meets the guard again as soon as its answer would differ."""
    runtime = Runtime.instance()
    while True:
        if required():
            _was_required.set()
        for session, (claims, refusal, redraw) in list(_guarded.items()):
            if runtime.is_active_session(session) and _refusal(claims) != refusal:
                forget(session)
                runtime.handle_backmsg(session, redraw)
        await asyncio.sleep(_SECONDS_BETWEEN_CHECKS)
