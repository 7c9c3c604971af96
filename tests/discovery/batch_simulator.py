"""Random worlds observed in batches, each of which acts on one variable."""

import numpy as np
import pandas as pd

import engine


def experiments(seed, columns=10, trials=5, rows=300, curved=False, pushed=False):
    """A table with a batch role, the true graph without the batch, and each batch's targets.

    A target is cut off from its causes and drawn afresh, or, if `pushed`, only shifted.
    """
    random = np.random.default_rng([seed, 20])
    names = [f"v{place}" for place in random.permutation(columns)]
    linked = np.triu(random.uniform(size=(columns, columns)) < min(3 / (columns - 1), 0.7), 1)
    slopes = linked * random.uniform(0.4, 1.2, linked.shape) * random.choice([-1, 1], linked.shape)
    spreads = random.uniform(0.7, 1.3, columns)
    aims = {"plain": -1} | {f"trial {k + 1}": aim for k, aim in enumerate(random.permutation(columns)[:trials])}
    frames = []
    for batch, aim in aims.items():
        values = np.zeros((rows, columns))
        for place in range(columns):
            signal = (2 * np.tanh(values) if curved else values) @ slopes[:, place]
            if place == aim:
                signal = signal * pushed + random.choice([-1, 1]) * random.uniform(1, 2)
            values[:, place] = signal + spreads[place] * random.normal(size=rows)
        frames.append(pd.DataFrame(values, columns=names).assign(batch=batch))
    graph = engine.Graph([(names[cause], names[effect]) for cause, effect in np.argwhere(linked)], nodes=names)
    targets = {batch: [names[aim]] * bool(aim >= 0) for batch, aim in aims.items()}
    return in_batches(pd.concat(frames, ignore_index=True)), graph, targets


def in_batches(frame):
    return engine.prepare(frame, engine.Preparation(roles=engine.Roles(batch="batch")))


def without_batch(graph):
    return engine.Graph([edge for edge in graph.edges if "batch" not in edge])
