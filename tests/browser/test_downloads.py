"""Each download is the right bytes, and reaches its owner only."""

import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from engine import Analysis
from engine.export.snapshot import Snapshot
from engine.table.table import as_table
from engine.topics.common.spreadsheet import to_csv
from engine.topics.graph.question import GraphQuestion
from pages.common.components.download import PART_BYTES
from tests.pages.common.test_hosts import connects

from . import driver
from .sharing import download, open_saved, own_analysis


def test_every_download_goes_through_the_one_button():
    sources = (driver.ROOT / "pages").rglob("*.py")
    assert [path for path in sources if re.search(r"\bst\.download_button", path.read_text("utf-8"))] == []


def test_large_tables_that_differ_in_one_cell_each_arrive_whole_and_have_no_address(page, tmp_path):
    first = pd.DataFrame(np.random.default_rng(0).integers(10**17, 10**18, (120_000, 4)), columns=list("abcd"))
    second = first.copy()
    second.loc[30_000, "a"] += 1
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    for name, frame in {"first": first, "second": second}.items():
        work = Snapshot(Analysis(name=name, tabs={"data": "Rows"})).with_table(as_table(frame))
        open_saved(page, work, tmp_path)
        content = download(page, "Download the table as CSV").read_bytes()
        assert len(content) > PART_BYTES and content == to_csv(frame)
    assert not [url for url in asked if "/media/" in url and "/static/" not in url]


def test_the_loopback_server_opens_no_session_under_another_name(server):
    assert connects(server.url, "localhost") and not connects(server.url, "other.test")


def test_a_download_shows_progress_and_can_be_cancelled_from_the_share_dialog(page, tmp_path):
    question = GraphQuestion(searched=True, resamples=1_000)
    open_saved(page, own_analysis(structure=question, visited=("structure",), page="data"), tmp_path)
    saved = []
    page.on("download", lambda file: saved.append(file.suggested_filename))
    driver.click(page, "Share")
    page.get_by_role("button", name="Report").click()
    expect(page.get_by_role("dialog").get_by_role("progressbar")).to_be_visible()
    # The dialog takes the rest of the page out of the accessibility tree, so the button is pressed where it is seen.
    cancel = page.locator(".st-key-cancel button").bounding_box()
    page.mouse.click(cancel["x"] + 20, cancel["y"] + 10)
    driver.settle(page)
    expect(page.get_by_role("progressbar")).to_have_count(0)
    driver.click(page, "Share")
    download(page, "Saved analysis")
    assert saved == ["pupils-csv.elsewise"]
