"""The verdict on two columns, and how its evidence grows with the rows."""

import streamlit as st

from engine.stats.independence import PERMUTATION_ROWS
from engine.topics.common.study import Study
from engine.topics.direction.question import DirectionQuestion, choices
from pages.common import session
from pages.common.display import show
from pages.common.widgets import Form, bound
from pages.sections.data.codes import warn_of_codes
from pages.sections.data.row_order import ask_about_row_order
from pages.sections.first_steps import require_table


def verdict() -> None:
    study = require_table()
    ask_about_row_order(study)
    question = _choose_pair(study)
    show(question.verdict(study))
    if question.has_lead(study):
        return
    st.divider()
    Form("direction", question)(
        st.toggle,
        "permute",
        "Take the p-values below from a permutation test",
        help=f"Reshuffles up to {PERMUTATION_ROWS} rows, in place of a formula. Slower, but safer on few rows.",
        disabled=bool(study.table.roles.unit_columns),  # Rows of one unit cannot be reshuffled.
    )
    show(question.additive(study))
    if second_opinion := question.second_opinion(study):
        st.divider()
        show(second_opinion)


def sample_size() -> None:
    study = require_table()
    ask_about_row_order(study)
    show(_choose_pair(study).growth(study))


def _choose_pair(study: Study) -> DirectionQuestion:
    question = session.analysis().direction.resolved(study)
    x, y, names = question.x, question.y, choices(study)

    # Picking the other box's column swaps the two.
    def store_x(name: str) -> None:
        session.ask("direction", x=name, y=x if name == y else y)

    def store_y(name: str) -> None:
        session.ask("direction", x=y if name == x else x, y=name)

    first, second, others = st.columns(3)
    with first:
        bound(st.selectbox, "direction.x", x, store_x, "First column", names)
    with second:
        bound(st.selectbox, "direction.y", y, store_y, "Second column", names)
    with others:
        Form("direction", question)(
            st.multiselect,
            "given",
            "Adjust for",
            [name for name in names if name not in (x, y)],
            placeholder="No other columns",
            help="Takes these columns' influence out of both first. Choose what may cause both, not what they cause.",
        )
    warn_of_codes(study, {str(x), str(y), *question.given})
    return question
