"""Redraws the pictures of the manual from the shipped examples: `python -m benchmarks.pictures`."""

import sys

from engine.examples import examples
from tests.browser import driver
from tests.conftest import ROOT

#: By picture: the example, and any tabs to open.
PICTURES = {
    "effect": ("nhefs",),
    "verdict": ("nhefs", "Can I trust it?"),
    "experiment": ("offers",),
    "duration": ("churn",),
    "policy": ("delivery",),
    "cutoff": ("scholarship",),
    "mediation": ("framing",),
    "direction": ("altitude",),
    "search": ("greenhouse", "Find from the data"),
    "drivers": ("nhefs", "What drives it?"),
    "series": ("adverts",),
    "what-if": ("homework",),
}


def main():
    with driver.serve() as server, driver.chromium() as browser:
        for name in sys.argv[1:] or PICTURES:
            example, *tabs = PICTURES[name]
            page = driver.visit(browser, server.url, height=760)
            driver.click(page, examples()[example].title)
            for tab in tabs:
                driver.click(page, tab, role="tab")
            page.mouse.move(0, 0)
            # Charts are drawn after the run has ended.
            page.wait_for_timeout(3000)
            page.screenshot(path=ROOT / "docs" / "pictures" / f"{name}.png")
            page.context.close()


if __name__ == "__main__":
    main()
