"""Every regression of one column on some others, which is all that the exhaustive rankings need."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ..basics import DEFAULT_SEED, Floats, Integers, Progress, no_progress
from ..errors import InputError
from ..phrasing import listing
from ..stats.additive import AdditiveRegression
from ..stats.fine_curves import curve_count, fine_basis
from ..stats.independence import FEW_ROWS, JOINT_ROWS
from ..stats.rows import complete_rows, take
from ..stats.units import with_units
from ..table.column import Column
from ..table.table import Data, as_table

MOST_COLUMNS = 6
_EXACT = 1e-10
_MOST_CURVES = 20

#: A column and its sorted parents.
NamedFamily = tuple[str, tuple[str, ...]]


@dataclass(frozen=True, eq=False)
class FamilyFit:
    variance: float
    #: The log-likelihood, up to a constant, less log(rows)/2 for each effective parameter.
    bic: float
    term_p_values: Mapping[str, float]
    #: Of the first `JOINT_ROWS` shuffled rows.
    residuals: Floats


@dataclass(frozen=True, eq=False)
class Families:
    names: tuple[str, ...]
    #: Those with a few levels, for which additive noise is only a rough model.
    discrete: tuple[str, ...]
    rows_used: int
    fits: Mapping[NamedFamily, FamilyFit]
    #: Of the rows that have residuals.
    units: Integers | None = None


def subsets(names: Sequence[str]) -> Iterator[tuple[str, ...]]:
    return (subset for size in range(len(names) + 1) for subset in combinations(sorted(names), size))


def chosen_columns(data: Data, names: Sequence[str] | None, most: int) -> list[Column]:
    table = as_table(data)
    chosen = sorted(set(map(str, table.variables if names is None else names)))
    if not 2 <= len(chosen) <= most:
        raise InputError(
            f"This ranking takes 2 to {most} columns, and there are {len(chosen)}: {listing(chosen)}. "
            "Choose the columns, or use the search, which takes any number."
        )
    columns = [table.column(name) for name in chosen]
    if nominal := [column.name for column in columns if column.kind == "nominal"]:
        raise InputError(
            f"“{nominal[0]}” holds unordered categories, and this ranking treats every column as a number. "
            "Leave it out, or use the search, which takes any kind."
        )
    return with_units(table, columns)


def fit_families(
    data: Data, columns: Sequence[str] | None = None, seed: int = DEFAULT_SEED, progress: Progress = no_progress
) -> Families:
    """Fitted on all rows without a gap in these columns."""
    complete = complete_rows(chosen_columns(data, columns, MOST_COLUMNS), seed)
    names, rows = tuple(column.name for column in complete), len(complete[0].values)
    if rows < FEW_ROWS:
        raise InputError(f"Ranking graphs takes {FEW_ROWS} complete rows of {listing(names)}; there are {rows}.")
    if constant := [column.name for column in complete if np.ptp(column.values) == 0]:
        raise InputError(
            f"“{constant[0]}” has one value in every complete row, so it causes nothing here. Leave it out."
        )
    progress(0.3)
    regression = AdditiveRegression(complete, min(curve_count(rows), _MOST_CURVES), fine_basis)
    tested = {column.name: column.values[:JOINT_ROWS] for column in complete}
    fits = {}
    for done, child in enumerate(names):
        progress(0.6 + 0.4 * done / len(names))
        for parents in subsets([name for name in names if name != child]):
            variance = regression.variance(child, parents)
            if variance < _EXACT * regression.variance(child, ()):
                raise InputError(f"“{child}” can be computed exactly from {listing(parents)}. Leave one of them out.")
            # By chance alone, a parameter gains as many times more as its parent's design effect.
            sizes = [regression.bases[name].size for name in parents]
            effects = np.repeat([*regression.design_effects(child, parents).values()], sizes)
            fits[child, parents] = FamilyFit(
                variance,
                -(rows * np.log(variance) + np.log(rows) * (regression.fit(child, parents).freedom @ effects)) / 2,
                regression.term_p_values(child, parents),
                tested[child] - regression.predict(child, {name: tested[name] for name in parents}),
            )
    units = take(complete, slice(JOINT_ROWS))[0].units
    return Families(names, tuple(column.name for column in complete if column.levels), rows, fits, units)
