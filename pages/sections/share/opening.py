"""Open a link or a saved analysis, or revoke a link."""

import streamlit as st

from engine.errors import InputError
from engine.export import inline, saved_file
from engine.export.snapshot import Snapshot
from pages.common import headlines, session
from pages.common.display import explained_errors, text
from pages.common.store import ShareLink

from .links import INLINE, REVOKE, STORED, store

LINK_PARAMETERS = STORED, INLINE
_FOLLOWED = "followed links"


def open_saved(content: bytes) -> None:
    """Replaces the user's work, unless the file is refused."""
    headlines.start_from(saved_file.load(content), session.Origin())
    st.switch_page(f"pages/{session.analysis().page}.py")


def _fetch(parameter: str, value: str) -> Snapshot:
    if parameter == INLINE:
        return inline.unpack(value)
    with store(
        "This link cannot be opened just now, because the link store does not answer. Try again later."
    ) as links:
        content = links.get(value)
    return saved_file.load(content)


def follow_address(page: str) -> str:
    """Act on a link in the browser's address, once. Returns why it cannot be opened, if it cannot.

    The browser keeps the link in the address, on every page, for as long as the work that came from it is open.
    """
    if REVOKE in st.query_params:
        _offer_to_revoke(ShareLink(st.query_params[REVOKE]))
        st.stop()
    followed = st.session_state.setdefault(_FOLLOWED, set())
    followed.add(session.origin().link)
    parameter = next((name for name in LINK_PARAMETERS if name in st.query_params), None)
    if parameter is None:
        return ""
    value = st.query_params[parameter]
    if (link := f"{parameter}={value}") in followed:
        if link != session.origin().link:
            del st.query_params[parameter]
        return ""
    try:
        headlines.start_from(_fetch(parameter, value), session.Origin(link=link))
    except InputError as error:
        followed.add(link)
        return str(error)
    if session.analysis().page != page:
        st.switch_page(f"pages/{session.analysis().page}.py", query_params={parameter: value})
    return ""


def revoke(link: ShareLink) -> None:
    with store("The link is not revoked yet, because the link store does not answer. Try again later.") as links:
        links.revoke(link)


def _offer_to_revoke(link: ShareLink) -> None:
    """It takes a click, so that a chat program's preview of this address revokes nothing."""
    with explained_errors():
        text(f"Revoke the link that ends in {link.token[-6:]}?", "sentence")
        text("Nobody will be able to open it, and its data will be deleted. This cannot be undone.")
        if st.button("Revoke the link", type="primary"):
            revoke(link)
            text("The link is revoked, and its data is deleted.", "hint")
