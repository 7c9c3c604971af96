"""Filters, logarithms, cuts and lags, and the list of all changes made to the table."""

from collections.abc import Iterator
from typing import Any

import streamlit as st

from engine.phrasing import quoted
from engine.table.column import level_name
from engine.table.conditions import Condition, rows_meeting
from engine.table.derived import MOST_LAG_STEPS, Cut, Lags, Log
from engine.table.preparation import Preparation, prepare
from engine.table.table import Table
from engine.topics.common.study import Study
from engine.topics.data.question import first_condition, fitted
from pages.common import session
from pages.common.display import explained_errors, literal, text

from .changes import change, preparation, refuse, with_code
from .conditions import edit_condition
from .substitution import offer_substitutions

_DRAFT = "draft filter"


def prepare_tab(study: Study) -> None:
    table, current = study.table, preparation()
    # Filters, logs and cuts act on the file's own columns, before any row is dropped or any level pooled.
    unfiltered = Preparation(current.missing_codes, current.kinds, current.orders, keep_copies=current.keep_copies)
    source = study.run(prepare, session.source() or table, unfiltered.without_mention_of(current.added))
    numeric = [
        name for name, kind in source.kinds.items() if kind != "binary" and source.frame[name].dtype.kind in "iuf"
    ]
    with st.container():
        for place, (description, undone) in enumerate(_steps(current)):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.button("Undo", key=f"undo.{place}", icon=":material/undo:", on_click=change, kwargs=undone)
                text(description)
    offer_substitutions()
    first, second, third = st.columns(3, border=True)
    with first, explained_errors():
        _offer_filter(source)
    with second:
        _offer_transforms(table, numeric)
    with third:
        _offer_lags(table)


def _steps(current: Preparation) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each step in words, with the change that undoes it."""
    if current.keep_copies:
        yield "Rows that are repeated exactly all count.", {"keep_copies": False}
    for field, meaning in (("missing_codes", "counts as missing"), ("real_values", "is a real value")):
        marked = getattr(current, field)
        for code in sorted(set().union(*marked.values())):
            names = quoted(name for name, codes in marked.items() if code in codes)
            rest = {name: others for name, codes in marked.items() if (others := _without(codes, code))}
            yield f"In {names}, {level_name(code)} {meaning}.", {field: rest}
    for name, kind in current.kinds.items():
        yield f"The kind of “{name}” is changed to {kind}.", {"kinds": _without_key(current.kinds, name)}
    for name, order in current.orders.items():
        yield (
            f"The levels of “{name}” are put in the order {quoted(order)}.",
            {"orders": _without_key(current.orders, name)},
        )
    for condition in current.filters:
        yield f"Only rows where {condition}.", {"filters": _without(current.filters, condition)}
    for field in ("logs", "cuts"):
        for made in getattr(current, field):
            undone = {
                field: _without(getattr(current, field), made),
                "left_out": _without(current.left_out, made.column),
            }
            yield f"New column “{made.name}”, made from “{made.column}”.", undone
    if current.lags.columns:
        yield f"New columns {quoted(current.lags.names)}.", {"lags": Lags()}
    if current.pool_rare:
        yield "Rare levels are pooled, so adjusting for their column leaves some confounding.", {"pool_rare": False}
    if current.roles is not None:
        yield "How the rows relate is set, not inferred.", {"roles": None}


def _without(items: tuple[Any, ...], item: Any) -> tuple[Any, ...]:
    return tuple(other for other in items if other != item)


def _without_key(entries: dict[str, Any], name: str) -> dict[str, Any]:
    return {other: entry for other, entry in entries.items() if other != name}


def _offer_filter(table: Table) -> None:
    text("Keep some rows", "heading")
    name = st.selectbox("Filter by", list(table.kinds), None, placeholder="Choose a column")
    if name is None:
        return
    draft = st.session_state.get(_DRAFT)
    condition = fitted(table, draft) if draft and draft.column == name else first_condition(table, name)

    def store(changed: Condition) -> None:
        st.session_state[_DRAFT] = changed

    typed = edit_condition(table, condition, _DRAFT, store)
    left = rows_meeting(table, _filters_with(condition)).sum()
    # With a key it stays the same button when its count changes, so the click that commits a box is not lost.
    st.button(f"Keep these {left:,} rows", key="keep rows", on_click=lambda: change(filters=_filters_with(typed())))


def _filters_with(condition: Condition) -> tuple[Condition, ...]:
    """It replaces an earlier filter on its column."""
    return *(other for other in preparation().filters if other.column != condition.column), condition


def _offer_transforms(table: Table, numeric: list[str]) -> None:
    text("Take a log, cut, or mark a code", "heading")
    name = st.selectbox("Column of numbers", numeric, None, placeholder="Choose a column")
    if name is None:
        return
    values = table.frame[name]
    log = Log(name, plus=1.0 if values.min() == 0 else 0.0)
    st.button(
        f"Add {literal(log.name)}",
        on_click=_add,
        args=("logs", log),
        help="The natural logarithm tames a long tail, and turns ratios into differences.",
    )
    middle = float(f"{values.median():.3g}") if values.notna().any() else 0.0
    threshold_key, code_key = f"threshold.{name}", f"code.{name}"
    threshold = st.number_input("Threshold", value=middle, step=1.0, format="%g", key=threshold_key)
    st.button(
        f"Add {literal(Cut(name, threshold).name)}",
        key="add cut",
        on_click=lambda: _add("cuts", Cut(name, st.session_state[threshold_key])),
        help="A column of yes and no.",
    )
    st.number_input("A number that means “missing”", value=None, step=1.0, format="%g", key=code_key)
    st.button("Mark it as missing", on_click=lambda: _mark_missing(name, st.session_state[code_key]))


def _mark_missing(name: str, code: float | None) -> None:
    if code is None:
        refuse("First type the number that means “missing”.")
    else:
        change(missing_codes=with_code(preparation().missing_codes, code, [name]))


def _add(field: str, made: Log | Cut) -> None:
    """The original is left out, or a search would only find that it causes the new column."""
    current = preparation()
    left_out = (*_without(current.left_out, made.column), made.column)
    change(**{field: (*_without(getattr(current, field), made), made)}, left_out=left_out)


def _offer_lags(table: Table) -> None:
    text("Add lags, for rows in time order", "heading")
    lags = preparation().lags
    names = [name for name in table.kinds if name not in lags.names]
    with st.form(f"lags.{hash(lags)}", border=False):
        columns = st.multiselect(
            "Columns to lag",
            [name for name in names if name in table.variables or name in lags.columns],
            lags.columns,
            help="A lag is the column's value in an earlier row. The graph search is told that lags come first.",
        )
        steps = st.number_input("Rows back", 1, MOST_LAG_STEPS, lags.steps)
        places = {name: place for place, name in enumerate(names)}
        time = st.selectbox("Time", names, places.get(lags.time or ""), placeholder="The order of the file")
        subject = st.selectbox("Subject", names, places.get(lags.subject or ""), placeholder="All rows are one series")
        if st.form_submit_button("Add the lags"):
            change(lags=Lags(tuple(columns), steps, time, subject) if columns else Lags())
            st.rerun()
