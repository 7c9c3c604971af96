"""Which score decides the treatment, and at what cutoff."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

from ...basics import Value
from ...errors import InputError
from ...estimation.cutoff_rule import Rule, find_rule, possible_scores
from ...queries.cutoff import CutoffChecks, CutoffEffect, cutoff_checks, cutoff_effect
from ..common.answer import Answer
from ..common.checklist import Check
from ..common.comparison import spelled
from ..common.design import Opening, verdict
from ..common.outcome_scale import chosen_level, subject
from ..common.script_lines import printed
from ..common.study import Study
from ..intake.suggestions import measures, suggest_after
from . import answers, trust

_MOST_COMPARED = 12


@dataclass(frozen=True)
class CutoffQuestion:
    """None takes what the table suggests. Methods other than `resolved` expect a resolved question."""

    #: Without one, the answer is the jump itself.
    treatment: str | None = None
    outcome: str = ""
    event: Value | None = None
    score: str | None = None
    cutoff: float | None = None
    bandwidth: float | None = None
    #: The columns that should not jump.
    before: tuple[str, ...] | None = None

    def begun(self, study: Study, opening: Opening) -> Self:
        return type(self)(opening.treatment or None, opening.outcome)

    def grounds(self, study: Study, opening: Opening) -> str:
        rule = self.begun(study, opening).rule(study)
        if rule is None:
            return ""
        label = f" If {rule.treatment} is only a label for a range of {rule.score}, ask about {rule.score} itself."
        return f"Suggested by the data. {rule.text}{label * rule.is_sharp}"

    def scores(self, study: Study) -> list[str]:
        return study.run(possible_scores, study.table, (self.treatment or "", self.outcome))

    def rule(self, study: Study) -> Rule | None:
        if self.treatment is None:
            return None
        return study.run(
            find_rule, study.table, self.treatment, (self.score,) if self.score else (*self.scores(study),)
        )

    def others(self, study: Study) -> list[str]:
        table, taken = study.table, (self.treatment, self.outcome, self.score)
        return [name for name in measures(table) if name not in taken and table.kinds[name] != "nominal"]

    def resolved(self, study: Study) -> Self:
        table = study.table
        if self.outcome not in measures(table):
            raise InputError("Choose the outcome that you want to explain.")
        question = replace(self, treatment=self.treatment if self.treatment in table.kinds else None)
        if self.score is not None and self.score not in question.scores(study):
            question = replace(question, score=None, cutoff=None, bandwidth=None)
        if rule := question.rule(study):
            question = replace(
                question, score=rule.score, cutoff=rule.cutoff if question.cutoff is None else self.cutoff
            )
        others = question.others(study)
        if self.before is None:
            later = study.run(suggest_after, table, question.treatment or "", self.outcome).columns
            before = [name for name in others if name not in later][:_MOST_COMPARED]
        else:
            before = [name for name in others if name in self.before]
        return replace(question, before=tuple(before), event=chosen_level(study, self.outcome, self.event))

    @property
    def _place(self) -> tuple[str, float]:
        if self.score is None or self.cutoff is None:
            raise InputError("Choose the score that decides, and give its cutoff.")
        return self.score, self.cutoff

    @property
    def _asked(self) -> tuple[Any, ...]:
        return self._place[0], subject(self.outcome, self.event), self.cutoff, self.treatment

    def estimate(self, study: Study) -> CutoffEffect:
        return study.run(cutoff_effect, study.table, *self._asked, bandwidth=self.bandwidth)

    def _signs(self, study: Study) -> CutoffChecks:
        return study.run(cutoff_checks, study.table, *self._place, self.treatment, self.before or ())

    def effect(self, study: Study) -> Answer:
        return answers.effect_answer(self.estimate(study))

    def checks(self, study: Study) -> Iterable[Check]:
        return trust.checks(self.estimate(study), self._signs(study))

    def trust_details(self, study: Study) -> list[Answer]:
        return trust.details(self.estimate(study), self._signs(study))

    def columns(self, study: Study) -> set[str]:
        return {name for name in (self.treatment, self.outcome, self.score, *(self.before or ())) if name}

    def answers(self, study: Study) -> list[Answer]:
        return [self.effect(study), verdict(self.checks(study)), *self.trust_details(study)]

    def script(self, study: Study) -> list[str]:
        asked = ", ".join(map(spelled, self._asked))
        return [
            f"local = engine.cutoff_effect(table, {asked}, bandwidth={self.bandwidth!r})",
            printed('"Effect:"', "local"),
            "print(local.by_bandwidth)",
            f"print(engine.cutoff_checks(table, {self.score!r}, {self.cutoff!r}, {self.treatment!r}, {self.before!r}))",
        ]
