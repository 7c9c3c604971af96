"""Dates and times of day in their usual spellings, rewritten until pandas can read them strictly."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd

from ...basics import Floats
from .grid import Text, together
from .patterns import matching

ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
_ISO = r"[12]\d{3}-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.]*(?:Z| ?[-+]\d\d:?(?:\d\d)?)?)?"
_TIME_OF_DATE = r",?[ t](\d\d?(?::\d\d|\.\d\d\.\d\d).*)$"
_DAY_REWRITES = {
    rf"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? |{_TIME_OF_DATE}|[.日]$": "",
    r"(\d)(?:st|nd|rd|th)|\b([a-z]{3})(?:[a-z]{0,4}(?:ry|ber)|ch|il|e|y|ust|t)\b": r"\1\2",
    r"^(\d\d?)/((?:19|20)\d\d)$": r"\2-\1-1",
    r"^((?:19|20)\d\d)[-/](\d\d)$": r"\1-\2-1",
    **{rf"^(\d{{4}})[- ]?q{quarter}$": rf"\1-{3 * quarter - 2}-1" for quarter in (1, 2, 3, 4)},
    r"[-/., 年月]+": "-",
}
_DAYS = "%Y-%m-%d", "%d-%b-%Y", "%d-%b-%y", "%b-%d-%Y", "%b-%d-%y", "%Y-%b-%d", "%d%b%Y", "%b-%Y", "%b-%y"
_DAYS_BY_ORDER = {"dmy": ("%d-%m-%Y", "%d-%m-%y"), "mdy": ("%m-%d-%Y", "%m-%d-%y"), "ymd": ("%y-%m-%d",)}
_TIME_REWRITES = {r"^(\d\d?)\.(\d\d)\.": r"\1:\2:", r" ?([ap])\.?m\.?": r"\1m", r" ?(z|utc|gmt)$": "", "^24:": "0:"}
_TIMES = "%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M%p", "%I:%M:%S%p"
_SPREADSHEET_EPOCH = pd.Timestamp("1899-12-30")


def _parsed(cells: pd.Series, rewrites: dict[str, str], formats: Sequence[str]) -> np.ndarray:
    """By the first format that fits. Left to guess, pandas would take 1.2.3 for a date, and swap day and month."""
    codes, distinct = cells.factorize()
    for pattern, replacement in rewrites.items():
        distinct = distinct.str.replace(pattern, replacement, regex=True)
    moments, may_fit = np.full(len(distinct), "NaT", "datetime64[us]"), distinct.str.contains(r"^ *(?:[a-z]+-)?\d")
    for spelling in formats:
        if (unread := np.isnat(moments) & may_fit).any():
            found = pd.to_datetime(distinct[unread], format=spelling, errors="coerce")
            # 55 is far more often a year of birth than 2055.
            moments[unread] = found.where(found.year < 2050, found - pd.DateOffset(years=100 * ("%y" in spelling)))
    return moments[codes]


def parse_times(cells: pd.Series) -> Floats:
    """Hours since midnight."""
    times = _parsed(cells.str.lower(), _TIME_REWRITES, _TIMES)
    return (times - np.datetime64("1900-01-01")) / np.timedelta64(1, "h") + 24 * matching(cells, "24:.*")


def _parse_dates(cells: pd.Series, order: str) -> np.ndarray:
    """NaT where a cell is no date. The order matters only where the cell leaves it open."""
    dates, iso = np.full(len(cells), "NaT", "datetime64[us]"), matching(cells, _ISO)
    dates[iso] = pd.to_datetime(cells[iso], format="ISO8601", utc=True, errors="coerce").dt.tz_localize(None)
    if len(rest := cells[~iso].str.lower()):
        times = rest.str.replace(f"^.*?{_TIME_OF_DATE}", r"\1", regex=True)
        hours = parse_times(times.where(times != rest, "0:00"))
        days = _parsed(rest, _DAY_REWRITES, _DAYS_BY_ORDER[order] + _DAYS)
        dates[~iso] = days + (hours * 3.6e9).round().astype("timedelta64[us]")
    return dates


def showing_order(columns: Mapping[str, Text]) -> set[str]:
    """The columns in which day and month are both numbers."""
    shown = together(partial(matching, pattern=r"([\pL]+,? )?\d\d?[-/. ]\d\d?[-/. ]\d.*"), columns)
    return {name for name in columns if shown[name].any()}


def date_readings(columns: Mapping[str, Text]) -> dict[str, dict[str, np.ndarray]]:
    """By column, the dates under each order that reads the most cells and differs from the others."""
    open_to_doubt = {name: columns[name] for name in showing_order(columns)}
    parsed = {
        order: together(partial(_parse_dates, order=order), columns if order == "dmy" else open_to_doubt)
        for order in ORDERS
    }
    return {name: _likeliest({order: own[name] for order, own in parsed.items() if name in own}) for name in columns}


def _likeliest(readings: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    most = max((~np.isnat(dates)).sum() for dates in readings.values())
    spans: dict[str, np.timedelta64] = {}
    for order, dates in readings.items():
        if (~np.isnat(dates)).sum() == most > 0 and all(dates.tobytes() != readings[seen].tobytes() for seen in spans):
            spans[order] = np.fmax.reduce(dates) - np.fmin.reduce(dates)
    # Nearly every 25/03/21 can be read year first, but then its days scatter over thirty years.
    if len(spans) > 1 and "ymd" in spans and spans["ymd"] > 2 * min(spans.values()):
        del spans["ymd"]
    return {order: readings[order] for order in spans}


def dates_from_numbers(values: Floats) -> np.ndarray | None:
    """For a column named as a date: 20240131, or a spreadsheet's count of days."""
    low, high = np.nanmin(values), np.nanmax(values)
    if low > 20_000 and high < 60_000:
        return (_SPREADSHEET_EPOCH + pd.to_timedelta(values, unit="D").round("s")).to_numpy()
    if low > 19_000_000 and high < 21_000_000:
        dates = pd.to_datetime(np.nan_to_num(values).astype(int).astype(str), format="%Y%m%d", errors="coerce")
        return dates.to_numpy() if dates.notna().sum() == np.isfinite(values).sum() else None
    return None
