from dataclasses import replace

import msgspec
import pandas as pd
import pytest

import engine
from engine.analysis import Analysis
from engine.examples import load_example
from engine.table.table import as_table
from engine.topics.graph.question import GraphQuestion
from tests.discovery.graph_simulator import simulate

EVERYTHING = GraphQuestion(searched=True, resamples=2, ranked=True, checked=True)


@pytest.mark.parametrize("criterion", ["score", "independence", "bic"])
def test_the_script_prints_what_the_answers_show(criterion, capsys):
    table, analysis = load_example("homework")
    study = analysis.study(table)
    question = replace(EVERYTHING, criterion=criterion, ranking_row=1).resolved(study)
    names = {"engine": engine, "table": table, "graph": study.graph, "knowledge": study.knowledge, "seed": study.seed}
    exec("\n".join(question.script(study)), names)
    printed = capsys.readouterr().out.splitlines()
    assert any(line.startswith(f"{question.discovery(study).graph.edges} unsure:") for line in printed)
    assert str(question.ranking(study).chosen.graph.edges) in printed[-1]


def test_every_edge_of_mixed_columns_has_a_curve_with_literal_names():
    frame, graph = simulate("mixed", 7, 300, 1)
    marked = {name: f"<b>{name}</b>" for name in frame}
    table = as_table(frame.rename(columns=marked).replace({"a": "<i>a</i>"}))
    study = Analysis(graph=engine.Graph([(marked[a], marked[b]) for a, b in graph.edges])).study(table)
    for edge in study.graph.edges:
        (answer,) = GraphQuestion(edge=edge[::-1]).resolved(study).answers(study)
        assert edge[0] in answer.sentence
        assert "<b>" not in (drawn := str(answer.charts[0].to_plotly_json()))
        assert "<i>" not in drawn


def test_a_part_that_is_refused_leaves_the_others():
    table = as_table(pd.DataFrame({"a": list("xyz") * 40, "b": list("ppq") * 20 + list("prr") * 20}))
    study = Analysis(graph=engine.Graph([("a", "b")])).study(table)
    sentences = {answer.title: answer.sentence for answer in EVERYTHING.resolved(study).answers(study)}
    assert list(sentences) == ["The check", "The search", "Stability", "Exhaustive ranking"]
    assert "cannot check this graph" in sentences["The check"]
    assert "takes 2 to 6 columns" in sentences["Exhaustive ranking"]


def test_only_what_was_asked_needs_columns_and_all_of_it_is_stored():
    table, analysis = load_example("nhefs")
    study = analysis.study(table)
    question = GraphQuestion({"age": (1.0, 2.0)}, ("age", "sex"), search_columns=("age", "sex", "gone"))
    assert question.columns(study) == set()
    assert replace(question, searched=True).columns(study) == {"age", "sex"}
    assert msgspec.json.decode(msgspec.json.encode(question), type=GraphQuestion) == question
