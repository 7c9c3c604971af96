"""Regular expressions on many cells at once, in Arrow's dialect (RE2), where digits are 0 to 9."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...basics import Mask
from .grid import Text
from .words import says_no_number

#: A number, date or time, with its usual ornaments; not "2019 sales" or "1st".
_FIGURE = (
    r"(?i)[^\pL\d]*(\d[^\pL]*(e[-+]?\d+|t[\d:.+-]+z?|[ap]\.?m\.?)?|inf|"
    r"(\d\d?[ -])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?[ -]\d[^\pL]*([ap]m)?)"
)


def matching(cells: pd.Series | Text, pattern: str) -> Mask:
    """Which cells match as a whole. pandas would parse the pattern in Python first, on every call."""
    text, whole = pa.array(cells.array) if isinstance(cells, pd.Series) else cells, f"^(?:{pattern})$"
    found = pc.match_substring_regex(text, whole)
    return np.array(found.fill_null(pc.match_substring_regex("", whole)) if found.null_count else found)


def figures_and_words(rows: np.ndarray) -> tuple[Mask, Mask]:
    """Enough to tell names and notes from data. The other cells are empty, or say that a value is missing."""
    cells = pd.Series(rows.ravel(), dtype="str")
    figures = matching(cells, _FIGURE)
    return figures.reshape(rows.shape), np.reshape(~figures & ~says_no_number(cells.str.strip(",")), rows.shape)
