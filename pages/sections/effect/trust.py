"""Can I trust it?"""

import streamlit as st

from pages.common import session
from pages.common.display import bullets, show, text

from .controls import asked, choose_change

TAB = "Can I trust it?"


def section() -> None:
    study, question = asked("trust")
    choose_change(study, question)
    inquiry = question.inquiry(study)
    if not inquiry.response().adjustment:
        effect = inquiry.effect()
        text("This answer adjusts for no confounders. It stands or falls with what it assumes:", "sentence")
        bullets([*effect.assumptions, *effect.cautions, *effect.method], "plain")
    for answer in inquiry.trust():
        text(answer.title, "heading")
        show(answer)
    if not inquiry.response().learns:
        return
    text("Placebo and subset checks", "heading")
    if "reruns" in question.extras:
        show(inquiry.reruns())
    else:
        text("Repeat the estimate on two random halves of the rows, and with the treatment dealt out at random.")
        st.button(
            "Run the checks", on_click=session.ask, args=("effect",), kwargs={"extras": (*question.extras, "reruns")}
        )
