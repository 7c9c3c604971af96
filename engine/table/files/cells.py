"""Each column of text as numbers, dates, times or words, with one decimal mark and one date order for the file."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ...basics import Floats, Integers, Mask
from ...phrasing import counted, quoted
from ..censoring import are_measurements, limits_in
from ..names import may_hold_labels, name_words
from ..threads import each_column
from .dates import ORDERS, date_readings, dates_from_numbers, parse_times, showing_order
from .grid import TEXT, Grid, Text, stripped, together
from .layout import without_totals
from .marks import Glance, decimal_marks, glances_at
from .numbers import UNIT, parse_numbers
from .options import ReadOptions, Remarks
from .patterns import matching
from .words import level_type, note_missing, read_words, says_no_number

#: The share of a column's cells that may be something else before the column is taken for text.
_STRAY_SHARE = 0.1
_FEW_LEVELS = 10
_CLOCK = r"(?i)\d\d?(:\d\d|\.\d\d\.\d\d)[\d:.]*( ?[ap]\.?m\.?)?( ?(z|utc|gmt))?"


class Cells:
    """One column, with the remarks on it. Each distinct text is looked at once."""

    def __init__(self, name: str, text: Text, lines: pd.Index, numbers: Floats | None) -> None:
        self.name, self.text, self.lines, self.remarks = name, text, lines, Remarks()
        #: Which cells `codes` and `distinct` describe: those that are no numbers. None if they are all empty.
        self.rest: Mask | slice | None = slice(None)
        if numbers is not None:
            unread = np.isnan(numbers)
            self.rest = unread if np.count_nonzero(unread) > text.null_count else None
        if self.rest is not None:
            self.codes, self.distinct = _distinct(text if numbers is None else text.filter(self.rest))

    def note(self, wording: str) -> None:
        self.remarks.about(self.name, wording)

    @cached_property
    def texts(self) -> np.ndarray:
        return self.distinct.to_numpy()

    @cached_property
    def absent(self) -> Mask:
        return says_no_number(self.distinct)

    def accept(self, unread: Mask, what: str, lenient: bool = False) -> bool:
        """Whether few enough cells hold these distinct texts to count them as missing. Either way, says so."""
        if not unread.any():
            return True
        strays, absent = (unread & ~self.absent)[self.codes], np.count_nonzero((unread & self.absent)[self.codes])
        accepted = lenient or strays.sum() <= max(1, _STRAY_SHARE * (len(self.lines) - absent))
        if strays.any():
            examples = quoted(dict.fromkeys(self.texts[unread & ~self.absent]), 3)
            first = self.lines[np.arange(len(self.lines))[self.rest][strays.argmax()]]
            found = f"{counted(int(strays.sum()), 'cell')} ({examples}, first on line {first:,})"
            outcome = ": read as missing" if accepted else ", so the column is read as text"
            self.note(f"{found} cannot be read as {what}{outcome}")
        if accepted:
            note_missing(self.name, self.texts[unread & self.absent], self.remarks)
        return bool(accepted)


def _distinct(text: Text) -> tuple[Integers, Text]:
    encoded = text.dictionary_encode("encode").combine_chunks()
    return encoded.indices.to_numpy(), stripped(pa.chunked_array([encoded.dictionary]))


def typed_frame(body: Grid, options: ReadOptions, separator: str, remarks: Remarks) -> pd.DataFrame:
    """Without the rows that turn out to be totals, once the numbers are known."""
    texts, on_marks = dict(zip(body.cells.column_names, body.cells.columns, strict=True)), Remarks()
    glances = glances_at(texts)
    marks = decimal_marks(glances, options.decimal, separator, on_marks)
    numbers = _by_mark(parse_numbers, texts, marks)
    if len(rows := without_totals(body, numbers, options, remarks)) < len(body):
        return typed_frame(rows, replace(options, drop_first=0, drop_last=0), separator, remarks)
    remarks.add(on_marks)
    columns = each_column(lambda name: Cells(name, texts[name], body.lines, numbers.get(name)), texts, len(body))
    distinct = {cells.name: cells.distinct for cells in columns if cells.rest is not None}
    second_looks = _by_mark(_second_look, distinct, marks)
    words = {name: own for name, own in distinct.items() if name not in marks}
    dates = date_readings({name: words[name] for name in _holding_dates({name: glances[name] for name in words})})
    showing = showing_order({name: words[name] for name in dates})
    order = options.date_order or _date_order(dates, showing, words, "," in marks.values(), remarks)
    clocks = together(partial(matching, pattern=_CLOCK), {name: words[name] for name in words if not dates.get(name)})
    hours = together(parse_times, {name: words[name] for name, own in clocks.items() if 2 * own.sum() >= len(own) > 0})
    # A survey has hundreds of columns with the same answers.
    shared_type = cache(level_type)

    def typed(cells: Cells) -> Any:
        name, values = cells.name, None
        if name in marks:
            values = _as_numbers(cells, numbers[name], second_looks.get(name), glances[name], marks[name])
        elif dates.get(name):
            values = _as_dates(cells, dates[name], order, name in showing)
        elif name in hours and cells.accept(np.isnan(hours[name]), "a time of day"):
            cells.note("times are read as hours since midnight")
            values = _whole_if_possible(hours[name])[cells.codes]
        if values is not None:
            return values
        codes, levels = _distinct(cells.text) if name in marks else (cells.codes, words[name])
        return read_words(name, codes, levels, shared_type, cells.remarks)

    values = each_column(typed, columns, len(body))
    for cells in columns:
        remarks.add(cells.remarks)
    return pd.DataFrame(dict(zip(texts, values, strict=True)), copy=False)


def _by_mark(read: Callable[..., np.ndarray], texts: dict[str, Text], marks: dict[str, str]) -> dict[str, np.ndarray]:
    found: dict[str, np.ndarray] = {}
    for mark in ".,":
        found |= together(partial(read, decimal=mark), {name: texts[name] for name in texts if marks.get(name) == mark})
    return {name: found[name] for name in texts if name in found}


def _holding_dates(glances: dict[str, Glance]) -> list[str]:
    first = {name: list(filter(re.compile(r"\d\d").search, own.cells[:50])) for name, own in glances.items()}
    readings = date_readings({name: pa.chunked_array([cells], TEXT) for name, cells in first.items() if cells})
    return [
        name
        for name, own in readings.items()
        if any(2 * np.isfinite(dates).sum() >= len(glances[name].cells[:50]) for dates in own.values())
    ]


def _date_order(
    dates: dict[str, dict], showing: set[str], distinct: dict[str, Text], continental: bool, remarks: Remarks
) -> str:
    name = next((name for name, readings in dates.items() if len(readings) > 1), None)
    settled = {order for other in showing if len(dates[other]) == 1 for order in dates[other]}
    if name is None or (len(settled) == 1 and settled <= set(dates[name])):
        return min(settled, default="dmy")
    first, second, *_ = dates[name].values()
    example = distinct[name][((first != second) & ~np.isnat(first)).argmax()].as_py()
    usual = "dmy" if continental or "/" not in example else "mdy"
    guess = usual if usual in dates[name] else min(dates[name])
    remarks.doubts["date_order"] = (
        guess,
        f"Dates such as {quoted([example])} in “{name}” are ambiguous: they could be "
        f"{' or '.join(ORDERS[order] for order in dates[name])}. They are read {ORDERS[guess]}. "
        "If that is wrong, choose the date order.",
    )
    return guess


def _as_dates(cells: Cells, readings: dict[str, np.ndarray], order: str, shows_order: bool) -> np.ndarray | None:
    order = order if order in readings else min(readings)
    if not cells.accept(np.isnat(readings[order]), "a date"):
        return None
    if shows_order:
        cells.note(f"dates are read {ORDERS[order]}")
    if re.search(r"(?m):\d\d ?[-+]\d\d:?\d*$", "\n".join(cells.distinct[:100].to_pylist())):
        cells.note("times are converted to UTC")
    return readings[order].take(cells.codes)


def _second_look(texts: pd.Series, decimal: str) -> np.ndarray:
    """For texts that are no numbers: the number under the other mark, and the limit and its side."""
    return np.column_stack([parse_numbers(texts, "," if decimal == "." else "."), *limits_in(texts, decimal)])


def _as_numbers(cells: Cells, values: Floats, look: Floats | None, glance: Glance, decimal: str) -> np.ndarray | None:
    """The parsed `values`, or None if the cells that are no numbers make this a column of text."""
    if look is not None:
        otherwise, limits, sides = look.T
        values[cells.rest] = otherwise[cells.codes]
        if not np.isnan(otherwise).all():
            cells.note("decimal points and decimal commas are mixed, and both are read")
        if sides.any() and are_measurements(values):
            otherwise = np.where(sides, limits, otherwise)
            cells.remarks.censoring[cells.name] = censoring = np.zeros(len(values), np.int8)
            values[cells.rest], censoring[cells.rest] = otherwise[cells.codes], sides[cells.codes]
        is_stray = np.isnan(otherwise) & ~cells.absent
        strays = set(cells.texts[is_stray])
        has_digits = re.search("[0-9]", "".join(strays))
        # Subject 207a is someone, and no misprint.
        if has_digits and may_hold_labels(cells.name):
            return None
        # "3+" beside 0, 1 and 2 is a level; "refused" among incomes is a missing value, however common.
        if (is_stray[cells.codes].sum() > 1 or has_digits) and len(pd.unique(values)) <= _FEW_LEVELS:
            return None
        if not cells.accept(np.isnan(otherwise), "a number", lenient=len(strays) <= 2 and not has_digits):
            return None
    _note_spelling(cells.name, "\n".join(glance.numbers), decimal, cells.remarks)
    if "date" in name_words(cells.name).split() and (dates := dates_from_numbers(values)) is not None:
        cells.note("the numbers are read as dates")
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
