"""An outcome of any kind as one number per row, so that it has an average."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from ..basics import Floats, Value
from ..errors import InputError
from ..model.evidence import encoded
from ..phrasing import cell
from ..table.column import Column, Kind
from .duration import Duration
from .events import Event, Subject


@dataclass(frozen=True)
class Outcome:
    """The variable's own number or, with an `event`, whether that holds. Ordered text counts in steps."""

    name: str
    levels: tuple[Value, ...] = ()
    kind: Kind = "continuous"
    event: Event | None = None
    duration: Duration | None = None
    #: For a date, the day from which it is counted.
    origin: pd.Timestamp | None = None

    @classmethod
    def asked(cls, column: Column, subject: Subject) -> "Outcome":
        """A yes-or-no variable stands for the chance of yes. Categories need an event."""
        if isinstance(subject, Duration):
            return cls(column.name, column.levels, column.kind, duration=subject)
        event = subject.as_written(column) if isinstance(subject, Event) else None
        if not event and column.kind == "nominal" and len(column.levels) > 2:
            example = f"Event({column.name!r}, 'is', {column.levels[0]!r})"
            raise InputError(
                f"“{column.name}” holds categories, which have no average. Ask about one, as in {example}."
            )
        if not event and len(column.levels) == 2 and (column.has_text_levels or set(column.levels) == {0, 1}):
            event = Event(column.name, "is", column.levels[1] if column.has_text_levels else 1)
        return cls(column.name, column.levels, column.kind, event, origin=column.origin)

    @classmethod
    def of(cls, column: Column, level: Any = None) -> "Outcome":
        """For one unit, where an average of steps means little: text is measured by a level, by default the last."""
        if level is not None and column.levels:
            return cls.asked(column, Event(column.name, "is", column.levels[int(encoded(column, level))]))
        by_level = column.has_text_levels or column.kind == "nominal"
        return cls.asked(column, Event(column.name, "is", column.levels[-1]) if by_level else column.name)

    @property
    def is_chance(self) -> bool:
        return self.event is not None or bool(self.duration and self.duration.measure == "chance")

    @property
    def position(self) -> int | None:
        """That of the one level whose chance is measured."""
        value = self.event.value if self.event and self.event.relation == "is" else None
        return self.levels.index(value) if value in self.levels else None

    def scores(self, values: Floats) -> Floats:
        column = Column(self.name, self.kind, values, self.levels, self.origin)
        return self.event.holds(column) if self.event else column.amounts(values)

    def scored(self, values: Floats) -> Column:
        return Column(self.name, "continuous", self.scores(values))

    @property
    def text(self) -> str:
        """What its mean is, as the object of "raises"."""
        if self.duration:
            return self.duration.text
        if self.event:
            return f"the chance that {self.name} {self.event.predicate}"
        in_steps = any(isinstance(level, str) for level in self.levels)
        return self.name + (f" (in steps from {cell(self.levels[0])} to {cell(self.levels[-1])})" if in_steps else "")

    @property
    def scale(self) -> str:
        """The same for a caption, with the name set off."""
        if self.duration:
            return self.duration.text
        return (
            f"the chance that {self.event.text}"
            if self.event
            else f"the average of “{self.name}”{self.text.removeprefix(self.name)}"
        )
