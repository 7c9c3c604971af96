"""The columns that can split a table in two, and the two parts that are suggested."""

import numpy as np

from ...table.conditions import Condition
from ...table.names import is_named_as_calendar, name_words
from ...table.table import Table
from ..common.study import Study
from ..data.question import level_names

#: The column that tells two uploaded files apart.
FILE = "file"
_PERIOD_NAMES = (FILE, "period", "wave", "season", "phase", "round", "sample", "cohort", "time")
_MOST_GROUPS, _ROWS_PER_PERIOD = 200, 100


def _is_period(table: Table, name: str) -> bool:
    """A calendar's day or month comes round again, so only a year is an earlier or a later one."""
    words = name_words(name)
    by_name = words in _PERIOD_NAMES or (is_named_as_calendar(name) and words.startswith("y"))
    is_few = table.frame[name].nunique() <= _MOST_GROUPS
    return name in (table.roles.time, table.roles.batch) or table.kinds[name] == "date" or (by_name and is_few)


def splitters(study: Study) -> list[str]:
    """Periods first. Splitting by the outcome, or by what it causes, would only explain the choice of rows."""
    table, outcome = study.table, study.focus[1]
    barred = {outcome, table.roles.weight, *study.graph.descendants(outcome)}
    return [name for name in study.run(_splitters, table) if name not in barred]


def _splitters(table: Table) -> list[str]:
    def has_groups(name: str) -> bool:
        return table.kinds[name] in ("binary", "nominal", "ordinal") or is_named_as_calendar(name)

    names = [name for name in table.kinds if _is_period(table, name) or has_groups(name)]
    usable = [name for name in names if table.frame[name].nunique() > 1]
    return sorted(usable, key=lambda name: (name != FILE, not _is_period(table, name)))


def suggested_splitter(study: Study) -> str | None:
    return next((name for name in splitters(study)[:1] if _is_period(study.table, name)), None)


def usual_parts(table: Table, name: str) -> tuple[Condition, Condition]:
    """The two commonest groups; or the last two periods, if they are large; or else the two halves."""
    series, levels = table.series(name).dropna(), level_names(table, name)
    is_date = series.dtype.kind == "M"
    if levels:
        values = table.column_as_stored(name).values
        distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    else:
        distinct, counts = np.unique(series.dt.strftime("%Y-%m-%d") if is_date else series, return_counts=True)
    if levels and not _is_period(table, name):
        parts = list(np.sort(distinct[np.argsort(-counts, kind="stable")[:2]])[:, None])
    elif len(distinct) < 2:
        return Condition(name), Condition(name)
    elif counts[-2:].min() >= _ROWS_PER_PERIOD and not is_date:
        parts = list(distinct[-2:, None])
    else:
        parts = np.split(distinct, [1 + np.abs(np.cumsum(counts)[:-1] - counts.sum() / 2).argmin()])
    end = str if is_date else float
    before, after = (
        Condition(name, tuple(levels[int(place)] for place in part))
        if levels
        else Condition(name, low=end(part[0]), high=end(part[-1]))
        for part in parts
    )
    return before, after
