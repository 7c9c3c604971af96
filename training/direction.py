"""Train the direction combiner, and write its weights.

    .venv-peers/bin/python -m training.direction [FOLDER]

It takes about a quarter of an hour, and needs the reference data. A folder keeps the features between runs; empty it
after changing the simulator, the real pairs or the features.
"""

import sys
import warnings
from dataclasses import replace

import joblib
import msgspec
import numpy as np
import pandas as pd
from scipy.optimize import root
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from engine.discovery.direction.combiner import WEIGHTS, Calibration, Combiner, Habitat, Network, Scaling
from engine.discovery.direction.evidence import METHODS, contrast, suitability
from training.examples import real_examples, simulated_block
from training.field import fit_adjustment

#: Of 1,000 simulated pairs. Their seeds start at 0, and those of benchmarks and tests at 1,000,000.
BLOCKS = 28
#: The simulated pairs that join the real ones in the last step.
ANCHOR_BLOCKS = 3
FIELD_FAMILIES = ("added", "multiplied", "distorted", "moderated", "network", "series")
#: How often the quantile score (bQCD) and location-scale residuals (GRCI) are reported to be right on real pairs.
PUBLISHED_RATES = {"quantile.loss": 0.77, "absolute.cost": 0.82}
NETWORKS = 5
HABITAT_AXES = 30


def simulated_examples(blocks, block=simulated_block):
    return tuple(pd.concat(way) for way in zip(*map(block, range(blocks)), strict=True))


def realism_weights(true, false):
    """Weights under which the two scores are right on the field-like simulations as often as they are in the field."""
    is_field = true.index.isin(FIELD_FAMILIES)
    contrasts = (false - true)[list(PUBLISHED_RATES)].to_numpy()[is_field]
    leanings = np.tanh(2 * contrasts / np.median(np.abs(contrasts), axis=0))

    def weights(tilt):
        raw = np.exp(leanings @ tilt)
        return raw / raw.mean()

    def gaps(tilt):
        return np.average(contrasts > 0, axis=0, weights=weights(tilt)) - list(PUBLISHED_RATES.values())

    whole = np.ones(len(true))
    whole[is_field] = weights(root(gaps, np.zeros(len(PUBLISHED_RATES))).x)
    return whole


def train(true, false):
    """From the features of the true directions and of the false ones. It follows the networks' vote alone."""
    names = [name for name in true if not name.endswith("p_value")]
    ways = true[names].to_numpy(), false[names].to_numpy()
    scaling = fit_scaling(names, *ways)
    inputs = np.vstack([scaling(*ways), scaling(*ways[::-1])]).astype(np.float32)
    labels, weights = np.repeat([1, 0], len(true)), np.tile(realism_weights(true, false), 2)
    networks = [fit_network(inputs, labels, weights, seed) for seed in range(NETWORKS)]
    examples = list(zip(*(way.head(10_000).to_dict("records") for way in (true, false)), strict=True))
    calibration = {method: calibrate(method, examples) for method in METHODS}
    vote_alone = Calibration(np.eye(2 * (len(names) + 1))[-1], 100)
    return Combiner(scaling, networks, fit_habitat(inputs), vote_alone, calibration)


def adjusted(combiner, real, anchors):
    """With its last step fitted to the real pairs, which the networks never see; and their held-out log odds."""

    def opinions(*ways):
        return combiner.opinions(*(way[combiner.scaling.names].to_numpy() for way in ways))[0]

    adjustment, held_out = fit_adjustment(opinions(*real[:2]), real[2], opinions(*anchors), realism_weights(*anchors))
    return replace(combiner, adjustment=adjustment), held_out


def fit_scaling(names, true, false):
    raw = np.hstack([true - false, true + false])
    centre = np.concatenate([np.zeros(len(names)), np.median(true + false, axis=0)])
    away = np.abs(raw - centre)
    return Scaling(names, centre, np.maximum(np.quantile(away, 0.7, axis=0), away.mean(axis=0)) + 1e-3)


def fit_network(inputs, labels, weights, seed):
    network = MLPClassifier((48, 24), alpha=0.5, batch_size=256, max_iter=15, random_state=seed)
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
    remembered = joblib.Memory(sys.argv[1] if sys.argv[1:] else None, verbose=0).cache
    block = remembered(simulated_block)
    combiner = train(*simulated_examples(BLOCKS, block))
    save(adjusted(combiner, remembered(real_examples)(), simulated_examples(ANCHOR_BLOCKS, block))[0])


if __name__ == "__main__":
    main()
