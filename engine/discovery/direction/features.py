"""What each noise model makes of one direction, as named numbers. The combiner and the evidence table read them.

Every number is free of units. A `cost` is the entropy of cause and noise together, and a `dependence` is how far the
noise is from independent of the cause: both are lower in the true direction when the model holds.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.special import chdtrc, gammaincc, ndtri

from ...basics import Floats, Integers
from ...stats.basis import spline_basis
from ...stats.scaling import standardised
from ...table.column import Column
from . import noise_models
from .discrete import discrete_misfit, is_tied
from .margin import CURVES, Margin, bumps, entropy, log_cosh, margin_of, negentropy, upright
from .noise_models import NoiseFit
from .pair import Pair
from .reuse import Reuse
from .smoother import Smoother

#: Larger tables are subsampled to this, the most that the combiner was trained on.
MOST_ROWS = 10_000
_WAVES = 8
_WARP_CURVES = 5
_QUANTILES = np.array([0.11, 0.5, 0.89])
_CURVE_PLACES = np.linspace(0.01, 0.99, 25)

Features = dict[str, float]


class _Ranks:
    """What depends on the number of rows alone, in the order of the ranks."""

    def __init__(self, rows: int) -> None:
        shares = (np.arange(rows) + 0.5) / rows
        scores = standardised(ndtri(shares))
        basis = spline_basis(scores, min(CURVES, rows // 5))
        #: The ranks as the quantiles of a Gaussian.
        self.normal = Margin(scores, scores, Smoother.of(basis, scores))
        #: The smoothest curves of `normal`, and their derivatives.
        self.shapes = self.normal.smoother.features[1 : 1 + _WARP_CURVES]
        self.slopes = basis.curves(scores, 1).T[:_WARP_CURVES].copy()
        #: Cosines, one frequency per column.
        self.waves = np.sqrt(2) * np.cos(np.pi * np.outer(shares, np.arange(1, _WAVES + 1)))
        self.tie_breaks = 1e-10 * np.random.default_rng(0).uniform(size=rows)


_ranks_of = lru_cache(8)(_Ranks)


class _Profile:
    """What depends on one column alone, given its sorted values."""

    def __init__(self, column: Column) -> None:
        self.margin, self.places = margin_of(column.values)
        self.tied = column.kind == "nominal" or is_tied(column.values)
        self.distribution = _distribution(self.margin) | {"unordered": column.kind == "nominal"}


@dataclass(frozen=True, eq=False)
class _PairEnd:
    column: Column
    profile: _Profile
    #: Each row's place in the profile's margin.
    places: Integers


def features(pair: Pair, reuse: Reuse | None = None) -> tuple[Features, Features]:
    """For x → y and for y → x. Both columns must vary."""
    reuse = reuse or Reuse()
    ranks = _ranks_of(pair.rows)

    def end(column: Column) -> _PairEnd:
        upturned = Column(column.name, column.kind, upright(column.values))
        profile, places = reuse.sorted(_Profile, upturned), np.empty(pair.rows, int)
        places[np.argsort(upturned.values, kind="stable")] = profile.places
        return _PairEnd(upturned, profile, places)

    x, y = end(pair.x), end(pair.y)
    return _one_way(x, y, ranks), _one_way(y, x, ranks)


def _one_way(cause: _PairEnd, effect: _PairEnd, ranks: _Ranks) -> Features:
    # Rows are taken in the order of the cause, so that only the effect has to be rearranged.
    partners = np.empty_like(cause.places)
    partners[cause.places] = effect.places
    plain, normal, target = cause.profile.margin, ranks.normal, effect.profile.margin
    values, scores = target.untied[partners], normal.values[partners]

    additive = noise_models.additive(plain, values)
    absolute = noise_models.absolute_scale(plain, additive)
    student = noise_models.student_scale(plain, values, absolute)
    ranked = noise_models.additive(normal, scores)
    ranked_absolute = noise_models.absolute_scale(normal, ranked)
    warped = noise_models.post_nonlinear(normal, ranks.shapes.take(partners, 1), ranks.slopes.take(partners, 1))
    on_values = {"linear": noise_models.linear(plain, values), "additive": additive}
    on_values |= {"absolute": absolute, "student": student}
    on_ranks = {"ranked": ranked, "ranked_absolute": ranked_absolute, "warped": warped}
    tied = cause.profile.tied or effect.profile.tied
    misfit, p_value = discrete_misfit(cause.column, effect.column) if tied else (1.0, 1.0)

    groups = {
        "cause": cause.profile.distribution,
        "linear": _moments(plain, target.values[partners]),
        "additive": _curve_shape(plain, target, additive),
        "absolute": _tilts(plain, target, absolute),
        "student": _scale_shape(student) | _slices(plain, target, values, student),
        "ranked": _curve_shape(normal, normal, ranked),
        "ranked_absolute": _scale_shape(ranked_absolute),
        "quantile": _slices(normal, normal, scores, ranked),
        "warped": _scale_shape(warped),
        "discrete": {"applies": tied, "dependence": np.log(misfit + 0.5), "p_value": p_value},
    }
    found = {f"{group}.{name}": float(value) for group, own in groups.items() for name, value in own.items()}
    return found | _noise(plain, on_values, ranks) | _noise(normal, on_ranks, ranks)


def _distribution(margin: Margin) -> Features:
    rows, ordered = len(margin.values), margin.untied
    counts = np.unique(margin.values, return_counts=True)[1]
    at = ordered[(np.array([0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98]) * rows).astype(int)]
    ends = np.log(np.array([at[1] - ordered[0], ordered[-1] - at[5]]) / (at[5] - at[1]) + 0.01)
    squares = margin.values**2
    return {
        "rows": np.log(rows),
        "distinct": np.log(min(len(counts), 100)),
        "untied_share": np.log(len(counts) / rows),
        "largest_tie": np.sqrt((counts.max() - 1) / rows),
        "tie_at_end": np.sqrt((max(counts[0], counts[-1]) - 1) / rows),
        "uneven_ties": np.log1p(counts.std() / counts.mean()),
        "entropy": margin.entropy,
        "lumpiness": float(entropy(ordered, 2) - entropy(ordered, 0.25)),
        "entropy_in_range": margin.entropy - np.log(np.ptp(ordered)),
        "negentropy": np.log(margin.negentropy + 1 / rows),
        "skew": abs(margin.skew),
        "kurtosis": np.log(squares @ squares / rows),
        "middle_skew": abs(at[5] + at[1] - 2 * at[3]) / (at[5] - at[1]),
        "tails": np.log((at[6] - at[0]) / (at[4] - at[2] + 0.01)),
        "shorter_end": ends.min(),
        "longer_end": ends.max(),
    }


def _noise(cause: Margin, fits: dict[str, NoiseFit], ranks: _Ranks) -> Features:
    """Of several models at once: each array has one row for each."""
    noise = np.array([fit.noise for fit in fits.values()])
    rows = noise.shape[1]
    # Rounding makes a perfect fit leave no noise at all, in any units.
    noise = (noise - noise.sum(axis=1, keepdims=True) / rows).round(7)
    sizes = np.sqrt(np.vecdot(noise, noise) / rows)
    spread = np.log(sizes + 1e-4) + np.log([fit.scale for fit in fits.values()]).sum(axis=1) / rows
    noise *= ((sizes > 1e-5) / (sizes + 1e-12))[:, None]
    noise_entropy, squares = entropy(np.sort(noise)), noise * noise
    statistic, p_value = _dependence(cause, noise)
    # Each entry is chi-squared on one degree under independence. The rows are the noise's centre, spread, skew, tails…
    contrasts = (ranks.waves.T @ ranks.waves.take(np.argsort(noise + ranks.tie_breaks), axis=0)) ** 2 / rows
    smoothest, total = contrasts[:, :, :4].sum(axis=2) / 4, contrasts.sum(axis=(1, 2))
    found = {
        "spread": spread,
        "cost": cause.entropy + noise_entropy + spread,
        "steady_cost": spread - cause.negentropy - negentropy(noise),
        "entropy": noise_entropy,
        "skew": np.abs(np.vecdot(squares, noise)) / rows,
        "kurtosis": np.log(np.vecdot(squares, squares) / rows + 0.1),
        "dependence": log_dependence(statistic),
        "p_value": p_value,
        "fine_p_value": chdtrc(_WAVES**2, total),
        "centre_dependence": np.log(smoothest[:, 0] + 1),
        "spread_dependence": np.log(smoothest[:, 1] + 1),
        "shape_dependence": np.log(smoothest[:, 2:5].sum(axis=1) / 3 + 0.5),
        "fine_dependence": np.log(total / _WAVES**2 + 0.2),
    }
    return {
        f"{model}.{name}": value
        for name, values in found.items()
        for model, value in zip(fits, values.tolist(), strict=True)
    }


def _dependence(cause: Margin, noise: Floats) -> tuple[Floats, Floats]:
    """Rows times HSIC for each row of `noise`, and its p-value by the gamma law with its large-sample moments."""
    rows, factors = noise.shape[1], bumps(noise)
    statistic = ((cause.kernel @ factors) ** 2).sum(axis=(1, 2), dtype=float) / rows
    means = np.full(rows, 1 / rows, np.float32) @ factors
    covariances = factors.mT @ factors / rows - means[:, :, None] * means[:, None]
    mean = cause.kernel_covariance.trace() * np.maximum(covariances.trace(axis1=1, axis2=2), 1e-4)
    variance = 2 * (cause.kernel_covariance**2).sum() * (covariances**2).sum(axis=(1, 2)) + 1e-12
    return statistic, gammaincc(mean**2 / variance, statistic * mean / variance)


def log_dependence(statistic: Floats | float) -> Floats:
    """The `dependence` feature, from rows times HSIC."""
    return np.log(statistic + 0.05)


def _moments(cause: Margin, y: Floats) -> Features:
    """Rules for straight lines. Both columns have their longer tail up, as the rules on skewness require."""
    x, rows = cause.values, len(y)
    correlation = x @ y / rows
    left, squares, upper = y - correlation * x, x * x, np.maximum(x, 0)
    above = y * (x > 0)
    # A symmetric column has no longer tail, so what depends on which end is up must vanish with its skew.
    lopsided = np.tanh(3 * cause.skew)
    return {
        "coskew": correlation * (squares @ y) / rows * lopsided,
        "cokurtosis": correlation * ((squares * x) @ y / rows - 3 * correlation),
        "bend": abs(squares @ left) / rows,
        "fan": abs((left * left) @ x) / (left @ left + 1e-6),
        "tanh_contrast": correlation * (np.tanh(x) @ left) / rows,
        "tails_agree": correlation * lopsided * np.tanh(3 * (y * y) @ y / rows),
        # Hyvärinen and Smith (2013), and the left-right rule of FASK (Sanchez-Romero and others 2019).
        "robust_coskew": correlation * (log_cosh(upper) @ y) / rows * lopsided,
        "left_right": correlation * (upper @ y) / np.sqrt((upper @ upper) * (above @ above) + 1e-9) * lopsided,
    }


def _tilts(cause: Margin, effect: Margin, fit: NoiseFit) -> Features:
    """Whether the noise leans, and its scale grows, towards the columns' longer tails."""
    rows, noise = len(fit.noise), np.tanh(fit.noise / 3)
    noise -= noise.sum() / rows
    log_scale, centre = np.log(fit.scale), fit.centre - fit.centre.sum() / rows
    return {
        "leans_with_effect": np.tanh(3 * effect.skew)
        * (noise * noise)
        @ noise
        / rows
        / (noise @ noise / rows + 1e-4) ** 1.5,
        "grows_with_cause": np.tanh(3 * cause.skew) * (log_scale @ cause.values) / rows,
        "grows_with_effect": np.tanh(3 * effect.skew) * (log_scale @ centre) / rows / (_spread(centre) + 0.01),
    }


def _curve_shape(cause: Margin, effect: Margin, fit: NoiseFit) -> Features:
    places = (_CURVE_PLACES * (len(fit.centre) - 1) + 0.5).astype(int)
    rises = fit.centre[places[1:]] - fit.centre[places[:-1]]
    log_slopes = np.log(np.abs(rises) / (np.abs(cause.values[places[1:]] - cause.values[places[:-1]]) + 0.01) + 0.02)
    return {
        "freedom": np.log(fit.freedom + 0.1),
        "turning": 1 - abs(rises.sum()) / (np.abs(rises).sum() + 1e-6),
        "log_slope": log_slopes.sum() / len(rises),
        "uneven_slope": _spread(log_slopes),
        # The regression error with the effect scaled to its range (Blöbaum and others 2018).
        "error_in_range": np.log((_spread(fit.noise) + 1e-4) / (effect.values[-1] - effect.values[0])),
    }


def _scale_shape(fit: NoiseFit) -> Features:
    rows, log_scale = len(fit.scale), np.log(fit.scale)
    log_scale -= log_scale.sum() / rows
    return {
        "uneven_scale": _spread(log_scale),
        "scale_follows_centre": abs(float(log_scale @ fit.centre)) / rows / (_spread(fit.centre) + 0.01),
    }


def _slices(cause: Margin, effect: Margin, values: Floats, fit: NoiseFit) -> Features:
    """Residuals in overlapping slices of the cause: their quantile score (Tagasovska and others 2020) and shape."""
    rows, residuals = len(values), values - fit.centre
    width = min(rows, round(2.5 * rows**0.5))
    count = 2 * rows // width
    starts = np.arange(count) * (rows - width) // (count - 1)
    slices = np.sort(residuals[starts[:, None] + np.arange(width)], axis=1)
    low, middle, high = quantiles = slices[:, (_QUANTILES * width).astype(int)].T
    places, middles = np.arange(rows, dtype=float), starts + (width - 1) / 2
    fitted = np.array([np.interp(places, middles, curve) for curve in quantiles])
    unconditional = effect.untied[(_QUANTILES * rows).astype(int), None]
    losses = _pinball(residuals - fitted) / (_pinball(effect.untied - unconditional) + 1e-6)
    local_entropy = entropy(slices).sum() / count
    return {
        "loss": np.log(losses.sum() / len(losses) + 1e-3),
        "median_loss": np.log(losses[1] + 1e-3),
        "local_cost": cause.entropy + float(local_entropy),
        "local_entropy": local_entropy - np.log(slices.std(axis=1) + 1e-6).sum() / count,
        "uneven_skew": _spread((high + low - 2 * middle) / (high - low + 1e-4)),
    }


def _pinball(errors: Floats) -> Floats:
    return (np.abs(errors).sum(axis=1) / 2 + (_QUANTILES - 0.5) * errors.sum(axis=1)) / errors.shape[1]


def _spread(values: Floats) -> float:
    """`np.std`, whose overhead is several times this work."""
    centred = values - values.sum() / len(values)
    return float(centred @ centred / len(values)) ** 0.5
