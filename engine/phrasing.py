"""Numbers and names as they read in a sentence."""

import math
from collections.abc import Iterable, Mapping


def number(value: float, digits: int = 3) -> str:
    """A few significant digits, without rounding whole numbers: 0.0537, 3.44, 1,794."""
    if not math.isfinite(value):
        return "unknown" if math.isnan(value) else ("∞" if value > 0 else "−∞")
    if value == 0:
        return "0"
    if not 1e-4 <= abs(value) < 1e15:
        return f"{value:.{digits - 1}e}".replace("-", "−")
    decimals = max(0, digits - 1 - math.floor(math.log10(abs(value))))
    text = f"{value:,.{decimals}f}"
    return (text.rstrip("0").rstrip(".") if decimals else text).replace("-", "−")


def cell(value: object) -> str:
    """One value of a column. Whole numbers, such as years and codes, stay as they are written."""
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e15 else number(value, 4)
    return str(value)


def percent(share: float) -> str:
    """Never rounds to 0% or 100%, which would claim certainty."""
    if 0 < share < 0.001:
        return "under 0.1%"
    if 0.999 < share < 1:
        return "over 99.9%"
    return f"{number(100 * share, 3 if share > 0.99 else 1 if share < 0.01 else 2)}%"


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {number(p, 2)}"


def interval(low: float, high: float) -> str:
    return f"{number(low)} to {number(high)}"


def listing(names: Iterable[str], most: int = 8) -> str:
    """Names as "a, b and c"; past `most`, the rest are counted."""
    items = list(names)
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]])) or "nothing"


def quoted(texts: Iterable[object], most: int = 8) -> str:
    """Users' names or values as “a”, “b” and “c”, each cut short if it is very long."""
    return listing((f"“{text if len(text) <= 60 else text[:57] + '…'}”" for text in map(str, texts)), most)


def settings(values: Mapping[str, object]) -> str:
    """As "a = 1 and b = 2"."""
    return listing(f"{name} = {cell(value)}" for name, value in values.items())


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
