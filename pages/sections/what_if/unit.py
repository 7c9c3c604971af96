"""Choosing the unit and the outcome."""

from functools import partial

import numpy as np
import streamlit as st

from engine.basics import Value
from engine.errors import InputError
from engine.model.evidence import range_limit
from engine.phrasing import counted
from engine.table.column import Column, date_text
from engine.topics.common.study import Study
from engine.topics.common.study_model import study_model
from engine.topics.what_if.question import WhatIfQuestion
from engine.topics.what_if.row_picking import matching_rows, rows_chart
from pages.common import session
from pages.common.components.taps import follow_taps
from pages.common.display import explained_errors, literal, text
from pages.common.widgets import bound

from .asking import ask, ask_about_outcome, current, up_to_date

_WAYS = ("Row number", "Filter", "Chart", "Type in")
_RANGE_HELP = "A value, a range such as `< 2` or `1 to 3`, or nothing if it is not known."
_FILTER_HELP = {
    "continuous": _RANGE_HELP,
    "count": _RANGE_HELP,
    "date": "Part of a date, such as `2022-10`, or a range such as `> 2022-10-05`.",
}
_MISTYPED, _FILTERED = "mistyped threshold", "last filter"
_MOST_LISTED, _FIELDS_PER_LINE = 200, 5


def chooser(study: Study) -> None:
    """A mistake in typed values must not hide the boxes that hold them, so nothing here works the unit out."""
    _, question = current()
    way = "Type in"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if study.loaded is not None:
            way = _way(study, question)
        if way != "Type in":
            rows = len(study.table.frame)
            bound(st.number_input, "row", (question.row or 0) + 1, _pick, f"Row (of {rows:,})", 1, rows, width=170)
        _outcome(study, question)
    if _MISTYPED in st.session_state:
        text(st.session_state.pop(_MISTYPED), "error")
    if way == "Type in":
        text(
            "What is known about the unit. Give a value, a range such as “< 2” or “1 to 3”, or leave it empty.", "note"
        )
        _fields(study, question)
    elif way == "Filter":
        with explained_errors():
            _filter(study, question)
    elif way == "Chart":
        _chart(study, question)


def _pick(number: int | None) -> None:
    if number is not None:
        ask(row=number - 1, unit=None)


def _way(study: Study, question: WhatIfQuestion) -> str:
    latest = up_to_date(question)

    def store(way: str) -> None:
        st.session_state["way to a row"] = way
        ask(unit=latest().evidence(study) if way == "Type in" else None)

    last = st.session_state.get("way to a row")
    way = "Type in" if question.unit is not None else last if last in _WAYS[:-1] else _WAYS[0]
    hint = "The unit is the one person, customer or thing that the question is about."
    bound(st.segmented_control, "way", way, store, "Choose the unit by", _WAYS, required=True, help=hint)
    return way


def _outcome(study: Study, question: WhatIfQuestion) -> None:
    latest = up_to_date(question)

    def store(name: str) -> None:
        ask(row=latest().row, do=latest().do)
        session.refocus(study.treatment if study.treatment != name else None, name)

    bound(st.selectbox, "outcome", study.outcome, store, "Outcome", study.graph.order, width=260)
    outcome = question.outcome(study)
    if outcome.position is not None:
        keep, level = partial(ask_about_outcome, "levels", outcome.name), outcome.levels[outcome.position]
        bound(st.selectbox, "level", level, keep, "Show the chance of", outcome.levels, width=200)
    else:
        _threshold(study_model(study).columns[outcome.name], question.thresholds.get(outcome.name))


def _threshold(column: Column, threshold: float | None) -> None:
    """A text box, since a number box would turn −1 into 1."""

    def store(typed: str) -> None:
        try:
            limit = range_limit(column, typed.strip() or None, np.inf)
            ask_about_outcome("thresholds", column.name, limit if np.isfinite(limit) else None)
        except InputError as error:
            st.session_state[_MISTYPED] = str(error)

    shown = "" if threshold is None else date_text(column.origin, threshold) if column.origin else f"{threshold:.12g}"
    title = "Chance after" if column.origin else "Chance above"
    hint = "Also give the chance that the outcome would have been beyond this value."
    bound(st.text_input, "threshold", shown, store, title, placeholder="optional", help=hint, width=170)


def _fields(study: Study, question: WhatIfQuestion) -> None:
    model, evidence, latest = study_model(study), question.evidence(study), up_to_date(question)

    def store(name: str, value: Value | None) -> None:
        entries = {
            **latest().evidence(study),
            name: value.strip() if isinstance(value, str) and not model.columns[name].levels else value,
        }
        ask(unit={other: entry for other, entry in entries.items() if entry not in (None, "")})

    for start in range(0, len(model.order), _FIELDS_PER_LINE):
        for place, name in zip(st.columns(_FIELDS_PER_LINE), model.order[start:], strict=False):
            levels, known, keep = model.columns[name].levels, evidence.get(name), partial(store, name)
            with place:
                if levels:
                    menu = partial(st.selectbox, index=None, placeholder="not known")
                    bound(menu, f"level:{name}", known if known in levels else None, keep, literal(name), levels)
                else:
                    typed = "" if known is None else known if isinstance(known, str) else f"{known:.12g}"
                    bound(st.text_input, f"known:{name}", typed, keep, literal(name), placeholder="not known")


def _filter(study: Study, question: WhatIfQuestion) -> None:
    table = study.table
    conditions: dict[str, object] = {}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for name in st.multiselect("Filter on", list(table.kinds), placeholder="Choose columns", width=320):
            if table.kinds[name] in ("binary", "ordinal", "nominal"):
                conditions[name] = st.multiselect(literal(name), table.column(name).levels, width=240)
            else:
                hint = _FILTER_HELP.get(table.kinds[name], "Text that the cell contains.")
                conditions[name] = st.text_input(literal(name), help=hint, width=180)
    rows = study.run(matching_rows, table, conditions)
    is_new = st.session_state.get(_FILTERED) != conditions
    st.session_state[_FILTERED] = conditions
    if is_new and len(rows) == 1 and rows[0] != question.row:
        _pick(int(rows[0]) + 1)
        st.rerun()
    numbers = (rows[:_MOST_LISTED] + 1).tolist()
    cut = f" (the first {_MOST_LISTED} are listed)" if len(rows) > _MOST_LISTED else ""
    left, right = st.columns([1, 4])
    with left:
        chosen = (question.row or 0) + 1
        menu = partial(st.selectbox, index=None, placeholder="Choose one")
        bound(menu, "found row", chosen if chosen in numbers else None, _pick, "Matching row", numbers)
        text(f"{counted(len(rows), 'row')} found{cut}.", "note")
    right.dataframe(table.frame.iloc[rows[:_MOST_LISTED]].set_axis(numbers), height=215)


def _chart(study: Study, question: WhatIfQuestion) -> None:
    names = list(study.graph.order)
    with st.container(horizontal=True):
        x = st.selectbox("Across", names, names.index(study.treatment or names[0]), width=260)
        y = st.selectbox("Up", names, names.index(study.outcome or names[-1]), width=260)

    def store() -> None:
        for point in st.session_state["row chart"].selection.points[:1]:
            _pick(int(np.ravel(point["customdata"])[0]))

    figure = study.run(rows_chart, study.table, x, y, question.row or 0)
    st.plotly_chart(figure, key="row chart", on_select=store, selection_mode="points", config={"displayModeBar": False})
    follow_taps()
