"""Simulated policies and cutoffs. Each world gives a table and the true effect."""

from functools import partial

import numpy as np
import pandas as pd
from scipy.signal import lfilter


def wandering(rng, shape, memory):
    noise = rng.normal(size=(*shape[:-1], shape[-1] + 50))
    return lfilter([1], [1, -memory], noise)[..., 50:]


def long_table(outcomes, starts, effects):
    units, periods = np.indices(outcomes.shape)
    law = periods >= np.asarray(starts)[:, None]
    effects = np.broadcast_to(effects, law.shape)
    columns = {"state": units, "year": 1990 + periods, "law": 1 * law, "y": outcomes + law * effects}
    return pd.DataFrame({name: own.ravel() for name, own in columns.items()}), effects[law].mean()


def panel(seed, units=30, periods=20, starts=(14,), memory=0.5, trends=0.1, missing=0.0, growth=0.1):
    """Units with high levels and steep trends adopt first, and the effect grows."""
    rng = np.random.default_rng(seed)
    levels, slopes = rng.normal(size=(2, units, 1))
    outcomes = 3 * levels + trends * slopes * np.arange(periods) + rng.normal(size=periods).cumsum()
    outcomes += wandering(rng, (units, periods), memory) * rng.lognormal(0, 0.3, (units, 1))
    begun = np.full(units, periods)
    begun[np.argsort(-(levels + slopes)[:, 0] / 2 + rng.normal(size=units))[: len(starts)]] = starts
    table, truth = long_table(outcomes, begun, 2 + growth * (np.arange(periods) - begun[:, None]))
    return table.assign(y=table["y"].mask(rng.random(len(table)) < missing)), truth


def groups(seed, rows=1_000, periods=2, shocks=0.0):
    rng = np.random.default_rng(seed)
    group, period = rng.integers(2, size=rows), rng.integers(periods, size=rows)
    law = group * (period >= periods - max(1, periods // 3))
    y = group + 0.5 * period + 0.4 * law + rng.normal(size=rows) * (1 + group)
    y += shocks * rng.normal(size=(2, periods))[group, period]
    return pd.DataFrame({"north": group, "period": period, "law": law, "y": y}), 0.4


def series(seed, periods=120, under=18, memory=0.5, drift=0.0, market=0.0):
    rng = np.random.default_rng(seed)
    steps, rival = np.arange(periods), rng.normal(size=periods).cumsum()
    law = 1 * (steps >= periods - under)
    y = (
        50
        + 0.1 * steps
        + 3 * np.sin(2 * np.pi * steps / 12)
        + 2 * (steps % 12 == 11)
        + wandering(rng, (periods,), memory)
    )
    y += drift * rng.normal(size=periods).cumsum() + market * rival + 4 * law
    months = pd.date_range("2010-01-01", periods=periods, freq="MS")
    return pd.DataFrame({"month": months, "rival": rival, "law": law, "y": y}), 4.0


def growing(seed):
    """The growth, the season and the noise are all in proportion to the level."""
    table, _ = series(seed)
    steps, noise = np.arange(len(table)), wandering(np.random.default_rng(seed), (len(table),), 0.4)
    logs = 0.012 * steps + 0.25 * np.sin(2 * np.pi * steps / 12) + 0.03 * noise
    return table.assign(y=10 * np.exp(logs) + 3 * table["law"]), 3.0


def cutoff(seed, rows=1_500, fuzzy=False, schools=0, step=0.0):
    """The outcome is curved in the score, and those who break the rule differ from those who keep it."""
    rng = np.random.default_rng(seed)
    score, keen = rng.normal(50, 15, rows), rng.normal(size=rows)
    school = rng.integers(schools or 1, size=rows)
    shared = rng.normal(size=(2, schools or 1))[:, school] * bool(schools)
    score = score + 15 * shared[0]
    score = np.round(score / step) * step if step else score
    taken = 1 * (2 * (score >= 60) - 1 + keen * fuzzy > 0)
    y = 2 * np.sin(score / 15) + 0.03 * score + 1.5 * taken + 0.7 * keen + shared[1] + 0.7 * rng.normal(size=rows)
    table = pd.DataFrame({"score": score, "aid": taken, "age": rng.normal(20, 2, rows), "y": y})
    return table.assign(school=school) if schools else table, 1.5


def lee(seed, rows=500):
    """The usual hard case, fitted to Lee's (2008) elections by Imbens and Kalyanaraman (2012)."""
    rng = np.random.default_rng(seed)
    x = 2 * rng.beta(2, 4, rows) - 1
    below, above = [7.33, 21.54, 20.21, 7.18, 1.27, 0.48], [3.56, -9.01, 7.99, -3.0, 0.84, 0.52]
    y = np.where(x < 0, np.polyval(below, x), np.polyval(above, x)) + rng.normal(0, 0.1295, rows)
    return pd.DataFrame({"score": 60 + x, "aid": 1 * (x >= 0), "y": y}), 0.04


POLICIES = {
    "One treated unit of 30": panel,
    "One of 30, parallel trends and plain noise": partial(panel, memory=0, trends=0),
    "Five of 40, random walks": partial(panel, units=40, starts=[14] * 5, memory=1),
    "Staggered, 15 of 40": partial(panel, units=40, starts=[8, 12, 16] * 5),
    "Staggered, all 24 in the end": partial(panel, units=24, starts=[6, 10, 14, 18] * 6, trends=0, growth=0),
    "Three of 30, a tenth missing": partial(panel, starts=[14] * 3, missing=0.1),
    "100 of 200, two periods": partial(panel, units=200, periods=2, starts=[1] * 100, trends=0),
    "One of three, 60 periods": partial(panel, units=3, periods=60, starts=[50]),
    "One of three, 12 periods, random walks": partial(panel, units=3, periods=12, starts=[9], trends=0, memory=1),
    "Two groups, two periods": groups,
    "Two groups, nine periods with shocks": partial(groups, periods=9, shocks=0.2),
    "One series, trend and season": series,
    "One series, plain noise": partial(series, memory=0),
    "One series, four years": partial(series, periods=48, under=8),
    "One series, drifting": partial(series, drift=0.5),
    "One series, growing by a percentage": growing,
    "One series and a control": partial(series, market=1),
}
CUTOFFS = {
    "Sharp": cutoff,
    "Fuzzy": partial(cutoff, rows=3_000, fuzzy=True),
    "Sharp, 40 schools": partial(cutoff, schools=40),
    "Sharp, scores in steps of 2": partial(cutoff, step=2),
    "Lee's elections, 500 rows": lee,
}
