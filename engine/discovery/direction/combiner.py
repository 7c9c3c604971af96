"""A few small networks that weigh all the features, trained by `training/direction.py`."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import msgspec
import numpy as np

from ...basics import Floats
from .features import Features

WEIGHTS = Path(__file__).with_name("combiner.json")


@dataclass(frozen=True, eq=False)
class Scaling:
    """From both directions' features to a network's inputs: their differences, then their sums."""

    names: list[str]
    centre: Floats
    unit: Floats

    def __call__(self, forward: Floats, backward: Floats) -> Floats:
        return np.arcsinh((np.concatenate([forward - backward, forward + backward], axis=-1) - self.centre) / self.unit)


@dataclass(frozen=True, eq=False)
class Network:
    weights: list[Floats]
    biases: list[Floats]

    def __call__(self, inputs: Floats) -> Floats:
        for weights, biases in zip(self.weights[:-1], self.biases, strict=True):
            inputs = np.maximum(inputs @ weights + biases, 0)
        return (inputs @ self.weights[-1])[..., 0]


@dataclass(frozen=True, eq=False)
class Habitat:
    """Where the training pairs lie: near the span of their main axes."""

    middle: Floats
    axes: Floats
    #: The distance that nearly all of them stay within.
    reach: float

    def distance(self, inputs: Floats) -> Floats:
        centred = inputs - self.middle
        return np.sum((centred - centred @ self.axes.T @ self.axes) ** 2, axis=-1)


@dataclass(frozen=True, eq=False)
class Calibration:
    """From `Combiner.opinions` to log odds that are calibrated on real pairs."""

    weights: Floats
    #: Some real pairs mislead however clear they look, so the log odds level off at this.
    most: float

    def __call__(self, opinions: Floats) -> Floats:
        return self.most * np.tanh(opinions @ self.weights / self.most)


@dataclass(frozen=True, eq=False)
class Combiner:
    scaling: Scaling
    networks: list[Network]
    habitat: Habitat
    adjustment: Calibration
    #: By method, the unit of its statistic and the log odds per unit, for showing its evidence alone.
    calibration: dict[str, tuple[float, float]]

    def weigh(self, forward: Features, backward: Features) -> tuple[float, float]:
        """The log odds of forward, and how like the training pairs this one is, from 0 to 1."""
        ways = (np.array([way[name] for name in self.scaling.names]) for way in (forward, backward))
        opinions, familiarity = self.opinions(*ways)
        return float(self.adjustment(opinions)), float(familiarity)

    def opinions(self, forward: Floats, backward: Floats) -> tuple[Floats, Floats]:
        """Each feature's difference and then the networks' vote, all shrunk by the familiarity; and that.

        They come twice, and the first copy is zero unless a column has tied values. The same statistics mean
        something else there, and one set of weights for both kinds of pair would blunt each.
        """
        # Each network sees the pair both ways round, so that swapping the columns exactly negates its vote.
        one_way, other_way = self.scaling(forward, backward), self.scaling(backward, forward)
        votes = np.array([network(one_way) - network(other_way) for network in self.networks]) / 2
        distance = (self.habitat.distance(one_way) + self.habitat.distance(other_way)) / 2
        familiarity = np.minimum(self.habitat.reach / distance, 1)
        # Votes that differ are moderated as an uncertain logit would be (MacKay 1992).
        vote = votes.mean(axis=0) / np.sqrt(1 + np.pi * votes.var(axis=0) / 8)
        opinions = np.concatenate([one_way[..., : forward.shape[-1]], vote[..., None]], axis=-1)
        is_tied = forward[..., self.scaling.names.index("discrete.applies"), None]
        return familiarity[..., None] * np.concatenate([is_tied * opinions, opinions], axis=-1), familiarity


@cache
def trained_combiner() -> Combiner:
    return msgspec.json.decode(WEIGHTS.read_bytes(), type=Combiner, dec_hook=lambda _, numbers: np.array(numbers))
