"""What is shown in place of an answer that cannot take a duration."""

import streamlit as st

from engine.estimation.duration import Duration
from pages.common import session
from pages.common.display import literal, text


def _dismiss(outcome: str) -> None:
    analysis = session.analysis()
    session.ask("duration", plain=(*analysis.duration.plain, outcome), duration=None, timing=None)
    if analysis.design == "experiment":
        session.ask("experiment", plain=(*analysis.experiment.plain, outcome))


def offer_dismissal(outcome: str) -> None:
    st.button(f"No, {literal(outcome)} is an ordinary outcome", on_click=_dismiss, args=(outcome,), type="tertiary")


def refuse_duration(what: str, duration: Duration, outcome: str) -> None:
    text(f"{what} cannot take a duration, and “{outcome}” seems to be part of one.", "sentence")
    text(
        f"It needs each row's own {duration.column}, which is not known for rows that were last seen before the event. "
        "The Intervene page gives the average effect of a treatment that was chosen or random."
    )
    offer_dismissal(outcome)
