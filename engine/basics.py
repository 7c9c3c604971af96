"""Types and defaults that every layer uses."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

#: One cell, in the data's own spelling.
Value = bool | int | float | str

#: Called with the share of the work that is done, from 0 to 1. It may raise, to cancel the work.
Progress = Callable[[float], None]

DEFAULT_SEED = 0
#: Half the width of a normal 95% interval, in standard errors.
NORMAL_95 = 1.959964


class Advance(float):
    """A share for `Progress` that also tells the edges of the best graph so far."""

    edges: tuple[tuple[str, str], ...]

    def __new__(cls, done: float, edges: tuple[tuple[str, str], ...] = ()) -> "Advance":
        advance = super().__new__(cls, done)
        advance.edges = edges
        return advance


def no_progress(done: float) -> None:
    """The default `Progress`: nobody is watching."""
