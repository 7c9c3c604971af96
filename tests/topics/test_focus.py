import pandas as pd

from engine import Graph, Knowledge
from engine.table.table import as_table
from engine.topics.common.study import Study
from engine.topics.graph.question import likely_focus

TABLE = as_table(
    pd.DataFrame(
        {"age": [x / 3 for x in range(40)], "plan": list("ab") * 20, "spend": range(40), "left": [0, 0, 0, 1] * 10}
    )
)
GRAPH = Graph([("age", "left"), ("plan", "left"), ("age", "spend")])


def test_the_last_column_is_the_likely_outcome_and_a_choice_its_treatment():
    assert likely_focus(Study(TABLE, GRAPH)) == ("plan", "left")


def test_an_outcome_that_the_user_named_comes_first():
    assert likely_focus(Study(TABLE, GRAPH, knowledge=Knowledge(no_effect=["spend"]))) == ("age", "spend")
