"""The top of the page: what is loaded, how it was read, and what deserves a look."""

import streamlit as st

from engine.examples import examples
from engine.phrasing import counted
from engine.table.copies import COPIES_NOTE
from engine.table.examination import TIME_NOTE, UNIT_NOTE
from engine.table.missing_codes import code_note
from engine.topics.common.study import Study
from pages.common import session
from pages.common.display import bullets, text
from pages.sections.next_steps import go_button

from .codes import flagged_codes, point_out_wild_cells, warn_of_codes
from .loading import choose_dataset
from .roles import roles_line
from .uploads import ask_about_doubts, explain_refusal, offer_to_read_again

_NOTES_IN_VIEW = 6


def overview(study: Study) -> None:
    analysis = session.analysis()
    answer = analysis.data.overview(study)
    with st.container(horizontal=True, vertical_alignment="center"):
        text(f"{analysis.name}: {answer.sentence}" if analysis.name else answer.sentence, "sentence")
        offer_to_read_again()
        if not study.graph.arrows:
            go_button("Next: ask your question", "intervene", primary=True)
    with st.expander("Open another dataset", icon=":material/folder_open:", key=f"another.{analysis.fingerprint}"):
        choose_dataset()
    # One container for all that comes and goes, so that the tabs under it keep their place and state.
    with st.container():
        explain_refusal()
        if example := examples().get(analysis.example or ""):
            text(f"Source: {example.source} Licence: {example.licence}.", "note")
        shown = ask_about_doubts() | {code_note(code, names) for code, names in flagged_codes(study).items()}
        roles_line(study)
        warn_of_codes(study, study.table.variables)
        shown |= point_out_wild_cells(study)
        for caution in answer.cautions:
            if caution not in shown:
                text(caution, "caution")
        in_roles_line = UNIT_NOTE, TIME_NOTE, COPIES_NOTE
        _notes([note for note in study.table.notes if note not in shown and not note.startswith(in_roles_line)])


def _notes(notes: list[str]) -> None:
    if notes:
        bullets(notes[:_NOTES_IN_VIEW])
    if rest := notes[_NOTES_IN_VIEW:]:
        with st.expander(counted(len(rest), "more note")):
            bullets(rest)
