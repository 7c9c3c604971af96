"""Which column each node of a text stands for."""

import difflib
import re
from collections.abc import Collection, Mapping

from ...errors import InputError
from ...phrasing import quoted
from .written import Attributes

_ALIKE, _WORTH_SUGGESTING = 0.8, 0.6


def node_names(nodes: Mapping[str, Attributes], columns: Collection[str]) -> dict[str, str]:
    """The label, since programs often number their nodes; but an id that is a column stays."""
    owners: dict[str, str] = {}
    for node, own in nodes.items():
        label = own.get("label", "").replace("\\N", node) or node
        name = node if node in columns and not (node.isdigit() and label in columns) else label
        if owners.setdefault(name, node) != node:
            raise InputError(f"Two nodes are called “{name}”. Give each its own name.")
    return {node: name for name, node in owners.items()}


def unmeasured_names(names: Collection[str], columns: Collection[str], allowed: bool) -> set[str]:
    """The names that are no column, if those are `allowed`. One that looks like a misspelt column never is."""
    strangers = sorted(set(names).difference(columns))
    if strangers and (not allowed or len(strangers) == len(names)):
        close = next(filter(None, (_meant(name, columns, _WORTH_SUGGESTING) for name in strangers)), None)
        raise InputError(
            f"The table has no column {quoted(strangers)}. "
            + (f"Did you mean “{close}”? " if close else "")
            + ("Correct the names." if allowed else "Correct the names, or say that those variables are unmeasured.")
        )
    for name in strangers:
        if close := _meant(name, columns, _ALIKE):
            raise InputError(
                f"The table has no column “{name}”. Did you mean “{close}”? "
                "If it really is unmeasured, give it a name that is less like a column's."
            )
    return set(strangers)


def _letters(name: str) -> str:
    """Without case, signs and a closing unit, as in “Weight (kg)”."""
    return re.sub(r"(?<=.)[(\[][^([]*[)\]]$|[\W_]", "", name.casefold())


def _meant(name: str, columns: Collection[str], cutoff: float) -> str | None:
    """Names with different numbers, such as “wave2” and “wave3”, are different variables."""
    own, numbers = _letters(name), re.findall(r"\d+", _letters(name))
    candidates = {key: column for column in columns if re.findall(r"\d+", key := _letters(column)) == numbers}
    swaps = (own[:at] + own[at + 1] + own[at] + own[at + 2 :] for at in range(len(own) - 1))
    close = [*difflib.get_close_matches(own, candidates, 1, cutoff), *filter(candidates.__contains__, swaps)]
    return candidates[close[0]] if close else None
