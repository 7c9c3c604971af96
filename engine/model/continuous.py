"""Numbers: a smooth mean, plus noise of the observed shape times a spread that may vary with the inputs."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr

from ..basics import DEFAULT_SEED, Floats
from ..stats.population import representative_rows
from ..stats.regression.families import Gaussian, Spread
from ..table.column import Column
from .expansion import Expansion
from .mechanism import InputValues, Limits, broken_line, confine, normal_noise, tamed
from .ridges import search_with_ridges
from .surface import Surface
from .surface_search import SurfaceSearch

#: Rows at zero, in a column that has nothing below, from which zero counts as a floor.
_PILE_SHARE = 0.01
_STRAY_SHARE = 0.001
_FEWEST_FOR_SPREAD = 50
_UNCENSORING_STEPS = 16


@dataclass(frozen=True, eq=False)
class NoiseShape:
    """The residuals' quantiles against normal scores: an invertible map from standard normal noise."""

    scores: Floats
    residuals: Floats

    @classmethod
    def of(cls, residuals: Floats) -> "NoiseShape":
        reach = np.sqrt(2 * np.log(len(residuals))) * 0.8
        scores = np.linspace(-reach, reach, 2 * int(np.clip(len(residuals) ** 0.3, 2, 20)) + 1)
        # The added slope keeps the map invertible where residuals tie.
        quantiles = np.quantile(residuals, ndtr(scores)) + 1e-6 * scores
        # Interpolation must not move the mean.
        grid = np.linspace(-6, 6, 601)
        mean = np.average(broken_line(grid, scores, quantiles), weights=np.exp(-(grid**2) / 2))
        return cls(scores, quantiles - mean + residuals.mean())

    def residual(self, noise: Floats) -> Floats:
        return broken_line(noise, self.scores, self.residuals)

    def noise(self, residual: Floats) -> Floats:
        return broken_line(residual, self.residuals, self.scores)

    def log_density(self, noise: Floats) -> Floats:
        slopes = np.gradient(self.residuals, self.scores)
        return -(noise**2) / 2 - np.log(np.sqrt(2 * np.pi) * np.interp(noise, self.scores, slopes))


@dataclass(frozen=True, eq=False)
class Continuous:
    inputs: tuple[str, ...]
    mean: Surface
    log_spread: Surface
    #: The range of the log spread in the data. It is held there, because an extrapolated spread explodes.
    spread_limits: tuple[float, float]
    shape: NoiseShape
    #: The mean and the spread are those of the logarithm.
    logged: bool = False
    #: In the data. Only a logged mean is held back beyond it.
    largest: float = np.inf
    #: Values are rounded, and values under the floor are raised to it.
    whole: bool = False
    floor: float = -np.inf

    def _mean_and_spread(self, inputs: InputValues, count: int) -> tuple[Floats, Floats]:
        mean, log_spread = self.mean(inputs, count), np.clip(self.log_spread(inputs, count), *self.spread_limits)
        return tamed(mean, self.largest) if self.logged else mean, np.exp(log_spread)

    def draw(self, random: np.random.Generator, count: int) -> Floats:
        return normal_noise(random, count)

    def evaluate(self, inputs: InputValues, noise: Floats) -> Floats:
        mean, spread = self._mean_and_spread(inputs, len(noise))
        values = mean + spread * self.shape.residual(noise[:, 0])
        values = np.exp(np.minimum(values, 700)) if self.logged else values
        return np.maximum(np.round(values) if self.whole else values, self.floor)

    def recover(self, inputs: InputValues, bounds: Limits, noise: Floats) -> tuple[Floats, Floats]:
        mean, spread = self._mean_and_spread(inputs, len(noise))
        low, high = (np.ceil(bounds[0]) - 0.5, np.floor(bounds[1]) + 0.5) if self.whole else bounds
        possible = (high > 0 if self.logged else high >= self.floor) & (low <= high)
        low = np.where(low <= self.floor, -np.inf, low)
        exact = low == high
        if self.logged:
            low, high = np.log(np.maximum(low, 1e-300)), np.log(np.maximum(high, 1e-300))
        recovered = self.shape.noise((high - mean) / spread)
        weight = self.shape.log_density(recovered) - np.log(spread) - (high if self.logged else 0)
        if not exact.all():
            confined, mass = confine(noise[:, 0], self.shape.noise((low - mean) / spread), recovered)
            recovered, weight = np.where(exact, recovered, confined), np.where(exact, weight, mass)
        return recovered[:, None], np.where(possible, weight, -np.inf)

    def redrawn(self, random: np.random.Generator) -> "Continuous":
        # The limits are widened so that they do not undo the draw, which for a constant spread they would.
        limits = self.spread_limits[0] - 0.5, self.spread_limits[1] + 0.5
        return replace(
            self, mean=self.mean.redrawn(random), log_spread=self.log_spread.redrawn(random), spread_limits=limits
        )


def continuous_forms(column: Column, inputs: Expansion) -> list[tuple[Continuous, float]]:
    """Each form worth trying, with its degrees of freedom: the values as they are, and logged if that may suit."""
    values = column.values
    whole = column.kind == "count"
    floor = 0.0 if whole or (values.min() == 0 and np.mean(values == 0) > _PILE_SHARE) else -np.inf
    latent = _uncensored(values, inputs) if floor == 0 and not whole else values
    plain, freedom = _location_and_scale(latent, inputs)
    forms = [(replace(plain, whole=whole, floor=floor), freedom)]
    is_skewed = values.min() > 0 and values.max() > 4 * values.min() and values.mean() > np.median(values)
    # `effect` adds its intercepts to the values as they are, and one question should have one answer.
    if is_skewed and not (inputs.absorbed and _stays_positive(plain, inputs)):
        logged, freedom = _location_and_scale(np.log(values), inputs)
        forms.append((replace(logged, logged=True, largest=values.max(), whole=whole), freedom))
    return forms


def _stays_positive(form: Continuous, inputs: Expansion) -> bool:
    noise = normal_noise(np.random.default_rng(DEFAULT_SEED), inputs.rows)
    return bool(np.mean(form.evaluate(inputs.values, noise) <= 0) < _STRAY_SHARE)


def _uncensored(values: Floats, inputs: Expansion) -> Floats:
    """Each zero replaced by a draw of what it would be without the floor: Tobin's model, by stochastic EM."""
    zero = values == 0
    noise = normal_noise(np.random.default_rng(DEFAULT_SEED), int(zero.sum()))[:, 0]
    mean, latent = SurfaceSearch(inputs), values.copy()
    for step in range(_UNCENSORING_STEPS):
        mean.step(Gaussian(latent), searching=step % 6 == 5)
        centre, spread = mean.fitted[zero], np.std(latent - mean.fitted) + 1e-9 * values.std()
        latent[zero] = centre + spread * confine(noise, np.full(len(noise), -np.inf), -centre / spread)[0]
    return latent


def _location_and_scale(values: Floats, inputs: Expansion) -> tuple[Continuous, float]:
    mean, spread = search_with_ridges(inputs, values), SurfaceSearch(inputs, every_line=False)
    smallest = 1e-7 * values.std()

    def fit_spread(searches: tuple[bool, ...]) -> None:
        sizes = Spread(np.maximum(np.abs(values - mean.fitted), smallest))
        if not spread.terms:
            spread.fitted = np.full(len(values), sizes.link(sizes.target.mean()))
        for searching in searches:
            spread.step(sizes, searching)

    noisy = len(values) >= _FEWEST_FOR_SPREAD and np.std(values - mean.fitted) > 100 * smallest
    fit_spread((noisy, False, False))
    # Weighting by precision would let the quiet levels speak for all.
    if spread.terms and not inputs.absorbed:
        for searching in (True, False):
            weights = np.exp(-2 * np.maximum(spread.fitted - np.median(spread.fitted), -3))
            mean.step(Gaussian(values, weights / weights.mean()), searching)
            fit_spread((searching, False))
    # Residuals are smaller than the noise, by the freedom that the mean used up. A level's only row has none.
    shown = np.ones(len(values), bool)
    for cause in inputs.absorbed:
        shown &= (np.bincount(cause.levels)[cause.levels] > 1) | (not cause.confounds)
    shown |= not shown.any()
    inflation = np.sqrt(shown.sum() / max(len(values) - mean.freedom, 1))
    residuals = ((values - mean.fitted) * np.exp(-spread.fitted) * inflation)[shown]
    if inputs.weights is not None:
        residuals = residuals[representative_rows(inputs.weights[shown], np.argsort(residuals), len(residuals))]
    shape = NoiseShape.of(residuals)
    limits = float(spread.fitted.min()), float(spread.fitted.max())
    return Continuous(
        tuple(inputs.values), mean.surface(), spread.surface(), limits, shape
    ), mean.freedom + spread.freedom
