"""Totals, means and subtotals among the rows of data, told by their arithmetic."""

import re
from functools import cached_property

import numpy as np
import pandas as pd

from ...basics import Floats
from ..threads import each_column
from .grid import Grid
from .patterns import figures_and_words

_MOST_SUMMARIES, _CONTEXT_ROWS, _FEWEST_ROWS, _MOST_COLUMNS = 10, 200, 5, 50
#: A sum of rounded values differs a little from the rounded sum.
_ROUNDING = 1e-3
#: For totals that no longer add up, because rows were deleted or filtered after they were taken.
_TOTAL = re.compile(r"(?i)((grand )?totals?( \W.*| for .*)?|sum|summe|somme|totale|totaal|gesamt\w*|合计|合計|итого):?")
_STATISTIC = re.compile(r"(?i)(mean|average|avg|median|std|sd|min|max|count|overall|all):?")


class TableEnd:
    """The last rows of a table, or its first rows in reverse. Rows are counted from 0 within that stretch."""

    def __init__(self, body: Grid, numbers: dict[str, Floats], step: int) -> None:
        # The far end is left out, since a total there would hide one here.
        names, rows = list(numbers)[:_MOST_COLUMNS], min(_CONTEXT_ROWS, len(body) - 1)
        self.cells = (body[-rows:] if step > 0 else body[:rows]).texts()[::step]
        self.figures, self.words = figures_and_words(self.cells)
        self.codes = pd.factorize(self.cells.ravel())[0].reshape(self.cells.shape)
        self.filled = (self.cells != "").sum(axis=1)
        self.written = self.cells[:, list(map(body.cells.column_names.index, names))]
        self.columns = [numbers[name] for name in names]
        self.values = np.array([column[::step][-rows:] for column in self.columns]).reshape(-1, rows).T

    @np.errstate(invalid="ignore", over="ignore")
    def summaries(self) -> int:
        """How many rows at this end summarise the others. After one that does, it is enough to look unlike data."""
        rows, found = len(self.cells), 0
        for start in range(rows - 1, max(rows - _MOST_SUMMARIES, 1), -1):
            if self._summarises(start, start):
                later = range(start + 1, rows - found)
                if all(self._is_odd(row, start) or self._summarises(row, start) for row in later):
                    found = rows - start
            elif not (self._is_odd(start, start) or self._new_words(start, start).any()):
                break
        return found

    @cached_property
    def _sums_and_counts(self) -> Floats:
        def sum_and_count(values: Floats) -> tuple[float, int]:
            present = values[~np.isnan(values)] if np.isnan(total := values.sum()) else values
            return total if present is values else present.sum(), len(present)

        return np.array(each_column(sum_and_count, self.columns, len(self.columns[0]))).T

    def _new_words(self, row: int, end: int) -> np.ndarray:
        return self.words[row] & (self.codes[:end] != self.codes[row]).all(axis=0)

    def _is_odd(self, row: int, end: int) -> bool:
        """Emptier than the data, which stop at `end`, or with a new word among figures or among a few levels."""
        new = self._new_words(row, end)
        levels = 1 + np.count_nonzero(np.diff(np.sort(self.codes[:end, new], axis=0), axis=0), axis=0)
        is_out_of_place = (self.figures[:end, new].mean(axis=0) > 0.5) | (3 * levels < end)
        return bool(self.filled[row] < np.median(self.filled[:end]) or is_out_of_place.any())

    def _is_labelled(self, row: int, end: int) -> bool:
        """A dog called Max, or the firm Total, has its other words filled in as the rows above it have."""
        place, wordy = self.words[row].argmax(), self.words[:end].mean(axis=0) > 0.5
        if not self._new_words(row, end)[place] or (wordy[place] and wordy.sum() > 1 and self.words[row, wordy].all()):
            return False
        label = self.cells[row, place]
        is_statistic = _STATISTIC.fullmatch(label) and (label not in ("Max", "Min") or self._is_odd(row, end))
        return bool(is_statistic or _TOTAL.fullmatch(label))

    def _summarises(self, row: int, end: int) -> bool:
        if self._is_labelled(row, end):
            return True
        own, data, is_odd = self.values[row], np.nan_to_num(self.values[:end]), self._is_odd(row, end)
        # A value that data could have is no evidence, even where it equals the sum or the mean.
        beyond, stands_out = np.abs(own) > np.abs(data).max(axis=0), is_odd or self._new_words(row, end).any()
        if end < _FEWEST_ROWS or not self.columns or not (stands_out or beyond.sum() > 1):
            return False
        rest = self.values[end:]
        sums, counts = self._sums_and_counts - [np.nansum(rest, axis=0), (~np.isnan(rest)).sum(axis=0)]
        decimals = [len(re.sub(r"^.*[.,](\d*).*$|.+", r"\1", cell)) for cell in self.written[row]]
        last_digit = 0.501 * 10.0 ** -np.array(decimals)
        # The rows add up to twice the total where they hold its subtotals, or a copy of it.
        is_sum = np.minimum(np.abs(own - sums), np.abs(own - sums / 2)) <= _ROUNDING * np.abs(own)
        is_mean = np.abs(own - sums / np.maximum(counts, 1)) <= last_digit
        all_fit = (is_sum | is_mean | (own == counts) | np.isnan(own)).all()
        totals, means = (is_sum & beyond).sum(), (is_mean & (data != own).all(axis=0)).sum()
        return bool(totals > 1 or (totals and (is_odd or all_fit)) or (means > 1 and all_fit and stands_out))


def subtotals(numbers: dict[str, Floats], rows: slice) -> list[int]:
    """The positions of the rows that sum the stretch before them, if such stretches make up all of `rows`."""
    richest = sorted(numbers.values(), key=lambda values: -len(np.unique(values[:_CONTEXT_ROWS])))
    for values in richest[:3]:
        found, running = list[int](), 0.0
        for row, value in enumerate(np.nan_to_num(values[rows]).tolist(), rows.start):
            if value and abs(value - running) <= 1e-6 * abs(value):
                found.append(row)
            running = 0.0 if found and found[-1] == row else running + value
        if len(found) > 1 and found[-1] == rows.stop - 1 and 3 * len(found) <= rows.stop - rows.start:
            return found
    return []
