"""Regular expressions on many cells at once, in Arrow's dialect (RE2), where digits are 0 to 9."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...basics import Mask
from .words import says_no_number

#: A number, date or time, with its usual ornaments; not "2019 sales" or "1st".
_FIGURE = (
    r"(?i)[^\pL\d]*(\d[^\pL]*(e[-+]?\d+|t[\d:.+-]+z?|[ap]\.?m\.?)?|inf|"
    r"(\d\d?[ -])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?[ -]\d[^\pL]*([ap]m)?)"
)


def matching(cells: pd.Series, pattern: str) -> Mask:
    """Which cells match as a whole. pandas would parse the pattern in Python first, on every call."""
    found, if_empty = (pc.match_substring_regex(text, f"^(?:{pattern})$") for text in (pa.array(cells.array), ""))
    return np.array(found.fill_null(if_empty))


def stripped(cells: pd.Series) -> pd.Series:
    return cells.fillna("").str.strip()


def texts(rows: pd.DataFrame) -> np.ndarray:
    """A few rows of a grid in one array, which costs the same for a long table and a wide one."""
    return stripped(pd.Series(rows.to_numpy(object).ravel(), dtype="str")).to_numpy(object).reshape(rows.shape)


def figures_and_words(rows: np.ndarray) -> tuple[Mask, Mask]:
    """Enough to tell names and notes from data. The other cells are empty, or say that a value is missing."""
    cells = pd.Series(rows.ravel(), dtype="str")
    figures = matching(cells, _FIGURE)
    return figures.reshape(rows.shape), np.reshape(~figures & ~says_no_number(cells.str.strip(",")), rows.shape)
