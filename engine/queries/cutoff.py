"""The effect of crossing a cutoff in a score, and of the treatment that it decides."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr

from ..basics import NORMAL_95, Floats, Value
from ..errors import InputError
from ..estimation.anderson_rubin import one_instrument
from ..estimation.censoring import taken_as_exact
from ..estimation.discontinuity import (
    FEWEST_ROWS,
    FEWEST_VALUES,
    Bandwidths,
    CutoffRows,
    best_bandwidths,
    density_jump,
    jump,
)
from ..estimation.duration import refuse_duration
from ..estimation.estimate import Estimate, Linearised
from ..estimation.events import Event, column_name
from ..estimation.outcome import Outcome
from ..phrasing import cell, counted, quoted
from ..table.table import Data, Table, as_table

_FACTORS = (0.5, 0.75, 1.0, 1.5, 2.0, 3.0)
_BINS, _COARSE, _NEIGHBOURS = 20, 10, 50


@dataclass(frozen=True, kw_only=True)
class CutoffEffect(Estimate):
    outcome: Outcome
    score: str
    cutoff: float
    treatment: str | None
    #: The treatment's two values, if it has two. The effect is that of the second.
    levels: tuple[Value, ...]
    #: Above minus below, in the outcome and in the treatment.
    jump: Estimate
    first_stage: Estimate | None
    #: Whether the side of the cutoff decides the treatment of every row.
    is_sharp: bool
    #: Whether rows exactly at the cutoff count as above it.
    includes_cutoff: bool
    bandwidth: float
    #: The rows within the bandwidth, below and above.
    rows_near: tuple[int, int]
    #: By bandwidth: value, low, high.
    by_bandwidth: pd.DataFrame
    #: Means in even bins of the score: score, outcome, rows and, if there is one, treatment.
    bins: pd.DataFrame
    #: The two ends of the line on each side: score, outcome.
    lines: pd.DataFrame


@dataclass(frozen=True)
class CutoffChecks:
    #: The density of rows just above over that just below, and its p-value; None if it cannot be estimated.
    density: tuple[float, float] | None
    #: By column: the jump with its low and high, and a p-value corrected for the number of columns.
    other_jumps: pd.DataFrame


def cutoff_effect(
    data: Data,
    score: str,
    outcome: str | Event,
    cutoff: float = 0.0,
    treatment: str | None = None,
    *,
    bandwidth: float | None = None,
) -> CutoffEffect:
    """The jump in the outcome at a cutoff, above minus below, or the effect there of the treatment that it decides.

    Args:
        data: The table. Its unit and weights are respected.
        score, cutoff: The column that decides, and the value at which it does. A row at the cutoff counts as above,
            unless the treatment shows otherwise.
        outcome: A column, or an `Event` for its chance.
        treatment: What was received. The jump in the outcome is divided by the jump in this, so the result is its
            effect, whichever side gets it and whether or not everyone follows the rule.
        bandwidth: How far from the cutoff the linear fits reach; by default, for the least mean squared error.

    Returns:
        The bias-corrected effect at the cutoff with its 95% interval, the binned means, and other bandwidths' results.
    """
    refuse_duration(outcome, "A cutoff")
    table, name = as_table(data), column_name(outcome)
    if len({score, name, treatment}) < 3:
        raise InputError("The score, the outcome and the treatment must be different columns.")
    measure = Outcome.asked(table.column(name), outcome)
    values, doses = measure.scores(table.column(name).values), _doses(table, treatment)
    rows = _scored(table, score, cutoff, doses, ~np.isnan(values))
    values, doses = values[rows.positions], None if doses is None else doses[rows.positions]
    rows, values, doses = _in_fixed_order(rows, values, doses)
    for column, own in ((name, values), (treatment, doses)):
        if own is not None and not np.ptp(own):
            raise InputError(f"“{column}” has the same value in every usable row, so there is nothing to compare.")
    is_sharp = doses is None or not any(np.ptp(doses[side]) for side in rows.sides)
    least = rows.least_bandwidth
    if bandwidth is None:
        widths = best_bandwidths(rows, values, None if is_sharp else doses)
    elif isinstance(bandwidth, int | float | np.number) and least <= bandwidth < math.inf:
        widths = Bandwidths(float(bandwidth), float(bandwidth))
    else:
        raise InputError(f"The bandwidth must be a number above {cell(least)}, to hold enough rows on each side.")

    def estimate(widths: Bandwidths) -> tuple[float, float, float]:
        size = jump(rows, values, widths).size
        if doses is not None:
            stage = jump(rows, doses, widths).size
            if not is_sharp:
                return _ratio(size, stage)
            size = size * (1 / stage.value)
        return size.value, *size.interval()

    found, used = jump(rows, values, widths), int(np.sum(np.abs(rows.distance) < max(widths.main, widths.pilot)))
    stage = None if doses is None else jump(rows, doses, widths).size.estimate(used)
    if stage and doses is not None and abs(stage.value) < 1e-9 * np.ptp(doses):
        raise InputError(f"“{treatment}” does not change where “{score}” passes {cell(float(cutoff))}.")
    others = {
        own.main: estimate(own) for own in map(widths.times, _FACTORS) if min(own.main, own.pilot) >= least * 0.999
    }
    reaches = np.clip([-widths.main, 0, 0, widths.main], rows.distance[0], rows.distance[-1])
    heights = np.repeat(found.limits, 2) + np.repeat(found.slopes, 2) * reaches
    return CutoffEffect(
        *others[widths.main],
        used,
        _assumptions(table, score, name, None if is_sharp else treatment),
        (*_cautions(rows, widths, score, treatment, stage), *taken_as_exact(table, name)),
        outcome=measure,
        score=score,
        cutoff=float(cutoff),
        treatment=treatment,
        levels=levels if treatment is not None and len(levels := table.column(treatment).levels) == 2 else (),
        jump=found.size.estimate(used),
        first_stage=stage,
        is_sharp=is_sharp,
        includes_cutoff=bool(rows.above[rows.distance == 0].all()),
        bandwidth=widths.main,
        rows_near=found.rows,
        by_bandwidth=pd.DataFrame(others.values(), pd.Index(others, name="bandwidth"), ["value", "low", "high"]),
        bins=_bins(rows, cutoff, widths, {"outcome": values} | ({} if doses is None else {"treatment": doses})),
        lines=pd.DataFrame({"score": cutoff + reaches, "outcome": heights}),
    )


def cutoff_checks(
    data: Data, score: str, cutoff: float = 0.0, treatment: str | None = None, columns: Sequence[str] = ()
) -> CutoffChecks:
    """Look for signs that the rows on the two sides of a cutoff differ in more than the treatment.

    Args:
        data, score, cutoff, treatment: As for `cutoff_effect`.
        columns: Numbers or yes-or-no columns that the treatment cannot have changed, and so should not jump.

    Returns:
        The test for sorting, and the jump in each column.
    """
    table = as_table(data)
    rows, found = _scored(table, score, cutoff, _doses(table, treatment)), {}
    for name in columns:
        column = table.column_as_stored(name)
        values = Outcome.asked(column, name).scores(column.values)[rows.positions]
        own, values, _ = _in_fixed_order(rows.subset(~np.isnan(values)), values[~np.isnan(values)], None)
        if own.is_enough and np.ptp(values):
            size = jump(own, values, best_bandwidths(own, values)).size
            if size.margin > 1e-9 * np.ptp(values) or abs(size.value) > 1e-6 * np.ptp(values):
                score_of_jump = NORMAL_95 * abs(size.value) / (size.margin + 1e-300)
                found[name] = size.value, *size.interval(), 2 * ndtr(-score_of_jump)
    jumps = pd.DataFrame.from_dict(found, "index", float, ["value", "low", "high", "p"])
    return CutoffChecks(density_jump(rows), jumps.assign(p=(jumps["p"] * len(jumps)).clip(upper=1)))


def _doses(table: Table, treatment: str | None) -> Floats | None:
    if treatment is None:
        return None
    column = table.column(treatment)
    if column.has_text_levels and len(column.levels) > 2:
        raise InputError(f"“{treatment}” must be a number or have two values.")
    return column.values if len(column.levels) == 2 else column.amounts(column.values)


def _scored(
    table: Table, score: str, cutoff: float, doses: Floats | None, usable: np.ndarray | bool = True
) -> CutoffRows:
    column = table.column(score)
    if column.has_text_levels or column.origin is not None:
        raise InputError(f"“{score}” must hold numbers to have a cutoff. For a change at a date, ask about a policy.")
    if not isinstance(cutoff, int | float | np.number) or not math.isfinite(cutoff):
        raise InputError(f"The cutoff must be a number, not {cutoff!r}.")
    distance = column.amounts(column.values) - cutoff
    weights = np.ones(len(distance)) if (own := table.weights()) is None else own
    positions = np.flatnonzero(usable & ~np.isnan(distance + weights + (0 if doses is None else doses)))
    positions = positions[np.argsort(distance[positions])]
    distance, units = distance[positions], table.units() if score not in table.roles.unit_columns else None
    above = distance >= 0
    if doses is not None and (distance == 0).any() and distance[0] < 0 < distance[-1]:
        own = doses[positions]
        lower, upper = own[distance < 0][-_NEIGHBOURS:].mean(), own[distance > 0][:_NEIGHBOURS].mean()
        at = own[distance == 0].mean()
        above = distance > 0 if abs(at - lower) < abs(at - upper) else above
    clusters = positions if units is None else np.where(units[positions] < 0, -1 - positions, units[positions])
    rows = CutoffRows(distance, above, weights[positions], clusters, positions)
    if not rows.is_enough:
        raise InputError(
            f"“{score}” has {counted(int((~above).sum()), 'usable row')} below {cell(float(cutoff))} and "
            f"{above.sum():,} above. Each side needs {FEWEST_ROWS}, with at least {FEWEST_VALUES} different scores."
        )
    return rows


def _in_fixed_order(rows: CutoffRows, values: Floats, doses: Floats | None) -> tuple[CutoffRows, Floats, Floats | None]:
    """Ties are broken by value, so that thinning does not depend on the table's order."""
    if np.diff(rows.distance).all():
        return rows, values, doses
    order = np.lexsort([values if doses is None else doses, values, rows.distance])
    return rows.subset(order), values[order], None if doses is None else doses[order]


def _ratio(size: Linearised, stage: Linearised) -> tuple[float, float, float]:
    """Anderson and Rubin's interval, which holds however small the jump in the treatment is."""
    value = size.value / (stage.value or math.nan)
    outcome, dose = (one.influence + (one.value - one.influence.sum()) / len(one.influence) for one in (size, stage))
    low, high = one_instrument(outcome, dose, (size - stage * np.nan_to_num(value)).critical_value)
    return (value, value, value) if math.isnan(low) else (value, float(low), float(high))


def _bins(rows: CutoffRows, cutoff: float, widths: Bandwidths, columns: dict[str, Floats]) -> pd.DataFrame:
    """Out to three bandwidths. No bin straddles the cutoff."""
    reach = min(3 * widths.main, np.abs(rows.distance).max())
    near = np.abs(rows.distance) <= reach
    steps = np.minimum(np.abs(rows.distance) / reach * _BINS, _BINS - 1).astype(int)
    places = np.unique(np.where(rows.above, steps, -1 - steps)[near], return_inverse=True)[1]
    mass = np.bincount(places, rows.weights[near])
    columns = {"score": cutoff + rows.distance, **columns}
    means = {name: np.bincount(places, (rows.weights * own)[near]) / mass for name, own in columns.items()}
    return pd.DataFrame(means | {"rows": np.bincount(places)})


def _assumptions(table: Table, score: str, outcome: str, fuzzy: str | None) -> tuple[str, ...]:
    found = [
        f"Nothing else that bears on “{outcome}” changes at this cutoff.",
        f"Nobody could set their own “{score}” so as to land just on one side.",
        "The effect holds at the cutoff. It may differ for rows far from it.",
    ]
    if fuzzy:
        found.append(f"The cutoff moves “{fuzzy}” one way only, and the effect is among those whom it moves.")
    units = table.roles.unit_columns
    return *found, f"Groups of rows by {quoted(units)} are independent." if units else "Rows are independent."


def _cautions(
    rows: CutoffRows, widths: Bandwidths, score: str, treatment: str | None, stage: Estimate | None
) -> tuple[str, ...]:
    found = []
    if stage is not None and not stage.excludes_zero:
        found.append(f"“{treatment}” does not clearly jump at the cutoff, so the data cannot bound its effect.")
    near = np.abs(rows.distance) < widths.main
    if (fewest := min(len(np.unique(rows.distance[side & near])) for side in rows.sides)) < _COARSE:
        found.append(
            f"One side has only {fewest} values of “{score}” near the cutoff, so the result leans on linearity."
        )
    return tuple(found)
