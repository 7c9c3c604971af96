"""The wheel, installed under a path with spaces and run from a folder that has an `engine` and `pages` of its own."""

import os
import re
import subprocess
import sys

import pytest

from benchmarks.visitor import Visitor

from .browser.driver import free_port, wait_until_serving
from .conftest import ROOT


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The folder of the package, and how to start a process that finds it."""
    folder = tmp_path_factory.mktemp("wheel")
    target, home = folder / "Program Files", folder / "my work"
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True)
    install = ["install", "--quiet", "--no-index", "--no-deps", "--no-compile", "--target", target]
    subprocess.run([sys.executable, "-m", "pip", *install, *folder.glob("*.whl")], check=True)
    home.mkdir()
    for name in ("engine", "pages"):
        (home / f"{name}.py").write_text("raise SystemExit('a module of the user was imported')")
    settings = {"STREAMLIT_SERVER_HEADLESS": "true", "ELSEWISE_STORE": str(home), "ELSEWISE_WORKERS": "0"}
    return target, {"cwd": home, "env": {**os.environ, **settings, "PYTHONPATH": f"{home}{os.pathsep}{target}"}}


def test_the_wheel_holds_the_whole_dashboard_and_imports_it_under_one_name(installed):
    package = installed[0] / "elsewise"
    sources = [path for path in ROOT.glob("pages/**/*.*") if path.suffix != ".pyc"]
    assert [path for path in sources if not (package / path.relative_to(ROOT)).is_file()] == []
    unqualified = re.compile(r"^ *(from|import) (engine|pages)\b|import_module\(.(engine|pages)", re.MULTILINE)
    files = [package / "app.py", *package.glob("pages/**/*.py")]
    assert [path for path in files if unqualified.search(path.read_text(encoding="utf-8"))] == []


def test_the_installed_engine_is_the_one_that_the_dashboard_uses(installed):
    code = """
import sys
from elsewise import engine
from elsewise.pages.common import display, workers
workers.warm_up()
assert display.InputError is engine.InputError and not {"engine", "pages"} & set(sys.modules)
assert len(engine.load_example("greenhouse")[0].frame) == 1000
"""
    subprocess.run([sys.executable, "-c", code], check=True, **installed[1])


def test_the_installed_command_serves_the_dashboard(installed):
    target, process = installed
    url = f"http://127.0.0.1:{(port := free_port())}"
    with subprocess.Popen([target / "bin" / "elsewise", f"--port={port}"], **process) as server:
        try:
            wait_until_serving(f"{url}/_stcore/health", server)
            with Visitor(url) as visitor:
                visitor.run()
                assert visitor.saw("file_uploader") and not visitor.failed
        finally:
            server.terminate()
