"""From a user's table and knowledge to the columns that are searched."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...errors import InputError
from ...graph.dag import name_set
from ...graph.knowledge import Knowledge
from ...phrasing import counted, percent, quoted
from ...stats.ranks import by_frequency
from ...stats.rows import shuffled_rows, take
from ...stats.units import resemblance, with_units
from ...table.column import Column
from ...table.redundancy import resolve_redundancy
from ...table.table import Data, as_table
from .. import tuning
from .batches import batch_of

MOST_COLUMNS = 500
MOST_ROWS = 20_000
#: Wide tables use fewer rows, to bound time and memory.
_MOST_CELLS = 1_000_000
_NOTICEABLE_RESEMBLANCE = 0.1


@dataclass(frozen=True)
class SetAside:
    name: str
    reason: str


@dataclass(frozen=True, eq=False)
class SearchProblem:
    #: Rows and columns are in an order that depends on their content alone.
    columns: list[Column]
    knowledge: Knowledge
    density: float
    seed: int
    set_aside: tuple[SetAside, ...]
    notes: tuple[str, ...]
    #: The columns that name the unit, which nothing causes.
    unit: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def rows(self) -> int:
        return len(self.columns[0].values)


def pose(
    data: Data, knowledge: Knowledge | None, names: Sequence[str] | None, density: float, seed: int
) -> SearchProblem:
    table, knowledge = as_table(data), knowledge or Knowledge()
    if not -2 <= density <= 2:
        raise InputError(f"The density runs from -2 (fewer edges) to 2 (more edges), so it cannot be {density!r}.")
    for name in sorted(knowledge.names - set(table.kinds)):
        table.column(name)
    required = name_set(name for edge in knowledge.required for name in edge)
    chosen = name_set(table.variables) | required if names is None else name_set(names)
    if len(chosen) > MOST_COLUMNS:
        raise InputError(f"The search takes at most {MOST_COLUMNS} columns, not {len(chosen):,}. Choose fewer.")
    if len(table.frame) < tuning.FEWEST_ROWS:
        raise InputError(f"The search needs at least {tuning.FEWEST_ROWS} rows, and there are {len(table.frame)}.")
    reasons = {
        name: _why_unused(table.frame[name].nunique(), kind)
        for name, kind in table.kinds.items()
        if names is None and name not in chosen
    }
    batch = batch_of(table, knowledge)
    measured = [table.column(name) for name in sorted(chosen) if batch is None or name != batch.name]
    columns = with_units(table, [*measured, *filter(None, [batch])])
    needed = {batch.name} if batch else set()
    reasons = {name: reason for name, reason in reasons.items() if name not in needed}
    for column in columns:
        if (present := np.sum(~np.isnan(column.values))) < tuning.FEWEST_ROWS:
            reasons[column.name] = f"has only {counted(present, 'value')}"
    redundancy = resolve_redundancy([column for column in columns if column.name not in reasons], required | needed)
    reasons |= redundancy.set_aside
    set_aside = tuple(SetAside(name, f"“{name}” {reason}, so it is set aside.") for name, reason in reasons.items())
    if left_out := sorted(required - chosen):
        raise InputError(f"“{left_out[0]}” is in a required edge, but not among the columns to search. Add it.")
    if lost := sorted(required & reasons.keys()):
        raise InputError(f"“{lost[0]}” is in a required edge, but it {reasons[lost[0]]}.")
    if len(redundancy.kept) < 2:
        why = " ".join(aside.reason for aside in set_aside[:3])
        raise InputError(f"The search needs at least two columns that vary. {why}".strip())
    kept = canonical(redundancy.kept, seed)
    notes = _notes(kept, len(table.frame)) + _group_notes(kept, table.roles.unit_columns)
    knowledge = replace(knowledge, no_cause=[*knowledge.no_cause, *needed])
    knowledge = knowledge.completed(chosen - needed).about(column.name for column in kept)
    return SearchProblem(kept, knowledge, density, seed, set_aside, notes, table.roles.unit_columns)


def canonical(columns: Sequence[Column], seed: int) -> list[Column]:
    """A random sample of rows, if there are too many, with rows and columns in an order fixed by their content."""
    order = shuffled_rows(columns, seed)[: min(MOST_ROWS, _MOST_CELLS // len(columns))]
    # A column whose few values the sample misses keeps enough of its rows to be modelled.
    for column in columns:
        if np.sum(~np.isnan(column.values[order])) < tuning.FEWEST_ROWS:
            shuffled = shuffled_rows(columns, seed)
            extra = shuffled[~np.isnan(column.values[shuffled])][: tuning.FEWEST_ROWS]
            order = np.concatenate([order, extra[~np.isin(extra, order)]])
    return sorted(take(columns, order), key=_content)


def _content(column: Column) -> list[int]:
    values = np.nan_to_num(column.values[:200], nan=-np.inf)
    nominal = column.kind == "nominal"
    return (by_frequency(values, len(values)) if nominal else np.unique(values, return_inverse=True)[1]).tolist()


def _why_unused(distinct: int, kind: str) -> str:
    if distinct < 2:
        return "has the same value in every row" if distinct else "is empty"
    return "is a date" if kind == "date" else "is marked as ignored"


def _notes(columns: Sequence[Column], all_rows: int) -> tuple[str, ...]:
    notes = []
    gaps = np.isnan([column.values for column in columns])
    if gaps.shape[1] < all_rows:
        notes.append(f"The search used a random sample of {gaps.shape[1]:,} of the {all_rows:,} rows.")
    if gaps.any():
        names = sorted(column.name for column, gap in zip(columns, gaps, strict=True) if gap.any())
        notes.append(
            f"{percent(gaps.mean()).capitalize()} of the cells are missing, in {quoted(names, 4)}. Nothing was filled "
            "in: each comparison used every row that has the few columns involved. This assumes that whether a cell "
            "is missing does not depend on its value or on its effects."
        )
    return tuple(notes)


def _group_notes(columns: Sequence[Column], unit: Sequence[str]) -> tuple[str, ...]:
    """On what the search cannot see of groups, which may be common causes."""
    notes = [
        f"The search tells apart only the commonest values of “{column.name}”, so it "
        "may miss its edges, or draw others in their place. An effect that adjusts for it uses every value."
        for column in sorted(columns, key=lambda column: column.name)
        if column.kind == "nominal" and len(column.levels) > tuning.MOST_NOMINAL_LEVELS
    ]
    if (units := columns[0].units) is not None and not {column.name for column in columns} >= set(unit):
        known = {column.name: ~np.isnan(column.values) for column in columns}
        alike = sorted(
            column.name
            for column in columns
            if resemblance(column.values[known[column.name]], units[known[column.name]]) > _NOTICEABLE_RESEMBLANCE
        )
        notes += [
            f"{quoted(alike, 4)} differ from one {quoted(unit)} to another. If the same differences lie behind two of "
            "them, that is a common cause: add it to the graph."
        ] * (len(alike) > 1)
    return tuple(notes)
