"""The cells of a file as text. They stay in Arrow, since pandas takes longer over a short column than the work does."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import zip_longest
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...basics import Mask
from ..threads import ROWS_WORTH_THREADS, each_column

Text: TypeAlias = pa.ChunkedArray
TEXT = pa.large_string()


def joined(parts: Iterable[Text]) -> Text:
    chunks = pa.chunked_array([chunk for part in parts for chunk in part.chunks], TEXT)
    return pa.chunked_array([chunks.combine_chunks()])


def stripped(cells: Text) -> Text:
    return pc.utf8_trim_whitespace(cells.fill_null("") if cells.null_count else cells)


def together(function: Callable[[pd.Series], np.ndarray], columns: Mapping[str, Text]) -> dict[str, np.ndarray]:
    """For a function of single cells. Short columns go through it as one, and long ones side by side."""
    lengths = list(map(len, columns.values()))
    if not columns or np.mean(lengths) >= ROWS_WORTH_THREADS:
        results = each_column(lambda own: function(pd.Series(own, dtype="str")), columns.values(), sum(lengths))
    else:
        whole = function(pd.Series(joined(columns.values()), dtype="str"))
        results = [whole[end - length : end] for length, end in zip(lengths, np.cumsum(lengths), strict=True)]
    return dict(zip(columns, results, strict=True))


@dataclass(frozen=True, eq=False)
class Grid:
    #: With nulls for empty cells.
    cells: pa.Table
    #: The number of each row's line.
    lines: pd.Index

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, rows: slice) -> "Grid":
        return Grid(self.cells[rows], self.lines[rows])

    def only(self, kept: Mask) -> "Grid":
        """A slice where that will do, since it copies nothing."""
        start, count = kept.argmax() if len(kept) else 0, kept.sum()
        if kept[start : start + count].all():
            return self[start : start + count]
        return Grid(self.cells.filter(kept), self.lines[kept])

    def texts(self) -> np.ndarray:
        """For a few rows."""
        cells = stripped(joined(self.cells.columns)).to_numpy()
        return cells.reshape(self.cells.num_columns, len(self)).T

    def line(self, number: int) -> np.ndarray:
        return self[self.lines.get_loc(number) :][:1].texts()[0]


def text_table(rows: Iterable[Iterable[str | None]]) -> pa.Table:
    """From rows of any lengths."""
    columns = enumerate(zip_longest(*rows))
    return pa.table({str(place): pa.array([cell or None for cell in own], TEXT) for place, own in columns})
