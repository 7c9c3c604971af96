"""A Parquet file as a frame, once its own account of its size has passed the limits."""

from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ...errors import InputError
from ..limits import MOST_BYTES, check_bytes, check_shape
from .options import Remarks

#: Eight bytes a number, against the three or four that it often takes as text.
_MOST_UNPACKED_BYTES = 3 * MOST_BYTES


def check_parquet_size(file: pq.ParquetFile, label_columns: int = 0) -> None:
    """Columns that only label the rows do not count."""
    metadata = file.metadata
    groups = [metadata.row_group(place) for place in range(metadata.num_row_groups)]
    check_shape(max(metadata.num_rows, sum(group.num_rows for group in groups)), metadata.num_columns - label_columns)
    fixed_width = metadata.num_rows * sum(file.schema.column(place).length for place in range(len(file.schema)))
    unpacked = fixed_width + sum(group.total_byte_size for group in groups)
    check_bytes(unpacked, "Unpacked, the file is", _MOST_UNPACKED_BYTES)


def parquet_frame(content: bytes, remarks: Remarks) -> pd.DataFrame:
    try:
        file = pq.ParquetFile(pa.BufferReader(content))
        check_parquet_size(file)
        schema = file.schema_arrow
        flat = [field.name for field in schema if not pa.types.is_nested(field.type)]
        plain = [name for name in flat if not pa.types.is_dictionary(schema.field(name).type)]
        # As dictionaries, so that one long text repeated a million times is held once.
        table = pq.ParquetFile(pa.BufferReader(content), read_dictionary=plain).read(flat)
        frame = table.to_pandas(ignore_metadata=True, date_as_object=False)
        frame = _as_pandas_stored(frame, plain, schema.pandas_metadata or {})
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, LookupError, TypeError) as error:
        raise InputError(f"The Parquet file is damaged or cut short ({error}).") from None
    for name in sorted(set(schema.names) - set(flat)):
        remarks.about(name, "cells hold lists or records, which cannot be analysed and are not loaded")
    return frame.rename(columns={"__index_level_0__": "index"})


def _as_pandas_stored(frame: pd.DataFrame, plain: list[str], stored: dict[str, Any]) -> pd.DataFrame:
    """Categories of numbers, and an index that is a range, are only in the description that pandas adds."""
    described = {column["field_name"]: column for column in stored.get("columns", ())}
    for name in plain:
        if described.get(name, {}).get("pandas_type") == "categorical":
            frame[name] = pd.Categorical(frame[name], ordered=described[name]["metadata"]["ordered"])
        elif frame[name].dtype == "category":
            # Text that was not stored as categories has its levels in order of appearance, which means nothing.
            frame[name] = frame[name].cat.reorder_categories(frame[name].cat.categories.sort_values())
    for index in stored.get("index_columns", ()):
        if isinstance(index, dict) and index["name"] is not None:
            labels = range(index["start"], index["stop"], index["step"])
            if len(labels) == len(frame):
                frame.insert(0, str(index["name"]), labels, allow_duplicates=True)
    return frame
