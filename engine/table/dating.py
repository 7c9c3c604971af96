"""Which column, if any, makes a table's rows into series. The order of the rows is never taken for time."""

import itertools
import re
from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ..basics import Floats
from ..errors import InputError
from .column import Kind, value_counts
from .grouping import group_numbers
from .names import is_named_as_calendar, is_named_as_no_unit, is_named_as_unit, name_words
from .roles import Roles
from .timeline import FEWEST_LONG_STEPS, Timeline, timeline_of

_PERIOD = re.compile(
    r"((calendar|fiscal|study|survey|time|trading|year|iso) ?)?"
    r"(date|day|week|month|quarter|qtr|year|yr|hour|minute|period|wave|step|time|t|timestamp|yyyymm)"
    r"( ?(id|index|idx|number|num|no|nr))?"
)
_TESTED_ROWS, _TESTED_COLUMNS, _TESTED_LAGS, _MOST_LABELS = 5_000, 30, range(1, 15), 6
#: A table with more dates than this has one for each visit or event, and no time of its own.
_MOST_TIMES = 20
_FALSE_ALARMS = 0.001


def with_likely_time(frame: pd.DataFrame, kinds: Mapping[str, Kind], roles: Roles) -> Roles:
    """With a time that is unique within each unit, and with the unit if only the time reveals it."""
    dates = [name for name, kind in kinds.items() if kind == "date"]
    periods = [name for name in kinds if name not in dates and _PERIOD.fullmatch(name_words(name))]
    for time in (*sorted(dates)[:_MOST_TIMES], *sorted(periods)[:_MOST_TIMES]):
        if time in roles.unit_columns or frame[time].isna().mean() > 0.1:
            continue
        for unit in _possible_units(frame, kinds, roles, time):
            try:
                line = timeline_of(frame[time], group_numbers([frame[name] for name in unit]) if unit else None)
            except InputError:
                break
            is_known = bool(unit) and (unit == roles.unit_columns or (is_named_as_unit(unit[0]) and not unit[1:]))
            if line.is_regular and len(line.order) >= 2 * line.unit_count:
                others = [name for name, kind in kinds.items() if kind not in ("ignored", "date", "nominal")]
                if is_known or _follows_time(frame[sorted(set(others) - {time, *unit})], line):
                    return Roles(unit[0] if len(unit) == 1 else unit or None, time)
    return roles


def _possible_units(
    frame: pd.DataFrame, kinds: Mapping[str, Kind], roles: Roles, time: str
) -> Iterator[tuple[str, ...]]:
    known, times, dated = roles.unit_columns, len(value_counts(frame[time])), frame[time].count()
    if known or times == dated:
        yield known
    if times == dated or (known and times < FEWEST_LONG_STEPS):
        return
    labels = [
        name
        for name, kind in sorted(kinds.items(), key=lambda item: (not is_named_as_unit(item[0]), item[0]))
        if name not in (time, *known)
        and not is_named_as_calendar(name)
        and (is_named_as_unit(name) or times >= FEWEST_LONG_STEPS or not is_named_as_no_unit(name))
        and (kind in ("nominal", "binary", "ordinal", "ignored") or is_named_as_unit(name))
    ][:_MOST_LABELS]
    sizes = {name: len(value_counts(frame[name])) for name in (*known, *labels)}
    pairs = itertools.combinations(labels, 2) if not known and times >= FEWEST_LONG_STEPS else ()
    for unit in (*((*known, name) for name in labels), *pairs):
        if 0.9 <= np.prod([float(sizes[name]) for name in unit]) * times / len(frame) <= 4:
            yield unit


def _follows_time(frame: pd.DataFrame, line: Timeline) -> bool:
    """Whether any column goes with an earlier value of any. If none does, the date only stamps independent cases."""
    rows = line.order[:_TESTED_ROWS]
    head = Timeline(line.steps[rows], line.units[rows], line.step_name, line.cycles)
    ranks = frame.iloc[rows, :_TESTED_COLUMNS].apply(centred_ranks).to_numpy(float).T
    if not ranks.size:
        return False
    least = -ndtri(_FALSE_ALARMS / (2 * len(_TESTED_LAGS) * len(ranks) ** 2))
    for lag in _TESTED_LAGS:
        before = np.nan_to_num(head.lagged(ranks, lag))
        scores = ranks @ before.T / (np.sqrt(ranks**2 @ before.T**2) + 1e-9)
        # Following its own last value is the likeliest sign, and a short series shows no other.
        if np.abs(scores).max() > least or (
            lag == 1 and scores.diagonal().max() > -ndtri(_FALSE_ALARMS * 4 / len(ranks))
        ):
            return True
    return False


def centred_ranks(series: pd.Series) -> Floats:
    """From about -0.5 to 0.5, with 0 for a missing value."""
    codes = series.factorize(sort=True)[0]
    counts = np.bincount(codes[codes >= 0])
    return np.append((np.cumsum(counts) - counts / 2) / max(counts.sum(), 1) - 0.5, 0)[codes]
