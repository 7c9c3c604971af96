"""Two series: which comes first, and what is new in each at every step."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from ...errors import InputError
from ...graph.knowledge import Knowledge
from ...stats.series.calendar import seldom_changes
from ...stats.series.past import Past, on_one_scale
from ...table.column import Column
from ...table.timeline import Timeline
from .links import LinkSearch


@dataclass(frozen=True)
class Lead:
    """`cause` predicts `effect`, `lag` steps later, beyond what the effect's own past, trend and season do."""

    cause: str
    effect: str
    lag: int
    step_name: str
    p_value: float


@dataclass(frozen=True, eq=False)
class SeriesPair:
    #: The two columns, less what the past, trend, season and any further columns explain.
    innovations: tuple[Column, Column]
    #: The strongest in each direction that has any. Within a step, one counts only against a lead the other way.
    leads: tuple[Lead, ...]


def series_pair(line: Timeline, columns: Sequence[Column], seed: int) -> SeriesPair | None:
    """The first two are the pair. None if one of them is the calendar, which must not be removed from the other."""
    # A verdict on two columns should take no less evidence than a link among many.
    past = Past(line, on_one_scale(line, columns), seed=seed, density=-1)
    if any(past.is_calendar[:2]):
        return None
    names = [column.name for column in columns]
    for place in {0, 1} - set(past.series):
        if line.unit_count == 1 and seldom_changes(line, columns[place].values):
            raise InputError(
                f"“{names[place]}” changes too seldom to be told from the trend, so the data cannot show a direction. "
                "If it is a policy or a launch, ask for its effect on the Intervene page."
            )
    found = LinkSearch(past, Knowledge(tiers=[names[2:], names[:2]])).links()
    leads = []
    for pair in (names[0], names[1]), (names[1], names[0]):
        strengths = {link[2]: strength for link, strength in found.strengths.items() if link[:2] == pair}
        if pair in found.unsure or len(strengths) > 1 or not {0, 1} <= set(past.series):
            strengths.pop(0, None)
        if strengths:
            lag = max(strengths, key=strengths.__getitem__)
            leads.append(Lead(*pair, lag, line.step_name, float(chdtrc(3, strengths[lag]))))
    innovations = _innovations(past, 0), _innovations(past, 1)
    return SeriesPair(innovations, tuple(leads) if any(lead.lag for lead in leads) else ())


def _innovations(past: Past, place: int) -> Column:
    column = past.columns[place]
    if place not in past.series:
        return column
    chosen = past.select(place, past.allowed(place, range(2, len(past.columns))), lenient=True)
    values = np.full(len(column.values), np.nan)
    values[past.rows] = past.residuals(place, chosen) * np.nanstd(column.values) + np.nanmean(column.values)
    return Column(column.name, "continuous", values)
