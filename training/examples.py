"""The features of the training pairs. `training.direction` keeps them on disk."""

import pandas as pd

from engine.discovery import tuning
from engine.discovery.direction.features import MOST_ROWS, features
from engine.discovery.direction.pair import pair_of, read_pair
from engine.discovery.direction.reuse import Reuse
from engine.discovery.direction.screening import link_p_value
from engine.discovery.direction.verdict import find_obstacle
from engine.table.table import plain_table
from training.direction_simulator import simulate
from training.real import real_pairs

#: The pairs of each family in one block.
BLOCK = {
    "location_scale": 60,
    "process": 240,
    "textbook": 80,
    "linear_gaussian": 20,
    "discrete": 60,
    "unordered": 20,
    "heavy_tails": 60,
    "added": 110,
    "multiplied": 60,
    "distorted": 60,
    "moderated": 60,
    "network": 80,
    "series": 50,
    "common_cause": 40,
}
#: A real pair is also learned from on subsamples of these sizes, where it has half as many rows again.
SUBSAMPLES = (150, 400, 1_200)


def simulated_block(block):
    """Two frames of features, indexed by family: of the true directions, and of the false ones."""
    pairs = [(family, block * count + place) for family, count in BLOCK.items() for place in range(count)]
    found = [features(pair_of(simulate(*pair))) for pair in pairs]
    return tuple(pd.DataFrame(way, [family for family, _ in pairs]) for way in zip(*found, strict=True))


def real_examples(pairs=None):
    """The same two frames, and a third that describes each row. By default, of all the real pairs."""
    found, about = [], []
    for number, real in enumerate(pairs or real_pairs()):
        whole, reuse = read_pair(plain_table(real.frame), *real.frame.columns).head(MOST_ROWS), Reuse()
        for rows in (whole.rows, *(rows for rows in SUBSAMPLES if 1.5 * rows < whole.rows)):
            pair = whole.head(rows)
            found.append(features(pair, reuse))
            linked = link_p_value(pair, reuse=reuse) <= tuning.SCREENING_LEVEL
            right, wrong = (linked and not find_obstacle(pair, *found[-1], side, reuse) for side in (1, -1))
            about.append((number, real.collection, real.source, real.weight, pair is whole, linked, right, wrong))
    names = ["pair", "collection", "source", "weight", "whole", "linked", "can_be_right", "can_be_wrong"]
    true, false = (pd.DataFrame(way) for way in zip(*found, strict=True))
    return true, false, pd.DataFrame(about, columns=names).assign(tied=true["discrete.applies"] > 0)
