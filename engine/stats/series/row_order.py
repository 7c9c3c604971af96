"""Signs that rows follow one another in time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...basics import Floats
from ...table.dating import centred_ranks
from ...table.table import Data, Table, as_table

_ROWS, _FEWEST_ROWS, _MOST_BLOCKS = 5_000, 30, 20
_SERIAL_CORRELATION, _STANDARD_ERRORS = 0.3, 4.5
_ORDER_MATTERS = (
    "Most columns resemble their value in the row before, as in a series, but no column is named as the time. If the "
    "rows follow one another in time, links and intervals are far surer than they should be: name the time."
)


@dataclass(frozen=True)
class RowDependence:
    #: The rank correlation of each row with the next, for the columns where it is high, highest first.
    serial: dict[str, float]
    rows: int
    #: Whether most columns are serial, and the user has not said how the rows relate.
    unsettled: bool = False


def row_dependence(data: Data) -> RowDependence:
    table = as_table(data)
    # Within a unit, rows may resemble each other in any way.
    if table.roles.unit_columns or table.roles.time:
        return RowDependence({}, len(table.frame))
    correlations = _serial_correlations(table)
    least = max(_SERIAL_CORRELATION, _STANDARD_ERRORS / np.sqrt(min(len(table.frame), _ROWS) or 1))
    serial = {name: value for name, value in correlations.items() if value > least}
    is_open = table.roles_inferred and not any(" (lag " in name for name in table.made_from)
    return RowDependence(serial, len(table.frame), is_open and 2 * len(serial) > len(correlations))


def order_cautions(table: Table, names: Sequence[str]) -> tuple[str, ...]:
    """One if the rows may be series. For most tables, a glance at these columns rules that out."""
    ranks = (centred_ranks(table.frame[name].iloc[:_ROWS]) for name in names)
    glance = table.roles_inferred and any(own[1:] @ own[:-1] > _SERIAL_CORRELATION / 2 * (own @ own) for own in ranks)
    return (_ORDER_MATTERS,) if glance and row_dependence(table).unsettled else ()


def _serial_correlations(table: Table) -> dict[str, float]:
    """On the first rows. A file that is merely sorted would look serial, so what it is sorted by is allowed for."""
    head = table.frame.iloc[:_ROWS]
    if len(head) < _FEWEST_ROWS:
        return {}
    ranks = {name: centred_ranks(head[name]) for name in table.variables}
    sorting = {name: terms for name, own in ranks.items() if (terms := _sorting_terms(own)) is not None}
    design = np.column_stack([np.ones(len(head)), *sorting.values()])
    names = [name for name in ranks if name not in sorting and table.kinds[name] != "nominal"]
    if not names or design.shape[1] > len(head) / 3:
        return {}
    values = np.column_stack([ranks[name] for name in names])
    residuals = values - design @ np.linalg.lstsq(design, values)[0]
    residuals[head[names].isna().to_numpy()] = 0
    correlations = (residuals[1:] * residuals[:-1]).sum(axis=0) / np.maximum((residuals**2).sum(axis=0), 1e-6)
    return {names[place]: float(correlations[place]) for place in np.argsort(-correlations)}


def _sorting_terms(ranks: Floats) -> Floats | None:
    """Indicators of a few long blocks of equal values, or a smooth trend if the values only rise or only fall."""
    steps = np.diff(ranks)
    if np.count_nonzero(steps) < min(_MOST_BLOCKS, len(ranks) / 10):
        blocks = np.concatenate([[0], np.cumsum(steps != 0)])
        return (blocks[:, None] == np.arange(blocks[-1])).astype(float)
    return np.polynomial.legendre.legvander(2 * ranks, 8) if (steps >= 0).all() or (steps <= 0).all() else None
