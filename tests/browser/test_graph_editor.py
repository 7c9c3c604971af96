"""The editor, by mouse and by keyboard. The picture comes back from Python, so what it shows is what was stored."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from engine.analysis import Analysis
from engine.export.saved_file import save
from engine.export.snapshot import Snapshot
from engine.graph.diagram import study_graph
from engine.graph.formats import read_graph
from engine.table.table import as_table

from .driver import click, go_to

SUN, LEAF, SOIL, HARVEST = "sunlight (h)", "leaf area (cm²)", "soil moisture (%)", "harvest (kg)"
DIAMOND = {f"{SUN} → {LEAF}", f"{SUN} → {SOIL}", f"{LEAF} → {HARVEST}", f"{SOIL} → {HARVEST}"}


@pytest.fixture
def editor(page):
    click(page, "A simulated greenhouse")
    expect(shape(page, SUN)).to_be_visible()
    return page


def shape(page, name):
    return page.locator(".stage").get_by_role("button", name=name, exact=True)


def links(page):
    expect(page.locator(".editor")).to_have_attribute("aria-busy", "false")
    return set(page.locator(".link > title").all_text_contents())


def centre(page, name):
    box = shape(page, name).locator("> rect, > path.hit").bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=4)
    page.mouse.up()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def tool(page, name):
    page.locator(".editor").get_by_role("button", name=name).click()


def test_by_mouse(editor):
    page = editor
    drag(page, centre(page, LEAF), centre(page, SOIL))
    assert links(page) == DIAMOND | {f"{LEAF} → {SOIL}"}

    page.mouse.click(*centre(page, f"{LEAF} → {SOIL}"))
    expect(page.get_by_text("Test of no link")).to_be_visible()
    tool(page, "Reverse")
    assert links(page) == DIAMOND | {f"{SOIL} → {LEAF}"}
    tool(page, "Add hidden cause")
    tool(page, "Delete")
    edited = DIAMOND | {f"{LEAF} and {SOIL} share a hidden cause"}
    assert links(page) == edited

    handle = shape(page, HARVEST).locator(".handle").bounding_box()
    drag(page, (handle["x"] + handle["width"] / 2, handle["y"] + handle["height"] / 2), centre(page, SUN))
    expect(page.locator(".status")).to_contain_text(f"would close the cycle {HARVEST} → {SUN} → ")
    assert links(page) == edited

    before, (x, y) = shape(page, SUN).get_attribute("transform"), centre(page, SUN)
    drag(page, (x, y), (x, y + 90))
    assert links(page) == edited
    moved = shape(page, SUN).get_attribute("transform")
    go_to(page, "Data")
    go_to(page, "Graph")
    assert shape(page, SUN).get_attribute("transform") == moved != before
    tool(page, "Lay out")
    expect(shape(page, SUN)).to_have_attribute("transform", before)

    for _ in range(3):
        tool(page, "Undo")
    assert links(page) == edited | {f"{SOIL} → {LEAF}"}

    click(page, "Export")
    with page.expect_download() as download:
        page.get_by_role("button", name="DAGitty").click()
    assert (SOIL, LEAF) in read_graph(download.value.path().read_text(encoding="utf-8")).graph.edges


def test_by_keyboard(editor):
    page = editor
    page.get_by_role("button", name="Fit to view").focus()
    press(page, "Tab")
    expect(shape(page, HARVEST)).to_be_focused()

    # No waiting between keys: none may be lost while Python is busy.
    press(page, "ArrowLeft", "ArrowLeft")
    expect(shape(page, SUN)).to_be_focused()
    press(page, "a", "ArrowRight", "ArrowRight", "Enter", "h", "ArrowUp", "Enter")
    hidden = f"{HARVEST} and {LEAF} share a hidden cause"
    assert links(page) == DIAMOND | {f"{SUN} → {HARVEST}", hidden}

    press(page, "ArrowLeft", "e")
    focused = page.locator(".link:focus > title").text_content()
    press(page, "Delete")
    assert links(page) == (DIAMOND | {f"{SUN} → {HARVEST}", hidden}) - {focused}
    press(page, "Control+z", "Control+z", "Control+z")
    assert links(page) == DIAMOND

    shape(page, SUN).focus()
    press(page, "e", "r")
    assert links(page) == DIAMOND - {f"{SUN} → {LEAF}"} | {f"{LEAF} → {SUN}"}
    expect(shape(page, f"{LEAF} → {SUN}")).to_be_focused()

    shape(page, HARVEST).focus()
    before = shape(page, HARVEST).evaluate("node => node.transform.baseVal[0].matrix.f")
    press(page, "Shift+ArrowDown", "Shift+ArrowDown")
    links(page)
    assert shape(page, HARVEST).evaluate("node => node.transform.baseVal[0].matrix.f") == before + 40
    press(page, "Delete")
    assert links(page) == {f"{LEAF} → {SUN}", f"{SUN} → {SOIL}"}
    page.get_by_role("button", name=f"+ {HARVEST}").press("Enter")
    expect(shape(page, HARVEST)).to_be_focused()


def test_an_import_is_shown_before_it_replaces_the_graph(editor):
    page = editor
    go_to(page, "Graph")
    click(page, "Import")
    box = page.get_by_role("textbox", name="DAGitty")
    box.fill(f"{SOIL} -> {HARVEST}")
    click(page, "Preview")
    expect(page.get_by_test_id("stGraphVizChart")).to_contain_text(SOIL)
    box.fill(f"{SUN} --- {HARVEST}")
    click(page, "Import this graph")
    expect(page.get_by_test_id("stGraphVizChart")).to_contain_text(SUN)
    assert links(page) == DIAMOND
    click(page, "Import this graph")
    assert links(page) == {f"{SUN} → {HARVEST}, direction unsure"}


def test_a_box_for_many_covariates_is_opened_before_one_is_edited(page, tmp_path):
    graph = study_graph("t", "y", [f"c{place:02}" for place in range(24)])
    table = as_table(pd.DataFrame(np.random.default_rng(0).normal(size=(100, 26)), columns=graph.nodes))
    analysis = Analysis(fingerprint=table.fingerprint, graph=graph, page="graph")
    (path := tmp_path / "wide.elsewise").write_bytes(save(Snapshot(analysis, table)))
    page.locator("input[type=file]").first.set_input_files(path)
    shape(page, "c00 and 23 more").click()
    press(page, "Delete")
    expect(page.get_by_text("That box stands for many variables")).to_be_visible()
    page.get_by_text("Show every variable", exact=True).click()
    expect(shape(page, "c23")).to_be_visible()
    assert len(links(page)) == len(graph.edges)
