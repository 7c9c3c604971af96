"""The effect along chosen paths."""

import streamlit as st

from engine.graph.causal_paths import path_text
from engine.topics.paths.question import offered_paths, study_paths
from pages.common import session
from pages.common.display import show
from pages.common.widgets import Form
from pages.sections.effect.values import choose_comparison, open_comparison

_HINTS = {
    "paths": "The treatment's change travels along these paths only. The shortest are listed; edges reach all.",
    "edges": "The treatment's change travels along every path that is made wholly of these edges.",
}


def section() -> None:
    study = session.study()
    routes = study_paths(study)
    open_comparison("paths")
    question = session.analysis().paths.resolved(study)
    form, kind = Form("paths", question), question.choose_by
    with st.container(horizontal=True, vertical_alignment="bottom"):
        form(st.selectbox, "choose_by", "Choose", list(_HINTS), format_func=str.capitalize, width=120)
        options = (
            list(dict.fromkeys([*offered_paths(routes), *(question.paths or ())])) if kind == "paths" else routes.edges
        )
        form(st.multiselect, kind, f"Along these {kind}", options, format_func=path_text, help=_HINTS[kind])
        choose_comparison(study, "paths", question)
    show(question.along_chosen(study))
    for answer in question.along_each(study):
        st.divider()
        show(answer)
