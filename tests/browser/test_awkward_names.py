"""Users' text stays text on every page, and no page asks another host for anything."""

from dataclasses import replace

import numpy as np
import pandas as pd

import engine
from engine.analysis import Analysis
from engine.export import saved_file
from engine.export.snapshot import Snapshot
from engine.graph.diagram import study_graph

from .driver import each_tab, go_to, settle
from .sharing import main_text

TREATMENT, OUTCOME, MEDIATOR = "<b>x</b> **y**", "![](/planted.png) $a$", "a->b"
OTHERS = ["R&D spend", "a:b", "0", "weight (kg)", "=1+1", 'say "hi" `now`', "年齢", "年齢"]


def awkward_analysis():
    random = np.random.default_rng(0)
    others = random.normal(size=(len(OTHERS), 200))
    treated = others[0] + random.logistic(size=200) > 0
    mediator = treated + random.normal(size=200)
    outcome = treated + mediator + others.sum(axis=0) / 2 + random.normal(size=200)
    frame = pd.DataFrame(dict(enumerate([np.where(treated, "<i>on</i>", "*off*"), outcome, mediator, *others])))
    table = engine.read_table(frame.to_csv(index=False, header=[TREATMENT, OUTCOME, MEDIATOR, *OTHERS]).encode())
    graph = study_graph(TREATMENT, OUTCOME, list(table.kinds)[3:], [MEDIATOR])
    analysis = Analysis("<u>names</u>.csv", graph=graph, treatment=TREATMENT, outcome=OUTCOME)
    return Snapshot(replace(analysis, fingerprint=table.fingerprint), table)


def each_view(page):
    for tab in each_tab(page):
        yield tab
        for view in page.locator('[class*="st-key-views-"] button:visible').all()[1:]:
            view.click()
            settle(page)
            yield view.inner_text()


def test_names_are_shown_literally_and_nothing_is_fetched(page, server):
    requested = []
    page.context.on("request", lambda request: requested.append(request.url))
    page.reload()
    file = {"name": "names.elsewise", "mimeType": "application/zip", "buffer": saved_file.save(awkward_analysis())}
    page.locator('input[type="file"]').set_input_files(file)
    page.get_by_text("<u>names</u>.csv: 200 rows").wait_for()
    settle(page)

    for title in ("Data", "Direction", "Graph", "Intervene", "What-if"):
        go_to(page, title)
        seen = ""
        for tab in each_view(page):
            main = page.get_by_test_id("stMain")
            seen += main_text(page) + "\n".join(main.locator("svg text, td, th").all_text_contents())
            styled = main.locator("b, strong, i, em, tspan[style]").all_text_contents()
            assert not {"x", "y", "on", "off"} & set(styled), (title, tab)
            assert page.get_by_role("button", name="Download as CSV").count() == 0, (title, tab)
            assert main.locator(".katex").count() == 0, (title, tab)
        assert "&amp;" not in seen and "&lt;" not in seen and "&#36;" not in seen, title
        for name in [TREATMENT, OUTCOME, *([] if title == "Direction" else [MEDIATOR, *OTHERS])]:
            assert name in seen, (title, name)

    assert [url for url in requested if not url.startswith((server.url, "data:", "blob:"))] == []
    assert not any("planted" in url for url in requested)
