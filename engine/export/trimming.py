"""Leave out the columns that an analysis does not use, without changing any of its numbers."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import fields, is_dataclass, replace
from typing import Any

from ..errors import InputError, NotIdentified
from ..phrasing import counted
from ..table.preparation import Preparation
from ..table.table import Table
from ..topics.common.study import Runner
from .snapshot import Snapshot


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _texts([*value, *value.values()])
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _texts(item)
    elif is_dataclass(value):
        yield from _texts([getattr(value, field.name) for field in fields(value)])


def unused_columns(snapshot: Snapshot, run: Runner | None = None) -> list[str]:
    """Those that no answer depends on, and that the graph, the knowledge and the user's choices do not name."""
    analysis = snapshot.analysis
    study = analysis.study(snapshot.table, run)
    asked = analysis.asked().values()
    used = set(_texts([analysis.graph, analysis.knowledge, analysis.treatment, analysis.outcome, *asked]))
    for question in asked:
        with suppress(InputError, NotIdentified):
            used |= question.resolved(study).columns(study)
    return [name for name in study.table.kinds if name not in used]


def without_columns(snapshot: Snapshot, names: Collection[str], run: Runner | None = None) -> Snapshot:
    """Holds the prepared table and no preparation or notes, since both can quote a column that is left out."""
    whole = snapshot.analysis.study(snapshot.table, run)
    table = _without(whole.table, names)
    narrow = replace(whole, loaded=table)
    settled: dict[str, Any] = {}
    for name, question in snapshot.analysis.asked().items():
        with suppress(InputError, NotIdentified):
            # Defaults depend on which columns there are. Settle them on all, then forget those that are gone.
            resolved = question.resolved(whole)
            settled[name] = resolved if set(names).isdisjoint(_texts(resolved)) else resolved.resolved(narrow)
    analysis = replace(snapshot.analysis, preparation=Preparation(pool_rare=False), example=None, **settled)
    headlines = {page: figures for page, figures in snapshot.headlines.items() if page != "data"}
    return replace(snapshot, analysis=analysis, headlines=headlines).with_table(table)


def _without(table: Table, names: Collection[str]) -> Table:
    kinds = {name: kind for name, kind in table.kinds.items() if name not in names}
    if not kinds:
        raise InputError("That leaves no column. Keep at least one.")
    note = f"Whoever shared this table left out {counted(len(table.kinds) - len(kinds), 'column')}."
    former_kinds = {name: kind for name, kind in table.former_kinds.items() if name in kinds}
    return Table(table.frame[list(kinds)], kinds, (note,), former_kinds)
