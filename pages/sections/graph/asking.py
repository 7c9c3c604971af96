"""The treatment and the outcome, suggested from the graph until the user asks."""

from dataclasses import replace
from functools import partial

from engine.topics.common.study import Study
from engine.topics.drivers.answers import TITLE as DRIVERS
from engine.topics.graph.question import likely_focus
from pages.common import session
from pages.common.display import literal
from pages.common.widgets import choose_focus
from pages.sections.next_steps import go_button


def ask_the_graph(study: Study, label: str, page: str) -> None:
    analysis = session.analysis()
    if page == "intervene" and analysis.explores(study):
        label = f"See what drives {literal(analysis.outcome)}"
        go_button(label, page, DRIVERS, primary=True, first=partial(session.update, design=None))
        return
    chosen = analysis.treatment, analysis.outcome
    if not analysis.guesses and chosen[0] not in study.graph.nodes:
        treatment, outcome = likely_focus(study, chosen[1])
        study = replace(study, treatment=treatment, outcome=outcome) if treatment else study
    choose_focus(study)

    def ask() -> None:
        # A choice that arrives with this click has already been stored.
        now = session.analysis()
        if page == "intervene":
            session.update(design=None)
        if (now.treatment, now.outcome) == chosen != study.focus:
            session.refocus(*study.focus)

    go_button(label, page, "Effect" if page == "intervene" else None, primary=True, first=ask)
