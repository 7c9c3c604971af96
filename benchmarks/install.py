"""The wheel and a git URL each install into an empty environment, and run from another folder.

It downloads every dependency twice, which is why it is not among the tests.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.browser import driver

from .measure import print_table


def _run(*command, folder):
    return subprocess.run(list(map(str, command)), cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def _install_and_use(source, folder):
    programs = folder / "environment" / "bin"
    _run(sys.executable, "-m", "venv", programs.parent, folder=folder)
    _run(programs / "pip", "install", "--quiet", source, folder=folder)
    _run(programs / "python", "-c", "from elsewise import engine; engine.Graph([('a', 'b')])", folder=folder)
    table = driver.ROOT / "data" / "greenhouse" / "data.csv"
    assert "-> harvest (kg)" in _run(programs / "elsewise", "discover", table, folder=folder)

    port = driver.free_port()
    url = f"http://127.0.0.1:{port}"
    environment = {"STREAMLIT_SERVER_HEADLESS": "true", "HOME": str(folder)}
    with subprocess.Popen([programs / "elsewise", f"--port={port}"], cwd=folder, env=environment) as server:
        try:
            driver.wait_until_serving(f"{url}/_stcore/health", server)
            with driver.chromium() as browser:
                page = driver.visit(browser, url)
                driver.click(page, "Quitting smoking")
                for title in ("Data", "Direction", "Graph", "Intervene", "What-if"):
                    driver.go_to(page, title)
                    assert driver.sentences(page), title
        finally:
            server.terminate()


def main():
    results = []
    with tempfile.TemporaryDirectory() as built:
        _run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", built, ".", folder=driver.ROOT)
        for name, source in {
            "wheel": next(Path(built).glob("*.whl")),
            "git URL": f"git+{driver.ROOT.as_uri()}",
        }.items():
            began = time.perf_counter()
            with tempfile.TemporaryDirectory() as folder:
                _install_and_use(source, Path(folder))
            results.append({"From": name, "Seconds to install and open every page": time.perf_counter() - began})
    print_table("Installation", results)


if __name__ == "__main__":
    main()
