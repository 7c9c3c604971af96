"""A logarithm or a cut takes its original's place in the graph."""

from dataclasses import fields, is_dataclass, replace
from typing import Any

import streamlit as st

from engine.analysis import Analysis
from pages.common import session
from pages.common.display import literal, text


def _renamed(value: Any, old: str, new: str) -> Any:
    if isinstance(value, dict):
        return dict(_renamed(tuple(value.items()), old, new))
    if isinstance(value, tuple):
        return tuple(_renamed(item, old, new) for item in value)
    if is_dataclass(value) and not isinstance(value, type):
        return replace(value, **{part.name: _renamed(getattr(value, part.name), old, new) for part in fields(value)})
    return new if value == old else value


def substituted(analysis: Analysis, old: str, new: str) -> Analysis:
    """The graph, the knowledge and the focus name `new` wherever they named `old`."""
    knowledge = analysis.knowledge.about(analysis.knowledge.names - {new})
    analysis = replace(
        analysis,
        graph=_renamed(analysis.graph, old, new),
        knowledge=_renamed(knowledge, old, new) if old in knowledge.names else analysis.knowledge,
        assigned=_renamed(analysis.assigned, old, new),
        structure=replace(analysis.structure, positions=_renamed(analysis.structure.positions, old, new)),
    )
    focus = analysis.treatment, analysis.outcome
    return analysis.refocused(*_renamed(focus, old, new)) if old in focus else analysis


def offer_substitutions() -> None:
    """For each new column whose original is still what the graph uses."""
    analysis = session.analysis()
    place = st.container()  # Always there, so that what follows keeps its place once the offer is gone.
    for made in analysis.preparation.logs + analysis.preparation.cuts:
        if made.column in analysis.graph.nodes and made.name not in analysis.graph.nodes:
            remark, offer = place.columns([2, 1], vertical_alignment="center")
            with remark:
                text(f"Your graph still uses “{made.column}”, so its answers are not about “{made.name}”.", "hint")
            title = f"Use {literal(made.name)} in the graph"
            offer.button(title, on_click=_substitute, args=(made.column, made.name), width="stretch")


def _substitute(old: str, new: str) -> None:
    session.revise(substituted(session.analysis(), old, new))
