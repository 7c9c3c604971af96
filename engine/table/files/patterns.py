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
_FEW_CELLS = 200_000


def matching(cells: pd.Series | Text, pattern: str) -> Mask:
    r"""Which cells match as a whole. Write \pL only inside square brackets."""
    text = pa.array(cells.array) if isinstance(cells, pd.Series) else cells
    if len(text) < _FEW_CELLS:
        # Arrow compiles the pattern anew for each chunk, and the class of all letters takes milliseconds.
        text = text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text
        pattern = pattern.replace(r"\pL", "a-zA-Z") if pc.all(pc.string_is_ascii(text)).as_py() else pattern
    return np.array(pc.match_substring_regex(text.fill_null("") if text.null_count else text, f"^(?:{pattern})$"))


def figures_and_words(rows: np.ndarray) -> tuple[Mask, Mask]:
    """Enough to tell names and notes from data. The other cells are empty, or say that a value is missing."""
    cells = pd.Series(rows.ravel(), dtype="str")
    figures = matching(cells, _FIGURE)
    return figures.reshape(rows.shape), np.reshape(~figures & ~says_no_number(cells.str.strip(",")), rows.shape)
