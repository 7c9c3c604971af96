"""What a fitted model of one variable given its parents tells the search."""

from dataclasses import dataclass

import numpy as np

from ...basics import Floats
from .regressions import Solution


@dataclass(frozen=True, eq=False)
class Conditional:
    """Arrays cover the rows where the variable and its parents are all present."""

    #: Each row's log-likelihood.
    logs: Floats
    cost: float
    #: Generalised residuals, one kind per row: what a missing parent would be correlated with.
    residuals: Floats
    #: Independent of the parents if the model is right.
    noise: Floats
    solution: Solution | None = None
    #: Whether curves plus noise of one size, on the variable's own scale, fit nearly as well as this.
    additive: bool = False
    #: Of a numeric variable with parents: its values less the fitted mean, not divided by the spread.
    errors: Floats | None = None

    @property
    def evidence(self) -> float:
        return float(self.logs.sum() - self.cost)

    def noise_at(self, shares: Floats) -> Floats:
        """Quantiles of the noise, for rows that the model gives none of their own."""
        return np.sort(self.noise)[(shares * len(self.noise)).astype(int)]
