"""How the rows relate: one line that says so, and the roles that the columns suggest."""

from typing import Any

import streamlit as st

from engine.phrasing import counted, quoted
from engine.table.copies import COPIES_NOTE
from engine.table.role_offers import role_offers
from engine.table.roles import ROW_NUMBER, Roles
from engine.table.table import Table
from engine.topics.common.study import Study
from engine.topics.data.answers import roles_sentence
from pages.common.display import text
from pages.common.widgets import bound

from .changes import change, set_roles


def roles_line(study: Study) -> None:
    table = study.table
    with st.container(horizontal=True, vertical_alignment="center"):
        text(study.run(roles_sentence, table))
        if table.roles.unit_columns or table.roles.time:
            st.button("They are independent", on_click=set_roles, kwargs={"unit": None, "time": None})
        with st.popover("Change", key="roles"):
            _editor(table)
    offer_sampling_roles(study)
    offers = study.run(role_offers, table)
    if offers.batch:
        sentence = (
            f"“{offers.batch}” may name the site or experiment that each row comes from. With it, the graph search "
            "learns directions from what changed between them."
        )
        _offer(sentence, "Use as the batch", batch=offers.batch)
    for note in table.notes:
        if note.startswith(COPIES_NOTE):
            with st.container(horizontal=True, vertical_alignment="center"):
                text(note, "caution")
                st.button("Count every row", on_click=change, kwargs={"keep_copies": True})


def offer_sampling_roles(study: Study) -> None:
    """Those that change every answer."""
    offers = study.run(role_offers, study.table)
    if offers.unit:
        names = quoted(Roles(offers.unit.unit).unit_columns)
        sentence = (
            f"The rows fall into {counted(offers.unit.groups, 'group')} by {names}. If those of one group resemble "
            "each other, intervals are too narrow until you say so."
        )
        _offer(sentence, "Use as the unit", unit=offers.unit.unit)
    if offers.weight:
        sentence = f"“{offers.weight}” may be a sampling weight. With it, averages describe the sampled population."
        _offer(sentence, "Use as the weight", weight=offers.weight)


def _offer(sentence: str, title: str, **role: Any) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        text(sentence, "hint")
        st.button(title, on_click=set_roles, kwargs=role)


def _editor(table: Table) -> None:
    names, roles = list(table.kinds), table.roles
    numeric = [name for name in names if table.frame[name].dtype.kind in "iuf"]
    times = list(dict.fromkeys([*names, ROW_NUMBER]))
    bound(
        st.multiselect,
        "roles.unit",
        roles.unit_columns,
        lambda chosen: set_roles(unit=chosen if len(chosen) > 1 else next(iter(chosen), None)),
        "Unit",
        names,
        placeholder="None: rows are independent",
        help="The person, store or site whose rows resemble each other. Several columns may name it together.",
    )
    for role, title, options in (
        ("time", "Time", times),
        ("weight", "Sampling weight", numeric),
        ("batch", "Batch", names),
    ):

        def store(name: str | None, role: str = role) -> None:
            set_roles(**{role: name})

        bound(
            st.selectbox, f"roles.{role}", getattr(roles, role), store, title, options, index=None, placeholder="None"
        )
