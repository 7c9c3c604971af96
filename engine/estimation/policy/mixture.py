"""The interval around a forecast that averages over several models."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import stdtr

from ...basics import Floats


def mixture_margin(chances: Floats, errors: Floats, offsets: Floats | float = 0.0, freedom: float = np.inf) -> float:
    """The distance that holds 95% of a mixture of Student's distributions, with these scales and centres."""
    scale = float(np.max(np.abs(offsets) + 5 * errors))
    errors = errors.clip(1e-12 * scale)

    def excess(width: float) -> float:
        inside = stdtr(freedom, (width - offsets) / errors) - stdtr(freedom, (-width - offsets) / errors)
        return float(chances @ inside) - 0.95

    return float(brentq(excess, 0, scale, xtol=1e-12 * scale, rtol=1e-6)) if scale else 0.0
