"""The table inside a grid: its names and rows, without titles, blank lines, totals and footnotes.

A grid is a frame of text, indexed by line number, with missing values for empty cells.
"""

import re

import numpy as np
import pandas as pd

from ...basics import Floats
from ...errors import InputError
from ...phrasing import counted, listing, quoted
from ..frames import unique_names
from .header import TableHead
from .options import ReadOptions, Remarks
from .patterns import figures_and_words, matching, stripped, texts
from .totals import TableEnd, subtotals
from .words import tidy, unquoted

_EDGE_ROWS, _MOST_FOOTNOTES = 200, 40
#: The first cell of a comment or a subtotal.
_ASIDE = r"\s*(# [^ -@]|(?i:sub-? ?total)\b).*"
#: Also the rules of a Markdown table, a code fence, and the commas that a second saving leaves.
_BLANK = r"[\s\xa0]*(,*|[-=+:_ ]*[-=_]{3}[-=+:_ ]*|```\w*)\s*"
_FOOTNOTE = re.compile(r"(?i)(source|note|generated|exported|copyright|end of)s?\b|[*#©†]|\(\d+ rows?")


def table_in(grid: pd.DataFrame, widths: pd.Series, options: ReadOptions, remarks: Remarks) -> pd.DataFrame:
    """The rows under the names, still as text. `widths` has the number of cells on each line."""
    # One pass over the first column finds the few lines that need a closer look.
    suspects = grid[0][is_suspect := matching(grid[0], f"{_BLANK}|{_ASIDE}")]
    grid, line = _without_blanks(grid, is_suspect, remarks), options.header
    if line and line not in grid.index:
        raise InputError(f"Line {line} is blank or beyond the end, so it cannot hold the names.")
    line, first_line = TableHead(grid.iloc[:_EDGE_ROWS]).header() if line is None else (line, line + 1)
    if line and options.drop_first is not None:
        first_line = line + 1
    above = grid.loc[: first_line - 1]
    _without(above, above.index.drop(line, errors="ignore"), "above the data", remarks)
    body = without_chosen_lines(grid.iloc[len(above) :], options, remarks)
    if options.drop_last is None:
        body = _without(body, body.index[len(body) - _footnotes(body) :], "below the data (notes)", remarks)
    asides = suspects.index[matching(suspects, _ASIDE)].intersection(body.index)
    if len(asides) <= len(body) / 3:
        body = _without(body, asides, "among the data (subtotals or comments)", remarks)
    if line:
        header = texts(grid.loc[[line]])[0]
        body = _without_repeats(body, header, remarks)
        names = _names(header, widths[line], body)
    else:
        remarks.notes.append("No line holds names, so the first line is data and the columns are numbered.")
        names = [""] * grid.shape[1]
    used = [place for place, name in enumerate(names) if name or not matching(body[place], _BLANK).all()]
    if used and len(short := widths.index[widths <= used[-1]].intersection(body.index)):
        remarks.notes.append(f"The last cells are absent on {_line_numbers(short)}, and count as missing.")
    if unused := len(names) - len(used):
        remarks.notes.append(f"Left out: {counted(unused, 'column')} with no name and no values.")
    given = unquoted([names[place] for place in used])
    unique = unique_names(given)
    if line and (renamed := [new for new, old in zip(unique, given, strict=True) if new != old]):
        remarks.notes.append(f"Columns with an empty or repeated name are now {quoted(renamed)}.")
    return body[used].set_axis(unique, axis=1)


def without_chosen_lines(body: pd.DataFrame, options: ReadOptions, remarks: Remarks) -> pd.DataFrame:
    first, last = options.drop_first or 0, options.drop_last or 0
    if first + last >= max(1, len(body)) and first + last:
        raise InputError(f"Dropping {counted(first + last, 'line')} leaves none: there are {len(body):,} of data.")
    body = _without(body, body.index[:first], "at the start, as you chose", remarks)
    return _without(body, body.index[len(body) - last :], "at the end, as you chose", remarks)


def without_totals(
    body: pd.DataFrame, numbers: dict[str, Floats], options: ReadOptions, remarks: Remarks
) -> pd.DataFrame:
    """At an end where the user says how many lines to drop, no others are dropped."""
    last = TableEnd(body, numbers, 1).summaries() if options.drop_last is None and len(body) > 2 else 0
    body = _without(body, body.index[len(body) - last :], "below the data (totals or means)", remarks)
    numbers = {name: values[: len(body)] for name, values in numbers.items()}
    first = TableEnd(body, numbers, -1).summaries() if options.drop_first is None and len(body) > 2 else 0
    among = body.index[subtotals(numbers, slice(first, len(body))) if last else []]
    body = _without(body, body.index[:first], "above the data (totals or means)", remarks)
    return _without(body, among, "among the data (subtotals)", remarks)


def _without_blanks(grid: pd.DataFrame, blank: np.ndarray, remarks: Remarks) -> pd.DataFrame:
    """`blank` starts as the lines that may be blank."""
    for _, cells in grid.items():
        if not blank.any():
            return grid
        blank[blank] = matching(cells[blank], _BLANK)
    if blank.all():
        raise InputError("The file has no values, only blank lines or separators.")
    if blank.any():
        remarks.notes.append(f"Left out: {counted(int(blank.sum()), 'blank line')}.")
    return _only(grid, ~blank)


def _footnotes(body: pd.DataFrame) -> int:
    """How many of the last lines hold only a few words that are no data."""
    cells, lines = texts(body.iloc[-_EDGE_ROWS:]), body.index[-_EDGE_ROWS:]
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


def _names(header: np.ndarray, width: int, body: pd.DataFrame) -> list[str]:
    """Refuses a row that runs on past the last name, since its cells are then under the wrong names."""
    names = [tidy(name) if name.strip(",") else "" for name in header]
    end = max((place + 1 for place, name in enumerate(names) if name), default=len(names))
    overlong = np.any([~matching(body[place], _BLANK) for place in range(end, len(names))], axis=0)
    if not overlong.any():
        return names
    if overlong.mean() < 0.5:
        row = body.iloc[[overlong.argmax()], end:]
        raise InputError(
            f"Line {row.index[0]:,} has more cells than there are names: {quoted(filter(None, texts(row)[0]), 3)} "
            f"comes after the last column, “{names[end - 1]}”. Put quotes around a value that holds the separator, "
            "or give the extra column a name."
        )
    # R writes no name over its row labels, which come first.
    has_row_labels = width == end == len(names) - 1 and names[0] and body[0].is_unique
    return ["", *names[:-1]] if has_row_labels else names


def _without_repeats(body: pd.DataFrame, header: np.ndarray, remarks: Remarks) -> pd.DataFrame:
    """Files that were joined end to end keep each part's header."""
    if not (words := figures_and_words(header)[1]).any():
        return body
    repeats = np.array(body[words.argmax()].str.contains(header[words][0], regex=False))
    for place, name in enumerate(header):
        if repeats.any():
            repeats[repeats] = stripped(body[place][repeats]).str.lstrip("\ufeff") == name
    return _without(body, body.index[repeats], "among the data (the names again)", remarks)


def _only(rows: pd.DataFrame, kept: np.ndarray) -> pd.DataFrame:
    """A slice where that will do, since it copies nothing."""
    start, count = kept.argmax() if len(kept) else 0, kept.sum()
    return rows.iloc[start : start + count] if kept[start : start + count].all() else rows[kept]


def _without(body: pd.DataFrame, lines: pd.Index, where: str, remarks: Remarks) -> pd.DataFrame:
    if lines.empty:
        return body
    start = tidy(" ".join(texts(body.iloc[body.index.get_loc(lines[0]) :][:1])[0]))
    remarks.notes.append(f"Left out: {_line_numbers(lines)} {where}, starting {quoted([start])}.")
    return _only(body, ~body.index.isin(lines))


def _line_numbers(lines: pd.Index) -> str:
    return f"line{'s' * (len(lines) > 1)} {listing((f'{line:,}' for line in lines), 5)}"
