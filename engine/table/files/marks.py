"""Which columns hold numbers, and with which decimal mark, from a sample of their cells."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from .grid import Text, joined, stripped
from .numbers import fitting_marks, likely_thousands, parse_numbers
from .options import Remarks
from .words import says_no_number

_SAMPLE_CELLS, _STRETCHES, _MOST_CELLS = 1_000, 10, 200_000
_MARKS = {".": "point", ",": "comma"}
#: Answers to a tick-all-that-apply question, one to a line: 2 or 1,3 but never 3,3 or 1,05.
_TICKS = re.compile(r"(?:\d\d?\n|(?!.*\b(\d+),(?:.*,)? ?\1\b)\d\d?(?:, ?(?:[1-9]|[12]\d))+\n)+")
#: Too many digits for a number, or bands such as 50- and 85+.
_CODES = re.compile(r"\d{16,}(\n\d{16,})*|\d+[-+](\n\d+[-+])*")


@dataclass(frozen=True, eq=False)
class Glance:
    """A sample of a column's filled cells, and those of them that are numbers."""

    cells: list[str]
    numbers: list[str]
    #: The decimal mark, where some cells can be read in one way only.
    mark: str | None

    @property
    def holds_codes(self) -> bool:
        """Digits of one length that can start with a zero, or others that are no amounts."""
        is_padded = len(set(map(len, self.cells))) == 1 and re.search(r"(?m)^0\d{3}", "\n".join(self.cells))
        return bool((is_padded and "".join(self.cells).isdigit()) or _CODES.fullmatch("\n".join(self.cells)))

    @property
    def most_ticks(self) -> int:
        return max(cell.count(",") + 1 for cell in self.cells) if _TICKS.fullmatch("\n".join([*self.cells, ""])) else 0


def _sample(cells: Text, size: int) -> Text:
    """Stretches from start to end, which are much cheaper to take than single cells."""
    cells = cells.drop_null() if 2 * cells.null_count > len(cells) else cells
    if len(cells) <= size:
        return cells
    starts = range(0, len(cells), max(size, len(cells) // _STRETCHES))
    return joined(cells.slice(start, size // len(starts)) for start in starts)


def glances_at(columns: dict[str, Text]) -> dict[str, Glance]:
    """All samples go through the patterns together, so that a wide table costs no more than a long one."""
    samples = [_sample(cells, min(_SAMPLE_CELLS, _MOST_CELLS // len(columns))) for cells in columns.values()]
    cells = pd.Series(stripped(joined(samples)), dtype="str")
    marks, ends = fitting_marks(cells.str.lstrip("<>≤≥= ")), np.cumsum(list(map(len, samples)))
    parts = (np.split(each, ends) for each in (cells.to_numpy(object), ~says_no_number(cells), *marks))
    glances = {
        name: Glance(list(own[filled]), list(own[point | comma]), (None, ".", ",")[np.sign(point.sum() - comma.sum())])
        for name, own, filled, point, comma in zip(columns, *parts, strict=False)
    }
    # What was asked in only one wave of a survey may lie between the stretches.
    missed = {
        name: own.filter(~says_no_number(stripped(own)))
        for (name, own), sample in zip(columns.items(), samples, strict=True)
        if not glances[name].cells and len(own) - own.null_count > len(sample)
    }
    return glances | glances_at(missed) if missed else glances


def decimal_marks(glances: dict[str, Glance], chosen: str | None, separator: str, remarks: Remarks) -> dict[str, str]:
    """For each column that holds numbers."""
    numeric = {name: glance for name, glance in glances.items() if 2 * len(glance.numbers) >= max(1, len(glance.cells))}
    marks = {glance.mark for glance in numeric.values() if glance.mark and glance.most_ticks < 2}
    with_points = {chosen} == {"."} if chosen else marks == {"."}
    for name, glance in list(numeric.items()):
        if (ticks := glance.most_ticks) == 2 and not chosen and (with_points or (not marks and separator != ";")):
            example = next(cell for cell in glance.cells if "," in cell)
            readings = ["two codes", example.replace(",", ".")][:: 1 if with_points else -1]
            _doubt(name, example, readings, "." if with_points else ",", remarks)
        if glance.holds_codes or ticks > (1 if with_points else 2):
            remarks.about(name, "the digits look like codes, and are kept as text")
            del numeric[name]
    usual = chosen or (marks.pop() if len(marks) == 1 else _likelier_mark(numeric, separator, remarks))
    return {name: glance.mark or usual for name, glance in numeric.items()}


def _likelier_mark(glances: dict[str, Glance], separator: str, remarks: Remarks) -> str:
    """For cells such as 1,234 that nothing else in the file settles."""
    for name, glance in glances.items():
        if not glance.mark and (found := re.search(r"(?m)^.*\d([.,])\d.*", "\n".join(glance.numbers))):
            groups = likely_thousands(glance.numbers) or (found[1] == "," and separator != ";")
            mark, rival = ".," if (found[1] == ",") == groups else ",."
            if "," in (mark, found[1]) or separator == ";":
                readings = [f"{parse_numbers(pd.Series([found[0]]), each)[0]:g}" for each in (mark, rival)]
                _doubt(name, found[0], readings, mark, remarks)
            return mark
    return "."


def _doubt(name: str, cell: str, readings: list[str], mark: str, remarks: Remarks) -> None:
    remarks.doubts["decimal"] = (
        mark,
        f"“{cell}” in “{name}” is ambiguous: it could be {' or '.join(readings)}. It is read as {readings[0]}, "
        f"with a decimal {_MARKS[mark]}. If that is wrong, choose the decimal mark.",
    )
