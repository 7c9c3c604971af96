"""The short form that turns a table into a question."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import streamlit as st

from engine.graph.dag import Graph
from engine.graph.diagram import Diagram
from engine.topics.common.study import Study
from engine.topics.intake.question import IntakeQuestion
from engine.topics.intake.suggestions import measures
from engine.topics.offers import DESIGN_OF, OFFERS, filled_form, offered
from pages.common import session
from pages.common.display import explained_errors, text
from pages.common.navigation import page_script
from pages.common.widgets import Form, bound, open_tab
from pages.sections.graph import changes

_SENT = "intake forms sent"


def _explain(grounds: Mapping[str, str], field: str) -> None:
    if grounds.get(field):
        text(grounds[field], "note")


def _ends(study: Study, question: IntakeQuestion, grounds: Mapping[str, str]) -> None:
    form, names = Form("intake", question), measures(study.table)
    left, right = st.columns(2)
    with left, st.container(gap="xsmall"):
        label = "What outcome do you want to explain?"
        form(st.selectbox, "outcome", label, ["", *names], format_func=lambda name: name or "Choose…")
        _explain(grounds, "outcome")
    with right, st.container(gap="xsmall"):
        form(
            st.selectbox,
            "treatment",
            "What was changed?",
            ["", *(name for name in names if name != question.outcome)],
            format_func=lambda name: name or "I don't know yet",
            help="The treatment: the drug, offer, price or habit whose effect you want to know.",
        )
        _explain(grounds, "treatment")


def _assignment(study: Study, question: IntakeQuestion, grounds: Mapping[str, str]) -> None:
    with st.container(gap="xsmall"):
        Form("intake", question)(
            st.radio,
            "assignment",
            "How was it decided who got it?",
            offered(question),
            format_func=lambda name: OFFERS[name].label,
            captions=[OFFERS[name].caption for name in offered(question)],
            horizontal=True,
        )
        _explain(grounds, "assignment")
        if objection := question.objection(study):
            text(objection, "caution")


def _store_timing(question: IntakeQuestion, field: str, names: tuple[str, ...]) -> None:
    """A column that is put on one side leaves the other."""
    other = "after" if field == "before" else "before"
    stays = tuple(name for name in getattr(question, other) if name not in names)
    session.ask("intake", **{field: names}, **({other: stays} if stays != getattr(question, other) else {}))


def _timing(study: Study, question: IntakeQuestion, grounds: Mapping[str, str]) -> None:
    if not (others := question.others(study)):
        return
    chosen = bool(question.treatment) and question.assignment == "choice"
    first = "Which columns were fixed beforehand?" if question.treatment else "Which columns came before all others?"
    boxes = {"before": (first, "Their values were settled by then, so nothing later could have changed them.")}
    if chosen:
        boxes["after"] = "Which came afterwards?", "The treatment could have changed them, so they are left out."
    for place, (field, (label, hint)) in zip(st.columns(len(boxes)), boxes.items(), strict=True):
        with place, st.container(gap="xsmall"):
            store = partial(_store_timing, question, field)
            value = getattr(question, field)
            bound(st.multiselect, f"intake.{field}", value, store, label, others, help=hint, placeholder="None")
            _explain(grounds, field)
    if consequence := question.consequence(study):
        text(consequence, "hint" if chosen else "note")
        earlier = (*(question.before or ()), *question.untimed(study))
        st.button("These were all fixed beforehand", on_click=_store_timing, args=(question, "before", earlier))


def _send(study: Study, question: IntakeQuestion) -> None:
    session.update(knowledge=question.knowledge(study))
    session.refocus(question.treatment or None, question.outcome)
    assignment = question.assignment or "choice"
    if not question.treatment and assignment not in DESIGN_OF:
        open_tab("graph", changes.FIND)
        st.switch_page(page_script("graph"))
    changes.change(Diagram(question.graph(study) if OFFERS[assignment].builds_graph else Graph()))
    design = DESIGN_OF.get(assignment)
    assigned = {question.treatment: assignment} if OFFERS[assignment].builds_graph else {}
    session.update(intake=question, assigned=assigned, design=None)
    if design and (begun := getattr(session.analysis(), design).begun(study, question.opening)):
        session.update(design=design, **{design: begun})
    open_tab("intervene", "Effect")
    st.session_state[_SENT] = st.session_state.get(_SENT, 0) + 1
    st.rerun()


def intake_form(study: Study) -> None:
    question, grounds = filled_form(session.analysis(), study)
    _ends(study, question, grounds)
    with st.container():
        if len(offered(question)) > 1:
            _assignment(study, question, grounds)
    with st.container():
        if OFFERS[question.assignment or "choice"].builds_graph:
            _timing(study, question, grounds)
    label = "Get the answer" if question.treatment or question.assignment in DESIGN_OF else "Search for its causes"
    if st.button(label, key="intake.send", type="primary"):
        with explained_errors():
            _send(study, question)


def revision(study: Study) -> None:
    """The form again, folded, for those who came by it."""
    with st.container():
        if study.loaded is not None and (study.assigned or session.analysis().design):
            # A new key folds it once it has been sent.
            with st.expander(
                "Revise your question", icon=":material/edit:", key=f"intake {st.session_state.get(_SENT)}"
            ):
                intake_form(study)
                text("This builds the graph anew. You can undo that on the Graph page.", "note")
            if session.analysis().design:
                return
            sent = replace(session.analysis().intake, treatment=study.treatment, assignment="random").resolved(study)
            if study.assigned.get(study.focus[0]) == "random" and (objection := sent.objection(study)):
                text(objection, "caution")
