"""From an upload to an answer, by the form."""

import pytest
from playwright.sync_api import expect

from tests.topics.test_intake import EFFECT, programme

from .driver import choose, click, go_to, sentences, settle, upload, visit
from .sharing import main_text, share
from .test_walks import figure


@pytest.fixture
def uploaded(page, tmp_path):
    programme().to_csv(tmp_path / "programme.csv", index=False)
    upload(page, tmp_path / "programme.csv")
    return page


def test_an_experiment_is_answered_in_three_clicks(uploaded, browser):
    page = uploaded
    click(page, "Next: ask your question")
    assert sentences(page) == ["What do you want to know?"]
    page.get_by_text("At random", exact=True).click()
    settle(page)
    click(page, "Get the answer")
    assert figure("Setting treat to 1 rather than 0 raises outcome by #", sentences(page)[0]) == pytest.approx(
        EFFECT, abs=0.3
    )

    click(page, "Can I trust it?", role="tab")
    assert sentences(page)[0] == "This answer passes every check below."
    expect(page.get_by_role("button", name="Send it")).to_be_in_viewport()

    guest = visit(browser, share(page)[0])
    guest.get_by_text("Revise your question").click()
    expect(guest.get_by_role("radio", name="At random")).to_be_checked()
    go_to(guest, "What-if")
    expect(guest.locator(".ew-sentence").first).to_contain_text("With nothing changed")


def test_without_a_treatment_the_search_leads_to_the_drivers_and_a_click_to_an_effect(uploaded):
    page = uploaded
    click(page, "Next: ask your question")
    choose(page, "What was changed?", "I don't know yet")
    click(page, "Search for its causes")
    expect(page.locator(".ew-sentence").first).to_contain_text("age, hours, skill and treat affect outcome")
    click(page, "Adopt this graph")
    click(page, "See what drives")
    assert page.get_by_role("tab").all_inner_texts() == ["What drives it?", "Why did it change?"]
    ranked = figure("raises outcome by #", sentences(page)[0])
    page.locator(".scatterlayer .point").first.click(force=True)
    expect(page.get_by_role("tab", name="Effect")).to_have_attribute("aria-selected", "true")
    settle(page)
    assert figure("raises outcome by #", sentences(page)[0]) == ranked and "95% interval" in main_text(page)
