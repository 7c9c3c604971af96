"""A table and a graph to a `Model`."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..basics import DEFAULT_SEED, Floats, Progress, no_progress
from ..errors import InputError
from ..graph.dag import Graph
from ..phrasing import counted, quoted
from ..stats.rows import shuffled_rows, take
from ..stats.series.row_order import order_cautions
from ..stats.units import with_units
from ..table.column import Column
from ..table.table import Data, as_table
from ..table.wild_values import wild_cells
from .confounding import regression_inputs
from .continuous import continuous_forms
from .discrete_fitting import fit_binary, fit_count, fit_nominal, fit_ordinal
from .equation import Equation
from .expansion import Expansion
from .mechanism import Mechanism
from .model import Model
from .roots import Root, as_population, gaps_filled

MOST_ROWS = 30_000
_FEWEST_ROWS = 10
_MOST_LEVELS_OF_EFFECT = 200
#: A nominal effect has a fit for each level, so that its rows are bounded by memory.
_MOST_LEVEL_ROWS = 1_800_000


def fit(data: Data, graph: Graph, *, seed: int = DEFAULT_SEED, progress: Progress = no_progress) -> Model:
    """Fit one mechanism per variable, each on the rows that have it and its inputs.

    Args:
        data: The table.
        graph: Which variables cause which.
        seed: Picks the rows and the folds.
        progress: Called with the share that is done. It may raise, to cancel.

    Returns:
        A model for `counterfactual` and the other what-if queries.
    """
    table = as_table(data)
    if not graph.nodes:
        raise InputError("The graph is empty. Add the variables, with their causes and effects.")
    columns = [table.column(name) for name in graph.order]
    for column in columns:
        _check(column, graph)
    wild = {column.name: cells for column in columns if (cells := wild_cells(column)).any()}
    columns = with_units(
        table,
        [replace(column, values=np.where(wild.get(column.name, False), np.nan, column.values)) for column in columns],
    )
    weights = table.weights()
    order = shuffled_rows(columns if weights is None else [*columns, Column("", "continuous", weights)], seed)
    order = order if weights is None else order[~np.isnan(weights[order])]
    present = {column.name: ~np.isnan(column.values[order]) for column in columns}
    by_name = {column.name: column for column in columns}

    mechanisms: dict[str, Mechanism] = {}
    rows_used, sampled = {}, len(order) > MOST_ROWS
    for done, name in enumerate(graph.order):
        progress(done / len(columns))
        if inputs := regression_inputs(graph, name):
            rows = order[np.all([present[other] for other in (name, *inputs)], axis=0)][:MOST_ROWS]
            rows = rows[: _MOST_LEVEL_ROWS // len(by_name[name].levels)] if by_name[name].kind == "nominal" else rows
            effect, *causes = take([by_name[other] for other in (name, *inputs)], rows)
            mechanisms[name] = fit_mechanism(effect, causes, None if weights is None else weights[rows])
            rows_used[name] = len(rows)

    # A sparse column must still have a value among the rows that are kept.
    first_values = [np.argmax(mask) for mask in present.values()]
    kept = order[np.union1d(np.arange(min(len(order), MOST_ROWS)), first_values)]
    sample = {column.name: column for column in take(columns, kept)}
    roots = gaps_filled([column for name, column in sample.items() if name not in mechanisms])
    for column in roots if weights is None else as_population(roots, weights[kept], MOST_ROWS, seed):
        mechanisms[column.name] = Root(column)
        rows_used[column.name] = int(np.sum(~np.isnan(sample[column.name].values)))

    notes = [
        f"Each mechanism was fitted on at most {MOST_ROWS:,} of the {len(order):,} rows, drawn at random."
    ] * sampled
    if gapped := [name for name in present if table.frame[name].hasnans]:
        notes.append(
            f"There are missing values in {quoted(gapped)}. Each mechanism uses the rows that have all it needs."
        )
    if wild:
        notes.append(f"In {quoted(wild)}, values far from all the others were left out as likely typing errors.")
    if censored := [name for name in by_name if table.censoring(name) is not None]:
        notes.append(f"The model describes {quoted(censored)} as recorded, with each censored value at its limit.")
    if weights is not None:
        notes.append(f"The model is of the population that “{table.roles.weight}” weights the rows to.")
    plain = {name: replace(column, units=None) for name, column in sample.items()}
    if table.timeline is not None and table.timeline.is_long:
        notes.append("This model ignores the past, trend and season. For series, use counterfactual_series.")
    notes += order_cautions(table, graph.nodes)
    return Model(graph, plain, mechanisms, rows_used, tuple(notes), sample[graph.order[0]].units)


def _check(column: Column, graph: Graph) -> None:
    if np.isnan(column.values).all():
        raise InputError(f"“{column.name}” has no values. Remove it from the graph.")
    if np.nanmax(np.abs(column.values)) > 1e100:
        raise InputError(f"“{column.name}” holds infinite or enormous numbers. Rescale it, or make them missing.")
    if graph.parents(column.name) and len(column.levels) > _MOST_LEVELS_OF_EFFECT:
        raise InputError(
            f"“{column.name}” has {len(column.levels):,} categories, and a model can explain {_MOST_LEVELS_OF_EFFECT}. "
            "Group them, or remove its causes from the graph."
        )


def fit_mechanism(effect: Column, causes: Sequence[Column], weights: Floats | None = None) -> Mechanism:
    """The rows must be shuffled and have no gaps."""
    values = effect.values
    needed = max(_FEWEST_ROWS, len(causes) + 3)
    if len(values) < needed:
        raise InputError(
            f"Fitting “{effect.name}” takes at least {needed} rows that have it and "
            f"{quoted(cause.name for cause in causes)}, and the table has {counted(len(values), 'such row')}."
        )
    if values.min() == values.max():
        return Equation(float(effect.amounts(values[:1])[0]), 0, effect, {})
    inputs = Expansion(causes, weights)
    if effect.levels:
        if len(effect.levels) == 2:
            return fit_binary(effect, inputs)
        return fit_nominal(effect, inputs) if effect.kind == "nominal" else fit_ordinal(effect, inputs)

    forms: list[tuple[Mechanism, float]] = [*continuous_forms(effect, inputs)]
    if effect.kind == "count":
        forms.append(fit_count(effect, inputs))

    def expected_held_out_fit(form: tuple[Mechanism, float]) -> float:
        """Akaike's estimate of it."""
        mechanism, freedom = form
        return float(mechanism.recover(inputs.values, (values, values), np.zeros((len(values), 1)))[1].sum() - freedom)

    return (max(forms, key=expected_held_out_fit) if len(forms) > 1 else forms[0])[0]
