"""Numbers as people write them: 1.234,5 or $1,200 or (3.5) or 12%."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...basics import Floats
from .patterns import matching

_CURRENCY = r"(?:US|[ACR])?\$|[€£¥₹₩₽₺₪฿]|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|SEK|NOK|DKK|PLN|kr\.?|zł"
_MEASURE = (
    r"%|‰|°[CF]?|[kmµ]?g(?:/d?[lL])?|lbs?|[kcm]m[²³]?|m[lL]|mph|km/h|kWh?|ms|min|sec|days?|weeks?|months?|years?|yrs?|"
    r"hours?|hrs?|kcal|mmHg|bpm|ppm| (?:[hslLWV]|m[²³]?|ha|ft)"
)
UNIT = re.compile(rf"{_CURRENCY}|(?:{_MEASURE})(?=\)?$)", re.MULTILINE)
_BLANKS = " \u00a0\u202f\u2009'’"


def _grammar(decimal: str) -> str:
    group = f"[{'.' if decimal == ',' else ','}{_BLANKS}]"
    whole = rf"\d+|[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}"
    return rf"[-+]?(?:(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?|[-+]?(?i:inf|infinity)"


def _plainly(cells: pd.Series, decimal: str) -> Floats:
    """Fast, for a column of bare numbers and empty cells. Raises `ArrowInvalid` on any other."""
    text = pa.array(cells.array)
    if decimal == ",":
        text = pa.chunked_array(map(_with_marks_swapped, pa.chunked_array(text).chunks), text.type)
    return np.array(text.cast(pa.float64()))


def _with_marks_swapped(text: pa.Array) -> pa.Array:
    """On the bytes of all cells at once, which is several times quicker than a replacement in each."""
    *layout, letters = text.buffers()
    swapped = pa.py_buffer(letters.to_pybytes().translate(bytes.maketrans(b",.", b".,")))
    return pa.Array.from_buffers(text.type, len(text), [*layout, swapped], offset=text.offset)


def bare(cells: pd.Series) -> pd.Series:
    """Without units and spreadsheet guards, and with any minus sign in front."""
    if matching(cells, r"[-+]?[\d.,]*([eE][-+]?\d+)?|[\pL ]*").all():
        return cells
    if not cells.str.isascii().all():
        wide = cells.str.contains("[！-～]")
        cells = cells.mask(wide, cells[wide].map(lambda cell: unicodedata.normalize("NFKC", cell)))
    text = pa.array(cells)
    for pattern, replacement in (
        (rf"^(?:'|=\")|\"$|\s*(?:{_CURRENCY})\s*|\s*(?:{_MEASURE})$", ""),
        ("[−–]", "-"),
        (rf"^\(([^-()]+?)\s*(?:{_MEASURE})?\)$|^([^-]+)-$", r"-\1\2"),
        ("∞", "inf"),
    ):
        text = pc.replace_substring_regex(text, pattern.replace(r"\s", "[ \u00a0\u202f]"), replacement)
    return pd.Series(text, cells.index, "str")


def parse_numbers(cells: pd.Series, decimal: str) -> Floats:
    """NaN where a cell is no number under this decimal mark."""
    try:
        return _plainly(cells, decimal)
    except pa.ArrowInvalid:
        cells = cells.fillna("").str.strip()
    values = np.full(len(cells), np.nan)
    simple = matching(cells, rf"-?\d+(?:[{decimal}]\d+)?")
    values[simple] = _plainly(cells[simple], decimal)
    rest = bare(cells[~simple])
    digits = rest.where(matching(rest, _grammar(decimal)))
    digits = digits.str.replace(f"[{'.' if decimal == ',' else ','}{_BLANKS}]", "", regex=True)
    values[~simple] = _plainly(digits.str.replace(",", "."), ".")
    return values


def fitting_marks(sample: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Which cells are numbers with a decimal point, and which with a decimal comma."""
    cells = bare(sample)
    return matching(cells, _grammar(".")), matching(cells, _grammar(","))


def likely_thousands(cells: Iterable[str]) -> bool:
    """Whether "1,234" is a thousand and more, because its neighbours without a mark are in the hundreds."""
    plain, marked = list[int](), list[int]()
    for cell in cells:
        if found := re.search(r"([0-9]{1,9})([.,])?", cell):
            (marked if found[2] else plain).append(int(found[1]))
    return bool(plain and marked and np.median(plain) >= 100 > np.median(marked))
