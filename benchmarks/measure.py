"""What every benchmark shares. Run one with `python -m benchmarks.<name>`, or all with `make bench`."""

import statistics
import sys
import time

from tests.conftest import REFERENCE_DATA

__all__ = ["REFERENCE_DATA", "median_seconds", "print_table", "run_sections", "timed"]


def run_sections(*sections):
    """Those named on the command line, or else all."""
    by_name = {section.__name__: section for section in sections}
    for name in sys.argv[1:] or by_name:
        by_name[name]()


def timed(work):
    """The result, and the CPU seconds of this process, which a busy machine disturbs less than the clock."""
    start = time.process_time()
    result = work()
    return result, time.process_time() - start


def median_seconds(work, repeats=3):
    """Warm: the first call is not counted."""
    work()
    return statistics.median(timed(work)[1] for _ in range(repeats))


def print_table(title, rows):
    """Rows are dicts with the same keys. Prints Markdown, ready for `docs/benchmarks.md`."""

    def line(cells):
        return "| " + " | ".join(cells) + " |"

    def shown(value):
        return (f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}") if isinstance(value, float) else str(value)

    names = list(rows[0])
    body = [line(shown(row.get(name, "")) for name in names) for row in rows]
    print(f"\n### {title}\n", line(names), line(["---"] * len(names)), *body, sep="\n", flush=True)
