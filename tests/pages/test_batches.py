from dataclasses import replace

import engine
from engine import Analysis, Preparation, Roles, read_saved
from engine.export.saved_file import save
from engine.export.snapshot import Snapshot
from engine.table.table import as_table
from pages.sections.graph.changes import FIND
from tests.discovery.search.test_batches import chain, randomised

from .app import open_page, page_text
from .test_graph import open_tab, press


def test_from_the_offer_to_what_a_batch_set_and_back(capsys, tmp_path):
    table = as_table(chain(randomised))
    analysis = press(open_page("data", table, Analysis()), "Use as the batch")
    app = open_tab(FIND, table, analysis)
    assert "The data suggest that “trial” set b." in page_text(app)
    app.selectbox("knowledge.batch").set_value("trial").run()
    app.multiselect("knowledge.targets 1").set_value(["b"]).run()
    app.multiselect("knowledge.controls").set_value(["plain"]).run()
    analysis = press(app, "Adopt this graph")
    assert analysis.knowledge.targets == {"plain": (), "trial": ("b",)}
    assert analysis.preparation == Preparation(roles=Roles(batch="batch"))
    (file := tmp_path / "saved.elsewise").write_bytes(save(Snapshot(analysis, table)))
    assert replace(read_saved(file).analysis, fingerprint="") == analysis

    study = analysis.study(table)
    assert "You said that “trial” set b." in [answer.sentence for answer in analysis.structure.answers(study)]
    names = {"engine": engine, "table": study.table, "knowledge": analysis.knowledge, "seed": study.seed}
    exec("\n".join(analysis.structure.script(study)), names)
    assert "batch='trial', variable='b', how='set', told=True" in capsys.readouterr().out

    app = open_page("data", table, replace(analysis, tabs={}))
    app.selectbox("roles.batch").set_value(None).run()
    assert app.session_state["analysis"].knowledge.targets == {}
