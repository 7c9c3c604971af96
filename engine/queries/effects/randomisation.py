"""Does a treatment look as if it was dealt out at random?"""

from collections.abc import Sequence

import numpy as np

from ...basics import DEFAULT_SEED
from ...stats.conditional import Conditioned, probe
from ...stats.independence import FEW_ROWS, holm
from ...stats.rows import shuffled_rows, take
from ...table.table import Table

#: Strict, since it contradicts what the user knows: one true experiment in a thousand is doubted.
_LEVEL = 0.001
_MOST_ROWS = 20_000


def unbalanced_columns(table: Table, treatment: str, before: Sequence[str], seed: int = DEFAULT_SEED) -> list[str]:
    """Those of these earlier columns that go with the treatment more than chance allows, the clearest first."""
    columns = [table.column(name) for name in (treatment, *before)]
    rows = shuffled_rows(columns, seed)
    rows = rows[~np.isnan(columns[0].values[rows])][:_MOST_ROWS]
    assigned, *earlier = take(columns, rows)
    earlier = [column for column in earlier if np.isfinite(column.values).sum() >= FEW_ROWS]
    if not earlier:
        return []
    conditioned = Conditioned(assigned, [])
    p_values = holm([conditioned.test(probe(column)).p_value for column in earlier])
    return [earlier[place].name for place in np.argsort(p_values, kind="stable") if p_values[place] < _LEVEL]
