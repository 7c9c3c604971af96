"""Whether a cutoff in one column decides a yes-or-no treatment."""

import math
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from ..basics import Floats, Value
from ..graph.dag import Graph
from ..phrasing import percent
from ..table.table import Table
from .discontinuity import FEWEST_ROWS, FEWEST_VALUES
from .effect import Effect

#: A fuzzy rule must move at least this share of the rows, by this many standard errors.
_LEAST_JUMP, _LEAST_SCORE = 0.3, 5.5
_LEAST_WINDOW, _WINDOWS = 40, 16
#: Scores that lie this many of their usual distances apart are two separate groups, with no rows near a cutoff.
_WIDEST_GAP, _NEIGHBOURS = 15, 10


@dataclass(frozen=True)
class Rule:
    treatment: str
    level: Value
    score: str
    cutoff: float
    #: The share of rows with that level just below the cutoff, and just above.
    shares: tuple[float, float]
    is_sharp: bool

    @property
    def text(self) -> str:
        place, had = f"{self.cutoff:.10g}", f"{self.treatment} is {self.level}"
        if self.is_sharp:
            side = "above" if self.shares[1] else "below"
            return f"{self.score} alone decides it: {had} {side} a cutoff of {place}, and never on the other side."
        below, above = map(percent, self.shares)
        return f"Where {self.score} passes {place}, the share of rows in which {had} jumps from {below} to {above}."


def possible_scores(table: Table, taken: Collection[str]) -> list[str]:
    numbers = (name for name in table.variables if table.kinds[name] in ("continuous", "count", "ordinal"))
    return [
        name
        for name in numbers
        if name not in (*taken, *table.roles.columns) and not table.column_as_stored(name).has_text_levels
    ]


def find_rule(table: Table, treatment: str, scores: Collection[str]) -> Rule | None:
    """The clearest among these columns. A column that the treatment was cut from is no rule."""
    column, rules = table.column_as_stored(treatment), []
    for name in scores if len(column.levels) == 2 else ():
        score = table.column_as_stored(name)
        if name != table.made_from.get(treatment) and (found := _split(score.amounts(score.values), column.values)):
            rules.append(Rule(treatment, column.levels[1], name, *found))
    return max(rules, key=lambda rule: (rule.is_sharp, abs(rule.shares[1] - rule.shares[0])), default=None)


def rule_behind(table: Table, graph: Graph, effect: Effect) -> Rule | None:
    """The cutoff that explains why overlap fails, or why it would if an open edge pointed at the treatment."""
    route = effect.route
    if len(route.treatments) > 1 or not (effect.poor_overlap or effect.is_disputed):
        return None
    linked = {name for edge in graph.edges if route.treatments[0] in edge for name in edge}
    near = {*route.covariates, *(linked if effect.is_disputed else ())} - {route.outcome}
    scores = [name for name in possible_scores(table, route.treatments) if name in near]
    return find_rule(table, route.treatments[0], scores)


def _split(scores: Floats, taken: Floats) -> tuple[float, tuple[float, float], bool] | None:
    known = ~np.isnan(scores + taken)
    values, places, counts = np.unique(scores[known], return_inverse=True, return_counts=True)
    rows, totals = (np.concatenate([[0], np.cumsum(part)]) for part in (counts, np.bincount(places, taken[known])))
    splits = np.arange(FEWEST_VALUES, len(values) - FEWEST_VALUES + 1)
    splits = splits[(rows[splits] >= FEWEST_ROWS) & (rows[splits] <= rows[-1] - FEWEST_ROWS)]

    def share(start: Floats, length: Floats | float) -> Floats:
        """Tied rows count alike, so their order does not matter."""
        return (np.interp(start + length, rows, totals) - np.interp(start, rows, totals)) / length

    below, above = share(0 * splits, rows[splits]), share(rows[splits], rows[-1] - rows[splits])
    if len(sharp := np.flatnonzero(np.abs(above - below) == 1)):
        split = splits[sharp[0]]
        shares = float(below[sharp[0]]), float(above[sharp[0]])
        return (_roundest(*values[split - 1 : split + 1]), shares, True) if _is_dense(values, split) else None
    window = max(_LEAST_WINDOW, rows[-1] // _WINDOWS)
    splits = splits[(rows[splits] >= window) & (rows[splits] <= rows[-1] - window)]
    # Whole numbers that never repeat are serial numbers, which each site or year has its own run of.
    if not len(splits) or (counts.max() == 1 and not (values % 1).any()):
        return None
    steps = share(rows[splits], window) - share(rows[splits] - window, window)
    split = splits[np.abs(steps).argmax()]
    # The windows find the place roughly. The best step within them finds it exactly.
    start, near = rows[split] - window, splits[np.abs(rows[splits] - rows[split]) < window]
    left = rows[near] - start
    gains = (share(start, left) - share(rows[near], 2 * window - left)) ** 2 * left * (2 * window - left)
    split = near[gains.argmax()]
    wide, narrow = ([float(share(rows[split] + shift, size)) for shift in (-size, 0)] for size in (window, window / 3))
    size, mean = wide[1] - wide[0], np.mean(wide)
    # A steep slope looks like a step from afar, but not from nearby.
    is_step = abs(size) >= _LEAST_JUMP and (narrow[1] - narrow[0]) / size >= 0.85
    if not is_step or abs(size) < _LEAST_SCORE * math.sqrt(2 * mean * (1 - mean) / window):
        return None
    # A pile at one score, or further steps elsewhere, are marks of groups that merely have their own scores.
    distances = np.abs(rows[splits] - rows[split])
    is_alone = np.abs(steps[distances > window]).max(initial=0) < max(0.4 * abs(size), 4 * math.sqrt(0.5 / window))
    beside = counts[(rows[1:] > rows[split] - window) & (rows[:-1] < rows[split] + window)]
    if not is_alone or beside.max() > window or not _is_dense(values, split):
        return None
    # Rows that break the rule blur its place by a few rows.
    blur = 3 / size**2
    first, last = np.searchsorted(rows, [rows[split] - blur, rows[split] + blur])
    reach = values[max(min(first, split) - 1, 0)], values[min(max(last - 1, split), len(values) - 1)]
    return _roundest(*reach), (wide[0], wide[1]), False


def _is_dense(values: Floats, split: int) -> bool:
    gaps = np.diff(values[max(0, split - _NEIGHBOURS) : split + _NEIGHBOURS])
    own = values[split] - values[split - 1]
    return bool(own <= _WIDEST_GAP * (gaps.sum() - own) / (len(gaps) - 1))


def _roundest(low: float, high: float) -> float:
    """Rules are written in round numbers."""
    for power in range(math.ceil(math.log10(max(abs(low), abs(high)))), -300, -1):
        for step in (10, 5):
            found = float(f"{step * math.floor(high / (step * 10.0**power) + 1e-9)}e{power}")
            if low <= found <= high:
                return found
    return float(high)
