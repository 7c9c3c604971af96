"""A study design: a question that takes the Intervene page over from the graph."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol, Self

from .answer import Answer
from .checklist import VERDICTS, Check, worst_first
from .study import Question, Study


@dataclass(frozen=True)
class Offer:
    """A design's place under "How was it decided who got it?"."""

    assignment: str
    label: str
    caption: str
    #: False where a date or a score can stand for the treatment, so that no column need hold it.
    needs_treatment: bool = True
    #: Whether the form's graph is true of this design, so that the other pages can answer from it.
    builds_graph: bool = False


@dataclass(frozen=True)
class Opening:
    """What the form has been told. The treatment is empty if none was chosen."""

    treatment: str
    outcome: str
    before: tuple[str, ...] = ()


class DesignQuestion(Question, Protocol):
    """It names its own treatment and outcome, since it may have no graph. Its `answers` include the verdict."""

    def begun(self, study: Study, opening: Opening) -> Self | None:
        """The question that the form has just asked, or None if it is left to the graph."""

    def grounds(self, study: Study, opening: Opening) -> str:
        """Why the form should suggest this design, or nothing."""

    def checks(self, study: Study) -> Iterable[Check]:
        """At least one."""

    def trust_details(self, study: Study) -> list[Answer]:
        """The figures and charts behind the checks."""


def verdict(checks: Iterable[Check]) -> Answer:
    ranked = worst_first(checks)
    return Answer("Can I trust it?", VERDICTS[ranked[0].grade], checks=ranked)
