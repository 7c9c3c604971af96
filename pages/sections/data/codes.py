"""Likely missing-value codes and wild cells that still count as numbers, each with its fix."""

from collections.abc import Collection
from contextlib import suppress

import streamlit as st
from streamlit.errors import StreamlitDuplicateElementKey

from engine.table.code_values import UnsettledCode
from engine.table.column import level_name
from engine.table.missing_codes import code_note, likely_missing_codes
from engine.table.wild_values import wild_note, wild_values
from engine.topics.common.study import Study
from pages.common import session
from pages.common.display import text

from .changes import change, preparation, with_code


def flagged_codes(study: Study) -> dict[float, list[str]]:
    source = session.source()
    return {} if source is None else study.run(likely_missing_codes, source)


def warn_of_codes(study: Study, names: Collection[str]) -> None:
    """For these columns and those that they were made from. "Missing" covers every column that has the code."""
    place = st.container()  # Always there, so that what follows keeps its place once the warning is gone.
    if study.loaded is None:
        return
    sources = {study.table.made_from.get(name, name) for name in names}
    for code in flagged_codes(study):
        if concerned := [name for name in _waiting(study, code) if name in sources]:
            blocking = any(code in study.table.unsettled_codes(name) for name in concerned)
            until = "Questions that use it wait for your choice." if blocking else "So far it counts as a number."
            with place.container(horizontal=True, vertical_alignment="center"):
                text(f"{code_note(code, concerned)} {until}", "caution")
                _buttons(code, _waiting(study, code), concerned)


def ask_about_code(refusal: UnsettledCode) -> None:
    """In place of an answer."""
    with st.container(horizontal=True, vertical_alignment="center"):
        text(refusal.on_a_page, "hint")
        for code in refusal.codes:
            with suppress(StreamlitDuplicateElementKey):  # The buttons are further up this page.
                _buttons(code, [refusal.column, *_waiting(session.study(), code)], [refusal.column])


def _waiting(study: Study, code: float) -> list[str]:
    current = preparation()
    return [
        name
        for name in flagged_codes(study).get(code, ())
        if code not in (*current.missing_codes.get(name, ()), *current.real_values.get(name, ()))
    ]


def _buttons(code: float, missing_in: list[str], real_in: list[str]) -> None:
    current, number = preparation(), level_name(code)
    missing = {"missing_codes": with_code(current.missing_codes, code, missing_in)}
    st.button(f"Treat {number} as missing", key=f"missing.{number}", on_click=change, kwargs=missing)
    real = {"real_values": with_code(current.real_values, code, real_in)}
    st.button(f"{number} is a real value", key=f"real.{number}", on_click=change, kwargs=real)


def point_out_wild_cells(study: Study) -> set[str]:
    """Returns the sentences that it showed."""
    shown = set()
    for name, values in study.run(wild_values, study.table).items():
        shown.add(note := wild_note(name, values))
        marked = preparation().missing_codes
        marked = marked | {name: (*marked.get(name, ()), *values.unique().tolist())}
        with st.container(horizontal=True, vertical_alignment="center"):
            text(note, "caution")
            st.button("Treat as missing", key=f"wild.{name}", on_click=change, kwargs={"missing_codes": marked})
    return shown
