"""What the Direction page asks."""

from dataclasses import dataclass, field, replace
from typing import Self

from ...discovery.direction.all_pairs import MOST_COLUMNS, all_directions
from ...discovery.direction.pictures import both_fits, evidence_growth
from ...discovery.direction.playground import Recipe, play
from ...discovery.direction.textbook import textbook_direction
from ...discovery.direction.verdict import Direction, direction
from ...errors import InputError
from ..common.answer import Answer
from ..common.comparison import spelled
from ..common.study import Study
from .fits import additive_answer, growth_answer
from .pairs import all_pairs_answer
from .playground import playground_answer
from .second_opinion import second_opinion_answer, suits_the_textbook
from .verdict import verdict_answer

_SUGGESTED_COLUMNS = 10


@dataclass(frozen=True)
class DirectionQuestion:
    #: Unset, they follow the study's treatment and outcome.
    x: str | None = None
    y: str | None = None
    #: Columns to adjust for.
    given: tuple[str, ...] = ()
    permute: bool = False
    #: The columns of the heat map, and whether it has been asked for.
    compared: tuple[str, ...] | None = None
    all_pairs: bool = False
    playground: Recipe = field(default_factory=Recipe)

    def resolved(self, study: Study) -> Self:
        if study.loaded is None:
            return self
        names = choices(study)
        if len(names) < 2:
            raise InputError("Finding a direction takes two usable columns. Check the columns on the Data page.")
        # Measurements say more about direction than categories do.
        kinds = study.table.kinds
        preferred = [study.treatment, study.outcome, *sorted(names, key=lambda name: kinds[name] != "continuous")]
        spare = [name for name in dict.fromkeys(preferred) if name in names and name not in (self.x, self.y)]
        x = self.x if self.x in names else spare.pop(0)
        y = self.y if self.y in names and self.y != x else study.outcome if study.outcome in spare else spare[0]
        compared = names[:_SUGGESTED_COLUMNS] if self.compared is None else self.compared
        return replace(
            self,
            x=x,
            y=y,
            given=tuple(name for name in self.given if name in names and name not in (x, y)),
            compared=tuple(name for name in compared if name in names)[:MOST_COLUMNS],
        )

    def columns(self, study: Study) -> set[str]:
        if study.loaded is None:
            return set()
        x, y, given = self._pair(study)
        return {x, y, *given, *(self._compared(study) if self.all_pairs else ())}

    def answers(self, study: Study) -> list[Answer]:
        if study.loaded is None:
            return [self.trial(study)]
        return [
            self.verdict(study),
            *([] if self.has_lead(study) else [self.additive(study)]),
            *([self.every_pair(study)] if self.all_pairs and len(self._compared(study)) > 1 else []),
            *([self.trial(study)] if self.playground != Recipe() else []),
        ]

    def script(self, study: Study) -> list[str]:
        played = [f"print('Playground:', engine.play({spelled(self.playground)}, seed).result.probability)"]
        if study.loaded is None:
            return played
        self._result(study)  # If it is refused, the script says so and carries on.
        x, y, given = self._pair(study)
        lines = [
            f"result = engine.direction(table, {x!r}, {y!r}, given={given!r}, permute={self.permute!r}, seed=seed)",
            "print(result.verdict, result.probability, 'p of no link:', result.link_p, result.rows_used)",
            "print(result.additive, *result.evidence, sep='\\n')",
        ]
        if self.all_pairs and len(self._compared(study)) > 1:
            lines += [
                f"for result in engine.all_directions(table, {self._compared(study)!r}, seed=seed).results:",
                "    print(result.x, result.y, result.verdict, result.probability, result.rows_used)",
            ]
        return lines + played * (self.playground != Recipe())

    def verdict(self, study: Study) -> Answer:
        return verdict_answer(self._result(study))

    def has_lead(self, study: Study) -> bool:
        """Then the fits within one step have no say in the verdict."""
        return bool(self._result(study).leads)

    def additive(self, study: Study) -> Answer:
        return additive_answer(self._result(study), *study.run(both_fits, study.table, *self._pair(study), study.seed))

    def second_opinion(self, study: Study) -> Answer | None:
        """It takes seconds, so a page asks for it last, and a report does without."""
        result = self._result(study)
        if not suits_the_textbook(result):
            return None
        pair = self._pair(study)
        found = study.run.long("Getting a second opinion", textbook_direction, study.table, *pair, seed=study.seed)
        return second_opinion_answer(found, result)

    def growth(self, study: Study) -> Answer:
        return growth_answer(
            study.run.long("Adding rows", evidence_growth, study.table, *self._pair(study), study.seed)
        )

    def every_pair(self, study: Study) -> Answer:
        found = study.run.long("Judging every pair", all_directions, study.table, self._compared(study), study.seed)
        return all_pairs_answer(found)

    def trial(self, study: Study) -> Answer:
        return playground_answer(study.run(play, self.playground, study.seed))

    def _result(self, study: Study) -> Direction:
        x, y, given = self._pair(study)
        return study.run.long(
            "Weighing the evidence", direction, study.table, x, y, given, permute=self.permute, seed=study.seed
        )

    def _pair(self, study: Study) -> tuple[str, str, tuple[str, ...]]:
        question = self.resolved(study)
        return str(question.x), str(question.y), question.given

    def _compared(self, study: Study) -> tuple[str, ...]:
        return self.resolved(study).compared or ()


def choices(study: Study) -> tuple[str, ...]:
    """Dates take no part in a graph, but time can be one side of a pair."""
    return tuple(name for name, kind in study.table.kinds.items() if kind != "ignored")
