"""Stata, SPSS and SAS files, with their value labels and declared missing values."""

import io
from functools import partial
from typing import Any

import pandas as pd
from joblib.externals.loky import ProcessPoolExecutor

from ...errors import InputError
from ...phrasing import cell, listing
from ..limits import check_shape
from .options import Remarks

_READERS = {"Stata": "read_dta", "SPSS": "read_sav", "SAS": "read_sas7bdat", "SAS transport": "read_xport"}
#: With more values than a scale from 0 to 10, a column that has labels on only some of them holds amounts.
_MOST_STEPS = 11


def _stored(content: bytes, program: str, encoding: str | None) -> tuple[pd.DataFrame, Any]:
    import pyreadstat

    if program == "SAS transport" and len(content) % 80:
        raise EOFError("this format has no count of its rows, but its records are 80 bytes long")
    read = partial(getattr(pyreadstat, _READERS[program]), encoding=encoding)
    declared = read(io.BytesIO(content), metadataonly=True, **({"user_missing": True} if program == "SPSS" else {}))[1]
    check_shape(declared.number_rows or 0, declared.number_columns)
    frame = read(io.BytesIO(content))[0]
    check_shape(*frame.shape)
    return frame, declared


def statistical_frame(content: bytes, program: str, encoding: str | None, remarks: Remarks) -> pd.DataFrame:
    """Read in a process of its own, because a damaged file can crash the library, and the server with it."""
    try:
        with ProcessPoolExecutor(1) as process:
            frame, declared = process.submit(_stored, content, program, encoding).result()
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"The {program} file is damaged or cut short, or its encoding must be chosen.") from error
    for name, ranges in declared.missing_ranges.items():
        codes = (" to ".join(dict.fromkeys(map(cell, (one["lo"], one["hi"])))) for one in ranges)
        remarks.about(name, f"what the file declares as missing ({listing(codes)}) is read as missing")
    for name, labels in declared.variable_value_labels.items():
        frame[name] = _labelled(frame[name], labels, declared.variable_measure.get(name, ""), remarks)
    return frame


def _labelled(values: pd.Series, labels: dict[Any, str], measure: str, remarks: Remarks) -> pd.Series:
    codes = sorted(set(values.dropna().unique()) - {""})
    used = {code: labels[code] for code in codes if labels.get(code)}
    if not used:
        return values
    if len(used) < len(codes) and len(codes) > _MOST_STEPS:
        shown = listing((f"{cell(code)} is “{label}”" for code, label in used.items()), 4)
        remarks.about(values.name, f"the values are kept as they are, although some have labels ({shown})")
        return values
    if len(set(used.values())) < len(codes):
        used = {code: f"{cell(code)} - {used[code]}" if code in used else cell(code) for code in codes}
    return values.map(used).astype(pd.CategoricalDtype(list(used.values()), ordered=measure == "ordinal"))
