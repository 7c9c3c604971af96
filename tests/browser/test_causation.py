import re

import pandas as pd
from playwright.sync_api import expect

from engine import Analysis, Graph
from engine.export.snapshot import Snapshot
from engine.table.table import as_table
from engine.topics.causation.question import CausationQuestion
from pages.sections.causation import TAB

from .driver import choose, click
from .sharing import open_saved


def test_an_experiments_file_is_counted_again_after_a_change_of_tab_and_of_the_outcomes_level(page, tmp_path):
    ill = ["yes"] * 60 + ["no"] * 40 + ["yes"] * 25 + ["no"] * 75
    trial = pd.DataFrame({"exposed": ["yes"] * 100 + ["no"] * 100, "ill": ill})
    trial.to_csv(tmp_path / "trial.csv", index=False)
    graph, question = Graph([("exposed", "ill")]), CausationQuestion(evidence="experiment")
    work = Analysis("survey.csv", graph=graph, page="intervene", tabs={"intervene": TAB}, causation=question)
    open_saved(page, Snapshot(work).with_table(as_table(trial)), tmp_path)
    click(page, "Count them from a file")
    page.get_by_test_id("stPopoverBody").locator('input[type="file"]').set_input_files(tmp_path / "trial.csv")
    # Tian and Pearl's bounds from an experiment alone: (0.6 - 0.25) / 0.6 to 1, and then 0 to 0.25 / 0.4.
    answer = page.locator(".ew-sentence").first
    expect(answer).to_contain_text(re.compile("58%.*100%"))
    click(page, "Effect", role="tab")
    click(page, TAB, role="tab")
    choose(page, re.compile("^Outcome:"), "no")
    expect(answer).to_contain_text(re.compile(r"\b0%.*6[23]%"))
    expect(page.get_by_text("counted from “trial.csv”")).to_be_visible()
