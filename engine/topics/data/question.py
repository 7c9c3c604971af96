"""What the Data page asks: what is in the table, and what is seen in some of its rows."""

from dataclasses import dataclass, replace
from typing import Self

from ...errors import InputError
from ...queries.dependence import dependence_map
from ...queries.row_checks import row_checks
from ...queries.seeing import seeing
from ...table.column import LEVELLED_KINDS, level_name
from ...table.conditions import Condition
from ...table.table import Table
from ...table.wild_values import wild_note
from ..common.answer import Answer
from ..common.script_lines import printed
from ..common.study import Study
from .answers import dependence_answer, roles_sentence, row_cautions, seeing_answer, size_sentence


@dataclass(frozen=True)
class DataQuestion:
    #: The column whose distribution is shown, among the rows that meet `given`. None until the user looks.
    seen: str | None = None
    given: tuple[Condition, ...] = ()

    def resolved(self, study: Study) -> Self:
        names = study.table.variables
        if self.seen not in names:
            return replace(self, seen=None, given=())
        return replace(self, given=tuple(fitted(study.table, each) for each in self.given if each.column in names))

    def suggested(self, study: Study) -> Self:
        """Something to look at: the outcome where the treatment is high, or the last column given the first."""
        question, names = self.resolved(study), study.table.variables
        if question.seen is not None:
            return question
        if not names:
            raise InputError("No column is in use. Choose some under Columns.")
        seen = study.outcome if study.outcome in names else names[-1]
        others = [name for name in (study.treatment, *names) if name in names and name != seen]
        return replace(self, seen=seen, given=tuple(first_condition(study.table, str(name)) for name in others[:1]))

    def columns(self, study: Study) -> set[str]:
        return set() if self.seen is None else {self.seen, *(condition.column for condition in self.given)}

    def overview(self, study: Study) -> Answer:
        table = study.table
        found = study.run(row_checks, table)
        cautions = row_cautions(found.dependence)
        cautions += tuple(wild_note(name, values) for name, values in found.wild.items())
        return Answer(
            "The data",
            size_sentence(table),
            cautions=cautions,
            assumptions=(study.run(roles_sentence, table),),
            method=table.notes,
        )

    def dependence(self, study: Study) -> Answer:
        return dependence_answer(
            study.run.long("Comparing each pair of columns", dependence_map, study.table, study.seed)
        )

    def seeing(self, study: Study) -> Answer:
        table = study.table
        assumptions = (study.run(roles_sentence, table),) * bool(table.roles.columns)
        return seeing_answer(study.run(seeing, table, str(self.seen), self.given), assumptions)

    def answers(self, study: Study) -> list[Answer]:
        return [self.overview(study)] + ([] if self.seen is None else [self.seeing(study)])

    def script(self, study: Study) -> list[str]:
        lines = ["print(len(table.frame), 'rows:', dict(table.kinds), *table.notes)"]
        lines += [
            "rows = engine.row_checks(table)",
            "for name, correlation in rows.dependence.serial.items():",
            "    print(name, 'resembles the row before, with a correlation of', correlation)",
            "for name, values in rows.wild.items():",
            "    print(name, 'has values far from all others:', *values)",
        ]
        if self.seen is not None and self.seeing(study):
            given = ", ".join(f"engine.{condition!r}" for condition in self.given)
            lines += [
                f"seen = engine.seeing(table, {self.seen!r}, [{given}])",
                printed("'Seen:'", "seen"),
                "print('Overall:', seen.overall, 'Rows:', seen.rows_used, 'of', seen.rows)",
            ]
        return lines


def level_names(table: Table, name: str) -> tuple[str, ...]:
    """Empty for a column of numbers or dates, and so for a serial number that is the time."""
    if name == table.roles.time and table.kinds[name] == "ignored" and table.series(name).dtype.kind in "iuf":
        return ()
    return (
        tuple(map(level_name, table.column_as_stored(name).levels)) if table.kind_in_use(name) in LEVELLED_KINDS else ()
    )


def first_condition(table: Table, name: str) -> Condition:
    """The last level, or the upper half."""
    if levels := level_names(table, name):
        return Condition(name, levels[-1:])
    present = table.series(name).dropna()
    if present.empty:
        return Condition(name)
    if present.dtype.kind == "M":
        return Condition(name, low=str(present.median().date()))
    return Condition(name, low=float(f"{present.astype(float).quantile(0.5, interpolation='higher'):.4g}"))


def fitted(table: Table, condition: Condition) -> Condition:
    """The condition, or a fresh one if its column has changed kind or lost those levels."""
    levels = level_names(table, condition.column)
    bound_type = str if table.kind_in_use(condition.column) == "date" else (int, float)
    bounds = [bound for bound in (condition.low, condition.high) if bound is not None]
    fits = set(condition.levels) <= set(levels) and all(
        isinstance(bound, bound_type) and not levels for bound in bounds
    )
    return condition if fits else first_condition(table, condition.column)
