import pandas as pd
import pytest

from engine import Graph, phrasing
from engine.topics.common.charts import label
from engine.topics.common.graph_drawing import draw
from engine.topics.common.spreadsheet import to_csv


@pytest.mark.parametrize(
    ("value", "text"),
    [(0.053671, "0.0537"), (1794.3, "1,794"), (-3.0, "−3"), (100, "100"), (2e-7, "2.00e−07")],
)
def test_numbers(value, text):
    assert phrasing.number(value) == text


def test_a_share_never_rounds_to_certainty():
    assert [phrasing.percent(p) for p in (0.9999, 0.996, 0.5, 1e-5, 1)] == [
        "over 99.9%",
        "99.6%",
        "50%",
        "under 0.1%",
        "100%",
    ]


def test_chart_labels_hold_no_markup():
    assert label("<b>$x$ %{y}") == "&lt;b&gt;&#36;x&#36; %&#123;y}"


def test_names_cannot_break_out_of_a_drawing():
    source = draw(Graph([('a"->b', "<b>x</b>")])).dot
    assert 'label="a\\"->b"' in source
    assert 'label="<b>x</b>"' in source


def test_downloads_hold_no_live_formula():
    frame = pd.DataFrame({"=1+1": ["@x", "ok"], "n": [-1, 2]})
    assert to_csv(frame).decode("utf-8-sig").splitlines() == ["'=1+1,n", "'@x,-1", "ok,2"]
