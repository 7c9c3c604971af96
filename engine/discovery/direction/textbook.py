"""The textbook procedure, as a second opinion: pyGAM fits each column on the other, and hyppo tests what is left."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...basics import DEFAULT_SEED, Floats, Progress, no_progress
from ...errors import InputError
from ...stats.independence import FEW_ROWS, PERMUTATION_ROWS, permutation_test
from ...stats.kernels import gaussian_factor
from ...stats.scaling import standardised
from ...table.table import Data, as_table
from .additive import LEVEL
from .pair import is_coarse, read_pair

_FITTED_ROWS = 5_000
#: Permuting rows takes them for independent.
_EXCESS_VARIANCE = 0.1


@dataclass(frozen=True)
class TextbookDirection:
    x: str
    y: str
    #: The direction that passes the test, if exactly one does.
    verdict: Literal["forward", "backward", "undecided"]
    #: Of "the residual is independent of the input". Forward is x → y.
    forward_p: float
    backward_p: float
    rows_fitted: int
    rows_tested: int


def textbook_direction(
    data: Data, x: str, y: str, given: Sequence[str] = (), *, seed: int = DEFAULT_SEED, progress: Progress = no_progress
) -> TextbookDirection:
    """A second opinion on `direction`, from the additive-noise test as pyGAM and hyppo compute it.

    Args:
        data: The table.
        x, y: Two columns of measurements.
        given: Columns to regress out of both first.
        seed: Picks the rows and the permutations.
        progress: Called with the share that is done. It may raise, to cancel.

    Returns:
        Both p-values, and the direction that alone passes at 5%, if there is one.
    """
    whole = read_pair(as_table(data), x, y, given, seed).thinned(_EXCESS_VARIANCE)
    if whole.rows < FEW_ROWS or whole.blurred or is_coarse(whole.x) or is_coarse(whole.y):
        raise InputError(
            f"The textbook test needs {FEW_ROWS} independent rows of two measurements, not categories or a few values. "
            "Use `direction`, which takes any columns."
        )
    pair, p_values = whole.head(_FITTED_ROWS), list[float]()
    for cause, effect in ((pair.x, pair.y), (pair.y, pair.x)):
        progress(len(p_values) / 2)
        inputs = standardised(cause.values)
        tested = inputs, _residuals(inputs, standardised(effect.values))
        factors = [gaussian_factor(values[:PERMUTATION_ROWS]) for values in tested]
        p_values.append(permutation_test(factors, seed=seed).p_value)
    forward, backward = p_values
    return TextbookDirection(
        pair.x.name,
        pair.y.name,
        "undecided" if (forward < LEVEL) == (backward < LEVEL) else "forward" if backward < LEVEL else "backward",
        forward,
        backward,
        pair.rows,
        min(pair.rows, PERMUTATION_ROWS),
    )


def _residuals(cause: Floats, effect: Floats) -> Floats:
    from pygam import LinearGAM  # brings in scipy.stats

    # An exact fit divides by zero in pyGAM's statistics, which are not used.
    with np.errstate(all="ignore"):
        return effect - LinearGAM().gridsearch(cause[:, None], effect, progress=False).predict(cause[:, None])
