"""The download of every row's counterfactual."""

import numpy as np
import streamlit as st

from engine.queries.all_rows import counterfactual_rows
from engine.queries.unit_doubt import graph_cautions
from engine.topics.common.study import Study
from engine.topics.common.study_model import study_model
from engine.topics.what_if.question import WhatIfQuestion
from engine.topics.what_if.row_picking import with_row_labels
from pages.common import display

_ASKING, _WANTED = "ask for every row", "every row wanted for"


def download(study: Study, question: WhatIfQuestion) -> None:
    """Worked out on request, where progress and a refusal can be shown, which a download's callback cannot do."""
    model = study_model(study)
    asked = id(model), question.changes
    if st.session_state.get(_ASKING):
        st.session_state[_WANTED] = asked
    if st.session_state.get(_WANTED) != asked:
        st.button(
            "Work out this change for all rows",
            key=_ASKING,
            icon=":material/table_rows:",
            disabled=not question.do,
            help="Give every row these slider values, and download what each would have been.",
        )
        return
    with display.explained_errors():
        arguments = model, study.table, question.changes
        rows = study.run.long("All rows", counterfactual_rows, *arguments, target=study.outcome, seed=study.seed)
        for caution in graph_cautions(study.graph, [study.outcome] if study.outcome else ()):
            display.text(caution, "caution")
        labelled = with_row_labels(study.table, rows, np.arange(len(rows)))
        display.download(labelled, "every row", f"Download all {len(rows):,} rows")
