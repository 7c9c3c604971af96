"""What every benchmark shares. Run one with `python -m benchmarks.<name>`, or all with `make bench`."""

import os
import statistics
import sys
import time

from engine import InputError
from tests.conftest import REFERENCE_DATA

__all__ = ["REFERENCE_DATA", "few", "first", "median_seconds", "print_table", "run_sections", "small", "timed"]

#: A quick run shows that every benchmark still works. Its figures mean nothing, and its labels keep the full sizes.
_QUICK = os.environ.get("QUICK") == "1"


def few(count, quickly=2):
    """So many seeds, repeats or columns, or fewer in a quick run."""
    return min(count, quickly) if _QUICK else count


def small(rows):
    """So many rows, or fewer in a quick run."""
    return few(rows, 2_000)


def first(cases):
    """All of these cases, or only the first in a quick run."""
    return list(cases)[: 1 if _QUICK else None]


def run_sections(*sections):
    """Those named on the command line, or else all."""
    by_name = {section.__name__: section for section in sections}
    for name in sys.argv[1:] or by_name:
        try:
            by_name[name]()
        except (FileNotFoundError, InputError) as error:
            if REFERENCE_DATA.exists() or str(REFERENCE_DATA) not in str(error):
                raise
            print(f"\nSkipped {name}: it needs the public data in ELSEWISE_REFERENCE_DATA.")


def timed(work):
    """The result, and the CPU seconds of this process, which a busy machine disturbs less than the clock."""
    start = time.process_time()
    result = work()
    return result, time.process_time() - start


def median_seconds(work, repeats=3):
    """Warm: the first call is not counted."""
    work()
    return statistics.median(timed(work)[1] for _ in range(few(repeats, 1)))


def print_table(title, rows):
    """Rows are dicts with the same keys. Prints Markdown, ready for `docs/benchmarks.md`."""

    def line(cells):
        return "| " + " | ".join(cells) + " |"

    def shown(value):
        return (f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}") if isinstance(value, float) else str(value)

    names = list(rows[0])
    body = [line(shown(row.get(name, "")) for name in names) for row in rows]
    title += " (QUICK: these figures mean nothing)" * _QUICK
    print(f"\n### {title}\n", line(names), line(["---"] * len(names)), *body, sep="\n", flush=True)
