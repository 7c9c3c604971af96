"""Each column of text as numbers, dates, times or words, with one decimal mark and one date order for the file."""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ...basics import Floats, Mask
from ...phrasing import counted, quoted
from ..censoring import are_measurements, limits_in
from ..names import name_words
from .dates import ORDERS, date_readings, dates_from_numbers, parse_times, shows_order
from .layout import without_totals
from .marks import Glance, decimal_marks, glances_at
from .numbers import UNIT, parse_numbers
from .options import ReadOptions, Remarks
from .patterns import matching, stripped
from .words import note_missing, read_words, says_no_number

#: The share of a column's cells that may be something else before the column is taken for text.
_STRAY_SHARE = 0.1
_FEW_LEVELS = 10
_ROWS_WORTH_THREADS = 20_000
_CLOCK = r"(?i)\d\d?(:\d\d|\.\d\d\.\d\d)[\d:.]*( ?[ap]\.?m\.?)?( ?(z|utc|gmt))?"


def typed_frame(body: pd.DataFrame, options: ReadOptions, separator: str, remarks: Remarks) -> pd.DataFrame:
    """Without the rows that turn out to be totals, once the numbers are known."""
    columns, on_marks = dict(body.items()), Remarks()
    glances = glances_at(columns)
    marks = decimal_marks(glances, options.decimal, separator, on_marks)

    def parse(name: str) -> Any:
        return parse_numbers(columns[name], marks[name]) if name in marks else _distinct(columns[name])

    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        parsed = dict(zip(columns, (pool.map if len(body) > _ROWS_WORTH_THREADS else map)(parse, columns), strict=True))
    if len(rows := without_totals(body, {name: parsed[name] for name in marks}, options, remarks)) < len(body):
        return typed_frame(rows, replace(options, drop_first=0, drop_last=0), separator, remarks)
    remarks.doubts, remarks.by_wording = on_marks.doubts, on_marks.by_wording
    distinct = {name: parsed[name][1] for name in columns if name not in marks}
    dates = {name: date_readings(own) for name, own in distinct.items() if _holds_dates(glances[name])}
    order = options.date_order or _date_order(dates, distinct, "," in marks.values(), remarks)
    for name, cells in columns.items():
        if name in marks:
            numbers = _as_numbers(cells, parsed[name], glances[name], marks[name], remarks)
            parsed[name] = read_words(*_distinct(cells), remarks) if numbers is None else numbers
        else:
            codes, levels = parsed[name]
            moments = _as_moments(cells, codes, levels, dates.get(name, {}), order, remarks)
            parsed[name] = read_words(codes, levels, remarks) if moments is None else moments
    return pd.DataFrame(parsed, copy=False)


def _distinct(cells: pd.Series) -> tuple[np.ndarray, pd.Series]:
    encoded = pa.chunked_array(pa.array(cells.array)).dictionary_encode("encode").combine_chunks()
    return encoded.indices.to_numpy(), stripped(pd.Series(encoded.dictionary, dtype="str", name=cells.name))


def _holds_dates(glance: Glance) -> bool:
    first = [cell for cell in glance.cells[:50] if re.search(r"\d\d", cell)]
    readings = date_readings(pd.Series(first)).values() if first else ()
    return any(2 * np.isfinite(dates).sum() >= len(glance.cells[:50]) for dates in readings)


def _date_order(dates: dict[str, dict], distinct: dict[str, pd.Series], continental: bool, remarks: Remarks) -> str:
    name = next((name for name, readings in dates.items() if len(readings) > 1), None)
    settled = {order for other, own in dates.items() if len(own) == 1 and shows_order(distinct[other]) for order in own}
    if name is None or (len(settled) == 1 and settled <= set(dates[name])):
        return min(settled, default="dmy")
    first, second, *_ = dates[name].values()
    example = distinct[name].iloc[((first != second) & ~np.isnat(first)).argmax()]
    usual = "dmy" if continental or "/" not in example else "mdy"
    guess = usual if usual in dates[name] else min(dates[name])
    remarks.doubts["date_order"] = (
        guess,
        f"Dates such as {quoted([example])} in “{name}” are ambiguous: they could be "
        f"{' or '.join(ORDERS[order] for order in dates[name])}. They are read {ORDERS[guess]}. "
        "If that is wrong, choose the date order.",
    )
    return guess


def _as_moments(
    cells: pd.Series, codes: np.ndarray, distinct: pd.Series, readings: dict, order: str, remarks: Remarks
) -> np.ndarray | None:
    """Dates if there are `readings`, or else times of day; None for a column of neither."""
    order = order if order in readings else min(readings, default="")
    if readings and _accept_unread(cells, np.isnat(readings[order])[codes], "a date", remarks):
        if shows_order(distinct):
            remarks.about(cells.name, f"dates are read {ORDERS[order]}")
        if matching(distinct.iloc[:100], r".*:\d\d ?[-+]\d\d:?\d*").any():
            remarks.about(cells.name, "times are converted to UTC")
        return readings[order][codes]
    if not readings and 2 * matching(distinct, _CLOCK).sum() >= len(distinct) > 0:
        hours = parse_times(distinct)[codes]
        if _accept_unread(cells, np.isnan(hours), "a time of day", remarks):
            remarks.about(cells.name, "times are read as hours since midnight")
            return _whole_if_possible(hours)
    return None


def _accept_unread(cells: pd.Series, unread: Mask, what: str, remarks: Remarks, lenient: bool = False) -> bool:
    """Whether few enough cells are unread to count them as missing. Either way, says so."""
    rest = stripped(cells[unread])
    absent = says_no_number(rest)
    strays = rest[~absent]
    accepted = lenient or len(strays) <= max(1, _STRAY_SHARE * (len(cells) - absent.sum()))
    if len(strays):
        found = f"{counted(len(strays), 'cell')} ({quoted(strays.unique(), 3)}, first on line {strays.index[0]:,})"
        outcome = ": read as missing" if accepted else ", so the column is read as text"
        remarks.about(cells.name, f"{found} cannot be read as {what}{outcome}")
    if accepted:
        note_missing(cells.name, rest[absent].unique(), remarks)
    return accepted


def _as_numbers(cells: pd.Series, values: Floats, glance: Glance, decimal: str, remarks: Remarks) -> np.ndarray | None:
    """The parsed `values`, or None if the cells that are no numbers make this a column of text."""
    if np.count_nonzero(unread := np.isnan(values)) > pa.array(cells.array).null_count:
        rest = stripped(cells[unread])
        values[unread] = otherwise = parse_numbers(rest, "," if decimal == "." else ".")
        if not np.isnan(otherwise).all():
            remarks.about(cells.name, "decimal points and decimal commas are mixed, and both are read")
        limits, sides = limits_in(rest, decimal)
        if sides.any() and are_measurements(values):
            values[unread] = otherwise = np.where(sides, limits, otherwise)
            remarks.censoring[str(cells.name)] = np.zeros(len(cells), np.int8)
            remarks.censoring[str(cells.name)][unread] = sides
        strays = rest[np.isnan(otherwise) & ~says_no_number(rest)]
        has_digits = matching(strays, r".*\d.*")
        # "3+" beside 0, 1 and 2 is a level; "refused" among incomes is a missing value, however common.
        if (len(strays) > 1 or has_digits.any()) and len(pd.unique(values)) <= _FEW_LEVELS:
            return None
        one_word = strays.nunique() <= 2 and not has_digits.any()
        if not _accept_unread(cells, np.isnan(values), "a number", remarks, lenient=one_word):
            return None
    _note_spelling(cells.name, "\n".join(glance.numbers), decimal, remarks)
    if "date" in name_words(cells.name).split() and (dates := dates_from_numbers(values)) is not None:
        remarks.about(cells.name, "the numbers are read as dates")
        return dates
    return _whole_if_possible(values)


def _note_spelling(name: str, written: str, decimal: str, remarks: Remarks) -> None:
    """From some of the column's numbers, one to a line."""
    if re.search(r"[^-+\d.,\n]", written) and (units := sorted(set(map(str.strip, UNIT.findall(written))))):
        caution = "; they differ, and nothing is converted" if len({unit.rstrip("s") for unit in units}) > 1 else ""
        remarks.about(name, f"the numbers are read as written, without {quoted(units)}{caution}")
    if "(" in written or "-\n" in written + "\n":
        remarks.about(name, "brackets or a closing minus mark negative numbers")
    if decimal == "," and "," in written:
        remarks.about(name, "commas are decimal marks")
    if ("." if decimal == "," else ",") in written:
        remarks.about(name, f"{'points' if decimal == ',' else 'commas'} separate thousands")


def _whole_if_possible(values: Floats) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        for part in (values[:100], values):
            if not ((whole := part.astype(np.int64)) == part).all():
                return values
    return whole
