"""The frame around every page."""

from pathlib import Path

import streamlit as st

from engine.topics.registry import PAGE_TOPICS
from pages.sections.share.dialog import share_dialog
from pages.sections.share.opening import LINK_PARAMETERS, follow_address

from . import cache, drafts, server, session, sign_in
from .display import explained_errors, text

_FOLDER = Path(__file__).parent
PAGES = {
    "data": ("Data", ":material/table:"),
    "direction": ("Direction", ":material/swap_horiz:"),
    "graph": ("Graph", ":material/account_tree:"),
    "intervene": ("Intervene", ":material/tune:"),
    "what_if": ("What-if", ":material/alt_route:"),
}


def page_script(name: str) -> Path:
    return _FOLDER.parent / f"{name}.py"


def run_page() -> None:
    server.note_visitor()
    try:
        _draw()
    finally:
        server.note_page_drawn()


def _draw() -> None:
    # First, or the browser fetches the page's own icon from the internet.
    st.set_page_config(page_icon=str(_FOLDER / "icon.svg"), layout="wide")
    pages = {name: st.Page(page_script(name), title=title, icon=icon) for name, (title, icon) in PAGES.items()}
    current = st.navigation(list(pages.values()), position="top")
    page = next(name for name in pages if pages[name].title == current.title)
    st.set_page_config(page_title=f"{current.title} · Elsewise")
    st.logo(str(_FOLDER / "logo.svg"))
    st.html(_FOLDER / "style.css")
    st.html(_FOLDER / "frame.css")
    shelf = drafts.reserve_place()
    sign_in.guard()
    if drafts.awaited():
        drafts.keep(shelf, LINK_PARAMETERS)
        st.stop()
    problem = follow_address(page)
    session.update(page=page)
    session.visit(PAGE_TOPICS[page][0])
    drafts.keep(shelf, LINK_PARAMETERS)
    _top_bar()
    if problem:
        text(problem, "error")
    with explained_errors():
        current.run()
    drafts.catch_up("page")


def _top_bar() -> None:
    analysis = session.analysis()
    st.button("Cancel the computation", key="cancel", on_click=cache.cancel, icon=":material/close:")
    with st.container(key="frame", horizontal=True, horizontal_alignment="right", vertical_alignment="center"):
        with st.container(width="content"):
            text(analysis.name or ("Typed model" if analysis.equations else ""), "note")
        if st.button("Share", icon=":material/share:", size="small"):
            share_dialog()
        if sign_in.required():
            st.button("Sign out", on_click=drafts.sign_out, type="tertiary", size="small")


def apologise(error: Exception) -> None:
    """For an unexpected exception, which Streamlit has already logged."""
    text(
        "Something went wrong here, through no fault of yours. Your data and choices are kept: "
        "change the last thing you chose, or go to another page. The details are in the server's log.",
        "error",
    )
