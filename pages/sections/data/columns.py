"""Which columns are in use, and the kind of each."""

from collections.abc import Collection
from typing import get_args

import pandas as pd
import streamlit as st

from engine.queries.profile import ColumnProfile, profile_and_repeats
from engine.table.column import Kind
from engine.table.reading import why_ignored
from engine.table.table import Table
from engine.topics.common.charts import BLUE
from engine.topics.common.study import Study
from engine.topics.data.question import level_names
from pages.common import session
from pages.common.display import bullets, text
from pages.common.widgets import bound

from .changes import change, preparation

_EDITOR = "column editor"
_ROW_HEIGHT, _ROWS_IN_VIEW = 35, 15
_KINDS_HELP = (
    "Continuous: a measurement. Count: 0, 1, 2, … events. Binary: two values. Ordinal: steps in an order. "
    "Nominal: groups without an order. Date: for filters and lags. Ignored: takes no part."
)


def columns_tab(study: Study) -> None:
    table = study.table
    in_use = tuple(name for name, kind in table.kinds.items() if kind != "ignored")
    narrowed = bool(preparation().left_out) and len(in_use) <= 2 * _ROWS_IN_VIEW
    bound(
        st.multiselect,
        "columns in use",
        in_use if narrowed else (),
        _use_only,
        "Use only these columns",
        list(table.kinds),
        placeholder="Type to pick a handful, or untick columns below",
        help="Fewer columns make a quicker and clearer graph. Keep any that may cause both the change and the outcome.",
    )
    profiles, repeats = study.run.long("Looking at each column", profile_and_repeats, table)
    _editor(study, profiles, repeats)
    if repeats:
        text(
            "These columns repeat others. An analysis that cannot use both sets one aside, unless you name it.", "hint"
        )
        bullets(f"“{name}” {reason}." for name, reason in repeats.items())
    _offer_level_order(table)


def _use_only(names: Collection[str]) -> None:
    """Choosing none goes back to all."""
    table = session.study().table
    left_out = tuple(name for name in table.kinds if names and name not in names)
    change(kinds=preparation().kinds | _brought_back(table, names), left_out=left_out)
    _reset_editor()


def _set_aside_by_reader(name: str) -> bool:
    source = session.source()
    return source is not None and source.kinds.get(name) == "ignored" and name not in preparation().kinds


def _brought_back(table: Table, names: Collection[str]) -> dict[str, Kind]:
    return {name: table.kind_in_use(name) for name in names if _set_aside_by_reader(name)}


def _reset_editor() -> None:
    """Its pending edits would otherwise cover the table's own values."""
    st.session_state[_EDITOR] = st.session_state.get(_EDITOR, 0) + 1


def _remark(study: Study, name: str, repeats: dict[str, str]) -> str:
    if name == study.table.roles.weight:
        return "is the weight"
    if study.table.kinds[name] != "ignored":
        return repeats.get(name, "")
    if name in study.graph.nodes:
        return "still used where your graph names it"
    return why_ignored(session.source() or study.table, name) if _set_aside_by_reader(name) else ""


def _editor(study: Study, profiles: dict[str, ColumnProfile], repeats: dict[str, str]) -> None:
    table = study.table
    rows = [
        {
            "Use": table.kinds[name] != "ignored",
            "Column": name,
            "Kind": table.kinds[name],
            "Distribution": column.histogram,
            "Missing": 100 * column.missing,
            "Values": column.values,
            "Remark": _remark(study, name, repeats),
        }
        for name, column in profiles.items()
    ]
    key = f"{_EDITOR}.{session.analysis().fingerprint}.{st.session_state.get(_EDITOR, 0)}"
    st.data_editor(
        pd.DataFrame(rows),
        key=key,
        on_change=_apply_edits,
        args=(key,),
        hide_index=True,
        height=_ROW_HEIGHT * (min(len(rows), _ROWS_IN_VIEW) + 1) + 2,
        disabled=["Column", "Distribution", "Missing", "Values", "Remark"],
        column_config={
            "Use": st.column_config.CheckboxColumn(width=45),
            "Kind": st.column_config.SelectboxColumn(
                options=get_args(Kind), required=True, help=_KINDS_HELP, width=110
            ),
            "Distribution": st.column_config.BarChartColumn(y_min=0, color=BLUE, width=130),
            "Missing": st.column_config.ProgressColumn(format="%.1f%%", min_value=0, max_value=100, width=110),
            "Values": st.column_config.TextColumn(width=280),
        },
    )
    text(
        "Double-click a kind to change it; Prepare can undo that. Tick a column that was set aside to bring it back.",
        "note",
    )


def _apply_edits(key: str) -> None:
    # Not an argument, since Streamlit keeps those for the whole session.
    table = session.study().table
    names, kinds, left_out = list(table.kinds), dict(preparation().kinds), set(preparation().left_out)
    edited = st.session_state[key]["edited_rows"]
    for row, edits in edited.items():
        name = names[int(row)]
        shown = table.kinds[name]
        kind = edits.get("Kind", shown)
        if kind != shown:
            used = kind != "ignored"
            kinds |= {name: kind} if used else {}
        else:
            used = edits.get("Use", shown != "ignored")
            kinds |= _brought_back(table, [name] if used else [])
        left_out = left_out - {name} if used else left_out | {name}
    change(kinds=kinds, left_out=tuple(name for name in names if name in left_out))
    # A reset scrolls back to the top, so it waits until a row's two cells could contradict each other.
    if preparation().kinds != kinds or any(
        len(edits) > 1 or edits.get("Kind") == "ignored" for edits in edited.values()
    ):
        _reset_editor()


def _offer_level_order(table: Table) -> None:
    names = [name for name, kind in table.kinds.items() if kind in ("ordinal", "binary")]
    if not names:
        return
    with st.expander("Change the order of a column's levels"):
        name = st.selectbox("Ordinal or binary column", names, help="To order a nominal column, make it ordinal first.")
        levels = level_names(table, name)
        key = f"order.{name}.{levels}"
        order = st.multiselect(
            "Pick its levels from lowest to highest", levels, key=key, placeholder=" < ".join(levels)
        )
        st.button("Use this order", disabled=not order, on_click=_use_order, args=(name, key))


def _use_order(name: str, key: str) -> None:
    change(orders=preparation().orders | {name: tuple(st.session_state[key])})
