"""An outcome of any kind as one number per draw, so that it has an average."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..basics import Floats, Value
from ..model.evidence import encoded
from ..table.column import Column


@dataclass(frozen=True)
class Outcome:
    """The variable's own number or, with a `position`, whether it is at that level."""

    name: str
    levels: tuple[Value, ...] = ()
    position: int | None = None

    @classmethod
    def of(cls, column: Column, level: Any = None) -> "Outcome":
        """Two-valued and text variables are measured by the chance of a level: by default the last."""
        if level is not None and column.levels:
            return cls(column.name, column.levels, int(encoded(column, level)))
        numeric = cls(column.name, column.levels)
        by_level = column.has_text_levels or column.kind == "nominal" or column.levels == (0, 1)
        return replace(numeric, position=len(column.levels) - 1) if by_level else numeric

    @property
    def is_chance(self) -> bool:
        return self.position is not None

    def scores(self, values: Floats) -> Floats:
        if self.position is not None:
            return 1.0 * (values == self.position)
        return np.array(self.levels, float)[values.astype(int)] if self.levels else values
