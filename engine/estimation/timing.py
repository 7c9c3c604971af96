"""What a time role adds to a sample: the past and the calendar to adjust for, and what counts as independent."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ..basics import Floats
from ..phrasing import counted, listing, quoted
from ..stats.basis import basis_for
from ..stats.regression.absorbing import Absorber
from ..stats.regression.least_squares import inverse_gram
from ..stats.series.calendar import Calendar, calendar_for, is_clock, seasons_named, seldom_changes
from ..stats.series.past import NEAR_LAGS, Past
from ..stats.series.row_order import order_cautions
from ..stats.series.serial import serial_variance, time_blocks
from ..table.column import Column
from ..table.table import Table
from ..table.timeline import Timeline
from .route import Route
from .sample import Sample, Timing

#: The fewest units that can be clusters, that give each period an effect in long series, and that beat blocks of time.
_FEWEST_CLUSTERS, _FOR_PERIOD_EFFECTS, _MANY_UNITS = 5, 10, 20
_MOST_MISSING, _ROWS_PER_LAG = 0.2, 15


def in_time(sample: Sample, table: Table, route: Route, nodes: Sequence[str], keeps_clusters: bool) -> Sample:
    """The past is that of the `nodes`. The sample's rows all have a time."""
    line, asked = table.timeline, (*route.treatments, *route.through)
    if line is None:
        return replace(sample, warnings=sample.warnings + order_cautions(table, (*route.treatments, route.outcome)))
    if not {*asked, route.outcome}.isdisjoint(table.roles.unit_columns):
        return sample
    if route.method in ("front door", "formula"):
        warning = "This method does not adjust for the past, trend or season, which may confound the answer."
        return replace(_in_blocks(sample, line, keeps_clusters), warnings=(*sample.warnings, warning))
    moved = [table.column(name).values for name in asked]
    # Units that never change are compared with each other, and their earlier outcomes lie on the way.
    if line.unit_count > 1 and not _vary(sample, moved, line.units):
        return sample
    if not line.is_unique and line.unit_count == 1:
        return _in_blocks(_with_effects(sample, table, line, _vary(sample, moved, line.steps)), line, keeps_clusters)
    is_dated = any(is_clock(line, own) for own in (*moved, table.column(route.outcome).values))
    named = [cycle for own in moved for cycle in seasons_named(line, own)]
    if line.is_long and not (is_dated or named or any(seldom_changes(line, own) for own in moved)):
        return _given_the_past(sample, table, line, route, nodes, keeps_clusters)
    if line.unit_count >= _FEWEST_CLUSTERS or not line.is_unique:
        return _as_panel(sample, table, line, moved, is_dated or bool(named))
    calendar = calendar_for(line, [table.column(route.outcome).values], named, curved=bool(named))
    return _with_persistent_errors(sample, table, line, None if is_dated else calendar, keeps_clusters)


def _vary(sample: Sample, moved: Sequence[Floats], *groups: np.ndarray) -> bool:
    absorber = Absorber([own[sample.positions].astype(float) for own in groups], np.ones(sample.rows))
    return bool(absorber.within(np.array(moved)[:, sample.positions]).any(axis=1).all())


def _with_effects(
    sample: Sample, table: Table, line: Timeline, periods: bool, terms: Floats | None = None, covers: str = ""
) -> Sample:
    """An intercept for each unit and perhaps each period, and any further terms, which `covers` names."""
    groups = {listing(table.roles.unit_columns): line.units} if line.unit_count > 1 else {}
    groups |= {str(table.roles.time): line.steps} if periods else {}
    groups |= {covers: 0 * line.steps} if covers else {}
    factors = tuple(
        Column(name, "nominal", 1.0 * own[sample.positions], tuple(range(own.max() + 1)))
        for name, own in groups.items()
    )
    terms = None if terms is None else terms[:, sample.positions]
    # As a category, the time would leave no two rows to compare.
    absorbed = *groups, table.roles.time
    covariates = tuple(one for one in sample.covariates if not (one.kind == "nominal" and one.name in absorbed))
    return replace(sample, covariates=covariates, factors=factors, timing=Timing(tuple(groups), terms))


def _in_blocks(sample: Sample, line: Timeline, keeps_clusters: bool) -> Sample:
    if keeps_clusters or line.unit_count >= _MANY_UNITS or line.length < _FEWEST_CLUSTERS**2:
        return sample
    blocks = time_blocks(line.steps[sample.positions])
    length = counted(round(line.length / (blocks.max() + 1)), line.step_name)
    premise = f"Errors may persist, but those of different stretches of about {length} are independent."
    return replace(sample, units=blocks, clustered=True, timing=replace(sample.timing, premise=premise))


def _given_the_past(
    sample: Sample, table: Table, line: Timeline, route: Route, nodes: Sequence[str], keeps_clusters: bool
) -> Sample:
    """Whatever in the past predicts the treatment or the outcome (Belloni et al. 2014), and their own last values."""
    ends = {*route.treatments, *route.through, route.outcome}
    columns = [
        table.column(name)
        for name in nodes
        if name in ends or (table.kind_in_use(name) != "nominal" and table.frame[name].isna().mean() <= _MOST_MISSING)
    ]
    past, chosen = Past(line, columns), set[int]()
    given = [place for place, column in enumerate(columns) if column.name in route.covariates]
    lines = past.is_line & (past.lags > 0)
    for place in past.series:
        is_end = columns[place].name in ends or columns[place].name in route.mediators
        if is_end:
            own = past.select(place, past.allowed(place, given), lenient=True)
            chosen.update(block for block in own if past.lags[block])
        if is_end or len(past.rows) > _ROWS_PER_LAG * NEAR_LAGS * len(past.series):
            chosen.update(np.flatnonzero(lines & (past.sources == place) & (past.lags <= NEAR_LAGS)).tolist())
    terms = np.vstack([past.calendar.terms(line.steps)[1:], past.terms(sorted(chosen))])
    kept = sample.subset(np.flatnonzero(past.has_past[sample.positions]))
    moved = [table.column(name).values for name in (*route.treatments, *route.through)]
    periods = line.unit_count >= _FOR_PERIOD_EFFECTS and _vary(kept, moved, line.units, line.steps)
    kept = _with_effects(kept, table, line, periods, terms, "past, trend and season")
    assumption = (
        "The effect is also adjusted for trend, season and the earlier values "
        f"of {listing((columns[place].name for place in past.series), 8)}."
    )
    note = f"Left out: {counted(sample.rows - kept.rows, 'row')} without the {line.step_name}s before."
    timing = replace(kept.timing, within=line.step_name)
    kept = replace(kept, timing=timing, notes=(*kept.notes, note), assumptions=(assumption, *kept.assumptions))
    # Without period effects, units share each period's shocks.
    return _in_blocks(kept, line if periods else replace(line, units=0 * line.units), keeps_clusters)


def _as_panel(sample: Sample, table: Table, line: Timeline, moved: Sequence[Floats], is_calendar: bool) -> Sample:
    """No lagged outcome: beside unit effects, it would bias a short panel (Nickell 1981)."""
    periods = _vary(sample, moved, line.units, line.steps)
    sample, treatments = _with_effects(sample, table, line, periods), quoted(one.name for one in sample.treatments)
    if not (periods or is_calendar):
        warning = f"{treatments} changes alike in all units, so whatever else changed at that time is put down to it."
        return replace(sample, warnings=(*sample.warnings, warning))
    spread = pd.Series(moved[0][sample.positions]).groupby(line.units[sample.positions]).nunique()
    if np.count_nonzero(spread > 1) >= _FOR_PERIOD_EFFECTS:
        return sample
    # The few units that change cannot show their own errors, so all units' errors stand in (Conley and Taber 2011).
    weights, errors = _weights_and_errors(sample.absorber.within(_design(sample)))
    grids = np.zeros((2, line.unit_count, line.length))
    for grid, values in zip(grids, (weights, errors), strict=True):
        np.add.at(grid, (line.units[sample.positions], line.steps[sample.positions]), values)
    variance = np.mean(np.sum((grids[0][np.argsort(-np.abs(grids[0]).sum(axis=1))[:200]] @ grids[1].T) ** 2, axis=0))
    return _with_variance(sample, float(variance), weights * errors)


def _design(sample: Sample) -> Floats:
    """The treatment's line first, and last the outcome."""
    inputs = [*sample.through, *sample.treatments, *sample.covariates]
    curves = [basis_for(column, 1 + 3 * (not place))(column.values).T for place, column in enumerate(inputs)]
    return np.vstack([*curves, np.where(sample.observed, sample.outcome.values, np.nanmean(sample.outcome.values))])


def _weights_and_errors(design: Floats) -> tuple[Floats, Floats]:
    """Each row's weight in the treatment's slope, and its residual."""
    solver = inverse_gram(design[:-1]) @ design[:-1]
    return solver[0], design[-1] - (solver @ design[-1]) @ design[:-1]


def _with_variance(sample: Sample, variance: float, influence: Floats) -> Sample:
    shown = np.sum(np.bincount(sample.units, influence) ** 2)
    widening = float(np.sqrt(max(variance / shown, 1))) if shown > 0 else 1.0
    return replace(sample, timing=replace(sample.timing, widening=widening))


def _with_persistent_errors(
    sample: Sample, table: Table, line: Timeline, calendar: Calendar | None, keeps_clusters: bool
) -> Sample:
    """For a treatment that its own past all but fixes, or a series too short for one."""
    terms = None if calendar is None else calendar.terms(line.steps)[1:]
    sample = _with_effects(sample, table, line, False, terms, "trend and season" if calendar else "")
    if keeps_clusters:
        return sample
    premise = "Errors persist from step to step, and fade at one steady rate."
    timing = replace(sample.timing, premise=premise, has_one_effect=True)
    sample = replace(sample, clustered=False, timing=timing).renumbered()
    if calendar:
        assumption = (
            f"This compares all {line.step_name}s, given trend and season, and so includes what builds up over time. "
            "Nothing else changed along with the treatment, and its effect is the same whatever the covariates are."
        )
        sample = replace(sample, assumptions=(assumption, *sample.assumptions))
    steps, units, design = line.steps[sample.positions], line.units[sample.positions], _design(sample)
    weights, errors = _weights_and_errors(sample.absorber.within(design))
    known = [
        design[:-1],
        1.0 * (units == np.unique(units)[:, None]),
        *([] if terms is None else [terms[:, sample.positions]]),
    ]
    return _with_variance(
        sample, serial_variance(np.vstack(known), design[-1], weights, steps, units), weights * errors
    )
