"""The one layout of every answer, on a page and in the report."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd
import plotly.graph_objects as go

from ...graph.doubt import OpenQuestion
from .checklist import Check
from .graph_drawing import Drawing


@dataclass(frozen=True, eq=False)
class Answer:
    """Every string is plain text, never Markdown or HTML: whoever shows it escapes it."""

    title: str
    #: One plain sentence, in the data's own names and units.
    sentence: str
    charts: tuple[go.Figure, ...] = ()
    drawings: tuple[Drawing, ...] = ()
    uncertainty: str = ""
    #: Reasons to doubt this answer, or the next thing to try. Always in view.
    cautions: tuple[str, ...] = ()
    #: What the user could say that would narrow this answer most.
    question: OpenQuestion | None = None
    #: For a verdict: what it follows from, worst first.
    checks: tuple[Check, ...] = ()
    assumptions: tuple[str, ...] = ()
    rows_used: str = ""
    #: By caption, which holds none of the user's text. Each can be downloaded.
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    #: A page folds the tables away, unless they say what the sentence and the charts do not.
    tables_open: bool = False
    #: Paragraphs of detail, folded underneath.
    method: tuple[str, ...] = ()
    #: The main results by name. A link stores them, to show whether a later version disagrees.
    headline: Mapping[str, float | str] = field(default_factory=dict)
