"""An analysis's result tables as CSV files."""

from collections.abc import Sequence

import pandas as pd

from ..topics.common.spreadsheet import to_csv
from .files import file_stem
from .findings import Finding
from .snapshot import figures_of


def tables(found: Sequence[Finding]) -> dict[str, bytes]:
    """By file name: every headline figure in one table, then each answer's own tables."""
    answers = [answer for finding in found for answer in finding.answers]
    figures = [(answer.title, name, value) for answer in answers for name, value in figures_of(answer).items()]
    frames = [("figures", pd.DataFrame(figures, columns=["answer", "figure", "value"]))]
    frames += [table for answer in answers for table in answer.tables.items()]
    return {f"{place:02}-{file_stem(caption)}.csv": to_csv(frame) for place, (caption, frame) in enumerate(frames)}
