"""A structural causal model: a graph with one mechanism per variable."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..basics import Floats, Integers
from ..graph.dag import Graph
from ..table.column import Column
from .mechanism import Mechanism, World, broken_line
from .roots import Root
from .support import Support


@dataclass(frozen=True, eq=False)
class Model:
    graph: Graph
    #: Each variable's kind and levels. The values are a shuffled sample of the data, or of a typed model's output.
    columns: Mapping[str, Column]
    mechanisms: Mapping[str, Mechanism]
    #: The rows behind each fitted mechanism.
    rows: Mapping[str, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    #: The unit of each row of `columns`, if the table has units.
    units: Integers | None = None

    @cached_property
    def order(self) -> tuple[str, ...]:
        """Every variable after its mechanism's inputs, which can include stand-ins for hidden causes."""
        reads = [(source, name) for name, mechanism in self.mechanisms.items() for source in mechanism.inputs]
        return Graph([*self.graph.edges, *reads], nodes=self.graph.nodes).order

    @cached_property
    def parents(self) -> dict[str, tuple[str, ...]]:
        return {name: self.graph.parents(name) for name in self.order}

    @cached_property
    def ranges(self) -> dict[str, tuple[float, float]]:
        return {name: (float(np.nanmin(c.values)), float(np.nanmax(c.values))) for name, c in self.columns.items()}

    @cached_property
    def supports(self) -> dict[str, Support]:
        """For each fitted mechanism with several inputs, the combinations of them that it learned from."""
        inputs = {name: self.mechanisms[name].inputs for name in self.rows}
        return {name: Support([self.columns[k] for k in names]) for name, names in inputs.items() if len(names) > 1}

    @property
    def rows_used(self) -> int:
        """The fewest rows behind any mechanism; 0 for a typed model."""
        return min(self.rows.values(), default=0)

    def random(self, name: str, seed: int) -> np.random.Generator:
        """A stream that depends on the variable's name alone. Roots share one, and so draw the same rows."""
        stream = 0 if isinstance(self.mechanisms[name], Root) else zlib.crc32(name.encode(errors="replace"))
        return np.random.default_rng([seed, stream])

    def redrawn(self, seed: int) -> "Model":
        """The same form of model, as a refit on resampled rows might give it. Equations stay as typed."""
        mechanisms = {name: old.redrawn(self.random(name, seed)) for name, old in self.mechanisms.items()}
        return replace(self, mechanisms=mechanisms)

    def upstream_of(self, name: str) -> "Model":
        """The part of the model that is enough to simulate one variable."""
        needed = self.graph.require(name)
        for other in reversed(self.order):
            if other in needed:
                needed.update(self.mechanisms[other].inputs, self.parents[other])
        mechanisms = {other: mechanism for other, mechanism in self.mechanisms.items() if other in needed}
        rows = {other: count for other, count in self.rows.items() if other in needed}
        return replace(self, graph=self.graph.subgraph(needed), mechanisms=mechanisms, rows=rows)

    @cached_property
    def _decoded_levels(self) -> dict[str, Any]:
        """Decoding each result afresh would take longer than a whole counterfactual does."""
        return {name: c.decode(np.arange(len(c.levels), dtype=float)).values for name, c in self.columns.items()}

    def frame(self, world: World) -> pd.DataFrame:
        """A world in the data's own values."""

        def decoded(name: str) -> Any:
            levels = self._decoded_levels[name]
            return levels[world[name].astype(int)] if len(levels) else world[name].copy()

        return pd.DataFrame({name: decoded(name) for name in self.order if name in world}, copy=False)


def to_amounts(column: Column, values: Floats) -> Floats:
    """Like `Column.amounts`, but also between and beyond numeric levels, where a shift can lead."""
    if len(column.levels) < 2 or column.has_text_levels:
        return column.amounts(values)
    return broken_line(values, np.arange(len(column.levels), dtype=float), np.array(column.levels, float))


def from_amounts(column: Column, amounts: Floats) -> Floats:
    if not column.levels or column.has_text_levels:
        return amounts
    levels = np.array(column.levels, float)
    if len(levels) == 1:
        return amounts - levels[0]
    return broken_line(amounts, np.sort(levels), np.argsort(levels).astype(float))
