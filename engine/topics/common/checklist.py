"""Checks on an answer, and the one verdict that follows from them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Grade = Literal["failed", "caution", "assumed", "passed"]
#: Worst first, each with the verdict that it gives when no check is worse.
VERDICTS: dict[Grade, str] = {
    "failed": "Do not rely on this answer.",
    "caution": "Treat this answer with caution.",
    "assumed": "No check speaks against this answer, but it rests on something that data cannot confirm.",
    "passed": "This answer passes every check below.",
}


@dataclass(frozen=True)
class Check:
    title: str
    #: "assumed" is for what the data can neither confirm nor refute.
    grade: Grade
    #: One or two plain sentences that stand on their own.
    finding: str


def worst_first(checks: Iterable[Check]) -> tuple[Check, ...]:
    return tuple(sorted(checks, key=lambda check: list(VERDICTS).index(check.grade)))
