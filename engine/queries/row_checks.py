"""What is suspect about a table's rows, whatever is asked of them."""

from dataclasses import dataclass

import pandas as pd

from ..stats.series.row_order import RowDependence, row_dependence
from ..table.table import Data, as_table
from ..table.wild_values import wild_values


@dataclass(frozen=True, eq=False)
class RowChecks:
    dependence: RowDependence
    wild: dict[str, pd.Series]


def row_checks(data: Data) -> RowChecks:
    """Look for rows that resemble the row before, and for cells that lie far from all others.

    Args:
        data: The table, in its own order.

    Returns:
        By column, the rank correlation of each row with the next where it is high (`dependence.serial`), and the
        cells that may be typing errors (`wild`).
    """
    table = as_table(data)
    return RowChecks(row_dependence(table), wild_values(table))
