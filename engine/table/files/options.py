"""What the user can decide about a file, and what the reader has to tell them."""

from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from ...errors import InputError
from ...phrasing import quoted

Decimal = Literal[".", ","]
DateOrder = Literal["dmy", "mdy", "ymd"]


@dataclass(frozen=True)
class ReadOptions:
    """The options of `read_table`. Whatever is None is worked out from the file."""

    sheet: str | None = None
    separator: str | None = None
    header: int | None = None
    decimal: Decimal | None = None
    date_order: DateOrder | None = None
    encoding: str | None = None
    drop_first: int | None = None
    drop_last: int | None = None

    def __post_init__(self) -> None:
        for name, allowed in (("decimal", get_args(Decimal)), ("date_order", get_args(DateOrder))):
            if getattr(self, name) not in (None, *allowed):
                raise InputError(f"{name} must be one of {quoted(allowed)}, not {getattr(self, name)!r}.")
        for name, what in (("header", "line number"), ("drop_first", "line count"), ("drop_last", "line count")):
            if (lines := getattr(self, name)) is not None and not (isinstance(lines, int) and lines >= 0):
                raise InputError(f"{name} must be a {what}, or 0 for none, not {lines!r}.")
        separator = self.separator
        if separator not in (None, "  ") and not (
            len(separator) == 1 and separator.isascii() and separator not in '"\0\r\n'
        ):
            raise InputError(f"The separator must be one character such as a comma, not {separator!r}.")


@dataclass
class Remarks:
    notes: list[str] = field(default_factory=list)
    #: Where the file reads in two ways: by the name of the option that settles it, the guess and a sentence.
    doubts: dict[str, tuple[str, str]] = field(default_factory=dict)
    #: The names of the columns that each wording applies to, so that sixty alike make one note.
    by_wording: dict[str, list[str]] = field(default_factory=dict)
    #: For each column with cells such as <7.8, what `Table.censoring` gives.
    censoring: dict[str, Any] = field(default_factory=dict)

    def about(self, column: object, wording: str) -> None:
        self.by_wording.setdefault(wording, []).append(str(column))

    def add(self, other: "Remarks") -> None:
        self.doubts |= other.doubts
        self.censoring |= other.censoring
        for wording, names in other.by_wording.items():
            self.by_wording.setdefault(wording, []).extend(names)

    def sentences(self) -> tuple[str, ...]:
        grouped = (f"In {quoted(names)}, {wording}." for wording, names in self.by_wording.items())
        return *(sentence for _, sentence in self.doubts.values()), *self.notes, *grouped
