"""Import and export of the graph as text, and export as a picture."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from engine.graph.diagram import Diagram
from engine.graph.formats import ImportedGraph, read_graph, to_dagitty, to_dot, to_edge_list
from engine.phrasing import counted
from engine.table.files.delimited import encoding_of
from engine.topics.common.graph_drawing import Drawing
from engine.topics.common.graph_svg import node_positions, to_svg
from engine.topics.common.study import Study
from engine.topics.graph.summary import arrows, graph_answer, size_of
from pages.common import session
from pages.common.display import bullets, download_button, explained_errors, text

from . import changes

_MOST_NODES_PREVIEWED = 30


def import_menu(study: Study, key: str) -> None:
    with st.popover("Import", icon=":material/upload:", key=key), explained_errors():
        typed = st.text_area(
            "DAGitty, DOT, GML, Tetrad's text or an edge list",
            key=f"{key} text",
            placeholder="age -> smoking\nsmoking -> cancer\nsmoking <-> cancer",
            height=110,
            help="In an edge list, -> is a cause and <-> a hidden common cause. Two columns of a CSV work too.",
        )
        file = st.file_uploader("Or a file", key=f"{key} file", max_upload_size=1)
        unmeasured = st.checkbox(
            "Names that are not columns are unmeasured",
            key=f"{key} unmeasured",
            help="They are left out, and the paths through them become edges and hidden common causes.",
        )
        written = file.getvalue().decode(encoding_of(file.getvalue()) or "utf-8", "replace") if file else typed
        buttons = st.container(horizontal=True)
        # Pressing a button is what sends the text that is being typed.
        if buttons.button("Preview", type="secondary" if written else "primary") or written:
            read = read_graph(written, list(study.table.kinds), unmeasured)
            _preview(read)
            # With this key, a press that comes with an edit only previews the new text.
            if buttons.button("Import this graph", type="primary", key=f"{key} {hash(written)}"):
                _adopt(read)
                st.rerun()


def _preview(read: ImportedGraph) -> None:
    graph = read.graph
    hidden = f", with {counted(len(graph.confounded), 'hidden common cause')}" * bool(graph.confounded)
    text(f"This reads as {size_of(graph)}{hidden}.", "heading")
    if len(graph.nodes) <= _MOST_NODES_PREVIEWED:
        st.graphviz_chart(graph_answer(read, read.treatment, read.outcome).drawings[0].dot)
    else:
        text(f"Edges: {arrows(graph.edges, _MOST_NODES_PREVIEWED)}.", "note")
    roles = {"treatment": read.treatment, "outcome": read.outcome}
    notes = [f"“{name}” becomes the {role}." for role, name in roles.items() if name]
    notes += [f"Unsure: {arrows(read.unsure)}."] * bool(read.unsure)
    bullets([*read.notes, *notes])


def _adopt(read: ImportedGraph) -> None:
    now = session.analysis()
    focus = (
        read.treatment or (now.treatment if now.treatment != read.outcome else None),
        read.outcome or (now.outcome if now.outcome != read.treatment else None),
    )
    changes.adopt(Diagram(read.graph, positions=read.positions), focus if read.treatment or read.outcome else None)


def export_menu(drawing: Drawing) -> None:
    graph, unsure, analysis = drawing.graph, drawing.unsure, session.analysis()
    dagitty = partial(to_dagitty, graph, unsure, treatment=analysis.treatment, outcome=analysis.outcome)
    dot = partial(to_dot, graph, unsure, treatment=analysis.treatment, outcome=analysis.outcome)
    files: dict[str, tuple[str, Callable[[], str]]] = {
        "SVG picture": ("graph.svg", partial(to_svg, drawing)),
        "DAGitty": ("graph.dagitty.txt", lambda: dagitty(node_positions(drawing))),
        "DOT (Graphviz)": ("graph.dot", dot),
        "Edge list": ("edges.txt", partial(to_edge_list, graph, unsure)),
    }
    with st.popover("Export", icon=":material/download:", disabled=not graph.nodes):
        with st.container(horizontal=True):
            for label, (name, content) in files.items():
                download_button(label, name, lambda progress, content=content: content())
        text("Or copy this into dagitty.net:", "note")
        st.code(dagitty(), language=None, height=160)
