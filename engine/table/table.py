"""The dataset that every question is asked of."""

import difflib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ..basics import Floats, Integers, Mask
from ..errors import InputError
from .censoring import Sides, censored_numbers
from .code_values import UnsettledCode, codes_in, impossible_codes
from .column import Column, Kind
from .examination import with_rows_examined
from .fingerprint import fingerprint_of
from .frames import plain_columns
from .grouping import Grouping, group_numbers, likely_units
from .kinds import infer_kind, natural_kind
from .roles import Roles
from .threads import each_column
from .timeline import Timeline, timeline_of


@dataclass(frozen=True, eq=False)
class Table:
    """A frame with the kind of each column. Two tables are equal when their fingerprints are."""

    frame: pd.DataFrame
    kinds: Mapping[str, Kind]
    notes: tuple[str, ...] = ()
    #: The kinds that columns had before the user left them out.
    former_kinds: Mapping[str, Kind] = field(default_factory=dict)
    roles: Roles = field(default_factory=Roles)
    #: False once the user has said what the roles are.
    roles_inferred: bool = False
    #: By column, the numbers that look like missing-value codes, but that the user says are real.
    real_values: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    #: For each logarithm, cut and lag, the column that it was made from.
    made_from: Mapping[str, str] = field(default_factory=dict)
    #: The `censoring` of the columns that have any, row for row.
    censored: pd.DataFrame | None = None
    #: Where copies were left out: each row that was given, with its position in `frame` in the column "row".
    copies: pd.DataFrame | None = None

    @cached_property
    def fingerprint(self) -> str:
        """Of the names, kinds, roles, order of levels and every cell; not of the index or the notes."""
        return fingerprint_of(self)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Table) and self.fingerprint == other.fingerprint

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    @property
    def variables(self) -> tuple[str, ...]:
        """The columns that take part unless the user says otherwise."""
        taking_part = (name for name, kind in self.kinds.items() if kind not in ("ignored", "date"))
        return tuple(name for name in taking_part if name != self.roles.weight)

    def series(self, name: str) -> pd.Series:
        if name not in self.kinds:
            close = difflib.get_close_matches(name, list(self.kinds), n=1)
            raise InputError(f"There is no column “{name}”." + (f" Did you mean “{close[0]}”?" if close else ""))
        return self.frame[name]

    def kind_in_use(self, name: str) -> Kind:
        """A column's kind, or the one it takes when it is named although it is "ignored"."""
        series, kind = self.series(name), self.kinds[name]
        return kind if kind != "ignored" else self.former_kinds.get(name) or natural_kind(series)

    def column(self, name: str) -> Column:
        """A column by name. One that is named is never set aside, even if its kind is "ignored"."""
        name = str(name)
        source = self.made_from.get(name, name)
        if source in self.kinds and (codes := self.unsettled_codes(source)):
            raise UnsettledCode(source, codes)
        return self.column_as_stored(name)

    def column_as_stored(self, name: str) -> Column:
        """For a description of the table, in which a missing-value code may count as a number."""
        return Column.from_series(name, self.series(name), self.kind_in_use(name))

    def likely_codes(self, names: Iterable[str]) -> dict[str, tuple[float, ...]]:
        """For those of these columns that have any, the numbers that probably stand for "missing"."""
        return {name: codes for name in names if (codes := self._codes(name, codes_in))}

    def unsettled_codes(self, name: str) -> tuple[float, ...]:
        """The likely codes that the column cannot hold. `column` refuses it until the user says what they mean."""
        return self._codes(name, impossible_codes)

    def _codes(self, name: str, find: Callable[[Floats], list[float]]) -> tuple[float, ...]:
        if (name, find) not in self._found_codes:
            series, real = self.series(name), self.real_values.get(self.made_from.get(name, name), ())
            found = find(series.to_numpy()) if series.dtype.kind in "if" else []
            found = [code for code in found if code not in real and self.kind_in_use(name) != "nominal"]
            self._found_codes[name, find] = tuple(found)
        return self._found_codes[name, find]

    @cached_property
    def _found_codes(self) -> dict[tuple[str, object], tuple[float, ...]]:
        return {}

    def censoring(self, name: str) -> Sides | None:
        """By row: -1 if the value is below the one in the frame, +1 if above, else 0. None if all are measured."""
        if self.censored is None or name not in self.censored or self.kind_in_use(name) not in ("continuous", "count"):
            return None
        sides = self.censored[name].to_numpy() * self.frame[name].notna().to_numpy()
        return sides if sides.any() else None

    def with_censoring(self, sides: Mapping[str, Sides | None]) -> "Table":
        """For columns that have none yet."""
        known = {} if self.censored is None else dict(self.censored.items())
        known |= {name: own for name, own in sides.items() if own is not None}
        return replace(self, censored=pd.DataFrame(known)) if known else self

    def changed(self, columns: Mapping[str, Any], kinds: Mapping[str, Kind], note: str = "") -> "Table":
        """With other or further columns."""
        frame = self.frame.copy(deep=False)
        for name, values in columns.items():
            frame[name] = values.array if isinstance(values, pd.Series) else values
        return replace(self, frame=frame, kinds={**self.kinds, **kinds}, notes=self.notes + (note,) * bool(note))

    def take(self, rows: Integers | Mask) -> "Table":
        """The rows at these positions. The roles stay."""
        censored = None if self.censored is None else self.censored.iloc[rows].reset_index(drop=True)
        return replace(self, frame=self.frame.iloc[rows], censored=censored, copies=None)

    def likely_units(self) -> list[Grouping]:
        """Whatever the roles say."""
        kinds = {name: self.former_kinds.get(name, kind) for name, kind in self.kinds.items()}
        return likely_units(self.frame, [name for name, kind in kinds.items() if kind in ("nominal", "ignored")])

    def units(self, names: Sequence[str] | None = None) -> Integers | None:
        """Each row's group by these columns, by default the unit's, or -1 if one is missing. None without columns."""
        names = self.roles.unit_columns if names is None else names
        if not names:
            return None
        return group_numbers([self.series(name) for name in names])

    @cached_property
    def timeline(self) -> Timeline | None:
        """None without a time role."""
        return None if self.roles.time is None else timeline_of(self.series(self.roles.time), self.units())

    def weights(self) -> Floats | None:
        """The sampling weights, scaled so that the largest is 1, with NaN where there is none or it is zero."""
        if (name := self.roles.weight) is None:
            return None
        series = self.series(name)
        values = series.to_numpy(float, na_value=np.nan) if series.dtype.kind in "iuf" else np.array([-1.0])
        if (values < 0).any() or np.isinf(values).any() or not (values > 0).any():
            raise InputError(
                f"“{name}” cannot be the weight: it must hold numbers of zero or more, and not only zeros."
            )
        return np.where(values > 0, values / np.nanmax(values), np.nan)


Data: TypeAlias = Table | pd.DataFrame


def as_table(data: Data) -> Table:
    """Infer the kinds of a DataFrame's columns, and how its rows relate.

    Args:
        data: A DataFrame, or a table, which is returned as it is.

    Returns:
        A table with the same index and rows, but for any copies. A series that is dated by separate columns, such
        as year and month, gets a column of dates.
    """
    return data if isinstance(data, Table) else with_rows_examined(plain_table(data))


def plain_table(data: Data) -> Table:
    """With every row, and no roles."""
    if isinstance(data, Table):
        return data
    if not isinstance(data, pd.DataFrame):
        raise InputError(f"The data must be a pandas DataFrame or a table from read_table, not {type(data).__name__}.")
    columns, sides = plain_columns(data), {}
    for name, series in columns.items():
        if found := censored_numbers(series):
            columns[name], sides[name] = pd.Series(found[0], name=name), found[1]
    kinds = dict(zip(columns, each_column(infer_kind, columns.values(), len(data)), strict=True))
    frame = pd.DataFrame({name: series.array for name, series in columns.items()}, data.index, copy=False)
    return Table(frame, kinds).with_censoring(sides)
