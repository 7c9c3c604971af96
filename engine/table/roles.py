"""How a table's rows relate to each other."""

from collections.abc import Collection
from dataclasses import dataclass

#: As the time in a `Preparation`, it adds this column: the order of the file.
ROW_NUMBER = "row number"
MOST_BATCHES = 100


@dataclass(frozen=True)
class Roles:
    """Columns that describe the rows rather than measure them. `Roles()` means independent rows of equal weight.

    Args:
        unit: The person, store or site whose rows resemble each other; several columns may name it together.
        time: When each row was observed. "row number" stands for the order of the rows.
        weight: Sampling weights, in any scale.
        batch: The site, regime or experiment that each row comes from.
    """

    unit: str | tuple[str, ...] | None = None
    time: str | None = None
    weight: str | None = None
    batch: str | None = None

    def __post_init__(self) -> None:
        if isinstance(self.unit, list):
            object.__setattr__(self, "unit", tuple(self.unit))

    @property
    def unit_columns(self) -> tuple[str, ...]:
        return (self.unit,) if isinstance(self.unit, str) else self.unit or ()

    @property
    def columns(self) -> tuple[str, ...]:
        return *self.unit_columns, *(name for name in (self.time, self.weight, self.batch) if name is not None)

    def without(self, names: Collection[str]) -> "Roles":
        unit = None if any(name in names for name in self.unit_columns) else self.unit
        return Roles(unit, *(None if name in names else name for name in (self.time, self.weight, self.batch)))
