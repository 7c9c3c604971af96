"""Did the experiment run as planned: the split, the balance at baseline, and who went missing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from ...basics import DEFAULT_SEED, Floats, Value
from ...phrasing import cell
from ...table.table import Table
from ..effects.randomisation import unbalanced_columns

#: One sound experiment in a thousand is doubted.
LEVEL = 0.001
#: The control's share in the usual unequal designs.
_USUAL_SHARES = 1 / 2, 1 / 3, 2 / 3, 1 / 4, 3 / 4, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8, 0.1, 0.9, 0.05, 0.95
_MOST_LEVELS_SHOWN = 12


@dataclass(frozen=True, eq=False)
class Integrity:
    #: By arm, how many units it got.
    units: dict[Value, int]
    #: Of a split this uneven, were it planned as it was said to be or else as equal.
    split_p: float
    #: The same for the control against all other arms together.
    control_p: float
    #: A usual share for the control that would explain the split, if the plan does not.
    likely_share: float | None
    #: Baseline columns that go with the arm more than chance allows.
    unbalanced: list[str]
    #: By baseline column or category, its mean in each arm and the largest difference in standard deviations.
    balance: pd.DataFrame
    #: By outcome with missing values, the share missing in each arm and the p-value of their difference.
    missing: dict[str, tuple[dict[Value, float], float]]


def _chi_square(seen: Floats, expected: Floats, freedom: int) -> float:
    return float(chdtrc(freedom, np.sum((seen - expected) ** 2 / expected)))


def _split_p(counts: Floats, control: int, share: float) -> float:
    shares = np.full(len(counts), (1 - share) / (len(counts) - 1))
    shares[control] = share
    return _chi_square(counts, shares * counts.sum(), len(counts) - 1)


def _balance(table: Table, arm: str, control: Value, before: Sequence[str]) -> pd.DataFrame:
    parts = {}
    for column in map(table.column, before):
        if column.kind == "nominal" or column.has_text_levels:
            for place, level in list(enumerate(column.levels))[len(column.levels) == 2 : _MOST_LEVELS_SHOWN]:
                parts[f"{column.name}: {cell(level)}"] = np.where(
                    np.isnan(column.values), np.nan, column.values == place
                )
        else:
            parts[column.name] = column.amounts(column.values)
    if not parts:
        return pd.DataFrame()
    arms, frame = table.column(arm), pd.DataFrame(parts)
    means = frame.groupby(arms.values).mean()
    gaps = ((means - means.loc[arms.encode(control)]).abs().max() / frame.std()).fillna(0)
    means.index = [f"Mean with {arm} = {cell(arms.levels[int(place)])}" for place in means.index]
    return means.T.assign(**{"Standardised difference": gaps}).rename_axis("Baseline").reset_index()


def integrity(
    table: Table,
    arm: str,
    control: Value,
    outcomes: Sequence[str],
    before: Sequence[str],
    unit: str | None,
    control_share: float | None,
    seed: int = DEFAULT_SEED,
) -> Integrity:
    """The tests take one row from each unit, since rows of one unit tell no more about the assignment."""
    column, units = table.column(arm), table.units(None if unit is None else [unit])
    rows = np.flatnonzero(~np.isnan(column.values))
    if units is not None:
        rows = np.random.default_rng(seed).permutation(rows)
        rows = np.sort(rows[~pd.DataFrame({"unit": units[rows], "arm": column.values[rows]}).duplicated()])
    arms, place = column.values[rows].astype(int), int(column.encode(control))
    counts = np.bincount(arms).astype(float)
    planned = control_share or 1 / len(counts)
    split_p = _split_p(counts, place, planned)
    likely = max(_USUAL_SHARES, key=lambda share: _split_p(counts, place, share))
    missing = {}
    for name in outcomes:
        lacking = table.frame[name].isna().to_numpy()
        if 0 < (lost := np.bincount(arms, lacking[rows])).sum() < len(rows):
            expected = counts * lost.sum() / len(rows)
            p_value = _chi_square(
                np.array([lost, counts - lost]), np.array([expected, counts - expected]), len(counts) - 1
            )
            shares = {level: float(lacking[column.values == at].mean()) for at, level in enumerate(column.levels)}
            missing[name] = shares, p_value
    return Integrity(
        dict(zip(column.levels, counts.astype(int).tolist(), strict=True)),
        split_p,
        _split_p(np.array([counts[place], counts.sum() - counts[place]]), 0, planned),
        likely if split_p < LEVEL < _split_p(counts, place, likely) else None,
        unbalanced_columns(table.take(rows), arm, before, seed) if before else [],
        _balance(table, arm, control, before),
        missing,
    )
