"""Two more questions about the same unit."""

import math
from functools import partial

import streamlit as st

from engine.model.evidence import bounds_of
from engine.topics.common.study_model import study_model
from pages.common.display import literal, show
from pages.common.widgets import Form, bound, open_tab

from .asking import NAME, ask, ask_about_outcome, current, include
from .live import TAB


def recourse() -> None:
    include("recourse")
    study, question = current()
    model, form, target = study_model(study), Form(NAME, question), question.outcome(study).name
    goal, levels = question.goals[target], model.columns[target].levels
    keep, title = partial(ask_about_outcome, "goals", target), f"Goal for {literal(target)}"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if levels:
            bound(st.selectbox, "goal level", goal, keep, title, levels, width=240)
        else:
            hint = "A range, such as `> 2`, `<= 0` or `1 to 3`."
            bound(st.text_input, "goal", str(goal), lambda typed: keep(typed or None), title, help=hint, width=240)
        causes = [name for name in model.order if name in model.graph.ancestors(target)]
        form(st.multiselect, "changeable", "What can be changed", causes, width=480)
        hint = "The least chance of reaching the goal that counts as success, when the unit's noise is partly unknown."
        form(st.number_input, "confidence", "Chance needed", 0.05, 1.0, step=0.05, help=hint, width=170)
    found = question.ways(study)
    best = found.options[0] if found.options else found.nearest

    def offer_to_try() -> None:
        if best and best.do and st.button("Try it on the sliders", icon=":material/tune:"):
            ask(do=best.do, curve=None)
            # So that the chance that was promised is on view.
            low, high = bounds_of(column := model.columns[target], goal)
            if column.levels:
                ask_about_outcome("levels", target, goal)
            elif high == math.inf:
                limit = math.ceil(low) - 1 if column.kind == "count" else float(f"{low:.12g}")
                ask_about_outcome("thresholds", target, limit)
            open_tab(NAME, TAB)
            st.rerun()

    show(question.what_it_takes(study), offer_to_try)


def attribution() -> None:
    include("attribution")
    study, question = current()
    show(question.why_unusual(study))
