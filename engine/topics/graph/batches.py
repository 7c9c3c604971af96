"""What each batch changed, as an answer."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from ...discovery.search import BatchChange, Discovery
from ...graph.knowledge import Knowledge
from ...phrasing import listing
from ...table.column import Column, level_name
from ...table.table import Table
from ..common.answer import Answer

_MOST_CLAUSES = 6
_HOW = {"set": "Set: it no longer follows its causes", "changed": "Changed"}


def batch_names(table: Table) -> list[str]:
    """None without a batch role."""
    name = table.roles.batch
    return list(map(level_name, Column.from_series(name, table.series(name), "nominal").levels)) if name else []


def with_batches_of(knowledge: Knowledge, table: Table) -> Knowledge:
    """Without the targets of batches that the table does not have."""
    kept = batch_names(table) if knowledge.targets else []
    return replace(knowledge, targets={batch: names for batch, names in knowledge.targets.items() if batch in kept})


def batches_answer(found: Discovery) -> Answer | None:
    if (changes := found.changes) is None:
        return None
    rows = [
        (
            "Several" if change.batch is None else change.batch,
            change.variable,
            _HOW[change.how],
            "You said so" if change.told else "Found in the data",
        )
        for change in changes
    ]
    return Answer(
        "What each batch changed",
        _sentence(changes),
        uncertainty="A variable that differs only because its causes do is not listed. Small changes may be missed, "
        "and where an edge is dashed, a change may belong to its other end.",
        cautions=tuple(_cautions(found, changes)),
        assumptions=("Nothing in the table decides which batch a row is in.",),
        tables={"Every change": pd.DataFrame(rows, columns=["Batch", "Variable", "How", "Source"])} if rows else {},
        tables_open=len({change.batch for change in changes}) > _MOST_CLAUSES,
        method=(
            "Each variable is taken to follow its causes in the same way in every batch, unless a change is worth its "
            "cost in predicting it. A change moves the variable's effects and leaves its causes alone, which tells the "
            "direction of its edges. The graph has an edge from the batch to every variable that changed.",
        ),
        headline={"changes": len(changes)},
    )


def _sentence(changes: Sequence[BatchChange]) -> str:
    if not changes:
        return "The data show no variable that follows its causes differently in one batch than in another."
    sentences = [
        f"{opening} {clauses}."
        for opening, told in (("You said that", True), ("The data suggest that", False))
        if (clauses := _clauses([change for change in changes if change.told == told and change.batch is not None]))
    ]
    if widespread := [change.variable for change in changes if change.batch is None]:
        verb = "differs" if len(widespread) == 1 else "differ"
        sentences.append(f"{listing(widespread, 12)} {verb} between batches, with no usual batch to compare with.")
    return " ".join(sentences)


def _clauses(changes: Sequence[BatchChange]) -> str:
    by_batch: dict[str | None, dict[str, list[str]]] = {}
    for change in changes:
        by_batch.setdefault(change.batch, {}).setdefault("set" if change.told else change.how, []).append(
            change.variable
        )
    clauses = [
        f"“{batch}” " + " and ".join(f"{how} {listing(names, 4)}" for how, names in own.items())
        for batch, own in by_batch.items()
    ]
    more = ["other batches made changes too"] * (len(clauses) > _MOST_CLAUSES)
    return "; ".join(clauses[:_MOST_CLAUSES] + more)


def _cautions(found: Discovery, changes: Sequence[BatchChange]) -> list[str]:
    targets = found.graph.knowledge.targets
    beyond = [f"{own.variable} in “{own.batch}”" for own in changes if own.batch in targets and not own.told]
    pushed = [f"{own.variable} in “{own.batch}”" for own in changes if own.told and own.how == "changed"]
    return [
        *[f"The data show more changes than you listed: {listing(beyond, 6)}."] * bool(beyond),
        *[f"These may still follow their usual causes, though you said that they were set: {listing(pushed, 6)}."]
        * bool(pushed),
        *["If you know what a batch set, say so under “What you already know”."] * bool(changes and not targets),
    ]
