"""A second file, added below the first so that links, reports and scripts hold both."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...errors import InputError
from ...graph.dag import Graph
from ...phrasing import counted
from ...stats.invariance import change_p_value
from ...stats.units import with_units
from ...table.frames import unique_names
from ...table.stacking import stacked
from ...table.table import Table
from ..common.study import Study
from .periods import FILE

#: Lenient, since an edge too many costs little and a missing one confounds.
_LEVEL = 0.1


def with_second_file(source: Table, second: Table, names: tuple[str, str], study: Study) -> Table:
    """`source` is the study's table before preparation. The last column says which file each row is from."""
    if FILE in source.kinds:
        raise InputError(f"The table already has a column “{FILE}”. Compare by that, or rename it in your file.")
    outcome = study.focus[1]
    needed = {study.table.made_from.get(name, name) for name in (outcome, *study.graph.ancestors(outcome))}
    both, counts = stacked(source, second, needed & source.kinds.keys()), (len(source.frame), len(second.frame))
    labels = unique_names(names)
    files = pd.Categorical.from_codes(np.repeat([0, 1], counts), labels, ordered=True)
    note = f"The last {counted(counts[1], 'row')} are from “{labels[1]}”, and the column “{FILE}” says which is which."
    return replace(both, notes=(*both.notes, note, *second.notes)).changed({FILE: pd.Series(files)}, {FILE: "binary"})


def with_file_as_cause(study: Study) -> Graph:
    """Of every variable that may differ between the files, or pooling them would confound the other answers."""
    table, graph = study.table, study.graph
    measured = [name for name in graph.order if name in table.kinds]
    columns = {column.name: column for column in with_units(table, [table.column(name) for name in measured])}

    def differs(name: str) -> bool:
        causes = [columns[parent] for parent in graph.parents(name) if parent in columns]
        return change_p_value(columns[name], causes, table.column(FILE).values, table.weights(), study.seed) < _LEVEL

    edges = [(FILE, name) for name in measured if differs(name)]
    return replace(graph, edges=[*graph.edges, *edges], nodes=[*graph.nodes, FILE])
