"""Text cells: the spellings of "missing", and one spelling for each level."""

import unicodedata
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...basics import Mask
from ...phrasing import quoted
from ..levels import natural_order
from ..limits import MOST_LEVELS
from .grid import TEXT, Text
from .options import Remarks

#: In lower case. These mean "missing" in any column.
_MISSING = frozenset(
    "|na|n/a|n.a.|n.a|nan|-nan|nat|null|(null)|\\n|<na>|<null>|missing|(blank)|?|??|.|..|...|…|-|--|---|–|—|"  # noqa: SIM905
    "#n/a|#na|#nv|#value!|#div/0!|#ref!|#num!|#null!|#name?".split("|")
)
#: These do so too among numbers and dates, but are levels among words.
_NO_NUMBER = pa.array(
    _MISSING | {"none", "nil", "unknown", "not available", "no data", "n/d", "nd", "n.d.", "k.a.", "*", "_"}, TEXT
)
_STR = pd.StringDtype(na_value=np.nan)
_NOT_MISSING_BESIDE = {"NA": {"EU", "EMEA", "APAC"}, "-": {"+"}}
_ANSWERS = {"yes": True, "y": True, "true": True, "t": True, "no": False, "n": False, "false": False, "f": False}
_TRUTH = {"true": True, "wahr": True, "vrai": True, "false": False, "falsch": False, "faux": False}


def tidy(text: str) -> str:
    """Composed accents, single plain spaces, and no invisible characters."""
    return " ".join(unicodedata.normalize("NFC", text).replace("\u200b", "").replace("\ufeff", "").split())


def unquoted(texts: list[str]) -> list[str]:
    """Some programs put single quotes around every name or word."""
    if all(len(text) > 1 and text[0] == text[-1] == "'" for text in texts if text.lower() not in _MISSING):
        return [text.strip("'") for text in texts]
    return texts


def _among(cells: pd.Series | Text, spellings: pa.Array) -> Mask:
    text = pc.ascii_lower(pa.array(cells.array) if isinstance(cells, pd.Series) else cells)
    return pc.is_in(text, spellings).to_numpy(zero_copy_only=False)


def says_no_number(cells: pd.Series | Text) -> Mask:
    return _among(cells, _NO_NUMBER)


def note_missing(name: object, spellings: Iterable[str], remarks: Remarks) -> None:
    if written := sorted(set(spellings) - {""}):
        remarks.about(name, f"{quoted(written, 5)} is read as missing")


def level_type(levels: frozenset[str]) -> tuple[pd.CategoricalDtype, dict[str, int]]:
    """With the position of each level."""
    ordered = natural_order(sorted(levels))
    return pd.CategoricalDtype(pd.Index(ordered, _STR)), {level: place for place, level in enumerate(ordered)}


def read_words(
    name: str, codes: np.ndarray, distinct: Text, type_of: Callable[[frozenset[str]], tuple], remarks: Remarks
) -> pd.api.extensions.ExtensionArray:
    """The cells come as positions among their distinct texts, so that each text is looked at once."""
    if len(distinct) > MOST_LEVELS:
        absent = _among(distinct, pa.array(_MISSING, TEXT))
        note_missing(name, distinct.filter(absent).to_pylist(), remarks)
        return pd.array(pc.if_else(absent, None, distinct).take(codes), _STR)
    written = distinct.to_pylist()
    texts = unquoted(list(map(tidy, written)))
    gone = {text for cell, text in zip(written, texts, strict=True) if cell.lower() in _MISSING or not text}
    # North America among regions, a minus beside a plus, and Python's None beside yes and no.
    gone -= {text for text, beside in _NOT_MISSING_BESIDE.items() if beside.intersection(texts)}
    if all(text.lower() in _ANSWERS for text in {*texts} - gone - {"None"}):
        gone.add("None")
    note_missing(name, (cell for cell, text in zip(written, texts, strict=True) if text in gone), remarks)
    counts = dict.fromkeys(texts, 0)
    for text, count in zip(texts, np.bincount(codes).tolist(), strict=True):
        counts[text] += count
    spelling = _one_spelling({text: counts[text] for text in sorted(counts.keys() - gone)})
    if merged := [text for text, usual in spelling.items() if text != usual]:
        remarks.about(name, f"other spellings are merged, such as {quoted(merged[:1])} with “{spelling[merged[0]]}”")
    if spelling and all(level.lower() in _TRUTH for level in spelling.values()):
        truths = np.array([_TRUTH.get(spelling.get(text, "").lower(), -1) for text in texts], np.int8).take(codes)
        return pd.arrays.BooleanArray(truths > 0, truths < 0)
    dtype, places = type_of(frozenset(spelling.values()))
    recoded = np.array([places[spelling[text]] if text in spelling else -1 for text in texts], np.int16).take(codes)
    return pd.Categorical.from_codes(recoded, dtype=dtype, validate=False)


def _one_spelling(counts: dict[str, int]) -> dict[str, str]:
    """Each text's commonest spelling, among those that differ by case, width or a closing full stop."""
    keys = {text: unicodedata.normalize("NFKC", text).casefold().removesuffix(".") for text in counts}
    # F beside N stands for something else, such as free and not free.
    if (found := set(keys.values())) <= {*_ANSWERS} and not (found & {"t", "f"} and found & {"y", "n"}):
        keys = {text: str(_ANSWERS[key]) for text, key in keys.items()}
    elif all(len(key) <= 2 for key in found) and not found <= {"m", "f"}:
        # In short codes, such as the genotypes AA and Aa, case carries meaning.
        return {text: text for text in keys}
    ranked = sorted(counts, key=counts.__getitem__, reverse=True)
    usual = {keys[text]: text for text in reversed(ranked)}
    return {text: usual[key] for text, key in keys.items()}
