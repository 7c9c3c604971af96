import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.errors import InputError
from engine.graph.dag import Graph
from engine.graph.formats import fitted_to, read_graph, to_dagitty, to_dot, to_edge_list

AWKWARD = ["R&D spend", "a->b", "a:b", "0", "weight (kg)", "<b>x</b>", "=1+1", 'say "hi"', "体重", "a\\", "a,b", "#1"]
KEYWORDS = ["edge", "node", "subgraph", "dag {", "cause", "x\ny", " padded ", "a\u2028b"]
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
        ("a,b\nb,c,0.5", "Line 2 has 3 cells"),
        ("dag {\na -- b }", "Line 2.*“a” and “b” has no direction"),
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


def test_a_name_that_is_no_column_is_refused_unless_it_is_unmeasured():
    diagram = read_graph("weigth -> a\nweigth -> b")
    with pytest.raises(InputError, match=r"no column “weigth”\. Did you mean “weight”"):
        fitted_to(diagram, ["weight", "a", "b"])
    assert fitted_to(diagram, ["a", "b"], unmeasured=True).graph == Graph(confounded=[("a", "b")])
