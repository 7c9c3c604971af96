"""What the server does beside drawing pages: it starts workers, and lets go of users who left and of expired links."""

import asyncio
import gc
import logging
import threading
import time

import plotly.graph_objects as go
import streamlit as st
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.runtime import Runtime, SessionClient
from streamlit.runtime.scriptrunner import get_script_run_ctx

from engine.topics.common.charts import chart

from . import settings, sign_in
from .jobs import QUEUE
from .store import configured_store
from .workers import warm_up

_SECONDS_BETWEEN_SWEEPS = 3600
_MOST_SECONDS_FOR_FIRST_SCREEN = 3.0

#: When each session was last known to be connected.
_sessions: dict[str, float] = {}
_page_drawn = threading.Event()


def note_visitor() -> None:
    if context := get_script_run_ctx():
        _sessions[context.session_id] = time.monotonic()


def note_page_drawn() -> None:
    _page_drawn.set()


def _prepare_for_questions(workers: int) -> None:
    """After the first screen, which should not have to share a core with this."""
    _page_drawn.wait(_MOST_SECONDS_FOR_FIRST_SCREEN)
    QUEUE.hire(workers)
    # Plotly loads its classes on first use.
    chart(go.Scatter(x=[0]), go.Bar(x=[0])).to_json()
    warm_up()


class _Nobody(SessionClient):
    def write_forward_msg(self, msg: ForwardMsg) -> None:
        pass


async def _free_closed_sessions(runtime: Runtime) -> None:
    """Streamlit's sending loop holds on to the last session that it served, so give it an empty one to serve."""
    empty = runtime.connect_session(_Nobody(), {})
    runtime.handle_backmsg(empty, BackMsg(app_heartbeat=True))
    await asyncio.sleep(0.1)
    runtime.close_session(empty)
    gc.collect()


async def _close_abandoned_sessions() -> None:
    """Streamlit keeps an expired session, and so its upload, until another one ends. Close it just before."""
    runtime, lifetime = Runtime.instance(), st.get_option("server.disconnectedSessionTTL")
    while True:
        await asyncio.sleep(max(lifetime / 20, 0.1))
        now = time.monotonic()
        _sessions.update({name: now for name in list(_sessions) if runtime.is_active_session(name)})
        abandoned = [name for name, seen in list(_sessions.items()) if now - seen > 0.8 * lifetime]
        for name in abandoned:
            runtime.close_session(name)
            del _sessions[name]
            sign_in.forget(name)
        if abandoned:
            await _free_closed_sessions(runtime)


async def _delete_expired_links() -> None:
    while True:
        try:
            await asyncio.to_thread(lambda: configured_store().sweep())
        except Exception:
            logging.getLogger(__name__).exception("Expired links could not be deleted.")
        await asyncio.sleep(_SECONDS_BETWEEN_SWEEPS)


async def tend() -> None:
    """Runs for as long as the server does."""
    threading.Thread(target=_prepare_for_questions, args=(settings.workers(),), daemon=True).start()
    await asyncio.gather(_close_abandoned_sessions(), _delete_expired_links(), sign_in.guard_open_tabs())
