"""Make a link."""

from dataclasses import dataclass
from urllib.parse import urlsplit

import streamlit as st

from engine.analysis import Analysis
from engine.basics import Progress
from engine.export import saved_file
from engine.export.snapshot import Snapshot
from engine.phrasing import counted
from pages.common import sign_in
from pages.common.cache import watched
from pages.common.display import explained_errors, text
from pages.common.hosts import is_local
from pages.common.store import ShareLink

from .links import INLINE, REVOKE, STORED, address, store
from .opening import revoke

_MADE = "links made"
_LIFETIMES = {"After 7 days": 7, "After 30 days": 30, "Never": None}
_NOT_STORED = (
    "The link could not be stored: the link store is full or does not answer. "
    "Your work is still here, and you can save it as a file below."
)


@dataclass(frozen=True)
class _Made:
    analysis: Analysis
    link: ShareLink
    url: str


def _made() -> list[_Made]:
    """Kept for the visit, so that closing the dialog does not lose the way to revoke."""
    return st.session_state.setdefault(_MADE, [])


def _warn_if_loopback() -> None:
    if is_local(url := address(STORED, "")):
        text(
            f"Only this machine can open a link to {urlsplit(url).hostname}. To host Elsewise for a team, "
            "start it with “elsewise --host 0.0.0.0” and open it by the machine's name (see docs/hosting.md). "
            "Or send a file instead.",
            "hint",
        )


def show_inline_link(packed: str) -> None:
    text("The whole analysis is in this link. Nothing is stored, so it never expires and cannot be revoked.")
    st.code(address(INLINE, packed), language=None)
    _warn_if_loopback()


def offer_stored_link(snapshot: Snapshot) -> None:
    who = "Anyone with the link who can sign in" if sign_in.required() else "Anyone with the link"
    if (table := snapshot.table) is None:
        text(f"{who} can see your model.", "caution")
    else:
        size = f"{counted(len(table.frame), 'row')} of {counted(len(table.kinds), 'column')}"
        text(f"{who} can see your table: all {size}.", "caution")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        lifetime = st.radio("The link expires", list(_LIFETIMES), index=1, horizontal=True, width="stretch")
        wanted = st.button("Create link", type="primary", icon=":material/link:")
    if wanted:
        _store_link(snapshot, _LIFETIMES[lifetime])
    if _made() and _made()[-1].analysis == snapshot.analysis:
        _show(_made()[-1])
    _warn_if_loopback()


def _store_link(snapshot: Snapshot, days: int | None) -> None:
    with store(_NOT_STORED) as links:
        made, opening = _made(), address(STORED, "")

        def put(progress: Progress) -> None:
            content = saved_file.save(snapshot)
            progress(0.5)
            link = links.put(content, days)
            # Listed at once, since a link that is stored after a cancel must still be one that can be revoked.
            made.append(_Made(snapshot.analysis, link, opening + link.token))

        watched("Storing the link", put)


def show_earlier_links(snapshot: Snapshot) -> None:
    earlier = [made for made in _made() if made is not _made()[-1] or made.analysis != snapshot.analysis]
    if earlier:
        with st.expander("Links you made earlier"):
            for made in reversed(earlier):
                text(made.analysis.name)
                _show(made)


def _show(made: _Made) -> None:
    lifetime = f"It expires on {made.link.last_day}." if made.link.last_day else "It never expires."
    text(f"Send this link. {lifetime}", "heading")
    st.code(made.url, language=None)
    text("Keep this second address to yourself. It revokes the link and deletes its data.", "note")
    st.code(address(REVOKE, made.link.revoking_token), language=None)
    if st.button("Revoke now", key=f"revoke-{made.link.token}", type="tertiary", icon=":material/link_off:"):
        with explained_errors():
            revoke(made.link)
            _made().remove(made)
            st.toast("The link is revoked, and its data is deleted.")
            st.rerun(scope="fragment")
