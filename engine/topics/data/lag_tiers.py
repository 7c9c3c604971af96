"""The past cannot be caused by the present, so lags become tiers."""

from dataclasses import replace

from ...graph.knowledge import Knowledge
from ...table.derived import Lags


def with_lag_tiers(knowledge: Knowledge, before: Lags, after: Lags) -> Knowledge:
    """The lags come first, and the columns that they are taken from join the last tier unless they have one."""
    lagged = {*before.names, *after.names}
    own = [kept for tier in knowledge.tiers if (kept := [name for name in tier if name not in lagged])]
    if own == [sorted(before.columns)]:
        own = []
    if unplaced := [name for name in after.columns if not any(name in tier for tier in own)]:
        own = [*own[:-1], [*(own[-1] if own else ()), *unplaced]]
    return replace(knowledge, tiers=[*after.tiers, *own])
