"""Penalised fits with their Occam cost, so that likelihood less cost approximates the log evidence.

They stop after a few steps, because a search makes thousands of them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...basics import Floats, Integers, Mask
from ...stats.regression.families import Multinomial, Ordinal, cross_products
from ...stats.regression.penalised import SEPARATION_RIDGE, PenalisedFit, Penalty, inverse_root, maximise
from .. import tuning
from .variables import Variable


@dataclass(frozen=True, eq=False)
class ParentFeatures:
    """One row of `features` per coefficient. The first `free` are the constant and the lines, in group 0."""

    features: Floats
    penalty: Penalty
    #: The place among the parents of the one that each feature belongs to, or -1.
    owners: Integers
    free: int

    @property
    def lasting(self) -> Mask:
        """The first bends of each parent, which may matter again once interactions have shrunk the noise."""
        return (self.owners >= 0) & (self.penalty.groups != np.concatenate([[-1, -1, -1], self.penalty.groups])[:-3])

    def extended(self, blocks: Sequence[tuple[Floats, Floats]]) -> "ParentFeatures":
        """With a new group for each pair of features and their roughness."""
        sizes, (fixed, tuned, groups) = [len(roughness) for _, roughness in blocks], self.penalty
        penalty = Penalty(
            np.append(fixed, np.zeros(sum(sizes))),
            np.concatenate([tuned, *(tuning.FIRST_PENALTY * roughness for _, roughness in blocks)]),
            np.append(groups, np.repeat(groups.max() + 1 + np.arange(len(sizes)), sizes)),
        )
        features = np.concatenate([self.features, *(features for features, _ in blocks)])
        return ParentFeatures(features, penalty, np.append(self.owners, np.full(sum(sizes), -1)), self.free)


def additive_design(parents: Sequence[Variable], rows: Mask | Integers | slice, most_curves: int) -> ParentFeatures:
    lined = [place for place, parent in enumerate(parents) if parent.ordered and parent.levels > 1]
    bends = [slice(1, most_curves) if parent.ordered else slice(None) for parent in parents]
    roughness = [parent.roughness[bend] for parent, bend in zip(parents, bends, strict=True)]
    owners = np.repeat(np.arange(len(parents)), [len(part) for part in roughness])
    features = [np.ones((1, len(parents[0].present))), *(parents[place].curves[:1] for place in lined)]
    features += [parent.curves[bend] for parent, bend in zip(parents, bends, strict=True)]
    free = 1 + len(lined)
    tuned = np.concatenate([np.zeros(free), tuning.FIRST_PENALTY * np.concatenate(roughness)])
    penalty = Penalty(1e-6 * (tuned == 0), tuned, np.concatenate([np.zeros(free, int), owners + 1]))
    return ParentFeatures(
        np.concatenate([part[:, rows] for part in features]), penalty, np.concatenate([[-1, *lined], owners]), free
    )


@dataclass(frozen=True, eq=False)
class Solution:
    #: With the penalties that were chosen.
    design: ParentFeatures
    coefficients: Floats
    #: Its cross-products are the coefficients' covariance.
    root: Floats
    cost: float
    #: The log-likelihood that was maximised, less the cost.
    evidence: float

    def worth(self, parent: int) -> tuple[float, float]:
        """By Wald's test, the log-likelihood that is lost without this parent's curve, and without its bends."""
        own = np.flatnonzero(self.design.owners == parent)[::-1]
        root = self.root[:, own]
        losses = (inverse_root(root.T @ root) @ self.coefficients[own]) ** 2 / 2
        return float(losses.sum()), float(losses[:-1].sum())


def occam_cost(fit: PenalisedFit, free: int, variance: float = 1.0) -> float:
    """The cost of the penalised coefficients, which follow the `free` ones."""
    penalties = fit.penalty.total[free:]
    volume = -np.log(fit.root.diagonal()[free:] ** 2 * penalties).sum()
    return float(volume + penalties @ fit.coefficients[free:] ** 2 / variance) / 2


def _smoothing_cost(fit: PenalisedFit, free: int) -> float:
    """With the cost of choosing how smooth each group is."""
    return occam_cost(fit, free, fit.variance) + np.minimum(np.bincount(fit.penalty.groups, fit.freedom)[1:], 1).sum()


def least_squares(
    design: ParentFeatures, response: Floats, weights: Floats | None, steps: int = tuning.SMOOTHING_STEPS
) -> Solution:
    """The better of the penalised fit and the lines alone. Each line costs what BIC charges.

    Features that the penalty has all but removed are left out of the solution, which speeds up what follows.
    """
    rows, free = len(response), design.free
    features = design.features
    if weights is not None:
        scale = np.sqrt(weights / weights.mean())
        features, response = features * scale, response * scale
    gram, moments, total = features @ features.T, features @ response, float(response @ response)
    floor = 1e-12 * rows
    kept, penalty, lasting = np.arange(len(gram)), design.penalty, design.lasting
    for steps_left in reversed(range(steps)):
        fit = maximise(cross_products(gram, moments, total + floor, rows), penalty, steps=1)
        if steps_left:
            penalty = fit.retuned()
            alive = (fit.freedom * fit.penalty.tuned >= tuning.LEAST_FREEDOM * penalty.tuned) | lasting[kept]
            if not alive.all():
                kept, penalty, moments, gram = kept[alive], penalty.picked(alive), moments[alive], gram[alive][:, alive]
    design = ParentFeatures(
        design.features[kept] if len(kept) < len(features) else design.features, penalty, design.owners[kept], free
    )
    lines = (free - 1) / 2 * np.log(rows)
    # A nominal parent has no line, so its levels are no optional extra.
    cost = lines + tuning.OPTION_COST * (free > design.owners.max() + 1) + _smoothing_cost(fit, free)
    root, coefficients, variance = fit.root, fit.coefficients, max(-2 * fit.log_likelihood, floor) / rows
    whitened = root[:free] @ moments
    straight_variance = max(float(total - whitened @ whitened), floor) / rows
    if rows / 2 * np.log(straight_variance / variance) < cost - lines:
        coefficients, variance, cost = whitened @ root[:free], straight_variance, lines
        root[free:] = np.eye(len(root))[free:]
    return Solution(design, coefficients, variance**0.5 * root, cost, -rows / 2 * np.log(variance) - cost)


def logit_fit(family: Ordinal | Multinomial, design: ParentFeatures, counts: Floats) -> tuple[Floats, Solution]:
    """Each row's shares of the levels, and the solution. `counts` says how many rows each stands for."""
    likelihood = family.on(design.features, counts)
    penalty = design.penalty._replace(fixed=SEPARATION_RIDGE + design.penalty.tuned / 100)
    fit = maximise(likelihood, penalty, steps=tuning.LOGIT_STEPS, tolerance=1.0)
    free = int(np.sum(fit.penalty.groups == 0))
    cost = (free - len(family.outcomes) + 1) / 2 * np.log(counts.sum()) + _smoothing_cost(fit, free)
    fitted = replace(design, owners=design.owners[likelihood.layout])
    solution = Solution(fitted, fit.coefficients, fit.root, cost, fit.log_likelihood - cost)
    return family.shares(design.features, fit.coefficients), solution


def score_evidence(z_squares: Floats, signal: Floats) -> Floats:
    """The log Bayes factor from independent score tests on the last axis, whose z² would average 1 + `signal`."""
    return (z_squares @ (signal / (1 + signal)) - (z_squares > 0) @ np.log1p(signal)) / 2
