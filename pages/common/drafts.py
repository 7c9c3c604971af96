"""The user's work is kept in their own browser, and taken back from it when the server has lost the session.

A draft is the saved file in two parts: the table, which is sent once, and the analysis, which is sent as it changes.
"""

import base64
import hashlib
import time
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import msgspec
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engine.analysis import Analysis
from engine.errors import InputError
from engine.export import saved_file
from engine.export.snapshot import Snapshot, from_json, to_json
from engine.phrasing import counted
from engine.table.table import Table

from . import headlines, session, settings, sign_in
from .components.drafts import keeper, recent, rerun_on_reconnection
from .display import explained_errors, text

#: A table with more cells is too large, without being compressed to find out.
_MOST_CELLS = 25_000_000

_COOKIE = "elsewise_drafts"
_KEEPER, _VISIT, _RESUMED, _LEAVING = "draft-keeper", "visit", "draft resumed", "signing out"
_EXPECTED, _ROWS, _PROBLEM, _FRAME = "draft expected", "draft rows", "draft problem", "draft frame"
_SAVE_IT = "so a reload would lose your work. To keep it, download the saved analysis under Share."
_TOO_LARGE = f"This table is too large to keep in your browser, {_SAVE_IT}"
_NO_STORAGE = f"Your browser's storage is full or turned off, {_SAVE_IT}"


@dataclass(frozen=True)
class _HandedOver:
    """What the browser sends back: untrusted, like any upload. Without `analysis`, it has no such draft."""

    name: str = ""
    work: str = ""
    link: str = ""
    analysis: str = ""
    rows: bytes = b""


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def _owner() -> str:
    """Each signed-in user of each dashboard has drafts of their own."""
    return _digest(st.get_option("server.baseUrlPath"), st.user.get("iss"), st.user.get("sub"))


def _room() -> int:
    """The most characters of rows that the browser can send back. Streamlit hangs up on a larger message."""
    return int(0.96e6 * st.get_option("server.maxWidgetStateSize"))


def _restore(sent: object) -> None:
    try:
        draft = msgspec.convert(sent, _HandedOver)
    except msgspec.ValidationError as error:
        raise InputError("This browser's draft is damaged.") from error
    if not draft.analysis:
        if draft.name:
            raise InputError(f"“{draft.name}” is not kept in this browser. Open its file or its link again.")
        return
    try:
        snapshot = from_json(draft.analysis.encode(errors="replace"))
        table = saved_file.load(draft.rows).table if snapshot.analysis.fingerprint else None
    except InputError as error:
        raise InputError(f"The draft of “{draft.name}” cannot be opened. {error}") from error
    headlines.start_from(replace(snapshot, table=table), session.Origin(draft.work, draft.link))


def _working() -> bool:
    return session.source() is not None or bool(session.analysis().equations)


def _described(table: Table | None, analysis: Analysis) -> dict[str, str]:
    size = "No table" if table is None else counted(len(table.frame), "row")
    return {
        "work": session.origin().work,
        "link": session.origin().link,
        "name": analysis.name or "Typed model",
        "about": f"{size}, {counted(len(analysis.graph.edges), 'arrow')}",
        "table": "" if table is None else _digest(table.fingerprint, table.notes),
        "analysis": to_json(headlines.still_shared()).decode(),
    }


def _rows(table: Table, key: str) -> str:
    """The table as a saved file in base 64, or "" if it is too large. Made once, however often it is asked for."""
    if st.session_state.get(_ROWS, ("",))[0] != key:
        content = b"" if table.frame.size > _MOST_CELLS else saved_file.save(Snapshot(Analysis()).with_table(table))
        rows = base64.b64encode(content).decode() if len(content) <= settings.draft_bytes() else ""
        st.session_state[_ROWS] = key, rows if len(rows) <= _room() else ""
    return st.session_state[_ROWS][1]


def _outgoing() -> tuple[dict[str, Any], str]:
    """The work for the browser to store, and why it is not kept, if it is not."""
    if not _working():
        return {}, ""
    table, reported = session.source(), st.session_state.get(_KEEPER, {}).get("status")
    status = reported if isinstance(reported, dict) else {}
    try:
        draft = _described(table, session.analysis())
    except InputError as error:
        return {}, f"Your last change is not kept in your browser. {error}"
    if table is not None and status.get("missing") == draft["table"]:
        rows = _rows(table, draft["table"])
        return {"draft": draft, "rows": rows}, "" if rows else _TOO_LARGE
    st.session_state.pop(_ROWS, None)
    return {"draft": draft}, _NO_STORAGE if status.get("failed") == draft["work"] else ""


def awaited() -> bool:
    """Whether the page should wait for the browser, to hand back a draft or to clear them all."""
    # As it was when the session began: a reconnection brings newer cookies.
    expected = st.session_state.setdefault(_EXPECTED, st.context.cookies.get(_COOKIE) == "1")
    return _LEAVING in st.session_state or (expected and _RESUMED not in st.session_state)


def sign_out() -> None:
    """Once the browser has cleared this user's drafts."""
    st.session_state[_LEAVING] = True


def reserve_place() -> DeltaGenerator:
    """Before anything that can stop a run.

    The keeper's fragment outlives a stopped run, and Streamlit's page goes blank if it draws where a text now stands.
    """
    return st.container(key="drafts")


def keep(place: DeltaGenerator, link_parameters: Sequence[str]) -> None:
    """Once in every run, before the page. `link_parameters` are those by which an address names a link."""
    with place:
        st.session_state[_FRAME] = {
            "owner": _owner(),
            "visit": st.session_state.setdefault(_VISIT, uuid.uuid4().hex),
            "cookie": _COOKIE,
            "room": _room(),
            "parameters": list(link_parameters),
            # The browser answers once for each value, and so again should a rerun have swallowed its answer.
            "awaited": awaited() and uuid.uuid4().hex,
            "leaving": _LEAVING in st.session_state,
        }
        # First, since a stopped run leaves the place empty, and the page goes blank if a fragment draws past its end.
        _exchange()
        rerun_on_reconnection("reconnection")
        if problem := st.session_state.pop(_PROBLEM, ""):
            text(problem, "error")


def catch_up(place: str) -> None:
    """Last in a page or a fragment that can change the analysis after `keep` has sent it."""
    if _FRAME in st.session_state:
        _send(f"{_KEEPER}-{place}", _outgoing()[0])


def _send(key: str, work: dict[str, Any]) -> Any:
    return keeper(key, st.session_state[_FRAME] | work | {"sent": time.perf_counter(), "answers": key == _KEEPER})


@st.fragment
def _exchange() -> None:
    """A fragment, so that the browser's reports do not draw the page again."""
    sign_in.guard_fragment()
    work, warning = _outgoing()
    answer = _send(_KEEPER, work)
    if warning:
        text(warning, "caution")
    if answer.cleared:
        sign_in.sign_out()
    elif answer.resumed is not None and _RESUMED not in st.session_state:
        try:
            _restore(answer.resumed)
        except InputError as error:
            st.session_state[_PROBLEM] = str(error)
        st.session_state[_RESUMED] = True
        st.rerun()


def offer_recent() -> None:
    """The drafts other than the open one. It takes no room while there are none."""
    if chosen := recent("recent-work", {"owner": _owner(), "working": _working()}):
        with explained_errors():
            _restore(chosen)
            st.switch_page(f"pages/{session.analysis().page}.py")
