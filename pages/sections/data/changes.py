"""The one way in which the page changes the preparation: checked first, so that no other page can break."""

from dataclasses import replace
from typing import Any

import streamlit as st

from engine.errors import InputError
from engine.table.preparation import Preparation
from engine.topics.data.lag_tiers import with_lag_tiers
from pages.common import session
from pages.common.cache import CachedRunner
from pages.common.display import text

_OBJECTION = "objection to preparation"


def preparation() -> Preparation:
    return session.analysis().preparation


def change(**fields: Any) -> None:
    """If the change cannot be made, `explain_objection` says why."""
    analysis = session.analysis()
    before, after = analysis.preparation, replace(analysis.preparation, **fields)
    try:
        gone = set(before.added) - set(after.added)
        if needed := sorted(gone.intersection(analysis.graph.nodes)):
            raise InputError(f"“{needed[0]}” is in your graph. Take it out on the Graph page first.")
        after = after.without_mention_of(gone)
        knowledge = analysis.knowledge.about(analysis.knowledge.names - gone) if gone else analysis.knowledge
        if after.lags != before.lags:
            knowledge = with_lag_tiers(knowledge, before.lags, after.lags)
        replace(analysis, preparation=after).study(session.source(), CachedRunner())
    except InputError as error:
        st.session_state[_OBJECTION] = str(error)
    else:
        session.update(preparation=after, knowledge=knowledge)


def with_code(code: float, names: list[str]) -> dict[str, tuple[float, ...]]:
    """The missing-value codes, with one more in these columns."""
    marked = preparation().missing_codes
    return marked | {name: tuple(sorted({*marked.get(name, ()), code})) for name in names}


def explain_objection() -> None:
    if objection := st.session_state.pop(_OBJECTION, None):
        text(f"Nothing was changed. {objection}", "error")
