"""Where to go from here."""

from collections.abc import Callable

import streamlit as st

from pages.common import session
from pages.common.display import text
from pages.common.navigation import page_script
from pages.common.widgets import open_tab
from pages.sections.share.dialog import share_dialog


def go_button(
    label: str, page: str, tab: str | None = None, primary: bool = False, first: Callable[[], None] = lambda: None
) -> None:
    def prepare() -> None:
        first()
        if tab:
            open_tab(page, tab)

    clicked = st.button(
        label,
        on_click=prepare,
        type="primary" if primary else "secondary",
        icon=":material/arrow_forward:",
        icon_position="right",
    )
    if clicked and page != session.analysis().page:
        st.switch_page(page_script(page))


def next_step(advice: str, label: str, page: str, tab: str | None = None) -> None:
    """The foot of a page."""
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        text(f"Next: {advice}")
        go_button(label, page, tab)


def share_step() -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        text("Next: show it to someone, as a link, a report or a script.")
        if st.button("Send it", icon=":material/share:"):
            share_dialog()
