"""Four ways to forecast some units from the untreated ones, blended by their errors on held-out units."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import nnls

from ...basics import Floats, Mask
from ...stats.regression.least_squares import solver

PLAIN, SYNTHETIC = "Difference in differences", "Synthetic difference in differences"
REGRESSION, TRENDS = "Regression on earlier changes", "Difference in differences with unit trends"
_PENALTIES = (1.0, 3.0, 10.0, 30.0, 1e6)
_FOLDS, _MOST_STEPS = 8, 50
#: How many periods' worth of the others' volatility is mixed into a unit's own, and the most that its own counts for.
_BORROWED, _OWN = 4, 8
#: Held-out errors are noisy, so each unit's evidence for an estimator counts for only this much.
_TEMPER = 0.1
#: The most that all of it counts for. Adopters are not drawn like the held-out units, so a close second keeps a share.
_MOST_EVIDENCE = 3
#: Plain difference in differences is blind to adopters that were already on another course.
_PRIOR_OF_PLAIN = 0.05


@dataclass(frozen=True, eq=False)
class Prediction:
    #: Treated units by later periods.
    expected: Floats
    #: How much each donor's outcome counts in their mean. The weights add up to one.
    weights: Floats
    #: Donors by later periods: the error when each is forecast from the others.
    errors: Floats


@dataclass(frozen=True, eq=False)
class Paths:
    """Outcomes by unit and period. The donors' run on past the start."""

    treated: Floats
    before: Floats
    after: Floats


@dataclass(frozen=True, eq=False)
class Blend(Prediction):
    candidates: dict[str, tuple[float, float]]
    #: The variance of each treated unit and each donor before the start, with the donors' mean as 1.
    treated_volatility: Floats
    donor_volatility: Floats
    #: By later period, how far the blend lies from plain difference in differences, times the share of that
    #: estimator's held-out error that remains: the less the past explains, the more of a true gap is left over.
    correction: Floats
    #: How far it lies from carrying each unit's own trend on: by later period, and the same for each donor.
    dissent: Floats
    donor_dissent: Floats


def change_covariances(variograms: Floats, earlier: int, later: int) -> tuple[Floats, Floats]:
    """Of the changes from the last untreated period: among those to earlier periods, and with those to later ones."""
    places = np.concatenate([np.arange(-earlier, 0), np.arange(1, later + 1)])
    own, between = variograms[..., np.abs(places)], variograms[..., np.abs(places[:earlier, None] - places)]
    both = (own[..., :earlier, None] + own[..., None, :] - between) / 2
    return both[..., :earlier], both[..., earlier:]


def best_variogram(donors: Floats, length: int) -> Floats:
    """How the variance of a unit's change grows with the periods that it spans: the likeliest of some usual shapes."""
    lags = np.arange(length + 1)
    smooth = np.concatenate([[0], np.cumsum(2 * np.cumsum(0.85 ** lags[:-1]) - 1)])
    shapes = [1 - memory**lags for memory in (0.0, 0.5, 0.8)]
    shapes += [lags + noise * (lags > 0) + drift * smooth for noise in (0, 0.6, 3, 16) for drift in (0, 0.1, 0.5, 3)]
    centred = donors - donors.mean(axis=0)
    changes = (centred[:, :-1] - centred[:, -1:]).T

    def deviance(shape: Floats) -> float:
        root = np.linalg.cholesky(change_covariances(shape, len(changes), 0)[0])
        sizes = (solve_triangular(root, changes, lower=True) ** 2).sum(axis=0)
        return 2 * np.log(root.diagonal()).sum() + len(changes) * np.log(sizes + 0.1 * sizes.mean() + 1e-300).mean()

    return min(shapes, key=deviance)


def blend(paths: Paths, variogram: Floats, with_synthetic: bool) -> Blend:
    regressions, treated_volatility, volatility = _regressions(paths, variogram)
    found = {PLAIN: _plain(paths)}
    if regressions:
        found[REGRESSION] = _mixed(regressions, _shares(regressions, volatility))
        found[TRENDS] = _plain(paths, degree=1)
        if with_synthetic:
            found[SYNTHETIC] = _synthetic(paths)
    shares = _shares([*found.values()], volatility, _MOST_EVIDENCE)
    shares[0] *= _PRIOR_OF_PLAIN
    shares /= shares.sum()
    mixed = _mixed([*found.values()], shares)
    trends, unexplained = found.get(TRENDS, mixed), min(1, _loss(mixed) / (_loss(found[PLAIN]) or 1))
    return Blend(
        **vars(mixed),
        candidates={name: (float(share), _loss(one)) for (name, one), share in zip(found.items(), shares, strict=True)},
        treated_volatility=treated_volatility,
        donor_volatility=volatility,
        correction=(mixed.expected - found[PLAIN].expected).mean(axis=0) * unexplained,
        dissent=(mixed.expected - trends.expected).mean(axis=0),
        donor_dissent=trends.errors - mixed.errors,
    )


def _loss(prediction: Prediction) -> float:
    return float(np.sqrt(np.mean(prediction.errors.mean(axis=1) ** 2)))


def _shares(predictions: list[Prediction], volatility: Floats, most_evidence: float = np.inf) -> Floats:
    losses = np.array([np.mean(one.errors.mean(axis=1) ** 2 / volatility) for one in predictions]) + 1e-300
    shares = (losses.min() / losses) ** min(_TEMPER * len(volatility), most_evidence)
    return shares / shares.sum()


def _mixed(predictions: list[Prediction], shares: Floats) -> Prediction:
    parts = zip(*(vars(one).values() for one in predictions), strict=True)
    return Prediction(*(np.tensordot(shares, part, 1) for part in parts))


def _plain(paths: Paths, degree: int = 0) -> Prediction:
    """Each unit keeps its own level or its own line, and shares the donors' departures from theirs."""
    count, periods = paths.before.shape
    powers = np.arange(periods + paths.after.shape[1]) ** np.arange(degree + 1.0)[:, None]
    onward = solver(powers[:, :periods], np.ones(periods)).T @ powers[:, periods:]
    changes = paths.after - paths.before @ onward
    common = changes.mean(axis=0)
    expected = paths.treated @ onward + common
    return Prediction(expected, np.full(count, 1 / count), (changes - common) * count / (count - 1))


def _regressions(paths: Paths, variogram: Floats) -> tuple[list[Prediction], Floats, Floats]:
    """Ridge regressions of the later change on the earlier ones, shrunk toward the forecast that the variogram implies.

    Levels are left out, so that units which differ by a constant get the same forecast of their change.
    """
    count, earlier = len(paths.before), paths.before.shape[1] - 1
    both = np.vstack([paths.before, paths.treated])
    history = both[:, :-1] - both[:, -1:]
    history = history - history[:count].mean(axis=0)
    if not earlier or np.abs(history[:count]).max() <= 1e-12 * np.abs(both).max():
        return [], np.ones(len(paths.treated)), np.ones(count)
    among, cross = change_covariances(variogram, earlier, paths.after.shape[1])
    root = np.linalg.cholesky(among)
    white = solve_triangular(root, history.T, lower=True).T
    prior = both[:, -1:] + white @ solve_triangular(root, cross, lower=True)
    sizes, own = (white**2).mean(axis=1), min(earlier, _OWN)
    volatility = (_BORROWED + own * sizes / sizes[:count].mean()) / (_BORROWED + own)
    weights = 1 / volatility[:count] / (1 / volatility[:count]).sum()
    roots, left = np.sqrt(weights)[:, None], paths.after - prior[:count]
    white, common = white - weights @ white[:count], weights @ left
    basis, lengths, turn = np.linalg.svd(roots * white[:count], full_matrices=False)
    places, targets = white[count:] @ turn.T, basis.T @ (roots * (left - common))
    found = []
    for penalty in _PENALTIES:
        gains = lengths / (lengths**2 + penalty * (lengths**2).sum() / count)
        leverage = weights + basis**2 @ (gains * lengths)
        errors = (left - common - basis * (gains * lengths) @ targets / roots) / (1 - leverage[:, None])
        tilt = roots[:, 0] * (basis @ (gains * places.mean(axis=0)))
        found.append(Prediction(prior[count:] + common + places * gains @ targets, weights + tilt, errors))
    return found, volatility[count:], volatility[:count]


def _synthetic(paths: Paths) -> Prediction:
    """Arkhangelsky, Athey, Hirshberg, Imbens and Wager (2021), with their penalties."""
    count, periods = paths.before.shape
    noise = np.diff(paths.before).std(ddof=1)
    # By rank, so that the units' names and order do not matter.
    folds = paths.before[:, -1].argsort(kind="stable").argsort() % _FOLDS
    by_fold = [
        _period_weights(paths.before[folds != fold], paths.after[folds != fold], noise) for fold in range(_FOLDS + 1)
    ]
    # Each donor is forecast from the others, and last the treated units from all.
    by_period, sizes = np.array(by_fold)[[*folds, _FOLDS]], np.append(np.ones(count), len(paths.treated))
    targets = np.vstack([paths.before, paths.treated.mean(axis=0)])
    penalties = noise * np.sqrt(periods) * (sizes * paths.after.shape[1]) ** 0.25
    gaps = (paths.before - targets[:, None]) / penalties[:, None, None]
    weights = _unit_weights(gaps - gaps.mean(axis=2, keepdims=True), ~np.eye(count + 1, count, dtype=bool))
    changes = weights @ paths.after - np.sum(weights @ paths.before * by_period, axis=1, keepdims=True)
    held_out = np.sum(paths.before * by_period[:-1], axis=1, keepdims=True) + changes[:-1]
    return Prediction(paths.treated @ by_period[-1:].T + changes[-1], weights[-1], paths.after - held_out)


def _period_weights(before: Floats, after: Floats, noise: float) -> Floats:
    """None negative and one in all, by which the earlier periods come closest to the later mean plus a constant."""
    gaps, penalty = before - after.mean(axis=1, keepdims=True), 1e-6 * noise * np.sqrt(len(before))
    system = np.vstack([gaps - gaps.mean(axis=0), penalty * np.eye(before.shape[1])])
    # The loss is homogeneous, so a soft constraint on the sum changes only the weights' scale.
    system = np.vstack([system / (np.abs(system).max() or 1), np.ones(before.shape[1])])
    weights = nnls(system, np.arange(len(system)) == len(system) - 1, maxiter=30 * len(system))[0]
    return weights / weights.sum()


def _unit_weights(gaps: Floats, allowed: Mask) -> Floats:
    """For each target, the weights on the simplex that minimise |weights @ gaps|² + |weights|².

    The gaps are targets by donors by periods. Newton's method on the dual, which has one unknown for each period,
    solves all targets at once.
    """
    terms = np.concatenate([gaps, np.ones((*allowed.shape, 1))], axis=2) * allowed[:, :, None]
    weights, unit, unsettled = 1.0 * allowed, np.eye(terms.shape[2]), np.arange(len(terms))
    for _ in range(_MOST_STEPS):
        own, active = terms[unsettled], weights[unsettled] > 0
        dual = np.linalg.solve(own.mT @ (own * active[:, :, None]) + unit, unit[:, -1:])
        weights[unsettled] = (own @ dual)[:, :, 0].clip(0)
        unsettled = unsettled[((weights[unsettled] > 0) != active).any(axis=1)]
        if not len(unsettled):
            break
    return weights / weights.sum(axis=1, keepdims=True)
