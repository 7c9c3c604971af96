"""Work on long columns, spread over the cores. NumPy and Arrow let other threads run while they pass over rows."""

from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

import joblib
import pyarrow as pa

Item = TypeVar("Item")
Result = TypeVar("Result")

ROWS_WORTH_THREADS = 20_000
#: Each thread holds a column's worth of working memory.
_MOST_THREADS = 4


def _thread_count() -> int:
    return min(joblib.cpu_count(), _MOST_THREADS)


def each_column(function: Callable[[Item], Result], columns: Collection[Item], rows: int) -> list[Result]:
    if rows < ROWS_WORTH_THREADS:
        return list(map(function, columns))
    with ThreadPoolExecutor(_thread_count()) as pool:
        return list(pool.map(function, columns))


@contextmanager
def arrow_threads() -> Iterator[None]:
    """Arrow obeys OMP_NUM_THREADS, which is 1 so that sums are the same everywhere. Splitting text adds up nothing."""
    before = pa.cpu_count()
    pa.set_cpu_count(max(before, _thread_count()))
    try:
        yield
    finally:
        pa.set_cpu_count(before)
