"""One mechanism laid open: its curves, how well it predicts, and whether its noise looks independent of its inputs."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..basics import DEFAULT_SEED, Floats, Progress, no_progress
from ..errors import InputError
from ..estimation.outcome import Outcome
from ..model.equation import Equation
from ..model.fitting import fit_mechanism
from ..model.mechanism import Mechanism, World
from ..model.model import Model
from ..model.roots import commonest_levels
from ..stats.independence import FEW_ROWS, holm, independence
from ..stats.kernels import gaussian_factor, indicator_factor
from ..stats.rows import take, without_gaps
from ..table.column import Column

_MOST_ROWS, _TESTED_ROWS, _AVERAGED_ROWS, _CURVE_POINTS, _DRAWS = 8_000, 2_000, 1_000, 25, 100
#: A category's noise has one term per level.
_TESTED_TERMS = 5


@dataclass(frozen=True, eq=False)
class MechanismCheck:
    name: str
    #: What the curves show: the variable's number, or the chance of each of its levels.
    outcomes: tuple[Outcome, ...]
    #: By parent: its encoded values, and at each the average of every outcome with the other inputs as they are.
    curves: dict[str, tuple[Floats, Floats]]
    #: The share of variation explained in a fifth of the rows, by a fit to the rest. None without enough data.
    explained: float | None
    #: By input, the p-value of "the noise is independent of it", corrected for testing them all.
    noise_p_values: dict[str, float]


def check_mechanism(
    model: Model, name: str, *, seed: int = DEFAULT_SEED, progress: Progress = no_progress
) -> MechanismCheck:
    """How well one variable's mechanism fits the data.

    Args:
        model: From `fit`, `parse_model` or `with_equations`.
        name: The variable.
        seed: For the draws of noise.
        progress: Called with the share done.

    Returns:
        The share of variation `explained` in held-out rows, the `noise_p_values` of the tests that its noise is
        independent of each cause, and its `curves`.
    """
    model.graph.require(name)
    mechanism, random = model.mechanisms[name], np.random.default_rng(seed)
    columns = [replace(model.columns[other], units=model.units) for other in (name, *mechanism.inputs)]
    complete = np.flatnonzero(without_gaps(columns))
    if len(complete) == 0:
        raise InputError(f"No row has “{name}” together with all its causes.")
    effect, *causes = take(columns, complete[:_MOST_ROWS])
    outcomes: tuple[Outcome, ...] = (Outcome.of(effect),)
    if outcomes[0].is_chance and len(effect.levels) > 2:
        outcomes = tuple(Outcome.of(effect, level) for level in effect.levels)

    def scores(values: Floats) -> Floats:
        return np.array([outcome.scores(values) for outcome in outcomes])

    others = {cause.name: np.resize(cause.values, _AVERAGED_ROWS) for cause in causes}
    noise, curves = mechanism.draw(random, _AVERAGED_ROWS), {}
    for done, cause in enumerate(cause for cause in causes if cause.name in model.parents[name]):
        progress(done / (len(causes) + 1))
        at = np.unique(cause.values)
        if cause.kind == "nominal":
            at = at[np.isin(at, commonest_levels(cause))]
        if len(at) > _CURVE_POINTS and not cause.levels:
            low, high = np.quantile(cause.values, [0.01, 0.99])
            at = np.linspace(low, high, _CURVE_POINTS)
        drawn = (mechanism.evaluate({**others, cause.name: np.full(_AVERAGED_ROWS, value)}, noise) for value in at)
        curves[cause.name] = at, np.array([scores(values[~np.isnan(values)]).mean(axis=1) for values in drawn]).T

    if isinstance(mechanism, Equation) or not causes or len(effect.values) < 2 * FEW_ROWS + 2 * len(causes):
        return MechanismCheck(name, outcomes, curves, None, {})
    groups = np.arange(len(effect.values)) if effect.units is None else pd.factorize(effect.units)[0]
    held_out = groups < max((groups.max() + 1) // 5, 1)
    # A unit that is an input must have been seen, and a single one cannot be split.
    if held_out.all() or any(
        cause.kind == "nominal" and not np.isin(cause.values[held_out], cause.values[~held_out]).any()
        for cause in causes
    ):
        held_out = np.arange(len(groups)) < len(groups) // 5
    cut = int(held_out.sum())
    (tested, *tested_causes), (trained, *trained_causes) = (
        take([effect, *causes], np.flatnonzero(rows)) for rows in (held_out, ~held_out)
    )
    refitted = fit_mechanism(trained, trained_causes)
    repeated = {cause.name: np.repeat(cause.values, _DRAWS) for cause in tested_causes}
    drawn_scores = scores(refitted.evaluate(repeated, np.tile(refitted.draw(random, _DRAWS), (cut, 1))))
    truth, predicted = scores(tested.values), drawn_scores.reshape(len(outcomes), cut, _DRAWS).mean(axis=2)
    total = np.sum((truth - scores(trained.values).mean(axis=1, keepdims=True)) ** 2)
    explained = float(1 - np.sum((truth - predicted) ** 2) / total) if total else None
    return MechanismCheck(name, outcomes, curves, explained, _noise_p_values(mechanism, [effect, *causes], random))


def _noise_p_values(mechanism: Mechanism, columns: list[Column], random: np.random.Generator) -> dict[str, float]:
    effect, *causes = take(columns, slice(_TESTED_ROWS))
    inputs: World = {cause.name: cause.values for cause in causes}
    noise, _ = mechanism.recover(inputs, (effect.values, effect.values), mechanism.draw(random, len(effect.values)))
    terms = [gaussian_factor(term) for term in noise.T[:_TESTED_TERMS]]
    factors = [(indicator_factor if cause.levels else gaussian_factor)(cause.values) for cause in causes]
    p_values = [independence([factor, term], units=effect.units).p_value for factor in factors for term in terms]
    return dict(zip(inputs, holm(p_values).reshape(len(causes), -1).min(axis=1).tolist(), strict=True))
