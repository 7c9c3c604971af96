"""The Graph page keeps to what the user said, and keeps its results and controls in view."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from .driver import choose, click, go_to, sentences, settle, upload
from .test_graph_editor import links, shape, tool

NAMES = [f"v{place:02}" for place in range(12)]


@pytest.fixture
def chain(page, tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(600, len(NAMES))).cumsum(axis=1), columns=NAMES)
    frame.to_csv(tmp_path / "chain.csv", index=False)
    upload(page, tmp_path / "chain.csv")
    go_to(page, "Graph")
    return page


def test_a_tier_is_credited_and_the_editor_keeps_to_it(page):
    click(page, "A simulated greenhouse")
    click(page, "Find from the data", role="tab")
    page.get_by_text("What you already know", exact=True).click()
    choose(page, "Came first (tier 1)", "sunlight (h)")
    expect(page.get_by_text("What you said sets the direction of sunlight (h) →")).to_be_visible()

    click(page, "Your graph", role="tab")
    drawn = links(page)
    shape(page, "sunlight (h)").click()
    page.keyboard.press("e")
    tool(page, "Reverse")
    expect(page.locator(".status.refused")).to_contain_text("“sunlight (h)” is in an earlier tier")
    assert links(page) == drawn


def test_cancelling_stability_leaves_the_search(chain):
    click(chain, "Find from the data", role="tab")
    found = sentences(chain)
    chain.get_by_role("combobox", name="Stability").click()
    chain.get_by_role("option", name="100 resamples").click()
    click(chain, "Cancel the computation")
    expect(chain.get_by_role("button", name="Run again")).to_be_visible()
    expect(chain.get_by_role("button", name="Adopt this graph")).to_be_enabled()
    assert sentences(chain) == found


@pytest.mark.parametrize("width", [1280, 360])
def test_the_editors_controls_stay_on_screen_on_a_tall_graph(chain, width):
    click(chain, "Import")
    fan = [f"v00 -> {name}" for name in NAMES[1:]]
    chain.get_by_role("textbox", name="DAGitty").fill("\n".join([*fan, "v01 -> v02", "v03 <-> v04"]))
    click(chain, "Preview")
    click(chain, "Import this graph")
    chain.set_viewport_size({"width": width, "height": 600})
    settle(chain)
    chain.locator(".editor .bar").evaluate("bar => bar.scrollIntoView({block: 'center'})")
    for button in chain.locator(".editor .bar button").all():
        expect(button).to_be_in_viewport(ratio=1)
    stage = chain.locator(".stage").bounding_box()
    assert stage["y"] + stage["height"] > 600

    chain.locator(".link").filter(has_text="v00 → v02").evaluate("link => link.focus({preventScroll: true})")
    chain.keyboard.press("r")
    expect(chain.locator(".status.refused")).to_be_in_viewport(ratio=1)
    for button in chain.locator(".editor .actions button:visible").all():
        expect(button).to_be_in_viewport(ratio=1)
