"""The checks that a duration adds to those of any effect."""

from collections.abc import Iterator

import numpy as np
from scipy.special import pdtr

from ...estimation.hazards import arms_of
from ...estimation.sample import Sample
from ...phrasing import cell, listing, percent
from ..common.checklist import Check

#: The earliest events, and how far short of its share of them an arm must fall.
_EARLY, _SHORTFALL, _LEVEL = 0.2, 1 / 3, 0.001


def censoring_check(sample: Sample) -> Check:
    duration, (times, ended) = sample.measure.duration, (column.values for column in sample.follow_up[:2])
    assert duration and duration.horizon
    censored = np.mean((ended == 0) & (times < duration.horizon), where=sample.observed)
    if not censored:
        return Check("Censoring", "passed", f"Every row was followed until the event, or to {cell(duration.horizon)}.")
    finding = f"{percent(float(censored))} of the rows were last seen without the event before the horizon."
    return Check("Censoring", "assumed", f"{finding} The data cannot show whether they went on like similar rows.")


def timing_check(sample: Sample) -> Iterator[Check]:
    """A treatment that starts late leaves its arm without early events."""
    seen, treatment = sample.with_outcomes(), listing(column.name for column in sample.treatments)
    times, ended = seen.follow_up[0].values, seen.follow_up[1].values == 1
    arms, early = arms_of(seen.treatments), ended & (times <= np.quantile(times[ended], _EARLY))
    counts, expected = np.bincount(arms, early), np.bincount(arms) * early.mean()
    said = f"You said that {treatment} was settled at the start"
    if ((counts < _SHORTFALL * expected) & (pdtr(counts, expected) < _LEVEL)).any():
        yield Check(
            "Start of treatment",
            "caution",
            f"{said}, yet one arm has hardly any early events. A very strong effect does that, and so does a treatment "
            "that only rows which lasted could get. If it is the second, this answer is wrong.",
        )
    else:
        yield Check("Start of treatment", "assumed", f"{said}. Had it begun later, it would look better than it is.")
