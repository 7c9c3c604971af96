"""An uploaded file, kept so that the user can have it read in another way."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NoReturn

import pandas as pd
import streamlit as st

from engine.analysis import Analysis
from engine.errors import InputError
from engine.table.files.dates import ORDERS
from engine.table.files.options import ReadOptions
from engine.table.reading import Reading, read_file
from engine.table.table import Table
from pages.common import session
from pages.common.cache import CachedRunner, watched
from pages.common.display import text

_OPEN, _REFUSED = "open upload", "refused upload"
_DROP_HELP = "Blank lines do not count. With a number here, even 0, no totals or notes are looked for at this end."
_LINES = {
    "header": ("Line with the column names", "0 if there is none."),
    "drop_first": ("Lines to drop under the names", _DROP_HELP),
    "drop_last": ("Lines to drop at the end", _DROP_HELP),
}
_CHOICES: dict[str, tuple[str, dict[str, str]]] = {
    "separator": (
        "Separator",
        {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Pipe", " ": "Spaces", "  ": "Two or more spaces"},
    ),
    "decimal": ("Decimal mark", {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}),
    "date_order": ("Date order", {order: words.capitalize() for order, words in ORDERS.items()}),
    "encoding": (
        "Encoding",
        {
            "utf-8": "UTF-8",
            "utf-16": "UTF-16",
            "cp1252": "Western European",
            "cp1250": "Central European",
            "cp1251": "Cyrillic",
            "cp1253": "Greek",
            "cp1254": "Turkish",
            "cp1255": "Hebrew",
            "cp1256": "Arabic",
            "mac_roman": "Mac Roman",
            "gb18030": "Chinese, simplified",
            "big5": "Chinese, traditional",
            "cp932": "Japanese",
            "cp949": "Korean",
        },
    ),
}


@dataclass(frozen=True, eq=False)
class Upload:
    name: str
    content: bytes
    options: ReadOptions = field(default_factory=ReadOptions)


def refuse(name: str, error: InputError, upload: Upload | None = None) -> NoReturn:
    """The rerun draws a fresh upload box. The next file would be lost in the one that has just been retired."""
    st.session_state[_REFUSED] = upload, f"“{name}” was not loaded. {error}", session.analysis().fingerprint
    st.rerun()


def open_upload(upload: Upload, earlier: ReadOptions | None = None) -> None:
    """A refused file leaves the user's work as it is. `earlier` is how this file was read, if it is the open one."""
    try:
        reading = watched("Reading the file", partial(read_file, upload.content, upload.options))
    except InputError as error:
        refuse(upload.name, error, upload)
    st.session_state.pop(_REFUSED, None)
    st.session_state[_OPEN] = upload, reading
    page = session.analysis().page
    work = earlier and _work_on(reading.table, _same_lines(earlier, upload.options))
    session.start(reading.table, work or Analysis(upload.name, guesses=False))
    # The notes on how the file was read are on the Data page.
    if page != "data":
        st.switch_page("pages/data.py")
    st.rerun()


def _same_lines(one: ReadOptions, other: ReadOptions) -> bool:
    return all(getattr(one, option) == getattr(other, option) for option in ("sheet", "separator", *_LINES))


def _work_on(reread: Table, same_lines: bool) -> Analysis | None:
    """The user's work, about the same units in another reading of their file. None if it does not fit that reading."""
    analysis = session.analysis()
    try:
        study, table = session.study(), analysis.study(reread, CachedRunner()).table
        if not {*analysis.graph.nodes, *analysis.knowledge.names} <= set(table.kinds):
            return None
        if not same_lines:
            table = replace(table, frame=_labelled_like(study.table.frame, table.frame))
        return replace(analysis, what_if=analysis.what_if.carried_over(study, table))
    except InputError:
        return None


def _labelled_like(earlier: pd.DataFrame, frame: pd.DataFrame) -> pd.DataFrame:
    """Each row under the label of the earlier row that has the same cells, or under -1."""
    shared = frame.columns.intersection(earlier.columns)
    if shared.empty:
        return frame.set_axis([-1] * len(frame))

    def keys(rows: pd.DataFrame) -> pd.MultiIndex:
        # Whole numbers are read as floats when one of them is missing.
        cells = rows[shared].astype(dict.fromkeys(rows[shared].select_dtypes("number"), float))
        hashes = pd.util.hash_pandas_object(cells, index=False)
        return pd.MultiIndex.from_arrays([hashes, hashes.groupby(hashes).cumcount()])

    return frame.set_axis(pd.Series(earlier.index, keys(earlier)).reindex(keys(frame), fill_value=-1).to_numpy())


def explain_refusal() -> None:
    upload, message, fingerprint = st.session_state.get(_REFUSED, (None, "", None))
    if fingerprint != session.analysis().fingerprint:
        st.session_state.pop(_REFUSED, None)
        return
    kept = "" if session.source() is None else f" “{session.analysis().name}” stays loaded."
    text(message + kept, "error")
    with st.container(horizontal=True):
        if upload:
            with st.popover("Read it another way"):
                _offer_options(upload, (), "refused")
        st.button("Dismiss", type="tertiary", on_click=st.session_state.pop, args=(_REFUSED, None))


def _open() -> tuple[Upload, Reading] | None:
    """The upload behind the table. An example or a shared link has none."""
    opened = st.session_state.get(_OPEN)
    if opened and opened[1].table is not session.source():
        del st.session_state[_OPEN]
        return None
    return opened


def ask_about_doubts() -> set[str]:
    """Where the file reads in two ways, let the user choose. Returns the sentences that it showed."""
    if not (opened := _open()):
        return set()
    upload, reading = opened
    for option, (guess, sentence) in reading.doubts.items():
        text(sentence, "caution")
        with st.container(horizontal=True):
            for value, name in _CHOICES[option][1].items():
                if st.button(name, key=f"doubt.{value}", type="primary" if value == guess else "secondary"):
                    _read_again(upload, **{option: value})
    return {sentence for _, sentence in reading.doubts.values()}


def offer_to_read_again() -> None:
    if not (opened := _open()):
        return
    upload, reading = opened
    if len(reading.sheets) > 1:
        key = f"sheet.{id(reading)}"
        sheet = st.selectbox("Sheet", reading.sheets, key=key, width=220, label_visibility="collapsed")
        if sheet != reading.sheets[0]:
            del st.session_state[key]
            _read_again(upload, sheet=sheet, **dict.fromkeys(_LINES))
    with st.popover("Read it another way", icon=":material/settings:"):
        _offer_options(upload, reading.sheets, "open")


def _offer_options(upload: Upload, sheets: tuple[str, ...], key: str) -> None:
    chosen: dict[str, Any] = {}
    with st.form(f"reading.{key}.{id(upload)}", border=False, width=320):
        for option, (title, names) in _CHOICES.items():
            if not sheets or option in ("decimal", "date_order"):
                current = getattr(upload.options, option)
                index = list(names).index(current) if current in names else None
                chosen[option] = st.selectbox(title, names, index, names.__getitem__, placeholder="Automatic")
        for option, (title, hint) in _LINES.items():
            current = getattr(upload.options, option)
            chosen[option] = st.number_input(title, 0, value=current, placeholder="Automatic", help=hint)
        if st.form_submit_button("Read again", type="primary"):
            _read_again(upload, **chosen)


def _read_again(upload: Upload, **options: Any) -> None:
    opened = _open()
    earlier = opened[0].options if opened and opened[0].content is upload.content else None
    open_upload(replace(upload, options=replace(upload.options, **options)), earlier)
