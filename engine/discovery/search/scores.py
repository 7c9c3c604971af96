"""The local score: the log evidence for a variable given its parents, less the cost of their edges."""

from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from ...basics import Floats, Integers, Mask
from ...stats.units import resemblance, typical_size
from ...table.column import Column
from .. import tuning
from .batches import Interventions, has_batch
from .budget import work_of
from .conditional import Conditional
from .hurdle import Hurdle
from .levelled import levelled_conditional
from .local_score import Scored, as_bits, fewest_rows, members
from .numeric import numeric_conditional, numeric_marginal
from .variables import variable_for

_RESIDUAL_BYTES = 32_000_000
_NEGLIGIBLE_EFFECT = 1.1


def factor_places(variables: int) -> Integers:
    return (tuning.FACTORS * np.array(list(members(variables)), int)[:, None] + np.arange(tuning.FACTORS)).ravel()


class Worth(NamedTuple):
    """By parent, the fit that is lost without a part of a regression, in multiples of an edge's cost."""

    curves: dict[int, float]
    #: Of the numeric parents, and only if the noise is additive.
    additive_bends: dict[int, float]


class Scores:
    """`choices` is the number of variables that parents are picked from, if these columns are not all of them."""

    def __init__(self, columns: Sequence[Column], density: float, seed: int, choices: int = 0) -> None:
        random = np.random.default_rng(seed)
        self.variables = [variable_for(column, random) for column in columns]
        self.rows = len(columns[0].values)
        self._has_gaps = not all(variable.present.all() for variable in self.variables)
        # A line costs half the log of the rows, and an edge the log of the number of parents to choose from.
        line = np.log(self.rows) / 2
        self.edge_cost = float((line + np.log(max(len(columns), choices, 5))) * tuning.DENSITY_STEP**-density)
        #: What an edge costs beyond its line.
        self.price = self.edge_cost - line
        self.factors = np.concatenate([variable.factors for variable in self.variables], dtype=np.float32)
        self.correlations = (self.factors @ self.factors.T).astype(float) / self.rows
        self.units = columns[0].units
        #: How far each variable's rows are alike within units. The unit itself has no chance link to them.
        self._alike = [
            0.0
            if self.units is None or _names_units(column, self.units)
            else _most_alike(variable.factors[:3, variable.present], self.units[variable.present])
            for column, variable in zip(columns, self.variables, strict=True)
        ]
        self._hurdles = {place: Hurdle(one.pile) for place, one in enumerate(self.variables) if one.pile}
        self.marginals = [self.conditional_on(child, 0, self.rows_of(1 << child)) for child in range(len(columns))]
        self.interventions = Interventions(columns, self.conditional_on) if has_batch(columns) else None
        self._scored: dict[tuple[int, int], Scored] = {}
        self._worths: dict[tuple[int, int], Worth] = {}
        self._residuals = LRUCache[tuple[int, int], Floats](_RESIDUAL_BYTES, attrgetter("nbytes"))

    def rows_of(self, bits: int) -> Mask | slice:
        if not self._has_gaps:
            return slice(None)
        return np.all([self.variables[place].present for place in members(bits)], axis=0)

    def can_fit(self, child: int, parents: int) -> bool:
        rows = self.variables[child].present[self.rows_of(parents | 1 << child)]
        return not parents or len(rows) >= fewest_rows(parents.bit_count())

    def conditional(self, child: int, parents: int) -> Conditional:
        rows = self.rows_of(parents | 1 << child)
        if self.interventions:
            return self.interventions.conditional(child, parents, rows)
        return self.conditional_on(child, parents, rows) if parents else self.marginals[child]

    def conditional_on(self, child: int, parents: int, rows: Mask | slice) -> Conditional:
        """One mechanism for all these rows."""
        variable, given = self.variables[child], [self.variables[place] for place in members(parents)]
        if variable.levelled:
            return levelled_conditional(variable, given, rows, self.marginals[child].cost if parents else 0)
        if child in self._hurdles:
            return self._hurdles[child].conditional(given, rows)
        if not parents:
            return numeric_marginal(variable, rows)
        marginal = self.marginals[child]
        logs = marginal.logs[rows[variable.present]] if isinstance(rows, np.ndarray) else marginal.logs
        return numeric_conditional(variable, given, rows, (logs, marginal.cost))

    def local_score(self, child: int, parents: int) -> Scored:
        if (child, parents) not in self._scored:
            self._scored[child, parents] = self._fitted(child, parents)
        return self._scored[child, parents]

    def is_set(self, child: int, parents: int) -> bool:
        """Whether some batch sets the child, in a family that has been scored."""
        return bool(self.interventions and self.interventions.setting(child, parents).any())

    def worth(self, child: int, parents: int) -> Worth:
        """Of a family that has been scored. Empty where its model is no regression."""
        return self._worths.get((child, parents), Worth({}, {}))

    def residuals(self, child: int, parents: int) -> Floats:
        """Centred, one kind per row. Only those of recent fits are kept, to bound memory."""
        kept = self._residuals.get((child, parents))
        residuals = self.conditional(child, parents).residuals.astype(np.float32) if kept is None else kept
        return residuals - residuals.mean(axis=1, keepdims=True)

    def _fitted(self, child: int, parents: int) -> Scored:
        count, logs = parents.bit_count(), np.full(self.rows, np.nan, np.float32)
        if not self.can_fit(child, parents):
            return Scored(parents, logs, 1e9 * count, -1e9 * count, self._has_gaps, self.units)
        model = self.conditional(child, parents)
        logs[self.rows_of(parents | 1 << child)] = model.logs
        self._residuals[child, parents] = model.residuals.astype(np.float32)
        size = len(model.solution.coefficients) if model.solution else 0
        work = work_of(self.rows, count, size, self.variables[child].levelled) * (1 + (child in self._hurdles))
        effects = self._design_effects(child, parents, model)
        if model.solution:
            worth = self._worths[child, parents] = Worth({}, {})
            for place, parent in enumerate(members(parents)):
                curve, bends = (fit / effects[parent] for fit in model.solution.worth(place))
                worth.curves[parent] = curve / self.edge_cost
                if model.additive and not self.variables[parent].levelled:
                    worth.additive_bends[parent] = bends / self.edge_cost
        cost = model.cost + self.price * count
        # Chance gains that many times more from such parents, so what they add to the cost is multiplied too.
        if inflated := as_bits(parent for parent, effect in effects.items() if effect > _NEGLIGIBLE_EFFECT):
            added = max(cost - self.local_score(child, parents & ~inflated).cost, self.edge_cost * inflated.bit_count())
            cost += added * (np.mean([effects[parent] for parent in members(inflated)]) - 1)
        return Scored(parents, logs, cost, model.logs.sum() - cost, self._has_gaps, self.units, work)

    def _design_effects(self, child: int, parents: int, model: Conditional) -> dict[int, float]:
        if self.units is None:
            return dict.fromkeys(members(parents), 1.0)
        units = self.units[self.rows_of(parents | 1 << child)]
        others = (typical_size(units) - 1) * _most_alike(model.residuals, units)
        return {parent: 1 + others * self._alike[parent] for parent in members(parents)}


def _most_alike(curves: Floats, units: Integers) -> float:
    return max((resemblance(curve, units) for curve in curves), default=0.0)


def _names_units(column: Column, units: Integers) -> bool:
    return column.kind == "nominal" and len(np.unique(column.values)) == len(np.unique(units)) == len(
        np.unique(column.values + 1j * units)
    )
