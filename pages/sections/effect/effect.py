"""The average effect, and the dose-response curve."""

from engine.errors import NotIdentified
from engine.topics.effect.identification import identification_answer
from pages.common.display import show

from .controls import asked, choose_change


def section() -> None:
    study, question = asked()
    choose_change(study, question)
    try:
        show(question.inquiry(study).effect())
    except NotIdentified:
        found = question.identification(study)
        if found.identified or found.instruments:
            raise
        show(identification_answer(found))


def dose_section() -> None:
    study, question = asked("dose")
    show(question.dose(study))
