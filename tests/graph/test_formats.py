import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.errors import InputError
from engine.graph.dag import Graph
from engine.graph.formats import read_graph, to_dagitty, to_dot, to_edge_list

AWKWARD = ["R&D spend", "a->b", "a:b", "0", "weight (kg)", "<b>x</b>", "=1+1", 'say "hi"', "体重", "a\\", "a,b", "#1"]
KEYWORDS = ["edge", "node", "subgraph", "dag {", "cause", "x\ny", " padded ", "a\u2028b", "1. a", "o", "% fat", "&lt;"]
names = st.lists(st.sampled_from(AWKWARD + KEYWORDS) | st.text(min_size=1), min_size=5, max_size=5, unique=True)


@pytest.mark.parametrize("write", [to_dagitty, to_dot, to_edge_list])
@given(names=names)
def test_any_names_survive_the_round_trip(write, names):
    a, b, c, d, alone = names
    graph = Graph([(a, b), (b, c), (a, d)], [(a, b), (c, d)], [alone], unsure=[(b, c)])
    assert write(graph) == write(Graph(graph.edges, graph.confounded, graph.nodes), [(b, c)])
    read = read_graph(write(graph))
    assert (read.graph, read.unsure) == (graph, ((b, c),))


def test_dagitty_as_its_site_and_its_r_package_write_it():
    read = read_graph("""g <- dagitty('dag {
        bb="-3,-0.5,2,1.2"
        "Birth weight" [exposure,pos="-2.000,1.000"]
        Death [outcome,pos="1.000,1.000"]
        U [latent,pos="-0.500,0.000"]
        pre.term [adjusted,pos="-2.000,0.000"]
        "Birth weight" <- U -> Death [pos="0.1,0.2"]
        pre.term -> { "Birth weight" Death }; "Birth weight"->Death
    }')""")
    edges = [("pre.term", "Birth weight"), ("pre.term", "Death"), ("Birth weight", "Death")]
    assert read.graph == Graph(edges, [("Birth weight", "Death")])
    assert read.positions == {"Birth weight": (-220, 110), "Death": (110, 110), "pre.term": (-220, 0)}


def test_dagitty_keeps_the_arrangement():
    graph, positions = Graph([("a", "b"), ("b", "c")]), {"a": (0, 0), "b": (110, 0), "c": (110, 220)}
    assert read_graph(to_dagitty(graph, positions=positions)).positions == positions


def test_dot_with_labels_defaults_groups_and_comments():
    read = read_graph("""// made elsewhere
        strict digraph "my graph" { rankdir=LR; node [shape=box]
          0 [label="R&amp;D"]; 1 [label=sales] /* the
          outcome */
          0:e -> 1 [weight=-0.5]
          subgraph cluster { edge [dir=both] a -> 1 }
          a -> 0 [dir=back]; 1 -> a [style=invis]
        }""")
    assert read.graph == Graph([("R&D", "sales"), ("R&D", "a")], [("a", "sales")])


@pytest.mark.parametrize(
    "text",
    [
        "blood pressure -> stroke\n\n# a note\nage → blood pressure",
        "stroke <- blood pressure <- age",
        '\ufeffcause,effect\r\nage,blood pressure\r\n"blood pressure", stroke\r\n',
        "age\tblood pressure\nblood pressure\tstroke",
        "age --> blood pressure;\nblood pressure -> stroke;",
    ],
)
def test_edge_lists_as_people_type_them(text):
    assert read_graph(text).graph == Graph([("age", "blood pressure"), ("blood pressure", "stroke")])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "names no variables"),
        ("a -> b\nb ->", "Line 2"),
        ("a,b\nb,c,0.5", "Line 2: there are 3 cells"),
        ("mag {\na -- b }", "Line 2.*“a” and “b”.*selection"),
        ("pag {\na --@ b }", "Line 2.*“a” and “b”.*selection"),
        ("dag { a -> b\nc [selected] a -> c <- b }", "selected on “c”"),
        ("dag { a -> b\nc [s] }", "Line 2.*selected on “c”"),
        ("dag { a -> b\nc [latnet] }", "Line 2: “latnet” is not understood"),
        ("dag { a -> b [latent] }", "“latent” is not understood here"),
        ("dag { a [exposure,outcome] }", "both the exposure and the outcome"),
        ("pdag { u [u] u -> a\nu -- b }", "Line 2: “u” is unmeasured"),
        ("dag { a -> b, c -> d }", "Line 1: expected a semicolon"),
        ("dag { a → b }", "found “→”"),
        ("digraph { a -> b [dir=up] }", "not “up”"),
        ("digraph { a -> b }\ndigraph { c }", "Line 2: expected nothing after"),
        ('g <- dagitty("dag { a -> b }")\nlatents(g) <- "a"', "expected nothing after"),
        ("graph [ directed 1\nnode [ id 1 ] ? ]", r"GML.*\(2, 15\)"),
        ("graph [ node 1 ]", "GML cannot be read"),
        ("Graph Nodes:\na;b\n\nGraph Edges:\n1. a --> b xy", "Line 5"),
        ("a -> a", "Line 1: “a” has an edge to itself"),
        ("dag {\na -> b\n", "closing brace"),
        ("digraph {\n\na -> [x] }", "Line 3: expected a name"),
        ("dag { a -> b -> c -> a }", "a → b → c → a"),
        ('digraph { 1 [label="x"] 2 [label="x"] }', "Two nodes are called “x”"),
        ("dag " + "{" * 2000, "at most 20 deep"),
        ("x" * 500_001, "at most 500,000"),
        ("\n".join(f"v{place}" for place in range(501)), "at most 500"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_text_is_refused_with_its_place(text, message):
    with pytest.raises(InputError, match=message):
        read_graph(text)


@given(st.sampled_from(["", "dag {", "digraph {"]), st.text('ab{}[]=";,-><\\\n:/*#', max_size=25))
def test_no_text_raises_anything_else(opening, text):
    try:
        assert read_graph(opening + text).graph.nodes
    except InputError as error:
        assert str(error).endswith((".", "cancer"))


@pytest.mark.parametrize(
    "line",
    [
        *("c => d", "c - d", "c d", "y ~ x + z", "c -> d, e", "c -> d; d -> e", "c -> d [weight=2]", "c -> d # note"),
        *("- c -> d", "c *-> d", "c ⇒ d", '{"edges": []}', "<graphml>", "flowchart LR", "[c][d|c]", "Edges:", "```"),
        "2) c -> d",
    ],
)
def test_text_that_is_not_understood_is_never_a_node(line):
    with pytest.raises(InputError, match="Line 2"):
        read_graph(f"a -> b\n{line}")


def test_a_column_needs_no_quotes():
    columns = ["weight [kg]", "a", "blood pressure"]
    assert read_graph("weight [kg] -> a\nblood pressure", columns).graph == Graph([columns[:2]], nodes=columns)


def test_a_name_that_is_no_column_is_refused_unless_it_is_unmeasured():
    text, columns = "wave3 -> wave1\nwave3 -> wave2", ["wave1", "wave2"]
    with pytest.raises(InputError, match="no column “wave3”"):
        read_graph(text, columns)
    read = read_graph(text, columns, unmeasured=True)
    assert read.graph == Graph(confounded=[columns])
    assert "“wave3”" in read.notes[0]


@pytest.mark.parametrize("unmeasured", [False, True])
@pytest.mark.parametrize(
    ("typed", "meant"),
    [("Age", "age"), ("AGE", "age"), ("aeg", "age"), ("weigth", "weight (kg)"), ("Blood.Pressure", "blood_pressure")],
)
def test_a_misspelt_column_is_never_a_hidden_cause(typed, meant, unmeasured):
    with pytest.raises(InputError, match=re.escape(f"Did you mean “{meant}”?")):
        read_graph(f"t <- {typed} -> y", ["t", "y", "age", "weight (kg)", "blood_pressure"], unmeasured)


@pytest.mark.parametrize("write", [to_dagitty, to_dot])
def test_the_question_is_exported(write):
    read = read_graph(write(Graph([("a", "b"), ("b", "c")]), treatment="b", outcome="c"))
    assert (read.treatment, read.outcome) == ("b", "c")


def test_a_path_through_an_unmeasured_variable_keeps_its_doubt():
    graph = read_graph("a -> hidden -?> b -> latent -> c", ["a", "b", "c"], unmeasured=True).graph
    assert graph == Graph([("a", "b"), ("b", "c")], unsure=[("a", "b")])


def test_dagitty_has_no_defaults_so_a_variable_can_be_called_node():
    assert read_graph("dag { node [exposure] node -> edge }").treatment == "node"
