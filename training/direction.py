"""Train the direction combiner on the project's simulator, and write its weights. It sees no other data.

    python -m training.direction [FOLDER]

It takes about a quarter of an hour. A folder keeps the simulated features between runs; empty it after changing the
simulator or the features.
"""

import sys
import warnings

import joblib
import msgspec
import numpy as np
from scipy.optimize import root
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from engine.discovery.direction.combiner import WEIGHTS, Combiner, Habitat, Network, Scaling
from engine.discovery.direction.evidence import METHODS, contrast, suitability
from engine.discovery.direction.features import features
from engine.discovery.direction.pair import pair_of
from training.direction_simulator import simulate

#: Seeds run from 0 to these counts. Benchmarks and tests draw theirs from 1,000,000 on.
PAIRS = {
    "location_scale": 3_000,
    "process": 12_000,
    "textbook": 4_000,
    "linear_gaussian": 1_000,
    "discrete": 3_000,
    "unordered": 1_000,
    "added": 6_000,
    "multiplied": 3_000,
    "distorted": 3_000,
    "moderated": 3_000,
    "network": 4_000,
    "series": 3_000,
    "common_cause": 2_000,
}
FIELD_FAMILIES = ("added", "multiplied", "distorted", "moderated", "network", "series")
#: How often the quantile score (bQCD) and location-scale residuals (GRCI) are reported to be right on real pairs.
PUBLISHED_RATES = {"quantile.loss": 0.77, "absolute.cost": 0.82}
NETWORKS = 5
HABITAT_AXES = 30


def simulated_features(family, count):
    return [features(pair_of(simulate(family, seed))) for seed in range(count)]


def realism_weights(examples):
    """Weights under which the two scores are right on these simulations as often as they are in the field."""
    contrasts = np.array([[false[name] - true[name] for name in PUBLISHED_RATES] for true, false in examples])
    leanings = np.tanh(2 * contrasts / np.median(np.abs(contrasts), axis=0))

    def weights(tilt):
        raw = np.exp(leanings @ tilt)
        return raw / raw.mean()

    def gaps(tilt):
        return np.average(contrasts > 0, axis=0, weights=weights(tilt)) - list(PUBLISHED_RATES.values())

    return weights(root(gaps, np.zeros(len(PUBLISHED_RATES))).x)


def train(examples, weights):
    """Each example holds the features of the true direction, then those of the false one."""
    names = [name for name in examples[0][0] if not name.endswith("p_value")]
    true, false = (np.array([[example[side][name] for name in names] for example in examples]) for side in (0, 1))
    scaling = fit_scaling(names, true, false)
    inputs = np.vstack([scaling(true, false), scaling(false, true)]).astype(np.float32)
    labels = np.repeat([1, 0], len(examples))
    networks = [fit_network(inputs, labels, np.tile(weights, 2), seed) for seed in range(NETWORKS)]
    return Combiner(scaling, networks, fit_habitat(inputs), {method: calibrate(method, examples) for method in METHODS})


def fit_scaling(names, true, false):
    raw = np.hstack([true - false, true + false])
    centre = np.concatenate([np.zeros(len(names)), np.median(true + false, axis=0)])
    away = np.abs(raw - centre)
    return Scaling(names, centre, np.maximum(np.quantile(away, 0.7, axis=0), away.mean(axis=0)) + 1e-3)


def fit_network(inputs, labels, weights, seed):
    network = MLPClassifier((48, 24), alpha=0.3, learning_rate_init=1e-3, max_iter=15, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network.fit(inputs, labels, weights)
    return Network(network.coefs_, network.intercepts_[:-1])


def fit_habitat(inputs):
    axes = PCA(HABITAT_AXES, svd_solver="covariance_eigh").fit(inputs)
    distances = Habitat(axes.mean_, axes.components_, reach=0).distance(inputs)
    return Habitat(axes.mean_, axes.components_, float(np.quantile(distances, 0.9)))


def calibrate(method, examples):
    suited = [example for example in examples if suitability(method, *example) in ("fits", "untestable")]
    contrasts = np.array([contrast(method, *example) for example in suited])
    unit = float(np.median(np.abs(contrasts)))
    scaled = np.arcsinh(np.concatenate([contrasts, -contrasts]) / unit)[:, None]
    fit = LogisticRegression(fit_intercept=False).fit(scaled, np.repeat([1, 0], len(suited)))
    return unit, float(fit.coef_[0, 0])


def save(combiner):
    WEIGHTS.write_bytes(msgspec.json.encode(combiner, enc_hook=lambda array: array.astype(float).round(4).tolist()))


def main():
    remembered = joblib.Memory(sys.argv[1] if sys.argv[1:] else None, verbose=0).cache(simulated_features)
    clean, field = [], []
    for family, count in PAIRS.items():
        (field if family in FIELD_FAMILIES else clean).extend(remembered(family, count))
    save(train(clean + field, np.concatenate([np.ones(len(clean)), realism_weights(field)])))


if __name__ == "__main__":
    main()
