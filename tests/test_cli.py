import json
import os
import subprocess
import sys
from dataclasses import replace

import pytest

from engine.cli import main
from engine.examples import load_example
from engine.export.saved_file import save
from engine.export.snapshot import Snapshot
from engine.model import fitting
from engine.topics.common import study_model
from engine.topics.registry import TOPICS

from .conftest import ROOT

GREENHOUSE = str(ROOT / "data" / "greenhouse" / "data.csv")


@pytest.fixture
def saved(tmp_path):
    table, analysis = load_example("nhefs")
    path = tmp_path / "quitting.elsewise"
    path.write_bytes(save(Snapshot(analysis, table)))
    return path


def test_direction_prints_a_sentence_or_the_fields(capsys):
    arguments = ["direction", GREENHOUSE, "leaf area (cm²)", "sunlight (h)"]
    assert main(arguments) == 0
    assert "sunlight (h)" in capsys.readouterr().out.splitlines()[0]
    assert main([*arguments, "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["verdict"] == "backward"
    assert result["additive"]["scores"]["backward"] > result["additive"]["scores"]["forward"]


def test_first_and_last_lines_can_be_dropped(capsys):
    assert main(["discover", GREENHOUSE, "--drop-first", "1", "--drop-last", "2"]) == 0
    notes = capsys.readouterr().err
    assert "line 2 at the start" in notes and "at the end, as you chose" in notes


def test_discover_finds_the_simulated_graph(capsys):
    truth = load_example("greenhouse")[1].graph.edges
    assert main(["discover", GREENHOUSE, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["graph"]["edges"] == [list(edge) for edge in truth]
    assert main(["discover", GREENHOUSE]) == 0
    assert "sunlight (h) -> soil moisture (%)" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "named"),
    [(["direction", GREENHOUSE, "sunlight (h)", "rain"], "rain"), (["discover", "absent.csv"], "absent.csv")],
)
def test_bad_input_is_named(arguments, named, capsys):
    assert main(arguments) == 2
    assert named in capsys.readouterr().err


def test_report_writes_the_page_the_script_and_the_tables(saved, tmp_path):
    assert main(["report", str(saved), "--script", str(tmp_path / "a.py"), "--tables", str(tmp_path / "tables")]) == 0
    assert "weight gain (kg)" in saved.with_suffix(".html").read_text(encoding="utf-8")
    assert "engine.effect(" in (tmp_path / "a.py").read_text(encoding="utf-8")
    assert list((tmp_path / "tables").glob("*.csv"))


def test_report_replaces_no_file_by_accident(saved):
    before = saved.read_bytes()
    saved.with_suffix(".html").write_text("mine")
    assert main(["report", str(saved)]) == 2
    assert main(["report", str(saved), "-o", str(saved)]) == 2
    assert saved.with_suffix(".html").read_text() == "mine"
    assert saved.read_bytes() == before


def test_report_fits_the_model_once(tmp_path, monkeypatch):
    fits = []

    def counted(*arguments, **options):
        fits.append(arguments)
        return fitting.fit(*arguments, **options)

    monkeypatch.setattr(study_model, "fit", counted)
    table, analysis = load_example("greenhouse")
    (path := tmp_path / "a.elsewise").write_bytes(save(Snapshot(replace(analysis, visited=tuple(TOPICS)), table)))
    assert main(["report", str(path), "--script", str(tmp_path / "a.py")]) == 0
    assert len(fits) == 1


def test_redirected_output_is_utf8_whatever_the_code_page(tmp_path):
    table = load_example("greenhouse")[0].frame.iloc[:100, :2].set_axis(["日照 → h", "CO₂"], axis=1)
    table.to_csv(tmp_path / "a.csv", index=False, encoding="utf-8-sig")
    command = [sys.executable, "-m", "engine", "direction", tmp_path / "a.csv", "日照 → h", "CO₂"]
    windows = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    assert "日照 → h" in subprocess.run(command, cwd=ROOT, env=windows, capture_output=True, check=True).stdout.decode()
