"""Simulated experiments and durations, each with its true effect."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

import engine

HORIZON = 2.0


@dataclass(frozen=True)
class Simulated:
    found: engine.Estimate
    truth: float

    @property
    def covered(self):
        return self.found.low <= self.truth <= self.found.high


def trial(random, rows=400, terms=3):
    """The effect on `y` is 0.5 on average, and varies with the first baseline column."""
    frame = pd.DataFrame(random.normal(size=(rows, terms))).add_prefix("x").assign(arm=1 * (random.random(rows) < 0.4))
    return frame.assign(y=frame.x0 + np.abs(frame.x1) + frame.arm * (0.5 + frame.x0 / 2) + random.normal(size=rows))


def _asked(frame, outcome="y", **options):
    before = [name for name in frame if name.startswith("x")]
    return engine.experiment(frame, "arm", [outcome], before, **options)[outcome]


def plain(random):
    return Simulated(_asked(trial(random)), 0.5)


def small_and_wide(random):
    return Simulated(_asked(trial(random, 60, 15)), 0.5)


def revenue_lift(random):
    frame = trial(random, 4000)
    spent = (random.random(4000) < 0.1 * (1 + 0.2 * frame.arm)) * random.lognormal(frame.x0 / 2)
    return Simulated(_asked(frame.assign(y=spent)).lift, 0.2)


def rare_events(random):
    frame = trial(random, 1000)
    return Simulated(_asked(frame.assign(y=1 * (random.random(1000) < 0.01 + 0.01 * frame.arm))), 0.01)


def by_site(random):
    """No column is named as a unit, and the sites differ in size."""
    sites = np.repeat(np.arange(24), random.integers(10, 60, 24))
    frame = trial(random, len(sites)).assign(place=sites, arm=random.permutation(24)[sites] % 2)
    return Simulated(_asked(frame.assign(y=frame.x0 + 0.5 * frame.arm + random.normal(size=24)[sites] + frame.x2)), 0.5)


def with_missing_values(random):
    frame = trial(random, 600)
    lost = random.random(600) < expit(-1.5 + frame.x0 * frame.arm)
    return Simulated(_asked(frame.assign(y=frame.y.mask(lost), x1=frame.x1.mask(random.random(600) < 0.2))), 0.5)


def compliers(random):
    frame, keen = trial(random, 800), random.normal(size=800)
    took = 1 * ((keen > 1.3) | ((keen > -0.3) & (frame.arm == 1)))
    frame = frame.assign(took=took, y=frame.x0 + keen + took * np.where(keen > 1.3, 3, 1) + random.normal(size=800))
    return Simulated(_asked(frame, took="took").compliers, 1.0)


GRAPH = engine.Graph([("t", "time"), *((name, end) for name in "ab" for end in ("t", "time"))])


def _rate(a, b, t, curved):
    return 0.4 * np.exp(0.7 * a + 0.5 * b - 0.5 * t + curved * (0.5 * np.abs(a) - 0.4 + 0.4 * t * b))


def cohort(random, rows=800, curved=False):
    """Both the treatment and the censoring depend on what the time does. If `curved`, the hazards cross."""
    a, b = random.normal(size=rows), random.integers(2, size=rows)
    t = 1 * (random.random(rows) < expit(0.7 * a + 0.5 * b - 0.3))
    event = (random.exponential(size=rows) / _rate(a, b, t, curved)) ** (1 / (1 + 0.6 * t * curved))
    leaving = random.exponential(size=rows) / (0.2 * np.exp(0.6 * a - 0.5 * b + 0.7 * t))
    return pd.DataFrame({"a": a, "b": b, "t": t, "time": np.minimum(event, leaving), "died": 1 * (event <= leaving)})


def true_effect(measure, curved=False):
    """By quadrature."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(80)
    times = (np.arange(400) + 0.5) / 400 * HORIZON if measure == "time" else np.array([HORIZON])

    def lasting(t):
        rates = np.array([_rate(nodes, b, t, curved) for b in (0, 1)])
        return np.mean(np.exp(-np.multiply.outer(times ** (1 + 0.6 * t * curved), rates)) @ weights) / weights.sum()

    return (HORIZON if measure == "time" else -1) * (lasting(1) - lasting(0))


def _censored(random, measure, curved):
    outcome = engine.Duration("time", "died", HORIZON, measure)
    return Simulated(engine.effect(cohort(random, curved=curved), GRAPH, "t", outcome), true_effect(measure, curved))


def mean_time(random):
    return _censored(random, "time", False)


def chance_by_then(random):
    return _censored(random, "chance", False)


def crossing_hazards(random):
    return _censored(random, "time", True)


def staggered_entry(random):
    """The study ends on one day, so the date of entry, `a`, fixes the censoring. Half the rows miss the horizon."""
    a, b = random.normal(size=800), random.integers(2, size=800)
    t = 1 * (random.random(800) < expit(0.7 * a + 0.5 * b - 0.3))
    event, end = random.exponential(1 / _rate(a, b, t, False)), HORIZON * np.exp(-0.4 * a)
    frame = pd.DataFrame({"a": a, "b": b, "t": t, "time": np.minimum(event, end), "died": 1 * (event <= end)})
    return Simulated(engine.effect(frame, GRAPH, "t", engine.Duration("time", "died", HORIZON)), true_effect("time"))


def small_trial(random):
    """Forty patients in each arm."""
    t, a, b = np.arange(80) % 2, random.normal(size=80), random.integers(2, size=80)
    event, leaving = random.exponential(1 / _rate(a, b, t, False)), random.uniform(1, 5, 80)
    frame = pd.DataFrame({"x": a, "arm": t, "time": np.minimum(event, leaving), "died": 1 * (event <= leaving)})
    return Simulated(_asked(frame, engine.Duration("time", "died", HORIZON)), true_effect("time"))


def spells(random, rows=400):
    """The treatment starts at a time that depends on `a`, if the unit lasts so long."""
    a, b = random.normal(size=rows), random.integers(2, size=rows)
    begins, leaves = random.exponential(np.exp(-0.5 * a)), random.exponential(4 * np.exp(-0.4 * a))
    untreated = random.exponential(1 / _rate(a, b, 0, False))
    event = np.where(untreated < begins, untreated, begins + random.exponential(1 / _rate(a, b, 1, False)))
    end = np.minimum(event, leaves)
    people, later = pd.DataFrame({"id": np.arange(rows), "a": a, "b": b}), begins < end
    first = people.assign(start=0.0, time=np.minimum(begins, end), t=0, died=1 * (~later & (event <= leaves)))
    second = people.assign(start=begins, time=end, t=1, died=1 * (event <= leaves))[later]
    return pd.concat([first, second], ignore_index=True)


def late_starts(random):
    outcome = engine.Duration("time", "died", HORIZON, start="start")
    return Simulated(engine.effect(spells(random), GRAPH, "t", outcome), true_effect("time"))


EXPERIMENTS = plain, small_and_wide, revenue_lift, rare_events, by_site, with_missing_values, compliers
DURATIONS = mean_time, chance_by_then, crossing_hazards, staggered_entry, small_trial, late_starts
