"""What each noise model makes of one direction, as named numbers. The combiner and the evidence table read them.

Every number is free of units. A `cost` is the entropy of cause and noise together, and a `dependence` is how far the
noise is from independent of the cause: both are lower in the true direction when the model holds.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, ndtri

from ...basics import Floats
from ...stats.basis import spline_basis
from ...stats.independence import gamma_test
from ...stats.scaling import standardised, untied_ranks
from ...table.column import Column
from . import noise_models
from .discrete import discrete_misfit, is_tied
from .margin import CURVES, Margin, bumps, entropy, margin_of, negentropy
from .noise_models import NoiseFit
from .pair import Pair, upright

#: Larger tables are subsampled to this, the most that the combiner was trained on.
MOST_ROWS = 3_000
_WAVES = 8
_WARP_CURVES = 5
_QUANTILES = np.array([0.11, 0.5, 0.89])

Features = dict[str, float]


@dataclass(frozen=True, eq=False)
class _PairEnd:
    column: Column
    plain: Margin
    #: Its ranks, as the quantiles of a Gaussian.
    normal: Margin
    #: Derivatives of the smoothest curves of `normal`.
    slopes: Floats
    #: Cosines of its ranks, one frequency per column.
    waves: Floats


def features(pair: Pair) -> tuple[Features, Features]:
    """For x → y and for y → x. Both columns must vary."""
    shares = (np.arange(pair.rows) + 0.5) / pair.rows
    scores = standardised(ndtri(shares))
    basis = spline_basis(scores, min(CURVES, pair.rows // 5))
    curves, slopes = basis(scores), basis.curves(scores, 1)[:, :_WARP_CURVES]
    waves = np.sqrt(2) * np.cos(np.pi * np.outer(shares, np.arange(1, _WAVES + 1)))

    def variable(column: Column) -> _PairEnd:
        plain = margin_of(column.values)
        normal = Margin(scores[plain.ranks], scores[plain.ranks], curves[plain.ranks], basis.roughness)
        upturned = Column(column.name, column.kind, upright(column.values))
        return _PairEnd(upturned, plain, normal, slopes[plain.ranks], waves[plain.ranks])

    x, y = variable(pair.x), variable(pair.y)
    tied = any(column.kind == "nominal" or is_tied(column.values) for column in (pair.x, pair.y))
    return _one_way(x, y, waves, tied), _one_way(y, x, waves, tied)


def _one_way(cause: _PairEnd, effect: _PairEnd, waves: Floats, tied: bool) -> Features:
    additive = noise_models.additive(cause.plain, effect.plain)
    absolute = noise_models.absolute_scale(cause.plain, additive)
    student = noise_models.student_scale(cause.plain, effect.plain, absolute)
    ranked = noise_models.additive(cause.normal, effect.normal)
    ranked_absolute = noise_models.absolute_scale(cause.normal, ranked)
    warped = noise_models.post_nonlinear(cause.normal, effect.normal.curves[:, :_WARP_CURVES], effect.slopes)
    misfit, p_value = discrete_misfit(cause.column, effect.column) if tied else (1.0, 1.0)

    def noise(margin: Margin, fit: NoiseFit) -> Features:
        return _noise(margin, fit, cause.waves, waves)

    groups = {
        "cause": _distribution(cause),
        "linear": noise(cause.plain, noise_models.linear(cause.plain, effect.plain)) | _moments(cause, effect),
        "additive": noise(cause.plain, additive) | _curve_shape(cause.plain, effect.plain, additive),
        "absolute": noise(cause.plain, absolute),
        "student": noise(cause.plain, student) | _scale_shape(student) | _slices(cause.plain, effect.plain, student),
        "ranked": noise(cause.normal, ranked) | _curve_shape(cause.normal, effect.normal, ranked),
        "ranked_absolute": noise(cause.normal, ranked_absolute) | _scale_shape(ranked_absolute),
        "quantile": _slices(cause.normal, effect.normal, ranked),
        "warped": noise(cause.normal, warped) | _scale_shape(warped),
        "discrete": {"applies": tied, "dependence": np.log(misfit + 0.5), "p_value": p_value},
    }
    return {f"{group}.{name}": float(value) for group, values in groups.items() for name, value in values.items()}


def _distribution(variable: _PairEnd) -> Features:
    margin = variable.plain
    rows = len(margin.values)
    ordered = np.sort(margin.untied)
    counts = np.unique(margin.values, return_counts=True)[1]
    at = ordered[(np.array([0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98]) * rows).astype(int)]
    ends = np.log(np.array([at[1] - ordered[0], ordered[-1] - at[5]]) / (at[5] - at[1]) + 0.01)
    squares = margin.values**2
    return {
        "rows": np.log(rows),
        "unordered": variable.column.kind == "nominal",
        "distinct": np.log(min(len(counts), 100)),
        "untied_share": np.log(len(counts) / rows),
        "largest_tie": np.sqrt((counts.max() - 1) / rows),
        "tie_at_end": np.sqrt((max(counts[0], counts[-1]) - 1) / rows),
        "uneven_ties": np.log1p(counts.std() / counts.mean()),
        "entropy": margin.entropy,
        "lumpiness": entropy(ordered, 2) - entropy(ordered, 0.25),
        "entropy_in_range": margin.entropy - np.log(np.ptp(ordered)),
        "negentropy": np.log(margin.negentropy + 1 / rows),
        "skew": abs(squares @ margin.values) / rows,
        "kurtosis": np.log(squares @ squares / rows),
        "middle_skew": abs(at[5] + at[1] - 2 * at[3]) / (at[5] - at[1]),
        "tails": np.log((at[6] - at[0]) / (at[4] - at[2] + 0.01)),
        "shorter_end": ends.min(),
        "longer_end": ends.max(),
    }


def _noise(cause: Margin, fit: NoiseFit, cause_waves: Floats, waves: Floats) -> Features:
    rows = len(fit.noise)
    spread = np.log(fit.noise.std() + 1e-4) + np.log(fit.scale).mean()
    # Rounding makes a perfect fit leave no noise at all, in any units.
    noise = standardised(fit.noise.round(7)) if fit.noise.std() > 1e-5 else np.zeros(rows)
    noise_entropy, squares = entropy(np.sort(noise)), noise**2
    test = gamma_test([cause.kernel, bumps(noise)])
    # Each entry is chi-squared on one degree under independence. Columns: the noise's centre, spread, skew, tails…
    contrasts = (cause_waves.T @ waves[untied_ranks(noise.round(9) + 1e-14 * np.arange(rows))]) ** 2 / rows
    smoothest = contrasts[:4].mean(axis=0)
    return {
        "spread": spread,
        "cost": cause.entropy + noise_entropy + spread,
        "steady_cost": spread - cause.negentropy - negentropy(noise),
        "entropy": noise_entropy,
        "skew": abs(squares @ noise) / rows,
        "kurtosis": np.log(squares @ squares / rows + 0.1),
        "dependence": np.log(test.statistic + 0.05),
        "p_value": test.p_value,
        "fine_p_value": chdtrc(contrasts.size, contrasts.sum()),
        "centre_dependence": np.log(smoothest[0] + 1),
        "spread_dependence": np.log(smoothest[1] + 1),
        "shape_dependence": np.log(smoothest[2:5].mean() + 0.5),
        "fine_dependence": np.log(contrasts.mean() + 0.2),
    }


def _moments(cause: _PairEnd, effect: _PairEnd) -> Features:
    x, y = cause.plain.values, effect.plain.values
    correlation = float(np.mean(x * y))
    left = y - correlation * x
    return {
        "coskew": correlation * np.mean(x * x * y),
        "cokurtosis": correlation * (np.mean(x * x * x * y) - 3 * correlation),
        "bend": abs(np.mean(x * x * left)),
        "fan": abs(np.sum(left * left * x)) / (np.sum(left * left) + 1e-6),
        "tanh_contrast": correlation * np.mean(np.tanh(x) * left),
    }


def _curve_shape(cause: Margin, effect: Margin, fit: NoiseFit) -> Features:
    rows = len(fit.centre)
    places = np.argsort(cause.untied)[np.linspace(0.01 * rows, 0.99 * (rows - 1), 25).astype(int)]
    rises = np.diff(fit.centre[places])
    slopes = np.abs(rises) / (np.abs(np.diff(cause.values[places])) + 0.01) + 0.02
    return {
        "freedom": np.log(fit.freedom + 0.1),
        "turning": 1 - abs(rises.sum()) / (np.abs(rises).sum() + 1e-6),
        "log_slope": np.log(slopes).mean(),
        "uneven_slope": np.log(slopes).std(),
        # The regression error with the effect scaled to its range (Blöbaum and others 2018).
        "error_in_range": np.log((fit.noise.std() + 1e-4) / np.ptp(effect.values)),
    }


def _scale_shape(fit: NoiseFit) -> Features:
    log_scale = np.log(fit.scale)
    log_scale -= log_scale.mean()
    return {
        "uneven_scale": log_scale.std(),
        "scale_follows_centre": abs(log_scale @ fit.centre) / len(log_scale) / (fit.centre.std() + 0.01),
    }


def _slices(cause: Margin, effect: Margin, fit: NoiseFit) -> Features:
    """Residuals in overlapping slices of the cause: their quantile score (Tagasovska and others 2020) and shape."""
    rows = len(fit.centre)
    residuals = (effect.untied - fit.centre)[np.argsort(cause.untied)]
    width = min(rows, round(2.5 * rows**0.5))
    starts = np.linspace(0, rows - width, 2 * rows // width).astype(int)
    slices = np.sort(residuals[starts[:, None] + np.arange(width)], axis=1)
    quantiles = slices[:, (_QUANTILES * width).astype(int)]
    fitted = np.array([np.interp(np.arange(rows), starts + (width - 1) / 2, curve) for curve in quantiles.T])
    unconditional = np.sort(effect.untied)[(_QUANTILES * rows).astype(int), None]
    losses = _pinball(residuals - fitted) / (_pinball(effect.untied - unconditional) + 1e-6)
    skews = (quantiles[:, 2] + quantiles[:, 0] - 2 * quantiles[:, 1]) / (quantiles[:, 2] - quantiles[:, 0] + 1e-4)
    local_entropy = entropy(slices)
    return {
        "loss": np.log(losses.mean() + 1e-3),
        "median_loss": np.log(losses[1] + 1e-3),
        "local_cost": cause.entropy + local_entropy,
        "local_entropy": local_entropy - np.log(slices.std(axis=1) + 1e-6).mean(),
        "uneven_skew": skews.std(),
    }


def _pinball(errors: Floats) -> Floats:
    return (errors * (_QUANTILES[:, None] - (errors < 0))).mean(axis=1)
