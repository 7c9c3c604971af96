"""An analysis as one HTML page that loads nothing from outside."""

import platform
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from ..analysis import Analysis
from ..phrasing import cell, counted, listing
from ..table.examination import TIME_NOTE, UNIT_NOTE
from ..table.table import Table
from ..topics.common.graph_drawing import draw
from ..topics.common.graph_svg import to_svg
from ..topics.common.study import Runner, Study
from ..topics.data.answers import roles_sentence, size_sentence
from ..topics.registry import TOPICS
from ..version import __version__
from .findings import Finding
from .snapshot import Snapshot

_LIBRARIES = ("numpy", "pandas", "scipy", "scikit-learn", "pygam", "hyppo", "networkx", "plotly")
_MOST_TABLE_ROWS = 200


def _rows(frame: pd.DataFrame) -> list[list[str]]:
    shown = frame.head(_MOST_TABLE_ROWS).astype(object)
    return [list(map(cell, row)) for row in shown.where(shown.notna(), "").itertuples(index=False)]


def _columns(table: Table) -> Iterator[tuple[str, ...]]:
    for name, kind in table.kinds.items():
        values = table.frame[name].dropna()
        if kind in ("continuous", "count", "date") and len(values):
            extent = f"{cell(values.min())} to {cell(values.max())}"
        else:
            extent = f"{values.nunique():,} different"
        yield name, kind, extent, f"{len(table.frame) - len(values):,}"


def _table_notes(table: Table) -> list[str]:
    return [roles_sentence(table), *(note for note in table.notes if not note.startswith((UNIT_NOTE, TIME_NOTE)))]


def _beyond_the_summary(finding: Finding, table: Table | None) -> Finding:
    """Without an answer that only gives the table's size, as the report opens with that."""
    size = table and size_sentence(table)
    return replace(finding, answers=tuple(each for each in finding.answers if each.sentence != size or each.cautions))


def _title(analysis: Analysis, study: Study) -> str:
    """The question, if one was asked about a treatment and an outcome."""
    pages = {TOPICS[name].page for name in analysis.asked()}
    if analysis.design == "experiment" and analysis.experiment.outcomes:
        return f"What does {analysis.experiment.arm} do to {listing(analysis.experiment.outcomes, 4)}?"
    if "intervene" in pages and analysis.awaits_question("intervene") and not analysis.design:
        return f"What drives {study.outcome}?"
    if study.treatment and study.outcome and "intervene" in pages:
        return f"What does {study.treatment} do to {study.outcome}?"
    if study.outcome and "what_if" in pages:
        return f"What would have happened to {study.outcome}?"
    return "What causes what?"


def report(snapshot: Snapshot, found: Sequence[Finding], run: Runner | None = None) -> str:
    analysis = snapshot.analysis
    study = analysis.study(snapshot.table, run)
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"svg": to_svg, "rows": _rows, "counted": counted, "columns": _columns, "size": size_sentence}
    templates.filters["narrow"] = partial(replace, narrow=True)
    shown = [_beyond_the_summary(finding, study.loaded) for finding in found]
    lead_topic = TOPICS[analysis.routed(study).design or "effect"].title
    has_charts = any(answer.charts for finding in found for answer in finding.answers)
    return templates.get_template("report.html").render(
        title=_title(analysis, study),
        name=analysis.name,
        lead=next((finding for finding in shown if finding.topic == lead_topic), None),
        study=study,
        table=study.loaded,
        table_notes=_table_notes(study.loaded) if study.loaded is not None else [],
        drawing=draw(analysis.graph, positions=analysis.structure.positions),
        findings=[finding for finding in shown if finding.answers or finding.refusal],
        versions={"Elsewise": __version__, "Python": platform.python_version()}
        | {name: version(name) for name in _LIBRARIES},
        plotly=get_plotlyjs() if has_charts else "",
    )
