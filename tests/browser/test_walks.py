"""The main job, and three newcomers, each from the first screen to the answer."""

import re

from playwright.sync_api import expect

from .driver import ROOT, choose, click, go_to, sentences, settle, upload, visit
from .sharing import main_text, share


def figure(pattern, text):
    found = re.search(pattern.replace("#", r"(−?[\d.]*\d)"), text)
    assert found, text
    return float(found[1].replace("−", "-"))


def build_study(page, treatment, outcome, before):
    choose(page, "Treatment", treatment)
    choose(page, "Outcome", outcome)
    for name in before:
        choose(page, "Came before both", name)
    click(page, "Build this graph")


def test_upload_find_estimate_ask_what_if_and_share(page, browser):
    upload(page, ROOT / "data" / "greenhouse" / "data.csv")
    go_to(page, "Graph")
    click(page, "Find from the data", role="tab")
    click(page, "Adopt this graph")
    assert "leaf area (cm²) and soil moisture (%) affect harvest (kg)" in sentences(page)[0]

    go_to(page, "Intervene")
    assert sentences(page) == ["What do you want to know?"]
    choose(page, "Change (the treatment)", "leaf area (cm²)")
    assert "raises harvest (kg)" in sentences(page)[0]

    go_to(page, "What-if")
    before = sentences(page)[0]
    page.get_by_role("slider", name="leaf area").press("PageDown")
    expect(page.locator(".ew-sentence").first).not_to_have_text(before)
    settle(page)
    after = sentences(page)[0]
    assert "harvest (kg) would have been" in after

    link, _ = share(page)
    expect(visit(browser, link).locator(".ew-sentence").first).to_have_text(after)


def test_an_epidemiologist_estimates_checks_and_shares(reference, page, browser):
    confounders = ["sex", "race", "age", "education", "smokeintensity", "smokeyrs", "exercise", "active", "wt71"]
    upload(page, reference / "effects" / "nhefs_full.csv")
    for name in ["qsmk", "wt82_71", *confounders]:
        choose(page, "Use only these columns", name)
    go_to(page, "Graph")
    build_study(page, "qsmk", "wt82_71", confounders)

    go_to(page, "Intervene")
    assert 3.2 <= figure("raises wt82_71 by #", sentences(page)[0]) <= 3.7
    click(page, "Can I trust it?", role="tab")
    assert "E-value" not in main_text(page)
    page.get_by_text("Sensitivity to a hidden confounder").click()
    expect(page.get_by_text("The E-value is")).to_be_visible()
    checked = sentences(page)[0]

    link, _ = share(page)
    expect(visit(browser, link).locator(".ew-sentence").first).to_have_text(checked)


def test_a_product_analyst_explains_churn_and_exports_a_report(reference, page):
    upload(page, reference / "messy" / "Telco-Customer-Churn.csv")
    for name in ["Churn", "Contract", "InternetService", "PaymentMethod", "SeniorCitizen"]:
        choose(page, "Use only these columns", name)
    go_to(page, "Graph")
    click(page, "Find from the data", role="tab")
    expect(page.get_by_role("button", name="Adopt this graph")).to_be_enabled()

    go_to(page, "Intervene")
    choose(page, "What was changed?", "Contract")
    click(page, "These were all fixed beforehand")
    click(page, "Get the answer")
    go_to(page, "What-if")
    row = page.get_by_role("spinbutton", name="Row")
    row.fill("3")
    row.press("Enter")
    settle(page)
    page.get_by_role("button", name="Two year").click()
    expect(page.locator(".ew-sentence").first).to_contain_text("Had Contract been Two year instead of Month-to-month")
    settle(page)
    what_if = sentences(page)[0]
    click(page, "What would it take?", role="tab")
    assert "Contract" in sentences(page)[0]

    click(page, "Share")
    with page.expect_download() as download:
        page.get_by_role("button", name="Report").click()
    assert what_if in download.value.path().read_text(encoding="utf-8")


def test_a_student_learns_about_direction_and_reproduces_joe(page):
    click(page, "See how data can reveal a direction")
    assert "uniform noise" in sentences(page)[0]

    go_to(page, "What-if")
    equations = "X = normal(0, 1)\nH = 0.5*X + normal(0, 1)\nY = 0.7*X + 0.4*H + normal(0, 1)"
    page.get_by_role("textbox", name="Equations").fill(equations)
    click(page, "Use this model")
    for name, value in {"X": "0.5", "H": "1", "Y": "1.5"}.items():
        known = page.get_by_role("textbox", name=re.compile(rf"\b{name}\b"))
        known.fill(value)
        known.press("Enter")
        settle(page)
    supposed = page.get_by_role("spinbutton", name="Exact value of H")
    supposed.fill("2")
    supposed.press("Enter")
    expect(page.locator(".ew-sentence").first).to_contain_text("Y would have been 1.9 instead of 1.5")
