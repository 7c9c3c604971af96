"""The verdict for every pair of some columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations

from ...basics import DEFAULT_SEED, Progress, no_progress
from ...errors import InputError
from ...stats.parallel import parallel_map
from ...stats.rows import shuffled_rows
from ...stats.series.row_order import order_cautions
from ...table.column import Column
from ...table.table import Data, Table, as_table
from .pair import pair_in
from .reuse import Reuse
from .verdict import Direction, judge

MOST_COLUMNS = 100
_MOST_ROWS = 20_000


@dataclass(frozen=True)
class AllPairs:
    columns: tuple[str, ...]
    #: One per pair, with x before y in `columns`.
    results: tuple[Direction, ...]
    #: Why a pair has no result.
    refusals: tuple[str, ...]
    #: Fewer than `rows_available` if the table was subsampled.
    rows_used: int
    rows_available: int


def all_directions(
    data: Data, columns: Sequence[str] | None = None, seed: int = DEFAULT_SEED, progress: Progress = no_progress
) -> AllPairs:
    """The `direction` of every pair of columns, on at most 20,000 rows: random ones, or a series' first.

    Args:
        data: The table.
        columns: From 2 to 100 names. By default, all that are in use.
        seed: Picks the rows.
        progress: Called with the share that is done. It may raise, to cancel.

    Returns:
        One result for each pair, and the reasons why any pair has none.
    """
    table = as_table(data)
    names = tuple(dict.fromkeys(map(str, table.variables if columns is None else columns)))
    if not 2 <= len(names) <= MOST_COLUMNS:
        raise InputError(f"Choose from 2 to {MOST_COLUMNS} columns to compare, not {len(names)}.")
    rows = shuffled_rows([table.column(name) for name in names], seed)[:_MOST_ROWS]
    if (line := table.timeline) is not None and line.is_long:
        rows = line.order[:_MOST_ROWS]
    needed = list(dict.fromkeys([*names, *table.roles.columns]))
    narrow = replace(table, frame=table.frame[needed], kinds={name: table.kind_in_use(name) for name in needed})
    part = narrow.take(rows)
    pairs = list(combinations(map(part.column, names), 2))
    outcomes = parallel_map(partial(_attempt, part, seed, Reuse(len(rows))), pairs, progress)
    cautions = order_cautions(table, names)
    return AllPairs(
        names,
        tuple(replace(outcome, cautions=cautions) for outcome in outcomes if isinstance(outcome, Direction)),
        tuple(dict.fromkeys(outcome for outcome in outcomes if isinstance(outcome, str))),
        len(rows),
        len(table.frame),
    )


def _attempt(table: Table, seed: int, reuse: Reuse, pair: tuple[Column, Column]) -> Direction | str:
    try:
        return judge(pair_in(table, pair, seed), len(table.frame), reuse, seed)
    except InputError as refusal:
        return str(refusal)
