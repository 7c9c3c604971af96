"""The table inside a grid: its names and rows, without titles, blank lines, totals and footnotes."""

import re
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ...basics import Floats
from ...errors import InputError
from ...phrasing import counted, listing, quoted
from ..frames import unique_names
from .grid import Grid, stripped
from .header import TableHead
from .options import ReadOptions, Remarks
from .patterns import figures_and_words, matching
from .totals import TableEnd, subtotals
from .words import tidy, unquoted

CellsOfLine = Callable[[int], Iterable[str]]

_EDGE_ROWS, _MOST_FOOTNOTES = 200, 40
#: The first cell of a comment or a subtotal.
_ASIDE = r"\s*(# [^ -@]|(?i:sub-? ?total)\b).*"
#: Also the rules of a Markdown table, a code fence, and the commas that a second saving leaves.
_BLANK = r"[\s\xa0]*(,*|[-=+:_ ]*[-=_]{3}[-=+:_ ]*|```\w*)\s*"
_FOOTNOTE = re.compile(r"(?i)(source|note|generated|exported|copyright|end of)s?\b|[*#©†]|\(\d+ rows?")


def table_in(grid: Grid, widths: pd.Series, options: ReadOptions, remarks: Remarks) -> Grid:
    """The rows under the names, still as text. `widths` has the number of cells on each line."""
    # One pass over the first column finds the few lines that need a closer look. None starts with a digit.
    first = grid.cells[0]
    is_suspect = np.array(pc.or_(pc.less(first, "0"), pc.greater(first, ":")).fill_null(True))
    suspects = first.filter(is_suspect)
    suspects = suspects.filter(is_unusual := matching(suspects, f"{_BLANK}|{_ASIDE}"))
    is_suspect[is_suspect] = is_unusual
    asides = grid.lines[np.flatnonzero(is_suspect)[matching(suspects, _ASIDE)]]
    grid, line = _without_blanks(grid, is_suspect, remarks), options.header
    if line and line not in grid.lines:
        raise InputError(f"Line {line} is blank or beyond the end, so it cannot hold the names.")
    line, first_line = TableHead(grid[:_EDGE_ROWS]).header() if line is None else (line, line + 1)
    if line and options.drop_first is not None:
        first_line = line + 1
    above = grid[: grid.lines.slice_locs(first_line)[0]]
    _note_left_out(above.lines.drop(line, errors="ignore"), grid.line, "above the data", remarks)
    body = grid[len(above) :]
    body = body[chosen_lines(body.lines, body.line, options, remarks)]
    if options.drop_last is None:
        body = _without(body, body.lines[len(body) - _footnotes(body) :], "below the data (notes)", remarks)
    if len(asides) > 0 and len(asides := asides.intersection(body.lines)) <= len(body) / 3:
        body = _without(body, asides, "among the data (subtotals or comments)", remarks)
    if line:
        header = grid.line(line)
        body = _without_repeats(body, header, remarks)
        names = _names(header, widths[line], body)
    else:
        remarks.notes.append("No line holds names, so the first line is data and the columns are numbered.")
        names = [""] * grid.cells.num_columns
    used = [place for place, name in enumerate(names) if name or not matching(body.cells[place], _BLANK).all()]
    if used and len(short := widths.index[widths <= used[-1]].intersection(body.lines)):
        remarks.notes.append(f"The last cells are absent on {_line_numbers(short)}, and count as missing.")
    if unused := len(names) - len(used):
        remarks.notes.append(f"Left out: {counted(unused, 'column')} with no name and no values.")
    given = unquoted([names[place] for place in used])
    unique = unique_names(given)
    if line and (renamed := [new for new, old in zip(unique, given, strict=True) if new != old]):
        remarks.notes.append(f"Columns with an empty or repeated name are now {quoted(renamed)}.")
    return Grid(body.cells.select(used).rename_columns(unique), body.lines)


def chosen_lines(lines: pd.Index, cells: CellsOfLine, options: ReadOptions, remarks: Remarks) -> slice:
    first, last = options.drop_first or 0, options.drop_last or 0
    if first + last >= max(1, len(lines)) and first + last:
        raise InputError(f"Dropping {counted(first + last, 'line')} leaves none: there are {len(lines):,} of data.")
    _note_left_out(lines[:first], cells, "at the start, as you chose", remarks)
    _note_left_out(lines[len(lines) - last :], cells, "at the end, as you chose", remarks)
    return slice(first, len(lines) - last)


def without_totals(body: Grid, numbers: dict[str, Floats], options: ReadOptions, remarks: Remarks) -> Grid:
    """At an end where the user says how many lines to drop, no others are dropped."""
    last = TableEnd(body, numbers, 1).summaries() if options.drop_last is None and len(body) > 2 else 0
    body = _without(body, body.lines[len(body) - last :], "below the data (totals or means)", remarks)
    numbers = {name: values[: len(body)] for name, values in numbers.items()}
    first = TableEnd(body, numbers, -1).summaries() if options.drop_first is None and len(body) > 2 else 0
    among = body.lines[subtotals(numbers, slice(first, len(body))) if last else []]
    body = _without(body, body.lines[:first], "above the data (totals or means)", remarks)
    return _without(body, among, "among the data (subtotals)", remarks)


def _without_blanks(grid: Grid, blank: np.ndarray, remarks: Remarks) -> Grid:
    """`blank` starts as the lines that may be blank."""
    for cells in reversed(grid.cells.columns):
        if not blank.any():
            return grid
        blank[blank] = matching(cells.filter(blank), _BLANK)
    if blank.all():
        raise InputError("The file has no values, only blank lines or separators.")
    if blank.any():
        remarks.notes.append(f"Left out: {counted(int(blank.sum()), 'blank line')}.")
    return grid.only(~blank)


def _footnotes(body: Grid) -> int:
    """How many of the last lines hold only a few words that are no data."""
    cells, lines = body[-_EDGE_ROWS:].texts(), body.lines[-_EDGE_ROWS:]
    figures, words = figures_and_words(cells)

    def is_note(row: int) -> bool:
        place = words[row].argmax()
        label, is_short = cells[row, place], (cells[row] != "").sum() <= max(1, cells.shape[1] // 3)
        if not (is_short and words[row].any()) or figures[row].any() or label in cells[:row, place]:
            return False
        gaps = np.diff(lines[: row + 1]) > 1
        stands_apart = (gaps[-8:].any() and gaps.mean() < 0.4) or figures[:row, place].mean() > 0.5
        return bool(stands_apart or _FOOTNOTE.match(label) or label.count(" ") >= 5)

    rows = range(len(cells) - 1, 0, -1)[:_MOST_FOOTNOTES]
    return next((count for count, row in enumerate(rows) if not is_note(row)), len(rows))


def _names(header: np.ndarray, width: int, body: Grid) -> list[str]:
    """Refuses a row that runs on past the last name, since its cells are then under the wrong names."""
    names = [tidy(name) if name.strip(",") else "" for name in header]
    end = max((place + 1 for place, name in enumerate(names) if name), default=len(names))
    overlong = np.any([~matching(body.cells[place], _BLANK) for place in range(end, len(names))], axis=0)
    if not overlong.any():
        return names
    if overlong.mean() < 0.5:
        line = body.lines[overlong.argmax()]
        raise InputError(
            f"Line {line:,} has more cells than there are names: {quoted(filter(None, body.line(line)[end:]), 3)} "
            f"comes after the last column, “{names[end - 1]}”. Put quotes around a value that holds the separator, "
            "or give the extra column a name."
        )
    # R writes no name over its row labels, which come first.
    has_row_labels = width == end == len(names) - 1 and names[0] and len(body.cells[0].unique()) == len(body)
    return ["", *names[:-1]] if has_row_labels else names


def _without_repeats(body: Grid, header: np.ndarray, remarks: Remarks) -> Grid:
    """Files that were joined end to end keep each part's header."""
    if not (words := figures_and_words(header)[1]).any():
        return body
    repeats = np.array(pc.match_substring(body.cells[int(words.argmax())], header[words][0]).fill_null(False))
    for cells, name in zip(body.cells.itercolumns(), header, strict=True):
        if repeats.any():
            repeats[repeats] = pc.equal(pc.utf8_ltrim(stripped(cells.filter(repeats)), "\ufeff"), name)
    return _without(body, body.lines[repeats], "among the data (the names again)", remarks)


def _without(body: Grid, lines: pd.Index, where: str, remarks: Remarks) -> Grid:
    _note_left_out(lines, body.line, where, remarks)
    return body.only(~body.lines.isin(lines)) if len(lines) else body


def _note_left_out(lines: pd.Index, cells: CellsOfLine, where: str, remarks: Remarks) -> None:
    if len(lines):
        start = tidy(" ".join(cells(lines[0])))
        remarks.notes.append(f"Left out: {_line_numbers(lines)} {where}, starting {quoted([start])}.")


def _line_numbers(lines: pd.Index) -> str:
    return f"line{'s' * (len(lines) > 1)} {listing((f'{line:,}' for line in lines), 5)}"
