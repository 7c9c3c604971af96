"""Likely missing-value codes that still count as numbers, each with its fix."""

from collections.abc import Collection

import streamlit as st

from engine.table.column import level_name
from engine.table.missing_codes import code_note, likely_missing_codes
from engine.topics.common.study import Study
from pages.common import session
from pages.common.display import text

from .changes import change, preparation, with_code


def flagged_codes(study: Study) -> dict[float, list[str]]:
    source = session.source()
    return {} if source is None else study.run(likely_missing_codes, source)


def warn_of_codes(study: Study, names: Collection[str]) -> None:
    """For these columns and those that they were made from. The fix covers every column that has the code."""
    current = preparation()
    origins = {made.name: made.column for made in current.logs + current.cuts}
    sources = {current.lags.names.get(name, (name,))[0] for name in names}
    sources = {origins.get(name, name) for name in sources}
    place = st.container()  # Always there, so that what follows keeps its place once the warning is gone.
    for code, flagged in flagged_codes(study).items():
        waiting = [name for name in flagged if code not in current.missing_codes.get(name, ())]
        if concerned := [name for name in waiting if name in sources]:
            warning, fix = place.columns([5, 1], vertical_alignment="center")
            with warning:
                text(f"{code_note(code, concerned)} Until you say so, it counts as a number.", "caution")
            title = f"Treat {level_name(code)} as missing"
            fix.button(title, on_click=change, kwargs={"missing_codes": with_code(code, waiting)}, width="stretch")
