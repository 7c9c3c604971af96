"""Work on one column, done once for all the pairs that the column is in."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np

from ...basics import Floats
from ...stats.scaling import untied_ranks
from ...table.column import Column

#: Results times their rows. A result holds about 30 numbers a row, so this is about 250 MB.
_MOST_KEPT = 1_000_000
_MOST_ROWS = 20_000

Result = TypeVar("Result")


class Reuse:
    """Each pair shuffles its rows in its own way, so work is done on a column's sorted values and kept under them."""

    def __init__(self, rows: int = _MOST_ROWS) -> None:
        self._rows = rows
        self._kept = lru_cache(_MOST_KEPT // max(rows, 1) if rows <= _MOST_ROWS else 0)(_run)

    def __reduce__(self) -> tuple[type, tuple[int]]:
        return Reuse, (self._rows,)

    def sorted(self, work: Callable[..., Result], column: Column, *settings: int) -> Result:
        """`work(column, *settings)`, with the values in rising order."""
        result: Result = self._kept(work, column.kind, np.sort(column.values).astype(float).tobytes(), *settings)
        return result

    def by_row(self, work: Callable[[Column], Floats], column: Column) -> Floats:
        """`work(column)`, which has one row for each value."""
        if len(column.values) > _MOST_ROWS:
            return work(column)
        return self.sorted(work, column)[untied_ranks(column.values)]


def _run(work: Callable[..., Any], kind: Any, values: bytes, *settings: int) -> Any:
    return work(Column("", kind, np.frombuffer(values)), *settings)
