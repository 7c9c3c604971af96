"""Additive spline regression of any column on any others, from one Gram matrix."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
from scipy.special import fdtrc

from ..basics import Floats, Integers
from ..table.column import Column
from .basis import DEFAULT_SIZE, Basis, basis_for
from .blocks import blocks
from .regression.penalised import RIDGE, PenalisedFit, smooth
from .units import design_effect

_TESTED_CURVES = (1, 3)


class AdditiveRegression:
    """Columns must have no gaps. After the one pass over the rows, a fit costs the same at any row count.

    The child is regressed as a number, so a nominal column can only be a parent.
    """

    def __init__(
        self, columns: Sequence[Column], size: int = DEFAULT_SIZE, basis: Callable[[Column, int], Basis] = basis_for
    ) -> None:
        self.values = {column.name: column.values for column in columns}
        self.rows, self._units = len(columns[0].values), columns[0].units
        # Leave at least two rows per coefficient when every other column is a parent.
        size = int(np.clip(self.rows // (2 * len(columns)), 1, size))
        self.bases = {column.name: basis(column, size) for column in columns}
        self._centres = {name: values.mean() for name, values in self.values.items()}
        # Each column takes one place for its own values, then one per curve.
        widths = [1 + basis.size for basis in self.bases.values()]
        self._starts = dict(zip(self.bases, np.cumsum([0, *widths]).tolist(), strict=False))
        products, sums = np.zeros((sum(widths), sum(widths))), np.zeros(sum(widths))
        for block in blocks(self.rows):
            design = np.column_stack([self._expanded(name, block) for name in self.bases])
            products += design.T @ design
            sums += design.sum(axis=0)
        self._means = sums / self.rows
        self._gram = products - np.outer(sums, self._means)
        self._fits: dict[tuple[str, tuple[str, ...]], PenalisedFit] = {}

    def _expanded(self, name: str, block: slice) -> Floats:
        values = self.values[name][block]
        return np.column_stack([values - self._centres[name], self.bases[name](values)])

    def _places(self, names: Iterable[str]) -> Integers:
        return np.array([self._starts[name] + 1 + k for name in names for k in range(self.bases[name].size)], int)

    def fit(self, child: str, parents: Iterable[str]) -> PenalisedFit:
        """Terms are in the order of the sorted parents. Coefficients are in the child's units."""
        key = child, tuple(sorted(parents))
        if key not in self._fits:
            x, y = self._places(key[1]), self._starts[child]
            roughness = [self.bases[name].roughness for name in key[1]]
            self._fits[key] = smooth(self._gram[np.ix_(x, x)], self._gram[x, y], self._gram[y, y], self.rows, roughness)
        return self._fits[key]

    def variance(self, child: str, parents: Iterable[str]) -> float:
        return -2 * self.fit(child, parents).log_likelihood / (self.rows - 1)

    def term(self, child: str, parents: Iterable[str], parent: str, at: Floats) -> Floats:
        """One parent's fitted curve, centred on the data."""
        ordered = sorted(parents)
        places = self._places([parent])
        coefficients = self.fit(child, ordered).coefficients[np.isin(self._places(ordered), places)]
        basis = self.bases[parent]
        curve = np.concatenate([basis(at[block]) @ coefficients for block in blocks(len(at))])
        return curve - self._means[places] @ coefficients

    def predict(self, child: str, at: Mapping[str, Floats]) -> Floats:
        """The fit of the child on the columns named in `at`, at those values."""
        return self._centres[child] + sum(self.term(child, at, name, values) for name, values in at.items())

    def residuals(self, child: str, parents: Iterable[str]) -> Floats:
        return self.values[child] - self.predict(child, {name: self.values[name] for name in parents})

    def design_effects(self, child: str, parents: Iterable[str]) -> dict[str, float]:
        """For each parent, how many times more its curve varies by chance than it would in independent rows."""
        effects = dict.fromkeys(parents, 1.0)
        if self._units is not None and effects:
            residuals = self.residuals(child, effects)
            for name in effects:
                curves = self.bases[name](self.values[name]).T[: _TESTED_CURVES[-1]]
                effects[name] = max((design_effect(curve, residuals, self._units) for curve in curves), default=1.0)
        return effects

    def term_p_values(self, child: str, parents: Iterable[str]) -> dict[str, float]:
        """For each parent, the p-value of "its curve is flat", given the other parents.

        Tests on a penalised fit run low, because the data chose the smoothness. These are exact partial
        F-tests of the line, of the three smoothest curves and of all, merged by the Cauchy rule.
        """
        ordered = sorted(parents)
        x, y = self._places(ordered), self._starts[child]
        inverse = np.linalg.inv(self._gram[np.ix_(x, x)] + RIDGE * self.rows * np.eye(len(x)))
        inverse = (inverse + inverse.T) / 2
        coefficients = inverse @ self._gram[x, y]
        spare = max(self.rows - 1 - len(x), 1)
        variance = max(self._gram[y, y] - coefficients @ self._gram[x, y], 1e-14 * self._gram[y, y], 1e-300) / spare
        p_values, effects = dict.fromkeys(ordered, 1.0), self.design_effects(child, ordered)
        units = self.rows if self._units is None else len(np.unique(self._units))
        for name in ordered:
            own = np.flatnonzero(np.isin(x, self._places([name])))
            if len(own) == 0:
                continue
            precision = np.linalg.inv(inverse[np.ix_(own, own)])
            # Where another parent's levels fix this one, rounding error is all that is left of it.
            precision = (precision + precision.T) / 2 + 1e-6 * np.linalg.norm(precision) * np.eye(len(own))
            gains = np.cumsum((np.linalg.cholesky(precision).T @ coefficients[own]) ** 2)
            smoothest_first = self.bases[name].roughness[0] == 0
            sizes = np.array([*(k for k in _TESTED_CURVES if smoothest_first and k < len(own)), len(own)])
            # The part of the variance that is due to the units is estimated from them alone (Satterthwaite 1946).
            freedom = min(spare, max(units - 2, 1) / max(1 - 1 / effects[name], 1e-6) ** 2)
            ratios = gains[sizes - 1] / sizes / (variance * effects[name])
            p_values[name] = cauchy_combination(fdtrc(sizes, freedom, ratios))
        return p_values


def cauchy_combination(p_values: Floats) -> float:
    """One p-value from several that may be dependent (Liu and Xie 2020)."""
    return float(cauchy_combinations(np.ravel(p_values)))


def cauchy_combinations(p_values: Floats) -> Floats:
    """One for each row."""
    statistics = np.mean(1 / np.tan(np.pi * np.clip(p_values, 1e-300, 1 - 1e-9)), axis=-1)
    return np.arctan2(1, statistics) / np.pi
