"""The dataset that every question is asked of."""

import difflib
import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ..basics import Floats, Integers, Mask
from ..errors import InputError
from ..phrasing import counted, quoted
from .censoring import Sides, censored_numbers, censoring_note
from .code_values import UnsettledCode, codes_in, impossible_codes
from .column import Column, Kind
from .copies import original_rows
from .dating import with_likely_time
from .frames import plain_frame
from .grouping import Grouping, group_numbers, likely_units, numbered_groups
from .kinds import MOST_NOMINAL_LEVELS, infer_kind, natural_kind
from .limits import MOST_LEVELS
from .names import is_named_as_identifier
from .roles import Roles
from .timeline import Timeline, timeline_of

UNIT_NOTE, COPIES_NOTE = "Rows with the same “", "Nearly every row is repeated exactly"
TIME_NOTE = "The rows follow one another in time"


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
        digest = hashlib.sha256(ascii([list(self.kinds.items()), sorted(self.former_kinds.items())]).encode())
        # Links from before there were roles hold fingerprints without them.
        digest.update(ascii(self.roles).encode() * (self.roles != Roles()))
        if self.roles_inferred and self.roles != Roles():
            digest.update(b"inferred")
        if self.real_values:
            digest.update(ascii(sorted((name, [*map(float, own)]) for name, own in self.real_values.items())).encode())
        for beside in (self.censored, self.copies):
            if beside is not None:
                digest.update(ascii(list(beside)).encode() + beside.to_numpy().tobytes())
        for _, series in self.frame.items():
            digest.update(ascii(_declared_levels(series)).encode())
            digest.update(_cells(series).data)
        return digest.hexdigest()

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


def _declared_levels(series: pd.Series) -> list[object]:
    """Parquet keeps no categories of numbers, so those count only where they are out of order."""
    if not isinstance(series.dtype, pd.CategoricalDtype):
        return []
    levels = series.cat.categories
    implied = levels.dtype.kind in "iuf" and levels.is_monotonic_increasing
    return [] if implied or len(levels) > MOST_LEVELS else levels.tolist()


def _cells(series: pd.Series) -> np.ndarray:
    stored = series.cat.categories.dtype if isinstance(series.dtype, pd.CategoricalDtype) else series.dtype
    if stored.kind not in "iuf":
        return pd.util.hash_pandas_object(series, index=False).to_numpy()
    if stored.kind in "iu" and not series.hasnans:
        return np.ascontiguousarray(series, dtype=np.int64)
    values = series.to_numpy(dtype=float, na_value=np.nan)
    # NaN has many bit patterns.
    return np.where(np.isnan(values), np.nan, values)


Data: TypeAlias = Table | pd.DataFrame


def as_table(data: Data) -> Table:
    """Infer the kinds of a DataFrame's columns, and how its rows relate.

    Args:
        data: A DataFrame, or a table, which is returned as it is.

    Returns:
        A table with the same index and rows, but for any copies.
    """
    return data if isinstance(data, Table) else with_rows_examined(plain_table(data))


def plain_table(data: Data) -> Table:
    """With every row, and no roles."""
    if isinstance(data, Table):
        return data
    if not isinstance(data, pd.DataFrame):
        raise InputError(f"The data must be a pandas DataFrame or a table from read_table, not {type(data).__name__}.")
    frame, sides = plain_frame(data), {}
    for name, series in frame.items():
        if found := censored_numbers(series):
            frame[name], sides[name] = found
    return Table(frame, {name: infer_kind(series) for name, series in frame.items()}).with_censoring(sides)


def with_rows_examined(table: Table) -> Table:
    """Without copies, and with the unit that the columns suggest."""
    table = _without_copies(table)
    censored = {name: sides for name in table.kinds if (sides := table.censoring(name)) is not None}
    table = replace(
        table, notes=(*table.notes, *(censoring_note(table.frame[name], censored[name]) for name in censored))
    )
    for name in numbered_groups(table.frame, table.kinds):
        if table.frame[name].nunique() > MOST_NOMINAL_LEVELS:
            table = replace(table.changed({}, {name: "ignored"}), former_kinds={**table.former_kinds, name: "nominal"})
        else:
            table = table.changed({}, {name: "nominal"})
    return with_roles(table, None)


def with_roles(table: Table, roles: Roles | None) -> Table:
    """None infers them."""
    notes = tuple(note for note in table.notes if not note.startswith((UNIT_NOTE, TIME_NOTE)))
    if roles is not None:
        table = replace(table, roles=roles, roles_inferred=False, notes=notes)
        _check_roles(table)
        return table
    best = next((grouping for grouping in table.likely_units() if grouping.is_sure), None)
    roles = Roles(best.unit if best else None)
    # Whoever makes lag columns handles time by hand.
    if not any(name.startswith(f"{source} (lag ") for name, source in table.made_from.items()):
        roles = with_likely_time(table.frame, table.kinds, roles)
    table = replace(table, roles=roles, roles_inferred=True)
    if (units := table.units()) is not None:
        notes += (
            f"{UNIT_NOTE[:-1]}{quoted(roles.unit_columns)} are taken to belong together, in "
            f"{counted(int(units.max()) + 1, 'group')}. Intervals and tests allow for that.",
        )
    if (line := table.timeline) is not None:
        notes += (f"{TIME_NOTE}, by “{roles.time}”, over {counted(line.length, line.step_name)}.",)
    return replace(table, notes=notes)


def _check_roles(table: Table) -> None:
    roles = table.roles
    if not isinstance(roles, Roles) or not all(isinstance(name, str) for name in roles.columns):
        raise InputError(f"The roles must be column names in a Roles, such as Roles(unit='store'), not {roles!r}.")
    for name in roles.columns:
        table.series(name)
    if roles.weight in (*roles.unit_columns, roles.time, roles.batch) and roles.weight is not None:
        raise InputError(f"“{roles.weight}” cannot be the weight and have another role too.")
    table.weights()
    if (units := table.units()) is not None and units.max() < 1:
        raise InputError(f"{quoted(roles.unit_columns)} cannot be the unit: it must tell at least two groups apart.")
    if roles.time in roles.unit_columns:
        raise InputError(f"“{roles.time}” cannot be both the unit and the time.")
    _ = table.timeline


def _without_copies(table: Table) -> Table:
    # A saved index tells even copies apart.
    counters = [name for name, kind in table.kinds.items() if kind == "ignored" and _counts_rows(table.frame[name])]
    originals = original_rows(table.frame, [name for name in table.kinds if name not in counters])
    if originals is None:
        return table
    kept, rows = np.unique(originals, return_inverse=True)
    distinct = table.take(kept)
    kinds = {name: infer_kind(distinct.frame[name]) for name in table.kinds if name not in counters}
    note = f"{COPIES_NOTE}, so the copies count once: {len(kept):,} of the {len(rows):,} rows are kept."
    return replace(distinct.changed({}, kinds, note), copies=pd.DataFrame({"row": rows}, table.frame.index))


def _counts_rows(series: pd.Series) -> bool:
    return series.dtype.kind == "i" and not is_named_as_identifier(series.name) and series.is_unique


def with_copies(table: Table) -> Table:
    """Every row that was given, in its place."""
    if table.copies is None:
        return table
    whole = table.take(table.copies["row"].to_numpy())
    notes = tuple(note for note in table.notes if not note.startswith(COPIES_NOTE))
    return replace(whole, frame=whole.frame.set_axis(table.copies.index), notes=notes)
