"""The effect of a policy or a launch that began at a date, in some units or in the only one."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ..basics import Floats, Mask, Value
from ..errors import InputError
from ..estimation.censoring import taken_as_exact
from ..estimation.duration import refuse_duration
from ..estimation.estimate import Estimate
from ..estimation.events import Event, column_name
from ..estimation.outcome import Outcome
from ..estimation.policy.donors import FEWEST_DONORS, blocks_of, from_donors
from ..estimation.policy.groups import from_groups
from ..estimation.policy.layout import find_layout
from ..estimation.policy.panel import Forecast, Panel, panel_of
from ..estimation.policy.series import FEWEST_PERIODS, from_own_past
from ..phrasing import cell, counted, listing, quoted
from ..stats.threads import one_thread
from ..table.column import level_name
from ..table.conditions import Condition
from ..table.names import unused_name
from ..table.table import Data, Table, as_table
from ..table.timeline import period_name

#: With fewer untreated units than the first, a past of the second's length tells more about the errors than they do.
_ENOUGH_DONORS, _LONG_PAST = 6, 12
_MOST_PLACEBO_DATES, _DRAWS, _MOST_NAMED = 3, 1_000, 3


@dataclass(frozen=True, kw_only=True)
class PolicyEffect(Estimate):
    outcome: Outcome
    unit: tuple[str, ...]
    time: str
    #: The treatment's value under the policy, and the periods in which units adopted it.
    level: Value
    starts: tuple[str, ...]
    adopters: int
    comparisons: int
    #: The first few adopters, as the table names them.
    names: tuple[str, ...]
    #: "donors", "series" or "groups".
    method: str
    #: By periods since the start, from 0: value, low, high, units and, if all began together, period.
    by_period: pd.DataFrame
    #: The adopters' mean, on the same index and back before the start: actual, expected, units and perhaps period.
    paths: pd.DataFrame
    #: The mean outcome that the treated unit-periods would have had.
    expected: float
    #: By estimator: its weight, and its error on held-out untreated outcomes.
    estimators: pd.DataFrame
    seasons: tuple[float, ...]
    #: Whether the forecast was made in logarithms.
    is_logged: bool
    #: Sentences on the rows that were left out.
    notes: tuple[str, ...]


@dataclass(frozen=True)
class PolicyChecks:
    #: How much faster the adopters were already rising than the rest, by period; None without enough of either.
    earlier_trend: Estimate | None
    #: The effect of a made-up policy, by how many periods before the real one it begins.
    placebo_dates: dict[int, Estimate]
    #: Each untreated unit's own made-up effect, and how often as many of them show one as large as the adopters'.
    placebo_units: Floats | None
    as_large: float | None


def policy_effect(
    data: Data,
    treatment: str | Condition | None,
    outcome: str | Event,
    *,
    unit: str | Sequence[str] | None = None,
    time: str | None = None,
    start: Value | date | None = None,
    controls: Sequence[str] = (),
) -> PolicyEffect:
    """What happened under a policy, minus what would have, averaged over the treated unit-periods.

    Args:
        data: One series, a panel, or groups of different people in each period.
        treatment: A column that is 1 where and when the policy was in force. With `start`, it need only mark the
            units that got it. A `Condition` on the unit's column does that too, and None stands for all units.
        outcome: A column, or an `Event` for its chance.
        unit, time: By default the table's roles, or else the columns within which the treatment switches on.
        start: The first period under the policy, if the treatment does not show it.
        controls: Other columns that move with the outcome, and that the policy cannot have changed.

    Returns:
        The effect with its 95% interval. `by_period` has it for each period, and `paths` has the series to draw.
    """
    table = as_table(data)
    panel, measure = _panel(table, treatment, outcome, unit, time, start, controls)
    with one_thread():
        forecast = _forecast(panel)
        used = _used(panel, forecast)
        overall = _average(panel, forecast, used)
        since = np.unique(panel.since[used])
        found = [_average(panel, forecast, used & (panel.since == step)) for step in since]
    layout, paths = panel.layout, _paths(panel, forecast)
    by_period = pd.DataFrame([(one.value, one.low, one.high) for one in found], since, ["value", "low", "high"])
    adopters = np.asarray(used.any(axis=1))
    named = [np.argmax(layout.cells // layout.shape[1] == one) for one in np.flatnonzero(adopters)[:_MOST_NAMED]]
    read = used | (panel.untreated & (adopters | forecast.compared)[:, None])
    return PolicyEffect(
        overall.value,
        overall.low,
        overall.high,
        int(panel.counts[read].sum()),
        _assumptions(panel, forecast, measure.name, controls),
        (*_cautions(panel, forecast), *taken_as_exact(table, measure.name)),
        outcome=measure,
        unit=layout.unit,
        time=layout.time,
        level=layout.level,
        starts=tuple(map(period_name, layout.labels[np.unique(panel.starts[adopters])])),
        adopters=int(adopters.sum()),
        comparisons=int(forecast.compared.sum()),
        names=tuple(", ".join(cell(table.frame[name].iloc[row]) for name in layout.unit) for row in named),
        method=forecast.method,
        by_period=by_period.join(paths.drop(columns=["actual", "expected"])).rename_axis(paths.index.name),
        paths=paths,
        expected=float(np.average(forecast.expected[used], weights=panel.mass[used])),
        estimators=pd.DataFrame.from_dict(forecast.candidates, "index", columns=["weight", "held-out error"]),
        seasons=forecast.seasons,
        is_logged=forecast.is_logged,
        notes=_notes(panel, used),
    )


def policy_checks(
    data: Data,
    treatment: str | Condition | None,
    outcome: str | Event,
    *,
    unit: str | Sequence[str] | None = None,
    time: str | None = None,
    start: Value | date | None = None,
    controls: Sequence[str] = (),
) -> PolicyChecks:
    """Look for an effect where there can be none: before the policy, and in units that never had it.

    Args:
        data, treatment, outcome, unit, time, start, controls: As for `policy_effect`.

    Returns:
        The difference in earlier trends, the effects at made-up dates, and those of the untreated units.
    """
    panel, _ = _panel(data, treatment, outcome, unit, time, start, controls)
    with one_thread():
        forecast = _forecast(panel)
        used, dates = _used(panel, forecast), {}
        past = int(np.median(panel.starts[panel.adopters]))
        # As long as the real policy, where the past allows.
        span = max(1, min(int(panel.since[used].max()) + 1, past // (_MOST_PLACEBO_DATES + 2)))
        for back in range(span, span * _MOST_PLACEBO_DATES + 1, span):
            try:
                made_up = _forecast(earlier := panel.backdated(back))
                dates[back] = _average(earlier, made_up, _used(earlier, made_up) & (earlier.since < span))
            except InputError:
                break
    gaps, as_large = forecast.placebo_gaps, None
    if gaps is not None:
        count, effect = int(used.any(axis=1).sum()), abs(_average(panel, forecast, used).value)
        shares = np.random.default_rng(0).multinomial(count, np.full(len(gaps), 1 / len(gaps)), _DRAWS) / count
        # The units that they are compared with have their own luck.
        means = gaps if count == 1 else shares @ np.sort(gaps - gaps.mean()) * np.sqrt(1 + count / len(gaps))
        as_large = float(np.mean(np.abs(means) >= effect))
    return PolicyChecks(_earlier_trend(panel), dates, gaps, as_large)


def _panel(
    data: Data,
    treatment: str | Condition | None,
    outcome: str | Event,
    unit: str | Sequence[str] | None,
    time: str | None,
    start: Value | date | None,
    controls: Sequence[str],
) -> tuple[Panel, Outcome]:
    refuse_duration(outcome, "A policy")
    table, name = as_table(data), column_name(outcome)
    if isinstance(controls, str):
        raise InputError(f"The controls must be a list of columns, such as [{controls!r}].")
    if isinstance(treatment, Condition):
        table, treatment = _marked(table, treatment)
    if name == treatment or {name, treatment} & {*controls}:
        raise InputError("The treatment, the outcome and the controls must be different columns.")
    measure = Outcome.asked(table.column(name), outcome)
    return panel_of(table, find_layout(table, treatment, name, unit, time, start), measure, controls), measure


def _marked(table: Table, adopters: Condition) -> tuple[Table, str | None]:
    """The table with a column that marks these units, and its name. If they are all the units, none is needed."""
    units = table.series(adopters.column)
    # A misspelt unit would otherwise count among those that never had the policy.
    if unknown := set(map(level_name, adopters.levels)) - set(map(level_name, units.dropna().unique())):
        raise InputError(f"No row has “{adopters.column}” = {listing(sorted(unknown))}.")
    marks, name = adopters.met(table), unused_name(str(adopters), table.kinds)
    if marks.sum() == units.count():
        return table, None
    return table.changed({name: 1 * marks}, {name: "binary"}), name


def _forecast(panel: Panel) -> Forecast:
    starts = np.unique(panel.starts[panel.adopters])
    if not len(starts):
        raise InputError("No unit has an outcome both before the policy and under it.")
    donors = max((len(block.donors) for block in blocks_of(panel, 1)), default=0)
    if not donors or (len(starts) == 1 and donors < _ENOUGH_DONORS and starts[0] >= _LONG_PAST):
        return from_own_past(panel)
    # The rows behind each mean tell more about the errors than a handful of units do.
    if donors >= (_ENOUGH_DONORS if panel.counts.max() > 1 and starts[-1] < FEWEST_PERIODS else FEWEST_DONORS):
        return from_donors(panel)
    return from_groups(panel)


def _used(panel: Panel, forecast: Forecast) -> Mask:
    return panel.treated & ~np.isnan(forecast.expected)


def _average(panel: Panel, forecast: Forecast, cells: Mask) -> Estimate:
    if not cells.any():
        raise InputError("No period under the policy has anything to be compared with.")
    units, periods = np.nonzero(cells)
    weights = panel.mass[units, periods] / panel.mass[units, periods].sum()
    value = float(weights @ (panel.values[units, periods] - forecast.expected[units, periods]))
    margin = forecast.margin(units, periods, weights)
    return Estimate(value, value - margin, value + margin, int(panel.counts[units, periods].sum()))


def _paths(panel: Panel, forecast: Forecast) -> pd.DataFrame:
    adopters = np.asarray(_used(panel, forecast).any(axis=1))
    shown = adopters[:, None] & (panel.mass > 0) & ~np.isnan(forecast.expected)
    since, places = np.unique(panel.since[shown], return_inverse=True)
    mass = np.bincount(places, panel.mass[shown])
    lines = {"actual": panel.values, "expected": forecast.expected}
    means = {name: np.bincount(places, (panel.mass * own)[shown]) / mass for name, own in lines.items()}
    paths = pd.DataFrame(means | {"units": np.bincount(places)}, pd.Index(since, name="periods since the start"))
    starts = np.unique(panel.starts[adopters])
    return paths.assign(period=panel.layout.labels[since + starts[0]]) if len(starts) == 1 else paths


def _earlier_trend(panel: Panel) -> Estimate | None:
    """The interval treats each unit's slope as one observation or, with too few units, each period's gap."""
    first = int(panel.starts[panel.adopters].min())
    values = panel.filled[:, :first]
    whole = ~np.isnan(values).any(axis=1)
    # If all adopt in the end, the last to do so are the rest.
    early = panel.adopters & (panel.starts < panel.starts[whole].max(initial=0))
    own, rest = whole & early, whole & ~early
    by_unit = rest.sum() >= FEWEST_DONORS
    if first < (2 if by_unit else 3) or not (own.any() and rest.any()):
        return None
    times = np.arange(first) - (first - 1) / 2
    slopes = values @ times / (times @ times)
    gap = float(slopes[own].mean() - slopes[rest].mean())
    if by_unit:
        freedom = own.sum() + rest.sum() - 2
        squares = sum(np.var(slopes[group]) * group.sum() for group in (own, rest)) * (1 / own.sum() + 1 / rest.sum())
    else:
        freedom = first - 2
        squares = np.var(values[own].mean(axis=0) - values[rest].mean(axis=0) - gap * times) * first / (times @ times)
    margin = float(stdtrit(freedom, 0.975) * np.sqrt(squares / freedom))
    return Estimate(gap, gap - margin, gap + margin, int(panel.counts[whole, :first].sum()))


def _assumptions(panel: Panel, forecast: Forecast, outcome: str, controls: Sequence[str]) -> tuple[str, ...]:
    course = {
        "donors": "moved as it did in untreated units with a similar past",
        "groups": "changed by as much as it did in the untreated groups"
        + ", apart from any drift that the earlier periods show" * bool(forecast.candidates),
        "series": "kept to its earlier pattern"
        + ", and moved with the untreated units" * bool(forecast.compared.any()),
    }[forecast.method]
    found = [
        f"Without the policy, “{outcome}” would have {course}.",
        "Nothing else began at the same time that "
        + ("reached only those under the policy." if forecast.compared.any() else f"bears on “{outcome}”."),
        "Nobody acted on the policy before it began.",
    ]
    if forecast.compared.any():
        found.append("The policy did not spill over into the untreated units.")
    if panel.counts.max() > 1:
        found.append("The policy did not change who is in each unit's rows.")
    if controls:
        found.append(f"The policy did not change {quoted(controls)}.")
    return tuple(found)


def _cautions(panel: Panel, forecast: Forecast) -> tuple[str, ...]:
    if forecast.method == "groups" and panel.starts[panel.adopters].max() < _LONG_PAST:
        return (
            "With so few groups and periods, the interval may miss ups and downs that hit a whole group. "
            "More earlier periods, or more untreated groups, would show how large those are.",
        )
    before, under = (int(cells[panel.adopters].any(axis=0).sum()) for cells in (panel.untreated, panel.treated))
    if forecast.method == "series" and under > before:
        return (f"A past of {counted(before, 'period')} is a weak guide to the next {under:,}.",)
    return ()


def _notes(panel: Panel, used: Mask) -> tuple[str, ...]:
    layout, placed = panel.layout, panel.layout.cells[panel.layout.cells >= 0]
    withdrawn = int(np.sum(placed % layout.shape[1] >= layout.ends[placed // layout.shape[1]]))
    reasons = {
        "with a missing value": len(layout.cells) - withdrawn - panel.counts.sum(),
        "from after the policy was withdrawn": withdrawn,
        "of units never seen without the policy": panel.counts[~panel.untreated.any(axis=1)].sum(),
        "under the policy with too little to compare with": panel.counts[panel.treated & ~used].sum(),
    }
    lost = [f"{counted(int(count), 'row')} {reason}" for reason, count in reasons.items() if count]
    return (f"Left out: {listing(lost)}.",) if lost else ()
