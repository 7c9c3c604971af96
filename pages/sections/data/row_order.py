"""The question whether rows that look like a series are one."""

import streamlit as st

from engine.phrasing import quoted
from engine.stats.series.row_order import row_dependence
from engine.table.roles import ROW_NUMBER
from engine.topics.common.study import Study
from pages.common.display import text
from pages.common.widgets import bound

from .changes import explain_objection, set_roles


def _set_time(name: str | None) -> None:
    set_roles(time=name)


def ask_about_row_order(study: Study) -> None:
    """Stops the page until it is answered. Neither answer is suggested."""
    if study.loaded is None or not (found := study.run(row_dependence, study.table)).unsettled:
        return
    text("Do these rows follow one another in time?", "sentence")
    text(
        f"Each row resembles the one before it in {quoted(found.serial, 4)}. If the rows are a series, answers must "
        "allow for the past, or they will show links that are not there. Separate cases look the same when similar "
        "ones are listed together, so only you can tell."
    )
    explain_objection()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.button("No, they are separate cases", on_click=_set_time, args=(None,))
        st.button("Yes, in the order of the file", on_click=_set_time, args=(ROW_NUMBER,))
        names = list(study.table.kinds)
        bound(st.selectbox, "row order.time", None, _set_time, "Yes, by this column", names, index=None, width=260)
    st.stop()
