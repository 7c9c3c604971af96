"""Equal bins for a histogram."""

from dataclasses import dataclass

import numpy as np

from ..basics import Floats

_SAMPLE_ROWS = 20_000


@dataclass(frozen=True)
class Bins:
    """The outermost bins also take the far outliers, which would otherwise squeeze the rest into one bar."""

    first_centre: float
    width: float
    count: int

    @classmethod
    def over(cls, values: Floats, about: int) -> "Bins":
        sample = np.clip(values[:: max(1, len(values) // _SAMPLE_ROWS)], -1e300, 1e300)
        start, end = np.quantile(sample, [0.002, 0.998], method="nearest")
        width = (end - start) / about or 1.0
        if (sample % 1).any():
            return cls(start + width / 2, width, about)
        # Whole numbers fall unevenly into bins of a fractional width.
        width = np.ceil(width)
        return cls(start + (width - 1) / 2, width, int((end - start) // width) + 1)

    @property
    def centres(self) -> Floats:
        return self.first_centre + self.width * np.arange(self.count)

    def counts(self, values: Floats, weights: Floats | None = None) -> np.ndarray:
        inside = np.clip(values, self.first_centre, self.centres[-1])
        return np.bincount(
            np.rint((inside - self.first_centre) / self.width).astype(int), weights, minlength=self.count
        )
