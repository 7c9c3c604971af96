"""Roles that a table's columns suggest, but that only the user can confirm."""

from dataclasses import dataclass

import pandas as pd

from .grouping import Grouping
from .names import is_named_as_batch, is_named_as_weight, name_words
from .roles import MOST_BATCHES
from .table import Table


@dataclass(frozen=True)
class RoleOffers:
    """Each is None if the table has that role already, or nothing suggests one."""

    unit: Grouping | None
    weight: str | None
    batch: str | None


def role_offers(table: Table) -> RoleOffers:
    roles = table.roles
    units = [] if roles.unit_columns else table.likely_units()
    free = [name for name in table.kinds if name not in roles.columns]
    weights = (name for name in free if not roles.weight and _may_be_weight(table.frame[name]))
    batches = (
        name
        for name in free
        if not roles.batch and is_named_as_batch(name) and 2 <= table.frame[name].nunique() <= MOST_BATCHES
    )
    return RoleOffers(units[0] if units else None, next(weights, None), next(batches, None))


def _may_be_weight(series: pd.Series) -> bool:
    is_bare = name_words(series.name) in ("weight", "weights", "wt")
    if not (is_bare or is_named_as_weight(series.name)) or series.dtype.kind not in "iuf":
        return False
    # The weights of people or cars vary less, and do not average 1.
    is_typical = not is_bare or series.std() > 0.45 * series.mean() or abs(series.mean() - 1) < 0.05
    return bool(is_typical and 0 <= series.min() < series.max() < float("inf"))
