"""Typing a whole model, or equations in place of fitted mechanisms."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from engine.analysis import Analysis
from engine.model.parsing import parse_model, with_equations
from engine.model.simulation import draw_noise
from engine.model.syntax import EquationError, backticked
from engine.table.table import plain_table
from engine.topics.common.study import Study
from engine.topics.common.study_model import fitted_model, study_model
from engine.topics.what_if.defaults import STARTER, STARTER_UNIT
from engine.topics.what_if.question import WhatIfQuestion
from pages.common import session
from pages.common.display import explained_errors, text
from pages.sections.data.loading import offer_datasets

_LANGUAGE = """\
- **Arithmetic:** `+ - * / ^ %`, `exp log sqrt abs sin cos tanh sigmoid min max clip round floor`
- **Conditions:** `< <= > >= == !=`, `and or not`, `a if test else b`
- **Noise:** `normal(mean, sd)`, `uniform(low, high)`, `exponential(mean)`, `bernoulli(p)`, `poisson(mean)` and more
- **A table of values:** `choice({1: 1/2, 2: 1/3, 3: 1/6})` or `choice({"low": 0.3, "high": 0.7})`
- **Names** with spaces or signs go in backticks. A comment starts with `#`.
"""
_MOST_GENERATED = 1_000_000


def _box(equations: str, placeholder: str = "") -> str:
    key = f"equations-{hash(equations)}"
    return st.text_area("Equations", equations, "content", key=key, help=_LANGUAGE, placeholder=placeholder)


def _editor(equations: str, button: str, use: Callable[[str], None], placeholder: str = "") -> None:
    with st.form("equations", border=False):
        typed = _box(equations, placeholder)
        submitted = st.form_submit_button(button, type="primary")
    if submitted:
        _take(typed, use)


def _take(typed: str, use: Callable[[str], None]) -> None:
    """The text is taken only once it is valid, so a slip loses neither the model in use nor what was typed."""
    with explained_errors():
        try:
            use(typed)
        except EquationError as error:
            line, column = error.place
            st.code(typed.split("\n")[line - 1] + "\n" + " " * (column - 1) + "▲", language=None)
            raise
        st.rerun()


def _start(equations: str) -> None:
    graph = parse_model(equations).graph
    question = WhatIfQuestion(unit=STARTER_UNIT if set(STARTER_UNIT) == set(graph.nodes) else None)
    session.start(None, Analysis(graph=graph, equations=equations, page="what_if", what_if=question))


def offer_typing() -> None:
    text("Type a model and ask it what would have happened. It needs no data.", "sentence")
    _editor(STARTER, "Use this model", _start)
    st.divider()
    offer_datasets()


def typed_model(study: Study) -> None:
    def use(equations: str) -> None:
        session.update(graph=study.run(parse_model, equations).graph, equations=equations)

    def generate(equations: str) -> None:
        use(equations)
        _generate(session.study(), rows)

    with st.expander("Your model", expanded=True):
        # One form, so that either button takes the equations as they stand in the box.
        with st.form("equations", border=False):
            left, right = st.columns([7, 3], gap="medium")
            with left:
                typed = _box(study.equations)
                updating = st.form_submit_button("Update the model", type="primary")
            with right:
                hint = "Draw a table from the model, to use on the other pages. The model can be reopened from here."
                rows = st.number_input("Rows to generate", 20, _MOST_GENERATED, 1_000, 500, help=hint)
                generating = st.form_submit_button("Generate a dataset", icon=":material/casino:")
        if updating or generating:
            _take(typed, generate if generating else use)


def _generate(study: Study, rows: int) -> None:
    model, analysis = study_model(study), session.analysis()
    table = plain_table(model.frame(draw_noise(model, rows, study.seed).actual))
    question = WhatIfQuestion(generated_by=study.equations)
    session.start(table, replace(analysis, name="Generated from a typed model", equations="", what_if=question))


def replacements(study: Study) -> None:
    def use(equations: str) -> None:
        study.run(with_equations, fitted_model(study), equations)
        session.update(equations=equations.strip())

    st.subheader("Replace a mechanism with your own equation", anchor=False)
    text("One line for each variable to replace. Empty the box to go back to the fitted mechanisms.", "note")
    example = f"{backticked(study.outcome or 'Y')} = 0.5*{backticked(study.treatment or 'X')} + normal(0, 1)"
    _editor(study.equations, "Use these equations", use, example)
    source = session.analysis().what_if.generated_by
    with st.popover("Back to the typed model" if source else "Type a whole model instead"):
        text("This closes the table and its analysis. If your browser has kept them, they stay under Recent work.")
        if st.button("Close the table and type"):
            _start(source or STARTER)
            st.rerun()
