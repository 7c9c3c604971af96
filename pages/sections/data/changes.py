"""The one way in which the page changes the preparation: checked first, so that no other page can break."""

from dataclasses import replace
from typing import Any

import streamlit as st

from engine.analysis import Analysis
from engine.errors import InputError
from engine.table.preparation import Preparation
from engine.topics.data.lag_tiers import with_lag_tiers
from engine.topics.graph.batches import with_batches_of
from pages.common import session
from pages.common.cache import CachedRunner
from pages.common.display import text

from .substitution import substituted

_OBJECTION = "objection to preparation"


def preparation() -> Preparation:
    return session.analysis().preparation


def change(**fields: Any) -> None:
    """If the change cannot be made, `explain_objection` says why."""
    try:
        session.revise(_prepared(session.analysis(), replace(preparation(), **fields)))
    except InputError as error:
        refuse(str(error))


def set_roles(**roles: Any) -> None:
    change(roles=replace(session.study().table.roles, **roles))


def _prepared(analysis: Analysis, after: Preparation) -> Analysis:
    """The analysis under another preparation, with all that refers to its columns and rows kept in step."""
    before, source = analysis.preparation, session.source()
    gone = set(before.added) - set(after.added)
    for made in before.logs + before.cuts:
        if made.name in gone and made.name in analysis.graph.nodes and made.column not in analysis.graph.nodes:
            analysis = substituted(analysis, made.name, made.column)
    if needed := sorted(gone.intersection(analysis.graph.nodes)):
        raise InputError(f"“{needed[0]}” is in your graph. Take it out on the Graph page first.")
    after = after.without_mention_of(gone)
    knowledge = analysis.knowledge.about(analysis.knowledge.names - gone) if gone else analysis.knowledge
    if after.lags != before.lags:
        knowledge = with_lag_tiers(knowledge, before.lags, after.lags)
    changed = replace(analysis, preparation=after, knowledge=knowledge)
    table = changed.study(source, CachedRunner()).table
    changed = replace(changed, knowledge=with_batches_of(knowledge, table))
    return replace(changed, what_if=analysis.what_if.carried_over(analysis.study(source, CachedRunner()), table))


def refuse(reason: str) -> None:
    st.session_state[_OBJECTION] = reason


def with_code(marked: dict[str, tuple[float, ...]], code: float, names: list[str]) -> dict[str, tuple[float, ...]]:
    """With one more number in these columns."""
    return marked | {name: tuple(sorted({*marked.get(name, ()), code})) for name in names}


def explain_objection() -> None:
    if objection := st.session_state.pop(_OBJECTION, None):
        text(f"Nothing was changed. {objection}", "error")
