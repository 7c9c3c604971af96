import numpy as np
import pandas as pd
import pyarrow as pa

from engine import read_table
from engine.table.threads import ROWS_WORTH_THREADS

CELLS = {
    "amount": [f"{n}.5" for n in range(18)] + ["NA", "<0.2"],
    "share": [f"{n}%" for n in range(20)],
    "answer": ["yes", "No", "no", "n/a"] * 5,
    "size": ["high", "low", "medium", "low"] * 5,
    "flag": ["true", "false"] * 10,
    "seen": [f"{n + 5}/03/2021" for n in range(20)],
    "paid": [f"2021-03-{n + 5:02}" for n in range(19)] + ["soon"],
    "clock": [f"{n}:30" for n in range(20)],
}


def read(frame):
    return read_table(frame.to_csv(index=False).encode())


def test_columns_that_are_parsed_together_come_out_as_they_do_apart():
    whole = read(pd.DataFrame(CELLS).assign(x=np.arange(20) / 8))
    for name, cells in CELLS.items():
        apart = read(pd.DataFrame({name: cells, "x": np.arange(20) / 8}))
        pd.testing.assert_series_equal(whole.frame[name], apart.frame[name])
        assert whole.kinds[name] == apart.kinds[name]


def test_columns_that_are_parsed_on_threads_come_out_as_short_ones_do():
    times, threads = ROWS_WORTH_THREADS // 20 + 1, pa.cpu_count()
    short = read(pd.DataFrame(CELLS))
    long = read(pd.concat([pd.DataFrame(CELLS)] * times).assign(x=np.arange(20 * times) / 8))
    pd.testing.assert_frame_equal(long.frame[list(CELLS)][-20:].reset_index(drop=True), short.frame)
    assert long.censoring("amount").sum() == -times
    assert pa.cpu_count() == threads
