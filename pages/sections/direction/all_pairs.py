"""The verdict for every pair of the chosen columns."""

import streamlit as st

from engine.discovery.direction.all_pairs import MOST_COLUMNS
from engine.topics.direction.question import choices
from pages.common import session
from pages.common.display import show
from pages.common.widgets import Form
from pages.sections.data.codes import warn_of_codes
from pages.sections.data.row_order import ask_about_row_order
from pages.sections.first_steps import require_table


def all_pairs() -> None:
    study = require_table()
    ask_about_row_order(study)
    question = session.analysis().direction.resolved(study)
    Form("direction", question)(st.multiselect, "compared", "Columns", choices(study), max_selections=MOST_COLUMNS)
    warn_of_codes(study, question.compared or ())
    if question.all_pairs:
        show(question.every_pair(study))
    else:
        st.button("Judge every pair", type="primary", on_click=lambda: session.ask("direction", all_pairs=True))
