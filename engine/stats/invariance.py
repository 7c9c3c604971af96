"""Did a variable's mechanism change between samples? That is: given its causes, does it depend on the sample?"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..basics import DEFAULT_SEED, Floats
from ..table.column import Column
from .additive import cauchy_combination
from .conditional import Conditioned, probe
from .population import representative_rows
from .rows import shuffled_rows, take, without_gaps
from .scaling import standardised

_FEWEST_ROWS, _MOST_ROWS = 10, 30_000
_TESTED_CURVES = 3
_ROWS_PER_LEVEL, _MOST_LEVELS = 25, (12, 60)


def change_p_value(
    effect: Column, causes: Sequence[Column], samples: Floats, weights: Floats | None = None, seed: int = DEFAULT_SEED
) -> float:
    """Of "the effect follows its causes in the same way in every sample": in level, in spread and in its slopes.

    The causes may be distributed differently in each. Rows with a missing value are left out, and the columns' `units`
    are allowed for. It is 1 where the rows cannot tell, as when the causes give the sample away.

    Args:
        effect, causes: On the rows of all samples. Without causes, the effect's own distribution is compared.
        samples: Each row's sample, from 0, or NaN. Past the eight largest, samples count as one.
        weights: Sampling weights.
        seed: Picks the rows of a large sample.
    """
    label = Column("", "nominal", 1.0 * samples, tuple(range(int(np.nanmax(samples)) + 1)), units=effect.units)
    effect, label, *causes = _tested_rows([effect, label, *causes], weights, seed)
    if len(effect.values) < _FEWEST_ROWS or not np.ptp(label.values) or not np.ptp(effect.values):
        return 1.0
    contrasts = probe(label)
    causes = _narrowed(causes, contrasts)
    conditioned = Conditioned(effect, causes)
    if not conditioned.testable:
        return 1.0
    level = conditioned.test(contrasts).p_value
    slopes = [conditioned.test(_products(cause, contrasts)).p_value for cause in causes if np.ptp(cause.values)]
    # Half of the test's power goes to the level, however many slopes there are.
    return cauchy_combination(np.array([level] * max(len(slopes), 1) + slopes))


def _narrowed(causes: Sequence[Column], contrasts: Floats) -> list[Column]:
    """A cause of too many levels gives way to its levels' means of the samples and the other causes (Mundlak 1978)."""
    most = np.clip(len(contrasts) / _ROWS_PER_LEVEL, *_MOST_LEVELS)
    wide = [cause for cause in causes if cause.kind == "nominal" and len(cause.levels) > most]
    kept = [cause for cause in causes if cause not in wide]
    averaged = [*contrasts.T, *(cause.values for cause in kept if cause.kind != "nominal")]
    for cause in wide:
        levels = np.unique(cause.values, return_inverse=True)[1]
        means = ((np.bincount(levels, standardised(values)) / np.bincount(levels))[levels] for values in averaged)
        kept += [Column(cause.name, "continuous", own.round(9)) for own in means]
    return kept


def _products(cause: Column, contrasts: Floats) -> Floats:
    curves = probe(cause)[:, : None if cause.kind == "nominal" else _TESTED_CURVES]
    return (curves[:, :, None] * contrasts[:, None, :]).reshape(len(curves), -1)


def _tested_rows(columns: Sequence[Column], weights: Floats | None, seed: int) -> list[Column]:
    """The second column is the sample. Weighted rows are repeated in proportion, and their copies stay one unit."""
    weight = Column("", "continuous", np.ones(len(columns[0].values)) if weights is None else weights)
    rows = np.flatnonzero(without_gaps([*columns, weight]))
    if not len(rows):
        return take(columns, rows)
    if weights is not None or len(rows) > _MOST_ROWS:
        rows = rows[shuffled_rows(take([*columns, weight], rows), seed)]
        labels = columns[1].values[rows]
        most = max(_MOST_ROWS // len(np.unique(labels)), _FEWEST_ROWS)
        rows = np.concatenate([rows[labels == label][:most] for label in np.unique(labels)])
    if weights is None:
        return take(columns, rows)
    units = np.arange(len(weights)) if columns[0].units is None else columns[0].units
    return take([replace(one, units=units) for one in columns], representative_rows(weights, rows, 2 * len(rows)))
