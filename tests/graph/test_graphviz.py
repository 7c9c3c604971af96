"""DOT, as written and as read, against what Graphviz itself draws."""

import json
import shutil
import subprocess
from itertools import pairwise

import pytest

from engine.graph.dag import Graph
from engine.graph.formats import read_graph, to_dot
from tests.services import require

from .test_formats import AWKWARD


def drawn(text):
    """The graph in Graphviz's picture: the text in each node, and the ends at which an arrowhead is painted."""
    require(shutil.which("dot"), "Graphviz's dot is not on PATH")
    run = subprocess.run(["dot", "-Tjson"], input=text, capture_output=True, encoding="utf-8", check=True)
    assert not run.stderr
    picture = json.loads(run.stdout)
    names = {
        node["_gvid"]: "\n".join(step["text"] for step in node["_ldraw_"] if step["op"] == "T")
        for node in picture["objects"][picture["_subgraph_cnt"] :]
    }
    edges, confounded, unsure = [], [], []
    for edge in (edge for edge in picture["edges"] if "_draw_" in edge):
        pair = names[edge["tail"]], names[edge["head"]]
        tail, head = (any(step["op"] in "pP" for step in edge.get(end, ())) for end in ("_tdraw_", "_hdraw_"))
        (confounded if tail and head else edges).append(pair[::-1] if tail else pair)
        if not (tail or head) or {"op": "S", "style": "dashed"} in edge["_draw_"]:
            unsure.append(pair)
    return Graph(edges, confounded, list(names.values()), unsure)


def test_graphviz_draws_the_graph_that_was_exported():
    names = [*AWKWARD, "node", "edge", "strict", "x\ny", "% fat", "&lt;", "a\\N"]
    edges = list(pairwise(names))
    graph = Graph(edges, [edges[0], (names[2], names[7])], ["alone"], edges[3:6])
    assert drawn(to_dot(graph, treatment=names[0], outcome=names[-1])) == graph


@pytest.mark.parametrize(
    "body",
    [
        "a, b -> c, d -> e",
        "a -> { b c } -> d; { e -> f } -> g",
        'a; node [label="\\N!"]; a -> b; { node [label=inner] c } c -> d',
        "a -> b; edge [dir=back]; c -> d; { edge [dir=both] e -> f } g -> h [dir=forward]; i -> j",
        'a -> b [style="bold,dashed"]; b -> c [style=invis]; c -> d [dir=none]',
        "subgraph s { a } b -> subgraph s { c }",
        '"a" + "b" -> "c\\\nd":n; -1.5 -> größe°; x [label=<<b>bold</b>>]; y [label="R&amp;D"]; x:s -> y',
        "a -> b // c -> d\n# e -> f\n/* g -> h */ graph [rankdir=LR]; label=title; NODE [shape=box][color=red]",
        *(
            f"a -> b [dir={direction}, arrowtail={tail}, arrowhead={head}]"
            for direction in ("forward", "back", "both", "none")
            for tail in ("none", "normal")
            for head in ("none", "vee")
        ),
    ],
)
def test_dot_is_read_as_graphviz_reads_it(body):
    text = f"digraph {{ {body} }}"
    assert read_graph(text).graph == drawn(text)


@pytest.mark.parametrize(
    "text", ["strict digraph { a -> b; a -> b [dir=back] }", "graph { a -- b -- c [dir=forward] }"]
)
def test_strict_and_undirected_graphs(text):
    assert read_graph(text).graph == drawn(text)
