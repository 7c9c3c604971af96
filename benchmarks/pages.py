"""What a user waits for in Chromium: the first screen, and each page's first and cached answer."""

import statistics
import tempfile
import time
from pathlib import Path

import psutil

from engine.examples import examples
from tests.browser import driver
from tests.browser.test_walks import build_study

from .measure import few, first, print_table, run_sections, small
from .scaling import customers

PAGES = ("Data", "Direction", "Graph", "Intervene", "What-if")
# What-if can open with Intervene's own sentence, so it does not come next to it.
_TOUR = ("Data", "Intervene", "Graph", "What-if", "Direction")

# From the click to the frame after an answer that was not on the page before.
_WATCH = """() => {
  const shown = () => [...document.querySelectorAll(".ew-sentence")].map(sentence => sentence.textContent);
  const before = new Set(shown());
  window.answered = new Promise(resolve => document.addEventListener("click", () => {
    const start = performance.now();
    const look = () => {
      if (shown().some(sentence => !before.has(sentence))) resolve((performance.now() - start) / 1000);
      else if (performance.now() - start > 20000) resolve(NaN);
      else requestAnimationFrame(look);
    };
    look();
  }, {capture: true, once: true}));
}"""


def _seconds_to_answer(page, target):
    page.evaluate(_WATCH)
    target.click()
    seconds = page.evaluate("window.answered")
    driver.settle(page)
    return float(seconds)


def _tour(page, opened, firsts):
    """Each page's first answer, and the median of three returns. `firsts` holds what is already known."""
    returns = {title: [] for title in PAGES}
    later = _TOUR.index(opened) + 1
    for title in ((_TOUR[later:] + _TOUR[:later]) * few(4, 3))[:-1]:
        seconds = _seconds_to_answer(page, page.get_by_test_id("stTopNavLink").filter(has_text=title, visible=True))
        if title in firsts:
            returns[title].append(seconds)
        firsts.setdefault(title, seconds)
    return {title: f"{firsts[title]:.2f} / {statistics.median(returns[title]):.2f}" for title in PAGES}


def start():
    seconds = []
    for _ in range(few(3, 1)):
        with driver.chromium() as browser:
            page = browser.new_page()
            page.wait_for_timeout(1000)
            began = time.perf_counter()
            with driver.serve() as server:
                page.goto(server.url)
                page.get_by_text("Or start from an example").wait_for()
                seconds.append(time.perf_counter() - began)
    print_table("From starting the server to the first screen", [{"Median seconds": statistics.median(seconds)}])


def on_examples():
    """Each on a new server, after three seconds of reading the first screen."""
    results = []
    for example in first(examples().values()):
        with driver.serve() as server, driver.chromium() as browser:
            page = driver.visit(browser, server.url)
            page.wait_for_timeout(3000)
            opened = example.analysis.page.capitalize().replace("_", "-")
            firsts = {opened: _seconds_to_answer(page, page.get_by_role("button", name=example.title))}
            results.append({"Example": example.title} | _tour(page, opened, firsts))
    print_table("Seconds from click to answer: first / cached", results)


def on_uploads():
    results = []
    for rows, columns in first([(200, 6), (100_000, 6), (1_000_000, 6), (1_000, 200)]):
        with driver.serve() as server, driver.chromium() as browser, tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "customers.csv"
            customers(rows, columns - 6).to_csv(path, index=False)
            page = driver.visit(browser, server.url)
            began = time.perf_counter()
            driver.upload(page, path)
            firsts = {"Data": time.perf_counter() - began}
            driver.go_to(page, "Graph")
            build_study(page, "offer", "spend", ["age", "region"])
            driver.go_to(page, "Data")
            results.append({"Upload": f"{rows:,} × {columns}"} | _tour(page, "Data", firsts))
    print_table("Seconds from click to answer: first / cached. The first on Data includes the upload", results)


def _cpu_seconds():
    """Of the server, its workers and the browser together, which a busy machine disturbs less than the clock."""
    return sum(sum(process.cpu_times()[:4]) for process in psutil.Process().children(recursive=True))


def _seconds_to_reload(page):
    """By the clock and in CPU time, from the start of the navigation until the page's first answer is back."""
    answer, cpu = driver.sentences(page)[0], _cpu_seconds()
    page.reload(wait_until="commit")
    back = "answer => document.querySelector('.ew-sentence')?.textContent === answer && performance.now() / 1000"
    seconds = page.wait_for_function(back, arg=answer, polling=25).json_value(), _cpu_seconds() - cpu
    driver.settle(page)
    return seconds


def reloading():
    results = []
    for rows, columns in first([(small(100_000), 6), (100_000, 50)]):
        with driver.serve() as server, driver.chromium() as browser, tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "customers.csv"
            customers(rows, columns - 6).to_csv(path, index=False)
            page = driver.visit(browser, server.url)
            driver.upload(page, path)
            driver.go_to(page, "Graph")
            build_study(page, "offer", "spend", ["age", "region"])
            seconds = {}
            for title in PAGES:
                driver.go_to(page, title)
                clock, cpu = map(
                    statistics.median, zip(*(_seconds_to_reload(page) for _ in range(few(3, 1))), strict=True)
                )
                seconds[title] = f"{clock:.1f} / {cpu:.1f}"
            results.append({"Upload": f"{rows:,} × {columns}"} | seconds)
    print_table("Seconds from a reload to the same answer, the median of three: clock / CPU", results)


def main():
    run_sections(start, on_examples, on_uploads, reloading)


if __name__ == "__main__":
    main()
