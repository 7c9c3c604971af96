"""Documents of earlier formats, brought up to the present one while they are still plain JSON."""

from collections.abc import Callable
from typing import Any

Stored = dict[str, Any]


def _with_independent_rows(analysis: Stored) -> None:
    """Its author saw no unit, so none is inferred. Pooling was the default."""
    analysis["preparation"] = {"pool_rare": True, **analysis.get("preparation", {}), "roles": {}}


def _with_doubt_in_the_graph(analysis: Stored) -> None:
    if unsure := analysis.pop("unsure", None):
        analysis["graph"]["unsure"] = unsure


def _with_a_plain_outcome(analysis: Stored) -> None:
    """Its author's answers took the outcome as an ordinary number."""
    if outcome := analysis.get("outcome"):
        analysis["duration"] = {"plain": [outcome]}


#: By the format that they start from, the steps that change a stored analysis in place into the next format.
_STEPS: dict[int, tuple[Callable[[Stored], None], ...]] = {
    1: (_with_independent_rows, _with_doubt_in_the_graph, _with_a_plain_outcome),
}
FORMAT = max(_STEPS) + 1


def migrated(document: Stored) -> Stored:
    for start in range(document["format"], FORMAT):
        for step in _STEPS[start]:
            step(document["analysis"])
    return document | {"format": FORMAT}
