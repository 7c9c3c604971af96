"""Effects adjusted for hundreds of covariates."""

import numpy as np
import pandas as pd
from scipy.special import expit

import engine


def test_many_weak_confounders_leave_no_bias():
    names = [f"x{place}" for place in range(300)]
    graph = engine.Graph([("t", "y"), *((name, child) for name in names for child in "ty")])
    excess = []
    for seed in range(3):
        random = np.random.default_rng(seed)
        x = random.normal(size=(2000, len(names)))
        index = x.sum(axis=1) / np.sqrt(len(names))
        t = 1 * (random.random(len(x)) < expit(1.2 * index))
        y = t + 0.5 * index + random.normal(size=len(x))
        found = engine.effect(pd.DataFrame(x, columns=names).assign(t=t, y=y), graph, "t", "y")
        # Least squares is unbiased here and shares most of the noise, so a few samples are enough.
        excess.append(found.value - np.linalg.lstsq(np.column_stack([t, np.ones(len(x)), x]), y)[0][0])
    assert abs(np.mean(excess)) < 0.05
