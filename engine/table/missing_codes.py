"""A table's likely missing-value codes, and the table without them."""

from collections.abc import Mapping

from ..phrasing import listing, quoted
from .column import level_name
from .kinds import infer_kind
from .table import Table
from .threads import each_column


def likely_missing_codes(table: Table) -> dict[float, list[str]]:
    """The columns in use in which each code occurs."""
    found: dict[float, list[str]] = {}
    numeric = {name for name, dtype in table.frame.dtypes.items() if dtype.kind in "if"}
    names = [name for name in table.variables if name in numeric]
    each = each_column(lambda name: table.likely_codes([name]).get(name, ()), names, len(table.frame))
    for name, codes in zip(names, each, strict=True):
        for code in codes:
            found.setdefault(code, []).append(name)
    return found


def code_note(code: float, names: list[str]) -> str:
    return f"{level_name(code)} in {quoted(names, 20)} is likely a code for a missing value."


def without_codes(table: Table, codes: Mapping[str, tuple[float, ...]]) -> Table:
    """With these numbers missing. A kind that was inferred with the codes in is inferred again."""
    if not codes:
        return table
    columns = {name: table.series(name).mask(table.series(name).isin(own)) for name, own in codes.items()}
    kinds = {name: infer_kind(columns[name]) for name in codes if table.kinds[name] == infer_kind(table.frame[name])}
    numbers = listing(map(level_name, sorted(set().union(*codes.values()))))
    return table.changed(columns, kinds, f"In {quoted(codes)}, {numbers} now counts as missing.")
