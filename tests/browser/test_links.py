import re
import zipfile
from dataclasses import replace
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from benchmarks.visitor import Visitor
from engine.export import saved_file
from engine.export.findings import findings
from engine.export.report import report
from engine.topics.graph.question import GraphQuestion
from pages.sections.graph.changes import FIND
from tests import services
from tests.export.make_fixture import every_question

from . import driver
from .sharing import download, main_text, own_analysis, share, stored

PAGES = ["Data", "Direction", "Graph", "Intervene", "What-if"]


@pytest.fixture(autouse=True)
def close_contexts(browser):
    yield
    for context in browser.contexts:
        context.close()


@pytest.fixture(scope="module")
def links(tmp_path_factory):
    return tmp_path_factory.mktemp("links")


@pytest.fixture(scope="module")
def url(browser, links):
    with driver.serve(ELSEWISE_STORE=str(links)) as running:
        yield running.url


def answers(page):
    """The sentences and their uncertainty, which hold every main number."""
    return page.locator(".ew-sentence, .ew-plain, .ew-caution").all_inner_texts()


def set_homework(page, value):
    box = page.get_by_label("Exact value of homework")
    box.fill(value)
    box.press("Enter")
    expect(page.locator(".ew-sentence").first).to_contain_text(value)
    driver.settle(page)


def test_a_link_from_each_page_gives_the_same_numbers_after_a_restart(browser, tmp_path):
    work = own_analysis(page="data", tabs={"graph": FIND}, structure=GraphQuestion(searched=True))
    start, port, shared = stored(tmp_path, work), driver.free_port(), {}
    with driver.serve(port=port, ELSEWISE_STORE=str(tmp_path)) as first:
        page = driver.visit(browser, f"{first.url}/?link={start.token}")
        for title in PAGES:
            driver.go_to(page, title)
            if title == "What-if":
                set_homework(page, "1.37")
            seen = answers(page)
            assert re.search(r"\d", " ".join(seen)), title
            shared[share(page)[0]] = title, seen
        page.close()
    with driver.serve(port=port, ELSEWISE_STORE=str(tmp_path)):
        for link, (title, seen) in shared.items():
            page.context.close()
            page = driver.visit(browser, link)
            assert (page.title(), answers(page)) == (f"{title} · Elsewise", seen)
        expect(page.get_by_label("Exact value of homework")).to_have_value("1.37")
        # The teammate's change is their own: a reload keeps it, and the link still opens what was shared.
        set_homework(page, "0.42")
        page.reload()
        expect(page.get_by_label("Exact value of homework")).to_have_value("0.42")
        page = page.context.new_page()
        page.goto(link)
        expect(page.get_by_label("Exact value of homework")).to_have_value("1.37")


def test_two_servers_share_and_revoke_links_through_s3(browser, tmp_path, monkeypatch):
    settings = services.s3_settings() | {"ELSEWISE_WORKERS": "0"}
    (tmp_path / "pupils.elsewise").write_bytes(saved_file.save(own_analysis(page="intervene")))
    with driver.serve(**settings) as first, driver.serve(**settings) as second:
        page = driver.visit(browser, first.url)
        page.locator('input[type="file"]').set_input_files(tmp_path / "pupils.elsewise")
        expect(page).to_have_title("Intervene · Elsewise")
        driver.settle(page)
        link, revoking = share(page)
        kept_link, refused = share(page)
        teammate = driver.visit(browser, link.replace(first.url, second.url))
        assert answers(teammate) == answers(page) != []
        teammate.goto(revoking.replace(first.url, second.url))
        driver.click(teammate, "Revoke the link")
        page.goto(link)
        expect(page.get_by_role("alert")).to_contain_text("It was revoked")

        for name, value in settings.items():
            monkeypatch.setenv(name, value)
        services.deny_deleting(settings["ELSEWISE_STORE"])
        page.goto(refused)
        driver.click(page, "Revoke the link")
        assert "not revoked, and it still opens" in main_text(page) and "is deleted" not in main_text(page)
        page.goto(kept_link)
        expect(page).to_have_title("Intervene · Elsewise")


def test_an_example_needs_no_store_and_a_loopback_link_says_so(browser, url, links):
    page, before = driver.visit(browser, url), set(links.iterdir())
    driver.click(page, "Homework and exams")
    set_homework(page, "1.37")
    seen = answers(page)
    driver.click(page, "Share")
    expect(page.get_by_role("dialog")).to_contain_text("Only this machine can open")
    link = page.get_by_role("dialog").locator("code").text_content()
    assert urlsplit(link).query.startswith("analysis=")
    assert answers(driver.visit(browser, link)) == seen
    assert set(links.iterdir()) == before


def test_a_changed_figure_stands_beside_the_shared_one_and_downloads_follow_the_columns(browser, url, links):
    snapshot = own_analysis(page="intervene")
    answer = findings(snapshot)[0].answers[0]
    old = replace(
        snapshot, headlines={"intervene": {answer.title: dict.fromkeys(answer.headline, 123.0)}}, version="0.0.1"
    )
    page = driver.visit(browser, f"{url}/?link={stored(links, old).token}")
    assert "123 when it was shared (Elsewise 0.0.1)" in main_text(page)

    with Visitor(url, "intervene") as stranger:
        stranger.run()
        assert "needs a table" in stranger.html and "pupils.csv" not in stranger.html

    driver.click(page, "Share")
    expect(page.get_by_role("dialog")).to_contain_text("all 1,000 rows of 4 columns")
    driver.click(page, "Keep only those")
    page.keyboard.press("Escape")
    driver.go_to(page, "Data")
    driver.click(page, "Share")
    expect(page.get_by_role("dialog")).to_contain_text("Left out: “pupil”.")
    expect(page.get_by_role("dialog")).to_contain_text(
        "Anyone with the link can see your table: all 1,000 rows of 3 columns"
    )
    driver.settle(page)
    files = {label: download(page, label) for label in ("Saved analysis", "Report", "Python script", "Tables (CSV)")}
    assert "pupil" not in saved_file.read_saved(files["Saved analysis"]).table.kinds
    assert "Seed 0" in files["Report"].read_text(encoding="utf-8")
    assert "engine.read_saved('pupils-csv.elsewise')" in files["Python script"].read_text(encoding="utf-8")
    with zipfile.ZipFile(files["Tables (CSV)"]) as archive:
        assert "00-figures.csv" in archive.namelist()


def test_the_report_draws_its_charts_offline(browser, tmp_path):
    snapshot = every_question()
    (tmp_path / "report.html").write_text(report(snapshot, findings(snapshot)), encoding="utf-8")
    page, problems = browser.new_context(offline=True).new_page(), []
    page.on("pageerror", problems.append)
    page.on("request", lambda request: request.url.startswith("http") and problems.append(request.url))
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator("[data-chart]:has(.main-svg)")).to_have_count(page.locator("[data-chart]").count())
    assert page.locator("[data-chart]").count() >= 5
    question = f"What does {snapshot.analysis.treatment} do to {snapshot.analysis.outcome}?"
    assert (problems, page.title()) == ([], f"{question} · Elsewise")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("color", "rgb(232, 234, 237)")
    expect(page.locator(".xtick text").first).to_have_css("fill", "rgb(232, 234, 237)")


def test_a_heavy_job_can_be_cancelled_and_the_frame_loads_nothing_from_outside(browser, url, links):
    question = GraphQuestion(searched=True, resamples=1_000)
    link = stored(links, own_analysis(page="graph", tabs={"graph": FIND}, structure=question))
    page, outside = browser.new_context().new_page(), []
    page.route(
        lambda address: not address.startswith(url), lambda route: (outside.append(route.request), route.abort())
    )
    page.goto(f"{url}/graph?link={link.token}")
    expect(page.get_by_text("Searching again on resampled rows")).to_be_visible()
    driver.click(page, "Cancel the computation")
    expect(page.get_by_role("alert")).to_contain_text("cancelled")
    expect(page.get_by_role("button", name="Cancel the computation")).to_be_hidden()
    page.get_by_role("button", name="Run again").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    assert not outside
    assert page.locator('link[rel*="icon"]').first.get_attribute("href").startswith("data:")
