"""Every change to the user's graph goes through here, so that any of them can be undone."""

from dataclasses import dataclass, field

import streamlit as st

from engine.graph.diagram import Diagram
from engine.topics.common.study import Study
from engine.topics.graph.question import GraphQuestion, likely_focus
from pages.common import session
from pages.common.widgets import open_tab

DRAW, FIND, RANK, CHECK = "Your graph", "Find from the data", "Rank every graph", "Check my graph"
_MOST_UNDOS = 200


@dataclass
class History:
    #: What the last change made. A graph of other variables starts a new history.
    present: Diagram
    past: list[Diagram] = field(default_factory=list)
    future: list[Diagram] = field(default_factory=list)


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
        histories[dataset] = History(now, [*record.past, record.present])
    return histories[dataset]


def _step(to: Diagram, record: History, left: list[Diagram]) -> None:
    left.append(record.present)
    del left[:-_MOST_UNDOS]
    record.present = to
    session.update(graph=to.graph)
    session.ask("structure", positions=dict(to.positions))


def change(to: Diagram) -> None:
    record = history()
    if to != record.present:
        record.future.clear()
        _step(to, record, record.past)


def undo() -> None:
    if (record := history()).past:
        _step(record.past.pop(), record, record.future)


def redo() -> None:
    if (record := history()).future:
        _step(record.future.pop(), record, record.past)


def adopt(diagram: Diagram) -> None:
    """Make this the graph that every page uses, and open it in the editor."""
    change(diagram)
    open_tab("graph", DRAW)
    analysis = session.analysis()
    if analysis.guesses and not {analysis.treatment, analysis.outcome} & set(diagram.graph.nodes):
        session.refocus(*likely_focus(session.study()))


def adopt_button(label: str, diagram: Diagram, primary: bool = True) -> None:
    in_use = (diagram.graph, diagram.unsure) == (current().graph, current().unsure)
    st.button(
        "This is your graph" if in_use else label,
        key=label,
        type="primary" if primary else "secondary",
        icon=":material/check:" if in_use else None,
        disabled=in_use or not diagram.graph.edges,
        help="Every page then uses it. You can edit it, or undo.",
        on_click=adopt,
        args=(diagram,),
    )
