"""The search's effort. A count of work, unlike a clock, always gives one answer."""

from ...basics import Progress, no_progress
from .. import tuning


class Budget:
    def __init__(self, columns: int, progress: Progress = no_progress) -> None:
        self._usual, self._progress = tuning.WORK_PER_COLUMN * columns, progress
        #: In units of one small model on a thousand rows.
        self.spent = 0.0

    def charge(self, rows: int, parents: int, coefficients: int, steps: int) -> None:
        self.spent += steps * (0.5 + rows / 2_000 * (1 + parents / 2 + (coefficients / 25) ** 2))

    def allowance(self, steps: int = 1) -> float:
        """The count of work at which steps that start now should stop."""
        return self.spent + steps * (tuning.WORK_PER_STEP + self._usual)

    def tick(self) -> None:
        """Called often, so that the caller can show progress or cancel."""
        self._progress(1 - 0.5 ** (self.spent / self._usual))
