"""Who gains most."""

from dataclasses import replace

import streamlit as st

from pages.common.display import download, show, table
from pages.common.widgets import Form

from .controls import asked, choose_change

_MOST_ROWS_SHOWN = 1_000


def section() -> None:
    study, question = asked("variation")
    choose_change(study, question)
    inquiry = question.inquiry(study)
    if not inquiry.response().has_estimate:
        show(inquiry.effect())
        return
    if modifiers := question.modifiers(study):
        Form("effect", replace(question, modifier=question.modifier if question.modifier in modifiers else None))(
            st.selectbox,
            "modifier",
            "Split by",
            modifiers,
            index=None,
            placeholder="The variable that matters most",
            width=400,
            help="Only variables that the treatment does not affect can define a subgroup.",
        )
    show(question.variation(study))
    rows = inquiry.row_effects()
    cut = f" (the first {_MOST_ROWS_SHOWN:,}; the download has all)" * (len(rows) > _MOST_ROWS_SHOWN)
    with st.expander(f"Row by row, the greatest effect first{cut}", icon=":material/table_rows:"):
        table(rows.head(_MOST_ROWS_SHOWN))
        download(rows, "effect.rows")
