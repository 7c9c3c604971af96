"""A file to a `Table`, with a note on all that was left out or read in a particular way."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..basics import Progress, no_progress
from ..errors import InputError
from ..phrasing import counted, quoted
from .date_parts import date_holding
from .examination import with_rows_examined
from .files.cells import typed_frame
from .files.containers import FileSource, content_of, format_of, unpacked
from .files.delimited import text_grid
from .files.layout import chosen_lines, table_in
from .files.options import ReadOptions, Remarks
from .files.parquet import parquet_frame
from .files.statistical import statistical_frame
from .files.workbook import sheet_grid
from .kinds import reason_to_set_aside
from .limits import FEWEST_ROWS
from .missing_codes import code_note, likely_missing_codes
from .names import name_words
from .table import Table, plain_table

#: A column that runs 1, 2, 3, … under one of these names is a measurement all the same.
_STEADY_MEASUREMENT = re.compile(r"\b(x|t|time|day|week|month|quarter|year|hour|minute|period|step|age|dose|rank)s?\b")


@dataclass(frozen=True, eq=False)
class Reading:
    table: Table
    #: A workbook's sheets, starting with the one that was read.
    sheets: tuple[str, ...]
    #: Where the file reads in two ways: by the name of the option that settles it, the guess and a sentence.
    doubts: dict[str, tuple[str, str]]


def read_table(source: FileSource, **options: Any) -> Table:
    """Read separated text such as CSV, or an Excel, Parquet, Stata, SPSS or SAS file, compressed or not.

    Args:
        source: A path, bytes or a binary file.
        **options: Any of these, to overrule what is worked out from the file.
            sheet: The name of a workbook's sheet.
            separator: One character, " " for any run of blanks, or two spaces for aligned columns.
            header: The line that holds the names, counted from 1, or 0 if none does.
            drop_first, drop_last: How many lines to leave out right under the names, and at the end.
            decimal: "." or ",".
            date_order: "dmy", "mdy" or "ymd".
            encoding: A codec, such as "cp1251".

    Returns:
        The table, with a note on all that was left out or read in a particular way.
    """
    return read_file(source, ReadOptions(**options)).table


def read_file(source: FileSource, options: ReadOptions, progress: Progress = no_progress) -> Reading:
    """`read_table` for a page that offers other readings.

    Args:
        source: A path, bytes or a binary file.
        options: What the user has decided.
        progress: Called with the share of the work that is done.

    Returns:
        The table, with a workbook's sheets and the guesses that could have gone another way.
    """
    content, remarks = unpacked(content_of(source)), Remarks()
    file_format, sheets = format_of(content), tuple[str, ...]()
    progress(0.1)
    if file_format in ("text", "workbook"):
        if file_format == "text":
            grid, widths, separator = text_grid(content, options, remarks)
        else:
            grid, sheets = sheet_grid(content, options.sheet, remarks)
            widths, separator = pd.Series(grid.cells.num_columns, grid.lines), ""
        progress(0.5)
        frame = typed_frame(table_in(grid, widths, options, remarks), options, separator, remarks)
    else:
        if file_format == "Parquet":
            frame = parquet_frame(content, remarks)
        else:
            frame = statistical_frame(content, file_format, options.encoding, remarks)
        frame = _chosen_rows(frame, options, remarks)
    progress(0.9)
    _check_enough(frame)
    table = plain_table(_without_infinities(frame, remarks)).with_censoring(remarks.censoring)
    table = with_rows_examined(_set_aside_counters(table))
    return Reading(
        replace(table, notes=(*remarks.sentences(), *table.notes, *_column_notes(table))), sheets, remarks.doubts
    )


def _chosen_rows(frame: pd.DataFrame, options: ReadOptions, remarks: Remarks) -> pd.DataFrame:
    def cells(line: int) -> list[str]:
        return frame.iloc[line - 1].dropna().map(str).tolist()

    kept = chosen_lines(pd.RangeIndex(len(frame)) + 1, cells, options, remarks)
    return frame.iloc[kept].reset_index(drop=True)


def _check_enough(frame: pd.DataFrame) -> None:
    if frame.shape[1] < 2:
        raise InputError(
            f"The table has only one column ({quoted(frame.columns)}), and a causal question needs at least two. "
            "If the file has more, choose its separator."
        )
    if len(frame) < FEWEST_ROWS:
        found = f"only {counted(len(frame), 'row')}" if len(frame) else "names, but no rows"
        raise InputError(
            f"The table has {found} of data. It needs at least {FEWEST_ROWS} rows, and dozens to be of use."
        )
    if not any(series.notna().any() for _, series in frame.items()):
        raise InputError("Every cell of the table is missing.")


def _without_infinities(frame: pd.DataFrame, remarks: Remarks) -> pd.DataFrame:
    for place, (name, series) in enumerate(frame.items()):
        if series.dtype.kind == "f" and (infinite := np.isinf(series.to_numpy())).any():
            remarks.about(name, f"infinite values ({counted(int(infinite.sum()), 'cell')}) are read as missing")
            frame.isetitem(place, series.mask(infinite))
    return frame


def _set_aside_counters(table: Table) -> Table:
    """A saved index. This is for files only, since a DataFrame keeps its index apart."""
    name, first = next(iter(table.frame.items()))
    if (
        first.dtype.kind != "i"
        or len(table.kinds) < 3
        or (_STEADY_MEASUREMENT.search(name_words(name)) and name != "X")
    ):
        return table
    counts = first.iloc[0] in (0, 1) and (np.diff(first) == 1).all()
    unnamed = name == "column 1" and table.frame.columns[1] != "column 2" and first.is_unique
    return replace(table, kinds={**table.kinds, name: "ignored"}) if counts or unnamed else table


def why_ignored(table: Table, name: str) -> str:
    """For a column that the reader set aside."""
    if date := date_holding(name, table.kinds):
        return f"is part of the date “{date}”"
    return reason_to_set_aside(table.frame[name]) or (
        "is an identifier" if name in table.former_kinds else "only numbers the rows"
    )


def set_aside_note(table: Table, name: str) -> str:
    return f"“{name}” {why_ignored(table, name)}, so it is set aside."


def _column_notes(table: Table) -> list[str]:
    notes = [set_aside_note(table, name) for name, kind in table.kinds.items() if kind == "ignored"]
    return notes + [code_note(code, names) for code, names in likely_missing_codes(table).items()]
