"""The part of the knowledge form that says what each batch set."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import streamlit as st

from engine.phrasing import listing
from engine.table.table import Table
from engine.topics.graph.batches import batch_names
from pages.common.display import text
from pages.common.widgets import bound

Targets = Mapping[str, Sequence[str]]


def targets_form(table: Table, current: Callable[[], Targets], store: Callable[[Targets], None]) -> None:
    targets = current()
    # A batch that the table no longer has stays on offer, so that what was said of it can be removed.
    if not (batches := list(dict.fromkeys([*batch_names(table), *targets]))):
        return

    def store_targets(batch: str, names: Sequence[str]) -> None:
        store({own: said for own, said in (dict(current()) | {batch: names}).items() if said or own != batch})

    def store_controls(chosen: Sequence[str]) -> None:
        store({batch: names for batch, names in current().items() if names} | dict.fromkeys(chosen, ()))

    left, middle, right = st.columns([3, 4, 3], gap="medium")
    batch = left.selectbox("Batch", batches, key="knowledge.batch")
    with middle:
        bound(
            st.multiselect,
            f"knowledge.targets {batches.index(batch)}",
            targets.get(batch, ()),
            partial(store_targets, batch),
            "What this batch set",
            [name for name in table.variables if name != table.roles.batch],
            placeholder="Nothing" if batch in targets else "Let the search find it",
            help="Variables whose values the experiment fixed or randomised, so that their usual causes had no say.",
        )
    with right:
        controls = tuple(batch for batch, names in targets.items() if not names)
        hint = "Control batches, which the others are compared with."
        bound(st.multiselect, "knowledge.controls", controls, store_controls, "Nothing was set in", batches, help=hint)
    if said := [f"“{batch}” set {listing(names)}" for batch, names in targets.items() if names]:
        text(f"You said that {'; '.join(said)}.", "note")
