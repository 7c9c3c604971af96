"""From a table to a `Sample`: which rows are usable, in what order, and what stands in for the others."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..basics import DEFAULT_SEED, Floats, Mask
from ..errors import InputError
from ..phrasing import counted, quoted
from ..stats.regression.cross_fitting import FOLDS, cross_fit
from ..stats.rows import shuffled_rows, take
from ..table.column import Column
from ..table.table import Table
from .events import as_input, as_numbers, is_amount
from .outcome import Outcome
from .route import Route, has_too_many_levels
from .sample import Sample

#: For the estimators that hold a design matrix. Adjustment between arms reads every row.
MOST_ROWS = 200_000
_MOST_CELLS = 20_000_000
#: No row stands for more than twenty.
_LEAST_CHANCE_RECORDED = 0.05
_LEAST_ROWS = 10
_LEAST_CLUSTERS = FOLDS
_MOST_ARMS = 30


@dataclass(frozen=True)
class Plan:
    """All that a fit depends on, beside the data. Questions with equal plans share the fit, and so the number."""

    route: Route
    outcome: Outcome
    #: Whether treatments with several numeric levels are read as amounts.
    as_amounts: bool = False
    cluster: str | None = None
    seed: int = DEFAULT_SEED


def whole_sample(plan: Plan, columns: dict[str, Column]) -> Sample:
    """Every row, as it comes."""
    route, outcome = plan.route, plan.outcome.scored(columns[plan.route.outcome].values)
    rows = len(outcome.values)
    return Sample(
        tuple(_treatment(columns[name], plan.as_amounts) for name in route.treatments),
        outcome,
        tuple(columns[name] for name in route.covariates),
        tuple(columns[name] for name in route.through),
        plan.outcome,
        positions=np.arange(rows),
        units=np.arange(rows),
        unit_count=rows,
        weights=np.ones(rows),
        recorded=1.0 * ~np.isnan(outcome.values),
    )


def draw_sample(table: Table, plan: Plan) -> Sample:
    route = plan.route
    names = *route.treatments, route.outcome, *route.covariates, *route.through
    sample = whole_sample(plan, {name: table.column(name) for name in names})
    needed = list(sample.columns.values())
    if plan.cluster is not None:
        codes = pd.factorize(table.series(plan.cluster), sort=True)[0]
        needed.append(Column(plan.cluster, "continuous", np.where(codes < 0, np.nan, codes)))
        sample = replace(sample, units=codes, clustered=True)
    # What the treatment does on the way to the outcome may be why the outcome is missing.
    on_the_way = [] if sample.observed.all() else [table.column(name) for name in route.mediators]
    order = shuffled_rows([*needed, *on_the_way, sample.outcome], plan.seed)
    sample = checked(_complete(sample.subset(order), take(needed, order)).renumbered())
    if not sample.observed.all():
        causes = _without_missing([*sample.columns.values(), *take(on_the_way, sample.positions)])
        assumption = f"Rows with no {route.outcome} are like those that match them in {_names(causes)}."
        recorded = sample.observed / _chances(causes, sample.observed)
        sample = replace(sample, recorded=recorded, assumptions=(*sample.assumptions, assumption))
    units = f"The {counted(sample.unit_count, 'cluster')} are" if sample.clustered else "Rows are"
    return replace(sample, assumptions=(f"{units} independent.", *sample.assumptions))


def widened(sample: Sample, table: Table, names: Collection[str]) -> Sample:
    """The same units, with these columns as its covariates and no others, for a question about more of the graph."""
    columns = [as_input(table.column(name)) for name in sorted(names)]
    positions = _with_ties_broken(sample, columns)
    columns = take(columns, positions)
    wide = replace(sample, treatments=(), covariates=tuple(columns), through=(), positions=positions)
    width = sum(len(column.levels) or 1 for column in columns)
    return capped(checked(_complete(wide, columns)), min(MOST_ROWS, _MOST_CELLS // width))


def _with_ties_broken(sample: Sample, columns: Sequence[Column]) -> np.ndarray:
    """Rows that were alike are dealt out by their new values, or the table's order would show in the answer."""
    known = [sample.outcome.values, *(column.values for column in sample.columns.values())]
    known += [sample.weights, sample.recorded, sample.units * float(sample.clustered)]
    keys = pd.util.hash_pandas_object(pd.DataFrame(dict(enumerate(known)), copy=False), index=False)
    tied = np.flatnonzero(keys.duplicated(keep=False))
    positions, kinds = sample.positions.copy(), keys.to_numpy()[tied]
    places = np.lexsort([np.random.default_rng(0).random(len(tied)), kinds])
    rows = np.lexsort([*(column.values[positions[tied]] for column in columns), kinds])
    positions[tied[places]] = positions[tied[rows]]
    return positions


def capped(sample: Sample, most: int = MOST_ROWS) -> Sample:
    note = f"These are a random sample of the {sample.rows:,} usable rows."
    return sample if sample.rows <= most else replace(sample.subset(np.arange(most)), notes=(*sample.notes, note))


def _complete(sample: Sample, needed: Sequence[Column]) -> Sample:
    """The rows that have all the needed columns, weighted to stand for the others."""
    complete = ~np.any([np.isnan(column.values) for column in needed], axis=0)
    if (usable := int((complete & sample.observed).sum())) < _LEAST_ROWS:
        names = _names([sample.outcome, *needed])
        count = f"Only {counted(usable, 'row')} hold" if usable else "No row has"
        raise InputError(f"{count} all of {names}. An effect needs at least {_LEAST_ROWS}.")
    if complete.all():
        return sample
    lost, causes = int((~complete).sum()), _without_missing(list(sample.columns.values()))
    lacking = _names([column for column in needed if np.isnan(column.values).any()])
    sample = replace(sample, notes=(*sample.notes, f"Left out: {counted(lost, 'row')} with no value for {lacking}."))
    if lost >= _LEAST_ROWS and causes:
        assumption = f"Rows left out for a missing value are like those that match them in {_names(causes)}."
        sample = replace(
            sample,
            weights=sample.weights / _chances(causes, complete),
            notes=(*sample.notes, f"Rows like them in {_names(causes)} count for more."),
            assumptions=(*sample.assumptions, assumption),
        )
    return sample.subset(np.flatnonzero(complete))


def _without_missing(columns: Sequence[Column]) -> list[Column]:
    return list({column.name: column for column in columns if not np.isnan(column.values).any()}.values())


def _names(columns: Sequence[Column]) -> str:
    return quoted(dict.fromkeys(column.name for column in columns))


def _chances(causes: Sequence[Column], present: Mask) -> Floats:
    """The outcome is never among the causes: were it not the true reason, it would distort every fit."""
    model = cross_fit(causes, 1.0 * present, np.arange(len(present)) % FOLDS)
    return np.clip(model.predict(), _LEAST_CHANCE_RECORDED, 1)


def _treatment(column: Column, as_amounts: bool) -> Column:
    if not column.levels or (as_amounts and is_amount(column)):
        return as_numbers(column)
    if len(column.levels) > _MOST_ARMS:
        raise InputError(f"“{column.name}” has {len(column.levels):,} values. Group them into at most {_MOST_ARMS}.")
    return column


def require_variation(sample: Sample, columns: Sequence[Column]) -> None:
    for column in columns:
        if np.ptp(column.values[sample.observed]) == 0:
            raise InputError(f"“{column.name}” has the same value in every usable row, so there is nothing to compare.")


def checked(sample: Sample) -> Sample:
    require_variation(sample, [*sample.treatments, sample.outcome])
    for column in (*sample.covariates, *sample.through):
        levels = len(np.unique(column.values)) if column.kind == "nominal" else 0
        if has_too_many_levels(levels, sample.rows):
            raise InputError(f"“{column.name}” has {levels:,} categories, too many to adjust for. Group them first.")
    if sample.clustered and sample.unit_count < _LEAST_CLUSTERS:
        raise InputError(f"An interval needs at least {_LEAST_CLUSTERS} clusters; there are {sample.unit_count}.")
    return sample
