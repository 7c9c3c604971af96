"""Text cells: the spellings of "missing", and one spelling for each level."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...basics import Mask
from ...phrasing import quoted
from ..limits import MOST_LEVELS
from .options import Remarks

#: In lower case. These mean "missing" in any column.
_MISSING = frozenset(
    "|na|n/a|n.a.|n.a|nan|-nan|nat|null|(null)|\\n|<na>|<null>|missing|(blank)|?|??|.|..|...|…|-|--|---|–|—|"  # noqa: SIM905
    "#n/a|#na|#nv|#value!|#div/0!|#ref!|#num!|#null!|#name?".split("|")
)
#: These do so too among numbers and dates, but are levels among words.
_NO_NUMBER = _MISSING | {"none", "nil", "unknown", "not available", "no data", "n/d", "nd", "n.d.", "k.a.", "*", "_"}
_ANSWERS = {"yes": True, "y": True, "true": True, "t": True, "no": False, "n": False, "false": False, "f": False}
_TRUTH = {"true": True, "wahr": True, "vrai": True, "false": False, "falsch": False, "faux": False}


def tidy(text: str) -> str:
    """Composed accents, single plain spaces, and no invisible characters."""
    return " ".join(re.sub("[\u200b\ufeff]", "", unicodedata.normalize("NFC", text)).split())


def unquoted(texts: list[str]) -> list[str]:
    """Some programs put single quotes around every name or word."""
    if all(len(text) > 1 and text[0] == text[-1] == "'" for text in texts if text.lower() not in _MISSING):
        return [text.strip("'") for text in texts]
    return texts


def _among(cells: pd.Series, spellings: frozenset[str]) -> Mask:
    text = pc.ascii_lower(pa.array(cells.array))
    return pc.is_in(text, pa.array(list(spellings), pa.large_string())).to_numpy(zero_copy_only=False)


def says_no_number(cells: pd.Series) -> Mask:
    return _among(cells, _NO_NUMBER)


def note_missing(name: object, spellings: Iterable[str], remarks: Remarks) -> None:
    if written := sorted(set(spellings) - {""}):
        remarks.about(name, f"{quoted(written, 5)} is read as missing")


def read_words(codes: np.ndarray, distinct: pd.Series, remarks: Remarks) -> pd.api.extensions.ExtensionArray:
    """The cells come as positions among their distinct texts, so that each text is looked at once."""
    absent = _among(distinct, _MISSING)
    if len(distinct) > MOST_LEVELS:
        note_missing(distinct.name, distinct[absent], remarks)
        return distinct.mask(absent).array.take(codes)
    counts = pd.Series(np.bincount(codes), unquoted([tidy(text) for text in distinct]), int)
    written = set(counts.index)
    absent |= counts.index == ""
    # North America among regions, a minus beside a plus, and Python's None beside yes and no.
    absent &= ~(
        (counts.index == "NA") & bool(written & {"EU", "EMEA", "APAC"}) | (counts.index == "-") & ("+" in written)
    )
    if all(text.lower() in _ANSWERS for text in counts.index[~absent] if text != "None"):
        absent |= counts.index == "None"
    note_missing(distinct.name, distinct[absent], remarks)
    spelling = _one_spelling(counts[~absent])
    if merged := sorted(text for text, usual in spelling.items() if text != usual):
        remarks.about(
            distinct.name, f"other spellings are merged, such as {quoted(merged[:1])} with “{spelling[merged[0]]}”"
        )
    levels = [None if gone else spelling[text] for text, gone in zip(counts.index, absent, strict=True)]
    if spelling and all(level.lower() in _TRUTH for level in spelling.values()):
        return pd.array([level and _TRUTH[level.lower()] for level in levels], "boolean")[codes]
    return pd.Categorical(pd.array(levels, "str"))[codes]


def _one_spelling(counts: pd.Series) -> dict[str, str]:
    """Each text's commonest spelling, among those that differ by case, width or a closing full stop."""
    keys = {text: unicodedata.normalize("NFKC", text).casefold().removesuffix(".") for text in counts.index}
    if set(keys.values()) <= {*_ANSWERS}:
        keys = {text: str(_ANSWERS[key]) for text, key in keys.items()}
    elif all(len(key) <= 2 for key in keys.values()) and not set(keys.values()) <= {"m", "f"}:
        # In short codes, such as the genotypes AA and Aa, case carries meaning.
        return {text: text for text in keys}
    ranked = counts.groupby(level=0).sum().sort_values(ascending=False, kind="stable").index
    usual = {keys[text]: text for text in reversed(ranked)}
    return {text: usual[key] for text, key in keys.items()}
