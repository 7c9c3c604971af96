"""How much of the effect passes through the mediators."""

import streamlit as st

from engine.basics import Value
from engine.graph.mediation_conditions import MediationDesign
from engine.topics.common.study import Study
from engine.topics.common.values import study_column
from engine.topics.mediation.answers import conditions_answer, mediation_answer
from engine.topics.mediation.question import MediationQuestion, mediator_options
from pages.common import session
from pages.common.components.graph_editor import graph_editor
from pages.common.display import literal, show, text
from pages.common.widgets import Form
from pages.sections.effect.values import choose_comparison, choose_value, open_comparison

_LEVELS = {
    "held": ("Hold {} at", "The controlled direct effect is what remains if everyone's mediator is fixed here."),
    "moved": (
        "Then move it to",
        "The controlled indirect effect is what this move does while the treatment stays fixed.",
    ),
}


def section() -> None:
    study = session.study()
    treatment, outcome = study.focus
    if not (options := mediator_options(study)):
        text(f"The graph has no variable on the way from “{treatment}” to “{outcome}”.", "sentence")
        text(
            "A mediator is caused by the treatment and causes the outcome. Choose another pair, or add one on the "
            "Graph page."
        )
        return
    open_comparison("mediation")
    question = session.analysis().mediation.resolved(study)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        hint = "Variables that the treatment changes and that change the outcome. Several are taken together."
        Form("mediation", question)(st.multiselect, "mediators", "Through (the mediators)", options, help=hint)
        choose_comparison(study, "mediation", question)
        with st.popover("Mediator levels"):
            for name in question.mediators or ():
                _choose_levels(study, question, name)
    if not question.mediators:
        text("Choose at least one mediator.", "hint")
        return
    report = question.report(study)
    _show_conditions(report.design)
    show(mediation_answer(report))


def _choose_levels(study: Study, question: MediationQuestion, name: str) -> None:
    with st.container(horizontal=True):
        for field, (label, hint) in _LEVELS.items():

            def store(level: Value, field: str = field) -> None:
                session.ask("mediation", **{field: {**getattr(session.analysis().mediation, field), name: level}})

            level = getattr(question, field)[name]
            choose_value(
                study_column(study, name),
                f"mediation.{field}",
                level,
                store,
                label.format(literal(name)),
                help=hint,
                width=220,
            )


def _show_conditions(design: MediationDesign) -> None:
    answer = conditions_answer(design)
    icon = ":material/check_circle:" if design.natural else ":material/block:"
    with st.expander(answer.sentence, expanded=not design.natural, icon=icon):
        words, picture = st.columns(2)
        with words:
            for condition in design.conditions:
                text(f"{condition.label}, {'met ✓' if condition.met else 'not met ✗'}. {condition.statement}")
                text(condition.reason, "note" if condition.met else "caution")
        with picture:
            graph_editor("mediation graph", answer.drawings[0])
