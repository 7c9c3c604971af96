"""Simulated series whose links, responses and counterfactuals are known."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from engine import Graph, Preparation, Roles, prepare

SHAPES = (
    lambda x: 1.6 * np.tanh(x),
    lambda x: 1.5 * np.sin(1.2 * x),
    lambda x: 1.5 * np.minimum(np.abs(x), 3) - 1.4,
    lambda x: x + 4 * x**2 * np.exp(-(x**2)),
)
SETTLING = 50


def dated(columns, frequency="D"):
    frame = pd.DataFrame(columns)
    return frame.assign(date=pd.date_range("1975-01-06", periods=len(frame), freq=frequency))


def calendar(rng, steps):
    t = np.arange(steps)
    trend = rng.uniform(1, 4) * rng.choice([-1, 1]) * (t / steps + rng.uniform(-0.5, 0.5) * (t / steps) ** 2)
    return (
        trend + rng.normal(0, 0.8, 7)[t % 7] + rng.uniform(0.5, 2) * np.sin(2 * np.pi * t / 365.25 + rng.uniform(0, 1))
    )


def linked_series(seed, kind="linear", count=8, steps=800):
    """The frame and the links between series. In half the seasonal worlds the calendar feeds the dynamics."""
    rng = np.random.default_rng([seed, 18])
    pairs = [(a, b) for b in range(count) for a in range(b)]
    names = [f"v{place}" for place in rng.permutation(count)]
    links = [
        (*pairs[place], int(rng.integers(4)), rng.uniform(0.3, 0.6) * rng.choice([-1, 1]), rng.integers(len(SHAPES)))
        for place in rng.choice(len(pairs), round(1.25 * count), replace=False)
    ]
    total, own = steps + SETTLING, rng.uniform(0.2, 0.7, count)
    seasons = np.array([calendar(rng, total) * (kind == "seasonal") for _ in names])
    values, feeds = rng.normal(size=(count, total)), seed % 2
    for effect in range(count):
        for cause, _, lag, size, shape in (link for link in links if link[1] == effect):
            values[effect] += size * np.roll(values[cause] if kind == "linear" else SHAPES[shape](values[cause]), lag)
        values[effect] = lfilter(
            [1], [1, -own[effect]], values[effect] + feeds * (1 - own[effect]) * seasons[effect] / 2
        )
    values += (1 - feeds) * seasons
    frame = dated(dict(sorted(zip(names, values[:, SETTLING:], strict=True), key=lambda item: item[0])))
    return frame, {(names[cause], names[effect], lag) for cause, effect, lag, *_ in links}


def unrelated_series(seed, kind, count=6, steps=500):
    rng = np.random.default_rng([seed, 19])
    persistence = {"persistent": 0.9, "walks": 1.0, "season": 0.5}[kind]
    values = lfilter([1], [1, -persistence], rng.normal(size=(count, steps)))
    values += (kind == "season") * rng.uniform(0.5, 2, (count, 1)) * calendar(rng, steps)
    return dated({f"v{place}": own for place, own in enumerate(values)})


def graph_of(links, nodes):
    edges, lagged = [link[:2] for link in links if not link[2]], [link for link in links if link[2]]
    return Graph(edges, nodes=nodes, lagged=lagged)


def f1(found, true):
    found = {tuple(link) for link in found if link[0] != link[1]}
    return 2 * len(found & true) / (len(found) + len(true))


@dataclass(frozen=True)
class Shop:
    """Demand drives ads and sales. Ads raise sales at once and two days later, and follow yesterday's sales."""

    seed: int
    steps: int = 500
    strength: float = 1.0
    persistence: float = 0.6
    seasonal: bool = True

    def run(self, push=0.0, held=None, noise=1.0):
        """`push` is added to each day's ads. Where `held` is not NaN, ads are set to it."""
        rng = np.random.default_rng([self.seed, 20])
        shocks = noise * rng.normal(size=(3, self.steps))
        season = self.seasonal * noise * calendar(rng, self.steps) / 2
        push = np.broadcast_to(push, self.steps)
        demand = lfilter([1], [1, -self.persistence], shocks[0])
        ads, sales = np.zeros((2, self.steps + 2))
        for t in range(self.steps):
            ads[t] = 0.5 * ads[t - 1] + 0.5 * demand[t] - 0.1 * sales[t - 1] + season[t] + shocks[1, t] + push[t]
            if held is not None and not np.isnan(held[t]):
                ads[t] = held[t]
            caused = self.strength * (0.5 * ads[t] + 0.4 * ads[t - 2])
            sales[t] = 0.5 * sales[t - 1] + caused + 0.7 * demand[t] + season[t] + shocks[2, t]
        return dated({"demand": demand, "ads": ads[:-2], "sales": sales[:-2]})

    def response(self, steps, lasting=False):
        if lasting:
            return self.run(held=np.ones(self.steps), noise=0)["sales"].to_numpy()[: steps + 1]
        return self.run(push=np.arange(self.steps) == 0, noise=0)["sales"].to_numpy()[: steps + 1]


def shops(seed, count, steps=36):
    runs = (Shop(1000 * seed + shop, SETTLING + steps, seasonal=False).run().tail(steps) for shop in range(count))
    frame = pd.concat([run.assign(shop=f"shop {place}") for place, run in enumerate(runs)], ignore_index=True)
    return prepare(frame, Preparation(roles=Roles(unit="shop", time="date")))


SHOP = Graph([("demand", "ads"), ("demand", "sales"), ("ads", "sales")], lagged=[("sales", "ads", 1)])
