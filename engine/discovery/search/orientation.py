"""What settles a direction before any score is compared: the user's knowledge, and some shapes of data."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import entr

from ...basics import Floats
from ...graph.knowledge import Knowledge
from .. import tuning
from .local_score import as_bits
from .scores import Scores, factor_places
from .variables import Variable


@dataclass(frozen=True)
class Rules:
    """Knowledge as one set for each variable."""

    allowed: list[int]
    required: list[int]
    earlier: list[int]

    @classmethod
    def of(cls, knowledge: Knowledge, names: Sequence[str]) -> "Rules":
        def sets(holds: Callable[[str, str], bool]) -> list[int]:
            return [as_bits(i for i, a in enumerate(names) if a != b and holds(a, b)) for b in names]

        required = set(knowledge.required)
        earlier = required.union(knowledge.precedences())
        return cls(sets(knowledge.allows), sets(lambda *pair: pair in required), sets(lambda *pair: pair in earlier))

    def may_turn(self, first: int, second: int) -> bool:
        """Whether this edge may point the other way."""
        return bool(self.allowed[first] >> second & 1 and not self.earlier[second] >> first & 1)


class EvidentDirections:
    def __init__(self, scores: Scores) -> None:
        self._scores = scores
        #: Numeric variables whose values are spread evenly, as the settings of an experiment are.
        self.uniform = as_bits(
            place
            for place, variable in enumerate(scores.variables)
            if not variable.levelled and np.ptp(scores.marginals[place].logs) == 0
        )

        #: From -1 to 1: how far the first is expected to cause the second, before their relation is looked at.
        self.leanings = _leanings(scores.variables)

    def evident(self, child: int, parents: int) -> int:
        """Parents that cannot be effects of the child.

        They have a strong bend under additive noise, which no such model can match in reverse (Hoyer et al. 2009), or
        are uniform and independent of one another.
        """
        bends = self._scores.worth(child, parents).additive_bends
        bent = as_bits(parent for parent, worth in bends.items() if worth > tuning.FIRM_WORTH)
        settings = 0 if self.uniform >> child & 1 else parents & self.uniform
        return bent | settings if settings.bit_count() > 1 and self._independent(settings) else bent

    def _independent(self, bits: int) -> bool:
        own = factor_places(bits)
        between = self._scores.correlations[own][:, own] * (own[:, None] // tuning.FACTORS != own // tuning.FACTORS)
        return self._scores.rows * np.max(between**2) < tuning.CHANCE_Z**2


def _leanings(variables: Sequence[Variable]) -> Floats:
    """An effect gathers the variety of its causes and adds its own, so its values tend to have the greater entropy."""
    counts = [np.bincount(variable.codes[variable.present]) for variable in variables]
    # The rows that a column has cap its entropy, so a pair is compared under the lower cap.
    caps = np.log([count.sum() for count in counts])
    entropies = np.minimum(np.array([entr(count / count.sum()).sum() for count in counts])[:, None], caps)
    # A column without ties is at that cap whatever its causes are, so its entropy says nothing.
    has_ties = np.array([count.max() > 1 for count in counts])
    return np.tanh((entropies.T - entropies) / tuning.FULL_LEANING) * np.outer(has_ties, has_ties)
