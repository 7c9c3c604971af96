"""The study designs that the form offers, and the one that it suggests."""

from dataclasses import replace

from ..estimation.duration import Duration
from .common.design import Offer
from .common.study import Study
from .intake.question import IntakeQuestion
from .registry import TOPICS, Questions

BY_CHOICE = Offer("choice", "By choice", "People, rules or circumstances decided.", builds_graph=True)
#: The topic that answers each.
DESIGN_OF = {topic.offer.assignment: name for name, topic in TOPICS.items() if topic.offer}
OFFERS = {offer.assignment: offer for offer in (BY_CHOICE, *(t.offer for t in TOPICS.values())) if offer}


def offered(question: IntakeQuestion) -> list[str]:
    return [
        name for name, offer in OFFERS.items() if question.treatment or not offer.needs_treatment or name == "choice"
    ]


def filled_form(questions: Questions, study: Study) -> tuple[IntakeQuestion, dict[str, str]]:
    """The form with its suggestions, and by field the grounds for them."""
    question = questions.intake.resolved(study)
    if question.assignment not in offered(question):
        question = replace(question, assignment="choice")
    grounds = question.grounds(study)
    if questions.intake.assignment is None and question.assignment == "choice":
        for assignment in (name for name in offered(question) if name in DESIGN_OF):
            if reason := getattr(questions, DESIGN_OF[assignment]).grounds(study, question.opening):
                return replace(question, assignment=assignment), grounds | {"assignment": reason}
    return question, grounds


def refused_duration(questions: Questions, study: Study) -> Duration | None:
    """The duration whose time is the outcome of a design that would average it as a plain number."""
    if questions.design is None or questions.design in ("experiment", "duration"):
        return None
    outcome = getattr(questions, questions.design).outcome
    found = questions.duration.pair(study, questions.intake.treatment, outcome)
    return found if found and found.column == outcome else None
