from functools import partial

import streamlit as st

from pages.common.widgets import tabs
from pages.sections.data.changes import explain_objection
from pages.sections.data.columns import columns_tab
from pages.sections.data.looking import dependence_tab, rows_tab, seeing_tab
from pages.sections.data.overview import overview
from pages.sections.data.preparing import prepare_tab
from pages.sections.first_steps import require_table
from pages.sections.next_steps import next_step

study = require_table()
overview(study)
with st.container():
    explain_objection()
sections = {
    "Columns": columns_tab,
    "Rows": rows_tab,
    "Dependence": dependence_tab,
    "Seeing": seeing_tab,
    "Prepare": prepare_tab,
}
tabs("data", {title: partial(section, study) for title, section in sections.items()})
if study.graph.arrows:
    next_step("ask what a change would do.", "Estimate an effect", "intervene")
