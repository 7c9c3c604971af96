"""Work is kept in the user's own browser. What happens under sign-in is in test_sign_in.py."""

from datetime import datetime, timedelta

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.table.samples import as_csv, mixed

from . import driver
from .driver import click, go_to, sentences, settle, upload
from .sharing import main_text, open_saved, own_analysis, stored, stored_drafts
from .test_links import set_homework


def expect_homework(page, value):
    expect(page.get_by_label("Exact value of homework")).to_have_value(value)
    settle(page)


def wait_until_kept(page, text):
    page.wait_for_function(
        "text => Object.values(sessionStorage).some(draft => draft.includes(JSON.stringify(text).slice(1, -1)))",
        arg=text,
    )


def new_tab(page, url):
    tab = page.context.new_page()
    tab.goto(url)
    return tab


def warns_before_leaving(page):
    return not page.evaluate("dispatchEvent(new Event('beforeunload', {cancelable: true}))")


def test_a_recipients_work_outlives_a_change_of_page_a_reload_and_the_server(browser, tmp_path):
    link, port = stored(tmp_path, own_analysis(page="data")), driver.free_port()
    settings = {"ELSEWISE_WORKERS": "0", "ELSEWISE_DRAFT_MB": "1"}
    with driver.serve(port=port, ELSEWISE_STORE=str(tmp_path), **settings) as first:
        files = list(tmp_path.iterdir())
        page = driver.visit(browser, f"{first.url}/?link={link.token}")
        go_to(page, "What-if")
        expect(page).to_have_url(f"{first.url}/what_if?link={link.token}")
        set_homework(page, "1.37")
        seen = sentences(page)
        page.reload()
        expect_homework(page, "1.37")
        assert sentences(page) == seen and list(tmp_path.iterdir()) == files
        page.clock.install()
        page.get_by_label("Exact value of homework").evaluate("box => (window.oldBox = box)")
    # An hour without the server. The next one has neither the session nor the link.
    for _ in range(6):
        page.clock.fast_forward("10:00")
    with driver.serve(port=port, **settings):
        page.clock.fast_forward("02:00")
        page.wait_for_function("!window.oldBox.isConnected")
        expect_homework(page, "1.37")
        assert sentences(page) == seen and not warns_before_leaving(page)
        set_homework(page, "0.42")

        large = pd.DataFrame(np.random.default_rng(0).normal(size=(40_000, 4)), columns=list("abcd"))
        large.to_csv(tmp_path / "large.csv", index=False)
        go_to(page, "Data")
        page.get_by_text("Open another dataset").click()
        upload(page, tmp_path / "large.csv")
        expect(page.get_by_text("This table is too large to keep")).to_be_visible()
        assert warns_before_leaving(page) and "link=" not in page.url
        page.on("dialog", lambda dialog: dialog.accept())
        page.reload()
        expect(page.get_by_role("alert")).to_contain_text("“large.csv” is not kept in this browser")
        click(page, "Open pupils.csv")
        expect(page.locator(".ew-sentence")).to_contain_text("pupils.csv: 1,000 rows")
    page.context.close()


def test_earlier_work_is_listed_until_it_is_forgotten_and_the_address_gives_nothing_away(
    page, browser, server, tmp_path
):
    name = "<b>visits.csv"
    (tmp_path / name).write_text(as_csv(mixed()), encoding="utf-8")
    upload(page, tmp_path / name)
    assert page.url == f"{server.url}/"
    assert "visits" not in main_text(driver.visit(browser, page.url))

    page.get_by_text("Open another dataset").click()
    click(page, "Homework and exams")
    set_homework(page, "1.37")
    tab = new_tab(page, server.url)
    expect(tab.get_by_role("listitem").get_by_role("button", name="Open")).to_have_text(["Homework and exams", name])
    click(tab, f"Open {name}")
    expect(tab.locator(".ew-sentence")).to_have_text(f"{name}: 40 rows and 7 columns.")
    tab.get_by_text("Open another dataset").click()
    click(tab, "Open Homework")
    expect_homework(tab, "1.37")

    # Both tabs now hold one draft, and each goes its own way.
    set_homework(tab, "0.42")
    set_homework(page, "0.99")
    for each, value in ((tab, "0.42"), (page, "0.99")):
        each.reload()
        expect_homework(each, value)

    tab.close()
    go_to(page, "Data")
    page.get_by_text("Open another dataset").click()
    assert stored_drafts(page) == {"drafts": 3, "tables": 2}
    click(page, f"Forget {name}")
    expect(page.get_by_role("button", name="Forget")).to_have_count(1)
    assert stored_drafts(page) == {"drafts": 2, "tables": 1}


def test_a_drag_a_pin_and_the_choice_of_columns_are_kept_with_no_further_step(page, tmp_path):
    open_saved(page, own_analysis(page="what_if"), tmp_path)
    slider = page.get_by_role("slider", name="homework")
    slider.drag_to(slider, target_position={"x": 0.3 * slider.bounding_box()["width"], "y": 10})
    value = slider.input_value()
    wait_until_kept(page, f'"do":{{"homework":{value}')
    page.reload()
    expect_homework(page, value)

    click(page, "Pin")
    wait_until_kept(page, '"pinned":[{')
    click(page, "Share")
    click(page, "Keep only those")
    wait_until_kept(page, '"withheld":["pupil"]')
    page.reload()
    expect(page.get_by_text("Pinned scenarios")).to_be_visible()
    settle(page)
    click(page, "Share")
    expect(page.get_by_role("dialog")).to_contain_text("Left out: “pupil”.")


def test_a_click_in_the_same_instant_as_a_report_is_not_lost(page):
    assert page.locator(".st-key-draft-keeper").count() == 1, "`settle` waits for the keeper by this name"
    page.evaluate("""() => {
      const keeper = window.elsewiseKeeper, {setStateValue} = keeper.send;
      const share = [...document.querySelectorAll("button")].find(button => button.innerText.includes("Share"));
      keeper.send.setStateValue = (...report) => (setTimeout(() => share.click()), setStateValue(...report));
      keeper.report({missing: "a table"});
    }""")
    expect(page.get_by_role("dialog")).to_be_visible()


def test_a_late_report_leaves_a_page_standing_that_was_drawn_without_the_keeper(page, server):
    click(page, "Homework and exams")
    set_homework(page, "1.37")
    page.goto(f"{server.url}/?revoke={'0' * 50}")
    page.get_by_role("button", name="Revoke the link").wait_for()
    settle(page)
    page.evaluate("window.elsewiseKeeper.report({missing: 'a table'})")
    page.locator(".st-key-draft-keeper").wait_for(state="attached")
    settle(page)
    click(page, "Revoke the link")
    expect(page.get_by_role("alert")).to_contain_text("nothing to revoke")


def test_a_draft_is_deleted_with_its_rows_thirty_days_after_its_last_use(page, server):
    def offered(days):
        page.clock.set_system_time(today + timedelta(days))
        tab = new_tab(page, server.url)
        tab.locator(".recent[data-listed]").wait_for(state="attached")
        return tab.get_by_role("button", name="Forget").count(), stored_drafts(tab)

    today = datetime.now()
    click(page, "Homework and exams")
    set_homework(page, "1.37")
    page.clock.set_system_time(today + timedelta(20))
    page.reload()
    expect_homework(page, "1.37")
    assert offered(49) == (1, {"drafts": 1, "tables": 1})
    assert offered(51) == (0, {"drafts": 0, "tables": 0})


def test_a_typed_model_is_kept_and_a_damaged_draft_or_a_lack_of_storage_is_explained(page):
    go_to(page, "What-if")
    page.get_by_role("textbox", name="Equations").fill("rain = normal(0, 1)\nmud = 2*rain + normal(0, 1)")
    click(page, "Use this model")
    page.reload()
    expect(page.locator(".ew-sentence").first).to_contain_text("Had rain been")
    settle(page)

    page.evaluate("""() => {
      const key = Object.keys(sessionStorage).find(key => key.startsWith("elsewise.draft"));
      sessionStorage[key] = JSON.stringify({...JSON.parse(sessionStorage[key]), analysis: "{"});
    }""")
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("The draft of “Typed model” cannot be opened")
    settle(page)

    page.evaluate("() => { IDBObjectStore.prototype.put = () => { throw new DOMException('', 'QuotaExceededError') } }")
    click(page, "Use this model")
    expect(page.get_by_text("storage is full or turned off")).to_be_visible()
    assert warns_before_leaving(page)
