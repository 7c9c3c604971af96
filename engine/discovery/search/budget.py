"""The search's effort. A count of work, unlike a clock, always gives one answer."""

from collections.abc import Iterable, Sequence

from ...basics import Advance, Progress, no_progress
from .. import tuning
from .local_score import LocalScore, Scored


def work_of(rows: int, parents: int, coefficients: int, levelled: bool) -> float:
    """Of one fit, in about milliseconds. The terms follow the times of several thousand fits."""
    size = coefficients / 50
    for_each_row = 0.4 + 0.6 * size**2 + (0 if levelled else 0.4 * parents + size)
    return 1 + size * (3 if levelled else 1.5) + rows / 1_000 * for_each_row


class Budget:
    def __init__(
        self, names: Sequence[str], rows: int = 0, progress: Progress = no_progress, effort: float = 1
    ) -> None:
        self._usual = effort * (tuning.WORK_AT_LEAST + tuning.WORK_PER_COLUMN * len(names))
        self._names, self._progress = names, progress
        self._so_far: tuple[tuple[str, str], ...] = ()
        #: Off for a search whose graphs are no candidates for the answer.
        self.shows_graphs = True
        #: A long table earns its later steps more work, since each fit costs more and can tell more.
        self.length = max(1.0, rows / tuning.SHORT_TABLE)
        self.spent = 0.0

    def charging(self, local_score: LocalScore) -> LocalScore:
        """Each family is charged once, even if an earlier search has fitted it, so reuse changes no answer."""
        known: dict[tuple[int, int], Scored] = {}

        def charged(child: int, parents: int) -> Scored:
            if (child, parents) not in known:
                known[child, parents] = local_score(child, parents)
                self.spent += known[child, parents].work
            return known[child, parents]

        return charged

    def allowance(self, share: float) -> float:
        """The count of work at which a step that starts now, with this share of the usual work, should stop."""
        return self.spent + share * self._usual

    def reached(self, edges: Iterable[tuple[int, int]]) -> None:
        """The best graph so far, which progress then shows."""
        if self.shows_graphs:
            self._so_far = tuple((self._names[cause], self._names[effect]) for cause, effect in edges)

    def tick(self) -> None:
        """Called often, so that the caller can show progress or cancel."""
        self._progress(Advance(1 - 0.35 ** (self.spent / (self._usual * self.length)), self._so_far))
