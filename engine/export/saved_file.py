"""One file for a whole analysis: a zip of JSON and Parquet. A stored link is the same bytes."""

import io
import zipfile
import zlib
from dataclasses import fields
from pathlib import Path

import msgspec
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import InputError
from ..table.files.parquet import check_parquet_size
from ..table.table import Table
from .files import zipped
from .snapshot import Snapshot, from_json, to_json

SUFFIX = ".elsewise"

_ANALYSIS, _COLUMNS, _ROWS = "analysis.json", "table.json", "table.parquet"
_FRAMES = {"frame": _ROWS, "censored": "censored.parquet", "copies": "copies.parquet"}
# A few kilobytes of zip or Parquet can unpack to more than any machine holds.
_MOST_BYTES = {_ANALYSIS: 20_000_000, _COLUMNS: 20_000_000} | dict.fromkeys(_FRAMES.values(), 4_000_000_000)
_UNREADABLE = (zipfile.BadZipFile, zlib.error, pa.ArrowException, EOFError, OSError, RuntimeError)
_MALFORMED = (KeyError, TypeError, ValueError)


def save(snapshot: Snapshot) -> bytes:
    parts = {_ANALYSIS: to_json(snapshot)}
    if (table := snapshot.table) is not None:
        details = {field.name: getattr(table, field.name) for field in fields(table) if field.name not in _FRAMES}
        details["levels"] = _levels_that_parquet_forgets(table.frame)
        parts |= {_COLUMNS: msgspec.json.encode(details)}
        frames = {part: getattr(table, name) for name, part in _FRAMES.items()}
        parts |= {part: frame.to_parquet(compression="zstd") for part, frame in frames.items() if frame is not None}
    return zipped(parts)


def _levels_that_parquet_forgets(frame: pd.DataFrame) -> dict[str, dict[str, object]]:
    """It keeps the order of levels only where they are text."""
    return {
        name: {"categories": dtype.categories.tolist(), "ordered": dtype.ordered}
        for name, dtype in frame.dtypes.items()
        if isinstance(dtype, pd.CategoricalDtype) and dtype.categories.dtype.kind in "iufb"
    }


def load(content: bytes) -> Snapshot:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            snapshot = from_json(_part(archive, _ANALYSIS))
            has_table = snapshot.analysis.fingerprint or len(archive.namelist()) > 1
            return snapshot.with_table(_table(archive)) if has_table else snapshot
    except InputError:
        raise
    except _UNREADABLE + _MALFORMED as error:
        raise InputError("This analysis is damaged, or was not saved by Elsewise.") from error


def read_saved(path: str | Path) -> Snapshot:
    """Open an analysis that was saved from the dashboard.

    Args:
        path: A `.elsewise` file.

    Returns:
        Its `analysis`, which holds every choice, and its `table` before preparation, which is None for a typed model.
        `headlines` holds the figures that its author saw, and `version` the release that computed them.
    """
    try:
        return load(Path(path).read_bytes())
    except OSError as error:
        raise InputError(f"“{path}” cannot be read: {error.strerror}.") from error


def _part(archive: zipfile.ZipFile, name: str) -> bytes:
    if archive.getinfo(name).file_size > _MOST_BYTES[name]:
        raise InputError(f"This analysis is too large: its {name} is over {_MOST_BYTES[name] // 10**6:,} MB.")
    return archive.read(name)


def _frame(archive: zipfile.ZipFile, part: str) -> pd.DataFrame:
    rows = pq.ParquetFile(pa.BufferReader(_part(archive, part)))
    labels = (rows.schema_arrow.pandas_metadata or {}).get("index_columns", ())
    check_parquet_size(rows, label_columns=any(isinstance(label, str) for label in labels))
    return rows.read().to_pandas()


def _table(archive: zipfile.ZipFile) -> Table:
    frames = {name: _frame(archive, part) if part in archive.namelist() else None for name, part in _FRAMES.items()}
    details = msgspec.json.decode(_part(archive, _COLUMNS), type=dict)
    levels = {name: pd.CategoricalDtype(**given) for name, given in dict(details["levels"]).items()}
    if frames["frame"] is None:
        raise ValueError("the rows are not there")
    table = msgspec.convert({**details, **frames, "frame": frames["frame"].astype(levels)}, Table)
    if list(table.kinds) != list(table.frame.columns):
        raise ValueError("the columns and their kinds do not match")
    if table.censored is not None and len(table.censored) != len(table.frame):
        raise ValueError("the rows and their censoring do not match")
    if table.copies is not None and not table.copies["row"].between(0, len(table.frame) - 1).all():
        raise ValueError("a copy has no original")
    return table
