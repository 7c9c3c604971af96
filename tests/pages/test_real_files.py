"""Files as they were published go through every page."""

from dataclasses import replace

import pytest

import engine
from engine.analysis import Analysis
from engine.graph.diagram import study_graph
from engine.topics.registry import PAGE_TOPICS

from .app import open_page, page_text

#: The treatment, the outcome, a confounder and a mediator.
ROLES = {
    "Telco-Customer-Churn.csv": ("Contract", "Churn", "InternetService", "TotalCharges"),
    "bank-additional.csv": ("contact", "y", "job", "duration"),
    "AirQualityUCI.csv": ("T", "CO(GT)", "AH", "RH"),
    "AirQualityUCI.xlsx": ("T", "CO(GT)", "AH", "RH"),
    "auto-mpg.data": ("cylinders", "mpg", "origin", "horsepower"),
    "bikes.csv": ("Berri 1", "Rachel1", "du Parc", "Maisonneuve 1"),
    "penguins-raw.csv": ("Sex", "Body Mass (g)", "Species", "Flipper Length (mm)"),
    "temperature_no_header.txt": ("column 1", "column 2"),
}


@pytest.mark.parametrize("name", ROLES)
def test_every_page_answers(reference, name):
    table = engine.read_table(reference / "messy" / name)
    treatment, outcome, *others = ROLES[name]
    graph = study_graph(treatment, outcome, others[:1], others[1:])
    settled = engine.Preparation(
        missing_codes=table.likely_codes(filter(table.unsettled_codes, table.kinds)), roles=table.roles
    )
    analysis = Analysis(name, table.fingerprint, preparation=settled, graph=graph, treatment=treatment, outcome=outcome)
    for page in PAGE_TOPICS:
        shown = page_text(open_page(page, table, replace(analysis, page=page)))
        assert "ew-sentence" in shown, (page, shown)
        assert "ew-error" not in shown, (page, shown)


def test_every_page_offers_to_settle_an_impossible_code(reference):
    table = engine.read_table(reference / "messy" / "AirQualityUCI.csv")
    graph, preparation = study_graph("T", "CO(GT)", ["AH"], ["RH"]), engine.Preparation(roles=table.roles)
    analysis = Analysis("air", table.fingerprint, preparation=preparation, graph=graph, treatment="T", outcome="CO(GT)")
    for page in PAGE_TOPICS:
        app = open_page(page, table, replace(analysis, page=page))
        assert {"Treat -200 as missing", "-200 is a real value"} <= {button.label for button in app.button}, page
        assert "Preparation(" not in page_text(app), page
