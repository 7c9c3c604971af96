"""Why is this row unusual? Its outcome's departure from the average, divided among the variables' own noise.

The parts are Shapley values, after Budhathoki, Minorics, Blöbaum and Janzing (2022): start from a random unit, swap in
this unit's noise one variable at a time, in random order, and credit each variable with the step that it makes.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..basics import DEFAULT_SEED
from ..errors import NotIdentified
from ..estimation.duration import refuse_duration
from ..estimation.outcome import Outcome
from ..model.abduction import abduct
from ..model.confounding import unidentified
from ..model.evidence import Evidence
from ..model.model import Model
from ..model.simulation import draw_terms, evaluate
from .counterfactual import assumptions, exactly_observed

_MOST_ORDERS, _FEWEST_ORDERS, _MOST_CELLS = 4_000, 200, 2_000_000


@dataclass(frozen=True)
class Attribution:
    outcome: Outcome
    #: The unit's outcome and the population's average. The parts add up to their difference.
    actual: float
    typical: float
    #: The share of the population whose outcome is lower.
    share_below: float
    #: By variable, largest first, and the sampling error of each.
    parts: dict[str, float]
    standard_errors: dict[str, float]
    assumptions: tuple[str, ...]


def attribution(
    model: Model, evidence: Evidence, target: str, *, level: Any = None, seed: int = DEFAULT_SEED
) -> Attribution:
    """Divide a unit's departure from the average outcome among the variables' own noise.

    Args:
        model: From `fit` or `parse_model`.
        evidence: What is known of the unit: a row, or values and ranges by name.
        target: The outcome.
        level: The level whose chance is measured, for an outcome with levels. By default the last.
        seed: Sets the draws.

    Returns:
        The unit's and the typical outcome, and `parts` by variable that add up to their difference.
    """
    refuse_duration(target, "Attribution")
    upstream = model.upstream_of(target)
    for name in sorted(model.graph.ancestors(target)):
        if reason := unidentified(model, [name]).get(target):
            raise NotIdentified(reason)
    outcome, names = Outcome.of(model.columns[target], level), upstream.order
    orders = int(np.clip(_MOST_CELLS // len(names) ** 2, _FEWEST_ORDERS, _MOST_ORDERS))
    own, others = abduct(model, evidence, orders, seed).terms, draw_terms(upstream, orders, seed + 1)
    turns = np.random.default_rng(seed).permuted(np.tile(np.arange(len(names)), (orders, 1)), axis=1).T

    def after(swaps: int) -> np.ndarray:
        terms = {name: np.where(turns[k, :, None] < swaps, own[name], others[name]) for k, name in enumerate(names)}
        return outcome.scores(evaluate(upstream, terms)[target])

    scores = np.array([after(swaps) for swaps in range(len(names) + 1)])
    steps = dict(zip(names, np.take_along_axis(np.diff(scores, axis=0), turns, axis=0), strict=True))
    ranked = sorted((name for name in names if own[name].shape[1]), key=lambda name: -abs(steps[name].mean()))
    return Attribution(
        outcome,
        float(scores[-1].mean()),
        float(scores[0].mean()),
        float(np.mean(scores[0] < scores[-1].mean())),
        {name: float(steps[name].mean()) for name in ranked},
        {name: float(steps[name].std() / np.sqrt(orders)) for name in ranked},
        tuple(assumptions(model, [name for name in names if model.parents[name]], exactly_observed(model, evidence))),
    )
