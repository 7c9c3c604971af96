"""Separated text as a grid."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import chardet
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from ...errors import InputError
from ..limits import MOST_CELLS, MOST_ROWS, check_shape
from ..threads import arrow_threads
from .grid import TEXT, Grid, text_table
from .options import ReadOptions, Remarks

#: In order of preference, with a handicap for blanks, which also occur inside cells.
_SEPARATORS = {"\t": 0.0, ";": 0.0, "|": 0.0, ",": 0.0, "  ": 0.25, " ": 0.25}
_ALIGNED_CELL = {" ": re.compile(r'"[^"]*"|\S+'), "  ": re.compile(r"\S+(?: \S+)*")}
_UNSPLIT = re.compile(r"[;|\t]|,(?! [^\W\d])|\d +[-\d].*\d|^\d+ +-?\d+$")
_NUMBER = re.compile(
    r"\W{0,2}(\d{1,3}([.,]\d{3})+|\d{1,3}( \d{3})+(?=[.,])|\d+)([.,]\d+)?([eE][-+]?\d+)?\W{0,2}|"
    r"\S+ \d+(:|\.\d\d\.)[\d:.]+( ?[APap]\.?[Mm]\.?)?"
)
_ENCODINGS, _ENCODING_BYTES = ["ascii", "utf-8", "utf-8-sig", "utf-16", "cp1252"], 10_000_000
_SAMPLE_BYTES, _SAMPLE_LINES, _SAMPLE_CELLS = 500_000, 200, 2_000


def encoding_of(content: bytes) -> str | None:
    return chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=_ENCODING_BYTES)["encoding"]


def text_grid(content: bytes, options: ReadOptions, remarks: Remarks) -> tuple[Grid, pd.Series, str]:
    """The grid, the number of cells on each line, and the separator."""
    # DOS ended its files with this byte.
    content, encoding = content.removesuffix(b"\x1a"), options.encoding
    encoding = encoding or encoding_of(content)
    if not encoding:
        raise InputError("This file is not text in UTF-8, UTF-16 or Windows-1252. If it is text, choose its encoding.")
    try:
        codec = codecs.lookup(encoding).name
        if codec == "cp1252" and not options.encoding:
            remarks.notes.append("The text is read as Windows-1252. If letters look wrong, choose an encoding.")
        return _grid(content if codec in ("ascii", "utf-8") else content.decode(codec).encode(), options.separator)
    except (LookupError, UnicodeError) as error:
        raise InputError(f"The file cannot be read as {encoding} ({error}). Choose its encoding.") from None


def _grid(content: bytes, chosen: str | None) -> tuple[Grid, pd.Series, str]:
    """The text stays in UTF-8, which is what Arrow reads."""
    content = content.removeprefix(codecs.BOM_UTF8)
    content = content.replace(b"\0", b"") if b"\0" in content else content
    if re.search(rb"\r[^\n]", content[:_SAMPLE_BYTES]):
        content = re.sub(rb"\r{1,2}\n|\r", b"\n", content)
    declared = re.match(rb'(?i)"?sep=([ -~\t])"?[,;\t]*(?=\r?\n)', content)
    content = content[declared.end() :] if declared else content
    head = content[:_SAMPLE_BYTES].decode(errors="ignore").replace("\r", "")
    lines = [line for line in head.split("\n", 2 * _SAMPLE_LINES)[:-1] or [head] if line.strip()]
    lines = [line for line in lines if not line.startswith("# ")][:_SAMPLE_LINES] or lines
    if not lines:
        raise InputError("The file is empty.")
    separator = chosen or (declared and ReadOptions(separator=declared[1].decode()).separator) or _guess(lines)
    width = _usual_width(list(_rows(lines, separator)))[0]
    # Lines are counted only where a limit is in sight.
    in_sight = 2 * head.count("\n") * len(content) / len(head) > min(MOST_ROWS, MOST_CELLS / width)
    check_shape(content.count(b"\n") - 1 if in_sight else 0, width)
    if separator in _ALIGNED_CELL:
        tabbed = "\n".join(_tabbed(line, separator, width) for line in content.decode().split("\n"))
        return *_split(tabbed.encode(), "\t", width), separator
    if any(f'{separator} "' in line for line in lines):
        mark = re.escape(separator)
        content = re.sub(rf'({mark}) +(?="[^"\n]*" *(?:{mark}|\r?\n|$))'.encode(), rb"\1", content)
    return *_split(content, separator, width), separator


def _tabbed(line: str, separator: str, width: int) -> str:
    """A comment stays in one cell, unless it has a word for each column, as the names that NumPy writes do."""
    cells = _ALIGNED_CELL[separator].findall(line.removeprefix("# "))
    return line if line.startswith("# ") and len(cells) != width else "\t".join(cells)


def _rows(lines: list[str], separator: str) -> Iterator[list[str]]:
    """Quoted cells come back as a placeholder: what they hold says nothing about the separator."""
    for line in re.sub(r'"(?<![^\s,;|]")(?:[^"]|"")*"', "q", "\n".join(lines)).split("\n"):
        yield _ALIGNED_CELL[separator].findall(line) if separator in _ALIGNED_CELL else line.split(separator)


def _usual_width(rows: list[list[str]]) -> tuple[int, int]:
    return max(Counter(map(len, rows)).items(), key=lambda item: item[::-1])


def _guess(lines: list[str]) -> str:
    """The separator that gives rows of one width, and cells that do not look as if they should be split."""

    def merit(separator: str) -> float:
        rows = list(_rows(lines, separator))
        split = [row for row in rows if len(row) > 1]
        if 3 * len(split) < len(rows):
            return -1
        cells = list(islice((cell.strip() for row in reversed(split) for cell in row), _SAMPLE_CELLS))
        tidy = np.mean([not _UNSPLIT.search(cell) or bool(_NUMBER.fullmatch(cell)) for cell in cells])
        evenness = (len(split) + _usual_width(split)[1]) / (2 * len(rows))
        return evenness + tidy - _SEPARATORS[separator]

    return max(_SEPARATORS, key=merit)


@arrow_threads()
def _split(content: bytes, separator: str, width: int, threads: bool = True) -> tuple[Grid, pd.Series]:
    """Arrow splits the rows of the usual width and hands back the others, such as titles, to be put in place."""
    uneven: dict[int, str] = {}

    def hand_back(row: pyarrow.csv.InvalidRow) -> str:
        uneven[row.number] = row.text
        return "skip"

    content = content if content.endswith(b"\n") else content + b"\n"
    # Cells that may span lines cost two more passes, and many files put quotes only around their names.
    first_end = content.index(b"\n")
    has_quotes = content.find(b'"', first_end) >= 0 or content.count(b'"', 0, first_end) % 2 == 1
    types = dict.fromkeys(map(str, range(width)), TEXT)
    try:
        even = pyarrow.csv.read_csv(
            pa.BufferReader(content),
            pyarrow.csv.ReadOptions(column_names=list(types), use_threads=threads, block_size=2**21 + 2**12 * width),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=has_quotes,
                ignore_empty_lines=False,
                invalid_row_handler=hand_back,
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=not content.isascii(), column_types=types, null_values=[""], strings_can_be_null=True
            ),
        )
        others = {line: next(csv.reader([row], delimiter=separator), []) for line, row in uneven.items()}
    except (pa.ArrowInvalid, csv.Error):
        _starting_lines(content.decode(), separator)
        raise InputError("A line of the file is too long to be a row of a table.") from None
    if uneven and threads:
        # Only on one thread does Arrow know the numbers of the lines.
        return _split(content, separator, width, threads=False)
    lines = pd.RangeIndex(1, even.num_rows + len(uneven) + 1)
    check_shape(len(lines) - 1, max([width, *map(len, others.values())]))
    cells, widths = even, pd.Series(width, lines)
    if uneven:
        cells = pa.concat_tables([even, text_table([*others.values(), [""]])[:-1]], promote_options="default")
        cells = cells.take(np.argsort(np.append(lines.drop(list(uneven)), list(others)), kind="stable"))
        widths[list(others)] = list(map(len, others.values()))
    if has_quotes and (len(lines) != content.count(b"\n") or content.count(b'"') % 2):
        starts = _starting_lines(content.decode(), separator)
        lines = pd.Index(starts) if len(starts) == len(lines) else lines
    return Grid(cells, lines), widths.set_axis(lines)


def _starting_lines(text: str, separator: str) -> list[int]:
    """Where cells span lines. Refuses a stray quote, which would swallow the rows after it."""
    reader, starts = csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True), [1]
    while True:
        try:
            next(reader)
        except StopIteration:
            return starts[:-1]
        except csv.Error as error:
            if reader.line_num > starts[-1] or "end of data" in str(error):
                raise InputError(f'Line {starts[-1]:,} opens a quote (") that is never closed properly.') from None
        starts.append(reader.line_num + 1)
