"""Text, tables and answers on a page. Users' text never passes through Markdown here."""

import html
import math
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from engine.errors import InputError, NotIdentified
from engine.table.code_values import UnsettledCode
from engine.topics.common.answer import Answer
from engine.topics.common.graph_svg import to_svg
from engine.topics.common.spreadsheet import to_csv

from . import headlines
from .cache import watched
from .components.download import send_file

Style = Literal["plain", "sentence", "heading", "note", "hint", "caution", "error"]
_ROWS_IN_VIEW, _MOST_DECIMALS = 15, 6


def on_phone() -> bool:
    """The server is not told the window's width, but a phone's browser says that it is one."""
    return "Mobi" in st.context.headers.get("User-Agent", "")


def literal(name: object) -> str:
    """Users' text for a label, option, tab or tooltip, all of which Streamlit reads as Markdown."""
    content = re.sub(r"[\r\n]+", " ", str(name))
    fence = "`" * (1 + max(map(len, re.findall("`+", content)), default=0))
    return f"{fence} {content} {fence}"


def text(content: str, style: Style = "plain") -> None:
    role = ' role="alert"' if style == "error" else ""
    st.html(f'<p class="ew ew-{style}"{role}>{html.escape(content)}</p>')


def bullets(items: Iterable[str], style: Style = "note") -> None:
    st.html(f'<ul class="ew ew-{style}">{"".join(f"<li>{html.escape(item)}</li>" for item in items)}</ul>')


def plot(figure: go.Figure, key: str) -> None:
    st.plotly_chart(figure, key=key, config={"displayModeBar": False})


def download(frame: pd.DataFrame, key: str, label: str = "Download CSV") -> None:
    download_button(label, "elsewise.csv", partial(to_csv, frame), key=key, type="tertiary")


def download_button(label: str, file_name: str, build: Callable[..., bytes | str], **button: Any) -> None:
    """Every download is one of these. `build` takes `progress` and runs at each press; `button` goes to `st.button`."""

    @st.fragment
    def offer() -> None:
        from .sign_in import guard_fragment  # It draws with this module.

        with st.container(gap=None):
            if st.button(label, icon=":material/download:", **button):
                guard_fragment()
                with explained_errors(), st.container(gap=None):
                    content = watched("Preparing the file", build)
                    send_file(file_name, content.encode() if isinstance(content, str) else content)

    with st.container(width="content"):
        offer()


def _number_format(column: pd.Series) -> str:
    """Three digits of a typical value, or more where the values differ by less than that shows."""
    values = column.to_numpy(float, na_value=np.nan)
    values = values[np.isfinite(values)]
    if str(column.name).endswith("p-value"):
        return "%.2g"
    if not np.any(values % 1):
        return "%.0f"
    scale = min(np.median(np.abs(values[values != 0])), 10 * np.ptp(values) or math.inf)
    decimals = 2 - math.floor(math.log10(scale))
    return f"%.{max(decimals, 0)}f" if decimals <= _MOST_DECIMALS else "%.3g"


def table(frame: pd.DataFrame) -> None:
    """A table of results. Only the display is rounded, so sorting and downloads keep every digit."""
    numbers = frame.select_dtypes("floating")
    formats = {str(name): _number_format(column) for name, column in numbers.items()}
    if {"95% low", "95% high"} <= formats.keys():
        # An estimate and the ends of its interval are read together.
        low = list(formats).index("95% low")
        together = numbers.iloc[:, max(low - 1, 0) : low + 2]
        formats |= dict.fromkeys(together.columns, _number_format(pd.Series(together.to_numpy().ravel())))
    config = {name: st.column_config.NumberColumn(format=one) for name, one in formats.items()}
    st.dataframe(
        frame,
        hide_index=True,
        column_config=config,
        placeholder="",
        height="content" if len(frame) <= _ROWS_IN_VIEW else "auto",
    )


def folded_table(caption: str, frame: pd.DataFrame, key: str, expanded: bool = False) -> None:
    with st.expander(caption, expanded, icon=":material/table_rows:"):
        table(frame)
        download(frame, key)


def show(answer: Answer, body: Callable[[], None] | None = None) -> None:
    """`body` takes the place of the drawings. Titles must differ between the answers on one page."""
    text(answer.sentence, "sentence")
    if answer.uncertainty:
        text(answer.uncertainty)
    if answer.question:
        from .questions import ask_about_graph  # It draws with this module.

        ask_about_graph(answer.question, answer.title)
    cautions = *headlines.watch(answer), *answer.cautions
    if len(cautions) > 1:
        bullets(cautions, "caution")
    elif cautions:
        text(cautions[0], "caution")
    for start in range(0, len(answer.charts), 2):
        pair = answer.charts[start : start + 2]
        for offset, column in enumerate(st.columns(len(pair))):
            with column:
                plot(pair[offset], f"{answer.title}:chart:{start + offset}")
    if body:
        body()
    else:
        for drawing in answer.drawings:
            if on_phone():
                st.image(to_svg(replace(drawing, narrow=True)))
            else:
                st.graphviz_chart(drawing.dot)
    if answer.assumptions:
        with st.container(gap="xsmall"):
            text("What this assumes", "heading")
            bullets(answer.assumptions)
    if answer.rows_used:
        text(answer.rows_used, "note")
    with st.container(gap="xsmall"):
        for caption, frame in answer.tables.items():
            folded_table(caption, frame, f"{answer.title}:table:{caption}", answer.tables_open)
        if answer.method:
            with st.expander("How this was computed", icon=":material/function:"):
                for paragraph in answer.method:
                    text(paragraph)


@contextmanager
def explained_errors() -> Iterator[None]:
    """Show the engine's refusal in place, and carry on with the rest of the page."""
    try:
        yield
    except UnsettledCode as error:
        from pages.sections.data.codes import ask_about_code  # It draws with this module.

        ask_about_code(error)
    except InputError as error:
        text(str(error), "error")
    except NotIdentified as error:
        text(str(error), "caution")
