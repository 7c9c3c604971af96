"""What drives the outcome, with a way into each effect."""

from dataclasses import replace

import streamlit as st

from engine.queries.drivers import Driver
from engine.topics.drivers.answers import TITLE, drawn, drivers_answer
from pages.common import session
from pages.common.display import literal, show
from pages.common.widgets import open_tab
from pages.sections.effect.values import choose_event
from pages.sections.over_time import response

TAB = TITLE


def _open(driver: Driver) -> None:
    study, analysis = session.study(), session.analysis()
    effect = analysis.drivers.effect_of(study, driver)
    session.revise(replace(analysis.refocused(driver.name, study.focus[1]), effect=effect))
    # In a series, the last of these is the effect within the step.
    open_tab("intervene", ["Effect", *response.tabs(session.study())][-1])


def section() -> None:
    session.visit("drivers")
    study, question = session.study(), session.analysis().drivers
    choose_event(study, "drivers", question.approach(study).event)
    found = question.ranking(study)
    answer, shown = drivers_answer(found), drawn(found)

    def clicked() -> None:
        for point in st.session_state["drivers.chart"].selection.points[:1]:
            _open(shown[int(point["y"])])

    def body() -> None:
        for figure in answer.charts:
            plain = {"displayModeBar": False}
            st.plotly_chart(figure, key="drivers.chart", on_select=clicked, selection_mode="points", config=plain)
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.markdown("Open the effect of", width="content")
            for driver in (*shown, *(one for one in found.ranked if one.refusal and one.change)):
                st.button(
                    literal(driver.name), key=f"drivers.{driver.name}", on_click=_open, args=(driver,), size="small"
                )

    show(replace(answer, charts=()), body)
