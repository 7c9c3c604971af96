"""The tabs of Intervene, on uploaded files."""

import pandas as pd
from playwright.sync_api import expect

from tests.queries.test_change import chain

from .driver import ROOT, choose, click, go_to, sentences, settle, upload, visit
from .sharing import share
from .test_walks import figure


def build(page, treatment, outcome, before, between=()):
    go_to(page, "Graph")
    choose(page, "Treatment", treatment)
    choose(page, "Outcome", outcome)
    for label, names in ("Came before both", before), ("Came between them", between):
        for name in names:
            choose(page, label, name)
    click(page, "Build this graph")
    go_to(page, "Intervene")


def test_nhefs_goes_through_graph_effect_mediation_what_if_and_share(page, browser):
    upload(page, ROOT / "data" / "nhefs" / "data.csv")
    build(page, "quit smoking", "weight gain (kg)", ["age", "sex", "starting weight (kg)"], ["exercise (0-2)"])
    effect = figure(r"raises weight gain \(kg\) by #", sentences(page)[0])
    assert 2.9 <= effect <= 3.7
    click(page, "How it works", role="tab")
    assert figure(r"“weight gain \(kg\)” by #", sentences(page)[0]) == effect

    go_to(page, "What-if")
    page.get_by_role("slider", name="starting weight").press("PageUp")
    expect(page.locator(".ew-sentence").first).to_contain_text("would have been")
    settle(page)
    what_if = sentences(page)[0]
    link, _ = share(page)
    expect(visit(browser, link).locator(".ew-sentence").first).to_have_text(what_if)


def test_an_experiments_file_is_recounted_after_a_change_of_tab(page, tmp_path):
    for name, counts in {"seen": (300, 200, 150, 350), "trial": (160, 40, 60, 140)}.items():
        cells = pd.DataFrame({"exposed": [1, 1, 0, 0], "ill": [1, 0, 1, 0]})
        cells.loc[cells.index.repeat(counts)].to_csv(tmp_path / f"{name}.csv", index=False)
    upload(page, tmp_path / "seen.csv")
    build(page, "exposed", "ill", [])
    click(page, "Was it the cause?", role="tab")
    choose(page, "Evidence", "An experiment")
    click(page, "Count them from a file")
    page.locator('input[type="file"]').set_input_files(tmp_path / "trial.csv")
    expect(page.locator(".ew-sentence").first).to_contain_text("in 62% to 88% of cases")
    click(page, "Effect", role="tab")
    click(page, "Was it the cause?", role="tab")
    choose(page, "Outcome: ", "0")
    expect(page.get_by_role("spinbutton", name="Treated, with the outcome")).to_have_value("40")
    expect(page.locator(".ew-sentence").first).to_contain_text("“ill” is 0, the data cannot tell")


def test_a_second_file_is_compared_travels_in_a_link_and_can_be_removed(page, browser, tmp_path):
    chain(0, 400).to_csv(tmp_path / "spring.csv", index=False)
    chain(1, 400, y=2).to_csv(tmp_path / "autumn.csv", index=False)
    chain(1, 400).drop(columns="z").to_csv(tmp_path / "short.csv", index=False)
    upload(page, tmp_path / "spring.csv")
    build(page, "m", "y", ["z"])
    click(page, "Why did it change?", role="tab")
    click(page, "Compare with another file")
    page.locator('input[type="file"]').set_input_files(tmp_path / "short.csv")
    expect(page.locator(".ew-error")).to_contain_text("no values of “z”")
    page.locator('input[type="file"]').set_input_files(tmp_path / "autumn.csv")
    expect(page.locator(".ew-sentence").first).to_contain_text("where file is autumn.csv")
    settle(page)
    (answer,) = sentences(page)
    assert 1.8 < figure(r"y responds differently \(\+#", answer) < 2.2
    expect(visit(browser, share(page)[0]).locator(".ew-sentence").first).to_have_text(answer)
    page.keyboard.press("Escape")
    click(page, "Remove the second file")
    expect(page.get_by_role("button", name="Compare with another file")).to_be_visible()
    assert sentences(page) == []
