import hashlib

import pytest

import engine
from engine.examples import examples

from .conftest import ROOT

#: A link to an example holds its name, not its rows. Changing them would change what such a link shows.
RELEASED = {
    "adverts": "93aab6bc5b9b3348",
    "altitude": "7dbf5d346fb92928",
    "churn": "890910209ecf75fe",
    "delivery": "3e3d75c7182b24ee",
    "framing": "5654b410cea3d8ce",
    "greenhouse": "5a49807ea0a7ff6c",
    "homework": "cc924b53d210b19e",
    "lawsuit": "6a64ced16e2b02c6",
    "nhefs": "c2a1a98a14095dd3",
    "offers": "bb95726fa038a685",
    "scholarship": "ce2bf954c120f27d",
}


@pytest.mark.parametrize("name", RELEASED)
def test_a_released_example_keeps_its_rows(name):
    content = (ROOT / "data" / name / "data.csv").read_text(encoding="utf-8")
    assert hashlib.sha256(content.encode()).hexdigest().startswith(RELEASED[name])


@pytest.mark.parametrize("name", examples())
def test_an_example_brings_a_graph_or_a_design_and_a_question_about_whole_columns(name):
    table, analysis = engine.load_example(name)
    assert name in RELEASED
    if analysis.design:
        assert getattr(analysis, analysis.design).resolved(study := analysis.study(table)).answers(study)
    else:
        assert analysis.outcome in analysis.graph.descendants(analysis.treatment)
        assert set(analysis.graph.nodes) == set(table.variables)
    assert table.frame.notna().all(axis=None)
