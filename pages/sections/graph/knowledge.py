"""The form for what the user knows before the search runs."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from engine.errors import InputError
from engine.graph.knowledge import Knowledge
from engine.topics.graph.summary import arrow
from pages.common import session
from pages.common.display import text
from pages.common.widgets import bound

from .picking import pick
from .targets import targets_form

_REFUSAL = "knowledge refusal"


def _in_use() -> Knowledge:
    return session.analysis().knowledge.about(session.study().table.variables)


def _store(field: str, value: Any) -> None:
    """A statement that contradicts the others is refused, and its widget goes back."""
    try:
        session.update(knowledge=replace(session.analysis().knowledge, **{field: value}))
    except InputError as error:
        st.session_state[_REFUSAL] = str(error)


def _store_tier(tiers: Sequence[Sequence[str]], place: int, names: Sequence[str]) -> None:
    """A variable put in one tier leaves any other."""
    changed = [names if at == place else sorted(set(tier) - set(names)) for at, tier in enumerate(tiers)]
    while changed and not changed[-1]:
        changed.pop()
    _store("tiers", changed)


def _tiers(knowledge: Knowledge, names: Sequence[str]) -> None:
    tiers = [*knowledge.tiers, *[()] * max(1, 2 - len(knowledge.tiers))]
    alone = sum(map(bool, tiers)) == 1
    for place, tier in enumerate(tiers):
        bound(
            st.multiselect,
            f"knowledge.tier {place}",
            tier,
            partial(_store_tier, tiers, place),
            f"Came later (tier {place + 1})" if place else "Came first (tier 1)",
            names,
            help="Nothing causes a variable in an earlier tier. Once two tiers are filled, the rest can go anywhere.",
            placeholder="All the others" if alone and place < 2 else None,
        )
    if knowledge.tiers and not alone and set(names).difference(*tiers):
        st.button("All the others came later", on_click=_store_last_tier, args=(names,))


def _store_last_tier(names: Sequence[str]) -> None:
    tiers = _in_use().tiers
    _store("tiers", [*tiers, sorted(set(names).difference(*tiers))])


def _store_edge(field: str) -> None:
    edge = st.session_state["knowledge.cause"], st.session_state["knowledge.effect"]
    if all(edge):
        _store(field, [*getattr(_in_use(), field), edge])


def _edges(knowledge: Knowledge, names: Sequence[str]) -> None:
    left, right = st.columns(2)
    with left:
        cause = pick("Cause", names, "knowledge.cause")
    with right:
        effect = pick("Effect", names, "knowledge.effect")
    incomplete = not (cause and effect) or cause == effect
    for column, field, verb in zip(st.columns(2), ("required", "forbidden"), ("Require", "Forbid"), strict=True):
        edges = getattr(knowledge, field)
        with column:
            st.button(f"{verb} this edge", disabled=incomplete, on_click=_store_edge, args=(field,))
            if edges:
                label = f"{field.capitalize()} edges"
                bound(
                    st.multiselect, f"knowledge.{field}", edges, partial(_store, field), label, edges, format_func=arrow
                )


def _choose_ends(field: str, knowledge: Knowledge, label: str, names: Sequence[str], **options: Any) -> None:
    value = getattr(knowledge, field)
    bound(st.multiselect, f"knowledge.{field}", value, partial(_store, field), label, names, **options)


def choose_outcomes(knowledge: Knowledge, names: Sequence[str]) -> None:
    hint = "What you want to explain. The search then lets it cause nothing, so name only what was measured last."
    _choose_ends("no_effect", knowledge, "Outcome (causes nothing)", names, help=hint, placeholder="Optional")


def knowledge_form(knowledge: Knowledge, names: Sequence[str]) -> None:
    refusal = st.session_state.pop(_REFUSAL, "")
    in_use = bool(refusal or knowledge.targets or replace(knowledge, no_effect=()).names)
    with st.expander("What you already know", expanded=in_use, icon=":material/lightbulb:"):
        text(
            refusal or "The search always keeps to this, and says where the data disagree.",
            "error" if refusal else "note",
        )
        tiers, edges, ends = st.columns([3, 4, 3], gap="medium")
        with tiers:
            _tiers(knowledge, names)
        with edges:
            _edges(knowledge, names)
        with ends:
            _choose_ends(
                "no_cause", knowledge, "Has no cause here", names, help="Such as age, or a randomised treatment."
            )
        targets_form(session.study().table, lambda: _in_use().targets, partial(_store, "targets"))
