"""A result table as a CSV in which users' text stays text."""

import io

import pandas as pd

from ...basics import Progress, no_progress

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_ROWS_PER_REPORT = 1_000


def _inert(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value


class _Reporting(io.StringIO):
    """The CSV writer makes one call for each row."""

    def __init__(self, progress: Progress, rows: int) -> None:
        super().__init__()
        self._progress, self._rows, self._written = progress, rows, 0

    def write(self, row: str) -> int:
        self._written += 1
        if self._written % _ROWS_PER_REPORT == 0:
            self._progress(self._written / self._rows)
        return super().write(row)


def to_csv(frame: pd.DataFrame, progress: Progress = no_progress) -> bytes:
    """UTF-8 with the mark that Excel needs. A leading apostrophe keeps text from running as a formula."""
    safe = frame.apply(lambda column: column if pd.api.types.is_numeric_dtype(column) else column.map(_inert))
    file = _Reporting(progress, len(frame))
    safe.rename(columns=_inert).to_csv(file, index=False)
    return file.getvalue().encode("utf-8-sig")
