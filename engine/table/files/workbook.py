"""One sheet of an Excel workbook as a grid."""

import datetime
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from typing import Any

import pandas as pd
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from ...errors import InputError
from ...phrasing import counted, quoted
from ..limits import MOST_BYTES, MOST_WORKBOOK_CELLS, check_bytes, check_shape
from .containers import DAMAGE
from .grid import Grid, text_table
from .options import Remarks

#: A sheet's XML takes about four times the room of the same cells as text.
_MOST_UNPACKED_BYTES = 3 * MOST_BYTES
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^>]*?\br=["']([A-Za-z]+)(\d{1,12})[^>/]*>""")
_SHARED_TEXT = re.compile(rb"""t=["']s["'][^>]*>\s*<(?:\w+:)?v>(\d{1,12})""")
_READS_AS_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


def sheet_grid(content: bytes, chosen: str | None, remarks: Remarks) -> tuple[Grid, tuple[str, ...]]:
    """The grid, and the names of the sheets, with the one that was read first."""
    try:
        if content.startswith(b"PK"):
            _check_extent(zipfile.ZipFile(io.BytesIO(content)))
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        worksheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in worksheets]
        if chosen is not None and chosen not in names:
            raise InputError(f"There is no sheet “{chosen}”. The sheets are {quoted(names)}.")
        visible = [sheet.name for sheet in worksheets if sheet.visible == SheetVisibleEnum.Visible]
        best: CalamineSheet | None = None
        for name in [chosen] if chosen else visible:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
            # Notes and legends often come first, and are much smaller than the data.
            if best is None or sheet.height * sheet.width > 2 * best.height * best.width:
                best = sheet
        if best is None or best.start is None:
            raise InputError(f"The sheet “{chosen}” is empty." if chosen else "The workbook is empty.")
        rows = best.to_python(preserve_errors=True)
        _fill_merged(rows, best, remarks)
    except (CalamineError, *DAMAGE) as error:
        raise InputError(f"The workbook cannot be opened: it is damaged or has a password ({error}).") from None
    others = [name for name in names if name != best.name]
    if others:
        remarks.notes.append(f"This is the sheet “{best.name}”. The workbook also has {quoted(others)}.")
    lines = pd.RangeIndex(len(rows)) + best.start[0] + 1
    return Grid(text_table(map(_text, row) for row in rows), lines), (best.name, *others)


def _fill_merged(rows: list[list[Any]], sheet: CalamineSheet, remarks: Remarks) -> None:
    """A merged block holds its value in its first row only. One that spans many columns is a title or a note."""
    (first_row, first_column), blocks = sheet.start or (0, 0), 0
    for (top, left), (bottom, right) in sheet.merged_cell_ranges:
        block, place = rows[max(0, top - first_row) : max(0, bottom + 1 - first_row)], left - first_column
        if top >= first_row and len(block) > 1 and right - left < 2 and 0 <= place < sheet.width:
            blocks += 1
            for row in block:
                row[place] = block[0][place]
    if blocks:
        remarks.notes.append(f"Merged cells ({counted(blocks, 'block')}) are filled down.")


def _check_extent(archive: zipfile.ZipFile) -> None:
    """Calamine reserves memory for a sheet's whole rectangle, and copies a shared text into each cell that has it."""
    check_bytes(sum(part.file_size for part in archive.infolist()), "Unpacked, the workbook is", _MOST_UNPACKED_BYTES)
    shared = b"".join(archive.read(name) for name in archive.namelist() if name.lower() == "xl/sharedstrings.xml")
    lengths = dict(enumerate(map(len, re.split(rb"</(?:\w+:)?si>", shared))))
    for name in archive.namelist():
        rows = columns = text_bytes = 0
        for block in _blocks(archive, name):
            if cells := _FILLED_CELL.findall(block):
                letters, numbers = map(set, zip(*cells, strict=True))
                rows, columns = max(rows, *map(int, numbers)), max(columns, *map(_column_number, letters))
                check_shape(rows, columns, MOST_WORKBOOK_CELLS)
            uses = Counter(_SHARED_TEXT.findall(block))
            text_bytes += sum(count * lengths.get(int(place), 0) for place, count in uses.items())
            check_bytes(text_bytes, "Unpacked, the workbook's text is", _MOST_UNPACKED_BYTES)


def _blocks(archive: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    """They overlap a little, so that no cell is cut in two."""
    tail = b""
    with archive.open(name) as part:
        while block := part.read(2**22):
            yield tail + block
            tail = block[-500:]


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters.upper()[::-1][:8]))


def _text(cell: object) -> str:
    if isinstance(cell, CellError):
        return cell.value
    if isinstance(cell, datetime.timedelta):
        cell = cell / datetime.timedelta(hours=1)
    if not isinstance(cell, float):
        return str(cell)
    # A stored number is never ambiguous, so it must not look as if it were.
    text = repr(cell).removesuffix(".0")
    return text + "0" if _READS_AS_THOUSANDS.fullmatch(text) else text
