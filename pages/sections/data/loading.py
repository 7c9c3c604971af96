"""The first screen: upload a file, paste cells or pick an example."""

from pathlib import Path

import streamlit as st

from engine.errors import InputError
from engine.examples import Example, examples, load_example
from engine.export.saved_file import SUFFIX
from pages.common import drafts, session
from pages.common.display import text
from pages.sections.share.opening import open_saved

from .uploads import Upload, explain_refusal, open_upload, refuse

_UPLOADS_SO_FAR = "uploads so far"
_CARDS_IN_A_ROW = 3


def offer_datasets() -> None:
    if session.analysis().page == "data":
        st.title("What causes what, and what would have happened?", anchor=False)
        text("Bring a table. Find which column drives which, what a change would do, and how sure you can be.")
    elif session.analysis().page == "what_if":
        text("Or ask about a row of a table.", "sentence")
    else:
        text("This page needs a table. Bring your own, or start from an example.", "sentence")
    with st.container():
        explain_refusal()
    choose_dataset()
    _offer_pages_without_data()


def choose_dataset() -> None:
    _offer_upload()
    drafts.offer_recent()
    text("Or start from an example", "heading")
    st.html(Path(__file__).with_suffix(".css"))
    shipped = list(examples().items())
    for start in range(0, len(shipped), _CARDS_IN_A_ROW):
        for column, (name, example) in zip(st.columns(_CARDS_IN_A_ROW), shipped[start:], strict=False):
            with column.container(border=True, key=f"card-{name}", height="stretch", gap="xsmall"):
                _card(name, example)


def _card(name: str, example: Example) -> None:
    text(example.question, "heading")
    st.space("stretch")
    if st.button(example.title, type="tertiary", icon=":material/arrow_forward:", icon_position="right"):
        session.start(*load_example(name))
        st.switch_page(f"pages/{example.analysis.page}.py")


def _offer_upload() -> None:
    # A new key empties the widget, so that a file is opened once and Streamlit lets go of its copy.
    count = st.session_state.get(_UPLOADS_SO_FAR, 0)
    left, right = st.columns([5, 1], vertical_alignment="bottom")
    file = left.file_uploader(
        f"Upload a CSV, Excel, Parquet, Stata, SPSS or SAS file, or a saved analysis ({SUFFIX})", key=f"upload.{count}"
    )
    with right.popover("Paste cells", icon=":material/content_paste:", width="stretch"), st.form("paste", border=False):
        cells = st.text_area(
            "Cells copied from a spreadsheet, with their names", key=f"paste.{count}", height=200, width=480
        )
        pasted = st.form_submit_button("Read these cells", type="primary")
    if file is not None:
        st.session_state[_UPLOADS_SO_FAR] = count + 1
        if file.name.lower().endswith(SUFFIX):
            try:
                open_saved(file.getvalue())
            except InputError as error:
                refuse(file.name, error)
        else:
            open_upload(Upload(file.name, file.getvalue()))
    elif pasted:
        open_upload(Upload("Pasted cells", cells.encode(errors="replace")))


def _offer_pages_without_data() -> None:
    invitations = {
        "what_if": ("Type a model and ask what-if", ":material/function:"),
        "direction": ("See how data can reveal a direction", ":material/science:"),
    }
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("No data at hand?", width="content")
        for page, (invitation, icon) in invitations.items():
            if page != session.analysis().page and st.button(invitation, icon=icon, type="tertiary"):
                st.switch_page(f"pages/{page}.py")
