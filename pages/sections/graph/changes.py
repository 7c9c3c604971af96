"""Every change to the user's graph goes through here, so that any of them can be undone."""

from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from engine.graph.diagram import Diagram
from engine.topics.common.study import Study
from engine.topics.graph.question import GraphQuestion, likely_focus
from pages.common import session
from pages.common.cache import CachedRunner
from pages.common.widgets import open_tab

DRAW, FIND, RANK, CHECK = "Your graph", "Find from the data", "Rank every graph", "Check my graph"
_MOST_UNDOS = 200

#: A treatment and an outcome.
Focus = tuple[str | None, str | None]


@dataclass(frozen=True)
class _Revision:
    diagram: Diagram
    #: The other fields of the analysis that change together with the graph.
    choices: dict[str, Any]


@dataclass
class History:
    #: What the last change made. A graph of other variables starts a new history.
    present: Diagram
    past: list[_Revision] = field(default_factory=list)
    future: list[_Revision] = field(default_factory=list)


def asked() -> tuple[GraphQuestion, Study]:
    study = session.study()
    return session.analysis().structure.resolved(study), study


def current() -> Diagram:
    analysis = session.analysis()
    return Diagram(analysis.graph, positions=analysis.structure.positions)


def history() -> History:
    histories = st.session_state.setdefault("graph histories", {})
    dataset = session.analysis().fingerprint
    record, now = histories.get(dataset), current()
    if record is None or record.present.graph.nodes != now.graph.nodes:
        histories[dataset] = History(now)
    elif record.present != now:
        # Another page changed it, as an answer to a question about the graph does.
        histories[dataset] = History(now, [*record.past, _Revision(record.present, {})])
    return histories[dataset]


def _step(to: _Revision, record: History, left: list[_Revision]) -> None:
    left.append(_Revision(record.present, {name: getattr(session.analysis(), name) for name in to.choices}))
    del left[:-_MOST_UNDOS]
    record.present = to.diagram
    session.update(graph=to.diagram.graph, **to.choices)
    session.ask("structure", positions=dict(to.diagram.positions))


def change(to: Diagram, focus: Focus | None = None) -> None:
    """A `focus` that comes with the graph is undone with it."""
    record, now = history(), session.analysis()
    wanted = now.refocused(*focus) if focus else now
    choices = {name: value for name, value in vars(wanted).items() if value != getattr(now, name)}
    if to != record.present or choices:
        record.future.clear()
        _step(_Revision(to, choices), record, record.past)


def undo() -> None:
    if (record := history()).past:
        _step(record.past.pop(), record, record.future)


def redo() -> None:
    if (record := history()).future:
        _step(record.future.pop(), record, record.past)


def adopt(diagram: Diagram, focus: Focus | None = None) -> None:
    """Make this the graph that every page uses, and open it in the editor."""
    analysis = replace(session.analysis(), graph=diagram.graph)
    if not focus and analysis.guesses and not {analysis.treatment, analysis.outcome} & set(diagram.graph.nodes):
        focus = likely_focus(analysis.study(session.source(), CachedRunner()))
    change(diagram, focus)
    open_tab("graph", DRAW)


def adopt_button(label: str, diagram: Diagram, primary: bool = True) -> None:
    in_use = (diagram.graph, diagram.unsure) == (current().graph, current().unsure)
    st.button(
        "This is your graph" if in_use else label,
        key=label,
        type="primary" if primary else "secondary",
        icon=":material/check:" if in_use else None,
        disabled=in_use or not diagram.graph.arrows,
        help="Every page then uses it. You can edit it, or undo.",
        on_click=adopt,
        args=(diagram,),
    )
