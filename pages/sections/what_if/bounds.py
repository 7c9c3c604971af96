"""What can still be said when a hidden common cause rules out an answer for one unit."""

from contextlib import suppress

import streamlit as st

from engine.errors import InputError, NotIdentified
from engine.model.confounding import unidentified
from engine.topics.common.study_model import study_model
from pages.common import session
from pages.common.display import text
from pages.sections.causation import TAB
from pages.sections.next_steps import go_button


def section() -> None:
    with st.container(), suppress(InputError, NotIdentified):
        study = session.study()
        treatment, outcome = study.focus
        if outcome in unidentified(study_model(study), [treatment]):
            (answer,) = session.analysis().causation.answers(study)
            text(answer.sentence, "sentence")
            scope = f"That is about a group of rows: the data cannot tell what {treatment} did to any one of them."
            text(" ".join([scope, *answer.cautions]))
            go_button("See the bounds", "intervene", TAB)
