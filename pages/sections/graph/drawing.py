"""The tab in which the user draws and corrects the graph."""

from dataclasses import replace

import streamlit as st

from engine.errors import InputError
from engine.graph.diagram import Diagram
from engine.topics.common.answer import Answer
from engine.topics.common.graph_svg import node_positions
from engine.topics.common.study import Study
from engine.topics.graph.check import new_conflicts
from engine.topics.graph.question import said
from engine.topics.graph.summary import against_knowledge, arrows
from pages.common import session
from pages.common.components.graph_editor import Action, Tools, as_shown, graph_editor
from pages.common.display import bullets, text
from pages.common.widgets import open_tab

from . import changes
from .asking import ask_the_graph
from .builder import study_builder
from .exchange import export_menu, import_menu
from .lags import linked_in_time, reversed_in_time
from .picture import edge_panel, picture_and_panel, select_into

_EDITOR = "graph editor"
_KEYS = (
    "Tab into the drawing; arrow keys go from variable to variable.",
    "A starts an arrow and H a hidden cause; go to the other end and press Enter.",
    "E steps through a variable's edges. R reverses one; Delete removes it.",
    "Shift and an arrow key move a variable. L lays out. Ctrl+Z undoes.",
)


def _summary() -> Answer:
    """Only a treatment and an outcome that the user chose are marked: a guessed pair would move with each edit."""
    question, study = changes.asked()
    analysis = session.analysis()
    return question.summary(replace(study, treatment=analysis.treatment, outcome=analysis.outcome))


def _edited(diagram: Diagram, action: Action, over_time: bool) -> Diagram:
    match action:
        case Action(kind="link", names=(cause, effect)) if over_time:
            return linked_in_time(diagram, cause, effect)
        case Action(kind="reverse", names=(cause, effect)) if diagram.graph.lagged:
            return reversed_in_time(diagram, cause, effect)
        case Action(kind="link", names=(cause, effect)) | Action(kind="reverse", names=(effect, cause)):
            return diagram.with_edge(cause, effect)
        case Action(kind="unlink", names=(cause, effect)):
            return diagram.with_lags(cause, effect, ())
        case Action(kind="hide", names=(first, second)):
            return diagram.with_hidden_causes([(first, second)])
        case Action(kind="unhide", names=(first, second)):
            return diagram.without_hidden_cause(first, second)
        case Action(kind="remove", names=(name,)):
            return diagram.without_node(name)
        case Action(kind="move", names=(name,), to=(x, y)):
            return diagram.moved(name, (x, y))
    return diagram


def _check_against_knowledge(old: Diagram, new: Diagram) -> None:
    if conflicts := new_conflicts(said(session.study()).about(new.graph.nodes), old.graph, new.graph):
        where = f"To take it back, open “What you already know” under “{changes.FIND}”."
        raise InputError(f"{against_knowledge(conflicts[:1])[0]} {where}")


def _act(action: Action) -> None:
    diagram = changes.current()
    if action.kind == "select":
        select_into("edge")(action)
    elif action.kind == "undo":
        changes.undo()
    elif action.kind == "redo":
        changes.redo()
    elif action.kind == "layout":
        changes.change(replace(diagram, positions={}))
    elif action.kind == "add":
        changes.change(diagram.with_nodes(set(action.names) & set(_drawable(session.study()))))
    else:
        diagram.graph.require(action.names)
        # An edit pins every node where it is, so that nothing jumps under the pointer.
        pinned = replace(diagram, positions=node_positions(as_shown(_EDITOR, _summary().drawings[0])))
        if (edited := _edited(pinned, action, bool(session.study().series))) != pinned:
            _check_against_knowledge(pinned, edited)
            changes.change(edited)


def _guide() -> None:
    unsure = session.analysis().graph.unsure
    if unsure:
        doubt = f"The direction of {arrows(unsure, 4)} is not settled."
        text(f"{doubt} Click a dashed arrow to reverse or confirm it.", "caution")
    if (study := session.study()).graph.arrows:
        with st.container(border=True):
            text("When it looks right, ask it a question", "heading")
            ask_the_graph(study, "Estimate the effect", "intervene")
    text("Reading the graph", "heading")
    bullets(
        [
            "An arrow says that one variable may directly cause another. A missing arrow is the stronger claim.",
            "A dotted arc says that something you did not measure causes both.",
            "Click an arrow to set its lags. One that closes a loop takes a step."
            if study.series
            else "Click an arrow to see its curve and its evidence.",
        ]
    )
    with st.expander("By keyboard"):
        bullets(_KEYS)


def tab() -> None:
    question, study = changes.asked()
    answer, history = _summary(), changes.history()
    empty = "There is no graph yet. Find one from the data, build the usual study graph, or draw your own below."
    text(answer.sentence if study.graph.arrows else empty, "sentence")
    with st.container():
        for caution in answer.cautions:
            text(caution, "caution")
    with st.container(horizontal=True):
        # A key that changes with the graph closes a menu once it has done its work.
        step = len(history.past)
        if not study.graph.arrows:
            st.button("Find it from the data", type="primary", on_click=open_tab, args=("graph", changes.FIND))
        with st.expander(
            "Build a study graph from a treatment, an outcome and what came before",
            icon=":material/bolt:",
            key=f"builder {step}",
            expanded=not study.graph.arrows,
        ):
            study_builder(study)
        import_menu(study, key=f"import {step}")
        export_menu(answer.drawings[0])
    picture, panel = picture_and_panel(study.graph)
    with picture:
        spare = [name for name in _drawable(study) if name not in study.graph.nodes]
        tools = Tools(spare, bool(history.past), bool(history.future))
        graph_editor(_EDITOR, answer.drawings[0], _act, question.edge, tools)
    with panel:
        edge_panel(study, study.graph, question.edge, _guide, editable=True)


def typed_model() -> None:
    answer = _summary()
    text(answer.sentence, "sentence")
    text("This graph follows the model's equations. To change it, edit them on the What-if page.", "hint")
    export_menu(answer.drawings[0])
    graph_editor("model graph", answer.drawings[0])


def _drawable(study: Study) -> list[str]:
    """The unit may be a common cause, even where it is set aside as an identifier."""
    return list(dict.fromkeys([*study.table.variables, *study.table.roles.unit_columns]))
