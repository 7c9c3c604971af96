"""Simulated pairs of a cause and its effect."""

from collections.abc import Callable
from functools import partial

import numpy as np

from engine.basics import Floats
from engine.discovery.direction.features import MOST_ROWS
from engine.table.column import Column

from . import categorical, field_data, published, systems
from .parts import Random, log_uniform

FAMILIES: dict[str, Callable[[Random, int], tuple[Floats, Floats]]] = {
    "location_scale": published.location_scale,
    "process": published.gaussian_process,
    "textbook": published.textbook,
    "linear_gaussian": published.linear_gaussian,
    "discrete": categorical.discrete,
    "unordered": categorical.unordered,
    "network": systems.network,
    "heavy_tails": systems.heavy_tails,
    "series": systems.series,
    "common_cause": systems.common_cause,
    **{name: partial(field_data.measured, mechanism) for name, mechanism in field_data.MECHANISMS.items()},
}


def simulate(family: str, seed: int, rows: int | None = None) -> tuple[Column, Column]:
    """The cause and the effect. Unless `rows` is given, the size is drawn too, alike in every family."""
    random = np.random.default_rng([seed, *family.encode()])
    rows = rows or _size(random)
    while True:
        cause, effect = FAMILIES[family](random, rows)
        if np.ptp(cause) > 0 and np.ptp(effect) > 0:
            return _column("cause", cause), _column("effect", effect)


def _size(random: Random) -> int:
    """Few sizes occur, so that pairs share the work that depends on the size alone."""
    spans, shares = [(1_000, 1_000), (3_000, MOST_ROWS), (100, 3_000), (20, 400)], [0.33, 0.05, 0.48, 0.14]
    return round(10 ** (round(8 * np.log10(log_uniform(random, *spans[random.choice(4, p=shares)]))) / 8))


def _column(name: str, values: Floats) -> Column:
    if values.dtype.kind == "u":
        return Column(name, "nominal", values.astype(float), tuple(range(int(values.max()) + 1)))
    return Column(name, "continuous", values.astype(float))
