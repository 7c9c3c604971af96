"""Import and export of the graph as text, and export as a picture."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from engine.graph.formats import fitted_to, read_graph, to_dagitty, to_dot, to_edge_list
from engine.topics.common.graph_drawing import Drawing
from engine.topics.common.graph_svg import node_positions, to_svg
from engine.topics.common.study import Study
from pages.common.display import explained_errors, text

from . import changes


def import_menu(study: Study, key: str) -> None:
    with st.popover("Import", icon=":material/upload:", key=key), explained_errors():
        typed = st.text_area(
            "DAGitty, DOT or an edge list",
            key=f"{key} text",
            placeholder="age -> smoking\nsmoking -> cancer\nsmoking <-> cancer",
            height=150,
            help="In an edge list, -> is a cause and <-> a hidden common cause. Two columns of a CSV work too.",
        )
        file = st.file_uploader("Or a file", key=f"{key} file", max_upload_size=1)
        unmeasured = st.checkbox(
            "Names that are not columns are unmeasured",
            key=f"{key} unmeasured",
            help="They are left out, and the paths through them become edges and hidden common causes.",
        )
        if st.button("Import this graph", type="primary"):
            written = file.getvalue().decode(errors="replace") if file else typed
            diagram = fitted_to(read_graph(written), list(study.table.kinds), unmeasured)
            changes.adopt(diagram)
            st.rerun()


def export_menu(drawing: Drawing) -> None:
    graph, unsure = drawing.graph, drawing.unsure
    files: dict[str, tuple[str, str, Callable[[], str]]] = {
        "SVG picture": ("graph.svg", "image/svg+xml", partial(to_svg, drawing)),
        "DAGitty": ("graph.dagitty.txt", "text/plain", lambda: to_dagitty(graph, unsure, node_positions(drawing))),
        "DOT (Graphviz)": ("graph.dot", "text/vnd.graphviz", partial(to_dot, graph, unsure)),
        "Edge list": ("edges.txt", "text/plain", partial(to_edge_list, graph, unsure)),
    }
    with st.popover("Export", icon=":material/download:", disabled=not graph.nodes):
        with st.container(horizontal=True):
            for label, (name, media_type, content) in files.items():
                st.download_button(label, content, name, media_type, on_click="ignore")
        text("Or copy this into dagitty.net:", "note")
        st.code(to_dagitty(graph, unsure), language=None, height=160)
