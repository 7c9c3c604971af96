"""From a table to a `Sample`: which rows are usable, in what order, and what stands in for the others."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..basics import DEFAULT_SEED, Floats, Mask
from ..errors import InputError
from ..graph.rivals import Rivalry
from ..phrasing import counted, listing, percent, quoted
from ..stats.regression.cross_fitting import FOLDS, cross_fit
from ..stats.rows import shuffled_rows, take, without_gaps
from ..stats.units import is_period, with_lone_rows
from ..table.column import Column, spelled
from ..table.table import Table
from ..table.wild_values import dominant_cell, wild_cells
from .censoring import with_censored_filled
from .events import as_input, as_numbers, is_amount
from .hazards import with_duration_scored
from .outcome import Outcome
from .route import Route, has_too_many_levels
from .sample import LEFT_OUT, Sample
from .timing import in_time

#: For the estimators that hold a design matrix. Adjustment between arms reads every row.
MOST_ROWS = 200_000
_MOST_CELLS = 20_000_000
#: No row stands for more than twenty.
_LEAST_CHANCE_RECORDED = 0.05
_LEAST_ROWS = 10
_LEAST_CLUSTERS = FOLDS
_MOST_ARMS = 30
#: A factor is absorbed past the most levels, or past a few unless each has this many rows.
_FEW_LEVELS, _MOST_MODELLED_LEVELS, _ROWS_PER_LEVEL = 20, 60, 100


@dataclass(frozen=True)
class Plan:
    """All that a fit depends on, beside the data. Questions with equal plans share the fit, and so the number."""

    route: Route
    outcome: Outcome
    #: Whether treatments with several numeric levels are read as amounts.
    as_amounts: bool = False
    cluster: str | None = None
    seed: int = DEFAULT_SEED
    #: None if the graph is taken as given.
    rivalry: Rivalry | None = None
    #: The variables whose past a time role adjusts for. None where the design of the study makes that needless.
    past: tuple[str, ...] | None = None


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


def draw_sample(table: Table, plan: Plan, *, shuffled: bool = True) -> Sample:
    """The rows need not be `shuffled` for a fit that takes neither folds nor a subsample."""
    route, duration = plan.route, plan.outcome.duration
    names = *route.treatments, route.outcome, *route.covariates, *route.through
    sample = whole_sample(plan, {name: table.column(name) for name in names})
    if duration:
        follow_up = duration.follow_up(table)
        sample = replace(sample, outcome=follow_up[0], follow_up=follow_up, assumptions=duration.competition(table))
        sample = replace(sample, recorded=1.0 * ~np.isnan(follow_up[0].values))
    sample, design = _with_design(_without_wild_cells(sample), table, plan)
    # What the treatment does on the way to the outcome may be why the outcome is missing.
    on_the_way = [] if sample.observed.all() and not duration else [table.column(name) for name in route.mediators]
    if shuffled:
        keys = [*sample.columns.values(), *design, *on_the_way, sample.outcome, *sample.follow_up[1:]]
        order = shuffled_rows(keys, plan.seed)
        sample, design = sample.subset(order), take(design, order)
    sample = _complete(sample, design)
    if plan.past is not None:
        sample = in_time(sample, table, route, plan.past, keeps_clusters=plan.cluster is not None)
    sample = _with_factors(checked(sample.renumbered()))
    if duration:
        sample = with_duration_scored(sample, duration, _predictors(take(on_the_way, sample.positions)))
    elif (sides := table.censoring(route.outcome)) is not None:
        sample = with_censored_filled(sample, sides[sample.positions])
    if not sample.observed.all():
        causes = _predictors([*sample.columns.values(), *take(on_the_way, sample.positions)])
        assumption = f"Rows with no {route.outcome} are like those that match them in {_names(causes)}."
        recorded = sample.observed / _chances(causes, sample.observed)
        sample = replace(sample, recorded=recorded, assumptions=(*sample.assumptions, assumption))
    if sample.timing.premise:
        return replace(sample, assumptions=(sample.timing.premise, *sample.assumptions))
    units = f"The {sample.unit_count:,} groups of rows by {design[0].name} are" if sample.clustered else "Rows are"
    return replace(sample, assumptions=(f"{units} independent.", *sample.assumptions))


def _with_design(sample: Sample, table: Table, plan: Plan) -> tuple[Sample, list[Column]]:
    """With the table's clusters and sampling weights, and those as columns. A row needs a weight."""
    design, names = [], table.roles.unit_columns if plan.cluster is None else (plan.cluster,)
    # Were the treatment or the instrument the cluster, each of its values would count as one observation.
    moved = {*plan.route.treatments, *plan.route.through, plan.route.outcome}
    if (plan.cluster is not None or moved.isdisjoint(names)) and (units := table.units(names)) is not None:
        design.append(Column(listing(names), "continuous", 1.0 * units))
        sample = replace(sample, units=with_lone_rows(units), clustered=True)
    if (weights := table.weights()) is not None:
        design.append(Column(str(table.roles.weight), "continuous", weights))
        note = f"Each row counts as much as its “{table.roles.weight}” says."
        sample = replace(sample, weights=weights, surveyed=True, notes=(*sample.notes, note))
    if plan.past is not None and (line := table.timeline) is not None:
        design.append(Column(str(table.roles.time), "continuous", np.where(line.steps < 0, np.nan, line.steps)))
    return sample, design


def with_other_outcome(sample: Sample, outcome: Outcome, column: Column) -> Sample:
    """In place of one that has no missing values either, in a sample without wild inputs."""
    whole = _without_wild_cells(replace(sample, outcome=outcome.scored(column.values), warnings=()), ())
    return checked(replace(whole, outcome=take([whole.outcome], sample.positions)[0], measure=outcome))


def _without_wild_cells(sample: Sample, parts: Sequence[str] = ("treatments", "covariates", "through")) -> Sample:
    """One in an input would bend every fit, and counts as missing. One in the outcome may be real, and stays."""
    warnings = []

    def tamed(column: Column, consequence: str = "Its row is left out") -> Column:
        if not (wild := wild_cells(column)).any():
            return column
        places = listing(
            f"{spelled(column.values[row], column.origin)} in row {row + 1:,}" for row in np.flatnonzero(wild)
        )
        warnings.append(f"Far beyond every other value of “{column.name}”: {places}. {consequence}; check for a slip.")
        return replace(column, values=np.where(wild, np.nan, column.values))

    tamed(outcome := sample.outcome, "It is counted")
    # A duration's longest times are cut off at the horizon.
    if not (warnings or sample.follow_up) and (dominant := dominant_cell(outcome)):
        row, share = dominant
        value = spelled(outcome.values[row], outcome.origin)
        warnings.append(
            f"One outlier, {value} in row {row + 1:,}, holds {percent(share)} of the "
            f"variance of “{outcome.name}”, so it sways the estimate and widens its interval. It is counted; filter "
            "it out if it is a different kind of case."
        )
    inputs: dict[str, Any] = {part: tuple(map(tamed, getattr(sample, part))) for part in parts}
    return replace(sample, **inputs, warnings=tuple(dict.fromkeys([*sample.warnings, *warnings])))


def _with_factors(sample: Sample, spared: Collection[str] = ()) -> Sample:
    """Covariates are absorbed where their levels are too many, or too thin, or would be held out whole in a fold."""
    factors = []
    for column in sample.covariates:
        levels = len(column.levels) if column.kind == "nominal" and column.name not in spared else 0
        many = levels > _MOST_MODELLED_LEVELS or (levels > _FEW_LEVELS and sample.rows < _ROWS_PER_LEVEL * levels)
        if many or (levels and sample.clustered and sample.lies_within_clusters(column)):
            factors.append(column)
    if not factors:
        return sample
    covariates = [column for column in sample.covariates if column not in factors]
    periods = [column for column in covariates if column.name not in spared and is_period(column, factors[0])]
    named = {column.name: column for column in (*sample.factors, *factors, *periods)}
    return replace(sample, covariates=tuple(covariates), factors=tuple(named.values()))


def widened(sample: Sample, table: Table, moved: Collection[str], covariates: Collection[str]) -> Sample:
    """The same units, with these columns as its covariates and no others, for a question about more of the graph."""
    columns = [as_input(table.column(name)) for name in sorted({*moved, *covariates})]
    timed = tuple(column for column in sample.factors if column.name in sample.timing.factors)
    positions = sample.positions if timed else _with_ties_broken(sample, columns)
    wide = replace(sample, treatments=(), covariates=tuple(columns), through=(), factors=timed, positions=positions)
    wide = _without_wild_cells(wide)
    wide = _with_factors(_complete(replace(wide, covariates=tuple(take(wide.covariates, positions))), []), moved)
    wide = wide.with_outcomes() if wide.factors else wide
    _require_usable(wide, [wide.columns[name] for name in sorted(moved)])
    return capped(wide, min(MOST_ROWS, _MOST_CELLS // sum(len(column.levels) or 1 for column in wide.covariates)))


def _with_ties_broken(sample: Sample, columns: Sequence[Column]) -> np.ndarray:
    """Rows that were alike are dealt out by their new values, or the table's order would show in the answer."""
    known = [sample.outcome.values, *(column.values for column in (*sample.columns.values(), *sample.factors))]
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


def _complete(sample: Sample, design: Sequence[Column]) -> Sample:
    """The rows that have every input and these columns too, weighted to stand for the others."""
    needed = [*sample.columns.values(), *design]
    complete = without_gaps(needed)
    if (usable := int((complete & sample.observed).sum())) < _LEAST_ROWS:
        names = _names([sample.outcome, *needed])
        count = f"Only {counted(usable, 'row')} hold" if usable else "No row has"
        raise InputError(f"{count} all of {names}. An effect needs at least {_LEAST_ROWS}.")
    if complete.all():
        return sample
    lost, causes = int((~complete).sum()), _predictors(list(sample.columns.values()))
    lacking = _names([column for column in needed if np.isnan(column.values).any()])
    sample = replace(sample, notes=(*sample.notes, f"{LEFT_OUT} {counted(lost, 'row')} with no value for {lacking}."))
    if lost >= _LEAST_ROWS and causes:
        assumption = f"Rows left out for a missing value are like those that match them in {_names(causes)}."
        sample = replace(
            sample,
            weights=sample.weights / _chances(causes, complete),
            notes=(*sample.notes, f"Rows like them in {_names(causes)} count for more."),
            assumptions=(*sample.assumptions, assumption),
        )
    return sample.subset(np.flatnonzero(complete))


def _predictors(columns: Sequence[Column]) -> list[Column]:
    """Less those of too many levels to model."""
    usable = (one for one in columns if len(one.levels) <= _MOST_MODELLED_LEVELS and not np.isnan(one.values).any())
    return list({column.name: column for column in usable}.values())


def _names(columns: Sequence[Column]) -> str:
    return quoted(dict.fromkeys(column.name for column in columns))


def _chances(causes: Sequence[Column], present: Mask) -> Floats:
    """The outcome is never among the causes: were it not the true reason, it would distort every fit."""
    if not causes:
        return np.full(len(present), present.mean())
    model = cross_fit(causes, 1.0 * present, np.arange(len(present)) % FOLDS)
    return np.clip(model.predict(), _LEAST_CHANCE_RECORDED, 1)


def _treatment(column: Column, as_amounts: bool) -> Column:
    if not column.levels or (as_amounts and is_amount(column)):
        return as_numbers(column)
    if len(column.levels) > _MOST_ARMS:
        raise InputError(f"“{column.name}” has {len(column.levels):,} values. Group them into at most {_MOST_ARMS}.")
    return column


def _require_usable(sample: Sample, moved: Sequence[Column]) -> None:
    for column in (*moved, sample.outcome):
        if np.ptp(column.values[sample.observed]) == 0:
            raise InputError(f"“{column.name}” has the same value in every usable row, so there is nothing to compare.")
    for column in (*moved, *sample.through):
        if column.kind == "nominal" and has_too_many_levels(levels := len(np.unique(column.values)), sample.rows):
            raise InputError(f"“{column.name}” has {levels:,} categories, too many to follow. Group them first.")


def checked(sample: Sample) -> Sample:
    _require_usable(sample, sample.treatments)
    if sample.clustered and sample.unit_count < _LEAST_CLUSTERS:
        raise InputError(f"An interval needs at least {_LEAST_CLUSTERS} clusters; there are {sample.unit_count}.")
    return sample
