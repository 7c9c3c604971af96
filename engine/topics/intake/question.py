"""What the user wants to know and how the data came about, and the graph that says just that."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Self

from ...errors import InputError
from ...graph.dag import Graph
from ...graph.knowledge import Knowledge
from ...phrasing import listing
from ...queries.effects.randomisation import unbalanced_columns
from ..common.answer import Answer
from ..common.design import Opening
from ..common.study import Assignment, Study
from . import names
from .suggestions import (
    Suggestion,
    circumstances,
    measures,
    suggest_after,
    suggest_before,
    suggest_outcome,
    suggest_treatment,
)


@dataclass(frozen=True)
class IntakeQuestion:
    """None takes the suggestion. Methods other than `resolved` expect a resolved question."""

    #: An empty name stands for "not chosen" and for "I don't know yet".
    outcome: str | None = None
    treatment: str | None = None
    #: "choice", "random", or the offer of another study design.
    assignment: str | None = None
    #: Fixed before the treatment was decided, and measured after it. The timing of any other column is not known.
    before: tuple[str, ...] | None = None
    after: tuple[str, ...] | None = None

    def resolved(self, study: Study) -> Self:
        run, table = study.run, study.table
        allowed = ("", *measures(table))
        treatment = self.treatment if self.treatment in allowed else None
        outcome = self.outcome if self.outcome in allowed else None
        if outcome is None:
            outcome = run(suggest_outcome, table, treatment or "").first
        if treatment is None or (treatment and treatment == outcome):
            treatment = run(suggest_treatment, table, outcome).first
        asked = table, treatment, outcome
        free = run(circumstances, *asked)
        # What the user has said outranks a suggestion.
        before = (
            set(run(suggest_before, *asked).columns) - set(self.after or ()) if self.before is None else self.before
        )
        after = run(suggest_after, *asked).columns if self.after is None else self.after
        question = replace(
            self,
            outcome=outcome,
            treatment=treatment,
            before=tuple(name for name in free if name in before),
            after=tuple(name for name in free if name in after and name not in before),
        )
        return replace(question, assignment=self.assignment or question._suggested_assignment(study))

    @property
    def _ends(self) -> tuple[str, str]:
        return self.treatment or "", self.outcome or ""

    @property
    def opening(self) -> Opening:
        return Opening(*self._ends, self.before or ())

    def _unbalanced(self, study: Study) -> list[str]:
        if not (self.treatment and self.before):
            return []
        return study.run(unbalanced_columns, study.table, self.treatment, self.before, study.seed)

    def _suggested_assignment(self, study: Study) -> Assignment:
        """Groups that look alike are no grounds: they can still differ in what was not measured."""
        return "random" if names.says_random(self.treatment or "") and not self._unbalanced(study) else "choice"

    def others(self, study: Study) -> list[str]:
        return study.run(circumstances, study.table, *self._ends)

    def untimed(self, study: Study) -> list[str]:
        return [name for name in self.others(study) if name not in (*(self.before or ()), *(self.after or ()))]

    def grounds(self, study: Study) -> dict[str, str]:
        """By field, why it holds what it does, for those that hold their suggestion."""
        run, table, (treatment, outcome) = study.run, study.table, self._ends
        suggested: dict[str, tuple[Suggestion, tuple[str, ...] | None]] = {
            "outcome": (run(suggest_outcome, table, treatment), (outcome,)),
            "treatment": (run(suggest_treatment, table, outcome), (treatment,)),
            "before": (run(suggest_before, table, treatment, outcome), self.before),
            "after": (run(suggest_after, table, treatment, outcome), self.after),
        }
        found = {field: one.grounds for field, (one, held) in suggested.items() if {*one.columns} == {*(held or ())}}
        if self.assignment == "random" == self._suggested_assignment(study):
            found["assignment"] = "Suggested by its name. Keep it only if you know that chance alone decided."
        elif self.assignment == "choice" and treatment:
            found["assignment"] = "The data cannot show that it was random. Say so only if you know."
        return found

    def objection(self, study: Study) -> str:
        """Where the data dispute what the user has said."""
        if self.assignment == "random" and (unlike := self._unbalanced(study)):
            return (
                f"This does not look random: {self.treatment} goes with {listing(unlike, 4)} more than chance allows. "
                "Unless that was by design, say that it was chosen."
            )
        return ""

    def consequence(self, study: Study) -> str:
        """What becomes of the columns whose timing is not known."""
        untimed = self.untimed(study)
        if not untimed or not self.treatment:
            return ""
        if self.assignment == "random":
            return f"Left out, which is safe in an experiment: {listing(untimed, 12)}."
        if self.assignment != "choice":
            return ""
        return (
            f"Timing not known: {listing(untimed, 12)}. Adjusting for such a column is right if it came before "
            f"{self.treatment}, and wrong if it came after. The answer will allow for both, so it will be less precise."
        )

    def knowledge(self, study: Study) -> Knowledge:
        """The study's, with this order in time."""
        (treatment, outcome), known = self._ends, study.knowledge
        if not outcome:
            raise InputError("Choose the outcome that you want to explain.")
        later = [(treatment,), (outcome, *(self.after or ()))] if treatment else []
        dealt_out = [treatment] if treatment and self.assignment == "random" else []
        return replace(
            known,
            tiers=list(filter(None, [self.before, *later])),
            no_cause=[*(name for name in known.no_cause if name not in (treatment, outcome)), *dealt_out],
            no_effect=[] if treatment else [outcome],
        )

    def graph(self, study: Study) -> Graph:
        """It leaves out later columns, which a total effect never needs, and is unsure of those without a timing."""
        (treatment, outcome), before, knowledge = self._ends, self.before or (), self.knowledge(study)
        chosen = self.assignment == "choice"
        untimed = self.untimed(study) if chosen else []
        unsure = [*product([treatment], untimed), *product(untimed, [outcome])]
        edges = [(treatment, outcome), *product(before, [outcome, *untimed, *[treatment] * chosen]), *unsure]
        return Graph(
            [edge for edge in edges if knowledge.allows(*edge)],
            nodes=[treatment, outcome, *before, *untimed],
            unsure=tuple(unsure),
            # Nobody has said how these bear on one another.
            searched=others if len(others := [*before, *untimed]) > 1 else (),
            knowledge=knowledge,
        )

    def columns(self, study: Study) -> set[str]:
        return set()

    def answers(self, study: Study) -> list[Answer]:
        """The form only builds the graph, which the other topics answer from."""
        return []

    def script(self, study: Study) -> list[str]:
        return []
