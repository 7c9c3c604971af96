"""A real server and a real browser, for tests and benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from tests.conftest import ROOT

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


@dataclass
class Server:
    url: str
    process: subprocess.Popen


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until_serving(url, process):
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while time.monotonic() < deadline and process.poll() is None:
        try:
            urllib.request.urlopen(url, timeout=5).close()
            return
        except OSError:
            time.sleep(0.05)
    raise RuntimeError(f"nothing came up at {url}")


@contextmanager
def serve(*flags, port=None, path="", script="app.py", **environment):
    """The dashboard on loopback, with a link store of its own unless ELSEWISE_STORE is given."""
    port = port or free_port()
    command = [
        sys.executable,
        "-m",
        "streamlit",
        "run",
        script,
        f"--server.port={port}",
        "--server.headless=true",
        *flags,
    ]
    with tempfile.TemporaryDirectory() as store:
        environment = {**os.environ, "ELSEWISE_STORE": store, **environment}
        process = subprocess.Popen(command, cwd=ROOT, env=environment, stdout=subprocess.DEVNULL)
        try:
            url = f"http://127.0.0.1:{port}{path}"
            wait_until_serving(f"{url}/_stcore/health", process)
            yield Server(url, process)
        finally:
            process.terminate()
            process.wait()


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"])
        yield browser
        browser.close()


def visit(browser, url, height=900, **context_options):
    """A new user: a page in a browser context of its own."""
    page = browser.new_context(viewport={"width": 1280, "height": height}, **context_options).new_page()
    page.set_default_timeout(PATIENCE_MS)
    page.goto(url)
    page.locator('[data-testid="stMain"] [data-testid="stElementContainer"]:visible').first.wait_for()
    settle(page)
    return page


_IDLE_FOR = """ms => {
  const state = document.querySelector('[data-testid="stApp"]')?.dataset.testScriptState;
  const drawing = state !== "notRunning" || document.querySelector('[data-testid="stSkeleton"]');
  // The draft's keeper asks for runs of its own, until the browser has the table.
  const keeper = window.elsewiseKeeper;
  // Its script loads only after the run that drew it has ended.
  const loading = !keeper && document.querySelector(".st-key-draft-keeper");
  const storing = keeper?.tasks || (keeper?.unsaved && !keeper.failed && keeper.data.rows === undefined);
  const busy = drawing || loading || storing;
  if (busy || !window.idleSince) window.idleSince = performance.now();
  return performance.now() - window.idleSince > ms;
}"""


def settle(page):
    """Wait until the script has finished and the draft is stored, and fail if the script crashed."""
    page.evaluate("window.idleSince = null")
    page.wait_for_function(_IDLE_FOR, arg=300, polling=25)
    assert page.get_by_test_id("stException").count() == 0, "the page crashed; see the server's traceback"


def click(page, name, role="button"):
    page.get_by_role(role, name=name).first.click()
    settle(page)


def go_to(page, title):
    page.get_by_test_id("stTopNavLink").filter(has_text=title, visible=True).first.click()
    settle(page)


def choose(page, label, option):
    """Pick an option of a selectbox or a multiselect."""
    settle(page)  # A run that is still under way would close the list.
    box = page.get_by_role("combobox", name=label).first
    box.click()
    box.fill(option)
    page.get_by_role("option", name=option, exact=True).first.click()
    box.blur()
    settle(page)


def upload(page, path):
    page.locator('input[type="file"]').first.set_input_files(path)
    page.locator(".ew-sentence, .ew-error").filter(has_text=Path(path).name).first.wait_for()
    settle(page)


def sentences(page):
    return page.locator(".ew-sentence").all_inner_texts()


def each_tab(page):
    """Open the tabs of this page one after another, and yield their names."""
    for name in page.get_by_role("tablist").first.get_by_role("tab").all_inner_texts():
        click(page, name, role="tab")
        yield name
