"""Which line holds the names, and where the data start."""

import re

import numpy as np
import pandas as pd

from .grid import Grid
from .patterns import figures_and_words

_MOST_TITLE_ROWS = 50
_UNIT = re.compile(r"[(\[].*[)\]]|[a-zµ-]{0,3}|USD|EUR|GBP|years|days|\S*[/°%$€£]\S*")


class TableHead:
    """The first rows of a grid, counted from 0."""

    def __init__(self, rows: Grid) -> None:
        self.cells, self.lines = rows.texts(), rows.lines
        self.figures, self.words = figures_and_words(self.cells)
        lower, self.filled = slice(len(rows) // 2, None), (self.cells != "").sum(axis=1)
        self.in_use, usual = (self.cells[lower] != "").any(axis=0), np.median(self.filled[lower])
        self.numeric = self.figures[lower].sum(axis=0) > 2 * self.words[lower].sum(axis=0)
        #: Words where figures belong, which is what gives names away.
        self.misplaced = self.words[:, self.numeric].sum(axis=1)
        is_comment = np.array([cell.startswith("# ") for cell in self.cells[:, 0]]) & (self.filled < usual)
        self.wide = np.flatnonzero((self.filled > usual / 2) & ~is_comment).tolist() or [0]

    def header(self) -> tuple[int, int]:
        """The line of the names (0 if there is none), and the first line that can be data."""
        names = last = self._names_over_figures() if self.numeric.any() else self._names_over_words()
        if last is None:
            sparse_data = (row for row in range(self.wide[0]) if self.figures[row].any() and not self.misplaced[row])
            return 0, self.lines[next(sparse_data, self.wide[0])]
        while self._is_legend(last + 1):
            last += 1
        return self.lines[names], self.lines[last] + 1

    def _names_over_figures(self) -> int | None:
        data = (r for r in self.wide if self.figures[r, self.numeric].any() and not self.misplaced[r : r + 3].any())
        start = min(next(data, _MOST_TITLE_ROWS), _MOST_TITLE_ROWS)
        rows = [row for row in self.wide if row < start and self.misplaced[row] and not self._is_like_data(row)]
        if not rows:
            return self.wide[0] if _names_are_numbers(self.cells[self.wide[0] :, self.numeric]) else None
        highest = max(map(self._merit, rows))
        first, *tied = (row for row in rows if self._merit(row) == highest)
        # In a narrow table, a title with a separator in it is as wide as the names under it.
        under_title = tied and self.cells.shape[1] <= 3 and not all(map(_UNIT.fullmatch, self.cells[tied[-1]]))
        return tied[-1] if under_title else first

    def _merit(self, row: int) -> tuple[int, ...]:
        is_label, adjoins = next(filter(None, self.cells[row])).endswith(":"), self.lines[row] + 1 in self.lines
        return (
            not is_label,
            len(set(self.cells[row, self.in_use]) - {""}),
            self.misplaced[row],
            adjoins,
            -self.filled[row],
        )

    def _names_over_words(self) -> int | None:
        row = next(
            (row for row in self.wide[:3] if self.filled[row] >= np.median(self.filled[self.wide])), self.wide[0]
        )
        return None if self._is_like_data(row) else row

    def _is_like_data(self, row: int) -> bool:
        """Whether most of a row's cells turn up again in their columns, as values do and names do not."""
        same = self.cells[row + 1 :] == self.cells[row]
        return bool(same[~same.all(axis=1)].any(axis=0)[self.cells[row] != ""].mean() > 0.5)

    def _is_legend(self, row: int) -> bool:
        """Units or descriptions under the names."""
        if row >= len(self.cells) - 1 or self.figures[row].any():
            return False
        if not self.misplaced[row]:
            return set(self.cells[row]) - {""} == {"-"}
        return (all(map(_UNIT.fullmatch, self.cells[row])) or self.words[row].all()) and not self._is_like_data(row)


def _names_are_numbers(cells: np.ndarray) -> bool:
    """Years in order, or 0, 1, 2, …, and unlike the values under them."""
    cells = cells[:, cells[0] != ""]
    if cells.shape[1] < 2 or len(cells) < 2 or not all(re.fullmatch(r"[0-9]{1,4}", cell) for cell in cells[0]):
        return False
    names, under = cells[0].astype(int), pd.to_numeric(cells[1:].ravel(), errors="coerce").reshape(len(cells) - 1, -1)
    steps = np.diff(names)
    positions, in_order = (steps == 1).all() and names[0] <= 1, (steps > 0).all() or (steps < 0).all()
    years = in_order and abs(np.median(steps)) <= 10 and 1800 < names[0] < 2200
    alike = (under == under.round()) & (np.abs(under - names) <= 100)
    return bool((positions or years) and alike.mean(axis=0).min() < 0.2)
